"""Node.js's heap sizes and limit, against --trace-gc and v8.getHeapStatistics()."""

import re
import shutil
from collections import defaultdict

import pytest
from harness import runtimes
from harness.runtimes import assert_heap_is_unavailable, heap_of
from harness.tracer import sources, unavailable

MIB = 1 << 20
# heap_size_limit is the old generation's limit, and three of the harness's semi-spaces.
YOUNG_BYTES = 3 * 2 * MIB
LOGGED = re.compile(r"\[\d+:(\w+)[^]]*\] .* ms: .*? ([\d.]+) \([\d.]+\) -> ([\d.]+) \(")
# --trace-gc-nvp has bytes. Node.js 24 has other names for them, and 26 writes JSON.
EXACT = re.compile(
    r'(?:total_size_before|start_object_size)[=":]+(\d+).*'
    r'(?:total_size_after|end_object_size)[=":]+(\d+)'
)
versions = pytest.mark.parametrize("newest", [False, True], ids=["installed", "newest"])


def logged_by_isolate(lines):
    isolates = defaultdict(list)
    for isolate, *sizes in (match.groups() for match in filter(None, map(LOGGED.match, lines))):
        isolates[isolate].append(tuple(sizes))
    return isolates


def as_logged(collection):
    return tuple(f"{collection[key] / MIB:.1f}" for key in ("heap_before", "heap_after"))


def trace_work(lab, program, *commands):
    """Also gives the lines of the log that follow the attach."""
    tracer = lab.trace(program.popen.pid)
    program.send("churn 0")
    skipped = len(program.lines)
    program.send(*commands)
    program.exit()
    tracer.wait()
    assert tracer.summary()["lost"] == 0
    return tracer, program.lines[skipped:]


@versions
def test_sizes_equal_the_log_and_only_a_mark_compact_has_a_live_set(lab, newest):
    program = runtimes.start(lab, runtimes.node("--max-old-space-size=200", newest=newest))
    tracer, lines = trace_work(lab, program, "churn 1000", "keep 1000000", "collect 2")
    (logged,) = logged_by_isolate(lines).values()
    collections = tracer.records("collection")

    assert "heap" in sources(tracer.attach()) and "heap.limit" not in unavailable(tracer.attach())
    assert len(logged) > 10 and [*map(as_logged, collections[-len(logged):])] == logged
    assert {collection["kind"] for collection in collections} == {"scavenge", "mark-compact"}
    for collection in collections:
        is_full = collection["kind"] == "mark-compact"
        assert collection.get("live_bytes") == (collection["heap_after"] if is_full else None)
        assert collection["heap_max_bytes"] == program.account["heap_size_limit"] - YOUNG_BYTES
        assert collection["heap_max_bytes"] == 200 * MIB


@versions
def test_sizes_are_exact_in_scavenges_that_interrupt_a_marking(lab, newest):
    options = "--trace-gc-nvp", "--stress-incremental-marking"
    program = runtimes.start(lab, runtimes.node(*options, newest=newest))
    tracer, lines = trace_work(lab, program, "keep 500000", "churn 5000", "collect 1")

    logged = [tuple(map(int, match.groups())) for match in filter(None, map(EXACT.search, lines))]
    sizes = [(c["heap_before"], c["heap_after"]) for c in tracer.records("collection")]
    assert len(logged) > 10 and sizes[-len(logged):] == logged


@versions
def test_each_worker_has_its_own_sizes_and_limit(lab, newest):
    program = runtimes.start(lab, runtimes.node(newest=newest))
    program.send("collect 1")
    (main,) = logged_by_isolate(program.lines)
    tracer, lines = trace_work(lab, program, "workers 2", "collect 1")

    sizes, limits = defaultdict(list), defaultdict(set)
    for collection in tracer.records("collection"):
        sizes[collection.get("domain")].append(as_logged(collection))
        limits[collection.get("domain")].add(collection["heap_max_bytes"])
    logged = logged_by_isolate(lines)
    assert sizes.pop(None)[-1] == logged.pop(main)[-1]
    assert sorted(sizes.values()) == sorted(logged.values())
    assert limits.pop(None) == {program.account["heap_size_limit"] - YOUNG_BYTES}
    assert sorted(map(list, limits.values())) == [[100 * MIB], [101 * MIB]]


def test_the_summary_has_the_main_threads_heap_and_not_a_workers(lab):
    program = runtimes.start(lab, runtimes.node("--max-old-space-size=200"))
    tracer = runtimes.trace_through(lab, program, "keep 500000", "collect 1", "workers 2")
    collections = tracer.records("collection")
    main = [collection for collection in collections if "domain" not in collection]
    events = lab.directory / "events.jsonl"
    events.write_text("".join(f"{line}\n" for line in tracer.lines if '"summary"' not in line))
    rebuilt = lab.run("report", "--json", events).summary()

    assert "domain" in collections[-1]
    live_bytes = [c["live_bytes"] for c in main if "live_bytes" in c][-1]
    for summary in (tracer.summary(), rebuilt):
        assert summary["heap_after"] == main[-1]["heap_after"]
        assert summary["live_bytes"] == live_bytes
        assert summary["heap_max_bytes"] == 200 * MIB


def start_without_symbol(lab, name):
    """A copy of the newer Node.js, in whose library that method has another name."""
    home, command = runtimes.FURTHER / "node", runtimes.node(newest=True)
    (library,) = (home / "lib").glob("libnode.so.*")
    for folder in ("bin", "lib"):
        (lab.directory / folder).mkdir()
    renamed = library.read_bytes().replace(name.encode(), name.upper().encode())
    (lab.directory / "lib" / library.name).write_bytes(renamed)
    node = home / "bin/node"
    command[command.index(node)] = shutil.copy(node, lab.directory / "bin")
    return runtimes.start(lab, ["env", f"LD_LIBRARY_PATH={home}/lib", *command])


def test_a_build_with_no_route_has_collections_without_sizes(lab):
    program = start_without_symbol(lab, "GCTracer15StopInSafepoint")
    tracer = runtimes.trace_through(lab, program, "collect 2")
    assert_heap_is_unavailable(tracer, "does not show where")


def test_a_build_with_no_route_to_the_limit_has_the_other_sizes(lab):
    program = start_without_symbol(lab, "Heap11MaxReserved")
    tracer = runtimes.trace_through(lab, program, "collect 2")

    assert "heap" in sources(tracer.attach()) and "heap.limit" in unavailable(tracer.attach())
    last = tracer.records("collection")[-1]
    assert set(heap_of(last)) == {"heap_before", "heap_after", "live_bytes"}
