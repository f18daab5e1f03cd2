"""Logs whose every event a test has chosen, so that it knows the answer to any question."""

import calendar
import dataclasses
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from .process import Word
from .saved_logs import load, report, rfc3339
from .tracer import Record

MS = 10**6
S = 10**9
MIB = 1 << 20
# 23:00 in UTC, so that an hour later is another day.
START_NS = calendar.timegm((2026, 1, 30, 23, 0, 0)) * S


def at(seconds: float) -> str:
    return rfc3339(START_NS + round(seconds * 1000) * MS)


@dataclasses.dataclass
class Script:
    """One target's records. Times are in seconds from the start."""

    pid: int = 100
    command: str = "Shop"
    target: int | None = None
    gc_id: int = 0

    def record(self, type_: str, seconds: float, /, **fields: object) -> Record:
        target = self.target or self.pid
        return {"type": type_, "target": target, "pid": self.pid, "time": at(seconds), **fields}

    def attach(self, seconds: float = 0, **fields: object) -> Record:
        about = {"command": self.command, "machine": {"cpus": 4, "memory_bytes": 8192 * MIB}}
        return {**load()[0], **self.record("attach", seconds), **about, **fields}

    def gc(self, seconds: float, ms: int = 10, **fields: object) -> list[Record]:
        """A collection and its pause, of which the first half is the time to safepoint."""
        self.gc_id += 1
        young = {"gc_id": self.gc_id, "kind": "young", "cause": "G1 Evacuation Pause"}
        half_ns = ms * MS // 2
        length = {"duration_ns": half_ns, "heap_before": 50 * MIB}
        return [
            self.record("collection", seconds + ms / 2000, **young | length | fields),
            self.record(
                "pause",
                seconds,
                operation="G1CollectForAllocation",
                gc=True,
                duration_ns=ms * MS,
                ttsp_ns=half_ns,
                gc_ids=[self.gc_id],
            ),
        ]

    def gcs(self, times: Iterable[float], ms: int = 10, **fields: object) -> list[Record]:
        return [record for seconds in times for record in self.gc(seconds, ms, **fields)]

    def explicit_gcs(self, times: Iterable[float], ms: int = 400) -> list[Record]:
        return self.gcs(times, ms, kind="full", cause="System.gc()", live_bytes=20 * MIB)


def write(path: Path, records: Iterable[Record]) -> Path:
    """With no spaces, as gctrace writes them."""
    path.write_text("".join(json.dumps(r, separators=(",", ":")) + "\n" for r in records))
    return path


def ask(*arguments: Word, stdin: bytes = b"") -> tuple[list[Record], str]:
    """Returns the records of a report in JSON, and its messages."""
    out, messages = report("--json", *arguments, stdin=stdin)
    return [json.loads(line) for line in out.splitlines()], messages


def of_type(records: Sequence[Record], kind: str) -> list[Record]:
    return [record for record in records if record["type"] == kind]


def summary_of(*arguments: Word, stdin: bytes = b"") -> tuple[Record, str]:
    records, messages = ask(*arguments, stdin=stdin)
    (summary,) = of_type(records, "summary")
    return summary, messages


def ids(entries: Iterable[Record]) -> set[str]:
    return {entry["id"] for entry in entries}
