"""What explaining pauses costs: other processes on the host, and a JVM with many threads."""

import os
import re
import statistics
import subprocess
from pathlib import Path

from harness import BUILD, Jvm, Lab

from .contenders import DEFAULT, UNTRACED, Contender, gctrace
from .method import alternate, print_goal, print_table, spread

SWITCHES = BUILD / "tests/bench/switches"
EMPTY_HOOKS = Contender("empty hooks", (str(SWITCHES), "hooks"), ready="ready")
TIMING = Contender("BPF statistics", (str(SWITCHES), "stats"), ready="ready")

ROUNDS = 31
TARGETS = 8
THREADS = (20, 2000)
PAUSES = 100


def switch_ns(contender: Contender, pid: int) -> float:
    cpu = str(max(os.sched_getaffinity(0)))
    with contender.attached(pid):
        return float(subprocess.check_output(["taskset", "-c", cpu, SWITCHES]))


def quiet_ns(windows: list[float]) -> float:
    """A shared host has slow spells that add more than a hook does. This leaves them out."""
    return statistics.mean(sorted(windows)[: len(windows) // 4])


def switches_elsewhere(jvms: list[Jvm]) -> None:
    others = ",".join(str(jvm.pid) for jvm in jvms[1:])
    many = Contender(f"gctrace, {TARGETS} targets", gctrace("-p", others).command, DEFAULT.ready)
    hooks = [EMPTY_HOOKS, DEFAULT, many]
    ns = alternate([UNTRACED, *hooks], lambda c: switch_ns(c, jvms[0].pid), ROUNDS)
    added_ns = {c: quiet_ns(ns[c]) - quiet_ns(ns[UNTRACED]) for c in hooks}

    print(f"A context switch with its wake-up takes {spread(ns[UNTRACED]):.0f} ns with no hooks.")
    print_table(
        ["", "a switch, ns", "added in the quickest quarter, ns"],
        [[c.name, f"{spread(ns[c]):.0f}", f"{added_ns[c]:.0f}"] for c in hooks],
    )
    for contender in (DEFAULT, many):
        ratio = added_ns[contender] / added_ns[EMPTY_HOOKS]
        print_goal(f"{contender.name} over empty hooks", ratio, 1.5)


def probe_time_ns(pid: int) -> int:
    """The time in a process's uprobe programs, which leaves out the scheduler hooks."""
    texts = [path.read_text() for path in Path(f"/proc/{pid}/fdinfo").iterdir()]
    return sum(
        int(ns)
        for text in texts
        if "prog_type:\t2\n" in text
        for ns in re.findall(r"run_time_ns:\t(\d+)", text)
    )


def work_in_a_pause_us(jvm: Jvm) -> float:
    with DEFAULT.attached(jvm.pid) as tracer:
        assert tracer
        before = len(jvm.safepoints())
        jvm.send(f"allocate {PAUSES * 2}")
        return probe_time_ns(tracer.pid) / 1000 / (len(jvm.safepoints()) - before)


def many_threads(jvms: list[Jvm]) -> None:
    for jvm, threads in zip(jvms, THREADS):
        jvm.send(f"threads {threads}", "gc")
    with TIMING.attached(0):
        us = alternate(jvms, work_in_a_pause_us, ROUNDS // 3)
    few, many = (spread(us[jvm]) for jvm in jvms)

    print_table(
        ["threads", "BPF time in a pause's probes, us"],
        [[str(THREADS[0]), f"{few:.1f}"], [str(THREADS[1]), f"{many:.1f}"]],
    )
    print_goal(f"the work with {THREADS[1]} threads over {THREADS[0]}", many.median / few.median, 2)


def run(lab: Lab) -> None:
    jvms = [lab.jvm(collector="Serial", flags=["-Xmn2m"]) for _ in range(TARGETS)]
    switches_elsewhere(jvms)
    many_threads(jvms[: len(THREADS)])
