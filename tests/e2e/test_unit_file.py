"""The systemd unit in docs/deploy/."""

import os
import signal
import stat
import subprocess

from harness import GCTRACE, logs, systemd_unit
from harness.environment import ROOT, program
from harness.namespaces import PidNamespace, as_user, innermost_pid
from harness.saved_logs import report
from harness.serve import assert_exact

DEPLOY = ROOT / "docs/deploy"


def run(name, *arguments):
    result = subprocess.run([program(name), *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def test_the_unit_is_sound(lab):
    unit = lab.directory / "gctrace.service"
    text = (DEPLOY / unit.name).read_text()
    unit.write_text(text.replace("ExecStart=gctrace", f"ExecStart={GCTRACE}"))
    assert "gctrace" not in run("systemd-analyze", "verify", unit)


def start_service(lab, namespace, jvm, folder, **variables):
    server = systemd_unit.start(lab, namespace, folder, variables)
    server.wait_until_tracing(innermost_pid(jvm.pid))
    return server


def jvm_on_its_own(lab):
    namespace = PidNamespace(lab)
    return namespace, lab.jvm(prefix=[*namespace.prefix, *as_user()])


def kill(server):
    """Its prefix forked, and ends when gctrace has."""
    process = server.process
    os.kill(process.find_pid(lambda pid: pid != process.popen.pid), signal.SIGKILL)
    process.wait(status=None)


def dumps_in(records):
    return [r["duration_ns"] for r in records if r.get("operation") == "ThreadDump"]


def dumps_of(jvm):
    return [s.duration_ns for s in jvm.safepoints() if s.operation == "ThreadDump"]


def test_the_services_log_survives_a_kill_and_ctl(lab):
    namespace, jvm = jvm_on_its_own(lab)
    folder = lab.directory / "log"

    def saved():
        return [record for file in sorted(folder.iterdir()) for record in logs.read(file)]

    server = start_service(lab, namespace, jvm, folder)
    log = server.state()["log"]
    assert (log["format"], log["files"], log["size_bytes"]) == ("json", 300, 10 << 20)
    jvm.send("dump 5")
    server.process.wait_for(lambda: len(dumps_in(saved())) == 5, "the pauses in the log")
    kill(server)

    server = start_service(lab, namespace, jvm, folder)
    jvm.send("dump 3")
    server.ctl("log", "off")
    jvm.send("dump 2")
    assert "denied" in server.ctl("log", "on", lab.directory / "gc.jsonl", status=1).stderr
    server.ctl("log", "on", folder / "gc.jsonl", 300, 1000000000, "10M")
    jvm.send("dump 4")
    server.ctl("log", "off")

    assert dumps_in(saved()) == dumps_of(jvm)[:8] + dumps_of(jvm)[10:]
    owners = [(file.stat().st_uid, stat.S_IMODE(file.stat().st_mode)) for file in folder.iterdir()]
    assert owners == [(systemd_unit.UID, 0o600)] * 3
    out, _ = report("--json", *folder.iterdir())
    assert '"label":"ThreadDump"' in out


def test_the_services_log_stays_bounded_across_restarts_and_can_be_left_out(lab):
    namespace, jvm = jvm_on_its_own(lab)
    folder = lab.directory / "log"
    options = systemd_unit.environment()["LOG_OPTIONS"]
    small = options.replace("files 300", "files 4").replace("size 10M", "size 16K")

    for _ in range(2):
        server = start_service(lab, namespace, jvm, folder, LOG_OPTIONS=small)
        jvm.send("dump 400")
        server.ctl("log", "off")
        kill(server)
        sizes = [file.stat().st_size for file in folder.iterdir()]
        assert len(sizes) == 4 and 32 << 10 < sum(sizes) <= 64 << 10
    assert any(dumps_in(logs.read(file))[-1:] == dumps_of(jvm)[-1:] for file in folder.iterdir())

    assert not start_service(lab, namespace, jvm, folder, LOG_OPTIONS="").state()["log"]["on"]


def test_a_full_disk_does_not_take_the_services_metrics_down(lab):
    disk = logs.small_disk(lab)
    namespace, jvm = jvm_on_its_own(lab)
    filler = logs.fill(disk)
    server = start_service(lab, namespace, jvm, disk)
    assert "No space left" in server.ctl("log", "on", disk / "other", status=1).stderr

    assert_exact(server, jvm, 60, innermost_pid(jvm.pid))
    server.wait_for_total(1, "log_failing")
    assert server.total("log_lost_records_total") > 0
    filler.unlink()
    assert_exact(server, jvm, 1, innermost_pid(jvm.pid))
    server.wait_for_total(0, "log_failing")
