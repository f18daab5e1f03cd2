"""Drives a workload that answers each line of input with one of JSON."""

import json
from typing import Any

from .process import Process


def ask(process: Process, *commands: str) -> Any:
    """Sends the lines, and returns the last answer."""
    expected = len(process.lines) + len(commands)
    process.write_line("\n".join(commands))
    process.wait_for(lambda: len(process.lines) >= expected, f"the answers to {commands}")
    return json.loads(process.lines[-1])
