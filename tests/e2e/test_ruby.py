"""Ruby, against GC.count and GC.stat."""

import statistics
import subprocess
from collections import Counter
from pathlib import Path

from harness import runtimes
from harness.tracer import time_ns, unavailable
from harness.why import assert_adds_up


def start_with_changed_library(lab, change):
    """`change` takes the path of Debian's libruby and of the copy to write."""
    linked = subprocess.check_output(["ldd", runtimes.ruby()[0]], text=True).split()
    library = Path(next(word for word in linked if "/libruby" in word))
    change(library, lab.directory / library.name)
    return runtimes.start(lab, ["env", f"LD_LIBRARY_PATH={lab.directory}", *runtimes.ruby()])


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

    assert "kinds" in unavailable(tracer.attach())
    collections = tracer.records("collection")
    assert len(collections) == program.account["count"] - before - 1 > 5
    assert not any("kind" in collection for collection in collections)


def test_a_build_without_probes_says_so(lab):
    def remove_notes(library, copy):
        subprocess.run(["objcopy", "--remove-section=.note.stapsdt", library, copy], check=True)

    program = start_with_changed_library(lab, remove_notes)
    message = lab.run("-p", program.popen.pid, status=1).stderr
    assert "--enable-dtrace" in message and "Debian 13's" in message
