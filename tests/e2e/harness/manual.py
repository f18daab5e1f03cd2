"""The manual's examples, so that tests run what a reader would."""

import re

from .environment import ROOT


def example(page: str, containing: str) -> str:
    """The one fenced block of docs/PAGE that has this text."""
    blocks = re.findall(r"^```\w*\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
    (block,) = (block for block in blocks if containing in block)
    return str(block)
