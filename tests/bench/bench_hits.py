"""Where the time in a pause goes: each probe's hits, and the run time of each BPF program.

The traps themselves are not in these times. A single-stepped instruction costs several times what
an emulated one does. Sites that share a program show its mean.
"""

from harness import Jvm, Lab, bpf

from . import bpf_time, felt_windows, probe_sites
from .bpf_time import Runs
from .contenders import DEFAULT, Contender
from .method import print_table

PAUSES = 100
WINDOWS = 20

BY_PERF_EVENTS = Contender(
    DEFAULT.name, ("env", "GCTRACE_ATTACH=perf", *DEFAULT.command), DEFAULT.ready
)


def quickest_window(jvm: Jvm, tracer_pid: int) -> dict[int, Runs]:
    """Slow spells add time, and so do other processes, for which the scheduler hooks run too."""
    windows = []
    for _ in range(WINDOWS):
        before = bpf_time.runs(tracer_pid)
        jvm.send(str(PAUSES))
        windows.append(bpf_time.runs_since(before, tracer_pid))
    return min(windows, key=lambda window: sum(runs.ns for runs in window.values()))


def figures(hits: int, runs: Runs) -> list[str]:
    hit_ns = runs.ns / runs.count
    return [f"{hits / PAUSES:.1f}", f"{hit_ns:.0f}", f"{hits * hit_ns / PAUSES / 1000:.1f}"]


def profile(jvm: Jvm) -> None:
    with BY_PERF_EVENTS.attached(jvm.pid) as tracer, bpf_time.TIMING.attached(0):
        assert tracer
        sites = probe_sites.find(tracer.pid, jvm.jdk.libjvm)
        events = bpf.perf_events(tracer.pid)
        runs = quickest_window(jvm, tracer.pid)
    hits = probe_sites.count_hits(jvm.pid, jvm.jdk.libjvm, sites, lambda: jvm.send(str(PAUSES)))

    rows = []
    for site in sites:
        how = "emulated" if site.is_emulated else "STEPPED"
        ran = runs[site.program_id]
        numbers = figures(hits[site], ran) if hits[site] and ran.count else ["0", "", ""]
        rows.append([site.function, site.instruction.split()[0], how, *numbers])
    for event in events:
        if "tracepoint" in event and (ran := runs[event["prog_id"]]).count:
            rows.append([f"hook on {event['tracepoint']}", "", "", *figures(ran.count, ran)])

    print(f"\n{jvm.jdk}, {jvm.collector}")
    print_table(["", "instruction", "", "hits a pause", "BPF ns a hit", "BPF us a pause"], rows)


def run(lab: Lab) -> None:
    for collector in felt_windows.collectors():
        with felt_windows.running_jvm(lab, collector) as jvm:
            profile(jvm)
