"""Go, against runtime.MemStats."""

import statistics
from collections import Counter

import pytest
from harness import runtimes
from harness.tracer import histograms, sources
from harness.why import assert_adds_up

TOOLCHAINS = ["debian", "newest"]
SWEEP, MARK = "GC sweep termination", "GC mark termination"


def assert_counts_match(tracer, before, after):
    cycles = tracer.records("collection")
    assert after["count"] - before["count"] >= 10
    assert abs(len(cycles) - (after["count"] - before["count"])) <= 1
    for cycle in cycles:
        pauses = [p for p in tracer.pauses() if cycle["gc_id"] in p.get("gc_ids", [])]
        assert pauses[0]["operation"] == SWEEP and {p["operation"] for p in pauses[1:]} == {MARK}
        assert [(phase["name"], phase["concurrent"]) for phase in cycle["phases"]] == [
            (SWEEP, False),
            ("GC concurrent mark", True),
            (MARK, False),
        ]
        assert sum(phase["duration_ns"] for phase in cycle["phases"]) == cycle["duration_ns"]


@pytest.mark.parametrize("form", ["plain", "stripped", "pie", "external"])
@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_cycles_match_numgc(lab, toolchain, form):
    program = runtimes.start(lab, runtimes.go(toolchain, form))
    before = program.account
    tracer = runtimes.trace_through(lab, program, "churn 100", "collect 10")

    assert (tracer.attach()["runtime"], tracer.attach()["version"]) == ("go", before["version"])
    assert "ttsp" in sources(tracer.attach())
    assert_counts_match(tracer, before, program.account)
    assert all(0 < pause["ttsp_ns"] < pause["duration_ns"] for pause in tracer.pauses())
    assert [p["operation"] for p in tracer.pauses() if not p["gc"]] == ["read mem stats"] * 2
    assert_adds_up(tracer.pauses())


@pytest.mark.undisturbed
@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_pauses_are_as_long_as_the_runtime_says(lab, toolchain):
    settings = ["env", "GOMAXPROCS=2", "GODEBUG=asyncpreemptoff=1"]
    program = runtimes.start(lab, [*settings, *runtimes.go(toolchain)])
    tracer = runtimes.trace_through(lab, program, "spin 60", "collect 5")

    stopped_ns, stopping_ns = Counter(), 0
    for pause in filter(lambda pause: pause["gc"], tracer.pauses()):
        stopped_ns[pause["gc_ids"][0]] += pause["duration_ns"]
        stopping_ns += pause["ttsp_ns"]
    own_ns = program.account["pause_ns"][-5:]
    ratios = [ours / own for ours, own in zip(stopped_ns.values(), own_ns, strict=True)]
    # The runtime's clock runs on while it wakes its threads, and on a busy machine waits for a CPU.
    assert 0.8 < statistics.median(ratios) < 1.02
    assert stopping_ns > 0.8 * stopped_ns.total()


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_growing_stacks_neither_crash_nor_count_twice(lab, toolchain):
    program = runtimes.start(lab, ["env", "GOMAXPROCS=4", *runtimes.go(toolchain, "stripped")])
    before = program.account
    tracer = runtimes.trace_through(lab, program, "deep 80", "collect 1")
    assert_counts_match(tracer, before, program.account)


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_pauses_only_keeps_names_and_time_to_stop(lab, toolchain):
    program = runtimes.start(lab, runtimes.go(toolchain))
    tracer = runtimes.trace_through(lab, program, "collect 5", options=["--pauses-only"])

    assert not tracer.records("collection")
    assert histograms(tracer.summary())[SWEEP]["count"] == 5
    assert all(0 < pause["ttsp_ns"] < pause["duration_ns"] for pause in tracer.pauses())


@pytest.mark.parametrize(
    "toolchain, name", [("debian", "stop the world"), ("newest", "all goroutines stack trace")]
)
def test_a_stop_for_another_reason_is_a_pause_but_no_gc(lab, toolchain, name):
    tracer = runtimes.trace_through(lab, runtimes.start(lab, runtimes.go(toolchain)), "dump 1")
    assert (tracer.pauses()[0]["operation"], tracer.pauses()[0]["gc"]) == (name, False)


def test_a_program_with_renamed_functions_is_refused_and_unharmed(lab):
    (original,) = runtimes.go(form="stripped")
    renamed = lab.directory / "renamed"
    renamed.write_bytes(original.read_bytes().replace(b"stopTheWorldWith", b"obfuscatedXXWith"))
    renamed.chmod(0o755)
    program = runtimes.start(lab, [renamed])

    assert "obfuscated" in lab.run("-p", program.popen.pid, status=1).stderr
    assert program.send("collect 1")["count"] == 1
