"""Time added to each pause of a JVM that only makes garbage, by gctrace and by its peers."""

import os
import subprocess

from harness import Jvm, Lab

from . import pause_windows, peers
from .contenders import DEFAULT, JAVAGC, NO_WHY, PAUSES_ONLY, UNTRACED
from .method import added, alternate, print_goal, print_table, spread

ROUNDS = 15

FLAGS: dict[str, list[str]] = {
    "Serial": ["-Xmn2m"],
    "G1": ["-Xmn4m", "-XX:ParallelGCThreads=1"],
    "Shenandoah": [],
    "ZGC": [],
}
# The most that each may add to a logged Serial pause, as a share of what javagc adds.
GOALS = {DEFAULT: 1.0, NO_WHY: 0.8, PAUSES_ONLY: 0.25}


def compare(jvm: Jvm) -> None:
    tracers = peers.everyone()
    windows = alternate([UNTRACED, *tracers], lambda c: pause_windows.measure(jvm, c), ROUNDS)
    jvm.exit()

    pause_us = {c: [window.pause_us for window in windows[c]] for c in windows}
    wall_us = {c: [window.wall_us for window in windows[c]] for c in windows}
    added_us = {c: added(pause_us[c], pause_us[UNTRACED]) for c in tracers}
    print(
        f"\n{jvm.jdk}, {jvm.collector}, {ROUNDS} rounds. Untraced, a pause is logged as "
        f"{spread(pause_us[UNTRACED]):.1f} us and comes every {spread(wall_us[UNTRACED]):.0f} us."
    )
    print_table(
        ["", "added to logged pause, us", "added wall time per pause, us"],
        [
            [c.name, f"{added_us[c]:.1f}", f"{added(wall_us[c], wall_us[UNTRACED]):.0f}"]
            for c in tracers
        ],
    )
    if jvm.collector == "Serial":
        for contender, goal in GOALS.items():
            ratio = added_us[contender].median / added_us[JAVAGC].median
            print_goal(f"{contender.name} over javagc", ratio, goal)


def run(lab: Lab) -> None:
    for collector in os.environ.get("COLLECTORS", " ".join(FLAGS)).split():
        jvm = pause_windows.start_jvm(lab, collector, FLAGS[collector])
        # G1 hands over to its worker many times in a pause. Waking another CPU for that varies
        # by more than any tracer adds.
        if collector == "G1":
            cpu = str(max(os.sched_getaffinity(0)))
            subprocess.run(["taskset", "-apc", cpu, str(jvm.pid)], check=True, capture_output=True)
        compare(jvm)
