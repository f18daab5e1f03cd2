"""Collections, their pauses and their phases equal the JVM's own log, on the rare paths too."""

import collections
import re

import pytest

from harness import gc_log, gc_run, impostor, jdks, wait_until
from harness.blocked_log import BlockedLog
from harness.environment import FULL_MATRIX, ROOT
from harness.gc_run import assert_matches_gc_log, assert_phases_are_close
from harness.text import UNWRAPPED
from harness.tracer import sources, unavailable

NOT_IN_THE_TABLE = re.compile(r"why|why\..*|last_thread|jit|stacks")
EAGER_G1_CYCLES = ["-XX:InitiatingHeapOccupancyPercent=10", "-Xmn4m", "-XX:MaxTenuringThreshold=1"]

# One for each way of following a collector that the newest JDK does not use.
OLDER = [(8, "Serial"), (8, "Parallel"), (11, "ZGC"), (17, "Shenandoah"), (21, "ZGC")]
CASES = jdks.matrix() + ([] if FULL_MATRIX else [jdks.Case(*case) for case in OLDER])


def documented_features(collector, major):
    """The JDKs on which docs/jvm.md promises each feature that applies to the collector."""
    lines = (ROOT / "docs/jvm.md").read_text().splitlines()
    rows = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]
    start = next(index for index, row in enumerate(rows) if row[:2] == ["Feature", "Serial"])
    column = rows[start].index(collector)
    table = rows[start + 2:rows.index([], start)]
    features = {}
    for name, cell in ((row[0], row[column]) for row in table):
        span = [int(number) for number in re.findall(r"\d+", cell)]
        if span and not (cell.endswith("then -") and major > span[-1]):
            features[name] = range(span[0], span[-1] + 1)
    return features


def assert_has_documented_features(attach, case):
    def listed(features):
        return {feature for feature in features if not NOT_IN_THE_TABLE.fullmatch(feature)}

    table = documented_features(case.collector, case.major)
    promised = {feature for feature, majors in table.items() if case.major in majors}
    assert listed(sources(attach)) == promised
    assert listed(unavailable(attach)) == set(table) - promised


@pytest.mark.parametrize("case", CASES, ids=str)
def test_collections_equal_the_log(lab, case):
    jvm = gc_run.start(lab, case.jdk, case.collector)

    run = gc_run.trace(lab, jvm, *["churn 40 8", "gc"] * 8)

    assert_has_documented_features(run.tracer.attach(), case)
    assert_matches_gc_log(run)
    assert sum(record["cause"] == "System.gc()" for record in run.collections) >= 8
    assert all(record["phases"] for record in run.collections if record["cause"] == "System.gc()")
    if case.major > 8:
        assert_phases_are_close(run)


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_g1_cycles_with_young_mixed_and_humongous_collections(lab, case):
    fixed_threshold = ["-XX:-G1UseAdaptiveIHOP"] if case.major > 8 else []
    jvm = gc_run.start(lab, case.jdk, "G1", [*EAGER_G1_CYCLES, *fixed_threshold])

    run = gc_run.trace(lab, jvm, "churn 500 16", "gc", "large 60 2048")

    assert_matches_gc_log(run)
    assert run.of_kind("mixed")
    assert "G1 Humongous Allocation" in {record["cause"] for record in run.collections}
    ids = [pause["gc_ids"][0] for pause in run.tracer.pauses() if "gc_ids" in pause]
    cycles = {record["gc_id"] for record in run.of_kind("concurrent")}
    assert any(a > b and b in cycles for a, b in zip(ids, ids[1:])), "no young pause in a cycle"
    pause_ns = collections.Counter()
    for pause in run.tracer.pauses():
        pause_ns.update({gc_id: pause["duration_ns"] for gc_id in pause.get("gc_ids", [])})
    for record in run.of_kind("young", "mixed"):
        top = {p["name"]: p["duration_ns"] for p in record["phases"] if p["level"] == 0}
        assert "Evacuate Collection Set" in top and "Post Evacuate Collection Set" in top
        # On JDK 17 the first phases come before the collection's own start.
        assert sum(top.values()) <= pause_ns[record["gc_id"]]
    if case.major > 8:
        assert_phases_are_close(run)


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_pause_of_a_g1_cycle_that_a_full_collection_has_aborted(lab, case):
    fixed_threshold = ["-XX:-G1UseAdaptiveIHOP"] if case.major > 8 else []
    flags = ["-XX:InitiatingHeapOccupancyPercent=0", "-Xmn4m", *fixed_threshold]
    jvm = gc_run.start(lab, case.jdk, "G1", flags)

    run = gc_run.trace(lab, jvm, *["large 1 2048", "gc"] * 120)

    assert_matches_gc_log(run)
    assert run.of_kind("concurrent")
    # Only JDK 8 ends the cycle at once, before the pause that it had asked for.
    if case.major == 8:
        full = {record["gc_id"] for record in run.of_kind("full")}
        ids = [pause["gc_ids"][0] for pause in run.tracer.pauses() if "gc_ids" in pause]
        assert any(a in full and b < a for a, b in zip(ids, ids[1:]))


