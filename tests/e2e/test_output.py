"""What gctrace prints, and the options that shape it."""

import re
import signal

import pytest

from harness import BUILD, GCTRACE, assert_traces_correctly, jdks
from harness.namespaces import PidNamespace, innermost_pid
from harness.tracer import pause_count, time_ns

ESCAPE = "\x1b["
DURATION = r"\d+(?:\.\d+)?(?:ns|us|ms|s)\b"


def test_text_has_a_header_a_line_per_pause_and_a_summary(lab):
    jvm = lab.jvm(collector="Serial")
    tracer = lab.trace(jvm, json=False)

    jvm.send("dump 3", "gc")
    tracer.wait_for_line("ThreadDump")
    jvm.exit()
    tracer.wait()

    header = tracer.lines[0]
    assert header.startswith(f"pid {jvm.pid} ")
    assert jvm.jdk.java_version in header and "Serial" in header
    pauses = [line for line in tracer.lines if re.match(r"\d\d:\d\d:\d\d\.\d{3} ", line)]
    assert len(pauses) == len(jvm.safepoints()) - tracer.coverage[jvm].after_attach
    assert sum("ThreadDump" in line for line in pauses) == 3
    assert all(len(re.findall(DURATION, line)) >= 2 for line in pauses)

    summary = "\n".join(tracer.lines[tracer.lines.index(pauses[-1]) + 1:])
    assert re.search(rf"traced, stopped .*%.*\b{len(pauses)} pauses, .*, 0 lost", summary)
    assert re.search(r"(?i)count +.*p50 +p99 +max", summary)
    assert re.search(rf"ThreadDump +3( +{DURATION}){{3}}", summary)
    bars = re.findall(rf"{DURATION} - {DURATION} +(\d+) +#", summary)
    assert sum(map(int, bars)) == len(pauses)


def test_json_records_have_the_common_fields_and_pauses_are_in_order(lab, jvm):
    tracer = lab.trace(jvm)

    assert_traces_correctly(tracer, jvm)

    attach = tracer.records()[0]
    assert (attach["type"], attach["schema"]) == ("attach", 1)
    for record in tracer.records():
        assert (record["pid"], record["target"]) == (jvm.pid, attach["target"])
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}Z", record["time"])
        assert None not in record.values()
    times_ns = [time_ns(pause) for pause in tracer.pauses()]
    assert times_ns == sorted(times_ns)
    assert 0 < tracer.summary()["stopped_ns"] < tracer.summary()["traced_ns"]


def test_a_pause_is_printed_without_waiting_for_more(lab, jvm):
    tracer = lab.trace(jvm)

    jvm.send("dump")

    tracer.wait_for_line("ThreadDump")


@pytest.mark.parametrize("duration", ["300ms", "0.3"])
def test_duration_ends_the_trace(lab, jvm, duration):
    tracer = lab.run("--json", "-p", jvm.pid, "-d", duration)

    assert tracer.summary()["traced_ns"] >= 300_000_000
    assert tracer.records("detach")[0]["reason"] == "stopped"
    jvm.exit()


def test_interval_prints_cumulative_summaries(lab, jvm):
    tracer = lab.trace(jvm, "--summary", "-i", "50ms")

    for total in (5, 10):
        jvm.send("dump 5")
        tracer.wait_for(
            lambda: any(pause_count(summary) >= total for summary in tracer.records("summary")),
            f"a summary of {total} pauses",
        )
    tracer.stop()

    *interim, final = summaries = tracer.records("summary")
    assert len(interim) >= 2 and not any(summary.get("final") for summary in interim)
    assert final["final"] is True
    for field in (pause_count, lambda summary: summary["traced_ns"]):
        assert [field(summary) for summary in summaries] == sorted(map(field, summaries))


@pytest.mark.parametrize(
    "terminal, env, coloured",
    [(True, {}, True), (True, {"NO_COLOR": "1"}, False), (False, {}, False)],
    ids=["terminal", "NO_COLOR", "pipe"],
)
def test_colour_only_on_a_terminal(lab, jvm, terminal, env, coloured):
    tracer = lab.trace(jvm, json=False, terminal=terminal, env={"TERM": "xterm", **env})

    jvm.send("gc", "dump")
    tracer.stop()

    assert "ThreadDump" in tracer.stdout
    assert (ESCAPE in tracer.stdout) == coloured


@pytest.mark.parametrize("json", [False, True], ids=["text", "json"])
def test_closed_pipe_ends_it_quietly(lab, jvm, json):
    tracer = lab.trace(jvm, json=json)
    messages = tracer.stderr

    tracer.close_stdout()
    jvm.send("gc")

    assert tracer.wait(status=None) in (0, -signal.SIGPIPE)
    assert tracer.stderr == messages
    jvm.exit()


def test_help_lists_the_options_with_examples(lab):
    text = lab.run("--help").stdout

    for option in ("--duration", "--interval", "--summary", "--slower-than", "--json"):
        assert option in text
    assert "--pauses-only" in text and "list" in text
    assert re.search(r"(?is)examples.*gctrace -p", text)


def test_version(lab):
    assert re.match(r"gctrace \d+\.\d+\.\d+", lab.run("--version").stdout)


def test_names_come_from_the_shared_library(lab):
    ldd = lab.start("ldd", GCTRACE)
    ldd.wait()

    assert f"{BUILD}/libgctranslate.so" in ldd.stdout


def test_list_shows_the_jvms_and_nothing_else(lab):
    namespace = PidNamespace(lab)
    jvms = [
        lab.jvm(jdks.installed()[0], "Parallel", prefix=namespace.prefix),
        lab.jvm(jdks.newest(), "G1", prefix=namespace.prefix),
    ]

    records = lab.run("list", "--json", prefix=namespace.prefix).records("process")
    lines = lab.run("list", prefix=namespace.prefix).lines

    by_pid = {record["pid"]: record for record in records}
    assert len(records) == len(jvms)
    for jvm in jvms:
        record = by_pid[innermost_pid(jvm.pid)]
        assert (record["runtime"], record["collector"]) == ("hotspot", jvm.collector)
        assert record["version"].startswith((jvm.jdk.vm_version, jvm.jdk.java_version))
        assert "Driven" in record["command"]
        assert any(re.match(rf" *{record['pid']} .*{jvm.collector}", line) for line in lines)
