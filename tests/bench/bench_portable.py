"""Time added to each pause by the BPF build for older kernels, beside the usual one.

It is measured as in bench_pauses.py, and on this machine's kernel.
"""

from harness import Lab

from . import felt_windows
from .bench_pauses import rows, take_turns
from .contenders import DEFAULT, PORTABLE
from .method import print_table

ROUNDS = 21


def run(lab: Lab) -> None:
    for collector in felt_windows.collectors():
        with felt_windows.running_jvm(lab, collector) as jvm:
            us = take_turns(jvm, [DEFAULT, PORTABLE], ROUNDS)
        print(f"\n{jvm.jdk}, {collector}")
        print_table(["", "added, us", "rounds"], rows(us))
