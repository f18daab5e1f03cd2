"""A JVM that collects as often as it can, and one measured window of it."""

import dataclasses
import statistics

from harness import Jvm, Lab, jdks, safepoints, wait_until
from harness.process import Words

from .contenders import Attached, Contender

WARM_UP_MB = 3000
SETTLE_MB = 100
WINDOW_MB = 1000


@dataclasses.dataclass(frozen=True)
class Window:
    pause_us: float  # the median of the JVM's own log
    wall_us: float  # per pause; includes what probes cost after the JVM has read its clock


def start_jvm(lab: Lab, collector: str = "Serial", flags: Words = ("-Xmn2m",)) -> Jvm:
    """The JDK has USDT notes, which javagc needs. Tiny pauses make a probe's cost stand out."""
    jvm = lab.jvm(jdks.with_usdt(), collector, flags=["-Xms64m", *flags])
    jvm.send(f"allocate {WARM_UP_MB}", "gc")
    return jvm


def _check_reported(tracer: Attached, pauses: int) -> None:
    """A tracer whose probes never fire would look cheap."""
    wait_until(lambda: tracer.line_count() >= pauses, "the tracer to report the pauses", 10)


def measure(jvm: Jvm, contender: Contender) -> Window:
    with contender.attached(jvm.pid) as tracer:
        jvm.send(f"allocate {SETTLE_MB}")
        start = len(jvm.stderr)
        elapsed_ns = int(jvm.send(f"allocate {WINDOW_MB}"))
        logged = safepoints.parse(jvm.stderr[start:])
        if tracer:
            _check_reported(tracer, len(logged))
    pause_ns = statistics.median(safepoint.duration_ns for safepoint in logged)
    return Window(pause_ns / 1000, elapsed_ns / len(logged) / 1000)
