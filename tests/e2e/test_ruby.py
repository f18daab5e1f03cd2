"""Ruby, against GC.count and GC.stat."""

import statistics
import subprocess
from collections import Counter
from pathlib import Path

from harness import runtimes
from harness.runtimes import assert_heap_is_unavailable, heap_of
from harness.tracer import sources, time_ns, unavailable
from harness.why import assert_adds_up


def start_with_changed_library(lab, change, *settings):
    """`change` takes the path of Debian's libruby and of the copy to write."""
    linked = subprocess.check_output(["ldd", runtimes.ruby()[0]], text=True).split()
    library = Path(next(word for word in linked if "/libruby" in word))
    change(library, lab.directory / library.name)
    prefix = ["env", f"LD_LIBRARY_PATH={lab.directory}", *settings]
    return runtimes.start(lab, [*prefix, *runtimes.ruby()])


def test_collections_match_gc_count_and_hold_their_lazy_sweeps(lab):
    program = runtimes.start(lab, runtimes.ruby())
    before = program.account
    tracer = runtimes.trace_through(lab, program, "keep 100000", "churn 1500", "collect 2")
    after, collections = program.account, tracer.records("collection")

    assert (tracer.attach()["runtime"], tracer.attach()["version"]) == ("ruby", before["version"])
    assert "incremental_marking" in unavailable(tracer.attach())
    assert [c["gc_id"] for c in collections] == [*range(before["count"] + 1, after["count"] + 1)]
    kinds = Counter(collection["kind"] for collection in collections)
    assert kinds == {kind: after[kind] - before[kind] for kind in ("minor", "major")}
    assert {c["cause"] for c in collections[:-2]} <= {"newobj", "malloc"}
    assert [c["cause"] for c in collections[-2:]] == ["method"] * 2
    assert len(tracer.pauses()) > 5 * len(collections)
    for collection in collections:
        pauses = [p for p in tracer.pauses() if p["gc_ids"] == [collection["gc_id"]]]
        assert [p["operation"] for p in pauses] == ["mark"] + ["sweep"] * (len(pauses) - 1)
        assert collection.get("concurrent", False) == (len(pauses) > 1)
        assert [phase["name"] for phase in collection["phases"]] == ["mark", "sweep"]
        worked_ns = sum(phase["duration_ns"] for phase in collection["phases"])
        assert worked_ns == sum(pause["duration_ns"] for pause in pauses)
        assert abs(time_ns(collection) - time_ns(pauses[0])) < 2_000_000
    assert_adds_up(tracer.pauses())


def test_a_pause_is_as_long_as_the_call_that_collects(lab):
    program = runtimes.start(lab, runtimes.ruby())
    program.send("keep 300000")
    tracer = runtimes.trace_through(lab, program, "collect 9")

    lengths = zip(tracer.pauses(), program.account["result"], strict=True)
    assert 0.9 < statistics.median(pause["duration_ns"] / own for pause, own in lengths) <= 1


def test_collections_are_counted_where_the_collectors_state_is_not_found(lab):
    def hide_a_shift(library, copy):
        # shr $5,%al; and $1,%eax, as sar: the same result from other bytes
        shr, sar = bytes.fromhex("c0e805 83e001"), bytes.fromhex("c0f805 83e001")
        copy.write_bytes(library.read_bytes().replace(shr, sar))

    program = start_with_changed_library(lab, hide_a_shift)
    before = program.account["count"]
    tracer = runtimes.trace_through(lab, program, "churn 500")

    assert {"kinds", "heap"} <= set(unavailable(tracer.attach()))
    collections = tracer.records("collection")
    assert len(collections) == program.account["count"] - before - 1 > 5
    assert not any("kind" in collection for collection in collections)
    assert_heap_is_unavailable(tracer, "state cannot be found")


def test_heap_sizes_equal_gc_stat(lab):
    program = runtimes.start(lab, runtimes.ruby())
    # The first call from each place in the code allocates a cache, after the slots were counted.
    program.send("measure 2")
    tracer = runtimes.trace_through(lab, program, "measure 10")
    collections = {c["gc_id"]: c for c in tracer.records("collection")}
    slot_bytes = program.account["slot_bytes"]

    assert "heap" in sources(tracer.attach()) and "heap_max_bytes" not in tracer.attach()
    measured = [(collections[own["id"]], own) for own in program.account["result"]]
    assert {collection["kind"] for collection, _ in measured} == {"minor", "major"}
    assert all(own["final"] > 0 for _, own in measured)
    for collection, own in measured:
        expected = {"heap_before": own["live"], "heap_after": own["marked"]}
        if collection["kind"] == "major":
            expected["live_bytes"] = own["marked"]
        assert heap_of(collection) == {key: slots * slot_bytes for key, slots in expected.items()}


def test_heap_after_leaves_out_what_is_allocated_during_a_lazy_sweep(lab):
    program = runtimes.start(lab, runtimes.ruby())
    program.send("watch 2")
    tracer = runtimes.trace_through(lab, program, "watch 25")
    collections = {c["gc_id"]: c for c in tracer.records("collection")}
    slot_bytes = program.account["slot_bytes"]

    watched = [(collections[own["id"]], own) for own in program.account["result"][1:-1]]
    assert {c["kind"] for c, _ in watched if c.get("concurrent")} == {"minor", "major"}
    for collection, own in watched:
        assert collection["heap_after"] == own["marked"] * slot_bytes
        assert ("live_bytes" in collection) == (collection["kind"] == "major")
        # The allocation that sets a collection off may first end the sweep of the one before.
        assert collection["heap_before"] <= own["live"] * slot_bytes
    assert sum(c["heap_before"] == own["live"] * slot_bytes for c, own in watched) > 12


def test_a_version_whose_counters_are_not_known_has_no_heap_sizes(lab):
    version = runtimes.start(lab, runtimes.ruby()).account["version"].encode()

    def change_version(library, copy):
        copy.write_bytes(library.read_bytes().replace(b"\0%b\0" % version, b"\x003.9.9\0"))

    # RubyGems would see that the version is not the one installed.
    program = start_with_changed_library(lab, change_version, "RUBYOPT=--disable-gems")
    tracer = runtimes.trace_through(lab, program, "collect 2")

    assert tracer.attach()["version"] == "3.9.9" and "kinds" not in unavailable(tracer.attach())
    assert_heap_is_unavailable(tracer, "counters of GC.stat")


def test_a_build_without_probes_says_so(lab):
    def remove_notes(library, copy):
        subprocess.run(["objcopy", "--remove-section=.note.stapsdt", library, copy], check=True)

    program = start_with_changed_library(lab, remove_notes)
    message = lab.run("-p", program.popen.pid, status=1).stderr
    assert "--enable-dtrace" in message and "Debian 13's" in message
