"""A running `gctrace serve` on a port and a socket of its own, and what it exports."""

import contextlib
import json
import os
import re
import resource
import signal
import tempfile
import urllib.request
from collections.abc import Iterator, Sequence
from pathlib import Path
from socket import create_connection
from socket import socket as Socket

from .jvm import Jvm
from .lab import Lab
from .process import TIMEOUT_S, Word, Words
from .tracer import Record, Tracer

Sample = tuple[str, dict[str, str], float]

_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(url: str) -> str:
    with _DIRECT.open(url, timeout=60) as response:
        return str(response.read().decode())


def parse(text: str) -> list[Sample]:
    lines = (line for line in text.split("\n") if line and not line.startswith("#"))
    return [
        (line.partition("{")[0], dict(_LABEL.findall(line)), float(line.rpartition(" ")[2]))
        for line in lines
    ]


def total(samples: Sequence[Sample], name: str, **wanted: Word) -> float:
    """The sum of the series of gctrace_NAME that have these labels."""
    return sum(
        value
        for found, labels, value in samples
        if found == f"gctrace_{name}" and all(labels.get(k) == str(v) for k, v in wanted.items())
    )


class Server:
    def __init__(self, lab: Lab, *arguments: Word, prefix: Words = ()) -> None:
        self.lab = lab
        self.socket = Path(tempfile.mkdtemp(dir=lab.directory)) / "control"
        self.socket.parent.chmod(0o777)
        own: Words = ["--listen", "127.0.0.1:0", "--control", self.socket]
        self.process = lab.gctrace("serve", *own, *arguments, prefix=prefix)
        self.address = self.wait_for_message(r"serving http://(.*)/metrics")[1]

    def wait_for_message(self, pattern: str) -> re.Match[str]:
        return self.process.wait_for(lambda: re.search(pattern, self.process.stderr), pattern)

    def wait_until_tracing(self, *targets: Jvm | int, runtime: str = "hotspot") -> None:
        for target in targets:
            pid = target.pid if isinstance(target, Jvm) else target
            self.wait_for_message(rf"pid {pid}: tracing .* \({runtime}\)")

    def connect(self) -> Socket:
        host, port = self.address.split(":")
        return create_connection((host, int(port)), timeout=TIMEOUT_S)

    def text(self) -> str:
        return fetch(f"http://{self.address}/metrics")

    def samples(self) -> list[Sample]:
        return parse(self.text())

    def total(self, name: str, **wanted: Word) -> float:
        return total(self.samples(), name, **wanted)

    def wait_for_total(self, expected: float, name: str, **wanted: Word) -> None:
        self.process.wait_for(
            lambda: self.total(name, **wanted) == expected, f"{name}{wanted} to be {expected}"
        )

    @contextlib.contextmanager
    def suspended(self) -> Iterator[None]:
        """Its probes go on firing, and it reads nothing."""
        pid = self.process.pid
        os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

    def leave_descriptors(self, free: int | None) -> None:
        """Lowers its limit to so many above those in use. None raises it again."""
        pid = self.process.pid
        hard = resource.prlimit(pid, resource.RLIMIT_NOFILE)[1]
        limit = hard if free is None else len(os.listdir(f"/proc/{pid}/fd")) + free
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, hard))

    def ctl(self, *words: Word, status: int = 0, prefix: Words = ()) -> Tracer:
        return self.lab.run("ctl", "--control", self.socket, *words, status=status, prefix=prefix)

    def state(self) -> Record:
        return dict(json.loads(self.ctl("status", "--json").stdout))


def assert_exact(server: Server, jvm: Jvm, dumps: int, pid: int | None = None) -> None:
    """Provokes pauses, and compares each bucket with the JVM's log."""
    jvm.send(f"dump {dumps}")
    logged = [s.duration_ns for s in jvm.safepoints() if s.operation == "ThreadDump"]
    own = {"pid": str(pid or jvm.pid), "operation": "ThreadDump"}
    server.wait_for_total(len(logged), "pause_seconds_count", **own)
    samples = server.samples()
    assert round(total(samples, "pause_seconds_sum", **own) * 1e9) == sum(logged)
    buckets = {
        float(labels["le"]): value
        for name, labels, value in samples
        if name == "gctrace_pause_seconds_bucket" and own.items() <= labels.items()
    }
    assert len(buckets) == 30
    assert buckets == {le: sum(ns / 1e9 <= le for ns in logged) for le in buckets}
