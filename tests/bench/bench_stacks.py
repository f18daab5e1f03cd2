"""Time that --stacks adds to a pause, with a stack so deep that the most is copied."""

import statistics

from harness import Jvm, Lab, wait_until

from .contenders import DEFAULT, Contender, gctrace
from .method import added, alternate, spread

ROUNDS = 11
STACKS = gctrace("--stacks")


def _pause_us(jvm: Jvm, contender: Contender) -> float:
    with contender.attached(jvm.pid) as tracer:
        start = len(jvm.safepoints())
        jvm.send("deep", "deep", "deep")
        if tracer and contender == STACKS:
            output = tracer.output
            wait_until(lambda: b"at Chain.descend" in output.read_bytes(), "a stack", 10)
        return statistics.median(each.duration_ns for each in jvm.safepoints()[start:]) / 1000


def run(lab: Lab) -> None:
    jvm = lab.jvm(collector="Serial", workload="Chain", flags=["-Xms64m", "-Xmn2m"])
    jvm.send(*["deep"] * 10)
    pause_us = alternate([DEFAULT, STACKS], lambda contender: _pause_us(jvm, contender), ROUNDS)
    print(
        f"{jvm.jdk}, Serial, {ROUNDS} rounds. A traced pause is logged as "
        f"{spread(pause_us[DEFAULT]):.1f} us; "
        f"--stacks adds {added(pause_us[STACKS], pause_us[DEFAULT]):.1f} us."
    )
