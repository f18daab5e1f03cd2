"""Checks on the explanation of pauses."""

import contextlib
from pathlib import Path

from .tracer import Record

MS = 1_000_000


def slow(pauses: list[Record], over_ms: float) -> list[Record]:
    return [pause for pause in pauses if pause["duration_ns"] > over_ms * MS]


def assert_adds_up(pauses: list[Record]) -> None:
    for pause in pauses:
        assert sum(pause["why_ns"].values()) == pause["duration_ns"], pause
        assert pause["why_ns"][pause["verdict"]] == max(pause["why_ns"].values()), pause


def assert_verdict(pauses: list[Record], cause: str, at_least: int = 5) -> list[Record]:
    """Nine in ten have this verdict. Returns the longest wait of that cause in those that do."""
    assert_adds_up(pauses)
    right = [pause for pause in pauses if pause["verdict"] == cause]
    assert len(pauses) >= at_least, f"only {len(pauses)} slow pauses"
    assert len(right) >= 0.9 * len(pauses), [pause["why_ns"] for pause in pauses]
    return [wait for pause in right for wait in pause.get("waits", []) if wait["cause"] == cause]


def thread_states(pid: int) -> dict[str, str]:
    """Each thread's name, and the letter of its state."""
    states = {}
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            name, rest = (thread / "stat").read_text().split("(", 1)[1].rsplit(") ", 1)
            states[name] = rest[0]
    return states
