""".NET's pauses, collections and heap, against its counters, its events and GetGCMemoryInfo()."""

import os
import signal

import pytest
from harness import GCTRACE, dotnet, runtimes
from harness.oracle import assert_summary_adds_up
from harness.process import status_field
from harness.serve import Server
from harness.terminal import Terminal
from harness.text import UNWRAPPED
from harness.tracer import histograms, sources, unavailable
from harness.why import assert_adds_up

MIB = 1 << 20
EVERY_RUNTIME = pytest.mark.parametrize(
    "major, mode", [(major, mode) for major in dotnet.MAJORS for mode in dotnet.MODES]
)
# Every kind of collection. The last waits for any that is still in the background.
WORK = ["turn 20", "churn 300", "large 200", "background 3", "gen1 2"]
WORK += ["compact 1", "collect 1"]
# The numbers that the runtime's events have for them.
REASONS = {"AllocSmall": 0, "Induced": 1, "AllocLarge": 4, "InducedNotForced": 7}
REASONS |= {"InducedCompacting": 10, "BgcStepping": 16}
START, FINAL_MARK = "GC background start", "GC background final mark"


def start(lab, major=dotnet.MAJORS[-1], mode="workstation", *variables):
    return runtimes.start(lab, dotnet.command(major, mode, *variables))


def start_with_data(lab, *arguments):
    """The runtime announces its first background collection, but may have no thread for it."""
    program = start(lab, *arguments)
    program.send("keep 30", "background 2", "collect 1")
    return program


def assert_counts_match(tracer, before, after):
    """GC.CollectionCount(N) counts the collections of generation N and of the older ones."""
    generations = [collection["generation"] for collection in tracer.records("collection")]
    ours = [sum(generation >= least for generation in generations) for least in range(3)]
    assert ours == [new - old for old, new in zip(before["counts"], after["counts"])]
    assert ours[0] > ours[1] > ours[2] > 0


def assert_pauses_hold(collection, pauses):
    own = [pause for pause in pauses if collection["gc_id"] in pause.get("gc_ids", [])]
    if collection.get("concurrent"):
        assert [pause["operation"] for pause in own] == [START, FINAL_MARK]
        assert collection["kind"] == "concurrent"
        return
    (pause,) = own
    assert pause["operation"] in (f"GC gen{collection['generation']}", START)
    assert collection["kind"] == ("full" if collection["generation"] == 2 else "young")
    assert 0 < collection["duration_ns"] <= pause["duration_ns"] - pause["ttsp_ns"]


@EVERY_RUNTIME
def test_each_collection_is_as_the_runtimes_own_event_has_it(lab, major, mode):
    program = start_with_data(lab, major, mode)
    before = program.send("listen 0")
    tracer = runtimes.trace_through(lab, program, *WORK)

    attach, collections = tracer.attach(), tracer.records("collection")
    assert (attach["runtime"], attach["version"]) == ("dotnet", before["version"])
    assert (attach["collector"], before["server"]) == (mode, mode == "server")
    assert {"ttsp", "heap", "why"} <= set(sources(attach))
    assert set(unavailable(attach)) == {"stalls"}
    assert_counts_match(tracer, before, program.account)
    ours = [
        (c["gc_id"], c["generation"], REASONS[c["cause"]], c.get("concurrent", False))
        for c in collections
    ]
    own = [tuple(event.values()) for event in program.account["events"]]
    assert sorted(ours) == [event for event in own if event[0] > before["count"]]
    assert {"AllocSmall", "AllocLarge", "Induced"} <= {c["cause"] for c in collections}
    assert any(collection.get("concurrent") for collection in collections)
    for collection in collections:
        assert_pauses_hold(collection, tracer.pauses())
    assert all(pause["gc"] == ("gc_ids" in pause) for pause in tracer.pauses())
    assert_adds_up(tracer.pauses())
    assert_summary_adds_up(tracer.summary(), tracer.pauses())


@pytest.mark.undisturbed
@EVERY_RUNTIME
def test_the_time_in_gc_pauses_is_the_runtimes_own_for_short_and_long_ones(lab, major, mode):
    program = start_with_data(lab, major, mode)
    tracer = lab.trace(program.popen.pid)
    accounts = [program.account, program.send("churn 2000", "collect 1"), program.send(*WORK)]
    program.exit()
    tracer.wait()

    assert_counts_match(tracer, accounts[0], accounts[-1])
    for before, after in zip(accounts, accounts[1:]):
        ids = range(before["count"] + 1, after["count"] + 1)
        pauses = [pause for pause in tracer.pauses() if pause["gc"] and pause["gc_ids"][0] in ids]
        ours_ns = sum(pause["duration_ns"] for pause in pauses)
        assert ours_ns == pytest.approx(after["pause_ns"] - before["pause_ns"], rel=0.02)


@EVERY_RUNTIME
def test_heap_sizes_equal_the_runtimes_memory_info(lab, major, mode):
    program = start_with_data(lab, major, mode, "DOTNET_GCHeapHardLimit=0x20000000")
    tracer = runtimes.trace_through(lab, program, *WORK)

    by_id = {collection["gc_id"]: collection for collection in tracer.records("collection")}
    kinds = ("young", "full", "background")
    infos = {a[kind]["index"]: a[kind] for a in program.accounts(1)[-len(WORK):] for kind in kinds}
    assert all(program.account[kind]["index"] in by_id for kind in kinds)
    for index in infos.keys() & by_id.keys():
        ours = by_id[index]
        for when in ("before", "after"):
            gen0, gen1, gen2, large, pinned = (max(size, 0) for size in infos[index][when])
            pools = {"young": gen0 + gen1, "old": gen2 + pinned, "humongous": large}
            assert {pool["name"]: pool[when] for pool in ours["pools"]} == pools
            assert ours[f"heap_{when}"] == sum(pools.values())
    for collection in by_id.values():
        assert collection["heap_max_bytes"] == tracer.attach()["heap_max_bytes"] == 512 * MIB
        assert ("live_bytes" in collection) == (collection["generation"] == 2)
        assert ("heap_count" in collection) == (mode == "server")
    # Besides the 30 MiB, the program keeps a list of them and one large array.
    for kind in ("full", "background"):
        assert 30 * MIB < by_id[program.account[kind]["index"]]["live_bytes"] < 34 * MIB


