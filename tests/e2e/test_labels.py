"""Figures and labels say what they are of: a phase's parent, a heap dump, the allocation's span."""

import collections
import re

import pytest

from harness import gc_run, jdks
from harness.page_logs import page_data
from harness.saved_logs import report, save
from harness.text import UNWRAPPED


def totals_by_path(records):
    """From the collections' own lists, in which each phase follows the one that it is part of."""
    totals = collections.Counter()
    for record in records:
        above = []
        for phase in record.get("phases", []):
            above = [(level, name) for level, name in above if level < phase["level"]]
            above.append((phase["level"], phase["name"]))
            totals[" > ".join(name for _, name in above)] += phase["duration_ns"]
    return totals


def counted_by_path(summary):
    phases = [h for h in summary["histograms"] if h["name"] == "phase"]
    totals = {" > ".join(filter(None, (h.get("parent"), h["label"]))): h["sum_ns"] for h in phases}
    assert len(totals) == len(phases)
    return totals


def paths_of(rows):
    """For rows of (depth, label)."""
    paths, above = [], []
    for depth, label in rows:
        above = [*above[:depth], label.removeprefix("- ").removesuffix(" (concurrent)")]
        paths.append(" > ".join(above))
    return paths


def text_rows(text):
    table = text.partition("\nPHASE ")[2].partition("\n\n")[0].split("\n")[1:]
    rows = [re.match(r"( *- )?(.*?) +\d+( +\S+s){4}$", line) for line in table]
    return [(len(row[1] or "") // 2, row[2]) for row in rows]


@pytest.mark.parametrize(
    "major,collector", [(25, "G1"), (17, "G1"), (8, "G1"), (25, "Parallel"), (25, "ZGC")]
)
def test_phases_stand_once_under_their_own_parent(lab, major, collector):
    jvm = gc_run.start(lab, jdks.by_major(major), collector)
    tracer = gc_run.trace(lab, jvm, "churn 200 16", "gc", "large 60 700").tracer
    expected = totals_by_path(tracer.records("collection"))
    log, page = save(lab.directory / "gc.jsonl", tracer.records()), lab.directory / "gc.html"

    assert any(" > " in path for path in expected)
    assert counted_by_path(tracer.summary()) == expected
    for options in ([], ["--rebuild"]):
        text, _ = report(log, "--phases", "--html", page, *options)
        rows = page_data(page)["targets"][0]["report"]["summary"]["tables"]["phase"]["rows"]
        assert sorted(paths_of((row["depth"], row["label"]) for row in rows)) == sorted(expected)
        assert [depth for depth, _ in text_rows(text)] == [row["depth"] for row in rows]


@pytest.mark.parametrize("major", [8, 17, 25])
def test_a_heap_dump_is_not_called_a_full_collection(lab, major):
    jvm = lab.jvm(jdks.by_major(major))
    tracer, text = lab.trace(jvm), lab.trace(jvm, json=False, columns=UNWRAPPED)

    dump = lab.directory / "heap.hprof"
    lab.start(jvm.jdk.tool("jcmd"), jvm.pid, "GC.heap_dump", dump).wait()
    tracer.stop()
    text.stop()

    (pause,) = (pause for pause in tracer.pauses() if pause["operation"] == "HeapDumper")
    (collection,) = tracer.records("collection")
    assert dump.stat().st_size and not pause["gc"] and pause["gc_ids"] == [collection["gc_id"]]
    assert re.search(r"^\d\d:.* HeapDumper \(with a GC\) ", text.stdout, re.MULTILINE)
    assert not re.search(r"^\d\d:.* Full", text.stdout, re.MULTILINE)


def test_the_total_allocated_says_what_it_covers(lab):
    jvm = gc_run.start(lab, jdks.newest(), "Serial", ["-Xmx512m", "-Xms512m", "-Xmn400m"])
    tracer = lab.trace(jvm)

    first = int(jvm.send("large 100 1000", "gc"))
    last = int(jvm.send("large 50 1000", "gc"))
    jvm.send("large 100 1000")
    tracer.stop()

    assert tracer.summary()["allocated_bytes"] == pytest.approx(last - first, rel=0.2)
    text, _ = report("-", stdin=tracer.stdout.encode())
    assert re.search(r"allocation rate .* between the first and last collections", text)
