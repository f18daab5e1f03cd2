"""A pause that has not ended: told of after a second, and reported when the trace or target ends.

The lengths are held between the test's own clock readings, or against the JVM's log.
"""

import os
import re
import signal
import time
from pathlib import Path

import pytest

from harness import jdks, runtimes, wait_until
from harness.blocked_log import BlockedLog
from harness.oracle import assert_summary_adds_up
from harness.safepoints import QUIET_FLAGS
from harness.saved_logs import report
from harness.serve import Server
from harness.text import UNWRAPPED, unwrapped
from harness.tracer import time_ns, unavailable
from harness.why import MS, assert_adds_up, thread_states

SECOND = 1000 * MS
# The clocks of the test and of the records are read a little apart.
SLACK_NS = 20 * MS


def stuck_jvm(lab, jdk=None, prefix=()):
    jdk = jdk or jdks.newest()
    flags = ["-Xbatch", "-XX:-TieredCompilation", *QUIET_FLAGS]
    flags += ["-XX:-UseBiasedLocking"] * (jdk.major <= 11)
    return lab.jvm(jdk, "Serial", workload="Stuck", flags=flags, prefix=prefix)


def vm_thread_cpu_ns(jvm):
    threads = Path(f"/proc/{jvm.pid}/task").iterdir()
    thread = next(each for each in threads if (each / "comm").read_text() == "VM Thread\n")
    return int((thread / "schedstat").read_text().split()[0])


def get_stuck(jvm):
    """Returns two times, between which the pause began. Only in a pause is the VM thread busy."""
    before_ns, cpu_ns = time.time_ns(), vm_thread_cpu_ns(jvm)
    jvm.begin("stick")
    jvm.wait_for(lambda: vm_thread_cpu_ns(jvm) > cpu_ns + 2 * MS, "the pause to begin")
    return before_ns - SLACK_NS, time.time_ns() + SLACK_NS


def end_of(pause):
    return time_ns(pause) + pause["duration_ns"]


def assert_is_the_stuck_pause(pause, began):
    assert began[0] <= time_ns(pause) <= began[1]
    assert pause["gc"] and "Collect" in pause["operation"]
    assert pause["last_thread"] == "stuck-loop"


def assert_is_counted(tracer):
    summary = tracer.summary()
    assert_summary_adds_up(summary, tracer.pauses())
    assert summary["lost"] == 0 and summary["stopped_ns"] <= summary["traced_ns"]
    assert sum(summary["why_ns"].values()) == summary["stopped_ns"]
    assert_adds_up(tracer.pauses())


@pytest.mark.parametrize("major", jdks.MAJORS)
def test_a_pause_is_told_of_while_open_and_reported_when_the_trace_ends(lab, major):
    jvm = stuck_jvm(lab, jdks.by_major(major))
    tracer = lab.trace(jvm)
    began = get_stuck(jvm)

    (told,) = tracer.wait_for_records("open_pause")
    asked_ns = time.time_ns()
    tracer.stop()

    assert_is_the_stuck_pause(told, began)
    assert told["duration_ns"] >= SECOND and "unfinished" not in told
    assert tracer.stderr.count('has not ended; it waits for thread "stuck-loop"') == 1
    pause = tracer.pauses()[-1]
    assert_is_the_stuck_pause(pause, began)
    assert pause["unfinished"] and pause["ttsp_ns"] == pause["duration_ns"]
    assert asked_ns - SLACK_NS <= end_of(pause) <= time.time_ns() + SLACK_NS
    assert pause["why_ns"]["late_thread"] > pause["why_ns"].get("unexplained", 0)
    assert tracer.summary()["current_pause_ns"] == pause["duration_ns"]
    assert_is_counted(tracer)