@pytest.mark.parametrize("case", jdks.matrix(["G1"], since=11), ids=str)
def test_a_g1_cycle_and_a_full_collection_with_one_id_are_two_collections(lab, case):
    """The JVM's counter of ids has no lock. Turning it back stands in for two threads' race."""
    # To keep to this pause goal, a cycle waits for two seconds before its Remark.
    slow_cycle = ["-XX:MaxGCPauseMillis=1", "-XX:GCPauseIntervalMillis=2000"]
    eager = ["-XX:InitiatingHeapOccupancyPercent=0", "-XX:-G1UseAdaptiveIHOP"]
    jvm = gc_run.start(lab, case.jdk, "G1", [*slow_cycle, *eager])
    tracer = lab.trace(jvm)
    jvm.send("large 1 2048")
    cycle = wait_until(lambda: re.search(r"GC\((\d+)\) Concurrent.* Cycle", jvm.stderr), "a cycle")
    gc_id = int(cycle[1])

    impostor.overwrite_int(jvm, "_ZN4GCId8_next_idE", gc_id)
    jvm.send("gc")
    tracer.wait_for(lambda: any(r["concurrent"] for r in tracer.records("collection")), "its end")
    jvm.exit()
    tracer.wait()

    run = gc_run.Run(jvm, tracer, gc_log.parse(jvm.stderr, "G1"), range(gc_id, gc_id + 1))
    assert [record["kind"] for record in run.collections] == ["full", "concurrent"]
    assert all(record.get("heap_before") and record["heap_after"] for record in run.collections)
    assert_matches_gc_log(run)


@pytest.mark.parametrize("case", jdks.matrix(["Serial", "Parallel"]), ids=str)
def test_full_heap_gives_several_collections_in_one_pause(lab, case):
    jvm = gc_run.start(lab, case.jdk, case.collector, ["-XX:-UseGCOverheadLimit"])

    run = gc_run.trace(lab, jvm, "churn 20 4", "fill", "churn 200 44")

    assert_matches_gc_log(run)
    assert any(len(pause.get("gc_ids", [])) > 1 for pause in run.tracer.pauses())


@pytest.mark.parametrize("case", jdks.matrix(["Serial", "Parallel"], since=11), ids=str)
def test_promoted_bytes_are_the_old_generations_growth(lab, case):
    jvm = gc_run.start(lab, case.jdk, case.collector, ["-Xmn4m"])

    run = gc_run.trace(lab, jvm, "churn 40 16")

    alone = {ids[0] for ids in run.log.pauses if len(ids) == 1}
    young = [pair for pair in run.pairs if pair[1].kind == "young" and pair[0]["gc_id"] in alone]
    assert sum(record["promoted_bytes"] for record, _ in young) > 4 << 20
    for record, logged in young:
        assert abs(record["promoted_bytes"] - logged.old_growth_bytes()) < 1024
    assert not any("promoted_bytes" in record for record in run.of_kind("full"))


@pytest.mark.parametrize("collector", ["Serial", "Parallel"])
def test_promoted_bytes_on_jdk_8_are_what_was_kept(lab, collector):
    no_survivors = ["-Xmn4m", "-XX:+AlwaysTenure", "-XX:MaxTenuringThreshold=0"]
    jvm = gc_run.start(lab, jdks.by_major(8), collector, no_survivors)

    run = gc_run.trace(lab, jvm, "churn 40 16")

    assert_matches_gc_log(run)
    young = run.of_kind("young")
    growth = [b["heap_after"] - a["heap_after"] for a, b in zip(young, young[1:])]
    assert [record["promoted_bytes"] for record in young[1:]] == growth
    assert sum(growth) > 4 << 20


