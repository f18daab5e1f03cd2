"""`gctrace report`: the summary from saved logs."""

import collections
import json
import os
import shutil
import signal
import subprocess

import pytest
from harness import BUILD, GCTRACE, jdks, logs, namespaces, saved_logs, wait_until
from harness.process import status_field
from harness.saved_logs import SCHEMA_1, load, report, save
from harness.tracer import pause_count, time_ns

CLEAN = SCHEMA_1.read_bytes()
# What a report adds to a saved summary that has no findings.
DIAGNOSIS = ("findings", "unchecked", "advice")


def summaries(*arguments):
    """Returns the summary records and the notes."""
    out, notes = report("--json", *arguments)
    return [r for r in map(json.loads, out.splitlines()) if r["type"] == "summary"], notes


def without(record, *keys):
    return {key: value for key, value in record.items() if key not in keys}


def totals_by_label(summary):
    totals = collections.Counter()
    for h in summary["histograms"]:
        key = (h["name"], h.get("label"), h.get("level"))
        totals.update({(*key, "sum_ns"): h["sum_ns"], **{(*key, ns): n for ns, n in h["buckets"]}})
    return totals


def assert_rebuilds(path, live, *corrected):
    (rebuilt,), _ = summaries("--rebuild", path)
    in_no_event = ("lost", "lost_by", "rankings", "cpu_ns", "delays", "critical_threads")
    # The evidence of a finding quotes the time traced.
    apart = (*in_no_event, "time", "traced_ns", "findings", *corrected)
    assert without(rebuilt, *apart) == without(live, *apart)
    if "findings" in live:
        ours, theirs = ([without(f, "evidence") for f in s["findings"]] for s in (rebuilt, live))
        assert ours == theirs
    assert rebuilt["traced_ns"] == pytest.approx(live["traced_ns"], abs=5e6)


def test_the_kept_schema_1_log_still_reads_and_needs_no_root(lab):
    for file in (GCTRACE, BUILD / "libgctranslate.so.1", SCHEMA_1):
        shutil.copy(file, lab.directory)
    run = lab.start(
        *namespaces.as_user(), lab.directory / "gctrace", "report", lab.directory / SCHEMA_1.name
    )
    run.wait()

    assert run.lines[:3] == [
        "pid 22711  Troubled  hotspot 25.0.3+9-LTS  G1  heap 96.0M",
        "",
        "3.02s traced, stopped 523ms (17.3%), 25 pauses, 0 lost",
    ]
    assert "2 GC threads share a quota of 0.2 CPUs in cgroup /service" in run.stdout
    (saved,), notes = summaries(SCHEMA_1)
    assert (without(saved, *DIAGNOSIS), notes) == (without(load()[-1], "advice"), "")
    # That gctrace gave phases no parent, and blamed the CPU's holder in the one longest wait.
    (rebuilt,), _ = summaries("--rebuild", SCHEMA_1)
    assert rebuilt["waits"][0]["cpu_holder"] == rebuilt["cpu_holders"][0]["name"] == "GC Thread#0"
    assert totals_by_label(rebuilt) == totals_by_label(load()[-1])
    # Nor did its summary count collections or keep the heap.
    events = [record for record in load() if record["type"] == "collection"]
    assert sum(row["count"] for row in rebuilt["collections"]) == len(events)
    assert rebuilt["heap_after"] == events[-1]["heap_after"]
    added = ("collections", "heap_after", "heap_after_time", "live_set", "why_max_ns", *DIAGNOSIS)
    assert_rebuilds(SCHEMA_1, load()[-1], "cpu_holders", "waits", "histograms", *added)


@pytest.mark.parametrize("collector", ["G1", "ZGC"])
def test_a_rebuilt_summary_equals_the_kernels(lab, collector):
    jvm = lab.jvm(jdks.newest(), collector)
    tracer = lab.trace(jvm, "--jit")
    jvm.send("retain 8", "allocate 200", "gc 3", "dump 3")
    jvm.exit()
    tracer.wait()
    log = save(lab.directory / "gc.jsonl", tracer.records())

    assert pause_count(tracer.summary()) >= 6
    assert summaries(log) == ([tracer.summary()], "")
    assert_rebuilds(log, tracer.summary())


def test_the_text_is_that_of_a_live_run(lab):
    jvm = lab.jvm(flags=["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"])
    text, saved = lab.trace(jvm, json=False), lab.trace(jvm)
    jvm.send("dump 5")
    text.stop()
    saved.stop()
    out, _ = report(stdin=saved.stdout.encode())

    def tables(lines):
        """The two runs time the pauses alike, but not their causes or their own length."""
        first = next(i for i, line in enumerate(lines) if line.startswith("PAUSE "))
        return lines[first:next(i for i, line in enumerate(lines) if line.startswith("WHY"))]

    assert out.splitlines()[0] == text.lines[0]
    assert tables(out.splitlines()) == tables(text.lines)