@pytest.mark.parametrize("major", [8, 17, 25])
def test_the_pause_that_a_process_is_killed_in_is_reported_however_short(lab, major):
    jvm = stuck_jvm(lab, jdks.by_major(major))
    tracer = lab.trace(jvm, "--slower-than", "1m")
    began = get_stuck(jvm)

    killed_ns = time.time_ns()
    jvm.kill()
    dead_ns = time.time_ns()
    tracer.wait()

    (pause,) = tracer.pauses()
    assert pause["unfinished"] and "Collect" in pause["operation"]
    assert began[0] <= time_ns(pause) <= began[1]
    assert killed_ns - SLACK_NS <= end_of(pause) <= dead_ns + SLACK_NS
    assert pause["why_ns"]["late_thread"] > pause["why_ns"].get("unexplained", 0)
    assert tracer.summary()["stopped_ns"] >= pause["duration_ns"]
    assert tracer.records("detach")[0]["signal"] == signal.SIGKILL


@pytest.mark.parametrize("major", jdks.MAJORS)
def test_a_pause_that_is_open_at_the_attach_is_shown_from_its_begin(lab, major):
    jvm = stuck_jvm(lab, jdks.by_major(major))
    began = get_stuck(jvm)
    tracer = lab.trace(jvm)

    (told,) = tracer.wait_for_records("open_pause")
    tracer.stop()

    (pause,) = tracer.pauses()
    for record in (told, pause):
        assert_is_the_stuck_pause(record, began)
        assert record["partial"] and time_ns(record) < time_ns(tracer.attach())
    assert pause["unfinished"]
    assert_is_counted(tracer)


@pytest.mark.parametrize("major", [11, 17, 25, 27])
def test_a_pause_that_ends_after_the_attach_is_as_long_as_the_log_says(lab, major):
    log = BlockedLog(lab)
    jvm = lab.jvm(jdks.by_major(major), flags=[*log.flags, *QUIET_FLAGS])
    with log.holding_a_pause(jvm):
        tracer = lab.trace(jvm)
        (told,) = tracer.wait_for_records("open_pause")
    tracer.stop()

    pause, logged = tracer.pauses()[0], max(jvm.safepoints(), key=lambda s: s.duration_ns)
    assert pause["partial"] and "unfinished" not in pause
    assert pause["operation"] == told["operation"] == logged.operation
    assert pause["duration_ns"] == pytest.approx(logged.duration_ns, rel=0.02)
    assert "current_pause_ns" not in tracer.summary()
    assert_is_counted(tracer)


def test_a_pause_that_was_told_of_and_then_ends_is_counted_once_and_exactly(lab):
    log = BlockedLog(lab)
    jvm = lab.jvm(flags=log.flags)
    tracer = lab.trace(jvm)
    with log.holding_a_pause(jvm):
        (told,) = tracer.wait_for_records("open_pause")
    tracer.stop()

    (pause,) = tracer.pauses()
    assert pause["duration_ns"] == jvm.safepoints()[-1].duration_ns
    assert not {"unfinished", "partial"} & set(pause) and time_ns(told) == time_ns(pause)
    for record in (told, pause):
        (wait,) = (wait for wait in record["waits"] if wait["cause"] == "blocked")
        assert (wait["thread"], wait["file"]) == ("VM Thread", str(log.path))
    assert 'it waits for thread "VM Thread"' in tracer.stderr
    assert_is_counted(tracer)


def test_a_jvm_without_symbols_shows_its_open_pause_or_says_that_it_cannot(lab, notes_only_jdk):
    jvm = stuck_jvm(lab, notes_only_jdk)
    early = lab.trace(jvm)
    began = get_stuck(jvm)
    late = lab.trace(jvm, json=False)

    early.wait_for_records("open_pause")
    early.stop()
    late.stop()

    pause = early.pauses()[-1]
    assert pause["unfinished"] and pause["last_thread"] == "stuck-loop"
    assert began[0] <= time_ns(pause) <= began[1]
    assert "pause_at_attach" in unavailable(early.attach())
    assert "pause_at_attach" not in str(early.summary())
    assert "cannot be seen: pause_at_attach" in late.stdout


@pytest.mark.parametrize("option", ["--no-why", "--pauses-only", "--summary"])
def test_no_option_hides_an_open_pause(lab, option):
    jvm = stuck_jvm(lab)
    tracer = lab.trace(jvm, option)
    get_stuck(jvm)

    tracer.wait_for(lambda: 'waits for thread "stuck-loop"' in tracer.stderr, "the message")
    tracer.stop()

    summary = tracer.summary()
    assert summary["stopped_ns"] >= summary["current_pause_ns"] >= SECOND


