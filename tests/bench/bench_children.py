"""How many short CPython runs, started one after the other, are missed."""

import re
import shlex
import time
from pathlib import Path

from harness import Lab, logs, runtimes
from harness.cgroups import UNIFIED, Cgroup
from harness.process import Process, Words
from harness.serve import Server

from .method import print_table

RUNS = 200
PYTHON = runtimes.python()[0]
# Each waits until it is 100 ms old by the shell's clock, then collects and gives its pid.
CHILD = """import gc, os, sys, time
time.sleep(max(0, float(sys.argv[1]) + 0.1 - time.time()))
gc.collect()
print(os.getpid(), flush=True)
os._exit(0)"""
RUN = shlex.join([str(PYTHON), "-S", "-c", CHILD])
SHELL: Words = ["bash", "-c", f"for n in $(seq {RUNS}); do {RUN} $EPOCHREALTIME; done"]
LAUNCHER: Words = [PYTHON, "-c", "import subprocess, sys; subprocess.call(sys.argv[1:])", *SHELL]


def wait_for_runs(process: Process) -> float:
    """Returns the ms that each took."""
    process.wait_for(lambda: process.lines, "the first run")
    start = time.monotonic()
    for count in range(2, RUNS + 1):
        process.wait_for(lambda: len(process.lines) >= count, "the next run")
    return (time.monotonic() - start) / (RUNS - 1) * 1e3


def figures(process: Process, log: Path, counted: float, each_ms: float) -> list[str]:
    pids = set(map(int, process.lines))
    attached = {each["pid"] for each in logs.read(log, "attach")}
    seen = {each["pid"] for each in logs.read(log, "pause") if each["operation"] == "generation 2"}
    numbers = (len(pids - attached), counted, len(pids - seen), each_ms)
    return [f"{number:.0f}" for number in numbers]


def under_serve(lab: Lab, links: str) -> list[str]:
    group, log = Cgroup(lab, UNIFIED), lab.directory / f"serve-{links}"
    prefix = ["env", f"GCTRACE_ATTACH={links}"]
    server = Server(lab, "--cgroup", group.path, "--json", "--log", log, prefix=prefix)
    shell = lab.start(*group.prefix, *SHELL)
    each_ms = wait_for_runs(shell)
    shell.wait()
    server.wait_for_total(0, "targets")
    counted = server.total("missed_processes_total", kind="with_runtime")
    server.process.stop()
    return figures(shell, log, counted, each_ms)


def as_command(lab: Lab, name: str, command: Words) -> list[str]:
    log = lab.directory / name
    tracer = lab.gctrace("--json", "--log", log, "--", *command)
    each_ms = wait_for_runs(tracer)
    tracer.wait()
    counted = re.search(r"(\d+) process\w* with a runtime came", tracer.stderr)
    return figures(tracer, log, int(counted[1]) if counted else 0, each_ms)


def run(lab: Lab) -> None:
    rows = [
        ["-- a shell", *as_command(lab, "shell", SHELL)],
        ["-- a Python launcher", *as_command(lab, "launcher", LAUNCHER)],
        ["serve", *under_serve(lab, "best")],
        ["serve, perf-event uprobes", *under_serve(lab, "perf")],
    ]
    print_table([f"of {RUNS}", "untraced", "counted so", "collection missed", "ms a run"], rows)
