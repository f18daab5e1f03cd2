"""The live set of ZGC's and Shenandoah's cycles, against the JVM's log and its class histogram."""

import statistics

import pytest

from harness import elf, gc_log, gc_run, jdks
from harness.tracer import sources, unavailable

MIB = 1 << 20
KEPT_MIB = 48
# The JVM's own objects come and go, and so does the array that is being allocated.
SLACK_BYTES = MIB // 2
# It holds 1,024 references, here to arrays of 1 KB.
SATB_BUFFER_BYTES = MIB

SHENANDOAH_CASES = jdks.matrix(["Shenandoah"], since=17)
FULL_CASES = [(case, []) for case in SHENANDOAH_CASES] + [
    (case, gc_run.GENERATIONAL_SHENANDOAH) for case in jdks.matrix(["Shenandoah"], since=25)
]
Z_CASES = [(case, []) for case in jdks.matrix(["ZGC"], since=11)]
Z_CASES.append((jdks.Case(21, "ZGC"), ["-XX:+ZGenerational"]))


def start(lab, jdk, collector, flags=()):
    """Also gives the bytes that are alive from then on, by the JVM's own count."""
    flags = [*gc_log.log_flags(jdk.major), "-Xmx256m", *flags]
    jvm = lab.jvm(jdk, collector, workload="Kept", flags=flags)
    # The first histogram loads the classes that make one.
    alive_bytes = int(jvm.send("histogram", f"keep {KEPT_MIB}", "busy 1", "histogram"))
    assert alive_bytes > KEPT_MIB * MIB
    return jvm, alive_bytes


def with_live_set(run):
    """Full collections have a test of their own."""
    return [r for r in run.collections if "live_bytes" in r and r["kind"] != "full"]


def assert_live_sets_are(run, alive_bytes, at_least):
    records = with_live_set(run)
    assert "live_set" in sources(run.tracer.attach()) and run.tracer.summary()["lost"] == 0
    assert len(records) >= at_least
    errors = [record["live_bytes"] - alive_bytes for record in records]
    # Final Mark itself marks what the program overwrote at the very end: one thread's SATB buffer.
    assert all(-SATB_BUFFER_BYTES - SLACK_BYTES < error < SLACK_BYTES for error in errors), errors
    assert abs(statistics.median(errors)) < SLACK_BYTES, errors
    assert any(record["heap_after"] > alive_bytes + 8 * MIB for record in records)


@pytest.mark.parametrize("case, flags", Z_CASES, ids=str)
def test_zgc_live_set_equals_the_log(lab, case, flags):
    jvm, alive_bytes = start(lab, case.jdk, "ZGC", flags)

    run = gc_run.trace(lab, jvm, "gc", "churn 800", "busy 3")

    assert "live_set" in sources(run.tracer.attach()) and len(with_live_set(run)) >= 4
    for record, logged in run.pairs:
        assert ("live_bytes" in record) == (record["kind"] != "minor"), record
        if record["kind"] == "minor":
            continue
        # Of a generation's rows the last counts, and each is rounded down to a megabyte.
        rows = {row[1]: int(row[2]) for row in logged.find(r"^([YO]:)? *Live: +- +(\d+)M")}
        assert len(rows) == (2 if record["kind"] == "major" else 1), logged.lines
        assert 0 <= record["live_bytes"] // MIB - sum(rows.values()) < len(rows), record
        # ZGC need not mark an array that is replaced meanwhile, and does not count the new one.
        missed_bytes = alive_bytes - record["live_bytes"]
        assert -SLACK_BYTES < missed_bytes < KEPT_MIB * MIB // 4 + SLACK_BYTES, record
    assert min(abs(r["live_bytes"] - alive_bytes) for r in with_live_set(run)) < SLACK_BYTES


@pytest.mark.parametrize("case", SHENANDOAH_CASES, ids=str)
def test_shenandoah_cycle_that_ends_its_marking_has_what_is_alive(lab, case):
    jvm, alive_bytes = start(lab, case.jdk, "Shenandoah", gc_run.NO_PACING)

    run = gc_run.trace(lab, jvm, "gc", "churn 1500", "busy 5")

    assert_live_sets_are(run, alive_bytes, at_least=4)
    for record, logged in run.pairs:
        if record["kind"] == "concurrent":
            assert ("live_bytes" in record) == bool(logged.find("^Pause Final Mark")), logged.lines


@pytest.mark.parametrize("case", SHENANDOAH_CASES, ids=str)
def test_degenerated_collection_that_marks_from_scratch_has_what_is_alive(lab, case):
    passive = ["-XX:+UnlockDiagnosticVMOptions", "-XX:ShenandoahGCMode=passive"]
    jvm, alive_bytes = start(lab, case.jdk, "Shenandoah", passive)

    run = gc_run.trace(lab, jvm, "churn 800")

    assert_live_sets_are(run, alive_bytes, at_least=3)
    assert with_live_set(run) == run.of_kind("degenerated")


