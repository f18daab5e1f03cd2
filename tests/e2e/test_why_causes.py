"""Each cause of a long pause, provoked for real, gets its verdict and the detail for the fix.

The sleeps here set how long a disturbance lasts. No check depends on their being accurate.
"""

import contextlib
import json
import os
import signal
import time

import pytest

from harness import findings, jdks, wait_until
from harness.blocked_log import BlockedLog
from harness.cgroups import UNIFIED, Cgroup
from harness.disk import Disk
from harness.saved_logs import report
from harness.text import UNWRAPPED
from harness.why import MS, assert_adds_up, assert_verdict, slow, thread_states

pytestmark = pytest.mark.undisturbed

# A full collection of this takes tens of milliseconds, in two workers.
BIG_HEAP = ["-Xms400m", "-Xmx400m", "-XX:ParallelGCThreads=2"]
ONE_CPU = ["taskset", "-c", min(os.sched_getaffinity(0))]


def with_live_data(lab, jdk=None, collector="G1", prefix=()):
    jvm = lab.jvm(jdk, collector, flags=BIG_HEAP, prefix=prefix)
    jvm.send("retain 150", "gc")
    return jvm


def gc_pauses(tracer):
    tracer.stop()
    return [pause for pause in tracer.pauses() if pause["gc"]]


@pytest.mark.parametrize("collector", ["Serial", "G1"])
def test_an_undisturbed_run_is_running(lab, collector):
    jvm = with_live_data(lab, collector=collector)
    tracer = lab.trace(jvm)
    jvm.send("gc 20")

    assert_verdict(gc_pauses(tracer), "running", at_least=20)
    summary = tracer.summary()
    assert sum(summary["why_ns"].values()) == summary["stopped_ns"]
    assert summary["why_ns"].get("unexplained", 0) < 0.05 * summary["stopped_ns"]
    assert findings.ids(summary)[0] == "explicit_gc"


@pytest.mark.parametrize("major,limited", [(25, "own"), (17, "parent"), (8, "own")])
def test_a_cpu_quota(lab, major, limited):
    parent = Cgroup(lab, "cpu")
    own = Cgroup(lab, "cpu", parent)
    jvm = with_live_data(lab, jdks.by_major(major), prefix=own.prefix)
    tracer = lab.trace(jvm)
    limiter = own if limited == "own" else parent
    limiter.limit_cpu(5_000, 25_000)
    jvm.send("gc 6")
    limiter.limit_cpu(None)

    waits = assert_verdict(gc_pauses(tracer), "throttled")
    assert {(w["cgroup"], w["quota_us"], w["period_us"]) for w in waits} == {
        (limiter.name, 5_000, 25_000)
    }
    assert f"2 GC threads share a quota of 0.2 CPUs in cgroup {limiter.name}" in (
        tracer.summary()["advice"]
    )


def test_hogs_on_the_same_core(lab):
    group = Cgroup(lab, "cpu")
    jvm = with_live_data(lab, prefix=[*group.prefix, *ONE_CPU])
    for _ in range(5):
        lab.start(*group.prefix, *ONE_CPU, "sha1sum", "/dev/zero")
    tracer = lab.trace(jvm)
    jvm.send("gc 10")

    waits = assert_verdict(gc_pauses(tracer), "runqueue", at_least=10)
    assert sum(wait["cpu_holder"] == "sha1sum" for wait in waits) > len(waits) / 2
    assert "throttled" not in tracer.summary()["why_ns"]


def test_the_holder_of_the_cpu_is_who_held_it_longest_in_all(lab):
    group = Cgroup(lab, "cpu")
    jvm = with_live_data(lab, collector="Serial", prefix=[*group.prefix, *ONE_CPU])
    for _ in range(3):
        lab.start(*group.prefix, *ONE_CPU, "sha1sum", "/dev/zero")
    tracer = lab.trace(jvm)
    # Only the last holder in each wait is credited, so the three need many to outweigh perl.
    jvm.begin("gc 48")
    tracer.wait_for_records("pause")
    # A real-time command keeps the CPU until it is done: the one longest wait, and no more.
    lab.start(*ONE_CPU, "chrt", "-f", "1", "perl", "-e", "1 until (times)[0] > 0.1").wait()
    jvm.finish()
    tracer.stop()

    summary = tracer.summary()
    rebuilt, _ = report("--json", "--rebuild", "-", stdin=tracer.stdout.encode())
    for why in (summary, json.loads(rebuilt.splitlines()[-1])):
        (wait,) = (wait for wait in why["waits"] if wait["cause"] == "runqueue")
        assert wait["cpu_holder"] == "sha1sum"
        held = {holder["name"]: holder["held_ns"] for holder in why["cpu_holders"]}
        assert next(iter(held)) == "sha1sum"
        assert list(held.values()) == sorted(held.values(), reverse=True)
        assert sum(held.values()) <= why["why_ns"]["runqueue"]
        assert '"sha1sum"' in why["advice"]


def test_a_gc_log_on_a_full_pipe(lab):
    log = BlockedLog(lab)
    jvm = lab.jvm(flags=log.flags)
    tracer = lab.trace(jvm)
    for _ in range(5):
        with log.holding_a_pause(jvm):
            time.sleep(0.15)

    waits = assert_verdict(slow(gc_pauses(tracer), 150), "blocked")
    assert len(waits) == 5
    for wait in waits:
        assert (wait["thread"], wait["syscall"]) == ("VM Thread", "write")
        assert wait["file"] == str(log.path)
        assert any("pipe_write" in function for function in wait["kernel_stack"])
    assert str(log.path) in tracer.summary()["advice"]


