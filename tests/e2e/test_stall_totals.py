"""The time that threads are held up outside pauses, against the runtime's or program's figure."""

import os
import re
import signal

import pytest

from harness import gc_run, jdks, runtimes, wait_until
from harness.saved_logs import report
from harness.serve import Server
from harness.text import unwrapped
from harness.tracer import histograms, sources, unavailable
from harness.why import MS

TOLERANCE = 0.2
SMALL_HEAP = ["-Xms128m", "-Xmx128m", "-Xmn16m"]
FULL_HEAP = ["-Xms160m", "-Xmx160m"]
WITH_GC_LOCKER = [
    *(jdks.Case(major, "G1") for major in (8, 11, 17, 21)),
    jdks.Case(8, "Parallel"),
    jdks.Case(17, "Serial"),
    jdks.Case(21, "Parallel"),
    *jdks.matrix(["Serial", "Parallel"], since=25),
]
SHENANDOAH = jdks.matrix(["Shenandoah"], since=17)
LAST_WITH_PACING = 25


def stalled_jvm(lab, jdk, collector, flags, *commands):
    jvm = lab.jvm(jdk, collector, workload="Stalled", flags=flags)
    jvm.send(*commands)
    return jvm


def total_ns(stalls, thread=None):
    return sum(s["duration_ns"] for s in stalls if thread in (None, s.get("thread")))


def assert_adds_up(tracer):
    """The records, the kernel's histograms and the total are three accounts of the same stalls."""
    summary, stalls = tracer.summary(), tracer.records("stall")
    counted = histograms(summary, "stall").values()
    assert summary["lost"] == 0 and "unavailable" not in summary
    assert summary["stalled_ns"] == total_ns(stalls) == sum(h["sum_ns"] for h in counted)
    assert sum(stall.get("count", 1) for stall in stalls) == sum(h["count"] for h in counted)


def assert_explains_the_gaps(tracer, held_ns):
    """The program cannot tell a pause from a stall, so the stalls must be most of its figure."""
    stalled_ns = total_ns(tracer.records("stall"), "allocator")
    assert stalled_ns == pytest.approx(held_ns, rel=TOLERANCE)
    assert_adds_up(tracer)


@pytest.mark.undisturbed
@pytest.mark.parametrize("case", WITH_GC_LOCKER, ids=str)
def test_waits_on_the_gc_locker_are_what_the_program_felt(lab, case):
    jvm = stalled_jvm(lab, case.jdk, case.collector, SMALL_HEAP, "compress 8")
    tracer = lab.trace(jvm)

    held_ns = int(jvm.send("allocate 2000"))
    tracer.stop()

    assert {stall["kind"] for stall in tracer.records("stall")} == {"JNI Critical Stall"}
    assert held_ns > 1000 * MS
    assert_explains_the_gaps(tracer, held_ns)


@pytest.mark.parametrize(
    "major,collector", [(8, "G1"), (21, "G1"), (25, "G1"), (25, "Serial"), (27, "Serial")]
)
def test_collections_with_no_critical_region_are_no_stalls(lab, major, collector):
    jvm = lab.jvm(jdks.by_major(major), collector, workload="Stalled", flags=SMALL_HEAP)
    tracer = lab.trace(jvm)

    jvm.send("allocate 500")
    tracer.stop()

    assert tracer.records("collection") and not tracer.records("stall")
    assert tracer.summary()["stalled_ns"] == 0


def test_a_stall_that_has_not_ended_is_reported_and_exported(lab):
    jvm = stalled_jvm(lab, jdks.by_major(21), "G1", ["-Xmx1g", "-Xmn16m"], "compress 400")
    server = Server(lab, "-p", jvm.pid)
    server.wait_until_tracing(jvm)
    tracer = lab.trace(jvm)

    jvm.begin("allocate 60000")
    # One region takes many seconds, so the first stall to last a second is still open.
    server.process.wait_for(lambda: server.total("stalled_seconds_total") >= 1, "a long stall")
    os.kill(jvm.pid, signal.SIGSTOP)
    tracer.stop()

    stall = tracer.records("stall")[-1]
    assert (stall["kind"], stall["thread"]) == ("JNI Critical Stall", "allocator")
    assert stall["unfinished"] and stall["duration_ns"] >= 1000 * MS
    assert_adds_up(tracer)


def logged_pacing_ns(earlier_log, log):
    """Each cycle lists the threads' waits. JDK 25.0.5 has only a running total of all threads."""
    if lines := re.findall(r"(\d+) of +\d+ ms \(.*%\): allocator", log):
        return sum(map(int, lines)) * MS
    earlier, later = (re.findall(r"\] Pacing +(\d+) us", text) for text in (earlier_log, log))
    return (max(map(int, later)) - int(earlier[-1] if earlier else 0)) * 1000


