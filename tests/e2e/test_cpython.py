"""CPython, against gc.get_stats()."""

import shutil
import statistics
import subprocess

import pytest
from harness import runtimes
from harness.tracer import histograms, pause_count, sources, time_ns, unavailable
from harness.why import assert_adds_up

BUILDS = {"debian": "usdt", "libpython": "usdt", "no-probes": "symbols"}


@pytest.mark.parametrize("build", BUILDS)
def test_generations_and_objects_match_get_stats(lab, build):
    program = runtimes.start(lab, runtimes.python(build))
    before = program.account
    tracer = runtimes.trace_through(lab, program, "churn 300", "threads 3", "collect 3")

    attach, collections = tracer.attach(), tracer.records("collection")
    assert (attach["runtime"], attach["version"]) == ("cpython", before["version"])
    assert sources(attach)["pauses"] == BUILDS[build]
    assert len(collections) == len(tracer.pauses()) > 100
    for generation, (old, new) in enumerate(
        zip(before["generations"], program.account["generations"])
    ):
        ours = [each for each in collections if each["generation"] == generation]
        assert len(ours) == new["collections"] - old["collections"]
        assert sum(c["objects_collected"] for c in ours) == new["collected"] - old["collected"]
        assert {each["kind"] for each in ours} <= {"full" if generation == 2 else "young"}
    assert not any("domain" in pause for pause in tracer.pauses())
    assert_adds_up(tracer.pauses())


def assert_collections_match_callbacks(tracer, program):
    ours = [(c["generation"], c["objects_collected"]) for c in tracer.records("collection")]
    own = [(info["generation"], info["collected"]) for info in program.account["called_back"]]
    assert ours == own and len(own) > 20


def test_incremental_collections_match_the_callbacks(lab):
    program = runtimes.start(lab, runtimes.python("incremental"))
    program.send("count_callbacks 0")
    tracer = runtimes.trace_through(lab, program, "keep 50000", "churn 300", "collect 3")

    assert_collections_match_callbacks(tracer, program)
    assert len(tracer.pauses()) == len(program.account["called_back"])


def test_incremental_collections_are_seen_without_callbacks(lab):
    interpreter, *_ = runtimes.python("incremental")
    script = "for _ in range(100000): cycle = []; cycle.append(cycle)"
    tracer = lab.run("--json", "--", interpreter, "-I", "-S", "-c", script)
    assert tracer.summary()["objects_collected"] > 90000


def test_a_free_threaded_collection_stops_the_world_twice(lab):
    program = runtimes.start(lab, runtimes.python("free-threaded"))
    program.send("threads 1", "count_callbacks 0")
    tracer = runtimes.trace_through(lab, program, "churn 300", "collect 20", "finalize 50")

    assert tracer.attach()["collector"] == "free-threaded"
    assert_collections_match_callbacks(tracer, program)
    for collection in tracer.records("collection"):
        pauses = [p for p in tracer.pauses() if p.get("gc_ids") == [collection["gc_id"]]]
        assert [(p["gc"], p["operation"]) for p in pauses] == [(True, collection["cause"])] * 2
        assert collection["concurrent"]
    # The last collection's finalizer ran between its pauses. Records have the time of their start.
    began_ns, ended_ns = program.account["result"]
    assert time_ns(pauses[0]) + pauses[0]["duration_ns"] < began_ns + 2_000_000
    assert ended_ns - 2_000_000 < time_ns(pauses[1])
    assert collection["duration_ns"] > ended_ns - began_ns
    assert_adds_up(tracer.pauses())


@pytest.mark.parametrize("options", [[], ["--pauses-only"]], ids=str)
def test_other_stops_of_a_free_threaded_world_are_pauses_that_never_overlap(lab, options):
    program = runtimes.start(lab, runtimes.python("free-threaded"))
    program.send("sample 1")  # the first threads cause stops of their own
    tracer = runtimes.trace_through(lab, program, "sample 100", "collect 1", options=options)

    pauses = tracer.pauses()
    expected = [(False, "stop the world")] * 400 + [(True, "generation 2")] * 2
    assert [(pause["gc"], pause["operation"]) for pause in pauses] == expected
    for first, second in zip(pauses, pauses[1:]):
        assert time_ns(first) + first["duration_ns"] <= time_ns(second)


