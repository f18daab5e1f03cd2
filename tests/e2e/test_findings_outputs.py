"""The findings are the same wherever they are shown, and rest on what the runtime itself says."""

import json
import os
import re
import signal
import time

import pytest

from harness import findings, jdks, saved_logs
from harness.cgroups import Cgroup
from harness.disk import Disk
from harness.incidents.scene import incident_jvm
from harness.serve import Server
from harness.text import UNWRAPPED, unwrapped

MIB = 1 << 20
# The fields that a log of schema 1 had from the start.
OLD_FIELDS = {
    kind: {key for record in saved_logs.load() if record["type"] == kind for key in record}
    for kind in ("attach", "pause", "collection", "detach", "summary")
}


def filling_jvm(lab, flags=(), prefix=()):
    return incident_jvm(lab, 21, "Serial", flags, "hoard=70", prefix)


def reported(lab, records, *options):
    log = saved_logs.save(lab.directory / "gc.jsonl", records)
    return json.loads(saved_logs.report("--json", *options, log)[0].splitlines()[-1])


def test_every_output_has_the_same_finding(lab):
    jvm = filling_jvm(lab)
    events, counts = lab.trace(jvm), lab.trace(jvm, "--summary")
    server = Server(lab, "-p", jvm.pid)
    server.wait_until_tracing(jvm)
    assert server.total("finding") == 0
    jvm.write_line("go")
    for tracer in (events, counts):
        assert tracer.wait_for_records("finding")[0]["id"] == "heap_full"
    server.wait_for_total(1, "finding", id="heap_full", severity="critical")
    server.wait_for_message(r"CRITICAL The heap is full \(heap_full\)")
    (target,) = server.state()["targets"]
    assert "The heap is full" in server.ctl("status").stdout
    events.stop()
    counts.stop()

    records = events.records()
    summaries = [events.summary(), counts.summary(), target]
    summaries += [reported(lab, records), reported(lab, records, "--rebuild")]
    summaries += [reported(lab, [record for record in records if record["type"] != "summary"])]
    firsts = [summary["findings"][0] for summary in summaries]
    assert {(f["id"], f["severity"], f["remedy"]) for f in firsts} == {
        ("heap_full", "critical", events.summary()["advice"])
    }
    assert reported(lab, records)["findings"] == events.summary()["findings"]


@pytest.mark.parametrize(
    "finding,collector,behaviours",
    [("heap_full", "Serial", "hoard=70"), ("explicit_gc", "G1", "live=20 gc=50")],
)
def test_a_log_with_only_the_oldest_fields_is_diagnosed(lab, finding, collector, behaviours):
    jvm = incident_jvm(lab, 21, collector, (), behaviours)
    tracer = lab.trace(jvm)
    jvm.write_line("go")
    tracer.wait_for(lambda: sum(p["duration_ns"] for p in tracer.pauses()) > 1e9, "a second of GC")
    tracer.stop()

    old = [
        {key: value for key, value in record.items() if key in OLD_FIELDS[record["type"]]}
        for record in tracer.records()
        if record["type"] in OLD_FIELDS
    ]
    summary = reported(lab, old)
    assert finding in findings.warnings(summary)
    for name in ("first_touch", "late_thread", "blocked_write", "stopped"):
        assert "may not have measured it" in findings.unchecked(summary)[name]


def test_events_alone_do_not_rule_out_a_stop_outside_pauses(lab, jvm):
    tracer = lab.trace(jvm)
    jvm.send("allocate 20")
    tracer.stop()

    events = [record for record in tracer.records() if record["type"] != "summary"]
    assert "only in a saved summary" in findings.unchecked(reported(lab, events))["stopped"]
    assert "stopped" not in findings.unchecked(reported(lab, tracer.records(), "--rebuild"))


def test_the_kept_log_is_diagnosed():
    summary = json.loads(saved_logs.report("--json", saved_logs.SCHEMA_1)[0].splitlines()[-1])

    assert "cgroup /service" in findings.by_id(summary, "cpu_quota")["remedy"]


def test_text_tells_a_critical_finding_at_once_and_leads_the_summary_with_it(lab):
    jvm = filling_jvm(lab)
    tracer = lab.trace(jvm, "--slower-than=1m", json=False)
    jvm.write_line("go")
    tracer.wait_for_line("CRITICAL  The heap is full (heap_full")
    time.sleep(2)  # for further looks, which must not tell of it again
    tracer.stop()

    live, final = (at for at, line in enumerate(tracer.lines) if "The heap is full" in line)
    tables = next(at for at, line in enumerate(tracer.lines) if line.startswith("PAUSE "))
    assert live < final < tables


def test_without_findings_it_says_so_and_what_it_could_not_check(lab, jvm):
    tracer = lab.trace(jvm, "--no-why", json=False)
    jvm.send("allocate 20")
    tracer.stop()

    text = unwrapped(tracer.stdout)
    assert "No findings among those that could be checked." in tracer.lines
    assert "not checked: heap_full, leak (no collection has covered the old" in text
    assert re.search(r"not checked: .*cpu_quota, neighbour.* \(--no-why", text)


