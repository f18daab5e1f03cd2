"""--stacks against the JVM's own stack traces."""

import os
import re
import signal

import pytest
from harness import assert_matches_log, impostor, java_names, jdks
from harness.environment import FULL_MATRIX
from harness.process import status_field, wait_until
from harness.rankings import ranking
from harness.text import UNWRAPPED
from harness.tracer import unavailable

CUT = "[more frames]"
# The Chain workload records its stack first, on a young generation that has room for that.
FLAGS = ["-Xms64m", "-Xmn16m", "-Xbatch", "-XX:+PrintCompilation", "-XX:+DisplayVMOutputToStderr"]
MODES = {
    "interpreted": ["-Xint"],
    "c1": ["-XX:TieredStopAtLevel=1"],
    "c2": ["-XX:-TieredCompilation"],
    "not-inlined": ["-XX:-Inline"],
}


class Traced:
    def __init__(self, lab, *options, jdk=None, collector="G1", flags=(), json=True):
        self.jvm = lab.jvm(jdk, collector, workload="Chain", flags=[*FLAGS, *flags])
        columns = None if json else UNWRAPPED
        self.tracer = lab.trace(self.jvm, "--stacks", *options, json=json, columns=columns)

    def run(self, *commands):
        """Returns the JVM's account of the last stack. The JVM outlives the tracer."""
        frames = self.jvm.send(*commands).split(" ")
        self.tracer.stop()
        return frames

    def stacks(self):
        return ranking(self.tracer.summary(), "triggering_stacks")

    def gc_pauses(self):
        operations = (pause["operation"] for pause in self.tracer.pauses())
        return sum(bool(re.search("Collect|Allocation", name)) for name in operations)


def label(frames):
    return " <- ".join(frames[:8] + [CUT] * (len(frames) > 8))


# The other tests run the default mix of interpreter, C1 and C2 on every JDK.
@pytest.mark.parametrize("mode", MODES if FULL_MATRIX else ["interpreted", "c2"])
@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_frames_equal_the_jvms_own(lab, case, mode):
    traced = Traced(lab, jdk=case.jdk, flags=MODES[mode])
    frames = traced.run("chain")
    assert [frame.split("(")[0] for frame in frames] == [
        f"Chain.{name}" for name in ("inner", "middle", "outer", "repeat", "run", "main")
    ]
    assert ("Chain::outer" in traced.jvm.stderr) == (mode != "interpreted")
    assert traced.gc_pauses() >= 10
    assert traced.stacks() == {label(frames): traced.gc_pauses()}


@pytest.mark.parametrize("case", jdks.matrix(["G1"], since=8 if FULL_MATRIX else 25), ids=str)
def test_system_gc_names_its_caller(lab, case):
    traced = Traced(lab, jdk=case.jdk, collector=case.collector)
    frames = traced.run("gc", "gc")
    ((stack, count),) = traced.stacks().items()
    assert stack.startswith("java.lang.Runtime.gc(Native Method) <- java.lang.System.gc(System.")
    assert (stack.split(" <- ")[2:], count) == (frames, 2)


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_frames_go_on_where_the_jvm_called_java(lab, case):
    traced = Traced(lab, jdk=case.jdk)
    frames = traced.run("loading")
    assert "<clinit>" in frames[4]
    assert traced.stacks() == {label(frames): traced.gc_pauses()}


def test_a_virtual_threads_stack_ends_before_its_carriers(lab):
    traced = Traced(lab, jdk=jdks.by_major(21))
    frames = traced.run("virtual")
    assert next(iter(traced.stacks())).startswith(" <- ".join(frames[:6]))


@pytest.mark.parametrize("seen_before", [False, True])
def test_after_a_kill_frames_are_remembered_or_marked(lab, seen_before):
    traced = Traced(lab, flags=["-Xint"])
    if seen_before:
        traced.jvm.send("gc")
        traced.tracer.wait_for(traced.gc_pauses, "the first pause")
    pid = traced.tracer.pid
    os.kill(pid, signal.SIGSTOP)
    wait_until(lambda: status_field(pid, "State")[0] == "T", "gctrace to stop")
    caller = traced.jvm.send("gc").replace(" ", " <- ")
    traced.jvm.kill()
    os.kill(pid, signal.SIGCONT)
    traced.tracer.wait()
    ((stack, count),) = traced.stacks().items()
    assert stack.endswith(caller) if seen_before else stack == "[undecodable frame]"
    assert count == 1 + seen_before


def test_summary_alone_ranks_the_stacks(lab):
    traced = Traced(lab, "--summary")
    frames = traced.run("gc", "chain")
    assert list(traced.stacks())[0] == label(frames) and len(traced.stacks()) == 2
    assert not traced.tracer.pauses()


