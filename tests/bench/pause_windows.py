"""A JVM that collects as often as it can, and one window of it, measured by its log."""

import re
import statistics

from harness import Jvm, Lab, jdks, wait_until
from harness.process import Words

from .contenders import Attached, Contender

WARM_UP_MB = 3000
SETTLE_MB = 100
WINDOW_MB = 1000
PAUSES_IN_A_CYCLE = 8

_TOTAL = re.compile(r"Total: (\d+) ns")


def start_jvm(lab: Lab, collector: str = "Serial", flags: Words = ("-Xmn2m",)) -> Jvm:
    """The JDK has USDT notes, which javagc needs. Tiny pauses make a probe's cost stand out."""
    jvm = lab.jvm(jdks.with_usdt(), collector, flags=["-Xms64m", *flags])
    jvm.send(f"allocate {WARM_UP_MB}", "gc")
    return jvm


def _check_reported(tracer: Attached, pauses: int) -> None:
    """A tracer whose probes never fire would look cheap. javagc has a line for a whole cycle."""
    least = pauses / PAUSES_IN_A_CYCLE
    wait_until(lambda: tracer.line_count() >= least, "the tracer to report the pauses", 10)


def pause_us(jvm: Jvm, contender: Contender) -> float:
    """The median of the logged pauses."""
    with contender.attached(jvm.pid) as tracer:
        jvm.send(f"allocate {SETTLE_MB}")
        start = len(jvm.stderr)
        jvm.send(f"allocate {WINDOW_MB}")
        pauses_ns = [int(ns) for ns in _TOTAL.findall(jvm.stderr[start:])]
        if tracer:
            _check_reported(tracer, len(pauses_ns))
    return statistics.median(pauses_ns) / 1000
