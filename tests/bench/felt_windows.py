"""A JVM that times its own pauses (tests/workloads/Felt.java), and one measured window of it.

The settings and the statistic are for resolution, and are the same for every contender:

- The JVM has one GC worker and is held to one CPU. Waking another virtual CPU for each hand-over
  varies by more than any tracer adds. On one CPU nothing that a tracer does in a pause overlaps
  with other work, and every hand-over is a context switch, so this hides no cost.
- The benchmark and the tracers' own processes keep to the other CPUs.
- The young generation is tiny, so that pauses are short and many.
- A shared host has slow spells, which only ever add time. So a window is a row of short bursts,
  each giving the median of its pauses, and the window's figure is that of its quickest burst.
"""

import contextlib
import os
from collections.abc import Callable, Iterator

from harness import Jvm, Lab, jdks, wait_until
from harness.process import Words

from .contenders import EMPTY_HOOKS, Contender

FLAGS = {
    "Serial": ["-Xmn2m"],
    "Parallel": ["-Xmn2m", "-XX:ParallelGCThreads=1"],
    "G1": ["-Xmn4m", "-XX:ParallelGCThreads=1"],
}

# These count collections.
WARM_UP = 3000
SETTLE = 40
BURST = 25
BURSTS = 12


def collectors() -> list[str]:
    return os.environ.get("COLLECTORS", " ".join(FLAGS)).split()


@contextlib.contextmanager
def cpu_of_its_own() -> Iterator[Words]:
    """Gives the prefix for the target, and keeps all that starts meanwhile off its CPU."""
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cpus - {max(cpus)} or cpus)
    try:
        yield ["taskset", "-c", max(cpus)]
    finally:
        os.sched_setaffinity(0, cpus)


@contextlib.contextmanager
def running_jvm(lab: Lab, collector: str) -> Iterator[Jvm]:
    """The JDK has USDT notes, which javagc needs. The JVM logs nothing."""
    flags = ["-Xms64m", "-Xlog:disable", *FLAGS[collector]]
    with cpu_of_its_own() as prefix:
        jvm = lab.jvm(jdks.with_usdt(), collector, workload="Felt", flags=flags, prefix=prefix)
        jvm.send(str(WARM_UP))
        yield jvm
        jvm.exit()


def window_us(pid: int, median_ns: Callable[[int], int], contender: Contender) -> float:
    """`median_ns` has the target pause so many times, and returns what it felt."""
    with contender.attached(pid) as tracer:
        median_ns(SETTLE)
        quickest_ns = min(median_ns(BURST) for _ in range(BURSTS))
        if tracer and contender != EMPTY_HOOKS:
            # A tracer whose probes never fire would look cheap.
            lines = tracer.line_count
            wait_until(lambda: lines() >= BURST * BURSTS, "the tracer to report the pauses", 10)
    return quickest_ns / 1000


def pause_us(jvm: Jvm, contender: Contender) -> float:
    return window_us(jvm.pid, lambda pauses: int(jvm.send(str(pauses))), contender)
