"""Work lost by a JVM that collects ten times a second, and the tracer's own CPU time."""

import dataclasses
import os
from pathlib import Path

from harness import Jvm, Lab, jdks

from . import peers
from .contenders import DEFAULT, UNTRACED, Contender
from .method import added, alternate, print_goal, print_table, spread

ROUNDS = 15
SETTLE_MS = 200
WINDOW_MS = 600
GARBAGE_MB_PER_S = 80
# Serial and G1 collect when eden's 8 MB are full, and the others by the clock.
FLAGS = {
    "Serial": ["-Xmn10m"],
    "G1": ["-Xmn9m"],
    "Shenandoah": ["-XX:+UnlockExperimentalVMOptions", "-XX:ShenandoahGuaranteedGCInterval=100"],
    "ZGC": ["-XX:ZCollectionInterval=0.1", "-XX:-ZProactive"],
}


@dataclasses.dataclass(frozen=True)
class Window:
    turns: int
    held_up_percent: float
    pauses_per_s: float
    tracer_cpu_percent: float


def cpu_ns(pid: int) -> int:
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads)


def percent(ns: int) -> float:
    return ns / WINDOW_MS / 1e4


def measure(jvm: Jvm, contender: Contender) -> Window:
    with contender.attached(jvm.pid) as tracer:
        jvm.send(str(SETTLE_MS))
        outside = tracer.pid if tracer and tracer.pid != jvm.pid else None
        pauses, before_ns = len(jvm.safepoints()), cpu_ns(outside) if outside else 0
        turns, held_up_ns = map(int, jvm.send(str(WINDOW_MS)).split())
        used_ns = cpu_ns(outside) - before_ns if outside else 0
        pauses = len(jvm.safepoints()) - pauses
    return Window(turns, percent(held_up_ns), pauses * 1000 / WINDOW_MS, percent(used_ns))


def compare(jvm: Jvm) -> None:
    jvm.send(*[str(WINDOW_MS)] * 5)
    tracers = peers.everyone()
    windows = alternate([UNTRACED, *tracers], lambda contender: measure(jvm, contender), ROUNDS)
    jvm.exit()

    plain = windows[UNTRACED]
    held_up = {c: [window.held_up_percent for window in windows[c]] for c in windows}
    lost = {
        c: spread(100 * (1 - each.turns / base.turns) for base, each in zip(plain, windows[c]))
        for c in tracers
    }
    print(
        f"\n{jvm.collector}, {ROUNDS} rounds. Untraced, it pauses "
        f"{spread(window.pauses_per_s for window in plain):.0f} times a second, "
        f"and is held up for {spread(held_up[UNTRACED]):.2f}% of the time."
    )
    print_table(
        ["", "work lost, %", "added time held up, %", "tracer's CPU, % of a core"],
        [
            [
                c.name,
                f"{lost[c]:.2f}",
                f"{added(held_up[c], held_up[UNTRACED]):.2f}",
                f"{spread(window.tracer_cpu_percent for window in windows[c]).median:.2f}",
            ]
            for c in tracers
        ],
    )
    print_goal("the percentage of work that gctrace loses", lost[DEFAULT].median, 0.5)


def run(lab: Lab) -> None:
    for collector in os.environ.get("COLLECTORS", " ".join(FLAGS)).split():
        flags = ["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", *FLAGS[collector]]
        jdk, pace = jdks.with_usdt(), [str(GARBAGE_MB_PER_S)]
        compare(lab.jvm(jdk, collector, workload="Busy", arguments=pace, flags=flags))
