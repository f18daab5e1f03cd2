"""Each collection's pools, promotion and limit equal the JVM's log."""

import re

import pytest
from harness import detail_log, gc_run, jdks
from harness.gc_run import G1_REGION_BYTES

MB = 1 << 20
YOUNG = "DefNew|ParNew|PSYoungGen"
OLD = "Tenured|CMS|ParOldGen"
CMS = [jdks.Case(8, "CMS"), jdks.Case(11, "CMS")]


def pools_of(record):
    return {pool["name"]: pool for pool in record["pools"]}


def run_with_details(lab, case, flags, *commands):
    jvm = gc_run.start(lab, case.jdk, case.collector, [*detail_log.flags(case.major), *flags])
    run = gc_run.trace(lab, jvm, *commands)
    assert all(record["heap_max_bytes"] >= 64 * MB for record in run.collections)
    return run, detail_log.by_id(jvm.stderr)


def assert_logged(text, name, *pools):
    """Returns whether the log has that space."""
    logged = detail_log.sizes(text, name)
    if logged:
        assert logged[0].admits(sum(pool["before"] for pool in pools)), (name, pools, text)
        assert logged[1].admits(sum(pool["after"] for pool in pools)), (name, pools, text)
    return bool(logged)


@pytest.mark.parametrize("case", jdks.matrix(["Serial", "Parallel"], full=True) + CMS, ids=str)
def test_generations_equal_the_log(lab, case):
    # Its cycles would free memory between the JVM's two looks at the old generation.
    no_cycles = ["-XX:CMSInitiatingOccupancyFraction=99", "-XX:+UseCMSInitiatingOccupancyOnly"]
    flags = ["-Xmn8m", "-XX:MaxMetaspaceSize=96m", *(no_cycles if case in CMS else [])]

    run, texts = run_with_details(lab, case, flags, *["churn 40 8", "gc"] * 3)

    alone = {p["gc_ids"][0] for p in run.tracer.pauses() if len(p.get("gc_ids", [])) == 1}
    compared = []
    for record in run.collections:
        pools, text = pools_of(record), texts[record["gc_id"]]
        assert list(pools) == ["eden", "survivor", "old", "metaspace"]
        heap = [pools["eden"], pools["survivor"], pools["old"]]
        assert sum(pool["before"] for pool in heap) == record["heap_before"]
        assert sum(pool["after"] for pool in heap) == record["heap_after"]
        assert (pools["old"]["max"], pools["metaspace"]["max"]) == (56 * MB, 96 * MB)
        assert 0 < pools["survivor"]["max"] < pools["eden"]["max"] <= 8 * MB
        # Up to JDK 11 the others log a young and a full collection in one pause as one.
        if record["gc_id"] not in alone and case.collector != "Parallel":
            continue
        spaces = {YOUNG: heap[:2], "Eden": heap[:1], "From": heap[1:2], OLD: heap[2:]}
        spaces["Metaspace"] = [pools["metaspace"]]
        compared += [name for name in spaces if assert_logged(text, name, *spaces[name])]
        if record["kind"] == "young":
            assert record["promoted_bytes"] == pools["old"]["after"] - pools["old"]["before"]
    assert compared.count(YOUNG) >= 12 and OLD in compared and "Metaspace" in compared


def assert_regions_hold(pool, counts, part_full=0, uncounted=0):
    """Some regions are `part_full`. Those that threads still allocate in are `uncounted`."""
    for size, count in zip((pool["before"], pool["after"]), counts):
        assert count - part_full - uncounted <= size / G1_REGION_BYTES <= count, (pool, counts)


