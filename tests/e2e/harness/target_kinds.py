"""One running target of each kind that gctrace attaches to in a way of its own."""

import dataclasses
import json
from collections.abc import Callable

from . import dotnet, jdks, runtimes
from .environment import BUILD
from .jvm import Jvm
from .lab import Lab
from .process import Process, Words, family
from .serve import Sample, total

TIMES = 5


@dataclasses.dataclass
class Target:
    """`provoke` makes it pause, and returns by how much its own account says `metric` must grow."""

    pid: int
    source: str  # of its pauses
    provoke: Callable[[], int]
    metric: str
    labels: dict[str, str]

    def counted(self, samples: list[Sample], pid: int | None = None) -> float:
        return total(samples, self.metric, pid=pid or self.pid, **self.labels)


def of_jvm(jvm: Jvm) -> Target:
    def dumps() -> int:
        return sum(safepoint.operation == "ThreadDump" for safepoint in jvm.safepoints())

    def provoke() -> int:
        before = dumps()
        jvm.send(f"dump {TIMES}")
        return dumps() - before

    source = "symbols" if jvm.has_symbols else "usdt"
    return Target(jvm.pid, source, provoke, "pause_seconds_count", {"operation": "ThreadDump"})


def _pid_behind(process: Process) -> int:
    """A prefix may have forked. The workloads do not."""
    return list(family(process.popen.pid))[-1]


def _driven(
    program: runtimes.Driven, source: str, count: Callable[[], int], **labels: str
) -> Target:
    def provoke() -> int:
        before = count()
        program.send(f"collect {TIMES}")
        return count() - before

    return Target(_pid_behind(program), source, provoke, "collections_total", labels)


def jvm_by_symbols(lab: Lab, prefix: Words) -> Target:
    return of_jvm(lab.jvm(prefix=prefix))


def jvm_by_usdt(lab: Lab, prefix: Words) -> Target:
    return of_jvm(lab.jvm(jdks.with_usdt().stripped_copy(lab.directory / "notes"), prefix=prefix))


def go(lab: Lab, prefix: Words) -> Target:
    program = runtimes.start(lab, [*prefix, *runtimes.go()])
    return _driven(program, "symbols", lambda: int(program.account["count"]))


def cpython(lab: Lab, prefix: Words) -> Target:
    program = runtimes.start(lab, [*prefix, *runtimes.python()])
    return _driven(
        program, "usdt", lambda: int(program.account["generations"][2]["collections"]), kind="full"
    )


def ruby(lab: Lab, prefix: Words) -> Target:
    program = runtimes.start(lab, [*prefix, *runtimes.ruby()])
    return _driven(program, "usdt", lambda: int(program.account["major"]), kind="major")


def node(lab: Lab, prefix: Words) -> Target:
    program = runtimes.start(lab, [*prefix, *runtimes.node()])
    return _driven(program, "symbols", lambda: program.stdout.count(" testing"), cause="testing")


def coreclr(lab: Lab, prefix: Words) -> Target:
    program = runtimes.start(lab, [*prefix, *dotnet.command()])
    return _driven(program, "symbols", lambda: int(program.account["counts"][2]), kind="full")


def provider(lab: Lab, prefix: Words) -> Target:
    example = lab.start(*prefix, BUILD / "gctrace-example")
    example.wait_for(lambda: example.lines, "its first line")

    def collections() -> int:
        return sum(json.loads(line)["event"] == "collection" for line in example.lines[:])

    def provoke() -> int:
        expected = collections() + TIMES
        example.write_line("\n" * (TIMES - 1))
        example.wait_for(lambda: collections() == expected, "its collections")
        return TIMES

    return Target(_pid_behind(example), "usdt", provoke, "collections_total", {})


KINDS = {
    kind.__name__: kind
    for kind in (jvm_by_symbols, jvm_by_usdt, go, cpython, ruby, node, coreclr, provider)
}
