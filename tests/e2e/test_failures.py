"""Collections that run out of room, and CMS, whose failures are its best known trouble."""

import collections
import re

import pytest
from harness import detail_log, gc_run, jdks
from harness.process import wait_until
from harness.text import UNWRAPPED
from test_collections import assert_has_documented_features

CMS = [jdks.Case(8, "CMS"), jdks.Case(11, "CMS")]
EAGER_CYCLES = ["-XX:CMSInitiatingOccupancyFraction=25", "-XX:+UseCMSInitiatingOccupancyOnly"]


def run_with_details(lab, case, flags, *commands):
    details = detail_log.flags(case.major, "gc+promotion", "gc=debug")
    jvm = gc_run.start(lab, case.jdk, case.collector, [*details, *flags])
    run = gc_run.trace(lab, jvm, *commands)
    assert run.tracer.summary()["lost"] == 0, run.tracer.summary()["lost_by"]
    return run, detail_log.by_id(jvm.stderr)


def failures(run, kind):
    records = [record for record in run.tracer.records("collection") if "failure" in record]
    counted = {row["kind"]: row["count"] for row in run.tracer.summary()["failures"]}
    assert counted == collections.Counter(record["failure"] for record in records)
    return [record for record in records if record["failure"] == kind]


def ids_with(pattern, texts):
    return sorted(gc_id for gc_id, text in texts.items() if re.search(pattern, text))


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_g1_evacuation_fails_where_the_log_says_so(lab, case):
    run, texts = run_with_details(lab, case, [], "churn 40 8", "fill", "churn 40 8", "fill")

    failed = failures(run, "evacuation failed")
    logged = ids_with(r"[Tt]o-space exhausted|Pause Young.*\(Evacuation Failure", texts)
    assert logged and [record["gc_id"] for record in failed] == logged
    for record in run.of_kind("young", "mixed"):
        assert record.get("evacuation_failed", False) == (record in failed)
        # Where the JVM does not count them, their number is unknown, which is not zero.
        assert (record["evacuation"].get("failed_objects") == 0) == (record not in failed)


def test_text_line_and_summary_say_that_evacuation_failed(lab):
    # No old region qualifies for a mixed collection, so those that fail are all young.
    flags = ["-XX:+UnlockExperimentalVMOptions", "-XX:G1MixedGCLiveThresholdPercent=0"]
    jvm = gc_run.start(lab, jdks.by_major(17), "G1", flags)
    tracer = lab.trace(jvm, json=False, columns=UNWRAPPED)

    jvm.send("fill")
    tracer.stop()

    lines = re.findall(r"Young.* \(G1 [\w ]+\) \(evacuation failed\)", tracer.stdout)
    assert len(lines) == jvm.stderr.count("To-space exhausted") > 0
    assert re.search(rf"\nevacuation failed +{len(lines)} ", tracer.stdout)


@pytest.mark.parametrize("case", jdks.matrix(["Serial", "Parallel"]) + CMS, ids=str)
def test_promotion_fails_where_the_log_says_so(lab, case):
    """After many collections that promote nothing, the JVM risks one that has too little room."""
    commands = [*["keep 1", "large 2000 8"] * 34, "large 50000 8", "gc", "fill"]
    flags = ["-Xmn20m", "-XX:-UseAdaptiveSizePolicy", "-XX:-UseGCOverheadLimit"]

    run, texts = run_with_details(lab, case, flags, *commands)

    failed = failures(run, "promotion failed")
    logged = ids_with(r"(?i)promotion failed|^\[GC \(.*?\) --|^\[GC--", texts)
    # On JDK 11 Serial and CMS log it with no id, and then the full collection that follows.
    unnumbered = re.findall(r"\] Promotion failed\n.*?GC\((\d+)\) Pause Full", run.jvm.stderr, re.S)
    logged += [int(full_id) - 1 for full_id in unnumbered]
    assert logged and [record["gc_id"] for record in failed] == logged
    assert all(record["kind"] == "young" and record["evacuation_failed"] for record in failed)


@pytest.mark.parametrize("case", CMS, ids=str)
def test_concurrent_mode_fails_as_often_as_the_log_says(lab, case):
    flags = [*EAGER_CYCLES, "-Xmn8m"]

    run, _ = run_with_details(lab, case, flags, *["churn 100 30", "fill"] * 4)

    failed = failures(run, "concurrent mode failure")
    assert len(failed) == len(re.findall("(?i)concurrent mode failure", run.jvm.stderr)) > 0
    assert all(record["kind"] == "full" and "evacuation_failed" not in record for record in failed)
    # No id is given to two collections, or left out.
    assert [record["gc_id"] for record in run.collections] == list(run.ids)
    assert not any("partial" in record for record in run.collections)


@pytest.mark.parametrize("case", CMS, ids=str)
def test_cms_cycle_is_partial_only_if_it_began_before_the_attach(lab, case):
    """A full collection can end a cycle before its Initial Mark, where the heap is reported."""
    always = ["-XX:CMSInitiatingOccupancyFraction=0", EAGER_CYCLES[1], "-XX:CMSWaitDuration=1"]
    jvm = gc_run.start(lab, case.jdk, case.collector, always)
    tracer = lab.trace(jvm)
    jvm.send("gc")
    first_id = tracer.wait_for_records("collection", 2)[1]["gc_id"]

    def later():
        return [record for record in tracer.records("collection") if record["gc_id"] > first_id]

    def ends_a_cycle_early():
        jvm.send("gcs 4 50")
        return any("heap_before" not in r for r in later() if r["kind"] == "concurrent")

    wait_until(ends_a_cycle_early, "a cycle with no Initial Mark", timeout_s=180)

    assert not [record for record in later() if "partial" in record]


@pytest.mark.parametrize("case", CMS, ids=str)
def test_cms_cycles_and_their_pauses_equal_the_log(lab, case):
    run, texts = run_with_details(lab, case, [*EAGER_CYCLES, "-Xmn4m"], "churn 400 12")

    cycles = {record["gc_id"]: record for record in run.of_kind("concurrent")}
    assert_has_documented_features(run.tracer.attach(), case)
    assert [record["gc_id"] for record in run.collections] == list(run.ids)
    for operation, title in [("CMS_Initial_Mark", "Initial Mark"), ("CMS_Final_Remark", "Remark")]:
        logged = [i for i in ids_with(f"(Pause|CMS|Final) {title}", texts) if i in run.ids]
        pauses = [p for p in run.tracer.pauses() if p["operation"] == operation and "gc_ids" in p]
        assert [p["gc_ids"][0] for p in pauses if p["gc_ids"][0] in run.ids] == logged
        assert len(logged) >= 3 and set(logged) <= set(cycles)
    for gc_id in logged:
        pauses = [phase for phase in cycles[gc_id]["phases"] if not phase["concurrent"]]
        assert [p["name"] for p in pauses if p["level"] == 0] == ["Initial Mark", "Final Mark"]
    for record in run.of_kind("young"):
        assert f"({record['cause']})" in texts[record["gc_id"]]