@pytest.mark.parametrize("case, mode", FULL_CASES, ids=str)
def test_full_collection_leaves_out_what_is_allocated_right_after_it(lab, case, mode):
    flags = [*mode, *gc_run.NO_PACING, "-XX:-ExplicitGCInvokesConcurrent"]
    jvm, alive_bytes = start(lab, case.jdk, "Shenandoah", flags)

    run = gc_run.trace(lab, jvm, "busy 40")

    errors = [record["live_bytes"] - alive_bytes for record in run.of_kind("full")]
    assert len(errors) >= 10 and max(map(abs, errors)) < SLACK_BYTES, errors


@pytest.mark.parametrize("case", SHENANDOAH_CASES, ids=str)
def test_marking_that_is_cancelled_gives_no_live_set(lab, case):
    fail_at_random = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+ShenandoahAllocFailureALot"]
    jvm, alive_bytes = start(lab, case.jdk, "Shenandoah", [*gc_run.NO_PACING, *fail_at_random])

    run = gc_run.trace(lab, jvm, "busy 150")

    assert_live_sets_are(run, alive_bytes, at_least=10)
    resumed = [r for r, logged in run.pairs if logged.find(r"^Pause Degenerated GC.*\(Mark\)")]
    assert resumed and not any("live_bytes" in record for record in resumed)


@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah"], since=25), ids=str)
def test_generational_shenandoah_has_a_live_set_for_global_cycles_and_not_young_ones(lab, case):
    jvm, alive_bytes = start(lab, case.jdk, "Shenandoah", gc_run.GENERATIONAL_SHENANDOAH)

    run = gc_run.trace(lab, jvm, "gc", "churn 800", "busy 8", "gc")

    assert_live_sets_are(run, alive_bytes, at_least=3)
    # A second record with a young cycle's id is the old marking that it prepared.
    first = {record["gc_id"]: (record, logged) for record, logged in reversed(run.pairs)}.values()
    young = [r for r, logged in first if logged.find(r"^Pause (Final Mark|Deg.*) \(Young\)")]
    assert young and not any("live_bytes" in record for record in young)
    for record, logged in run.pairs:
        assert "live_bytes" in record or not logged.find(r"^Pause Final Mark \(Global\)")


@pytest.mark.parametrize("case", jdks.matrix(["Shenandoah"], since=25), ids=str)
def test_old_marking_and_its_bootstrap_count_each_object_once(lab, case):
    flags = [
        *gc_run.GENERATIONAL_SHENANDOAH,
        "-XX:ShenandoahGenerationalMaxTenuringAge=2",
        "-XX:ShenandoahGuaranteedOldGCInterval=50",
    ]
    jvm, _ = start(lab, case.jdk, "Shenandoah", flags)
    alive_bytes = int(jvm.send("humongous 8", "histogram"))

    # Each new humongous array is young at first, and may be promoted during an old marking.
    run = gc_run.trace(lab, jvm, *["churn 400", "humongous 8"] * 12)

    old = {r["gc_id"] for r, logged in run.pairs if logged.find(r"^Pause Final Mark \(Old\)")}
    live_sets = [record["live_bytes"] for record in with_live_set(run) if record["gc_id"] in old]
    assert live_sets and run.tracer.summary()["lost"] == 0
    for live_bytes in live_sets:
        # The snapshot may fall between one such array and the next.
        assert min(abs(alive_bytes - gap - live_bytes) for gap in (0, 8 * MIB)) < SLACK_BYTES


@pytest.mark.parametrize("collector", ["Shenandoah", "ZGC"])
def test_summary_has_the_live_set_without_events(lab, collector):
    jvm, alive_bytes = start(lab, jdks.newest(), collector)
    tracer = lab.trace(jvm, "--summary")

    jvm.send("churn 300", "gc", "gc")
    tracer.stop()

    assert not tracer.records("collection")
    assert abs(tracer.summary()["live_bytes"] - alive_bytes) < SLACK_BYTES


@pytest.mark.parametrize(
    "collector, symbol",
    [
        ("Shenandoah", "_ZN22ShenandoahConcurrentGCC*"),
        ("Shenandoah", "_ZTV31VM_ShenandoahFinalMarkStartEvac"),
        ("ZGC", "_ZN9ZStatHeap*at_select_relocation_set*"),
    ],
)
def test_build_without_a_symbol_loses_only_the_live_set(lab, collector, symbol):
    jdk = jdks.newest().copy(lab.directory / "jdk")
    elf.objcopy("--wildcard", f"--strip-symbol={symbol}", jdk.libjvm)

    run = gc_run.trace(lab, start(lab, jdk, collector)[0], "churn 300", "gc")

    assert set(unavailable(run.tracer.attach())) == {"live_set"}
    assert not with_live_set(run) and any("evacuation" in record for record in run.collections)
