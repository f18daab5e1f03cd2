"""When each phase began: against the JVM's log with timestamps, and against the pause records."""

import collections
import json
import re
import statistics
import time

import pytest
from harness import BUILD, gc_run, jdks, runtimes
from harness.tracer import time_ns

# A line that ends a phase, with the reading of CLOCK_MONOTONIC at which it was written.
TIMED_LINE = re.compile(r"^\[(\d+)ns\] GC\((\d+)\) +(.*?):? (?:\d+M->\S+ )?([\d.]+)ms$", re.M)
CLOCK_OFFSET_S = 100_000
IN_TIME_NAMESPACE = ["unshare", "--time", f"--monotonic={CLOCK_OFFSET_S}"]

# A JDK's major version or None for the newest, its collector, flags, and a command prefix.
JVMS = {
    "Serial": (None, "Serial", [], []),
    "Parallel": (None, "Parallel", [], []),
    "G1": (None, "G1", ["-XX:+ExplicitGCInvokesConcurrent"], []),
    "Shenandoah": (None, "Shenandoah", [], []),
    "generational-Shenandoah": (25, "Shenandoah", gc_run.GENERATIONAL_SHENANDOAH, []),
    "generational-ZGC": (25, "ZGC", [], []),
    "ZGC-in-a-time-namespace": (17, "ZGC", [], IN_TIME_NAMESPACE),
}


def span(record):
    return time_ns(record), time_ns(record) + record["duration_ns"]


def phase_span(collection, phase):
    start_ns = time_ns(collection) + phase["offset_ns"]
    return start_ns, start_ns + phase["duration_ns"]


def within(inner, outer):
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def pause_spans(tracer, collection):
    return [span(p) for p in tracer.pauses() if collection["gc_id"] in p.get("gc_ids", [])]


def errors_of_starts_ns(records, log, wall_clock_lead_ns):
    """For each top-level phase that the log times, how far its start is from the log's."""
    logged = collections.defaultdict(list)
    for written_ns, gc_id, name, ms in TIMED_LINE.findall(log):
        start_ns = int(written_ns) - round(float(ms) * 1e6)
        logged[int(gc_id), name].append(start_ns + wall_clock_lead_ns)
    return [
        abs(phase_span(record, phase)[0] - logged[key].pop(0))
        for record in records
        for phase in record.get("phases", [])
        if phase["level"] == 0 and "offset_ns" in phase
        if logged[key := (record["gc_id"], phase["name"])]
    ]


@pytest.mark.parametrize("name", JVMS)
def test_starts_equal_the_log_and_are_on_the_clock_of_the_pauses(lab, name):
    major, collector, flags, prefix = JVMS[name]
    log = lab.directory / "gc.log"
    logging = f"-Xlog:gc,gc+phases,gc+marking:file={log}:timenanos"
    jdk = jdks.by_major(major) if major else None
    jvm = lab.jvm(jdk, collector, workload="Pressure", flags=[logging, *flags], prefix=prefix)
    tracer = lab.trace(jvm)
    jvm.send("churn 100 8", *["gc"] * 5)
    jvm.exit()
    tracer.wait()
    records = [record for record in tracer.records("collection") if not record.get("partial")]

    lead_ns = time.time_ns() - time.monotonic_ns() - (CLOCK_OFFSET_S * 10**9 if prefix else 0)
    errors_ns = errors_of_starts_ns(records, log.read_text(), lead_ns)
    # A line is written a little after its phase ends, or much later if the thread loses its CPU.
    assert len(errors_ns) >= 15 and statistics.quantiles(errors_ns)[-1] < gc_run.CLOSE_NS

    for record in records:
        phases, pauses = record.get("phases", []), pause_spans(tracer, record)
        if collector == "G1" and record["kind"] in ("young", "mixed"):
            # Its table has lengths alone. Only the parts of reference processing are in a timer.
            assert not any("offset_ns" in p for p in phases if p["level"] < 2 or "workers" in p)
            phases = [phase for phase in phases if "offset_ns" in phase]
        for phase in phases:
            assert within(phase_span(record, phase), span(record)), phase
            if not phase["concurrent"]:
                assert any(within(phase_span(record, phase), pause) for pause in pauses), phase
        if not record["concurrent"] and collector != "Shenandoah":
            assert within(span(record), *pauses)


def test_gos_phases_are_its_two_pauses_and_the_time_between(lab):
    tracer = runtimes.trace_through(lab, runtimes.start(lab, runtimes.go()), "collect 5")

    assert len(tracer.records("collection")) >= 5
    for cycle in tracer.records("collection"):
        first, *_, last = pause_spans(tracer, cycle)
        spans = [phase_span(cycle, phase) for phase in cycle["phases"]]
        assert spans == [first, (first[1], last[0]), last]


def test_a_phase_of_ruby_has_a_start_only_if_it_ran_in_one_piece(lab):
    program = runtimes.start(lab, runtimes.ruby())
    tracer = runtimes.trace_through(lab, program, "keep 100000", "churn 300")

    seen = collections.Counter()
    for collection in tracer.records("collection"):
        pauses = pause_spans(tracer, collection)
        _, sweep = collection["phases"]
        if len(pauses) > 2:
            assert "offset_ns" not in sweep
        for phase in collection["phases"]:
            seen["offset_ns" in phase] += 1
            if "offset_ns" in phase:
                assert any(within(phase_span(collection, phase), pause) for pause in pauses)
    assert seen[True] and seen[False]


def test_a_providers_phases_begin_between_its_own_clock_readings(lab):
    example = lab.start(BUILD / "gctrace-example")
    example.wait_for(lambda: example.lines, "its first line")
    tracer = lab.trace(example.popen.pid)
    example.write_line("")
    (collection,) = tracer.wait_for(lambda: tracer.records("collection"), "its collection")
    example.wait_for(lambda: '"collection"' in example.stdout, "its account")

    begins = [entry for entry in map(json.loads, example.lines) if entry["event"] == "phase_begin"]
    first, *later = zip(collection["phases"], begins, strict=True)
    assert later and 0 < first[0]["offset_ns"] < collection["duration_ns"]
    for phase, begin in later:
        since_first_ns = phase["offset_ns"] - first[0]["offset_ns"]
        assert begin["before_ns"] - first[1]["after_ns"] <= since_first_ns
        assert since_first_ns <= begin["after_ns"] - first[1]["before_ns"]
