"""What is read from a JVM on arm64 equals the JVM's own account."""

import re
import shutil

import pytest
import test_alloc
import test_command
import test_g1_phases
import test_heap
import test_stacks
import test_stall_totals
from harness import WORKLOADS, assert_matches_log, detail_log, gc_log, gc_run, jdks
from harness.gc_run import assert_matches_gc_log
from harness.jvm import java_command
from harness.namespaces import hiding
from test_alloc import total
from test_collections import assert_has_documented_features
from test_evacuation import assert_choice_equals_the_log, reported_evacuation
from test_pools import assert_logged, pools_of

# An emulated compiler is slow.
ONLY_C1 = ["-XX:TieredStopAtLevel=1"]

on_each_jdk = pytest.mark.parametrize("jdk", jdks.installed() or [jdks.newest()], ids=str)


def assert_equals_the_log(run):
    jvm = run.jvm
    assert_has_documented_features(run.tracer.attach(), jdks.Case(jvm.jdk.major, jvm.collector))
    # Before 17, lengths are only close to the log's, and these are too few pauses to judge that.
    if jvm.jdk.major >= 17:
        assert_matches_log(run.tracer, jvm)
    assert_matches_gc_log(run)
    assert all(record["phases"] for record in run.collections if record["cause"] == "System.gc()")


@on_each_jdk
def test_g1_equals_its_log(lab, jdk):
    """System.gc() waits for a whole cycle here, so mixed collections follow it for certain."""
    flags = [*test_heap.MIXED_GCS, "-XX:InitiatingHeapOccupancyPercent=100", *ONLY_C1]
    flags += ["-XX:+ExplicitGCInvokesConcurrent", *detail_log.flags(jdk.major)]
    commands = ["churn 30 4", "large 2 2048", "gc", "churn 30 4"]

    run, texts = test_g1_phases.run_with_details(lab, jdks.Case(jdk.major, "G1"), flags, *commands)

    test_g1_phases.assert_equal_to_log(run, texts)
    # The other checks take every phase in the log for one of the top level.
    run.log = gc_log.parse(re.sub(r".*\[debug *\].*\n", "", run.jvm.stderr), "G1")
    assert_equals_the_log(run)
    assert run.of_kind("concurrent") and run.of_kind("mixed")
    texts = detail_log.by_id(run.jvm.stderr)
    for record in run.of_kind("young") if jdk.major > 8 else []:
        text = texts[record["gc_id"]]
        young = detail_log.regions(text, "Eden")[0] + detail_log.regions(text, "Survivor")[0]
        assert record["evacuation"]["cset_regions"] == young
        assert assert_logged(text, "Metaspace", pools_of(record)["metaspace"])


@pytest.mark.parametrize("collector", ["Serial", "Parallel", "Shenandoah", "ZGC"])
@on_each_jdk
def test_the_other_collectors_equal_their_logs(lab, jdk, collector):
    jvm = gc_run.start(lab, jdk, collector, ONLY_C1)

    run = gc_run.trace(lab, jvm, *["churn 30 4", "gc"] * 2)

    assert_equals_the_log(run)
    if collector == "Shenandoah":
        for record, logged in run.pairs:
            assert_choice_equals_the_log(record, logged)
    if collector in ("Shenandoah", "ZGC"):
        assert any(any(fields.values()) for fields in reported_evacuation(run).values())


@on_each_jdk
def test_a_wait_for_a_jni_critical_region_is_timed(lab, jdk):
    """Its end is a call inside a function, which the disassembler has to find."""
    jvm = lab.jvm(jdk, "Serial", workload="Stalled", flags=["-Xmn2m", *ONLY_C1])
    tracer = lab.trace(jvm)

    jvm.send("compress 1")
    tracer.wait_for(lambda: jvm.send("allocate 200") and tracer.records("stall"), "a stall")
    held_ns = int(jvm.send("allocate 0"))
    jvm.exit()
    tracer.wait()

    stalls = [stall for stall in tracer.records("stall") if stall["thread"] == "allocator"]
    assert {stall["kind"] for stall in stalls} == {"JNI Critical Stall"}
    assert 0 < test_stall_totals.total_ns(stalls) <= held_ns
    test_stall_totals.assert_adds_up(tracer)


