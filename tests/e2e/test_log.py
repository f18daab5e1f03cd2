"""--log. The oracle is stdout, which is itself held against the JVM's log."""

import os
import re
import shutil
import signal
import stat
import time

import pytest
from harness import assert_matches_log, jdks, logs, wait_until
from harness.disk import Disk
from harness.jvm import java_command
from harness.namespaces import UNPRIVILEGED_ID

SUDO = {"SUDO_UID": str(UNPRIVILEGED_ID), "SUDO_GID": str(UNPRIVILEGED_ID)}


def rotating(path, files, cycles):
    return ["--log", path, "--log-files", files, "--log-cycles", cycles]


def events(records):
    return [record for record in records if record["type"] != "attach"]


def test_each_file_stands_alone_and_sigterm_loses_nothing(lab, jvm):
    tracer = lab.trace(jvm, *rotating(lab.directory / "gc", 50, 4), env=SUDO)
    jvm.send("gc 9", "dump 5")
    tracer.stop(signal.SIGTERM)
    total = len(assert_matches_log(tracer, jvm))

    files = sorted(lab.directory.iterdir())
    assert [file.name for file in files] == [f"gc.{n + 1:03}" for n in range((total + 3) // 4)]
    assert [len(logs.read(file, "pause")) for file in files[:-1]] == [4] * (len(files) - 1)
    assert [r for file in files for r in events(logs.read(file))] == events(tracer.records())
    for file in files:
        assert logs.read(file)[0] == tracer.attach()
        worked_for = {gc for pause in logs.read(file, "pause") for gc in pause.get("gc_ids", [])}
        assert worked_for == {record["gc_id"] for record in logs.read(file, "collection")}
        assert (file.stat().st_uid, stat.S_IMODE(file.stat().st_mode)) == (UNPRIVILEGED_ID, 0o600)


def test_text_files_wrap_and_a_restart_replaces_the_oldest(lab, jvm):
    def run(command):
        options = rotating(lab.directory / "%pid-%Y-#.txt", 3, 2)
        tracer = lab.trace(jvm, *options, json=False, terminal=True, env={"TERM": "xterm"})
        jvm.send(command)
        tracer.stop()
        return [file.read_text() for file in sorted(lab.directory.iterdir())]

    before = run("dump 7")
    assert (lab.directory / f"{jvm.pid}-{time.strftime('%Y')}-003.txt").exists()
    assert [len(re.findall(r"^\d\d:.*ThreadDump", text, re.M)) for text in before] == [1, 2, 2]
    assert all(text.startswith(f"pid {jvm.pid}") and "\x1b" not in text for text in before)
    after = run("dump 1")
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, True]


def test_files_are_bounded_by_size_when_no_pause_is_shown(lab, jvm):
    options = [*rotating(lab.directory / "gc", 3, 5), "--log-size", "16 KiB", "-i", "5ms"]
    tracer = lab.trace(jvm, "--slower-than", "1h", *options)
    jvm.send("dump 3")
    tracer.wait_for(lambda: len(tracer.stdout) > 100_000, "two rounds of the files")
    tracer.stop()
    files = sorted(lab.directory.iterdir(), key=lambda file: logs.read(file)[-1]["time"])
    kept = [record for file in files for record in events(logs.read(file))]

    assert len(files) == 3 and all(logs.read(file)[0] == tracer.attach() for file in files)
    assert all(8 << 10 < file.stat().st_size <= 16 << 10 for file in files[:-1])
    assert kept == tracer.records()[-len(kept):]


def test_a_size_alone_rotates_and_keeps_collections_with_their_pauses(lab, jvm):
    tracer = lab.trace(jvm, "--log", lab.directory / "gc", "--log-files", 99, "--log-size", "4k")
    jvm.send("gc 9")
    tracer.stop()
    files = sorted(lab.directory.iterdir())

    assert len(files) > 2
    assert [r for file in files for r in events(logs.read(file))] == events(tracer.records())
    assert all(logs.read(file)[-1]["type"] != "collection" for file in files)


def test_a_command_keeps_stdout_and_one_file_is_continued(lab):
    log = lab.directory / "gc.jsonl"
    command = java_command(jdks.newest(), arguments=["dump 3", "exit"])
    for runs in (1, 2):
        assert lab.run("--json", "--log", log, "--", *command).lines == []
        dumps = [p for p in logs.read(log, "pause") if p["operation"] == "ThreadDump"]
        assert len(dumps) == 3 * runs


@pytest.mark.parametrize(
    "options, complaint",
    [
        ("--log x --log-files 2", "both or neither"),
        ("--log x --log-cycles 2", "both or neither"),
        ("--log x --log-files 0 --log-cycles 2", "from 1 to"),
        ("--log x --log-files 2 --log-cycles 0", "from 1 to"),
        ("--log x --log-files -1 --log-cycles 2", "from 1 to"),
        ("--log-files 2 --log-cycles 2", "need --log"),
        ("--log x.%seq", "needs a number of files"),
        ("--log x --log-files 2 --log-cycles 2 --summary", "--summary"),
        ("--log-size 1M", "need --log"),
        ("--log x --log-size 1M", "needs --log-files"),
        ("--log x --log-files 2 --log-size 1,5M", "is not a size"),
        ("--log x --log-files 2 --log-size 10", "must be from 4"),
        ("--log x --log-files 2 --log-size 2T", "must be from 4"),
    ],
)
def test_bad_usage(lab, options, complaint):
    assert complaint in lab.run(*options.split(), "--", "true", status=2).stderr


def test_nothing_planted_at_a_name_is_followed(lab, jvm):
    victim = lab.directory / "victim"
    victim.write_text("precious")
    names = [lab.directory / f"gc.00{n}" for n in (1, 2, 3, 4)]
    names[0].symlink_to(victim)
    names[1].hardlink_to(victim)
    os.mkfifo(names[2])
    names[3].touch()
    os.chown(names[3], UNPRIVILEGED_ID, UNPRIVILEGED_ID)
    causes = ["symbolic link", "hard link", "not a regular file", "another user"]
    for name, cause in zip(names, causes):
        assert cause in lab.run("-p", jvm.pid, "--log", name, status=1).stderr

    tracer = lab.trace(jvm, *rotating(lab.directory / "gc", 4, 1))
    jvm.send("dump 4")
    tracer.stop()
    assert victim.read_text() == "precious"
    for name in names:
        assert (name.lstat().st_mode, name.lstat().st_uid) == (stat.S_IFREG | 0o600, 0)
        assert len(logs.read(name, "pause")) == 1


def lost_count(tracer):
    assert tracer.stderr.count("cannot write the log") == 1
    return int(re.search(r"lost (\d+) records", tracer.stderr)[1])


def test_a_full_disk_is_reported_once_and_counted(lab, jvm):
    disk = logs.small_disk(lab)
    tracer = lab.trace(jvm, "--log", disk / "gc")
    # A header that fails is tried again, so its complaint would come with no loss.
    wait_until(lambda: (disk / "gc").exists() and logs.read(disk / "gc"), "the header")
    filler = logs.fill(disk)
    jvm.send("dump 60")
    tracer.wait_for(lambda: "No space left" in tracer.stderr, "the complaint")
    filler.unlink()
    jvm.send("gc")
    tracer.stop()
    assert_matches_log(tracer, jvm)
    written = logs.read(disk / "gc")
    assert len(written) + lost_count(tracer) == len(tracer.records())
    assert written[-1] == tracer.summary()


def test_a_vanished_folder_is_reported_and_not_followed_elsewhere(lab, jvm):
    folder, elsewhere = lab.directory / "logs", lab.directory / "elsewhere"
    folder.mkdir()
    elsewhere.mkdir()
    tracer = lab.trace(jvm, *rotating(folder / "gc", 2, 100))
    wait_until(lambda: logs.read(folder / "gc.001"), "the header")
    shutil.rmtree(folder)
    jvm.send("dump 5")
    tracer.wait_for(lambda: "its folder has gone" in tracer.stderr, "the complaint")
    folder.symlink_to(elsewhere)
    jvm.send("dump 5")
    tracer.stop()
    assert lost_count(tracer) == len(events(tracer.records()))
    assert not list(elsewhere.iterdir())


def test_a_frozen_disk_does_not_hold_up_tracing(lab, jvm):
    disk = Disk(lab)
    tracer = lab.trace(jvm, "--log", disk.path / "gc")
    with disk.frozen():
        for count in (5, 10):
            jvm.send("dump 5")
            tracer.wait_for_records("pause", count)
    tracer.stop()
    assert logs.read(disk.path / "gc") == tracer.records()