@pytest.mark.parametrize("mode", dotnet.MODES)
def test_a_suspension_for_another_reason_is_a_pause_but_no_gc(lab, mode):
    program = start(lab, mode=mode)
    tracer = runtimes.trace_through(lab, program, "suspend 7", "nogc 1", "collect 2")

    others = [pause for pause in tracer.pauses() if not pause["gc"]]
    asked = [pause["operation"] for pause in others if pause.get("requester") == "dotnet"]
    assert asked.count("SuspendOther") == 7
    # A region without GC begins with a request for one, which then finds nothing to do.
    assert [pause["operation"] for pause in others].count("SuspendForGC") == 1
    assert not any("gc_ids" in pause for pause in others)
    assert len(tracer.pauses()) - len(others) == len(tracer.records("collection")) == 2


def test_a_background_collection_that_began_before_the_attach_is_partial(lab):
    program = start_with_data(lab)
    before = program.send("keep 100", "collect 1")
    program.write_line("background-stopped 0")
    program.wait_for(lambda: status_field(program.popen.pid, "State")[0] == "T", "it to stop")
    tracer = lab.trace(program.popen.pid)
    os.kill(program.popen.pid, signal.SIGCONT)
    tracer.wait_for_records("collection")

    (collection,) = tracer.records("collection")
    assert (collection["gc_id"], collection["cause"]) == (before["count"] + 1, "InducedNotForced")
    assert collection["partial"] and collection["concurrent"] and "duration_ns" not in collection
    assert 130 * MIB < collection["live_bytes"] < 140 * MIB


def test_a_change_of_the_heap_count_is_no_gc(lab):
    program = start(lab, 10, "server")
    tracer = lab.trace(program.popen.pid)
    program.send("keep 30")

    def heap_counts():
        program.send("turn 10")
        return len({collection["heap_count"] for collection in tracer.records("collection")}) > 1

    program.wait_for(heap_counts, "the runtime to add a heap")
    tracer.stop()

    changes = [pause for pause in tracer.pauses() if pause["operation"] == "heap count change"]
    assert changes and not any(pause["gc"] for pause in changes)
    assert tracer.summary()["heap_count"] == tracer.records("collection")[-1]["heap_count"]


def test_workstation_gc_names_the_thread_behind_a_collection(lab):
    tracer = runtimes.trace_through(lab, start(lab), "churn 20", "large 20", "collect 1")

    fields = ("cause", "trigger_thread", "trigger_is_humongous", "requester")
    assert {tuple(map(c.get, fields)) for c in tracer.records("collection")} == {
        ("AllocSmall", "dotnet", None, None),
        ("AllocLarge", "dotnet", True, None),
        ("Induced", None, None, "dotnet"),
    }
    (row,) = tracer.summary()["humongous_triggers"]
    assert row["thread"] == "dotnet" and "bytes" not in row


@pytest.mark.parametrize("mode", dotnet.MODES)
def test_pauses_only_keeps_names_and_time_to_suspend(lab, mode):
    program = start_with_data(lab, 8, mode)
    before = program.account
    commands = ["gen0 3", "gen1 2", "background 1", "collect 1"]
    tracer = runtimes.trace_through(lab, program, *commands, options=["--pauses-only"])

    counts = {label: each["count"] for label, each in histograms(tracer.summary()).items()}
    assert not tracer.records("collection")
    assert (counts["GC gen2"], counts[START], counts[FINAL_MARK]) == (1, 1, 1)
    young = program.account["count"] - before["count"] - 2
    assert counts["GC gen1"] >= 2 and counts["GC gen0"] + counts["GC gen1"] == young
    assert all(0 < p["ttsp_ns"] <= p["duration_ns"] for p in tracer.pauses() if p["gc"])


def test_text_has_the_program_the_mode_and_each_generation(lab):
    program = start(lab)
    tracer = lab.trace(program.popen.pid, json=False, columns=UNWRAPPED)
    program.send("gen0 1", "gen1 1", "collect 1")
    program.exit()
    tracer.wait()

    assert f"Driven.dll  dotnet {program.account['version']}  workstation" in tracer.lines[0]
    for title in ("Young gen0 (Induced)", "Young gen1 (Induced)", "Full gen2 (Induced)"):
        assert title in tracer.stdout


def test_serve_and_top_show_it(lab):
    program = start(lab, 8, "server")
    pid = program.popen.pid
    server = Server(lab, "-p", pid)
    top = Terminal(lab, GCTRACE, "top", "-p", pid, "-i", "200ms")
    server.wait_until_tracing(pid, runtime="dotnet")
    top.wait_for_text(rf"^ *{pid} Driven.dll")
    full = program.send("keep 10", "collect 3")["full"]

    server.wait_for_total(3, "collections_total", kind="full", cause="Induced")
    assert server.total("heap_live_bytes") == sum(max(size, 0) for size in full["after"])
    assert server.total("pause_seconds_count", operation="GC gen2") == 3
    top.wait_for_text(rf"^ *{pid} Driven.dll .* 10\.\dM")
