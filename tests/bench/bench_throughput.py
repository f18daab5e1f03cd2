"""Work lost by a JVM that collects about ten times a second, and the tracer's own CPU time."""

import dataclasses
import os
from pathlib import Path

from harness import Jvm, Lab, jdks

from . import peers
from .contenders import DEFAULT, UNTRACED, Contender
from .method import alternate, print_goal, print_table, spread

ROUNDS = 5
COLLECTORS = ("Serial", "G1", "Shenandoah", "ZGC")
GCS_PER_S = 10
WINDOW_S = 1.0
TRIAL_MB = 4000


@dataclasses.dataclass(frozen=True)
class Window:
    took_s: float
    pauses: int
    tracer_cpu_s: float


def cpu_s(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def allocate_s(jvm: Jvm, megabytes: int) -> float:
    return int(jvm.send(f"allocate {megabytes}")) / 1e9


def start(lab: Lab, collector: str, young_mb: int) -> Jvm:
    """Only Serial and G1 take a young size. The others collect when the heap begins to fill."""
    heap_mb = young_mb * 5 // 4
    flags = [f"-Xms{heap_mb}m", f"-Xmx{heap_mb}m", "-XX:+AlwaysPreTouch"]
    if collector in ("Serial", "G1"):
        flags.append(f"-Xmn{young_mb}m")
    jvm = lab.jvm(jdks.with_usdt(), collector, flags=flags)
    allocate_s(jvm, TRIAL_MB)
    return jvm


def measure(jvm: Jvm, megabytes: int, contender: Contender) -> Window:
    with contender.attached(jvm.pid) as tracer:
        outside = tracer.pid if tracer and tracer.pid != jvm.pid else None
        pauses, before_s = len(jvm.safepoints()), cpu_s(outside) if outside else 0
        took_s = allocate_s(jvm, megabytes)
        used_s = cpu_s(outside) - before_s if outside else 0
        return Window(took_s, len(jvm.safepoints()) - pauses, used_s)


def compare(lab: Lab, collector: str) -> None:
    trial = start(lab, collector, 400)
    mb_per_s = TRIAL_MB / allocate_s(trial, TRIAL_MB)
    trial.exit()
    jvm = start(lab, collector, int(mb_per_s / GCS_PER_S))
    tracers = peers.everyone()
    windows = alternate(
        [UNTRACED, *tracers], lambda c: measure(jvm, int(mb_per_s * WINDOW_S), c), ROUNDS
    )
    jvm.exit()

    plain = windows[UNTRACED]
    lost = {
        c: spread(100 * (1 - base.took_s / each.took_s) for base, each in zip(plain, windows[c]))
        for c in tracers
    }
    cpu = {c: spread(100 * w.tracer_cpu_s / w.took_s for w in windows[c]) for c in tracers}
    print(f"\n{collector}: {spread(w.pauses / w.took_s for w in plain):.0f} pauses a second.")
    print_table(
        ["", "throughput lost, %", "tracer's CPU, % of a core"],
        [[c.name, f"{lost[c]:.1f}", f"{cpu[c].median:.2f}"] for c in tracers],
    )
    print_goal("the percentage that gctrace loses", lost[DEFAULT].median, 0.5)


def run(lab: Lab) -> None:
    for collector in os.environ.get("COLLECTORS", " ".join(COLLECTORS)).split():
        compare(lab, collector)
