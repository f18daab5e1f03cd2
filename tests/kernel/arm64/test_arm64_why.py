"""Explanations rest on the CPU's numbers for system calls, and on the registers that it saves."""

import contextlib
import time
from pathlib import Path

import pytest
from harness import wait_until
from harness.blocked_log import BlockedLog
from harness.cgroups import Cgroup
from harness.disk import Disk
from harness.why import MS, assert_adds_up, assert_verdict, thread_states
from test_why_causes import stopped_by_signal

QUIET = ["-Xint"]


def gc_pauses(jvm, tracer):
    """The trace ends with the JVM: after a signal, gctrace has less time than emulation takes."""
    jvm.exit()
    tracer.wait()
    return [pause for pause in tracer.pauses() if pause["gc"]]


def only_wait(pause, cause):
    (wait,) = (wait for wait in pause["waits"] if wait["cause"] == cause)
    return wait


def kernel_stacks(pid):
    stacks = ""
    for path in Path(f"/proc/{pid}/task").glob("*/stack"):
        with contextlib.suppress(OSError):  # the thread has ended
            stacks += path.read_text()
    return stacks


def test_a_cpu_quota(lab):
    group = Cgroup(lab, "cpu")
    jvm = lab.jvm(collector="Serial", flags=QUIET, prefix=group.prefix)
    jvm.send("retain 10", "gc")
    tracer = lab.trace(jvm)
    group.limit_cpu(5_000, 25_000)
    jvm.send("gc 5")
    group.limit_cpu(None)

    waits = assert_verdict(gc_pauses(jvm, tracer), "throttled")
    assert {(wait["cgroup"], wait["quota_us"]) for wait in waits} == {(group.name, 5_000)}


def test_a_blocked_write_and_a_stop(lab):
    log = BlockedLog(lab)
    jvm = lab.jvm(collector="Serial", flags=[*QUIET, *log.flags])
    tracer = lab.trace(jvm)
    with log.holding_a_pause(jvm):
        time.sleep(0.5)
        with stopped_by_signal(jvm):
            wait_until(lambda: thread_states(jvm.pid)["VM Thread"] == "T", "the JVM to stop")
            time.sleep(0.5)

    (pause,) = gc_pauses(jvm, tracer)
    assert_adds_up([pause])
    assert pause["why_ns"]["blocked"] >= 500 * MS and pause["why_ns"]["stopped"] >= 500 * MS
    wait = only_wait(pause, "blocked")
    assert (wait["thread"], wait["syscall"], wait["file"]) == ("VM Thread", "write", str(log.path))
    assert any("pipe_write" in function for function in wait["kernel_stack"])


@pytest.mark.parametrize("env", [{}, {"GCTRACE_BPF": "portable"}], ids=["usual", "portable"])
def test_a_fault_on_a_frozen_filesystem_has_its_file(lab, env):
    """The object for older kernels has to find a thread's saved registers by itself."""
    disk = Disk(lab)
    mapped = disk.path / "index.db"
    jvm = lab.jvm(collector="Serial", workload="Troubled", arguments=[f"scribbler={mapped}"])
    tracer = lab.trace(jvm, env=env)
    with disk.frozen():
        wait_until(lambda: "page_mkwrite" in kernel_stacks(jvm.pid), "the thread to block")
        jvm.begin("gc")
        tracer.wait_for_records("open_pause")
    jvm.finish()
    jvm.exit()
    tracer.wait()

    pause = max(tracer.pauses(), key=lambda pause: pause["duration_ns"])
    wait = only_wait(pause, "fault")
    assert (wait["thread"], wait["file"]) == ("scribbler", str(mapped))
