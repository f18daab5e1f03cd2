"""The sets of capabilities that docs/deploy.md promises, and how to run with no others."""

import re
from collections.abc import Collection

from .environment import ROOT
from .namespaces import as_user
from .process import Word

# Not the user of any target.
UID = 54322


def documented(row: str) -> list[str]:
    """The names, without CAP_, in the row of the manual's table that begins with these words."""
    manual = (ROOT / "docs/deploy.md").read_text()
    (cell,) = re.findall(rf"^\| {re.escape(row)}[^|]*\|([^|]*)\|", manual, re.MULTILINE)
    return re.findall(r"`([A-Z_]+)`", cell)


def with_only(names: Collection[str], uid: int = UID) -> list[Word]:
    listed = "".join(f",+{name.lower()}" for name in names)
    sets = (f"--{kind}=-all{listed}" for kind in ("inh-caps", "ambient-caps", "bounding-set"))
    return [*as_user(uid), "--no-new-privs", *sets]


def all_but(names: Collection[str], dropped: str, uid: int = UID) -> list[Word]:
    return with_only([name for name in names if name != dropped], uid)


def blamed(text: str) -> set[str]:
    """The capabilities that gctrace's messages say that it lacks."""
    clauses = re.findall(r"no permission to .*? without (.*?);", text)
    return {name for clause in clauses for name in re.findall(r"CAP_(\w+)", clause)}
