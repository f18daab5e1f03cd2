"""A JVM whose heap is the problem, or whose collector cannot keep up."""

from ..lab import Lab
from .scene import Fix, Incident, Scene, either, java

LARGER_HEAP = r"-Xmx\d+m"


def bursts(lab: Lab, fix: Fix) -> Scene:
    """The remedy has two parts: a larger heap, and no fixed size for the young generation."""
    flags = "-Xms128m -XX:+AlwaysPreTouch" + ("" if fix else " -Xmx128m -Xmn90m")
    return java(17, "G1", flags, "live=30 bursts=50")(lab, fix)


INCIDENTS = [
    *(
        Incident(
            "heap_full",
            f"jdk{major}-{collector}",
            java(major, collector, "-Xmx64m", "hoard=70"),
            says=["still alive", "-Xmx", "gctrace heap -p "],
            fix=LARGER_HEAP if collector in ("G1", "Serial") else None,
        )
        for major, collector in [
            (17, "G1"), (8, "Parallel"), (21, "Serial"), (25, "Shenandoah"), (25, "ZGC"),
        ]
    ),
    Incident(
        "leak",
        "G1",
        either(
            java(21, "G1", "-Xmx256m -XX:G1PeriodicGCInterval=250", "leak=12", seconds=5),
            java(21, "G1", "-Xmx256m -XX:G1PeriodicGCInterval=250", "cache=36", seconds=5),
        ),
        says=["M/s", "is full in", "gctrace heap -p ", " -i 30s"],
        fix="Bound or release what grows",
    ),
    Incident(
        "leak",
        "ZGC",
        java(25, "ZGC", "-Xmx512m -XX:ZCollectionInterval=0.3", "leak=20 garbage=50", seconds=4),
        says=["M/s", "is full in"],
    ),
    Incident(
        "humongous",
        "G1",
        java(17, "G1", "-Xms256m -Xmx256m -XX:+AlwaysPreTouch", "live=110 arrays=600", seconds=6),
        says=['Thread "uploader"', "Incident.lambda$prepare"],
        fix=r"-XX:G1HeapRegionSize=\d+m",
        options=["--stacks"],
    ),
    Incident(
        "promotion",
        "Parallel",
        java(21, "Parallel", "-Xms160m -Xmx160m -Xmn4m -XX:+AlwaysPreTouch", "live=40 queue=4"),
        says=["was promoted", "The top site is byte[] at Incident."],
        options=["--alloc"],
        fix=r"-Xmn\d+m",
    ),
    Incident(
        "evacuation_failure",
        "G1",
        bursts,
        says=["run out of room", "Remove the fixed size of the young generation"],
        fix=LARGER_HEAP,
    ),
    Incident(
        "metaspace",
        "Parallel",
        java(17, "Parallel", "-Xmx256m -XX:MetaspaceSize=4m", "live=20 classes=2000"),
        says=["Metaspace started"],
        fix=r"-XX:MetaspaceSize=\d+m",
    ),
    Incident(
        "allocation_stall",
        "ZGC",
        java(17, "ZGC", "-Xmx220m", "live=110 garbage=400"),
        says=['Held up: "worker"', "-Xmx"],
        fix=LARGER_HEAP,
    ),
    Incident(
        "pacing",
        "Shenandoah",
        java(17, "Shenandoah", "-Xmx130m", "live=110 garbage=150"),
        says=['Held up: "worker"', "-Xmx"],
        fix=LARGER_HEAP,
    ),
    Incident(
        "gc_overhead",
        "G1",
        java(21, "G1", "-Xms512m -Xmx512m -Xmn4m -XX:+AlwaysPreTouch", "queue=1 garbage=0"),
        says=["Enlarge the young generation", " --alloc -d 30s"],
        fix=r"-Xmn\d+m",
    ),
]