def test_a_rotated_set_in_any_order_and_in_parts(lab, jvm):
    name = lab.directory / "gc.jsonl"
    tracer = lab.trace(jvm, "--log", name, "--log-files", 4, "--log-cycles", 5)
    jvm.send("gc 28")
    tracer.stop()
    files = sorted(lab.directory.glob("gc.jsonl.*"))
    by_age = sorted(files, key=lambda file: logs.read(file, "pause")[0]["time"])
    kept = [pause for file in by_age for pause in logs.read(file, "pause")]
    assert files != by_age

    (whole,), notes = summaries(*files)
    assert whole == tracer.summary()
    assert f"all {pause_count(whole)} pauses since the attach" in notes
    assert f"these files hold {len(kept)} of them" in notes
    joined = b"".join(file.read_bytes() for file in files)
    assert report(*files) == report(*by_age) == report(stdin=joined)

    (rebuilt,), notes = summaries("--rebuild", *files)
    assert f"lack {pause_count(whole) - len(kept)} of the {pause_count(whole)} pauses" in notes
    assert rebuilt["stopped_ns"] == sum(pause["duration_ns"] for pause in kept)

    (one,), notes = summaries(by_age[1])
    assert pause_count(one) == 5
    assert one["traced_ns"] == time_ns(kept[9]) + kept[9]["duration_ns"] - time_ns(kept[5])
    assert "rebuilt from events" in notes and "GC ids" not in notes
    assert "no record for" in summaries(by_age[0], by_age[2])[1]
    assert f"give {name}.*" in report(name, status=1)[1]


def test_each_target_has_its_own_summary(lab):
    other = [{**record, "target": 7} for record in load() if record["type"] != "summary"]
    mixed = [record for pair in zip(load(), other) for record in pair] + load()[len(other):]
    found, _ = summaries(save(lab.directory / "two.jsonl", mixed))

    assert sorted((s["target"], pause_count(s)) for s in found) == [(7, 25), (1677660160, 25)]


def test_a_histogram_of_an_unknown_name_is_noted(lab):
    records = load()
    records[-1]["histograms"].append({**records[-1]["histograms"][0], "name": "later"})
    out, _ = report(save(lab.directory / "gc.jsonl", records))

    assert 'no table or total has the histogram "later"' in out and "25 pauses" in out


def killed(records):
    return [r for r in records if r["type"] != "detach" and not r.get("final")]


def test_events_after_the_last_summary_are_counted(lab):
    (summary,), notes = summaries(save(lab.directory / "gc.jsonl", killed(load())))

    assert summary["stopped_ns"] == load()[-1]["stopped_ns"]
    assert "lost" not in summary
    assert "go on after the last summary record" in notes


def test_filtered_events_do_not_stand_in_for_a_summary(lab, jvm):
    records = killed(load())
    records[0]["filters"]["slower_than_ns"] = 1000
    (summary,), notes = summaries(save(lab.directory / "gc.jsonl", records))
    assert without(summary, *DIAGNOSIS) in [without(record, "advice") for record in records]
    assert "are not counted" in notes and "--slower-than 1.00us" in notes

    events = [record for record in records if record["type"] != "summary"]
    assert "shorter events are in no figure" in report(save(lab.directory / "e.jsonl", events))[0]

    tracer = lab.trace(jvm, "--summary")
    out, _ = report(stdin=tracer.stdout.encode())
    assert "ends before its first summary" in out and "0 pauses" not in out


def test_an_output_never_overwrites_a_log(lab):
    log, other = (shutil.copy(SCHEMA_1, lab.directory / name) for name in ("a", "b"))
    (lab.directory / "soft").symlink_to(log)
    os.link(log, lab.directory / "hard")
    for option in ("--html", "--trace"):
        for name in ("a", "soft", "hard"):
            assert "also an input" in report(log, option, lab.directory / name, status=2)[1]
        assert "is a saved log" in report(log, option, other, status=2)[1]
    with log.open() as stdin, log.open("a") as stdout:
        assert subprocess.run([GCTRACE, "report", "--html", log], stdin=stdin).returncode == 2
        assert subprocess.run([GCTRACE, "report", log], stdout=stdout).returncode == 2
    both = ("--html", lab.directory / "out", "--trace", f"{lab.directory}/./out")

    assert "the same file" in report(log, *both, status=2)[1]
    assert "No space left" in report(log, "--html", "/dev/full", status=1)[1]
    assert log.read_bytes() == other.read_bytes() == CLEAN


def test_ctrl_c_on_a_pipeline_still_gives_the_report(lab):
    run = lab.gctrace("report")
    wait_until(lambda: int(status_field(run.pid, "SigCgt")[0], 16) & 2, "the handler")
    os.kill(run.pid, signal.SIGINT)
    run.popen.stdin.write(CLEAN)
    run.popen.stdin.close()
    run.wait()

    assert "25 pauses" in run.stdout


def test_a_long_log_is_counted_exactly(lab):
    log = lab.directory / "gc.jsonl"
    pauses, stopped_ns = saved_logs.write_long_log(log, 20_000, targets=3)
    found, _ = summaries(log)

    assert sum(map(pause_count, found)) == pauses
    assert sum(summary["stopped_ns"] for summary in found) == stopped_ns
