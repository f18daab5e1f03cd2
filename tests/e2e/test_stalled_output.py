"""An output that stalls holds up neither the target, nor the other outputs, nor the exit."""

import json
import os
import shlex
import signal
import sys
import time

import pytest
from harness import bpf, jdks, logs, wait_until
from harness.disk import Disk
from harness.jvm import java_command
from harness.process import EXIT_LIMIT_S
from harness.safepoints import QUIET_FLAGS
from harness.tracer import pause_count, time_ns

# Puts stderr on the same pipe as stdout.
JOINED_STREAMS = ["sh", "-c", 'exec "$@" 2>&1', "sh"]


def stalled_trace(lab, *options, prefix=()):
    """Returns once gctrace has more to print than its pipe holds."""
    jvm = lab.jvm(collector="Serial", flags=QUIET_FLAGS)
    tracer = lab.trace(jvm, *options, prefix=prefix)
    tracer.stop_reading()
    jvm.send("dump 2000")
    return jvm, tracer


def stalled_command(lab, work, afterwards=""):
    """Returns once bash has done the work. In it, "$@" is a JVM that pauses 2000 times."""
    done = lab.directory / "done"
    java = java_command(jdks.newest(), "Serial", arguments=["dump 2000", "exit"])
    script = f"read go; {work}; touch {done}; {afterwards}"
    tracer = lab.gctrace("--json", "--", "bash", "-c", script, "bash", *java)
    tracer.stop_reading()
    tracer.write_line("go")
    wait_until(done.exists, "the command to do its work")
    return tracer


def overflow_a_queue(jvm, last_line):
    """In steps, so that the ring buffer loses nothing. `last_line` is the healthy output's."""
    # The first step only waits: what came before may still be in the ring, which holds 3,000.
    for pauses in [0, *[1000] * 24]:
        jvm.send(f"dump {pauses}")
        sent_ns = time.time_ns()
        jvm.send("dump")
        wait_until(lambda: time_ns(json.loads(last_line())) > sent_ns, "it to keep up")


def last_line_of(path):
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 8192))
        return file.read().split(b"\n")[-2]


def event_count(records):
    return sum(record["type"] in ("pause", "collection") for record in records)


def test_a_command_does_not_wait_for_a_reader(lab):
    """gctrace holds each new process until it has looked at it, so it must be free to look."""
    tracer = stalled_command(lab, 'for run in 1 2; do "$@" > /dev/null; sleep 0.2; done')

    assert tracer.running
    tracer.resume_reading()
    tracer.wait()
    assert sum(pause["operation"] == "ThreadDump" for pause in tracer.pauses()) == 4000


@pytest.mark.undisturbed
@pytest.mark.parametrize("prefix", [(), JOINED_STREAMS], ids=["stdout", "stderr-too"])
def test_a_signal_ends_gctrace_and_the_log_is_whole(lab, prefix):
    log = lab.directory / "log"
    jvm, tracer = stalled_trace(lab, "--log", log, prefix=prefix)
    wait_until(lambda: len(logs.read(log, "pause")) == 2000, "the log to keep up")

    assert tracer.seconds_to_exit(signal.SIGTERM) < EXIT_LIMIT_S

    summary = logs.read(log)[-1]
    assert (summary["final"], summary["lost"], pause_count(summary)) == (True, 0, 2000)
    assert prefix or "its reader has stopped reading" in tracer.stderr


@pytest.mark.undisturbed
def test_a_signal_ends_gctrace_and_its_command(lab):
    # bash puts a trap off until the end of a read that began just after the signal.
    wait = "while :; do read -t 0.1; done"
    tracer = stalled_command(lab, '"$@" > /dev/null; trap "exit 0" TERM', wait)

    assert tracer.seconds_to_exit(signal.SIGTERM) < EXIT_LIMIT_S
    assert "has stopped reading" in tracer.stderr


@pytest.mark.undisturbed
def test_the_duration_ends_gctrace(lab):
    jvm, tracer = stalled_trace(lab, "-d", "4s")
    wait_until(lambda: not tracer.running, "the exit")
    ended_ns = time.time_ns()

    assert (ended_ns - time_ns(tracer.attach())) / 1e9 < 4 + EXIT_LIMIT_S
    assert tracer.popen.returncode == 0 and "has stopped reading" in tracer.stderr


@pytest.mark.undisturbed
def test_a_signal_ends_the_wait_for_a_reader_after_the_target_has_gone(lab):
    jvm, tracer = stalled_trace(lab)
    jvm.exit()

    assert tracer.seconds_to_exit(signal.SIGINT) < EXIT_LIMIT_S
    assert "has stopped reading" in tracer.stderr


def test_each_output_counts_what_it_missed(lab):
    log = lab.directory / "log"
    jvm, tracer = stalled_trace(lab, "--log", log)
    overflow_a_queue(jvm, lambda: last_line_of(log))
    jvm.exit()
    wait_until(lambda: '"final":true' in log.read_text(), "the log's summary")
    tracer.resume_reading()
    tracer.wait()

    shown, logged = tracer.summary(), logs.read(log)[-1]
    assert len(logs.read(log, "pause")) == pause_count(logged) == pause_count(shown) >= 24000
    assert logged["lost"] == 0
    missed = event_count(logs.read(log)) - event_count(tracer.records())
    assert shown["lost_by"] == {"ring_full": missed}
    assert f"the output missed {shown['lost']} records" in tracer.stderr


def test_a_log_on_a_frozen_disk_counts_what_it_missed(lab):
    disk = Disk(lab)
    jvm = lab.jvm(collector="Serial", flags=QUIET_FLAGS)
    tracer = lab.trace(jvm, "--log", disk.path / "log")
    wait_until(lambda: logs.read(disk.path / "log"), "the header")
    with disk.frozen():
        overflow_a_queue(jvm, lambda: tracer.lines[-1])
        tracer.wait_for(lambda: "does not keep up" in tracer.stderr, "the complaint")
    jvm.exit()
    tracer.wait()

    logged = logs.read(disk.path / "log")
    missed = event_count(tracer.records()) - event_count(logged)
    assert logged[-1]["lost_by"] == {"ring_full": missed}
    assert tracer.summary()["lost"] == 0


@pytest.mark.undisturbed
def test_a_slow_reader_gets_the_summary_in_place_of_the_last_events(lab):
    """The reader takes a line every 2 ms, and would need ten seconds for them all."""
    # A shell loop would start `sleep` for each line, and be far slower on a busy machine.
    reader = "import sys, time\nfor line in sys.stdin: print(end=line); time.sleep(0.002)"
    pipeline = f'"$@" | {shlex.join([sys.executable, "-uc", reader])}'
    jvm = lab.jvm(collector="Serial", flags=QUIET_FLAGS)
    tracer = lab.trace(jvm, "--pauses-only", prefix=["bash", "-c", pipeline, "bash"])
    jvm.send("dump 5000")

    os.kill(tracer.pid, signal.SIGTERM)
    tracer.wait()

    summary = tracer.summary()
    assert summary["lost_by"] == {"ring_full": pause_count(summary) - len(tracer.pauses())}


def test_a_signal_after_the_duration_reaches_the_command(lab):
    tracer = lab.gctrace("-d", "1s", "--", "cat")
    tracer.write_line("running")
    tracer.wait_for_line("running")
    wait_until(lambda: not list(bpf.descriptors(tracer.pid, "map_id")), "the trace to end")

    os.kill(tracer.pid, signal.SIGTERM)

    tracer.wait(128 + signal.SIGTERM)
