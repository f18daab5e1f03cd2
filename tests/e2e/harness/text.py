"""gctrace's text output, whose lines are wrapped to a terminal's width."""

import re

from .process import Words

# A terminal so wide that nothing is wrapped, for tests of what a row says.
UNWRAPPED = 60_000


def window(columns: int) -> Words:
    """A prefix that sets the width of the terminal on stdout, and turns colour off."""
    return ["sh", "-c", f'stty cols {columns} <&1 && NO_COLOR=1 exec "$@"', "sh"]


def unwrapped(text: str) -> str:
    """Prose with each line of a hanging indent joined to the one above. Rows need UNWRAPPED."""
    return re.sub(r"\n {4}(?=\S)", " ", text)
