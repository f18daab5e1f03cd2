"""The static file, alone in a root with /proc and /sys. GCTRACE_STATIC names another build."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .environment import BUILD, program
from .jvm import Jvm
from .lab import Lab
from .namespaces import after_mounts
from .process import Word, Words
from .tracer import Tracer

STATIC = Path(os.environ.get("GCTRACE_STATIC", BUILD / "gctrace-static")).resolve()


def assert_is_one_file(path: Path) -> None:
    """It needs no loader or library, is under 16 MB, and is loaded at a random address."""
    command = ["readelf", "--file-header", "--segments", "--dynamic", str(path)]
    headers = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "INTERP" not in headers and "NEEDED" not in headers
    assert "Position-Independent" in headers
    assert path.stat().st_size < 16_000_000


class EmptyRoot:
    """`command` runs /gctrace there, with no variable but those of `variables`, as "NAME=VALUE".

    The root is read-only unless `writable`. `path` is the same folder from outside. `binds` are
    folders of this machine, for a command that gctrace starts. `prefix` goes before it all.
    """

    def __init__(
        self, lab: Lab, *, writable: bool = False, binds: Sequence[Path] = (), prefix: Words = ()
    ) -> None:
        self._lab = lab
        self.path = Path(tempfile.mkdtemp(prefix="root-", dir=lab.directory))
        self.path.chmod(0o755)
        shutil.copy(STATIC, self.path / "gctrace")
        mounts: list[Words] = [["mount", "--bind", *([] if writable else ["-r"]), *[self.path] * 2]]
        for folder in (Path("/proc"), Path("/sys"), *binds):
            inside = self.path / folder.relative_to("/")
            inside.mkdir(parents=True)
            mounts.append(["mount", "--rbind", folder, inside])
        self._prefix = [*prefix, *after_mounts(*mounts)]

    def command(self, *variables: str) -> list[Word]:
        return [*self._prefix, "env", "-i", *variables, program("chroot"), self.path, "/gctrace"]

    def start(self, *arguments: Word, watching: Sequence[Jvm] = ()) -> Tracer:
        return self._lab.own(Tracer([*self.command(), *arguments], watching))

    def run(self, *arguments: Word, status: int = 0) -> Tracer:
        tracer = self.start(*arguments)
        tracer.wait(status)
        return tracer
