"""`gctrace report --events`, a folder of logs, and the lines for several targets."""

import gzip
import os
import re
import shutil
import socket
import subprocess

import pytest
from harness import BUILD, GCTRACE, namespaces
from harness.saved_logs import SCHEMA_1, load, report, write_long_log
from harness.scripted_logs import MS, Script, ask, at, of_type, summary_of, write
from harness.tracer import pause_count

EVENT_LINE = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} .*", re.MULTILINE)


@pytest.fixture(autouse=True)
def utc(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")


def test_the_lines_are_those_of_a_live_run(lab, jvm):
    text, saved = lab.trace(jvm, "--phases", json=False), lab.trace(jvm)
    jvm.send("gc 2", "dump 2")
    text.stop()
    saved.stop()
    out, _ = report("--events", "--phases", stdin=saved.stdout.encode())

    def shape(printed):
        """The two runs do not time the pauses quite alike."""
        lines = printed.split("\n\n")[0].splitlines()
        return [re.findall(r"[A-Z]\w+", line)[:2] for line in lines if not line.startswith("20")]

    assert len(EVENT_LINE.findall(out)) == len(saved.pauses()) >= 4
    assert shape(out) == shape(text.stdout)


def test_json_gives_the_records_back_in_order_of_time():
    found, _ = ask(SCHEMA_1, "--events")

    for kind in ("pause", "collection", "compile"):
        assert of_type(found, kind) == sorted(of_type(load(), kind), key=lambda r: r["time"])
    assert [r for r in found if r["type"] in ("attach", "summary")] == [found[0], found[-1]]
    assert [found[0], found[-1]] == ask(SCHEMA_1)[0]


def test_files_in_any_order_are_listed_in_order_with_pids_and_dates(lab):
    a, b = Script(100), Script(200, "Cart")
    early = write(lab.directory / "early", [a.attach(), b.attach(), *a.gc(3590), *b.gc(3580)])
    late = write(lab.directory / "late", [a.attach(), b.attach(), *b.gc(3605), *a.gc(3610)])
    out, _ = report(late, early, "--events")

    assert [line.split()[:2] for line in EVENT_LINE.findall(out)] == [
        ["23:59:40.000", "200"],
        ["23:59:50.000", "100"],
        ["00:00:05.000", "200"],
        ["00:00:10.000", "100"],
    ]
    assert re.search(r"2026-01-30.*\n23:59:40.*2026-01-31.*\n00:00:05", out, re.DOTALL)


def test_slower_than_chooses_the_lines_and_the_summary_counts_all(lab):
    script = Script()

    def cycle(seconds, ms):
        collection, pause = script.gc(seconds, ms, kind="concurrent", concurrent=True)
        return [pause, {**collection, "time": at(seconds - 1), "duration_ns": 3000 * MS}]

    records = [script.attach(), *script.gcs([1, 2]), *script.gc(3, 50)]
    log = write(lab.directory / "gc.jsonl", [*records, *cycle(9, 1), *cycle(19, 80)])
    found, _ = ask(log, "--slower-than", "50")

    assert [pause["duration_ns"] for pause in of_type(found, "pause")] == [50 * MS, 80 * MS]
    assert [collection["gc_id"] for collection in of_type(found, "collection")] == [3, 5]
    assert found[-1] == summary_of(log)[0] and pause_count(found[-1]) == 5
    assert found[0]["filters"]["slower_than_ns"] == 50 * MS
    assert "no such event" in report(log, "--slower-than", "1s")[0]


def test_a_reader_that_has_seen_enough_ends_it_quietly(lab):
    write_long_log(lab.directory / "gc.jsonl", 4000)
    script = f"set -o pipefail; {GCTRACE} report {lab.directory} --events | head -1"
    result = subprocess.run(["bash", "-c", script], capture_output=True, check=True)

    assert result.stdout.startswith(b"pid 100") and not result.stderr


def test_a_folder_gives_its_logs_and_says_what_else_it_has(lab):
    script, folder = Script(), lab.directory
    parts = [[script.attach(), *script.gcs(range(n, n + 10))] for n in (0, 10, 20)]
    logs = [write(folder / f"gc.jsonl.00{n}", part) for n, part in zip((2, 3, 1), parts)]
    logs[0].write_bytes(gzip.compress(logs[0].read_bytes()))
    expected = report(*logs)[0]
    with logs[2].open("a") as being_written:
        being_written.write('{"type":"pause","targ')
    report(folder, "--html", folder / "page", "--trace", folder / "trace")
    write(folder / "range.json", ask(folder, "--since", "5s")[0])
    (folder / "text").write_text(expected)
    (folder / "binary").write_bytes(os.urandom(100_000))
    (folder / "older").mkdir()
    (folder / "zero").symlink_to("/dev/zero")
    (folder / "broken").symlink_to("nowhere")
    os.mkfifo(folder / "fifo")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / "socket"))
        out, warnings = report(folder, "--html", folder / "page")

    assert out == expected
    passed_over = set(re.findall(rf"passed over {folder}/(\w+)", warnings))
    assert passed_over == set("page trace text binary older zero broken fifo socket".split())
    assert "gc.jsonl.001:22: the last line is cut" in warnings
    assert "also an input" in report(folder, "--trace", logs[1], status=2)[1]
    assert "has no log" in report(folder / "older", status=1)[1]