@pytest.mark.parametrize("mode", ["interpreted", "c1", "c2"])
@on_each_jdk
def test_stacks_equal_the_jvms_own(lab, jdk, mode):
    """Through a native method, through inlined ones, and past a call from the JVM into Java."""
    flags = [*test_stacks.MODES[mode], "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintInlining"]
    only_the_chain = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Chain::*"]
    # Where the CPU can, a JVM then signs the return addresses in its frames.
    flags += ["-XX:UseBranchProtection=standard"] * (jdk.major >= 21)
    traced = test_stacks.Traced(lab, "--no-why", jdk=jdk, flags=[*flags, *only_the_chain])

    def full_collections():
        return [each for each in traced.tracer.records("collection") if each["kind"] == "full"]

    asking, loading, _ = (traced.jvm.send(each).split(" ") for each in ("gc", "loading", "gc"))
    traced.tracer.wait_for(lambda: len(full_collections()) == 2, "the last collection")

    first, *others, _ = (each["trigger_stack"] for each in traced.tracer.records("collection"))
    assert first[0] == "java.lang.Runtime.gc(Native Method)" and first[2:] == asking
    assert "<clinit>" in loading[4] and len(others) >= 10 and others == [loading] * len(others)
    inlined = re.search(r"Chain::inner .* inline", traced.jvm.stderr)
    assert bool(inlined) == (mode != "interpreted")


@on_each_jdk
def test_allocations_have_the_programs_shares(lab, jdk):
    flags = ["-XX:TLABSize=64k", "-XX:-ResizeTLAB", "-Xmn32m", *ONLY_C1]
    jvm = lab.jvm(jdk, "Serial", workload="Allocator", flags=flags)
    tracer = lab.trace(jvm, "--alloc", "--summary", "--no-why")

    counted = int(jvm.send("mix 200 1024 1024 1024"))
    jvm.kill()
    tracer.wait()

    summary = tracer.summary()
    assert total(summary["allocations"]) == pytest.approx(counted, rel=0.1)
    for (name, method), share in test_alloc.SHARES.items():
        rows = [row for row in summary["allocations"] if row["class"] == name]
        assert 100 * total(rows) / counted == pytest.approx(share, abs=5)
        # An emulated gctrace falls behind, and then takes samples without their stacks.
        rows = [row for row in rows if row["stack"] != ["[stack not copied]"]]
        assert rows[0]["stack"][0] == test_alloc.frame(method, "sink = new")
        assert rows[0]["stack"][1].startswith("Allocator.mix(")
        assert rows[0]["stack"][-1].startswith("java.lang.Thread.run(")


@on_each_jdk
def test_the_heap_equals_the_jvms_histogram(lab, jdk):
    # The histogram is asked for through a socket in /tmp, which the guest cannot write to.
    classes = shutil.copytree(WORKLOADS, lab.directory / "classes", ignore=lambda *_: ["runtimes"])
    flags = ["-Xms256m", "-Xmx256m", "-XX:+StartAttachListener", "-cp", classes, *ONLY_C1]
    jvm = lab.jvm(jdk, workload="Hoard", flags=flags, prefix=hiding("/tmp"))

    test_heap.assert_equals_the_jvms(lab, jvm)


def test_a_command_is_traced_from_its_first_gc(lab):
    jdk = jdks.newest()
    java = java_command(jdk, "Serial", flags=["-Xint"], arguments=["gc 2", "exit"])

    tracer = lab.run("--json", "--pauses-only", "--", *java)

    test_command.assert_matches_log_from_the_first_gc(tracer, jdk, test_command.first_named_gc)
