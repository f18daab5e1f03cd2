"""Targets and tracers that come and go at awkward moments."""

import os
import signal

import pytest

from harness import assert_matches_log, assert_traces_correctly, jdks, wait_until
from harness.blocked_log import BlockedLog
from harness.oracle import exercise
from harness.safepoints import QUIET_FLAGS
from harness.tracer import histograms, pause_count


def test_pauses_before_the_attach_are_not_reported(lab, jvm):
    jvm.send("dump 5")
    tracer = lab.trace(jvm)

    jvm.send("gc")
    tracer.stop()

    assert_matches_log(tracer, jvm)
    assert "ThreadDump" not in histograms(tracer.summary())


@pytest.mark.parametrize("build", ["symbols", "notes-only", "jdk11"])
def test_attaching_inside_a_pause_shows_it_and_all_that_follow(lab, request, build):
    jdk = {
        "symbols": jdks.newest,
        "notes-only": lambda: request.getfixturevalue("notes_only_jdk"),
        "jdk11": lambda: jdks.by_major(11),
    }[build]()
    log = BlockedLog(lab)
    jvm = lab.jvm(jdk, "Serial", flags=log.flags)

    with log.holding_a_pause(jvm):
        tracer = lab.trace(jvm)

    pairs = assert_traces_correctly(tracer, jvm)
    assert [index for index, (pause, _) in enumerate(pairs) if pause.get("partial")] == [0]


def test_attaching_to_and_leaving_a_busy_jvm(lab):
    jvm = lab.jvm(workload="Service", arguments=[600], flags=["-Xmx128m", "-Xmn4m"])
    tracer = lab.trace(jvm)
    # The JVM may be inside a pause at either moment, and logs it only afterwards.
    coverage = tracer.coverage[jvm]
    coverage.after_attach += 1

    tracer.wait_for_records("pause", 20)
    tracer.stop()
    coverage.before_stop -= 1

    assert_matches_log(tracer, jvm)
    assert jvm.running


def test_exit_of_the_target_ends_the_trace_with_a_summary(lab, jvm):
    tracer = lab.trace(jvm)

    assert_traces_correctly(tracer, jvm)

    detach, summary = tracer.records()[-2:]
    assert (detach["type"], detach["reason"]) == ("detach", "exit")
    assert summary == tracer.summary()


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM], ids=["INT", "TERM"])
def test_signal_ends_the_trace_with_a_summary(lab, jvm, signal_number):
    tracer = lab.trace(jvm)

    exercise(jvm)
    tracer.stop(signal_number)

    assert_matches_log(tracer, jvm)
    detach, summary = tracer.records()[-2:]
    assert (detach["type"], detach["reason"]) == ("detach", "stopped")
    assert summary == tracer.summary()
    jvm.exit()


@pytest.mark.parametrize("build", ["symbols", "notes-only"])
def test_names_outlive_a_target_killed_after_its_first_gc(lab, request, build):
    jdk = request.getfixturevalue("notes_only_jdk") if build == "notes-only" else jdks.newest()
    jvm = lab.jvm(jdk)
    tracer = lab.trace(jvm)
    tracer_pid = tracer.pid

    # Stopped, gctrace cannot look anything up while the target still exists.
    os.kill(tracer_pid, signal.SIGSTOP)
    jvm.send("gc")
    jvm.kill()
    os.kill(tracer_pid, signal.SIGCONT)
    tracer.wait()

    (pause,) = (pause for pause in tracer.pauses() if pause["gc"])
    assert pause["operation"] == "G1CollectFull"
    assert histograms(tracer.summary())["G1CollectFull"]["count"] == 1


def test_two_gctraces_on_one_jvm_do_not_disturb_each_other(lab, jvm):
    first, second = lab.trace(jvm), lab.trace(jvm)

    exercise(jvm)
    first.stop()

    assert_matches_log(first, jvm)
    assert_traces_correctly(second, jvm)


@pytest.mark.parametrize("env", [{}, {"GCTRACE_ATTACH": "perf"}], ids=["default", "perf"])
def test_only_the_named_jvm_of_two_sharing_a_libjvm_is_traced(lab, env):
    named, other = lab.jvm(), lab.jvm()
    original = other.libjvm_code()
    tracer = lab.trace(named, "--pauses-only", env=env)

    exercise(other)

    assert other.libjvm_code() == original
    assert_traces_correctly(tracer, named)
    assert {record["pid"] for record in tracer.records()} == {named.pid}


@pytest.mark.parametrize("env", [{}, {"GCTRACE_ATTACH": "perf"}], ids=["default", "perf"])
def test_killing_gctrace_restores_the_code_of_the_target(lab, jvm, env):
    original = jvm.libjvm_code()
    tracer = lab.trace(jvm, env=env)
    jvm.send("gc")
    tracer.wait_for_records("pause")
    was_probed = jvm.libjvm_code() != original

    os.kill(tracer.pid, signal.SIGKILL)
    tracer.wait(-signal.SIGKILL)

    assert was_probed
    wait_until(lambda: jvm.libjvm_code() == original, "the breakpoints to go")
    exercise(jvm)
    jvm.exit()


def test_tracing_causes_no_safepoint(lab):
    jvm = lab.jvm(flags=QUIET_FLAGS)
    before = jvm.safepoints()
    tracer = lab.trace(jvm)

    jvm.send("dump")
    tracer.stop()

    assert len(jvm.safepoints()) == len(before) + 1 == len(before) + pause_count(tracer.summary())
