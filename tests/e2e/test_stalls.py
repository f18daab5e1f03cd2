"""The threads that waited for memory, and those whose allocation set a collection off."""

import re

import pytest

from harness import gc_run, jdks
from harness.gc_log import Size
from harness.jfr import Recording
from harness.tracer import histograms

HOSTILE_NAME = 'a"\\\x1b[31m\né\x07'


@pytest.mark.parametrize("case", jdks.matrix(["ZGC"], since=11), ids=str)
def test_zgc_stalls_equal_the_log(lab, case):
    # Relocation stalls are logged at this level.
    jvm = gc_run.start(lab, case.jdk, "ZGC", ["-Xlog:gc=debug:stderr"])

    run = gc_run.trace(lab, jvm, "race 4 150")

    lines = re.findall(r" ((?:Allocation|Relocation) Stall) \((.*)\) ([\d.]+)ms", jvm.stderr)
    stalls = run.tracer.records("stall")
    assert len(stalls) == len(lines) > 0, (stalls, re.findall(".* Stall .*", jvm.stderr))

    def of_racers(entries):
        return sorted(entry for entry in entries if entry[1].startswith("racer"))

    logged = of_racers((kind, thread, float(ms) * 1e6) for kind, thread, ms in lines)
    reported = of_racers((s["kind"], s["thread"], s["duration_ns"]) for s in stalls)
    assert logged and [entry[:2] for entry in reported] == [entry[:2] for entry in logged]
    assert [entry[2] for entry in reported] == pytest.approx([e[2] for e in logged], abs=1000)
    counted = histograms(run.tracer.summary(), "stall").values()
    assert sum(h["sum_ns"] for h in counted) == sum(stall["duration_ns"] for stall in stalls)


@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah"], since=17), ids=str)
def test_shenandoah_allocation_failures_equal_the_log(lab, case):
    jvm = gc_run.start(lab, case.jdk, "Shenandoah", gc_run.NO_PACING)

    run = gc_run.trace(lab, jvm, "race 1 100", "fill")

    logged = re.findall(r"Failed to allocate (?:TLAB|Shared), (\d+)([BKM])", jvm.stderr)
    stalls = run.tracer.records("stall")
    assert logged and {stall["kind"] for stall in stalls} == {"Allocation Failure"}
    assert all(stall["thread"] and stall["duration_ns"] > 0 for stall in stalls)
    # The JVM does not log a failure while the collection for another is pending.
    remaining = iter(stalls)
    for count, unit in logged:
        assert any(Size(int(count), unit).admits(stall["bytes"]) for stall in remaining)


@pytest.mark.parametrize("case", jdks.matrix(["Serial", "Parallel", "G1"]), ids=str)
def test_trigger_is_the_racing_thread_with_its_own_size(lab, case):
    # With these regions G1 does not take the arrays for humongous.
    jvm = gc_run.start(lab, case.jdk, case.collector, ["-XX:G1HeapRegionSize=4m", "-Xmx128m"])

    run = gc_run.trace(lab, jvm, "race 8 150")

    causes = ("Allocation Failure", "G1 Evacuation Pause")
    young = [record for record in run.of_kind("young") if record["cause"] in causes]
    assert young and all("trigger_thread" in record for record in young)
    arrays = [record for record in young if record["trigger_bytes"] >> 20 == 1]
    size_of = {f"racer-{index}": (1024 + index) * 1024 for index in range(8)}
    own = [r for r in arrays if r["trigger_bytes"] == size_of.get(r["trigger_thread"])]
    # The others asked for a TLAB, which may have any size. None has another racer's.
    assert own and own == [r for r in arrays if r["trigger_bytes"] in size_of.values()]
    assert not any("trigger_thread" in r for r in run.collections if r["cause"] == "System.gc()")


def test_trigger_is_the_thread_whose_operation_jfr_saw_run(lab):
    recording = Recording(lab, "ExecuteVMOperation", "AllocationRequiringGC")
    jvm = gc_run.start(lab, jdks.newest(), "Serial", ["-Xmn16m", *recording.flags])

    run = gc_run.trace(lab, jvm, "race 8 60")

    requests = {
        (event["gcId"], event["eventThread"]["javaName"], event["size"])
        for event in recording.events("AllocationRequiringGC")
    }
    operations = sorted(recording.events("ExecuteVMOperation"), key=lambda e: e["safepointId"])
    callers = [(event["caller"] or {}).get("javaName") or "" for event in operations]
    first_ids = [pause["gc_ids"][0] for pause in run.tracer.pauses() if "gc_ids" in pause]
    triggers = [
        (record["gc_id"], record["trigger_thread"], record["trigger_bytes"])
        for record in run.collections
        if record["gc_id"] in first_ids and record.get("trigger_thread", "").startswith("racer")
    ]
    assert len(triggers) > 10 and set(triggers) <= requests
    assert [thread for _, thread, _ in triggers] == [n for n in callers if n.startswith("racer")]


@pytest.mark.parametrize("json", [True, False], ids=["json", "text"])
def test_thread_name_with_any_bytes_stays_text(lab, json):
    jvm = gc_run.start(lab, jdks.newest(), "Serial")
    tracer = lab.trace(jvm, "--phases", json=json)

    # The kernel keeps 15 bytes, which cuts the second name inside a character.
    jvm.send(*(f"named {name.encode().hex()} 60" for name in (HOSTILE_NAME, "é" * 20)))
    tracer.stop()

    assert not re.search("[\x00-\x09\x0b-\x1f\udc80-\udcff]", tracer.stdout)
    if json:
        names = {record.get("trigger_thread") for record in tracer.records("collection")}
        assert HOSTILE_NAME in names and any(name.startswith("ééé") for name in names)
    else:
        assert re.search(r'triggered by thread "a.*\[31m.*é.*" allocating', tracer.stdout)
