"""Time added to the pauses that Shenandoah and ZGC log, by gctrace and by its peers.

A program cannot tell these collectors' pauses from their other delays, so the lengths come from
the JVM's log. That leaves out any probe that fires after the JVM has read its clock.
"""

from harness import Jvm, Lab

from . import pause_windows, peers
from .contenders import UNTRACED
from .method import added, alternate, print_table, spread

COLLECTORS = ("Shenandoah", "ZGC")
ROUNDS = 15


def compare(jvm: Jvm) -> None:
    tracers = peers.everyone()
    us = alternate([UNTRACED, *tracers], lambda c: pause_windows.pause_us(jvm, c), ROUNDS)
    jvm.exit()

    print(
        f"\n{jvm.jdk}, {jvm.collector}, {ROUNDS} rounds. "
        f"Untraced, a pause is logged as {spread(us[UNTRACED]):.1f} us."
    )
    print_table(
        ["", "added to logged pause, us"],
        [[c.name, f"{added(us[c], us[UNTRACED]):.1f}"] for c in tracers],
    )


def run(lab: Lab) -> None:
    for collector in COLLECTORS:
        compare(pause_windows.start_jvm(lab, collector, flags=[]))
