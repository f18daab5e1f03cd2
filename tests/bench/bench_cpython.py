"""Time added to each collection of a CPython that does nothing but collect."""

import os
import re
import signal

from harness import GCTRACE, Lab, runtimes

from .contenders import UNTRACED, Contender
from .method import added, alternate, print_goal, print_table, spread

ROUNDS = 21
COLLECTIONS = 20_000

SCRIPT = """
usdt:/usr/bin/python3:python:gc__start { @start[tid] = nsecs; }
usdt:/usr/bin/python3:python:gc__done /@start[tid]/ {
    @ns = hist(nsecs - @start[tid]);
    delete(@start[tid]);
}
interval:ms:20 /!@told/ { @told = 1; printf("ready\\n"); }
"""
BPFTRACE = Contender("bpftrace", ("bpftrace", "-p", "{pid}", "-e", SCRIPT), ready="ready")


def summary(*options: str) -> Contender:
    command = (str(GCTRACE), "-p", "{pid}", "--summary", *options)
    return Contender(" ".join(("gctrace", *command[3:])), command, ready="cpython")


SUMMARIES = [summary(), summary("--no-why"), summary("--pauses-only")]


def run(lab: Lab) -> None:
    python = runtimes.start(lab, runtimes.python())
    miscounts = dict.fromkeys(SUMMARIES, 0)

    def measure(contender: Contender) -> float:
        before = python.account["count"]
        with contender.attached(python.popen.pid) as tracer:
            # Its summary comes when it stops, after which the file has no name.
            output = lab.enter_context(tracer.output.open()) if tracer else None
            account = python.send(f"rush {COLLECTIONS}")
            # It misses a SIGINT that comes between two of its polls.
            if tracer and contender is BPFTRACE:
                os.kill(tracer.pid, signal.SIGKILL)
        if output and contender in miscounts:
            (count,) = re.findall(r"traced, stopped .*, (\d+) pauses,", output.read())
            miscounts[contender] += abs(int(count) - (account["count"] - before))
        return float(account["result"]) / 1000

    tracers = [*SUMMARIES, BPFTRACE]
    each_us = alternate([UNTRACED, *tracers], measure, ROUNDS)
    added_us = {c: added(each_us[c], each_us[UNTRACED]) for c in tracers}
    ratios = {c: added_us[c].median / added_us[BPFTRACE].median for c in tracers}

    print(
        f"CPython {python.account['version']}, {ROUNDS} rounds of {COLLECTIONS} collections. "
        f"Untraced, one takes {spread(each_us[UNTRACED]):.2f} us."
    )
    print_table(
        ["", "added to each, us", "x bpftrace", "collections a second", "miscounted"],
        [
            [
                c.name,
                f"{added_us[c]:.2f}",
                f"{ratios[c]:.2f}",
                f"{1e6 / spread(each_us[c]).median:.0f}",
                str(miscounts.get(c, "")),
            ]
            for c in tracers
        ],
    )
    for contender in SUMMARIES:
        print_goal(f"{contender.name} over bpftrace", ratios[contender], 1.0)
        print_goal(f"the miscount of {contender.name}", miscounts[contender], 0)
