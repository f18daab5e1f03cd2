"""Go's heap sizes and memory limit, against GODEBUG=gctrace=1."""

import re

import pytest
from harness import runtimes
from harness.runtimes import assert_heap_is_unavailable
from harness.tracer import sources, unavailable

TOOLCHAINS = ["debian", "newest"]
MIB = 1 << 20
LOGGED = re.compile(r"^gc (\d+) @.* (\d+)->(\d+)->(\d+) MB", re.MULTILINE)


def start(lab, command, limit="off"):
    return runtimes.start(lab, ["env", "GODEBUG=gctrace=1", f"GOMEMLIMIT={limit}", *command])


@pytest.mark.parametrize("form", ["plain", "stripped", "pie", "external"])
@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_before_and_after_are_the_first_and_last_size_in_the_log(lab, toolchain, form):
    program = start(lab, runtimes.go(toolchain, form), "300MiB")
    skipped = program.send("collect 1")["count"]
    work = ["keep 100000", "churn 150"] * 2
    tracer = runtimes.trace_through(lab, program, *work, "deep 4", "collect 3")
    cycles = tracer.records("collection")

    logged = [[*map(int, line)] for line in LOGGED.findall(program.stderr)]
    own = [(at_start, marked) for number, at_start, _, marked in logged if number > skipped]
    assert len(set(own)) >= 3
    assert [(c["heap_before"] // MIB, c["heap_after"] // MIB) for c in cycles] == own
    assert {record["heap_max_bytes"] for record in (tracer.attach(), *cycles)} == {300 * MIB}
    assert "heap" in sources(tracer.attach()) and "heap" not in unavailable(tracer.attach())


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_the_live_set_leaves_out_what_is_allocated_during_the_cycle(lab, toolchain):
    program = start(lab, runtimes.go(toolchain, "stripped"))
    skipped = program.send("keep 200000", "collect 1")["count"]
    tracer = runtimes.trace_through(lab, program, "churn 600", "collect 1")
    cycles = tracer.records("collection")

    logged = [[*map(int, line)] for line in LOGGED.findall(program.stderr)][skipped:]
    for cycle, (_, at_start, at_mark_end, marked) in zip(cycles, logged, strict=True):
        # The log rounds each of the three down.
        assert -1 < cycle["live_bytes"] / MIB - (marked - (at_mark_end - at_start)) < 2
        # Nothing was allocated during the last cycle, and the same objects are kept throughout.
        assert abs(cycle["live_bytes"] - cycles[-1]["heap_after"]) < MIB
    assert any(cycle["heap_after"] > cycle["live_bytes"] + 2 * MIB for cycle in cycles)


def test_heap_after_equals_the_runtimes_metric_to_the_byte(lab):
    program = start(lab, runtimes.go("newest", "stripped"))
    tracer = runtimes.trace_through(lab, program, "keep 100000", "collect 1", "live 0")
    assert tracer.records("collection")[-1]["heap_after"] == program.account["result"] > 12 * MIB


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_each_cycle_has_the_limit_that_was_in_force(lab, toolchain):
    program = start(lab, runtimes.go(toolchain, "pie"))
    commands = "collect 1", "limit 70", "collect 1", "limit 90", "collect 1", "limit 0", "collect 1"
    tracer = runtimes.trace_through(lab, program, *commands)

    assert "heap_max_bytes" not in tracer.attach()
    limits = [cycle.get("heap_max_bytes") for cycle in tracer.records("collection")]
    assert limits == [None, 70 * MIB, 90 * MIB, None]


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_info_and_the_header_have_the_limit_of_the_moment(lab, toolchain):
    program = start(lab, runtimes.go(toolchain, "stripped"), "300MiB")
    program.send("limit 70")
    (info,) = lab.run("info", "--json", "-p", program.popen.pid).records("info")
    tracer = lab.trace(program.popen.pid, "--pauses-only", json=False)
    tracer.stop()

    assert info["heap_max_bytes"] == 70 * MIB
    assert "heap 70.0M" in tracer.lines[0]


@pytest.mark.parametrize(
    "old, new, reason",
    [
        (b"runtime.gcinit\0", b"runtime.xxxxxx\0", "does not show where"),
        (b"go1.19", b"go1.99", "is not known"),
        # Go 1.20's offsets, which the code does not bear out.
        (b"go1.19", b"go1.20", "does not show where"),
    ],
    ids=["other-code", "newer-version", "other-layout"],
)
def test_a_build_with_no_route_has_cycles_without_sizes(lab, old, new, reason):
    (original,) = runtimes.go(form="stripped")
    changed = lab.directory / "changed"
    changed.write_bytes(original.read_bytes().replace(old, new))
    changed.chmod(0o755)
    program = start(lab, [changed], "300MiB")
    tracer = lab.trace(program.popen.pid)
    program.send("collect 3")
    tracer.stop()

    assert len(tracer.records("collection")) == 3
    assert_heap_is_unavailable(tracer, reason)
