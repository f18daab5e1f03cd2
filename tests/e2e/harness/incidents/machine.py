"""A JVM that is well, on a machine that holds it up."""

import os
import signal
import time
from collections.abc import Callable

from .. import jdks
from ..cgroups import Cgroup
from ..disk import Disk
from ..lab import Lab
from ..namespaces import after_mounts
from ..process import Words
from .scene import Fix, Incident, Scene, Stage, incident_jvm, java, running

MIB = 1 << 20
WARM = ["-Xms200m", "-Xmx200m", "-XX:+AlwaysPreTouch"]
SMALL = ["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch"]  # which is collected often
# Its young collections each copy some megabytes, and take a few hundredths of the time.
STEADY = "queue=24"


def quota(collector: str, flags: Words, behaviours: str, quota_us: int) -> Stage:
    def stage(lab: Lab, fix: Fix) -> Scene:
        group = Cgroup(lab, "cpu")
        jvm = incident_jvm(lab, 21, collector, flags, behaviours, group.prefix)
        group.limit_cpu(None if fix else quota_us)
        return Scene(jvm.pid, running(jvm), [f"cgroup {group.name}"])

    return stage


def hogs(lab: Lab, fix: Fix) -> Scene:
    group = Cgroup(lab, "cpu")
    first, last = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
    own = [*group.prefix, "taskset", "-c", first]
    jvm = incident_jvm(lab, 21, "G1", WARM, STEADY, own)
    for _ in range(4):
        lab.start(*group.prefix, "taskset", "-c", last if fix else first, "sha1sum", "/dev/zero")
    return Scene(jvm.pid, running(jvm))


def log_on_a_frozen_disk(collector: str) -> Stage:
    def stage(lab: Lab, fix: Fix) -> Scene:
        disk = Disk(lab)
        log = disk.path / "gc.log"
        flags = [*SMALL, f"-Xlog:gc*:file={log}", *fix]
        jvm = incident_jvm(lab, 21, collector, flags, "garbage=200")
        return Scene(jvm.pid, lambda: freeze_in_turns(disk, running(jvm, 0.5)), [log])

    return stage


def freeze_in_turns(disk: Disk, start: Callable[[], None]) -> None:
    start()
    for _ in range(3):
        with disk.frozen():
            time.sleep(0.7)
        time.sleep(0.2)


def counters_on_a_frozen_disk(collector: str) -> Stage:
    def stage(lab: Lab, fix: Fix) -> Scene:
        disk = Disk(lab)
        folders: Words = [disk.path / "hsperfdata_root", "/tmp/hsperfdata_root"]
        prefix = after_mounts(["mkdir", "-p", *folders], ["mount", "--bind", *folders])
        flags = [*SMALL, "-XX:-PerfDisableSharedMem", *fix]
        jvm = incident_jvm(lab, 21, collector, flags, "garbage=200", prefix)
        file = f"/hsperfdata_root/{jvm.pid}"
        return Scene(jvm.pid, lambda: freeze_in_turns(disk, running(jvm, 0.5)), [file])

    return stage


def full_cgroup(lab: Lab, fix: Fix) -> Scene:
    """A writer keeps the cgroup full of dirty pages, so each new page has to be reclaimed."""
    group = Cgroup(lab, "memory")
    group.limit_memory((2000 if fix else 400) * MIB)
    flags = ["-Xms280m", "-Xmx280m", "-Xmn20m"]
    jvm = incident_jvm(lab, 21, "Parallel", flags, "hoard=200", group.prefix)
    file = lab.directory / "spool"
    write = ["dd", "if=/dev/zero", f"of={file}", "bs=1M", "count=400", "conv=notrunc"]
    lab.start(*group.prefix, *write).wait()
    lab.start(*group.prefix, "sh", "-c", 'while :; do "$@"; done', "sh", *write)
    return Scene(jvm.pid, running(jvm), [f"cgroup {group.name}"])


def oom_kill(lab: Lab, _: Fix) -> Scene:
    group = Cgroup(lab, "memory")
    group.limit_memory(200 * MIB)
    jvm = incident_jvm(lab, 21, "G1", ["-Xms1g", "-Xmx1g"], "hoard=800", group.prefix)

    def play() -> None:
        running(jvm, 0)()
        jvm.wait(-signal.SIGKILL)

    return Scene(jvm.pid, play, [f"cgroup {group.name}"])


def signals(lab: Lab, fix: Fix) -> Scene:
    jvm = incident_jvm(lab, 21, "G1", WARM, "garbage=100")

    def play() -> None:
        running(jvm, 0)()
        for _ in range(4):
            os.kill(jvm.pid, 0 if fix else signal.SIGSTOP)
            time.sleep(0.3)
            os.kill(jvm.pid, signal.SIGCONT)
            time.sleep(0.2)

    return Scene(jvm.pid, play)


INCIDENTS = [
    Incident(
        "cpu_quota",
        "in-pauses",
        quota("G1", [*WARM, "-XX:ParallelGCThreads=2"], STEADY, 10_000),
        says=["2 GC threads share a quota of 0.1 CPUs"],
        fix="raise the quota",
    ),
    Incident(
        "cpu_quota",
        "concurrent",
        quota("ZGC", ["-Xmx1g", "-XX:ZCollectionInterval=0.1"], "live=100 garbage=5", 30_000),
        says=["outside them", "Concurrent GC draws on the same quota"],
    ),
    Incident("neighbour", "hogs", hogs, says=['"sha1sum"'], fix=r'Move "\w+" away'),
    *(
        Incident(
            "blocked_write",
            collector,
            log_on_a_frozen_disk(collector),
            says=["in write on"],
            fix="-Xlog:async" if collector == "G1" else None,
        )
        for collector in jdks.COLLECTORS
    ),
    *(
        Incident(
            "page_faults",
            collector,
            counters_on_a_frozen_disk(collector),
            says=["the JVM's counters"],
            fix=r"-XX:\+PerfDisableSharedMem" if collector == "G1" else None,
        )
        for collector in jdks.COLLECTORS
    ),
    Incident(
        "first_touch",
        "Serial",
        java(25, "Serial", "-Xms4g -Xmx4g -Xmn2g", "blocks=1500 garbage=400", seconds=4),
        says=["The kernel, and not the collector"],
        fix=r"-XX:\+AlwaysPreTouch",
    ),
    Incident("memory_limit", "reclaim", full_cgroup, says=["reclaim"], fix="Raise the memory"),
    Incident("memory_limit", "killed", oom_kill, says=["OOM killer"]),
    Incident("stopped", "SIGSTOP", signals, says=["SIGSTOP"], fix="Find what sends it"),
]
