"""Time added to each pause of a JVM that only makes garbage."""

from harness import Lab

from . import pause_windows
from .contenders import DEFAULT, JAVAGC, NO_WHY, PAUSES_ONLY, TRACERS, UNTRACED
from .method import added, alternate, print_goal, print_table, spread

ROUNDS = 21

# The most that each may add to the logged pause, as a share of what javagc adds.
GOALS = {DEFAULT: 1.0, NO_WHY: 0.8, PAUSES_ONLY: 0.25}


def run(lab: Lab) -> None:
    jvm = pause_windows.start_jvm(lab)
    windows = alternate([UNTRACED, *TRACERS], lambda c: pause_windows.measure(jvm, c), ROUNDS)

    pause_us = {c: [window.pause_us for window in windows[c]] for c in windows}
    wall_us = {c: [window.wall_us for window in windows[c]] for c in windows}
    added_us = {c: added(pause_us[c], pause_us[UNTRACED]) for c in TRACERS}
    ratios = {c: added_us[c].median / added_us[JAVAGC].median for c in TRACERS}

    print(
        f"{jvm.jdk}, {jvm.collector}, {ROUNDS} rounds. Untraced, a pause is logged as "
        f"{spread(pause_us[UNTRACED]):.1f} us and comes every {spread(wall_us[UNTRACED]):.0f} us."
    )
    print_table(
        ["", "added to logged pause, us", "x javagc", "added wall time per GC, us"],
        [
            [
                contender.name,
                f"{added_us[contender]:.1f}",
                f"{ratios[contender]:.2f}",
                f"{added(wall_us[contender], wall_us[UNTRACED]):.0f}",
            ]
            for contender in TRACERS
        ],
    )
    for contender, goal in GOALS.items():
        print_goal(f"{contender.name} over javagc", ratios[contender], goal)
