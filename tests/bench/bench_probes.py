"""What a probe of probes.h costs while nobody traces it, and how fast gctrace comes and goes."""

import subprocess
import time

from harness import BUILD, Lab
from harness.environment import ROOT, program

from .method import added, print_goal, print_table, spread

ROUNDS = 11
ATTACH_ROUNDS = 3


def attach_and_detach_s(lab: Lab, pid: int, links: str) -> tuple[float, float]:
    start = time.monotonic()
    tracer = lab.trace(pid, env={"GCTRACE_ATTACH": links})
    attached = time.monotonic()
    tracer.stop()
    return attached - start, time.monotonic() - attached


def run(lab: Lab) -> None:
    loop = lab.directory / "probe_cost"
    source = ROOT / "tests/workloads/probe_cost.c"
    subprocess.run([program("gcc"), "-O2", f"-I{ROOT}/include", source, "-o", loop], check=True)
    rounds = [[float(ns) for ns in subprocess.check_output(loop).split()] for _ in range(ROUNDS)]
    bare, probed = zip(*rounds)
    print_table(
        ["loop", "ns a turn"],
        [["bare", f"{spread(bare):.2f}"], ["with a probe", f"{spread(probed):.2f}"]],
    )
    print_goal("an untraced probe's cost in ns", added(probed, bare).median, 1)

    example = lab.start(BUILD / "gctrace-example")
    example.wait_for_line("ready")
    rows = []
    for links in ("best", "perf"):
        times = [attach_and_detach_s(lab, example.popen.pid, links) for _ in range(ATTACH_ROUNDS)]
        rows.append([links, *(f"{spread(column):.2f}" for column in zip(*times))])
    print_table(["links", "ready, s", "gone, s"], rows)