def test_a_heap_that_its_container_cannot_hold_is_not_advised(lab):
    group = Cgroup(lab, "memory")
    group.limit_memory(200 * MIB)
    jvm = filling_jvm(lab, prefix=group.prefix)
    tracer = lab.trace(jvm)
    jvm.write_line("go")

    remedy = tracer.wait_for_records("finding")[0]["remedy"]
    assert f"would not fit: cgroup {group.name} allows only 200M" in remedy
    assert "-Xmx" not in remedy


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_the_flags_are_those_that_the_jvm_prints(lab, case):
    chosen = ["-XX:+DisableExplicitGC", "-XX:G1HeapRegionSize=2m", "-XX:MaxTenuringThreshold=3"]
    jvm = lab.jvm(case.jdk, flags=[*chosen, "-XX:+PrintFlagsFinal"])
    output = jvm.stdout + jvm.stderr
    printed = dict(re.findall(r"^ *\S+ (\w+) +:?= (\S+)", output, re.MULTILINE))
    flags = {flag["name"]: flag for flag in lab.trace(jvm).attach()["flags"]}

    assert len(flags) > 12
    for name, flag in flags.items():
        value = int({"true": "1", "false": "0"}.get(printed[name], printed[name]))
        assert flag.get("value") == (value if 0 <= value < 1 << 62 else None), name
    assert all(flags[re.search(r"-XX:\+?(\w+)", word)[1]].get("chosen") for word in chosen)
    assert not flags["AlwaysPreTouch"].get("chosen")


def test_a_fast_leak_shows_within_ten_old_collections(lab):
    jvm = lab.jvm(flags=["-Xmx256m"])
    few, enough = lab.trace(jvm), lab.trace(jvm)
    jvm.send(*["retain 5", "gc"] * 3)
    few.stop()
    jvm.send(*["retain 5", "gc"] * 7)
    enough.stop()

    assert "5 old collections, and there are 3" in findings.unchecked(few.summary())["leak"]
    assert "leak" in findings.warnings(enough.summary())


def test_a_heap_that_climbs_between_old_collections_is_no_leak(lab):
    jvm = incident_jvm(lab, 21, "Serial", ["-Xmx64m", "-Xmn4m"], "queue=6")
    tracer = lab.trace(jvm)
    jvm.write_line("go")

    def old_collections():
        return sum("live_bytes" in collection for collection in tracer.records("collection"))

    tracer.wait_for(lambda: old_collections() >= 10, "ten old collections")
    tracer.stop()
    assert "leak" not in [*findings.ids(tracer.summary()), *findings.unchecked(tracer.summary())]


@pytest.mark.undisturbed
def test_the_kernels_time_in_a_pause_is_the_system_time_that_the_jvm_logs(lab):
    flags = ["-Xms2g", "-Xmx2g", "-Xmn1200m", "-Xlog:gc+cpu:stderr"]
    jvm = lab.jvm(collector="Serial", flags=flags)
    jvm.send("retain 600")
    tracer, text = lab.trace(jvm), lab.trace(jvm, json=False, columns=UNWRAPPED)
    jvm.send("gc")
    tracer.stop()

    (pause,) = (pause for pause in tracer.pauses() if pause["gc"])
    logged_s = float(re.findall(r"Sys=([\d.]+)s", jvm.stderr)[-1])
    assert sum(pause["kernel_ns"].values()) / 1e9 == pytest.approx(logged_s, rel=0.1, abs=0.02)
    assert pause["kernel_ns"]["first_touch"] / 1e9 > logged_s / 2 > 0.02
    assert "in the kernel: first touch of fresh pages" in text.wait_for_line("in the kernel")


def test_a_process_that_is_still_stopped_at_the_end_does_not_look_well(lab, jvm):
    tracer = lab.trace(jvm)
    began_ns = time.monotonic_ns()
    os.kill(jvm.pid, signal.SIGSTOP)
    assert tracer.wait_for_records("finding")[0]["id"] == "stopped"
    tracer.stop()

    assert 1e9 <= findings.by_id(tracer.summary(), "stopped")["cost_ns"]
    assert findings.by_id(tracer.summary(), "stopped")["cost_ns"] < time.monotonic_ns() - began_ns


def test_a_write_that_is_still_blocked_at_the_end_names_its_file(lab):
    disk = Disk(lab)
    log = disk.path / "gc.log"
    jvm = lab.jvm(collector="ZGC", flags=[f"-Xlog:gc*:file={log}"])
    tracer = lab.trace(jvm)
    with disk.frozen():
        jvm.begin("gc")
        tracer.wait_for_records("finding")
        tracer.stop()

    assert findings.ids(tracer.summary())[0] == "blocked_write"
    assert str(log) in tracer.summary()["advice"]
