"""Histograms live in kernel maps, and do not depend on events reaching the reader."""

import math
import time
from collections import Counter

import pytest

from harness import assert_matches_log, assert_traces_correctly, bpf, jdks, missing, wait_until
from harness.blocked_log import BlockedLog
from harness.oracle import assert_summary_adds_up, exercise
from harness.safepoints import QUIET_FLAGS
from harness.tracer import histograms, pause_count

KIND_PAUSE = 1


def logged_since_attach(tracer, jvm):
    """In the shape of pause records."""
    return [vars(safepoint) for safepoint in jvm.safepoints()[tracer.coverage[jvm].after_attach:]]


def targets_in_hash_maps(tracer):
    """For each target, the names of the maps that hold something of it."""
    found = {}
    for table in bpf.maps(tracer.pid):
        for entry in table.dump() if "hash" in table.type else []:
            first_field = entry["key"]
            while isinstance(first_field, dict):
                first_field = next(iter(first_field.values()))
            found.setdefault(first_field, set()).add(table.name)
    return found


def test_summary_mode_aggregates_in_the_kernel_and_sends_no_events(lab):
    jvm = lab.jvm(collector="Serial", flags=QUIET_FLAGS)
    tracer = lab.trace(jvm, "--summary")

    exercise(jvm)

    logged = logged_since_attach(tracer, jvm)
    counts, sums_ns = Counter(), Counter()
    for entry in bpf.find_map(tracer.pid, "histograms").dump():
        key, value = entry["key"], entry["value"]
        if (key["target"], key["kind"]) == (tracer.attach()["target"], KIND_PAUSE):
            counts[key["label"]] += sum(value["buckets"])
            sums_ns[key["label"]] += value["sum_ns"]
    assert sorted(counts.values()) == sorted(Counter(s["operation"] for s in logged).values())
    assert sums_ns.total() == sum(safepoint["duration_ns"] for safepoint in logged) > 0
    assert bpf.find_map(tracer.pid, "events").bytes_produced() == 0

    tracer.stop()
    assert not tracer.pauses()
    assert_summary_adds_up(tracer.summary(), logged)


def test_percentiles_and_buckets_describe_the_logged_pauses(lab, jvm):
    tracer = lab.trace(jvm)

    logged = [safepoint for _, safepoint in assert_traces_correctly(tracer, jvm)]

    summary = tracer.summary()
    (ttsp,) = histograms(summary, "ttsp").values()
    cases = [(ttsp, [safepoint.ttsp_ns for safepoint in logged])] + [
        (histogram, [s.duration_ns for s in logged if s.operation == operation])
        for operation, histogram in histograms(summary).items()
    ]
    for histogram, values_ns in cases:
        values_ns.sort()
        assert (histogram["sum_ns"], histogram["max_ns"]) == (sum(values_ns), values_ns[-1])
        for field, percent in (("p50_ns", 50), ("p99_ns", 99)):
            true_ns = values_ns[math.ceil(len(values_ns) * percent / 100) - 1]
            # The error bound holds from a microsecond up.
            assert abs(histogram[field] - true_ns) <= (0.04 * true_ns if true_ns >= 1000 else 1000)
        counted = 0
        for upper_ns, count in histogram["buckets"]:
            counted += count
            assert sum(ns < upper_ns for ns in values_ns) <= counted
            assert counted <= sum(ns <= upper_ns for ns in values_ns)
        assert counted == histogram["count"] == len(values_ns)


@pytest.mark.parametrize("threshold", ["500ms", "500", "0.5s", "500000us"])
def test_slower_than_filters_in_the_kernel_and_spares_the_histograms(lab, threshold):
    log = BlockedLog(lab)
    jvm = lab.jvm(collector="Serial", flags=QUIET_FLAGS + log.flags)
    tracer = lab.trace(jvm, "--slower-than", threshold)
    ring = bpf.find_map(tracer.pid, "events")

    jvm.send("dump 20", "gc")
    produced_by_short_pauses = ring.bytes_produced()
    with log.holding_a_pause(jvm):
        time.sleep(0.55)
    assert ring.bytes_produced() > produced_by_short_pauses == 0
    tracer.stop()

    logged = logged_since_attach(tracer, jvm)
    assert [pause["duration_ns"] for pause in tracer.pauses()] == [logged[-1]["duration_ns"]]
    assert_summary_adds_up(tracer.summary(), logged)


def test_stalled_reader_loses_events_but_not_counts_and_holds_nobody_up(lab):
    jvm = lab.jvm(collector="Serial", flags=QUIET_FLAGS)
    tracer = lab.trace(jvm, "--pauses-only")
    tracer.stop_reading()

    # More than the pipe and the ring buffer hold. A target that was held up would never answer.
    jvm.send(*["dump 2000"] * 10)
    tracer.resume_reading()
    jvm.exit()
    tracer.wait()

    summary, logged = tracer.summary(), logged_since_attach(tracer, jvm)
    assert summary["lost"] == summary["lost_by"]["ring_full"] > 0
    assert len(tracer.pauses()) + summary["lost"] == pause_count(summary) == len(logged)
    assert_summary_adds_up(summary, logged)


def test_one_object_serves_two_jdks_and_forgets_the_one_that_exits(lab):
    oldest, newest = jdks.installed()[0], jdks.newest()
    if oldest == newest:
        missing("a second JDK")
    leaving, staying = lab.jvm(oldest, "Parallel"), lab.jvm(newest, "G1")
    tracer = lab.trace([leaving, staying])
    leaving_id, staying_id = (tracer.attach(jvm.pid)["target"] for jvm in (leaving, staying))
    assert leaving_id != staying_id

    exercise(leaving)
    exercise(staying)
    assert [table.name for table in bpf.maps(tracer.pid)].count("histograms") == 1
    before = targets_in_hash_maps(tracer)
    assert "histograms" in before[leaving_id] & before[staying_id]

    leaving.exit()
    tracer.wait_for_records("summary", pid=leaving.pid)
    wait_until(lambda: leaving_id not in targets_in_hash_maps(tracer), "its map entries to go")
    assert "histograms" in targets_in_hash_maps(tracer)[staying_id]

    assert_traces_correctly(tracer, staying)
    assert_matches_log(tracer, leaving)