@pytest.mark.parametrize("case", jdks.matrix(since=17), ids=str)
def test_allocated_bytes_are_what_the_thread_counted(lab, case):
    jvm = gc_run.start(lab, case.jdk, case.collector)
    tracer = lab.trace(jvm)

    before = int(jvm.send("gc"))
    after = int(jvm.send("churn 1000 1", "gc"))
    jvm.exit()
    tracer.wait()

    summary = tracer.summary()
    assert summary["allocated_bytes"] == pytest.approx(after - before, rel=0.03)
    assert 0 < summary["allocation_ns"] < summary["traced_ns"]


@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah"], since=17), ids=str)
def test_shenandoah_degenerated_and_full_cycles(lab, case):
    # By default a full cycle takes four degenerated ones in a row, which a run may never have.
    flags = [*gc_run.NO_PACING, "-XX:ShenandoahFullGCThreshold=0"]
    jvm = gc_run.start(lab, case.jdk, "Shenandoah", flags)

    run = gc_run.trace(lab, jvm, "churn 100 16", "fill", "churn 50 4")

    assert_matches_gc_log(run)
    assert run.of_kind("degenerated") and run.of_kind("full")
    assert not any(record["concurrent"] for record in run.of_kind("degenerated", "full"))


@pytest.mark.parametrize("major", [21, 25])
def test_zgc_minor_collections_inside_a_major_one(lab, major):
    timers = ["-XX:ZCollectionIntervalMinor=0.001", "-XX:ZCollectionIntervalMajor=0.001"]
    generational = ["-XX:+ZGenerational"] if major == 21 else []
    jvm = gc_run.start(lab, jdks.by_major(major), "ZGC", ["-Xmx256m", *generational, *timers])

    run = gc_run.trace(lab, jvm, "churn 1500 64")

    assert_matches_gc_log(run)
    assert_phases_are_close(run)
    ids = [pause["gc_ids"][0] for pause in run.tracer.pauses() if "gc_ids" in pause]
    assert ids != sorted(ids), "no collections overlapped"
    assert all(record["heap_before"] and record["heap_after"] for record in run.collections)


@pytest.mark.parametrize("collector", ["Serial", "G1"])
def test_collection_that_is_open_at_the_attach_is_partial(lab, collector):
    log = BlockedLog(lab)
    # This line is written after the tracer has had the heap before, and before the end.
    jvm = lab.jvm(collector=collector, flags=[log.flags[0].replace("gc:", "gc+phases:", 1)])

    with log.holding_a_pause(jvm):
        tracer = lab.trace(jvm)
    jvm.send("gc")
    tracer.stop()

    first, second = tracer.records("collection")
    assert first["partial"] and first["kind"] == "full"
    # Serial's is read from its pools at the end. G1 tells it only as the collection begins.
    assert ("heap_before" in first) == (collector == "Serial")
    assert "partial" not in second and second["gc_id"] == first["gc_id"] + 1
    assert tracer.summary()["lost"] == 0


def test_text_shows_the_collection_with_its_pause_and_phases(lab):
    jvm = gc_run.start(lab, jdks.newest(), "Parallel", ["-Xmn4m"])
    tracer = lab.trace(jvm, "--phases", json=False, columns=UNWRAPPED)

    jvm.send("churn 40 8", "gc")
    tracer.stop()

    for pattern in [
        r"\d+ +Young \(Allocation Failure\) +[\d.]+[mu]s .* [\d.]+M>[\d.]+M",
        r"\d+ +Full \(System\.gc\(\)\) ",
        r'triggered by thread "\w+" allocating',
        r"s  Marking Phase\n +[\d.]+[mun]s    Par Mark",
        r"allocation rate [\d.]+[MG]/s",
        r"promotion rate [\d.]+[KMG]/s",
    ]:
        assert re.search(pattern, tracer.stdout), pattern


def test_slower_than_hides_collections_but_the_summary_counts_them(lab):
    jvm = gc_run.start(lab, jdks.newest(), "ZGC")
    tracer = lab.trace(jvm, "--slower-than", "1m")

    jvm.send("gc", "gc")
    tracer.stop()

    counted = [h["count"] for h in tracer.summary()["histograms"] if h["name"] == "collection"]
    assert sum(counted) >= 2 and not tracer.records("collection")
