"""Evacuation figures equal JFR's events or, where the JVM has no such event, its log."""

import re
import subprocess

import pytest

from harness import elf, gc_run, jdks
from harness.environment import FULL_MATRIX
from harness.gc_log import Size
from harness.jfr import Recording
from harness.tracer import unavailable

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
    "free_regions": "freeRegions",
    "regions_immediate": "regionsImmediate",
    "immediate_bytes": "immediateBytes",
}
PROMOTION_FIELDS = {
    "collected_old": "collectedOld",
    "collected_promoted": "collectedPromoted",
    "collected_young": "collectedYoung",
    "regions_promoted_humongous": "regionsPromotedHumongous",
    "regions_promoted_regular": "regionsPromotedRegular",
    "regular_promoted_garbage": "regularPromotedGarbage",
    "regular_promoted_free": "regularPromotedFree",
}
SHENANDOAH_EVENTS = ("ShenandoahEvacuationInformation", "ShenandoahPromotionInformation")
# From this JDK on, every mode records its evacuation, and promotion is an event of its own.
SPLIT_RECORD_SINCE = 27
SHENANDOAH_REGION_BYTES = 256 << 10  # in a heap this small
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
    recording = Recording(lab, *COMMON_EVENTS, *SHENANDOAH_EVENTS)
    early_tenure = ["-XX:ShenandoahGenerationalMaxTenuringAge=2"]
    flags = [*gc_run.GENERATIONAL_SHENANDOAH, *early_tenure, *recording.flags, "-Xmx128m"]
    jvm = gc_run.start(lab, case.jdk, "Shenandoah", flags)

    # What is kept while only garbage is made grows old in full regions, which are promoted in
    # place. So is the array that holds it, which is humongous.
    ageing = ("churn 60 70", "large 1500 64", "large 3000 200")
    run = gc_run.trace(lab, jvm, *ageing, "churn 600 24", "large 40 1024", "gc", "churn 600 40")

    events, promotions = map(recording.events, SHENANDOAH_EVENTS)
    if case.major < SPLIT_RECORD_SINCE:
        promotions = events
    expected = recorded_evacuation(run, events, SHENANDOAH_FIELDS)
    for gc_id, fields in recorded_evacuation(run, promotions, PROMOTION_FIELDS).items():
        expected[gc_id] |= fields
    assert len(expected) >= 5 and reported_evacuation(run) == expected
    in_place = ("regions_promoted_regular", "regular_promoted_garbage")
    for field in ("collected_young", "collected_promoted", "immediate_bytes", *in_place):
        assert any(fields.get(field) for fields in expected.values()), field
    assert_cause_and_heap_equal_jfr(run, recording)
    gc_run.assert_matches_gc_log(run)


@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah"], since=SPLIT_RECORD_SINCE), ids=str)
def test_default_shenandoah_evacuation_equals_jfr(lab, case):
    recording = Recording(lab, *COMMON_EVENTS, *SHENANDOAH_EVENTS)
    jvm = gc_run.start(lab, case.jdk, "Shenandoah", recording.flags)

    run = gc_run.trace(lab, jvm, "churn 400 16", "large 100 1024")

    expected = recorded_evacuation(run, recording.events(SHENANDOAH_EVENTS[0]), SHENANDOAH_FIELDS)
    assert len(expected) >= 5 and reported_evacuation(run) == expected
    assert_cause_and_heap_equal_jfr(run, recording)


def assert_choice_equals_the_log(record, logged):
    """JDK 17 and 21 log no counts of regions."""
    size = r"(\d+)([BKM]) \(\d+%\)(?:, (\d+) regions)?"
    choices = logged.find(rf"Collectable.* Immediate: {size}, CSet: {size}")
    assert len(choices) == ("evacuation" in record), (record, logged.lines)
    for choice in choices:
        ours = record["evacuation"]
        immediate = ours["immediate_bytes"], ours["regions_immediate"]
        cset = ours["cset_used_before"] - ours["cset_used_after"], ours["cset_regions"]
        for (garbage_bytes, regions), (count, unit, logged_regions) in (
            (immediate, choice.groups()[:3]),
            (cset, choice.groups()[3:]),
        ):
            assert Size(int(count), unit).admits(garbage_bytes), (record, logged.lines)
            assert logged_regions is None or int(logged_regions) == regions


def free_regions_in_the_log(record, logged):
    """The adaptive heuristics log the empty regions and the immediate garbage as one sum."""
    (free,) = logged.find(r"Adaptive CSet Selection.* Actual Free: (\d+)K")
    free_bytes = (int(free[1]) << 10) - record["evacuation"]["immediate_bytes"]
    return round(free_bytes / SHENANDOAH_REGION_BYTES)


SHENANDOAH_SETTINGS = {
    "default": [],
    # Then no cycle skips its evacuation, and so each logs what is free.
    "always-evacuating": ["-XX:ShenandoahImmediateThreshold=100"],
    "passive": ["-XX:+UnlockDiagnosticVMOptions", "-XX:ShenandoahGCMode=passive"],
}


@pytest.mark.parametrize("setting", SHENANDOAH_SETTINGS)
@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah"], since=17), ids=str)
def test_shenandoah_evacuation_equals_the_log(lab, case, setting):
    flags = [*gc_run.NO_PACING, *SHENANDOAH_SETTINGS[setting]]
    jvm = gc_run.start(lab, case.jdk, "Shenandoah", flags)

    run = gc_run.trace(lab, jvm, "churn 400 16", "large 200 600", "race 2 60", "fill", "churn 99 8")

    for record, logged in run.pairs:
        assert_choice_equals_the_log(record, logged)
    for field in SHENANDOAH_FIELDS:
        assert any(fields[field] for fields in reported_evacuation(run).values()), field
    with_free = [pair for pair in run.pairs if pair[1].find("Adaptive CSet Selection")]
    assert len(with_free) >= 5 or setting == "passive"
    for record, logged in with_free:
        assert record["evacuation"]["free_regions"] == free_regions_in_the_log(record, logged)


@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah"], since=25), ids=str)
def test_shenandoah_record_with_another_signature_is_not_read(lab, case):
    jdk = case.jdk.copy(lab.directory / "jdk")
    symbols = subprocess.run(["nm", jdk.libjvm], capture_output=True, text=True).stdout
    (name,) = re.findall(r" (_ZN16ShenandoahTracer22report_evacuation_info\w+)$", symbols, re.M)
    elf.objcopy(f"--redefine-sym={name}={name}b", jdk.libjvm)
    jvm = gc_run.start(lab, jdk, "Shenandoah", gc_run.GENERATIONAL_SHENANDOAH)

    run = gc_run.trace(lab, jvm, "churn 100 8")

    assert "evacuation" in unavailable(run.tracer.attach())
    assert run.collections and not reported_evacuation(run)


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
