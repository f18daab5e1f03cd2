"""A Java program, or a tool beside it, that makes pauses long or frequent."""

import subprocess
import time

from .. import jdks
from ..lab import Lab
from .scene import SECONDS, Fix, Incident, Scene, Stage, either, incident_jvm, java, running

WARM = "-Xms256m -Xmx256m -XX:+AlwaysPreTouch"


def tool(major: int, behaviours: str, name: str, *words: str) -> Stage:
    """A script runs one of the JDK's tools again and again. PID stands for the JVM's."""

    def stage(lab: Lab, fix: Fix) -> Scene:
        jvm = incident_jvm(lab, major, "G1", WARM.split(), behaviours)
        lab.callback(jvm.exit)  # which removes its socket for tools
        command = [str(jvm.jdk.tool(name)), *(word.replace("PID", str(jvm.pid)) for word in words)]

        def play() -> None:
            running(jvm, 0)()
            for _ in range(0 if fix else 6):
                subprocess.run(command, check=True, capture_output=True)
            time.sleep(1 if fix else 0)

        return Scene(jvm.pid, play, [f"against pid {jvm.pid}"])

    return stage


def counted_loop(lab: Lab, fix: Fix) -> Scene:
    flags = ["-Xbatch", "-XX:-TieredCompilation", *fix]
    jvm = lab.jvm(
        jdks.by_major(17), "Parallel", workload="Troubled", arguments=["spinner"], flags=flags
    )

    def play() -> None:
        end = time.monotonic() + SECONDS
        while time.monotonic() < end:
            jvm.send("allocate 20")
            time.sleep(0.05)

    return Scene(jvm.pid, play)


def endless_pause(lab: Lab, _: Fix) -> Scene:
    jvm = lab.jvm(jdks.by_major(17), "Serial", workload="Stuck", flags=["-Xbatch"])
    return Scene(jvm.pid, running(jvm))


INCIDENTS = [
    Incident(
        "explicit_gc",
        "G1",
        java(17, "G1", WARM, "live=30 gc=100"),
        says=['thread "janitor"', "Incident.sweep"],
        fix=r"-XX:\+DisableExplicitGC",
        options=["--stacks"],
    ),
    Incident(
        "explicit_gc", "jdk8", java(8, "Parallel", WARM, "live=30 gc=300"), says=["System.gc()"]
    ),
    Incident(
        "explicit_gc", "ZGC", java(25, "ZGC", WARM, "live=60 gc=20"), says=['thread "janitor"']
    ),
    Incident(
        "explicit_gc",
        "jcmd",
        tool(21, "live=60", "jcmd", "PID", "GC.run"),
        says=["A tool outside the program", "jcmd GC.run"],
        fix="stop that",
    ),
    Incident(
        "explicit_gc",
        "jmap",
        tool(17, "live=60", "jmap", "-histo:live", "PID"),
        says=["A tool outside the program", "jmap -histo:live"],
    ),
    Incident(
        "safepoint_requests",
        "own",
        either(java(17, "G1", WARM, "dumps=50"), java(17, "G1", WARM, "dumps=5000")),
        says=['Thread "stack-poller"', "ThreadDump", "Thread.getAllStackTraces"],
        fix="less often",
        options=["--stacks"],
    ),
    Incident(
        "safepoint_requests",
        "jcmd",
        tool(21, "live=100", "jcmd", "PID", "GC.class_histogram", "-all"),
        says=["A tool outside the program", "GC_HeapInspection"],
    ),
    Incident(
        "late_thread",
        "loop",
        counted_loop,
        says=['thread "spinner"'],
        fix=r"-XX:\+UseCountedLoopSafepoints",
    ),
    Incident("late_thread", "endless", endless_pause, says=['thread "stuck-loop"']),
    Incident(
        "reference_processing",
        "Serial",
        either(
            java(17, "Serial", WARM, "finalizers=200000"),
            java(17, "Serial", WARM, "finalizers=50 garbage=100"),
        ),
        says=["finalize()"],
        fix="Make fewer",
    ),
    Incident(
        "reference_processing",
        "weak",
        java(17, "Serial", f"{WARM} -Xmn64m", "references=200000"),
        says=["weak and soft references"],
    ),
    Incident(
        "reference_processing",
        "jdk8",
        java(8, "G1", WARM, "finalizers=50000"),
        says=["-XX:+ParallelRefProcEnabled"],
    ),
    Incident(
        "string_table",
        "G1",
        either(
            java(17, "G1", f"{WARM} -Xmn8m", "interned=1000000 garbage=400"),
            java(17, "G1", f"{WARM} -Xmn8m", "interned=1000 garbage=400"),
        ),
        says=["String.intern()"],
        fix=r"String.intern\(\) less",
    ),
    Incident(
        "gc_locker",
        "G1",
        either(
            java(17, "G1", f"{WARM} -Xmn16m", "packers=8192 garbage=200"),
            java(17, "G1", f"{WARM} -Xmn16m", "packers=4 garbage=200"),
        ),
        says=['Held up: "worker"', '"packer-', "Deflater.deflate"],
        fix="smaller arrays",
        options=["--stacks"],
    ),
]

# Weak references cost these collectors far more in copying, which is not timed apart, than in their
# processing. That is about a tenth of the pauses, and on some machines less.
NEAR_A_THRESHOLD = [
    Incident(
        "reference_processing",
        f"weak-{collector}",
        java(17, collector, f"{WARM} -Xmn64m", "references=200000"),
    )
    for collector in ("Parallel", "G1")
]
