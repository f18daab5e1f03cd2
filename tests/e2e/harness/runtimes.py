"""Programs in Go, Python, Ruby and JavaScript that take commands and give their own account.

GCTRACE_RUNTIMES    a directory of runtimes that Debian lacks; .ci/run installs them
"""

import json
import os
from pathlib import Path

from .environment import ROOT, WORKLOADS, missing, program
from .lab import Lab
from .process import Process, Word, Words
from .tracer import Record, Tracer, sources, unavailable

SOURCES = ROOT / "tests/workloads/runtimes"
BUILDS = WORKLOADS / "runtimes"
FURTHER = Path(os.environ.get("GCTRACE_RUNTIMES", "/opt/gctrace-runtimes"))


def existing(path: Path, what: str) -> Path:
    return path if path.exists() else missing(f"{what} ({path})")


def go(toolchain: str = "debian", form: str = "plain") -> list[Word]:
    return [existing(BUILDS / f"go-{toolchain}-{form}", f"a build with the {toolchain} Go")]


def python(build: str = "debian") -> list[Word]:
    interpreters = {
        "debian": Path("/usr/bin/python3"),
        "libpython": BUILDS / "embedded",
        "no-probes": FURTHER / "python/bin/python3",
        "incremental": FURTHER / "python-incremental/bin/python3",
        "free-threaded": FURTHER / "python-free-threaded/bin/python3",
    }
    return [existing(interpreters[build], f"the {build} Python"), "-I", SOURCES / "driven.py"]


def ruby() -> list[Word]:
    return [existing(Path("/usr/bin/ruby"), "Debian's Ruby"), SOURCES / "driven.rb"]


def node(*options: str, newest: bool = False) -> list[Word]:
    flags = ["--trace-gc", "--expose-gc", "--no-memory-reducer", "--max-semi-space-size=2"]
    path: Word = program("node")
    if newest:
        path = existing(FURTHER / "node/bin/node", "a newer Node.js")
    return ["stdbuf", "-oL", path, *flags, *options, SOURCES / "driven.js"]


class Driven(Process):
    def accounts(self, count: int) -> list[Record]:
        """Waits until there are that many."""

        def enough() -> list[Record]:
            lines = [line for line in self.lines if line.startswith("{")]
            return [json.loads(line) for line in lines] if len(lines) >= count else []

        return self.wait_for(enough, f"answer {count}")

    @property
    def account(self) -> Record:
        """The latest."""
        return self.accounts(1)[-1]

    def send(self, *commands: str) -> Record:
        """Returns once all are done."""
        done = len(self.accounts(1))
        for command in commands:
            self.write_line(command)
        return self.accounts(done + len(commands))[-1]

    def exit(self) -> None:
        self.write_line("exit 0")
        self.wait()


def start(lab: Lab, command: Words) -> Driven:
    driven = lab.own(Driven(command))
    driven.accounts(1)
    return driven


def trace_through(lab: Lab, driven: Driven, *commands: str, options: Words = ()) -> Tracer:
    """Traces the program from now, through the commands, to its exit. Nothing may be lost."""
    tracer = lab.trace(driven.popen.pid, *options)
    driven.send(*commands)
    driven.exit()
    tracer.wait()
    assert tracer.summary()["lost"] == 0, tracer.summary()
    return tracer


def heap_of(collection: Record) -> Record:
    """Those of its fields that are sizes of the heap."""
    keys = ("heap_before", "heap_after", "heap_max_bytes", "live_bytes")
    return {key: collection[key] for key in keys if key in collection}


def assert_heap_is_unavailable(tracer: Tracer, reason: str) -> None:
    """It says why, and its collections come without sizes."""
    attach, collections = tracer.attach(), tracer.records("collection")
    assert reason in unavailable(attach)["heap"], attach
    assert "heap" not in sources(attach) and "heap_max_bytes" not in attach, attach
    assert collections and not any(map(heap_of, collections)), collections
