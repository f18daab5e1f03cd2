"""Work lost by a JVM that collects ten times a second, and the tracer's own CPU time."""

import ctypes
import dataclasses
import os
import time

from harness import Jvm, Lab, jdks

from . import peers
from .contenders import DEFAULT, UNTRACED, Contender
from .method import alternate, print_goal, print_table, spread

ROUNDS = 21
WARM_UP_MS = 3000
SETTLE_MS = 200
# A slice holds one collection. The median slice is one that the host left alone.
SLICE_MS = 100
SLICES = 6
GARBAGE_MB_PER_S = 80
# Serial and G1 collect when eden's 8 MB are full, and the others by the clock.
FLAGS = {
    "Serial": ["-Xmn10m"],
    "G1": ["-Xmn9m"],
    "Shenandoah": ["-XX:+UnlockExperimentalVMOptions", "-XX:ShenandoahGuaranteedGCInterval=100"],
    "ZGC": ["-XX:ZCollectionInterval=0.1", "-XX:-ZProactive"],
}
# What it seems to lose is the noise of the method.
CONTROL = Contender("no tracer, again")


@dataclasses.dataclass(frozen=True)
class Window:
    turns: list[int]  # by slice
    held_up_percent: list[float]
    pauses_per_s: float
    tracer_cpu_percent: float


def cpu_ns(pid: int) -> int:
    """The process's own clock, which keeps the time of threads that have ended."""
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0
    return time.clock_gettime_ns(clock.value)


def measure(jvm: Jvm, contender: Contender) -> Window:
    with contender.attached(jvm.pid) as tracer:
        jvm.send(str(SETTLE_MS))
        outside = tracer.pid if tracer and tracer.pid != jvm.pid else None
        pauses, before_ns = len(jvm.safepoints()), cpu_ns(outside) if outside else 0
        start_ns = time.monotonic_ns()
        slices = [jvm.send(str(SLICE_MS)).split() for _ in range(SLICES)]
        took_ns = time.monotonic_ns() - start_ns
        used_ns = cpu_ns(outside) - before_ns if outside else 0
        pauses = len(jvm.safepoints()) - pauses
    return Window(
        turns=[int(turns) for turns, _ in slices],
        held_up_percent=[int(ns) / SLICE_MS / 1e4 for _, ns in slices],
        pauses_per_s=pauses * 1e9 / took_ns,
        tracer_cpu_percent=100 * used_ns / took_ns,
    )


def compare(jvm: Jvm) -> None:
    jvm.send(str(WARM_UP_MS))
    contenders = [UNTRACED, CONTROL, *peers.everyone()]
    windows = alternate(contenders, lambda contender: measure(jvm, contender), ROUNDS)
    jvm.exit()

    turns = {c: spread(n for each in windows[c] for n in each.turns).median for c in windows}
    lost = {c: 100 * (1 - turns[c] / turns[UNTRACED]) for c in windows}
    print(
        f"\n{jvm.collector}, {ROUNDS} rounds of {SLICES} slices. Untraced, it pauses "
        f"{spread(each.pauses_per_s for each in windows[UNTRACED]):.0f} times a second."
    )
    print_table(
        ["", "work lost, %", "time held up, %", "tracer's CPU, % of a core"],
        [
            [
                c.name,
                f"{lost[c]:.2f}",
                f"{spread(part for each in windows[c] for part in each.held_up_percent):.2f}",
                f"{spread(each.tracer_cpu_percent for each in windows[c]).median:.2f}",
            ]
            for c in contenders
        ],
    )
    print_goal("the percentage of work that gctrace loses", lost[DEFAULT], 0.5)


def run(lab: Lab) -> None:
    for collector in os.environ.get("COLLECTORS", " ".join(FLAGS)).split():
        flags = ["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", *FLAGS[collector]]
        jdk, pace = jdks.with_usdt(), [str(GARBAGE_MB_PER_S)]
        compare(lab.jvm(jdk, collector, workload="Busy", arguments=pace, flags=flags))