def start_altered(lab, build, *command):
    """`command` alters a copy of the interpreter, whose path it is given."""
    interpreter, *arguments = runtimes.python(build)
    (lab.directory / "bin").mkdir()
    (lab.directory / "lib").symlink_to(interpreter.parents[1] / "lib")
    altered = shutil.copy(interpreter, lab.directory / "bin")
    subprocess.run([*command, altered], check=True)
    return runtimes.start(lab, [altered, *arguments])


def test_a_free_threaded_build_whose_stops_cannot_be_seen_says_so(lab):
    program = start_altered(lab, "free-threaded", "objcopy", "-w", "-N", "stop_the_world*")
    tracer = runtimes.trace_through(lab, program, "collect 3")

    assert "other threads run during part of it" in unavailable(tracer.attach())["world_stops"]
    assert [pause["operation"] for pause in tracer.pauses()] == ["generation 2"] * 3


@pytest.mark.parametrize("build", ["debian", "no-probes"])
def test_a_pause_is_as_long_as_the_call_that_collects(lab, build):
    program = runtimes.start(lab, runtimes.python(build))
    program.send("keep 200000")
    tracer = runtimes.trace_through(lab, program, "collect 9")

    full = [p["duration_ns"] for p in tracer.pauses() if p["operation"] == "generation 2"]
    ratios = [ours / own for ours, own in zip(full, program.account["result"], strict=True)]
    assert 0.95 < statistics.median(ratios) <= 1


@pytest.mark.parametrize("build", ["debian", "no-probes"])
def test_forked_children_are_unharmed_and_not_counted(lab, build):
    program = runtimes.start(lab, runtimes.python(build))
    before = program.account["count"]
    tracer = runtimes.trace_through(lab, program, "fork 5")

    assert program.account["result"] == [0] * 5
    assert len(tracer.pauses()) == program.account["count"] - before > 0


@pytest.mark.parametrize("options", [[], ["--no-why"], ["--pauses-only"]], ids=str)
def test_a_summary_is_exact_at_the_highest_rate(lab, options):
    program = runtimes.start(lab, runtimes.python())
    before = program.account["count"]
    tracer = runtimes.trace_through(lab, program, "rush 50000", options=["--summary", *options])

    count = program.account["count"] - before
    assert pause_count(tracer.summary()) == count >= 50000
    collections = histograms(tracer.summary(), "collection").values()
    expected = 0 if "--pauses-only" in options else count
    assert sum(each["count"] for each in collections) == expected
    assert sum(row["count"] for row in tracer.summary().get("collections", [])) == expected


@pytest.mark.parametrize("option", ["--summary", "--slower-than=100us"])
def test_objects_are_summed_whether_or_not_their_collection_is_shown(lab, option):
    program = runtimes.start(lab, runtimes.python())
    before = program.account["generations"]
    tracer = runtimes.trace_through(lab, program, "churn 50", "collect 1", options=[option])

    both = zip(before, program.account["generations"])
    collected = sum(new["collected"] - old["collected"] for old, new in both)
    assert tracer.summary()["objects_collected"] == collected >= 50000


def test_a_build_with_neither_probes_nor_symbols_says_so(lab):
    program = start_altered(lab, "no-probes", "strip")

    assert "no USDT probes and no symbols" in lab.run("-p", program.popen.pid, status=1).stderr


def test_a_second_mapping_of_part_of_the_code_does_not_mislead(lab):
    """V8 makes one. Go's module reads the process's memory, so it shows a wrong load address."""
    (library,) = runtimes.go(form="library.so")
    program = runtimes.start(lab, [*runtimes.python(), library])
    program.send("map_go_again 1")
    infos = lab.run("info", "--json", "-p", program.popen.pid).records("info")
    assert sorted(info["runtime"] for info in infos) == ["cpython", "go"]
    assert not any("other_copies" in unavailable(info) for info in infos)
