"""Incidents in Go, Node.js, CPython, Ruby, .NET and a program with the provider's probes."""

import time

from .. import dotnet, runtimes
from ..cgroups import Cgroup
from ..environment import WORKLOADS, program
from ..lab import Lab
from ..process import Word, Words
from .scene import SECONDS, Fix, Incident, Scene, Stage, either, running


def _scene(lab: Lab, *command: Word, seconds: float = SECONDS) -> Scene:
    process = lab.start(*command)
    process.wait_for_line("ready")
    return Scene(process.popen.pid, running(process, seconds))


def go(scenario: str, live_mb: int, *variables: str, prefix: Words = ()) -> Stage:
    """The fix is further variables."""
    return lambda lab, fix: _scene(
        lab, *prefix, "env", *variables, *fix, *runtimes.go("newest", "incident"), scenario, live_mb
    )


def node(scenario: str, live_mb: int, *flags: str) -> Stage:
    script = runtimes.SOURCES / "incident.js"
    return lambda lab, fix: _scene(lab, program("node"), *flags, *fix, script, scenario, live_mb)


def python(kept: int, per_request: int) -> Stage:
    script = runtimes.SOURCES / "incident.py"
    return lambda lab, fix: _scene(lab, "/usr/bin/python3", "-I", script, kept, per_request, *fix)


def ruby(scenario: str, kept: int) -> Stage:
    script = runtimes.SOURCES / "incident.rb"
    return lambda lab, _: _scene(lab, "/usr/bin/ruby", script, scenario, kept)


def go_under_a_quota(lab: Lab, fix: Fix) -> Scene:
    group = Cgroup(lab, "cpu")
    scene = go("garbage", 1, prefix=group.prefix)(lab, ())
    group.limit_cpu(None if fix else 30_000)
    scene.names = [f"cgroup {group.name}"]
    return scene


def coreclr(
    scenario: str, live_mb: int, mode: str = "workstation", *variables: str, prefix: Words = ()
) -> Stage:
    """The fix is further variables."""

    def stage(lab: Lab, fix: Fix) -> Scene:
        command = dotnet.command(10, mode, *variables, *fix, name="Incident")
        return _scene(lab, *prefix, *command, scenario, live_mb)

    return stage


def server_gc_under_a_quota(lab: Lab, fix: Fix) -> Scene:
    group = Cgroup(lab, "cpu")
    variables = ["DOTNET_GCHeapCount=2", "DOTNET_GCgen0MaxBudget=0x400000"]
    scene = coreclr("steady", 40, "server", *variables, prefix=group.prefix)(lab, ())
    group.limit_cpu(None if fix else 10_000)
    scene.names = [f"cgroup {group.name}"]
    return scene


def provider_stalls(lab: Lab, _: Fix) -> Scene:
    driver = lab.start(WORKLOADS / "probe_driver")
    driver.wait_for_line("done")

    def play() -> None:
        for _ in range(4):
            time.sleep(0.3)
            driver.write_line("stall Allocation 250000000 64")
        driver.wait_for(lambda: len(driver.lines) == 5, "the stalls")

    return Scene(driver.popen.pid, play)


INCIDENTS = [
    Incident(
        "pacing",
        "go",
        go("busy", 68, "GOMEMLIMIT=80MiB"),
        says=["Goroutines assisted"],
        fix=r"GOMEMLIMIT=\d+MiB",
    ),
    Incident(
        "heap_full",
        "go",
        go("calm", 68, "GOMEMLIMIT=60MiB"),
        says=["pprof"],
        fix=r"GOMEMLIMIT=\d+MiB",
    ),
    Incident("leak", "go", go("leak", 1), says=["M/s", "pprof"]),
    Incident("safepoint_requests", "go", go("stats", 1), says=["runtime/metrics"]),
    Incident("cpu_quota", "go", go_under_a_quota),
    Incident(
        "heap_full",
        "node",
        node("garbage", 44, "--max-old-space-size=64"),
        says=["heap snapshot"],
        fix=r"--max-old-space-size=\d+",
    ),
    Incident("explicit_gc", "node", node("collect", 20, "--expose-gc"), says=["gc()"]),
    Incident(
        "gc_overhead",
        "cpython",
        python(1000, 30),
        says=["gc.freeze()"],
        fix=r"gc\.freeze\(\)|gc\.set_threshold\(\)",
    ),
    Incident(
        "explicit_gc",
        "ruby",
        either(ruby("collect", 300), ruby("calm", 300)),
        says=["GC.start"],
        fix="Remove the calls",
    ),
    Incident(
        "explicit_gc",
        "dotnet",
        either(coreclr("collect", 20), coreclr("calm", 20)),
        says=["GC.Collect()", '"Induced"'],
        fix="Remove the call",
    ),
    Incident(
        "humongous",
        "dotnet",
        either(
            coreclr("large", 10, "workstation", "DOTNET_gcConcurrent=0"),
            coreclr("large", 10, "workstation", "DOTNET_GCLOHThreshold=0x200000"),
        ),
        says=["large object heap", "ArrayPool"],
        fix="DOTNET_GCLOHThreshold",
    ),
    Incident(
        "cpu_quota",
        "dotnet",
        server_gc_under_a_quota,
        says=["Server GC has 2 heaps", "DOTNET_GCHeapCount=0x1"],
        fix="raise the quota",
    ),
    Incident(
        "heap_full",
        "dotnet",
        coreclr("steady", 82, "workstation", "DOTNET_GCHeapHardLimit=0x6400000"),
        says=["dotnet-gcdump"],
        fix=r"DOTNET_GCHeapHardLimit=0x\w+",
    ),
    Incident("late_thread", "dotnet", coreclr("late", 1), says=['"straggler"', "SuppressGC"]),
    Incident("allocation_stall", "provider", provider_stalls, says=["4 allocation stalls"]),
]

# Its pauses are short, and its background collections run for about two thirds of the time.
NEAR_A_THRESHOLD = [Incident("humongous", "dotnet-background", coreclr("flood", 100, "server"))]
