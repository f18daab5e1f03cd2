"""Time that following collections adds to each pause of G1, Shenandoah and ZGC."""

from harness import Jvm, Lab

from . import pause_windows
from .contenders import NO_WHY, UNTRACED
from .method import added, alternate, print_table, spread

ROUNDS = 9

# G1 with one worker, whose wake-up varies less than that of several.
FLAGS: dict[str, list[str]] = {
    "G1": ["-Xmn4m", "-XX:ParallelGCThreads=1"],
    "Shenandoah": [],
    "ZGC": [],
}


def row(jvm: Jvm) -> list[str]:
    pause_us = alternate(
        [UNTRACED, NO_WHY], lambda c: pause_windows.measure(jvm, c).pause_us, ROUNDS
    )
    jvm.exit()
    untraced = pause_us[UNTRACED]
    return [jvm.collector, f"{spread(untraced):.1f}", f"{added(pause_us[NO_WHY], untraced):.1f}"]


def run(lab: Lab) -> None:
    print_table(
        ["", "logged pause, us", f"added by {NO_WHY.name}, us"],
        [row(pause_windows.start_jvm(lab, name, flags)) for name, flags in FLAGS.items()],
    )