@pytest.mark.parametrize("case", [c for c in SHENANDOAH if c.major <= LAST_WITH_PACING], ids=str)
def test_pacing_is_what_shenandoah_logs_and_is_summed_in_the_kernel(lab, case):
    flags = [*FULL_HEAP, "-Xlog:gc+stats:stderr"]
    jvm = stalled_jvm(lab, case.jdk, "Shenandoah", flags, "retain 100", "allocate 0 gc")
    tracer = lab.trace(jvm)
    logged_before = len(jvm.stderr)

    # A cycle's pacing is logged at its end, and only for threads that are still alive then.
    jvm.send("allocate 3000 gc")
    tracer.stop()

    paced = [stall for stall in tracer.records("stall") if stall["kind"] == "Pacing"]
    logged_ns = logged_pacing_ns(jvm.stderr[:logged_before], jvm.stderr[logged_before:])
    assert logged_ns > 500 * MS
    assert total_ns(paced, "allocator") == pytest.approx(logged_ns, rel=TOLERANCE)
    summed = [stall for stall in paced if "count" in stall and stall["thread"] == "allocator"]
    assert sum(stall["count"] for stall in summed) > 5 * len(summed) > 0
    assert_adds_up(tracer)


@pytest.mark.undisturbed
@pytest.mark.parametrize("case", SHENANDOAH, ids=str)
def test_shenandoahs_allocation_failures_are_what_the_program_felt(lab, case):
    flags = [*FULL_HEAP, *gc_run.NO_PACING]
    jvm = stalled_jvm(lab, case.jdk, "Shenandoah", flags, "retain 110")
    tracer = lab.trace(jvm)

    held_ns = int(jvm.send("allocate 3000"))
    tracer.stop()

    assert {stall["kind"] for stall in tracer.records("stall")} == {"Allocation Failure"}
    assert_explains_the_gaps(tracer, held_ns)


@pytest.mark.parametrize("form", ["plain", "pie"])
@pytest.mark.parametrize("toolchain", ["debian", "newest"])
def test_assists_are_what_go_logs_and_are_said_to_be_a_lower_bound(lab, toolchain, form):
    settings = ["env", "GOMEMLIMIT=75MiB", "GODEBUG=gctrace=1"]
    program = runtimes.start(lab, [*settings, *runtimes.go(toolchain, form)])
    program.send("keep 500000", "collect 1")
    logged_before = len(program.stderr)
    text = lab.trace(program.popen.pid, json=False)

    tracer = runtimes.trace_through(lab, program, "churn 300", "collect 1")
    text.wait()

    # "gc 7 @0.1s 9%: ... ms clock, SWEEP+ASSISTS/BACKGROUND/IDLE+TERMINATION ms cpu"
    assists = re.findall(r"ms clock, [\d.]+\+([\d.]+)/", program.stderr[logged_before:])
    logged_ns = sum(map(float, assists)) * MS
    stalls = tracer.records("stall")
    assert logged_ns > 10 * MS and total_ns(stalls) == pytest.approx(logged_ns, rel=TOLERANCE)
    assert all(s["kind"] == "Mark Assist" and s["lower_bound"] for s in stalls)
    assert not any("thread" in stall for stall in stalls)
    assert tracer.summary()["stalled_is_lower_bound"]
    assert_adds_up(tracer)
    for output in (text.stdout, report("-", stdin=tracer.stdout.encode())[0]):
        assert "threads stalled at least" in output and "names no goroutine" in unwrapped(output)


@pytest.mark.parametrize(
    "collector,features",
    [
        ("G1", ["stalls.gc_locker"]),
        ("Shenandoah", ["stalls", "stalls.pacing"]),
        ("ZGC", ["stalls", "stalls.gc_locker"]),
    ],
)
def test_stalls_that_cannot_be_seen_are_named_and_not_zero(lab, collector, features):
    jvm = lab.jvm(jdks.by_major(17).stripped_copy(lab.directory / "stripped"), collector)
    tracer, text = lab.trace(jvm), lab.trace(jvm, json=False)
    jvm.send("gc")
    jvm.exit()
    tracer.wait()
    text.wait()

    summary = tracer.summary()
    assert "stalled_ns" not in summary and not set(features) & set(sources(tracer.attach()))
    assert set(features) <= set(unavailable(summary)) <= set(unavailable(tracer.attach()))
    without_summary = "".join(f"{line}\n" for line in tracer.lines[:-1])
    for output in (text.stdout, report("-", stdin=without_summary.encode())[0]):
        assert "stalls not seen" in output
        assert all(f"cannot be seen: {feature} (" in output for feature in features)


def test_pauses_only_does_not_claim_that_nothing_stalled(lab, jvm):
    tracer = lab.trace(jvm, "--pauses-only")
    jvm.send("gc")
    wait_until(tracer.pauses, "a pause")
    tracer.stop()

    assert "stalled_ns" not in tracer.summary()
    assert "--pauses-only" in unavailable(tracer.summary())["stalls"]


@pytest.mark.parametrize("command", [runtimes.node, runtimes.ruby])
def test_unseen_steps_of_incremental_marking_are_named_and_not_zero(lab, command):
    tracer = runtimes.trace_through(lab, runtimes.start(lab, command()), "collect 1")

    assert "stalled_ns" not in tracer.summary()
    assert set(unavailable(tracer.summary())) == {"incremental_marking"}