def test_any_method_name_stays_json(lab):
    traced = Traced(lab)
    names = (java_names.ESCAPES, java_names.UNICODE, java_names.UNENCODABLE, java_names.LONG)
    traced.run(*map(java_names.command, names))
    frames = {frame.split("(")[0] for stack in traced.stacks() for frame in stack.split(" <- ")}
    assert {".".join(java_names.ESCAPES), ".".join(java_names.UNICODE)} <= frames
    for pattern in ("Nul\ufffd+Class.half\ufffd+pair", r"p\.C{254}\.{4}m{256}\.{3}"):
        assert any(re.fullmatch(pattern, frame) for frame in frames)


@pytest.mark.parametrize("case", jdks.matrix(["ZGC", "Shenandoah"], since=25), ids=str)
def test_a_concurrent_collector_says_why_it_has_none(lab, case):
    traced = Traced(lab, jdk=case.jdk, collector=case.collector)
    traced.run("gc")
    assert "Serial, Parallel, CMS and G1" in unavailable(traced.tracer.attach())["stacks"]
    assert not traced.stacks() and traced.tracer.pauses()


def test_a_layout_that_fails_its_check_leaves_the_pauses(lab, jvm):
    # Only the walking of stacks reads this, and a JVM that collects nothing walks none.
    impostor.overwrite_int(jvm, "_ZN19AbstractInterpreter5_codeE", 0)
    (info,) = lab.run("info", "--json", "-p", jvm.pid).records()
    assert "interpreter" in unavailable(info)["stacks"]
    assert "pauses" not in unavailable(info)


def test_a_stripped_jvm_says_why_it_has_none(lab, notes_only_jdk):
    traced = Traced(lab, jdk=notes_only_jdk)
    traced.run("gc", *["chain"] * 5)
    assert "debug package" in unavailable(traced.tracer.attach())["stacks"]
    assert_matches_log(traced.tracer, traced.jvm)


@pytest.mark.parametrize("case", jdks.matrix(["G1", "Serial", "Parallel"]), ids=str)
def test_each_collection_has_its_own_stack(lab, case):
    traced = Traced(lab, jdk=case.jdk, collector=case.collector)
    allocating = traced.jvm.send("chain").split(" ")
    asking = traced.run("gc")
    collections = traced.tracer.records("collection")
    asked = [each["trigger_stack"][2:] for each in collections if each["cause"] == "System.gc()"]
    others = [each["trigger_stack"] for each in collections if each["cause"] != "System.gc()"]
    assert asked and asked == [asking] * len(asked)
    assert len(others) >= 10 and others == [allocating] * len(others)


def test_of_two_racing_threads_the_stack_is_the_triggering_ones(lab):
    traced = Traced(lab)
    traced.run("race")
    collections = traced.tracer.records("collection")
    assert {each["trigger_thread"] for each in collections} == {"left", "right"}
    for each in collections:
        assert f"Chain.{each['trigger_thread']}(" in "".join(each["trigger_stack"])


def test_a_deep_stack_is_cut_and_says_so(lab):
    traced = Traced(lab)
    frames = traced.run("deep")
    stacks = [each["trigger_stack"] for each in traced.tracer.records("collection")]
    assert len(stacks) >= 10 and stacks == [[*frames[:64], CUT]] * len(stacks)


def test_text_has_the_frames_and_stays_text(lab):
    traced = Traced(lab, json=False)
    frames = traced.run(java_names.command(java_names.ESCAPES), "chain")
    text = traced.tracer.stdout
    java_names.assert_harmless(text)
    assert r"at evil.\x1b]0\x07Class.say" in text
    assert re.search("Young.*\n" + "".join(f" +at {re.escape(f)}\n" for f in frames), text)
    assert re.search(rf"TRIGGERING STACKS\n(.+\n)* +\d+  {re.escape(label(frames))}\n", text)


@pytest.mark.parametrize("case", jdks.matrix(["Serial", "Parallel"]), ids=str)
def test_a_young_and_a_full_collection_in_one_pause_share_the_stack(lab, case):
    # A compiler thread, which has no Java stack, could otherwise be the one to fill the heap.
    jvm = lab.jvm(case.jdk, case.collector, flags=["-Xms8m", "-Xmn4m", "-Xint"])
    tracer = lab.trace(jvm, "--stacks")
    jvm.send("retain 40", "release", "retain 40")
    tracer.stop()
    collections = tracer.records("collection")
    assert "full" in {each["kind"] for each in collections}
    for each in collections:
        assert "Driven.main(" in "".join(each.get("trigger_stack", [])), each
    pauses = [pause for pause in tracer.pauses() if "gc_ids" in pause]
    assert sum(ranking(tracer.summary(), "triggering_stacks").values()) == len(pauses)
