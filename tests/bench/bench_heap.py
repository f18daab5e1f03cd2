"""Speed and memory of `gctrace heap`, beside the pause of the JVM's own histogram."""

import json
import subprocess

from harness import GCTRACE, Jvm, Lab, jdks
from harness.class_histogram import by_the_jvm

from .method import print_goal, print_table, spread

ROUNDS = 5
# Objects of 40 bytes on average: the smaller they are, the slower a walk is.
CASES = [("G1", 1), ("G1", 8), ("Parallel", 1), ("ZGC", 1)]
KEPT_PER_GB = 9_000_000


def walk(jvm: Jvm) -> tuple[int, float, int]:
    """The bytes walked, the seconds from its start to its exit, and its peak RSS in bytes."""
    command = ["time", "-f", "%e %M", str(GCTRACE), "heap", "-p", str(jvm.pid), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds, kib = done.stderr.split()
    return json.loads(done.stdout)["walked_bytes"], float(seconds), int(kib) << 10


def run(lab: Lab) -> None:
    rows, slowest, largest = [], 0.0, 0
    for collector, gb in CASES:
        heap = [f"-Xms{gb + 2}g", f"-Xmx{gb + 2}g"]
        jvm = lab.jvm(jdks.newest(), collector, workload="Hoard", flags=heap)
        jvm.send(*[f"keep {KEPT_PER_GB}"] * gb)
        walks = [walk(jvm) for _ in range(ROUNDS)]
        before = len(jvm.safepoints())
        by_the_jvm(jvm)
        stopped_s = max(each.duration_ns for each in jvm.safepoints()[before:]) / 1e9
        jvm.kill()

        speed = spread(size / seconds / 1e9 for size, seconds, _ in walks)
        rss = max(rss for _, _, rss in walks)
        slowest, largest = max(slowest, 1 / speed.median), max(largest, rss)
        rows.append([
            f"{collector}, {walks[0][0] / 1e9:.1f} GB", f"{speed:.2f}", f"{rss / 2**20:.1f}",
            f"{stopped_s:.2f}",
            f"{spread(seconds for _, seconds, _ in walks).median / stopped_s:.2f}",
        ])
    print_table(["", "GB/s", "peak RSS, MiB", "jcmd's pause, s", "walk over that"], rows)
    print_goal("the most seconds for a GB", slowest, 1)
    print_goal("the largest peak RSS in MB", largest / 1e6, 64)