def test_a_wait_after_the_end_is_kept_out_of_the_pause(lab):
    log = BlockedLog(lab, "safepoint")
    jvm = lab.jvm(flags=log.flags)
    tracer = lab.trace(jvm)
    with log.holding_a_pause(jvm):
        time.sleep(0.3)

    (pause,) = gc_pauses(tracer)
    assert_adds_up([pause])
    assert pause["why_ns"].get("blocked", 0) < pause["duration_ns"] / 2
    assert pause["wait_after_end"]["file"] == str(log.path)
    assert pause["wait_after_end"]["duration_ns"] >= 300 * MS


def test_a_synchronous_log_on_a_slow_disk(lab):
    disk = Disk(lab, "sync")
    group = Cgroup(lab, "blkio")
    log = disk.path / "gc.log"
    jvm = lab.jvm(flags=[f"-Xlog:gc+phases:file={log}"], prefix=group.prefix)
    tracer = lab.trace(jvm)
    group.limit_writes(disk.device, 50)
    jvm.send("gc 6")
    group.limit_writes(disk.device, None)

    waits = assert_verdict(slow(gc_pauses(tracer), 50), "io")
    assert {(wait["syscall"], wait["file"]) for wait in waits} == {("write", str(log))}


def test_a_thread_faulting_on_a_frozen_filesystem(lab):
    disk = Disk(lab)
    mapped = disk.path / "index.db"
    jvm = lab.jvm(workload="Troubled", arguments=[f"scribbler={mapped}"])
    tracer = lab.trace(jvm)
    for _ in range(5):
        with disk.frozen():
            wait_until(lambda: thread_states(jvm.pid)["scribbler"] == "D", "the thread to block")
            jvm.begin("gc")
            time.sleep(0.25)
        jvm.finish()

    pauses = slow(gc_pauses(tracer), 100)
    waits = assert_verdict(pauses, "fault", at_least=4)
    assert {(wait["thread"], wait["file"]) for wait in waits} == {("scribbler", str(mapped))}
    assert {pause.get("last_thread") for pause in pauses} <= {"scribbler", None}
    assert sum(pause.get("minor_faults", 0) for pause in pauses) > 0
    assert str(mapped) in tracer.summary()["advice"]


@contextlib.contextmanager
def stopped_by_signal(jvm):
    os.kill(jvm.pid, signal.SIGSTOP)
    yield
    os.kill(jvm.pid, signal.SIGCONT)


@pytest.mark.parametrize("means", ["signal", "freezer", "unified"])
def test_a_stopped_process(lab, means):
    group = Cgroup(lab, UNIFIED if means == "unified" else "freezer")
    jvm = with_live_data(lab, prefix=group.prefix)
    lab.callback(group.freeze, False)
    tracer = lab.trace(jvm)

    def stop(stopped):
        if means == "signal":
            os.kill(jvm.pid, signal.SIGSTOP if stopped else signal.SIGCONT)
        else:
            group.freeze(stopped)

    jvm.begin("gc 1000")
    while len(slow(tracer.pauses(), 300)) < 5:
        seen = len(tracer.pauses())
        stop(True)
        time.sleep(0.3)
        stop(False)
        tracer.wait_for_records("pause", seen + 2)

    assert_verdict(slow(gc_pauses(tracer), 300), "stopped")


@pytest.mark.parametrize("major,decoys", [(25, 0), (25, 200), (17, 200), (11, 200), (8, 200)])
def test_a_counted_loop_names_its_thread(lab, major, decoys):
    jvm = lab.jvm(
        jdks.by_major(major),
        "Parallel",
        workload="Troubled",
        arguments=["spinner", f"decoys={decoys}"],
        flags=["-Xbatch", "-XX:-TieredCompilation"],
    )
    tracer = lab.trace(jvm)

    def late():
        return [pause for pause in tracer.pauses() if pause["ttsp_ns"] > 30 * MS]

    wait_until(lambda: jvm.send("gc") and len(late()) >= 10, "pauses that wait for the loop")
    tracer.stop()

    pauses = [pause for pause in late() if pause["ttsp_ns"] > 0.75 * pause["duration_ns"]]
    assert_verdict(pauses, "late_thread")
    names = [pause["last_thread"] for pause in pauses if "last_thread" in pause]
    assert set(names) == {"spinner"}
    assert len(names) >= 0.8 * len(pauses)
    assert '"spinner"' in tracer.summary()["advice"]


def test_one_pause_shows_two_causes(lab):
    log = BlockedLog(lab)
    jvm = lab.jvm(flags=log.flags)
    tracer = lab.trace(jvm)
    text = lab.trace(jvm, json=False, columns=UNWRAPPED)
    with log.holding_a_pause(jvm):
        time.sleep(0.2)
        with stopped_by_signal(jvm):
            wait_until(lambda: thread_states(jvm.pid)["VM Thread"] == "T", "the JVM to stop")
            time.sleep(0.2)

    (pause,) = gc_pauses(tracer)
    assert_adds_up([pause])
    assert pause["why_ns"]["blocked"] >= 200 * MS
    assert pause["why_ns"]["stopped"] >= 200 * MS
    line = text.wait_for_line("stopped or frozen")
    assert f"(write on {log.path}, in " in line
