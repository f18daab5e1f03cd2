"""What explaining pauses costs: other processes on the host, and a JVM with many threads."""

import os
import platform
import statistics
import subprocess

from harness import BUILD, Jvm, Lab

from . import bpf_time
from .contenders import DEFAULT, EMPTY_HOOKS, UNTRACED, Contender, gctrace, holding
from .method import alternate, print_goal, print_table, spread

BYSTANDER = BUILD / "tests/bench/bystander"
EMPTY_FAULT_HOOK = holding("empty hook", "hooks", "page_fault_user")

ROUNDS = 31
TARGETS = 8
THREADS = (20, 2000)
PAUSES = 100


def bystander_ns(event: str, contender: Contender, pid: int) -> float:
    cpu = str(max(os.sched_getaffinity(0)))
    with contender.attached(pid):
        return float(subprocess.check_output(["taskset", "-c", cpu, BYSTANDER, event]))


def quiet_ns(windows: list[float]) -> float:
    """A shared host has slow spells that add more than a hook does. This leaves them out."""
    return statistics.mean(sorted(windows)[: len(windows) // 4])


def cost_elsewhere(event: str, empty: Contender, jvms: list[Jvm]) -> None:
    """`event` is one that bystander.c times, and `empty` has the hooks that it passes."""
    others = ",".join(str(jvm.pid) for jvm in jvms[1:])
    many = Contender(f"gctrace, {TARGETS} targets", gctrace("-p", others).command, DEFAULT.ready)
    hooks = [empty, DEFAULT, many]
    ns = alternate([UNTRACED, *hooks], lambda c: bystander_ns(event, c, jvms[0].pid), ROUNDS)
    added_ns = {c: quiet_ns(ns[c]) - quiet_ns(ns[UNTRACED]) for c in hooks}

    print(f"A {event} in an untraced process takes {spread(ns[UNTRACED]):.0f} ns with no hooks.")
    print_table(
        ["", f"a {event}, ns", "added in the quickest quarter, ns"],
        [[c.name, f"{spread(ns[c]):.0f}", f"{added_ns[c]:.0f}"] for c in hooks],
    )
    for contender in (DEFAULT, many):
        ratio = added_ns[contender] / added_ns[empty]
        print_goal(f"{contender.name} over {empty.name}", ratio, 1.5)
    print()


def work_in_a_pause_us(jvm: Jvm) -> float:
    with DEFAULT.attached(jvm.pid) as tracer:
        assert tracer
        before = len(jvm.safepoints())
        jvm.send(f"allocate {PAUSES * 2}")
        probes_ns = sum(runs.ns for runs in bpf_time.runs(tracer.pid).values() if runs.is_probe)
        return probes_ns / 1000 / (len(jvm.safepoints()) - before)


def many_threads(jvms: list[Jvm]) -> None:
    for jvm, threads in zip(jvms, THREADS):
        jvm.send(f"threads {threads}", "gc")
    with bpf_time.TIMING.attached(0):
        us = alternate(jvms, work_in_a_pause_us, ROUNDS // 3)
    few, many = (spread(us[jvm]) for jvm in jvms)

    print_table(
        ["threads", "BPF time in a pause's probes, us"],
        [[str(THREADS[0]), f"{few:.1f}"], [str(THREADS[1]), f"{many:.1f}"]],
    )
    print_goal(f"the work with {THREADS[1]} threads over {THREADS[0]}", many.median / few.median, 2)


def run(lab: Lab) -> None:
    jvms = [lab.jvm(collector="Serial", flags=["-Xmn2m"]) for _ in range(TARGETS)]
    cost_elsewhere("switch", EMPTY_HOOKS, jvms)
    # No other CPU has the tracepoint.
    if platform.machine() == "x86_64":
        cost_elsewhere("fault", EMPTY_FAULT_HOOK, jvms)
    many_threads(jvms[: len(THREADS)])
