"""Pauses equal the JVM's own log, on each JDK and collector."""

import re
import time

import pytest

from harness import assert_matches_log, assert_traces_correctly, bpf, jdks
from harness.blocked_log import BlockedLog
from harness.oracle import is_close
from harness.tracer import sources, time_ns, unavailable

GC_OPERATION = re.compile("Collect|GC|^G1|^Shenandoah|^[XZ][A-Z]")


@pytest.mark.parametrize("case", jdks.matrix(), ids=str)
def test_every_safepoint_after_the_attach_is_reported_once(lab, case):
    jvm = lab.jvm(case.jdk, case.collector)
    tracer = lab.trace(jvm)

    pairs = assert_traces_correctly(tracer, jvm)

    attach = tracer.attach()
    assert (attach["runtime"], attach["collector"]) == ("hotspot", case.collector)
    assert attach["version"].startswith((case.jdk.vm_version, case.jdk.java_version))
    dumps = [pause for pause, _ in pairs if pause["operation"] == "ThreadDump"]
    collections = [pause for pause, _ in pairs if GC_OPERATION.search(pause["operation"])]
    assert len(dumps) == 60 and not any(pause["gc"] for pause in dumps)
    assert len(collections) >= 3 and all(pause["gc"] for pause in collections)
    if jvm.has_symbols:
        assert sources(attach)["pauses"] == "symbols"
        assert "ttsp" not in unavailable(attach)
        close = sum(is_close(pause["ttsp_ns"], logged.ttsp_ns) for pause, logged in pairs)
        assert close >= 0.8 * len(pairs)


@pytest.mark.parametrize("major", jdks.MAJORS)
def test_pauses_only_reports_the_same_pauses_and_nothing_else(lab, major):
    jvm = lab.jvm(jdks.by_major(major), "Serial")
    tracer = lab.trace(jvm, "--pauses-only")

    assert_traces_correctly(tracer, jvm)

    assert {r["type"] for r in tracer.records()} == {"attach", "pause", "detach", "summary"}


def test_pauses_only_sets_at_most_two_breakpoints(lab, jvm):
    original = jvm.libjvm_code()
    lab.trace(jvm, "--pauses-only")
    probed = jvm.libjvm_code()

    instructions = range(0, len(original), 4)
    assert 1 <= sum(original[at:at + 4] != probed[at:at + 4] for at in instructions) <= 2


def test_perf_event_uprobes_give_the_same_pauses(lab, jvm):
    tracer = lab.trace(jvm, "--pauses-only", env={"GCTRACE_ATTACH": "perf"})

    assert "uprobe_multi" not in bpf.link_types(tracer.pid)
    assert_traces_correctly(tracer, jvm)


def test_jvm_without_attach_mechanism_or_perf_data_is_traced(lab):
    jvm = lab.jvm(flags=["-XX:+DisableAttachMechanism", "-XX:-UsePerfData"])
    tracer = lab.trace(jvm)

    assert_traces_correctly(tracer, jvm)

    assert tracer.attach()["collector"] == "G1"


@pytest.mark.parametrize("source", ["symbols", "usdt"])
def test_pause_too_long_for_32_bits_of_nanoseconds(lab, request, source):
    jdk = request.getfixturevalue("notes_only_jdk") if source == "usdt" else jdks.newest()
    log = BlockedLog(lab)
    jvm = lab.jvm(jdk, "Serial", flags=log.flags)
    tracer = lab.trace(jvm)

    with log.holding_a_pause(jvm):
        time.sleep(4.4)
    pairs = assert_traces_correctly(tracer, jvm)

    pause, logged = max(pairs, key=lambda pair: pair[1].duration_ns)
    assert pause["duration_ns"] > 2**32
    assert is_close(pause["duration_ns"], logged.duration_ns)


def test_zgc_pauses_of_microseconds_are_exact(lab):
    jvm = lab.jvm(collector="ZGC")
    tracer = lab.trace(jvm)

    jvm.send("gc 30")
    jvm.exit()
    tracer.wait()

    pairs = assert_matches_log(tracer, jvm, exact=True)
    assert len(pairs) >= 90
    assert min(pause["duration_ns"] for pause, _ in pairs) < 200_000


def test_time_is_when_the_pause_began(lab):
    log = BlockedLog(lab)
    jvm = lab.jvm(collector="Serial", flags=log.flags)
    tracer = lab.trace(jvm)

    before_ns = time.time_ns()
    with log.holding_a_pause(jvm):
        inside_ns = time.time_ns()
        time.sleep(0.3)
    tracer.stop()

    (pause,) = (pause for pause in tracer.pauses() if pause["gc"])
    # gctrace converts from the monotonic clock, and may learn of the pause only at its end.
    slack_ns = 100_000_000
    assert before_ns - slack_ns <= time_ns(pause) <= inside_ns + slack_ns
