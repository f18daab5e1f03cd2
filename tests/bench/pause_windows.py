"""A JVM that collects as often as it can, and one measured window of it."""

import dataclasses
import re
import statistics

from harness import Jvm, Lab, jdks, wait_until
from harness.process import Words

from .contenders import Attached, Contender

WARM_UP_MB = 3000
SETTLE_MB = 100
WINDOW_MB = 1000
PAUSES_IN_A_CYCLE = 8

_CYCLE = re.compile(r"Time since last: (\d+) ns.* Total: (\d+) ns")


@dataclasses.dataclass(frozen=True)
class Window:
    """Medians from the JVM's own log."""

    pause_us: float
    # From the end of one pause to the end of the next. Unlike the logged pause, this includes
    # the cost of a probe that fires after the JVM has read its clock.
    wall_us: float


def start_jvm(lab: Lab, collector: str = "Serial", flags: Words = ("-Xmn2m",)) -> Jvm:
    """The JDK has USDT notes, which javagc needs. Tiny pauses make a probe's cost stand out."""
    jvm = lab.jvm(jdks.with_usdt(), collector, flags=["-Xms64m", *flags])
    jvm.send(f"allocate {WARM_UP_MB}", "gc")
    return jvm


def _check_reported(tracer: Attached, pauses: int) -> None:
    """A tracer whose probes never fire would look cheap. javagc has a line for a whole cycle."""
    least = pauses / PAUSES_IN_A_CYCLE
    wait_until(lambda: tracer.line_count() >= least, "the tracer to report the pauses", 10)


def measure(jvm: Jvm, contender: Contender) -> Window:
    with contender.attached(jvm.pid) as tracer:
        jvm.send(f"allocate {SETTLE_MB}")
        start = len(jvm.stderr)
        jvm.send(f"allocate {WINDOW_MB}")
        log = jvm.stderr[start:]
        cycles = [(int(running), int(stopped)) for running, stopped in _CYCLE.findall(log)]
        if tracer:
            _check_reported(tracer, len(cycles))
    return Window(
        pause_us=statistics.median(stopped for _, stopped in cycles) / 1000,
        wall_us=statistics.median(running + stopped for running, stopped in cycles) / 1000,
    )
