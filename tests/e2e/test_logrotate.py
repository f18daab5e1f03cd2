"""--log under the real logrotate. The oracles are stdout and the JVM's own log."""

import gzip
import json
import signal
import stat

import pytest
from harness import logs, wait_until
from harness.environment import program
from harness.namespaces import UNPRIVILEGED_ID
from harness.saved_logs import report
from harness.serve import Server
from harness.tracer import histograms

WAYS = [
    "create",
    "create, compress",
    "create, compress, delaycompress",
    "nocreate, compress",
    "copytruncate, compress",
]


@pytest.fixture
def log(lab):
    (lab.directory / "logs").mkdir(mode=0o755)
    return lab.directory / "logs/gc.jsonl"


def start_logrotate(lab, log, way, prefix=()):
    config = lab.directory / "logrotate.conf"
    config.write_text("\n".join([f"{log} {{", "rotate 99", *way.split(", "), "}\n"]))
    config.chmod(0o644)
    return lab.start(*prefix, program("logrotate"), "-f", "-s", lab.directory / "state", config)


def rotate(lab, log, way):
    run = start_logrotate(lab, log, way)
    run.wait()
    assert not run.stderr


def first_record(file):
    text = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    return json.loads(text.partition(b"\n")[0])


def rotate_under_load(lab, jvm, log, way):
    for _ in range(3):
        jvm.begin("dump 300")
        wait_until(lambda: log.exists() and logs.read(log, "pause"), "a pause in the new file")
        rotate(lab, log, way)
        jvm.finish()
    jvm.send("dump")


def assert_has_every_dump(log, jvm):
    files = list(log.parent.iterdir())
    logged = [s.duration_ns for s in jvm.safepoints() if s.operation == "ThreadDump"]
    out, _ = report("--json", "--rebuild", *files)
    dumps = histograms(json.loads(out.splitlines()[-1]))["ThreadDump"]

    assert (dumps["count"], dumps["sum_ns"]) == (len(logged), sum(logged))
    assert all(first_record(file)["type"] == "attach" for file in files)


@pytest.mark.parametrize("way", WAYS)
def test_a_trace_loses_nothing(lab, jvm, log, way):
    tracer = lab.trace(jvm, "--log", log)
    rotate_under_load(lab, jvm, log, way)
    tracer.stop()

    assert_has_every_dump(log, jvm)
    assert logs.read(log)[-1] == tracer.summary() and "lost" not in tracer.stderr


@pytest.mark.parametrize("way", ["create, compress", "copytruncate"])
def test_serve_loses_nothing(lab, jvm, log, way):
    server = Server(lab, "-p", jvm.pid, "--json", "--log", log)
    server.wait_until_tracing(jvm)
    rotate_under_load(lab, jvm, log, way)
    server.ctl("log", "off")

    assert_has_every_dump(log, jvm)
    assert server.total("log_lost_records_total") == 0


def test_what_comes_between_the_copy_and_the_truncation_is_written_again(lab, jvm, log):
    tracer = lab.trace(jvm, "--log", log)
    jvm.send("dump 3")
    wait_until(lambda: len(logs.read(log, "pause")) >= 3, "the first pauses")
    # logrotate syncs the copy just before it truncates, and is stopped there.
    calls = lab.directory / "calls"
    strace = [program("strace"), "-D", "-o", calls, "-e", "inject=fsync:signal=STOP:when=1"]
    run = start_logrotate(lab, log, "copytruncate", strace)
    wait_until(lambda: calls.exists() and "stopped by" in calls.read_text(), "the copy")
    jvm.send("dump 5")
    wait_until(lambda: len(logs.read(log, "pause")) >= 8, "the pauses that the copy lacks")
    run.popen.send_signal(signal.SIGCONT)
    run.wait()
    wait_until(lambda: len(logs.read(log, "pause")) >= 5, "them to be written again")
    tracer.stop(signal.SIGTERM)

    assert len(logs.read(log.with_name("gc.jsonl.1"), "pause")) < len(tracer.pauses())
    assert_has_every_dump(log, jvm)


def test_a_quiet_log_repeats_nothing_and_keeps_its_owner(lab, jvm, log):
    sudo = {"SUDO_UID": str(UNPRIVILEGED_ID), "SUDO_GID": str(UNPRIVILEGED_ID)}
    tracer = lab.trace(jvm, "--log", log, env=sudo)
    wait_until(lambda: log.stat().st_size, "the header")
    for way in ("create 0644 root root", "copytruncate"):
        size = log.stat().st_size
        jvm.send("dump")
        wait_until(lambda: log.stat().st_size > size, "the pause")
        rotate(lab, log, way)
        wait_until(lambda: log.exists() and log.stat().st_size, "the header, with no new record")
    tracer.stop()

    assert report(*log.parent.iterdir())[1] == ""
    assert_has_every_dump(log, jvm)
    assert (log.stat().st_uid, stat.S_IMODE(log.stat().st_mode)) == (UNPRIVILEGED_ID, 0o600)


def test_a_link_in_place_of_the_moved_file_is_not_followed(lab, jvm, log):
    tracer = lab.trace(jvm, "--log", log)
    victim, link = lab.directory / "victim", lab.directory / "link"
    victim.touch()
    link.symlink_to(victim)
    link.rename(log)
    jvm.send("dump 3")
    tracer.stop()

    assert "symbolic link" in tracer.stderr and not victim.read_text()
    assert f"lost {len(tracer.records()) - 1} records" in tracer.stderr


def test_ctl_gives_a_log_its_size(lab, jvm, log):
    server = Server(lab, "-p", jvm.pid, "--json")
    server.wait_until_tracing(jvm)
    server.ctl("log", "on", log, 99, 1000, "8K")
    jvm.send("dump 100")
    server.ctl("log", "off")

    assert_has_every_dump(log, jvm)
    assert all(file.stat().st_size <= 8 << 10 for file in log.parent.iterdir())
