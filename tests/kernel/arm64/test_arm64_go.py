"""Go on arm64, stripped and position-independent, against its own account."""

import pytest
import test_go_heap
from harness import runtimes
from harness.tracer import sources
from harness.why import assert_adds_up
from test_go import TOOLCHAINS, assert_counts_match
from test_go_heap import LOGGED, MIB


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_cycles_and_sizes_equal_the_runtimes(lab, toolchain):
    program = test_go_heap.start(lab, runtimes.go(toolchain, "pie"), "300MiB")
    before = program.send("collect 1")
    work = ["keep 30000", "churn 30"] * 2
    tracer = runtimes.trace_through(lab, program, *work, "deep 2", "collect 10")
    attach, cycles = tracer.attach(), tracer.records("collection")

    assert (attach["runtime"], attach["version"]) == ("go", before["version"])
    assert {"ttsp", "heap", "stalls"} <= set(sources(attach))
    assert_counts_match(tracer, before, program.account)
    assert all(0 < pause["ttsp_ns"] < pause["duration_ns"] for pause in tracer.pauses())
    assert {p["operation"] for p in tracer.pauses() if not p["gc"]} == {"read mem stats"}
    assert_adds_up(tracer.pauses())

    logged = [[*map(int, line)] for line in LOGGED.findall(program.stderr)][before["count"]:]
    own = [(at_start, marked) for _, at_start, _, marked in logged]
    assert len(set(own)) >= 3
    assert [(c["heap_before"] // MIB, c["heap_after"] // MIB) for c in cycles] == own
    assert {record["heap_max_bytes"] for record in (attach, *cycles)} == {300 * MIB}
    assert {stall["kind"] for stall in tracer.records("stall")} == {"Mark Assist"}
