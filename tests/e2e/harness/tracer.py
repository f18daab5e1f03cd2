"""A running gctrace and the records that it has printed."""

import calendar
import dataclasses
import json
import os
import signal
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .jvm import Jvm
from .process import Process, Words, wait_until

Record = dict[str, Any]

# A prefix. LeakSanitizer stops all threads with ptrace, which fails if one hangs or is traced.
NO_LEAK_CHECK = ["env", "LSAN_OPTIONS=detect_leaks=0"]


def time_ns(record: Record) -> int:
    """A record's time, to compare with time.time_ns()."""
    seconds, nanoseconds = record["time"].removesuffix("Z").split(".")
    return calendar.timegm(time.strptime(seconds, "%Y-%m-%dT%H:%M:%S")) * 10**9 + int(nanoseconds)


def histograms(summary: Record, name: str = "pause") -> dict[str, Record]:
    """A summary's histograms of one name, by label."""
    return {h.get("label", ""): h for h in summary["histograms"] if h["name"] == name}


def pause_count(summary: Record) -> int:
    return sum(histogram["count"] for histogram in histograms(summary).values())


def sources(attach: Record) -> dict[str, str]:
    return {entry["feature"]: entry["source"] for entry in attach["sources"]}


def unavailable(attach: Record) -> dict[str, str]:
    return {entry["feature"]: entry["reason"] for entry in attach["unavailable"]}


@dataclasses.dataclass
class Coverage:
    """How many safepoints a JVM had logged around the tracer's start and stop.

    Those logged while it attached or detached may be reported or not. None means the log's end.
    """

    before_attach: int
    after_attach: int = 0
    before_stop: int | None = None
    after_stop: int | None = None


class Tracer(Process):
    """Methods that take a `pid` need it only when several processes are traced."""

    def __init__(
        self,
        command: Words,
        jvms: Sequence[Jvm] = (),
        *,
        env: Mapping[str, str] | None = None,
        terminal: bool = False,
    ) -> None:
        self.coverage = {jvm: Coverage(len(jvm.safepoints())) for jvm in jvms}
        self._records: list[Record] = []
        super().__init__(command, env=env, terminal=terminal)

    @property
    def pid(self) -> int:
        """gctrace's own, whatever prefix started it."""
        return self.find_pid(lambda pid: Path(f"/proc/{pid}/comm").read_text() == "gctrace\n")

    def wait_until_attached(self, targets: int = 1) -> None:
        if "--json" in self.command:
            self.wait_for_records("attach", targets)
        else:
            self.wait_for_line("STOPPED")
        for jvm, coverage in self.coverage.items():
            coverage.after_attach = len(jvm.safepoints())

    def stop(self, signal_number: int = signal.SIGINT) -> None:
        """Presses Ctrl-C, and expects a successful exit."""
        for jvm, coverage in self.coverage.items():
            coverage.before_stop = len(jvm.safepoints())
        os.kill(self.pid, signal_number)
        self.wait()
        for jvm, coverage in self.coverage.items():
            coverage.after_stop = len(jvm.safepoints())

    def seconds_to_exit(self, signal_number: int) -> float:
        """Signals it and expects a successful exit, whether or not its output is being read."""
        pid, began = self.pid, time.monotonic()
        os.kill(pid, signal_number)
        wait_until(lambda: not self.running, "the exit")
        assert self.popen.returncode == 0, self.describe()
        return time.monotonic() - began

    def check_sanitizers(self) -> None:
        """For a build that has any, and a test that never sees the exit status."""
        assert "Sanitizer" not in self.stderr and "runtime error:" not in self.stderr, self.stderr

    def records(self, kind: str | None = None, pid: int | None = None) -> list[Record]:
        """The records so far, of one type or of all. Every line must be JSON."""
        self._records += [json.loads(line) for line in self.lines[len(self._records):]]
        return [
            record
            for record in self._records
            if kind in (None, record["type"]) and pid in (None, record.get("pid"))
        ]

    def wait_for_records(self, kind: str, count: int = 1, pid: int | None = None) -> list[Record]:
        self.wait_for(lambda: len(self.records(kind, pid)) >= count, f"{count} {kind} records")
        return self.records(kind, pid)

    def attach(self, pid: int | None = None) -> Record:
        (record,) = self.records("attach", pid)
        return record

    def pauses(self, pid: int | None = None) -> list[Record]:
        return self.records("pause", pid)

    def summary(self, pid: int | None = None) -> Record:
        """The final summary."""
        (record,) = (record for record in self.records("summary", pid) if record.get("final"))
        return record
