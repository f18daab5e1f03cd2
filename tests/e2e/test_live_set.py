"""The live set under the collectors that have young pauses, against what the program keeps."""

import pytest
from harness import gc_run, jdks

MB = 1 << 20
KEPT_MB = 24
CMS = [jdks.Case(8, "CMS"), jdks.Case(11, "CMS")]
EARLY_PROMOTION = ["-Xmx128m", "-Xms128m", "-Xmn4m", "-XX:MaxTenuringThreshold=1"]


def g1_flags(case):
    fixed_threshold = ["-XX:-G1UseAdaptiveIHOP"] if case.major > 8 else []
    return [*EARLY_PROMOTION, *fixed_threshold]


def full_live_bytes(run):
    """What the closing System.gc() left, which the log has too."""
    last = [r for r in run.tracer.records("collection") if r["kind"] == "full"][-1]
    assert run.log.collections[last["gc_id"]].heap()[1].admits(last["live_bytes"])
    return last["live_bytes"]


@pytest.mark.parametrize("case", jdks.matrix(["Serial", "Parallel", "G1"]) + CMS, ids=str)
def test_only_a_collection_of_the_old_generation_shows_it(lab, case):
    jvm = gc_run.start(lab, case.jdk, case.collector, ["-Xmx128m", "-Xmn8m"])

    run = gc_run.trace(lab, jvm, f"keep {KEPT_MB}", "large 40000 1", "gc")

    assert run.of_kind("young") and not any("live_bytes" in r for r in run.of_kind("young"))
    assert all(record["live_bytes"] == record["heap_after"] for record in run.of_kind("full"))
    assert KEPT_MB * MB < full_live_bytes(run) < (KEPT_MB + 4) * MB
    assert run.tracer.summary()["live_bytes"] == full_live_bytes(run)


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_g1_shows_it_at_the_last_of_each_series_of_mixed_collections(lab, case):
    flags = [*g1_flags(case), "-XX:InitiatingHeapOccupancyPercent=50", "-XX:G1HeapWastePercent=1"]
    jvm = gc_run.start(lab, case.jdk, "G1", flags)
    jvm.send(f"keep {KEPT_MB}")

    run = gc_run.trace(lab, jvm, "churn 900 8")

    gc_run.assert_matches_gc_log(run)
    pauses = run.of_kind("young", "mixed", "full")
    series = [(a, b) for a, b in zip(pauses, pauses[1:]) if "full" not in (a["kind"], b["kind"])]
    last = [a for a, b in series if (a["kind"], b["kind"]) == ("mixed", "young")]
    assert len(last) >= 2 and any(a["kind"] == b["kind"] == "mixed" for a, b in series)
    assert [a for a, _ in series if "live_bytes" in a] == last
    assert all(record["live_bytes"] == record["heap_after"] for record in last)
    # A cycle that leaves its garbage to mixed collections does not show it.
    for cycle in run.of_kind("concurrent"):
        assert cycle.get("live_bytes", 0) < 0.8 * cycle["heap_before"]


@pytest.mark.parametrize("major", [11, 21, 25])
def test_g1_does_not_show_it_after_mixed_collections_that_had_no_room(lab, major):
    """They leave the garbage where it is, so the heap would look full."""
    sizes = ["-Xms128m", "-Xmx128m", "-Xmn50m", "-XX:MaxTenuringThreshold=0"]
    cycles_on_request = ["-XX:+ExplicitGCInvokesConcurrent", "-XX:-G1UseAdaptiveIHOP"]
    cycles_on_request += ["-XX:InitiatingHeapOccupancyPercent=100"]
    jvm = gc_run.start(lab, jdks.by_major(major), "G1", [*sizes, *cycles_on_request])
    jvm.send("keep 30", "churn 60 20", "gc", "churn 60 20")
    tracer = lab.trace(jvm)

    jvm.send("gc", "fill")
    tracer.stop()

    collections = tracer.records("collection")
    mixed = [record for record in collections if record["kind"] == "mixed"]
    full = next(record for record in collections if record["kind"] == "full")
    assert mixed[-1]["evacuation_failed"] and full["live_bytes"] < mixed[-1]["heap_after"]
    assert not any("live_bytes" in record for record in mixed)


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_g1_shows_it_in_a_cycle_that_leaves_nothing_to_collect(lab, case):
    """So it is with a leak."""
    no_candidates = ["-XX:+UnlockExperimentalVMOptions", "-XX:G1MixedGCLiveThresholdPercent=0"]
    flags = [*g1_flags(case), *no_candidates, "-XX:+ExplicitGCInvokesConcurrent"]
    jvm = gc_run.start(lab, case.jdk, "G1", flags)
    jvm.send(f"keep {KEPT_MB}", "large 20000 1")
    tracer = lab.trace(jvm)

    def shown():
        return [r for r in tracer.records("collection") if "live_bytes" in r]

    for step in range(1, 3):
        # JDK 8 begins a cycle only after the young collection that might have begun a series.
        jvm.send("gc", "large 20000 1")
        tracer.wait_for(lambda: len(shown()) >= step, "the live set")
        assert shown()[-1]["kind"] == "concurrent"
        # Garbage counts if its region holds anything alive, and so do the regions' unused ends.
        assert 1 < shown()[-1]["live_bytes"] / (step * KEPT_MB * MB) < 1.3
        jvm.send(f"keep {KEPT_MB}" if step == 1 else "gc", "large 20000 1")


@pytest.mark.parametrize("case", CMS, ids=str)
def test_cms_shows_it_in_each_cycle_without_what_was_promoted_meanwhile(lab, case):
    threshold = ["-XX:CMSInitiatingOccupancyFraction=50", "-XX:+UseCMSInitiatingOccupancyOnly"]
    jvm = gc_run.start(lab, case.jdk, "CMS", [*EARLY_PROMOTION, *threshold])
    jvm.send(f"keep {KEPT_MB}", "churn 200 8")

    run = gc_run.trace(lab, jvm, "churn 900 8")

    shown = [r["live_bytes"] for r in run.of_kind("concurrent") if "live_bytes" in r]
    assert len(shown) >= 2
    # What the program replaces during a cycle is in neither: the old is swept, the new is promoted.
    assert all(KEPT_MB * MB < size < 1.1 * full_live_bytes(run) for size in shown), shown
