"""Saved logs for `gctrace report`: the one that is kept for good, and longer ones made from it."""

import json
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

from .environment import GCTRACE, ROOT
from .process import TIMEOUT_S, Word
from .tracer import Record, time_ns

SCHEMA_1 = ROOT / "tests/e2e/logs/schema-1.jsonl"


def load(path: Path = SCHEMA_1) -> list[Record]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def save(path: Path, records: Iterable[Record]) -> Path:
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def report(*arguments: Word, stdin: bytes = b"", status: int = 0) -> tuple[str, str]:
    """Runs `gctrace report`, checks its exit status, and returns its stdout and stderr."""
    command = [str(word) for word in (GCTRACE, "report", *arguments)]
    result = subprocess.run(command, input=stdin, capture_output=True, timeout=TIMEOUT_S)
    assert result.returncode == status, result.stderr.decode()
    return result.stdout.decode(), result.stderr.decode()


def rfc3339(ns: int) -> str:
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(ns // 10**9))}.{ns % 10**9:09}Z"


def write_long_log(path: Path, records: int, targets: int = 1) -> tuple[int, int]:
    """Repeats the kept log's pauses and collections, with the targets taking turns.

    One pause in the middle takes 7.77 s. Returns the number of pauses and their total length.
    """
    sample = load()
    events = [record for record in sample if record["type"] in ("pause", "collection")]
    start_ns = time_ns(sample[0])
    varying = ("type", "target", "pid", "time", "gc_id", "gc_ids", "duration_ns")
    rests = [
        json.dumps({k: v for k, v in e.items() if k not in varying}, separators=(",", ":"))
        for e in events
    ]
    pauses = stopped_ns = 0
    with path.open("w") as log:
        for target in range(targets):
            log.write(json.dumps({**sample[0], "target": target, "pid": 100 + target}) + "\n")
        for index in range(records - targets):
            event, target = events[index % len(events)], index // len(events) % targets
            duration_ns = event.get("duration_ns", 0) * (700 + index * 7919 % 601) // 1000
            ids = f'"gc_id":{pauses}'
            if event["type"] == "pause":
                ids = f'"gc_ids":[{pauses}]'
                duration_ns = 7_770_000_000 if pauses == records // 4 else duration_ns
                pauses, stopped_ns = pauses + 1, stopped_ns + duration_ns
            log.write(
                f'{{"type":"{event["type"]}","target":{target},"pid":{100 + target},'
                f'"time":"{rfc3339(start_ns + index * 10**8)}",{ids},"duration_ns":{duration_ns},'
                f"{rests[index % len(events)][1:]}\n"
            )
    return pauses, stopped_ns