def test_the_text_and_a_report_of_the_log_say_that_it_is_unfinished(lab):
    jvm = stuck_jvm(lab)
    saved = lab.trace(jvm)
    text = lab.trace(jvm, json=False, columns=UNWRAPPED)
    get_stuck(jvm)
    assert '"stuck-loop"' in text.wait_for_line("(still open)")
    saved.wait_for_records("open_pause")
    text.stop()
    saved.stop()

    assert '"stuck-loop"' in text.wait_for_line("(unfinished)")
    # Whole, without the summary, and as a kill of gctrace inside the pause would have left it.
    logs = [saved.lines, saved.lines[:-1], saved.lines[:2], saved.lines[::-1]]
    reports = [unwrapped(report("-", stdin="\n".join([*log, ""]).encode())[0]) for log in logs]
    assert ["has no end for the pause" in output for output in reports] == [0, 0, 1, 0]
    for output in (text.stdout, *reports):
        share = re.search(r"stopped [\d.]+s \(([\d.]+)%\), 1 pause \(the last unfinished", output)
        assert share and 0 < float(share[1]) <= 100, output


def test_summaries_on_the_way_and_the_metric_show_the_open_pause(lab):
    log = BlockedLog(lab)
    jvm = lab.jvm(flags=log.flags)
    server = Server(lab, "-p", jvm.pid)
    server.wait_until_tracing(jvm)
    tracer = lab.trace(jvm, "--summary", "-i", "500ms")
    assert [v for name, _, v in server.samples() if name == "gctrace_current_pause_seconds"] == [0]

    with log.holding_a_pause(jvm):
        first = server.process.wait_for(lambda: server.total("current_pause_seconds"), "a pause")
        server.process.wait_for(lambda: server.total("current_pause_seconds") > first, "growth")
        assert server.total("stopped_seconds_total") == 0
        summary = tracer.wait_for(
            lambda: next((s for s in tracer.records("summary") if s["stopped_ns"]), None), "it"
        )

    logged_s = jvm.safepoints()[-1].duration_ns / 1e9
    assert 1 <= first < logged_s
    assert SECOND <= summary["current_pause_ns"] == summary["stopped_ns"] < logged_s * 1e9
    server.wait_for_total(0, "current_pause_seconds")
    assert server.total("stopped_seconds_total") == pytest.approx(logged_s)


@pytest.mark.parametrize("toolchain", ["debian", "newest"])
def test_a_go_program_that_cannot_stop_its_world(lab, toolchain):
    settings = ["env", "GOMAXPROCS=2", "GODEBUG=asyncpreemptoff=1"]
    program = runtimes.start(lab, [*settings, *runtimes.go(toolchain)])
    tracer = lab.trace(program.popen.pid)
    before_ns = time.time_ns()
    # The account that follows a command stops the world.
    program.write_line("stick 1")

    (told,) = tracer.wait_for_records("open_pause")
    tracer.stop()

    pause = tracer.pauses()[-1]
    assert pause["unfinished"] and before_ns - SLACK_NS <= time_ns(pause) == time_ns(told)
    assert tracer.summary()["stopped_ns"] >= pause["duration_ns"] >= SECOND


@pytest.mark.parametrize("command", [runtimes.python, runtimes.ruby, runtimes.node])
def test_a_runtime_that_is_frozen_inside_a_collection(lab, command):
    program = runtimes.start(lab, command())
    pid = program.popen.pid
    program.send("keep 300000")
    tracer = lab.trace(pid)
    program.write_line("collect 1000000")

    def is_frozen_in_a_pause():
        os.kill(pid, signal.SIGCONT)
        tracer.wait_for_records("pause", len(tracer.pauses()) + 1)
        os.kill(pid, signal.SIGSTOP)
        wait_until(lambda: set(thread_states(pid).values()) == {"T"}, "the stop")
        time.sleep(2.5)
        return tracer.records("open_pause")

    wait_until(is_frozen_in_a_pause, "a stop inside a pause")
    tracer.stop()

    pause = tracer.pauses()[-1]
    assert pause["unfinished"] and pause["verdict"] == "stopped"
    assert tracer.summary()["stopped_ns"] >= pause["duration_ns"] >= SECOND
