"""Time added to each pause, as the program feels it, by gctrace and by its peers.

felt_windows.py says how a window is measured. What a contender adds is the median, over the
rounds, of its window less the untraced one of the same round. "no tracer, again" is noise alone.
COLLECTORS and ROUNDS in the environment make a shorter run.
"""

import os
from collections.abc import Sequence

from harness import Jvm, Lab

from . import felt_windows, peers
from .contenders import DEFAULT, EMPTY_HOOKS, JAVAGC, NO_WHY, PAUSES_ONLY, UNTRACED, UNTRACED_AGAIN
from .contenders import Contender
from .method import added, alternate, print_goal, print_table, spread

ROUNDS = int(os.environ.get("ROUNDS", 51))
# No goal rests on the other peers, which are slow to start and stop.
PEER_ROUNDS = max(ROUNDS // 4, 2)

# The most that each may add, as a share of what javagc adds.
SHARE_GOALS = {DEFAULT: 0.5, PAUSES_ONLY: 0.15}
EXPLAINING_GOAL_US = 10

Windows = dict[Contender, list[float]]


def take_turns(jvm: Jvm, contenders: Sequence[Contender], rounds: int) -> Windows:
    return alternate([UNTRACED, *contenders], lambda c: felt_windows.pause_us(jvm, c), rounds)


def rows(us: Windows) -> list[list[str]]:
    return [
        [c.name, f"{added(us[c], us[UNTRACED]):.1f}", str(len(us[c]))] for c in us if c != UNTRACED
    ]


def print_goals(collector: str, us: Windows) -> None:
    javagc_us = added(us[JAVAGC], us[UNTRACED]).median
    for contender, goal in SHARE_GOALS.items():
        share = added(us[contender], us[UNTRACED]).median / javagc_us
        print_goal(f"{collector}, {contender.name} over javagc", share, goal)
    explaining_us = added(us[DEFAULT], us[NO_WHY]).median
    print_goal(f"{collector}, explaining in us", explaining_us, EXPLAINING_GOAL_US)


def compare(jvm: Jvm) -> None:
    contenders = [UNTRACED_AGAIN, DEFAULT, NO_WHY, PAUSES_ONLY, JAVAGC, EMPTY_HOOKS]
    us = take_turns(jvm, contenders, ROUNDS)
    # These come last, as JFR leaves threads and objects behind that lengthen every later pause.
    peer_us = take_turns(jvm, [peers.bpftrace(), peers.XLOG, peers.JFR], PEER_ROUNDS)

    print(f"\n{jvm.jdk}, {jvm.collector}. Untraced, a pause takes {spread(us[UNTRACED]):.1f} us.")
    print_table(["", "added, us", "rounds"], rows(us) + rows(peer_us))
    print_goals(jvm.collector, us)


def run(lab: Lab) -> None:
    for collector in felt_windows.collectors():
        with felt_windows.running_jvm(lab, collector) as jvm:
            compare(jvm)
