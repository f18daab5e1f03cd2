"""`gctrace report --since, --until and -p`: what happened at 03:12?"""

import gzip
import json
import random
import re
import subprocess

import pytest
from harness import GCTRACE
from harness.saved_logs import SCHEMA_1, load, report, save
from harness.scripted_logs import MS, S, Script, ask, at, ids, of_type, summary_of, write
from harness.tracer import histograms, pause_count, time_ns


@pytest.fixture(autouse=True)
def utc(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")


def night(script=None):
    """Two hours with a pause of 10 ms each minute, and System.gc() from 00:10 to 00:11."""
    script = script or Script()
    return [
        script.attach(),
        *script.gcs(range(30, 4200, 60)),
        *script.explicit_gcs(range(4200, 4260, 2)),
        *script.gcs(range(4290, 7200, 60)),
        script.record("detach", 7200, reason="stopped"),
    ]


@pytest.fixture
def log(lab):
    return write(lab.directory / "gc.jsonl", night())


def between(since, until):
    return "--since", at(since), "--until", at(until)


def test_the_figures_and_findings_are_those_of_the_range(log):
    bad, notes = summary_of(log, "--since", "00:10", "--until", "00:11")
    good, _ = summary_of(log, "--since", "23:50", "--until", "00:10")

    assert (bad["traced_ns"], bad["stopped_ns"], pause_count(bad)) == (60 * S, 12 * S, 30)
    assert "explicit_gc" in ids(bad["findings"]) and bad["excerpt"]
    assert "the range is from 2026-01-31T00:10:00Z to 2026-01-31T00:11:00Z" in notes
    assert (good["traced_ns"], good["stopped_ns"], good["findings"]) == (1200 * S, 200 * MS, [])
    assert "live_bytes" in bad and "live_bytes" not in good
    assert "cpu_quota" in ids(good["unchecked"])


def test_ranges_side_by_side_add_up_wherever_they_cut_the_pauses():
    cuts = [f"2026-12-25T21:33:{s}Z" for s in ("24.9", "25.5", "26.5", "26.9", "27.3")]
    parts = [
        summary_of(SCHEMA_1, *(("--since", a) if a else ()), *(("--until", b) if b else ()))[0]
        for a, b in zip([None, *cuts], [*cuts, None])
    ]

    assert sum(map(pause_count, parts)) > pause_count(load()[-1])
    assert sum(part["stopped_ns"] for part in parts) == load()[-1]["stopped_ns"]
    assert sum(part["traced_ns"] for part in parts) == time_ns(load()[-1]) - time_ns(load()[0])


def test_a_pause_across_an_edge_keeps_its_length_and_its_collection(lab):
    script = Script()
    records = [script.attach(), *script.gc(1), *script.gc(100, 60_000), *script.gc(200)]
    stall = script.record("stall", 85, kind="Allocation Stall", thread="t", duration_ns=10 * S)
    log = write(lab.directory / "gc.jsonl", [*records, stall])
    found, notes = ask(log, *between(90, 110), "--events")
    (summary,) = of_type(found, "summary")
    (pauses,) = histograms(summary).values()

    assert (summary["traced_ns"], summary["stopped_ns"]) == (20 * S, 10 * S)
    assert (pauses["max_ns"], pauses["sum_ns"], summary["stalled_ns"]) == (60 * S, 10 * S, 5 * S)
    assert [r["type"] for r in found] == ["attach", "stall", "collection", "pause", "summary"]
    assert "cross the range's edge" in notes and summary["findings"]
    inside, _ = summary_of(log, *between(120, 121))
    assert inside["stopped_ns"] == inside["traced_ns"] == S


def test_a_note_bounds_the_error_from_sums_of_stalls_at_the_edges(lab):
    script = Script()
    sums = [
        script.record("stall", second, kind="Pacing", thread="t", duration_ns=ms * MS, count=50)
        for second, ms in [(10, 600), (11, 500), (12, 300)]
    ]
    records = [script.attach(), *script.gc(1), *sums, *script.gc(20)]
    log = write(lab.directory / "gc.jsonl", records)
    summary, notes = summary_of(log, *between(10.1, 12.5))

    assert summary["stalled_ns"] == 800 * MS and "may be off by up to 600ms" in notes
    assert "may be off by up to 300ms" in summary_of(log, *between(5, 12.5))[1]
    assert "may be off" not in summary_of(log, *between(10, 13))[1]


@pytest.mark.parametrize(("busy_cpus", "severities"), [(1, ["critical"]), (32, [])])
@pytest.mark.parametrize("summed_at", [60, 600], ids=["before", "around"])
def test_assists_in_a_range_are_weighed_against_the_cpu_time(lab, summed_at, busy_cpus, severities):
    """Goroutines assist for 0.6 s each second, which is little if there are many of them."""
    script = Script()
    assists = [
        script.record("stall", second, kind="Mark Assist", duration_ns=600 * MS, lower_bound=True)
        for second in range(1, 600)
    ]
    sums = {"traced_ns": summed_at * S, "stopped_ns": 0, "cpu_ns": busy_cpus * summed_at * S}
    records = [script.attach(runtime="go"), *assists]
    records.insert(summed_at, script.record("summary", summed_at, **sums))
    summary, _ = summary_of(write(lab.directory / "gc.jsonl", records), *between(100, 160))

    assert [f["severity"] for f in summary["findings"] if f["id"] == "pacing"] == severities
    assert "cpu_ns" not in summary


def test_a_pause_with_no_end_is_told_of_in_any_later_range(lab):
    frozen, other = Script(), Script(200)
    began = frozen.record("open_pause", 50, operation="G1CollectFull", duration_ns=S)
    records = [frozen.attach(), other.attach(), *frozen.gc(1), began, *other.gcs([1, 100, 200])]
    log = write(lab.directory / "gc.jsonl", records)

    assert "pid 100: the log has no end for the pause" in ask(log, *between(90, 110))[1]
    assert "no end" not in ask(log, *between(0, 40))[1]
    sums = {"traced_ns": 150 * S, "stopped_ns": 100 * S, "current_pause_ns": 100 * S}
    for kept in (records, records[:2]):
        write(log, [*kept, frozen.record("summary", 150, **sums)])
        assert summary_of(log, *between(90, 110), "-p", 100)[0]["stopped_ns"] == 20 * S


def test_the_end_of_the_log_is_found_however_it_comes(lab):
    records = night()
    parts = [[records[0], *records[n:n + 100]] for n in (1, 101, 201)]
    files = [write(lab.directory / str(n), part) for n, part in enumerate(parts)]
    expected = summary_of(*files, "--since", at(6600))[0]
    joined = b"".join(file.read_bytes() for file in reversed(files))
    cri = b"".join(
        b"2026-01-31T01:00:00Z stdout P %s\n2026-01-31T01:00:00Z stdout F %s\n" % (a[:50], a[50:])
        for a in joined.splitlines()
    )
    spaced = save(lab.directory / "spaced", records).read_bytes()

    assert (expected["traced_ns"], pause_count(expected)) == (600 * S, 10)
    assert summary_of(*reversed(files), "--since", "10m")[0] == expected
    for content in (joined, gzip.compress(joined), cri, spaced, bytes(300_000) + joined):
        assert summary_of("--since", "10m", stdin=content)[0] == expected
    with files[2].open() as redirected:
        command = [str(GCTRACE), "report", "--json", "--since", "10m"]
        out = subprocess.run(command, stdin=redirected, capture_output=True, check=True).stdout
    assert json.loads(out.splitlines()[-1]) == expected


def test_the_end_is_that_of_the_last_pause_wherever_its_line_is(lab):
    script = Script()
    units = [script.gc(seconds) for seconds in range(2000)] + [script.gc(1990, 30_000)]
    random.Random(1).shuffle(units)
    log = write(lab.directory / "gc.jsonl", [script.attach(), *(r for u in units for r in u)])

    assert "the range is from 2026-01-30T23:33:30Z on" in summary_of(log, "--since", "10s")[1]


def test_what_is_far_from_the_range_is_read_in_part_to_the_same_effect(lab):
    script = Script()
    # Its collection lies long before the range.
    collection, pause = script.gc(2500, 10, heap_after=123)
    frozen = [collection, {**pause, "duration_ns": 1000 * S}]
    records = [script.attach(), *script.gcs(range(2500)), *frozen, *script.gcs(range(3500, 5000))]
    del records[-1000:-900]
    as_written = write(lab.directory / "gc.jsonl", records)
    spaced = save(lab.directory / "spaced", records)

    for choice in (between(3400, 3510), between(4520, 4530), ("--since", "10s")):
        assert ask(as_written, "--events", *choice) == ask(spaced, "--events", *choice)
    assert summary_of(as_written, *between(3400, 3410))[0]["heap_after"] == 123
    assert summary_of(as_written, as_written, *between(0, 9))[0]["stopped_ns"] == 90 * MS
    assert summary_of(as_written, *between(4520, 4530))[0]["incomplete"]


def test_times_of_day_are_local(log, monkeypatch):
    expected, _ = summary_of(log, *between(4200, 4260))
    monkeypatch.setenv("TZ", "<+0530>-5:30")
    found, notes = summary_of(log, "--since", "5:40:00.000", "--until", "2026-01-31 05:41")

    assert found == expected and "from 2026-01-31T05:40:00+05:30 to" in notes


def test_a_choice_that_finds_nothing_says_what_the_log_has(log):
    held = r"from 2026-01-30T23:00:\d0Z to 2026-01-31T01:00:00Z"

    for arguments, status, cause in (
        (between(8000, 9000), 1, "has nothing from 2026-01-31T01:13:20Z to"),
        (("--since", "03:00", "--until", "03:30"), 1, "has nothing from 2026-01-31T03:00:00Z"),
        (("--since", "00:30", "--until", "00:10"), 2, "is not before --until"),
        (("-p", 7), 1, "pid 7 is not in the log, which has pid 100 (Shop)"),
    ):
        out, message = report(log, *arguments, status=status)
        assert not out and cause in message and re.search(held, message)
    assert "is not before" in report(log, *between(60, 30), status=2)[1]
    assert "count back" in report(log, "--since", "5m", "--until", "10m", status=2)[1]
    assert "write it as 03:12" in report(log, "--since", "10", status=2)[1]
    assert "no trace to report" in report("--since", "10m", status=1)[1]


def test_time_that_the_files_lack_is_no_all_clear(lab):
    records = night()
    rotated = write(lab.directory / "rotated", [records[0], *records[201:]])
    gap = write(lab.directory / "gap", [*records[:121], *records[221:]])

    assert "has nothing from" in report(rotated, *between(4200, 4260), status=1)[1]
    assert summary_of(rotated, *between(4200, 4300))[0]["traced_ns"] == 10 * S
    summary, notes = summary_of(gap, *between(4200, 4260))
    assert summary["incomplete"] and "explicit_gc" in ids(summary["unchecked"])
    assert "a file is missing" in notes


def test_delays_outside_pauses_count_only_from_summaries_that_fit(lab):
    script = Script()

    def sums(seconds, stopped_s):
        delays = [{"kind": "stopped", "total_ns": stopped_s * S}]
        return script.record("summary", seconds, traced_ns=seconds * S, stopped_ns=0, delays=delays)

    summaries = [sums(600, 0), sums(1200, 200), sums(1800, 200)]
    log = write(lab.directory / "gc.jsonl", [*night(script), *summaries])
    fitting, within, later = (
        summary_of(log, *between(*range_))[0] for range_ in ((600, 1200), (700, 800), (1300, 1400))
    )

    assert "stopped" in ids(fitting["findings"])
    assert "stopped" in ids(within["unchecked"]) - ids(within["findings"])
    assert "stopped" not in ids(later["unchecked"]) | ids(later["findings"])


def test_filtered_events_give_a_lower_bound(lab):
    records = night()
    records[0]["filters"]["slower_than_ns"] = 100 * MS
    slow = [r for r in records if r.get("duration_ns", S) >= 100 * MS]
    log = write(lab.directory / "gc.jsonl", slow)
    quiet, notes = summary_of(log, *between(600, 1200))

    assert quiet["incomplete"] and "gc_overhead" in ids(quiet["unchecked"])
    assert "shorter events are in no figure" in notes
    assert "explicit_gc" in ids(summary_of(log, *between(4200, 4260))[0]["findings"])


def test_pids_and_the_range_choose_for_the_trace_too(lab):
    gone = Script(300)
    ended = [gone.attach(), *gone.gc(5), gone.record("detach", 10, reason="exit")]
    silent = Script(400)
    records = [*night(), *night(Script(200)), *ended, silent.attach(), *silent.gc(5)]
    log = write(lab.directory / "gc.jsonl", records)

    def traced(*arguments):
        out, messages = report(log, "--trace", "-", *between(4200, 4210), *arguments)
        events = json.loads(out)["traceEvents"]
        pauses = [e for e in events if e["name"] == "G1CollectForAllocation"]
        return len(pauses), len([e for e in events if e["name"] == "process_name"]), messages

    assert traced()[:2] == (10, 2)
    assert "left out pid 400:" in traced()[2]
    assert traced("-p", "200,999") == (5, 1, "gctrace: warning: pid 999 is not in the log\n")


def test_a_range_around_all_of_a_trace_has_its_saved_summary():
    assert summary_of(SCHEMA_1, "--since", "1d")[0] == summary_of(SCHEMA_1)[0]


def test_the_difference_of_summaries_agrees_with_the_jvm_and_the_events(lab, jvm):
    only_summaries = lab.trace(jvm, "--summary", "-i", "100ms")
    both = lab.trace(jvm, "--alloc", "-i", "100ms")

    def next_summary():
        for tracer in (both, only_summaries):
            found = tracer.wait_for_records("summary", len(tracer.records("summary")) + 3)
        return found[-2]["time"]

    jvm.send("gc 2", "dump 4", "allocate 100")
    since, logged = next_summary(), len(jvm.safepoints())
    jvm.send("gc 5", "allocate 300")
    until, expected = next_summary(), len(jvm.safepoints()) - logged
    jvm.send("gc 1", "dump 1", "allocate 100")
    logs = []
    for tracer in (only_summaries, both):
        tracer.stop()
        logs.append(write(lab.directory / f"{len(logs)}.jsonl", tracer.records()))
    (difference, notes), (rebuilt, _) = (
        summary_of(log, "--since", since, "--until", until) for log in logs
    )

    assert pause_count(difference) == pause_count(rebuilt) == expected >= 5
    assert "ThreadDump" not in histograms(difference) and "between two summary records" in notes
    assert difference["stopped_ns"] == pytest.approx(rebuilt["stopped_ns"], rel=0.05)
    for summary in (difference, rebuilt):
        assert [c["count"] for c in summary["collections"] if c["cause"] == "System.gc()"] == [5]
        assert "explicit_gc" in ids(summary["findings"])

    # With nothing but the last summary, a short range cannot be told from the rest.
    ends = [only_summaries.attach(), only_summaries.summary()]
    instant = ("--since", "60ms", "--until", "50ms")
    blurred, notes = summary_of(write(logs[0], ends), *instant)
    assert "may have happened outside it" in notes and "humongous" in ids(blurred["unchecked"])

    # Its ends are those of the other trace's summaries, so that they fit.
    inside = [s for s in both.records("summary") if since <= s["time"] <= until]
    fitting = ("--since", inside[0]["time"], "--until", inside[-1]["time"])
    folded, _ = report(logs[1], *fitting, "--folded", "-")
    first, last = (sum(a["bytes"] for a in s["allocations"]) for s in (inside[0], inside[-1]))
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) == last - first > 0
    assert "fit the range" in report(logs[1], *instant, "--folded", "-", status=1)[1]
