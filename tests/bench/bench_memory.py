"""The tracer's peak resident memory, and the kernel memory of its maps."""

import dataclasses

from harness import Jvm, Lab, bpf
from harness.process import status_field

from . import pause_windows
from .contenders import DEFAULT, JAVAGC, TRACERS, Contender
from .method import alternate, print_goal, print_table, spread

ROUNDS = 3


@dataclasses.dataclass(frozen=True)
class Memory:
    peak_rss_mib: float
    maps_mib: float


def measure(jvm: Jvm, contender: Contender) -> Memory:
    with contender.attached(jvm.pid) as tracer:
        assert tracer
        jvm.send(f"allocate {pause_windows.WINDOW_MB}")
        peak_kib = int(status_field(tracer.pid, "VmHWM")[0])
        maps_bytes = sum(table.memory_bytes for table in bpf.maps(tracer.pid))
    return Memory(peak_kib / 2**10, maps_bytes / 2**20)


def run(lab: Lab) -> None:
    jvm = pause_windows.start_jvm(lab)
    samples = alternate(TRACERS, lambda contender: measure(jvm, contender), ROUNDS)

    rss = {c: spread(memory.peak_rss_mib for memory in samples[c]) for c in TRACERS}
    maps = {c: spread(memory.maps_mib for memory in samples[c]) for c in TRACERS}
    print_table(
        ["", "peak RSS, MiB", "maps, MiB"],
        [[c.name, f"{rss[c]:.1f}", f"{maps[c].median:.1f}"] for c in TRACERS],
    )
    print_goal("gctrace's peak RSS over javagc's", rss[DEFAULT].median / rss[JAVAGC].median, 1)
