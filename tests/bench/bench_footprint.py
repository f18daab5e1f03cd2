"""The first use on a JVM: time to the first data, the tracer's memory, and the target's."""

import dataclasses
import time

from harness import Lab, bpf, wait_until
from harness.process import status_field

from . import pause_windows, peers
from .contenders import DEFAULT, JAVAGC, UNTRACED, Contender
from .method import added, alternate, print_goal, print_table, spread

ROUNDS = 3


@dataclasses.dataclass
class Footprint:
    first_data_s: float = 0
    peak_rss_mib: float = 0
    maps_mib: float = 0
    target_growth_mib: float = 0


def mib(pid: int, field: str) -> float:
    return int(status_field(pid, field)[0]) / 2**10


def measure(lab: Lab, contender: Contender) -> Footprint:
    """Each time on a new JVM, since JFR stays loaded once it has been used."""
    jvm = pause_windows.start_jvm(lab, flags=["-Xmn2m", "-XX:+AlwaysPreTouch"])
    found = Footprint()
    before_mib, started_s = mib(jvm.pid, "VmRSS"), time.monotonic()
    with contender.attached(jvm.pid) as tracer:
        if tracer:
            heading = tracer.line_count()
            jvm.send("allocate 10")
            wait_until(lambda: tracer and tracer.line_count() > heading, "the first pause")
            found.first_data_s = time.monotonic() - started_s
        jvm.send("allocate 200")
        found.target_growth_mib = mib(jvm.pid, "VmRSS") - before_mib
        if tracer and tracer.pid != jvm.pid:
            found.peak_rss_mib = mib(tracer.pid, "VmHWM")
            found.maps_mib = sum(table.memory_bytes for table in bpf.maps(tracer.pid)) / 2**20
    # A recording can be read once it is stopped or dumped.
    found.first_data_s = found.first_data_s or time.monotonic() - started_s
    jvm.exit()
    return found


def run(lab: Lab) -> None:
    tracers = peers.everyone()
    samples = alternate([UNTRACED, *tracers], lambda contender: measure(lab, contender), ROUNDS)

    rss = {c: spread(each.peak_rss_mib for each in samples[c]).median for c in tracers}
    growth = {c: [each.target_growth_mib for each in samples[c]] for c in samples}
    print_table(
        ["", "first data, s", "peak RSS, MiB", "maps, MiB", "added to the JVM, MiB"],
        [
            [
                c.name,
                f"{spread(each.first_data_s for each in samples[c]):.2f}",
                f"{rss[c]:.1f}",
                f"{spread(each.maps_mib for each in samples[c]).median:.1f}",
                f"{added(growth[c], growth[UNTRACED]):.1f}",
            ]
            for c in tracers
        ],
    )
    print_goal("gctrace's peak RSS over javagc's", rss[DEFAULT] / rss[JAVAGC], 1)
