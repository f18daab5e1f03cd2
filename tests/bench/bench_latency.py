"""How long gctrace takes to attach, and to leave after Ctrl-C."""

import dataclasses
import signal
import time

from harness import Jvm, Lab, jdks

from .method import alternate, print_goal, print_table, spread

ROUNDS = 7

# The second is what a kernel without uprobe_multi gets.
ENVIRONMENTS: dict[str, dict[str, str]] = {
    "default": {},
    "perf-event uprobes": {"GCTRACE_ATTACH": "perf"},
}


@dataclasses.dataclass(frozen=True)
class Delays:
    ready_ms: float
    summary_ms: float
    exit_ms: float


def ms_since(start_s: float) -> float:
    return (time.monotonic() - start_s) * 1000


def measure(lab: Lab, jvm: Jvm, env: dict[str, str]) -> Delays:
    started_s = time.monotonic()
    tracer = lab.trace(jvm.pid, env=env)
    ready_ms = ms_since(started_s)
    jvm.send("allocate 200")

    interrupted_s = time.monotonic()
    tracer.popen.send_signal(signal.SIGINT)
    tracer.wait_for_records("summary")
    summary_ms = ms_since(interrupted_s)
    tracer.wait()
    return Delays(ready_ms, summary_ms, ms_since(interrupted_s))


def run(lab: Lab) -> None:
    jvm = lab.jvm(jdks.with_usdt(), "Serial")
    samples = alternate(list(ENVIRONMENTS), lambda n: measure(lab, jvm, ENVIRONMENTS[n]), ROUNDS)

    ready = {name: spread(delays.ready_ms for delays in samples[name]) for name in samples}
    summary = {name: spread(delays.summary_ms for delays in samples[name]) for name in samples}
    gone = {name: spread(delays.exit_ms for delays in samples[name]) for name in samples}
    print_table(
        ["", "start to ready, ms", "Ctrl-C to summary, ms", "Ctrl-C to exit, ms"],
        [[n, f"{ready[n]:.0f}", f"{summary[n]:.0f}", f"{gone[n]:.0f}"] for n in samples],
    )
    print_goal("seconds to ready", ready["default"].median / 1000, 0.25)
    print_goal("seconds from Ctrl-C to exit", gone["default"].median / 1000, 1)
