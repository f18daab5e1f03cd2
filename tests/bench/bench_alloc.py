"""Throughput that --alloc costs a thread which allocates 1 GB a second, beside JFR's sampling."""

import os
import statistics
import time

from harness import Jvm, Lab, jdks

from .bench_throughput import cpu_ns
from .contenders import DEFAULT, UNTRACED, Contender, gctrace
from .method import alternate, print_goal, print_table, spread
from .peers import InsideTheJvm

ROUNDS = 31
SLICE_MS = 100
SLICES = 6
WANTED_BYTES_PER_S = 1e9
# Samples then still come over twice as fast as in a long trace.
SETTLE_MS = 1200

ALLOC = gctrace("--alloc")
CONTROL = Contender("no tracer, again")
_JFR = "JFR.start name=bench filename={file} settings=none +jdk.ObjectAllocationSample#"
JFR = InsideTheJvm(
    "JFR, 300 samples a second",
    (
        f"{_JFR}enabled=true +jdk.ObjectAllocationSample#stackTrace=true "
        "+jdk.ObjectAllocationSample#throttle=300/s",
        "JFR.stop name=bench",
    ),
    writes_at_the_end=True,
)


def slices(jvm: Jvm, spins: int) -> list[float]:
    return [int(jvm.send(f"work {SLICE_MS} {spins}")) * 1000 / SLICE_MS for _ in range(SLICES)]


def calibrate(jvm: Jvm) -> int:
    """The most arithmetic for each object that leaves it the wanted rate."""
    jvm.send("work 3000 50")
    spins = 50
    for _ in range(6):
        spins = max(int(spins * statistics.median(slices(jvm, spins)) / WANTED_BYTES_PER_S), 1)
    return spins


def measure(jvm: Jvm, spins: int, contender: Contender) -> tuple[float, float]:
    """The median slice's bytes a second, and the tracer's share of a core."""
    with contender.attached(jvm.pid) as tracer:
        jvm.send(f"work {SETTLE_MS} {spins}")
        before_ns, start_ns = cpu_ns(tracer.pid) if tracer else 0, time.monotonic_ns()
        rates = slices(jvm, spins)
        used_ns = cpu_ns(tracer.pid) - before_ns if tracer else 0
        return statistics.median(rates), used_ns / (time.monotonic_ns() - start_ns)


def compare(jvm: Jvm) -> None:
    spins = calibrate(jvm)
    contenders = [UNTRACED, CONTROL, DEFAULT, ALLOC, JFR]
    windows = alternate(contenders, lambda contender: measure(jvm, spins, contender), ROUNDS)
    jvm.kill()

    untraced = [rate for rate, _ in windows[UNTRACED]]
    lost = {
        c: spread(100 * (1 - rate / base) for (rate, _), base in zip(windows[c], untraced))
        for c in contenders[1:]
    }
    print(
        f"\n{jvm.collector}, {ROUNDS} rounds. "
        f"Untraced, it allocates {spread(rate / 1e9 for rate in untraced):.2f} GB/s."
    )
    print_table(
        ["", "work lost, %", "tracer's CPU, % of a core"],
        [
            [c.name, f"{lost[c]:.2f}", f"{spread(100 * cpu for _, cpu in windows[c]).median:.1f}"]
            for c in lost
        ],
    )
    print_goal("the percentage of work that --alloc loses", lost[ALLOC].median, 2)


def run(lab: Lab) -> None:
    for collector in os.environ.get("COLLECTORS", "G1 ZGC").split():
        flags = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"]
        compare(lab.jvm(jdks.newest(), collector, workload="Allocator", flags=flags))
