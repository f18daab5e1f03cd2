"""Evacuation figures equal JFR's events or, where the JVM has no such event, its log."""

import pytest

from harness import gc_run, jdks
from harness.environment import FULL_MATRIX
from harness.gc_log import Size
from harness.jfr import Recording

G1_FIELDS = {
    "cset_regions": "cSetRegions",
    "cset_used_before": "cSetUsedBefore",
    "cset_used_after": "cSetUsedAfter",
    "bytes_copied": "bytesCopied",
    "regions_freed": "regionsFreed",
}
SHENANDOAH_FIELDS = {
    "cset_regions": "cSetRegions",
    "cset_used_before": "cSetUsedBefore",
    "cset_used_after": "cSetUsedAfter",
    "collected_old": "collectedOld",
    "collected_promoted": "collectedPromoted",
    "collected_young": "collectedYoung",
    "regions_promoted_humongous": "regionsPromotedHumongous",
    "regions_promoted_regular": "regionsPromotedRegular",
    "regular_promoted_garbage": "regularPromotedGarbage",
    "regular_promoted_free": "regularPromotedFree",
    "free_regions": "freeRegions",
    "regions_immediate": "regionsImmediate",
    "immediate_bytes": "immediateBytes",
}
COMMON_EVENTS = ("GarbageCollection", "GCHeapSummary")


def reported_evacuation(run):
    return {r["gc_id"]: r["evacuation"] for r in run.collections if "evacuation" in r}


def recorded_evacuation(run, events, fields):
    return {
        event["gcId"]: {ours: event[theirs] for ours, theirs in fields.items()}
        for event in events
        if event["gcId"] in run.ids
    }


def assert_cause_and_heap_equal_jfr(run, recording):
    causes = {(event["gcId"], event["cause"]) for event in recording.events("GarbageCollection")}
    heaps = {(e["gcId"], e["when"], e["heapUsed"]) for e in recording.events("GCHeapSummary")}
    for record in run.collections:
        assert (record["gc_id"], record["cause"]) in causes
        assert (record["gc_id"], "Before GC", record["heap_before"]) in heaps
        assert (record["gc_id"], "After GC", record["heap_after"]) in heaps


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_g1_evacuation_and_its_failures_equal_jfr(lab, case):
    recording = Recording(lab, *COMMON_EVENTS, "EvacuationInformation", "EvacuationFailed")
    jvm = gc_run.start(lab, case.jdk, "G1", recording.flags)

    run = gc_run.trace(lab, jvm, "churn 100 8", "fill", "churn 150 44", "churn 1 1")

    expected = recorded_evacuation(run, recording.events("EvacuationInformation"), G1_FIELDS)
    unit_bytes = 8 if case.major == 8 else 1  # there JFR passes words off as bytes
    for gc_id, fields in expected.items():
        events = recording.events("EvacuationFailed")
        failures = [event["evacuationFailed"] for event in events if event["gcId"] == gc_id]
        fields["failed_objects"] = sum(failure["objectCount"] for failure in failures)
        fields["failed_bytes"] = sum(failure["totalSize"] for failure in failures) * unit_bytes
    assert reported_evacuation(run) == expected
    assert any(fields["failed_objects"] for fields in expected.values())
    assert_cause_and_heap_equal_jfr(run, recording)
    gc_run.assert_matches_gc_log(run)


@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah"], since=25), ids=str)
def test_generational_shenandoah_evacuation_equals_jfr(lab, case):
    recording = Recording(lab, *COMMON_EVENTS, "ShenandoahEvacuationInformation")
    flags = [*gc_run.GENERATIONAL_SHENANDOAH, *recording.flags, "-Xmx128m"]
    jvm = gc_run.start(lab, case.jdk, "Shenandoah", flags)

    run = gc_run.trace(lab, jvm, "churn 600 24", "large 40 1024", "gc", "churn 600 40")

    events = recording.events("ShenandoahEvacuationInformation")
    expected = recorded_evacuation(run, events, SHENANDOAH_FIELDS)
    assert len(expected) >= 5 and reported_evacuation(run) == expected
    assert_cause_and_heap_equal_jfr(run, recording)
    gc_run.assert_matches_gc_log(run)


@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah"], since=17), ids=str)
def test_shenandoah_collection_set_equals_the_log(lab, case):
    jvm = gc_run.start(lab, case.jdk, "Shenandoah", gc_run.NO_PACING)

    run = gc_run.trace(lab, jvm, "churn 400 16", "fill", "churn 100 8")

    for record, logged in run.pairs:
        choices = logged.find(r"Collectable.* CSet: (\d+)([BKM]) \(\d+%\)(?:, (\d+) regions)?")
        assert len(choices) == ("evacuation" in record), (record, logged.lines)
        for garbage, unit, regions in (choice.groups() for choice in choices):
            cset = record["evacuation"]
            garbage_bytes = cset["cset_used_before"] - cset["cset_used_after"]
            assert Size(int(garbage), unit).admits(garbage_bytes), (record, logged.lines)
            assert regions is None or int(regions) == cset["cset_regions"]
    assert any(cset["cset_regions"] for cset in reported_evacuation(run).values())


Z_CASES = [(case, []) for case in jdks.matrix(["ZGC"], since=11)]
if FULL_MATRIX:
    Z_CASES.append((jdks.Case(21, "ZGC"), ["-XX:+ZGenerational"]))


@pytest.mark.parametrize("case, flags", Z_CASES, ids=str)
def test_zgc_relocation_set_equals_the_log(lab, case, flags):
    # JDK 11 takes 32 MB pages for the large arrays, and can run out of a smaller heap.
    jvm = gc_run.start(lab, case.jdk, "ZGC", ["-Xmx256m", *flags])

    run = gc_run.trace(lab, jvm, "churn 300 24", "large 20 3072", "gc", "churn 100 24")

    for record, logged in run.pairs:
        cset = record["evacuation"]
        if logged.find("Relocation: Incomplete"):  # JDK 11 then logs no size
            continue
        rows = logged.find(
            r"Pages: +\d+ +(?P<selected>\d+) +\d+ +\d+M +(?P<empty>\d+)M +(?P<moved>\d+)M"
        ) or logged.find(r"Empty: (?P<empty>\d+)M, Relocated: (?P<moved>\d+)M")
        rows = [row.groupdict() for row in rows or logged.find(r"(?P<moved>\d+)M relocated")]
        if not rows:  # a generation without a page to relocate has no table
            assert cset == {"cset_regions": 0, "immediate_bytes": 0, "bytes_copied": 0}
            continue
        sums = {column: sum(int(row[column]) for row in rows) for column in rows[0]}
        # Each row is rounded down to a megabyte.
        assert sums["moved"] <= cset["bytes_copied"] >> 20 < sums["moved"] + len(rows)
        assert "empty" not in sums or cset["immediate_bytes"] == sums["empty"] << 20
        assert "selected" not in sums or cset["cset_regions"] == sums["selected"]
    assert any(cset["bytes_copied"] > 1 << 20 for cset in reported_evacuation(run).values())


def test_zgc_cause_and_heap_equal_jfr(lab):
    recording = Recording(lab, *COMMON_EVENTS)
    jvm = gc_run.start(lab, jdks.newest(), "ZGC", ["-Xmx128m", *recording.flags])

    assert_cause_and_heap_equal_jfr(gc_run.trace(lab, jvm, "churn 400 8"), recording)
