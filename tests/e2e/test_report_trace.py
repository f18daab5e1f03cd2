"""`gctrace report --trace`: a log in the Trace Event Format."""

import collections
import json

import pytest
from harness import jdks
from harness.saved_logs import SCHEMA_1, load, report, rfc3339, save
from harness.tracer import time_ns

START_NS = time_ns(load()[0])


def events_of(log):
    """Their times are in nanoseconds."""
    out, _ = report(log, "--trace", "-")
    return json.loads(out, parse_float=lambda text: int(text.replace(".", "")))["traceEvents"]


def collection_slices(events):
    """Each as (name, start, end, depth), by the format's rules. Fails if any does not nest."""
    slices, stacks = [], collections.defaultdict(list)
    timed = (e for e in events if e["cat"] == "collection" and e["ph"] in "Xbe")
    for event in sorted(timed, key=lambda event: event["ts"]):
        name, now_ns = event["name"], event["ts"]
        stack = stacks[event["pid"], event["tid"], str(event.get("id2"))]
        if event["ph"] == "b":
            stack.append((name, now_ns))
        elif event["ph"] == "e":
            assert stack[-1][0] == name
            slices.append((*stack.pop(), now_ns, len(stack)))
        else:
            while stack and stack[-1] <= now_ns:
                stack.pop()
            assert not stack or now_ns + event["dur"] <= stack[-1]
            slices.append((name, now_ns, now_ns + event["dur"], len(stack)))
            stack.append(now_ns + event["dur"])
    assert not any(stack for (_, _, async_id), stack in stacks.items() if async_id != "None")
    return sorted(slices)


def phase(name, level, offset_ns, duration_ns):
    fields = {"name": name, "level": level, "offset_ns": offset_ns, "duration_ns": duration_ns}
    return {key: value for key, value in fields.items() if value is not None}


def collection(kind, offset_ns, duration_ns, phases, **more):
    return {
        **{key: load()[0][key] for key in ("target", "pid")},
        "type": "collection",
        "time": rfc3339(START_NS + offset_ns),
        "gc_id": offset_ns,
        "kind": kind,
        "duration_ns": duration_ns,
        "phases": phases,
        **more,
    }


def slices_of(lab, *records):
    """Their times count from the attach."""
    events = events_of(save(lab.directory / "gc.jsonl", [load()[0], *records]))
    return {
        name: (start_ns - START_NS, end_ns - START_NS, depth)
        for name, start_ns, end_ns, depth in collection_slices(events)
    }


def test_the_trace_has_every_pause_to_the_nanosecond():
    events = events_of(SCHEMA_1)
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}

    def kind(wanted):
        return [record for record in load() if record["type"] == wanted]

    def on(track):
        return [e for e in events if e["ph"] == "X" and tracks[e["tid"]] == track]

    pauses = [e for e in on("Pauses") if "args" in e]
    assert [(e["name"], e["ts"], e["dur"], e["args"]["why_ns"]) for e in pauses] == [
        (p["operation"], time_ns(p), p["duration_ns"], p["why_ns"]) for p in kind("pause")
    ]
    # That log has no starts, so its phases are arguments and nothing else.
    assert [e["args"]["phases"] for e in on("Collections")] == [
        collection["phases"] for collection in kind("collection")
    ]
    assert [e["args"]["bytes"] for e in events if e["ph"] == "C"] == [
        c[key] for c in kind("collection") for key in ("heap_before", "heap_after")
    ]
    begins, ends = ([e for e in events if e["ph"] == phase] for phase in "be")
    assert [(b["id2"], e["ts"] - b["ts"]) for b, e in zip(begins, ends)] == [
        (e["id2"], c["duration_ns"]) for e, c in zip(ends, kind("compile"), strict=True)
    ]


@pytest.mark.parametrize("collector", ["Parallel", "ZGC"])
def test_a_jvms_phases_are_slices_and_its_sizes_are_counters(lab, collector):
    jvm = lab.jvm(jdks.by_major(25), collector, workload="Pressure")
    tracer = lab.trace(jvm)
    jvm.send("churn 200 16", "gc")
    tracer.stop()
    records = tracer.records("collection")
    events = events_of(save(lab.directory / "gc.jsonl", tracer.records()))

    phases = [
        (p["name"], start_ns, start_ns + p["duration_ns"], p["level"] + 1)
        for record in records
        for p in record.get("phases", [])
        for start_ns in [time_ns(record) + p["offset_ns"]]
    ]
    assert [each for each in collection_slices(events) if each[-1]] == sorted(phases)
    assert {depth for *_, depth in phases} >= {1, 2}

    def counter(name):
        values = (e for e in events if (e["ph"], e["name"]) == ("C", name))
        return [(e["ts"], e["args"]["bytes"]) for e in values]

    live = [(time_ns(r) + r["duration_ns"], r["live_bytes"]) for r in records if "live_bytes" in r]
    old = [pool for record in records for pool in record["pools"] if pool["name"] == "old"]
    assert live and counter("Live set") == live
    sizes = [pool[moment] for pool in old for moment in ("before", "after")]
    assert sizes and [size for _, size in counter("Pool old")] == sizes


def test_overlapping_cycles_keep_their_own_phases(lab):
    old = [phase("O: Mark", 0, 100, 400), phase("O: Relocate", 0, 500, 500)]
    young = [phase("y: Mark", 0, 0, 300), phase("y: Follow", 1, 0, 300)]

    assert slices_of(
        lab,
        collection("minor", 400, 300, young, concurrent=True),
        collection("major", 0, 1000, old, concurrent=True),
    ) == {
        "major": (0, 1000, 0),
        "O: Mark": (100, 500, 1),
        "O: Relocate": (500, 1000, 1),
        "minor": (400, 700, 0),
        "y: Mark": (400, 700, 1),
        "y: Follow": (400, 700, 2),
    }


@pytest.mark.parametrize("concurrent", [False, True])
def test_a_phase_that_would_not_nest_is_no_slice(lab, concurrent):
    phases = [
        phase("first", 0, 100, 200),
        phase("passes its parent", 1, 200, 101),
        phase("overlaps the first", 0, 299, 50),
        phase("has no start", 0, None, 200),
        phase("part of that", 1, 400, 100),
        phase("out of order", 0, 0, 50),
        phase("has no end", 0, 600, None),
        phase("passes the end", 0, 900, 101),
        phase("far too long", 0, 900, 2**63 - 1),
        phase("last", 0, 900, 100),
    ]

    assert slices_of(lab, collection("full", 0, 1000, phases, concurrent=concurrent)) == {
        "full": (0, 1000, 0),
        "first": (100, 300, 1),
        "part of that": (400, 500, 1),
        "last": (900, 1000, 1),
    }