def test_a_log_that_is_roots_alone_asks_for_sudo(lab):
    for file in (GCTRACE, BUILD / "libgctranslate.so.1"):
        shutil.copy(file, lab.directory)
    closed, open_ = lab.directory / "closed", lab.directory / "open"
    for folder, mode in ((closed, 0o700), (open_, 0o755)):
        folder.mkdir(mode)
        shutil.copy(SCHEMA_1, folder / "gc.jsonl").chmod(0o600)

    for path in (closed, open_, open_ / "gc.jsonl"):
        run = lab.start(*namespaces.as_user(), lab.directory / "gctrace", "report", path)
        run.wait(1)
        assert "use sudo" in run.stderr.splitlines()[-1]


@pytest.mark.parametrize("columns", [80, None])
def test_several_targets_begin_with_a_line_each_worst_first(lab, columns):
    calm, busy = Script(100), Script(200, "org.example.very.long.package.name.Bootstrap")
    ill = Script(4194303, "\x1b[2J\u8ca9\u58f2" * 6)
    records = [
        calm.attach(),
        *calm.gcs(range(0, 60, 10), 2),
        busy.attach(container_id="0123456789abcdef" * 4),
        *busy.gcs(range(60), 8),
        ill.attach(container_id="f" * 64, pod_uid="9f8e7d6c-1111-2222-3333-444455556666"),
        *ill.explicit_gcs(range(0, 60, 2)),
    ]
    log = write(lab.directory / "gc.jsonl", records)
    if columns:
        script = f"stty cols {columns}; NO_COLOR=1 {GCTRACE} report {log}"
        command = ["script", "-qec", script, "/dev/null"]
        out = subprocess.run(command, capture_output=True, check=True, text=True, input="").stdout
    else:
        out, _ = report(log)
    head, *lines = out.split("\n\n")[0].splitlines()

    assert [line.split()[0] for line in lines] == ["4194303", "200", "100"]
    assert re.findall(r"^pid (\d+) ", out, re.MULTILINE) == ["4194303", "200", "100"]
    assert re.search(r"pod-9f8e.* 20\.5% .* 400ms +(CRITICAL|WARNING)", lines[0])
    assert re.search(r"Bootstrap +01234567.* 0\.81% .* 8\.00ms", lines[1])
    assert max(len(line) + line.count("\u8ca9") * 2 for line in [head, *lines]) <= (columns or 120)
    assert "\x1b" not in out
    assert [s["pid"] for s in of_type(ask(log)[0], "summary")] == [100, 200, 4194303]


def test_stalls_are_not_called_none_once_the_probes_were_detached(lab):
    records = []
    for script, marks in [(Script(100), {}), (Script(200), {"dropped_probes": True})]:
        totals = {"traced_ns": 60_000 * MS, "stopped_ns": 0, "stalled_ns": 0, "histograms": []}
        records += [script.attach(), script.record("summary", 60, final=True, **totals | marks)]
    out, _ = report(write(lab.directory / "gc.jsonl", records))
    rows = {line.split()[0]: line.split()[3:7] for line in out.splitlines()[1:3]}
    _, watched, detached = re.split(r"^pid \d+ ", out, flags=re.MULTILINE)

    assert rows == {"100": ["0%", "0%", "-", "-"], "200": ["0%", "?", "-", "-"]}
    assert "threads stalled 0ns" in watched and "--max-hit-rate" not in watched
    assert "stalls not seen" in detached and "cannot be seen: anything but pauses" in detached