@pytest.mark.parametrize("case", jdks.matrix(["G1"], since=11), ids=str)
def test_g1_pools_equal_the_logs_regions(lab, case):
    flags = ["-Xmn8m", "-XX:MaxTenuringThreshold=1", "-XX:ParallelGCThreads=1"]

    run, texts = run_with_details(lab, case, flags, *["churn 40 8", "large 25 2100", "gc"] * 3)

    for record in run.of_kind("young", "mixed", "full"):
        pools, text = pools_of(record), texts[record["gc_id"]]
        assert list(pools) == ["eden", "survivor", "old", "humongous", "metaspace"]
        assert_regions_hold(pools["eden"], detail_log.regions(text, "Eden"), uncounted=2)
        assert_regions_hold(pools["survivor"], detail_log.regions(text, "Survivor"), part_full=1)
        assert_regions_hold(pools["humongous"], detail_log.regions(text, "Humongous"))
        old = zip(detail_log.regions(text, "Old"), detail_log.regions(text, "Archive"))
        assert_regions_hold(pools["old"], [sum(counts) for counts in old], part_full=4)
        assert assert_logged(text, "Metaspace", pools["metaspace"])
        assert sum(pool["after"] for pool in record["pools"][:4]) == record["heap_after"]
        assert pools["old"]["max"] == 64 * MB and "max" not in pools["eden"]
        if record["kind"] == "young":
            assert record["promoted_bytes"] == pools["old"]["after"] - pools["old"]["before"]
    humongous = [pools_of(record)["humongous"] for record in run.of_kind("young")]
    assert any(pool["before"] > pool["after"] >= 3 * MB for pool in humongous)
    assert sum(record["promoted_bytes"] for record in run.of_kind("young")) > 4 * MB


def test_g1_pools_on_jdk_8_equal_the_log(lab):
    flags = ["-Xmn8m", "-XX:MaxTenuringThreshold=1", "-XX:ParallelGCThreads=1"]

    run, texts = run_with_details(lab, jdks.Case(8, "G1"), flags, "churn 80 8", "large 20 2100")

    for record in run.of_kind("young"):
        pools, text = pools_of(record), texts[record["gc_id"]]
        eden, survivor = (detail_log.g1_sizes_on_8(text, name) for name in ("Eden", "Survivors"))
        assert_regions_hold(pools["eden"], [size // MB for size in eden], uncounted=2)
        assert (pools["survivor"]["before"], pools["survivor"]["after"]) == survivor
        # An array of 2,100 KB takes three regions, whose unused ends the heap's figure leaves out.
        assert pools["humongous"]["after"] % (3 * MB) == 0
        arrays_bytes = pools["humongous"]["after"] // (3 * MB) * 2100 * 1024
        old_bytes = record["heap_after"] - survivor[1] - arrays_bytes
        assert old_bytes <= pools["old"]["after"] <= old_bytes + 2 * MB  # it is of whole regions
    assert any(pools_of(record)["humongous"]["after"] for record in run.of_kind("young"))
    assert sum(record.get("promoted_bytes", 0) for record in run.of_kind("young")) > 4 * MB


@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah", "ZGC"], since=17), ids=str)
def test_concurrent_collectors_have_metaspace(lab, case):
    run, texts = run_with_details(lab, case, ["-Xmx256m"], "churn 40 8", "gc", "gc", "gc")

    assert all("metaspace" in pools_of(record) for record in run.collections)
    last = run.collections[-1]
    metaspace, text = pools_of(last)["metaspace"], texts[last["gc_id"]]
    if case.collector == "Shenandoah":
        # Before JDK 25 the line has no id. The last of all is that of the closing System.gc().
        line = re.findall("Metaspace: .*", run.jvm.stderr)[-2]
        # The log's two looks enclose the cycle's, and the compilers allocate in between.
        first, second = detail_log.sizes(line, "Metaspace")
        assert first.unit == second.unit == "K"
        assert first.count <= metaspace["before"] >> 10 <= metaspace["after"] >> 10 <= second.count
    else:
        assert metaspace["after"] // MB == int(re.findall(r"Metaspace: (\d+)M used", text)[-1])
        assert metaspace["after"] > 100_000


@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah", "ZGC"], since=25), ids=str)
def test_young_and_old_are_the_heap_of_a_generational_concurrent_collector(lab, case):
    flags = gc_run.GENERATIONAL_SHENANDOAH if case.collector == "Shenandoah" else []

    run, _ = run_with_details(lab, case, flags, "keep 16", "churn 200 4", "gc", "gc", "gc")

    # The program allocates nothing during these, so the JVM's two accounts agree.
    for record in [r for r in run.collections if r["cause"] == "System.gc()"][-2:]:
        pools = pools_of(record)
        assert list(pools) == ["young", "old", "metaspace"]
        for moment in ("before", "after"):
            in_pools = pools["young"][moment] + pools["old"][moment]
            assert in_pools == pytest.approx(record[f"heap_{moment}"], abs=2 * MB)
        assert record["heap_after"] > 16 * MB
