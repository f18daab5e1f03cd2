"""`gctrace serve` and `gctrace ctl`. Each server sees only the test's own processes."""

import ctypes
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import urllib.error

import pytest
from harness import jdks, logs
from harness.cgroups import UNIFIED, Cgroup
from harness.disk import Disk
from harness.environment import ROOT, program
from harness.jvm import java_command
from harness.namespaces import PidNamespace, as_user, innermost_pid
from harness.serve import Server, fetch, parse, total
from test_provider import driver_path, send, start  # noqa: F401

POD, CONTAINER = "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0", "c0ffee" * 10 + "abcd"


def check_metrics(text):
    command = [program("promtool"), "check", "metrics"]
    result = subprocess.run(command, input=text, text=True, capture_output=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")
    series = [line.rpartition(" ")[0] for line in text.splitlines() if line[0] != "#"]
    assert len(series) == len(set(series))
    assert all("pid" in labels for _, labels, _ in parse(text))


def assert_exact(server, jvm, dumps, pid=None):
    """Provokes pauses, and compares each bucket with the JVM's log."""
    jvm.send(f"dump {dumps}")
    logged = [s.duration_ns for s in jvm.safepoints() if s.operation == "ThreadDump"]
    own = {"pid": str(pid or jvm.pid), "operation": "ThreadDump"}
    server.wait_for_total(len(logged), "pause_seconds_count", **own)
    samples = server.samples()
    assert round(total(samples, "pause_seconds_sum", **own) * 1e9) == sum(logged)
    buckets = {
        float(labels["le"]): value
        for name, labels, value in samples
        if name == "gctrace_pause_seconds_bucket" and own.items() <= labels.items()
    }
    assert len(buckets) == 30
    assert buckets == {le: sum(ns / 1e9 <= le for ns in logged) for le in buckets}


def test_a_cgroups_jvms_come_and_go_and_stay_apart(lab):
    top = Cgroup(lab, UNIFIED)
    pod = Cgroup(lab, UNIFIED, top, f"kubepods-pod{POD.replace('-', '_')}.slice")
    container = Cgroup(lab, UNIFIED, pod, f"cri-containerd-{CONTAINER}.scope")
    elsewhere = Cgroup(lab, UNIFIED)
    outsider = lab.jvm(prefix=elsewhere.prefix)
    first = lab.jvm(prefix=top.prefix, arguments=["ping 1 hunter2"])
    server = Server(lab, "--cgroup", top.name)
    second = lab.jvm(prefix=container.prefix, arguments=["ping 1 hunter2"])
    server.wait_until_tracing(first, second)
    second.send("allocate 200")
    assert_exact(server, first, 7)
    assert_exact(server, second, 11)

    text = server.text()
    check_metrics(text)
    assert "hunter2" not in text and f'pid="{outsider.pid}"' not in text
    samples, own = parse(text), {"pid": second.pid, "container_id": CONTAINER, "pod_uid": POD}
    assert total(samples, "target_info", runtime="hotspot", collector="G1", command="Driven") == 2
    assert total(samples, "phase_seconds_count", phase="Evacuate Collection Set", **own) > 0
    assert total(samples, "evacuation_regions_total", field="cset_regions", **own) > 0
    assert total(samples, "time_to_safepoint_seconds_count", **own) > 11
    stopped = total(samples, "stopped_seconds_total", **own)
    assert total(samples, "pause_cause_seconds_total", **own) == pytest.approx(stopped)

    first.exit()
    elsewhere.add(second.pid)
    server.wait_for_total(0, "target_info", runtime="hotspot")
    server.process.stop(signal.SIGTERM)
    assert not server.socket.exists()


def test_all_follows_a_late_exec_and_a_reused_pid(lab):
    space = PidNamespace(lab)
    server = Server(lab, "--all", prefix=space.prefix)
    first = lab.jvm(prefix=space.prefix)
    pid = innermost_pid(first.pid)
    server.wait_until_tracing(pid)
    assert_exact(server, first, 9, pid)

    # Stopped, serve cannot see the pid free, nor take the number for a thread of its own.
    os.killpg(server.process.popen.pid, signal.SIGSTOP)
    first.exit()
    script = f'echo {pid - 1} > /proc/sys/kernel/ns_last_pid; "$@"; exit'
    second = lab.jvm(collector="Serial", prefix=[*space.prefix, "sh", "-c", script, "sh"])
    os.killpg(server.process.popen.pid, signal.SIGCONT)
    assert innermost_pid(second.pid) == pid
    server.wait_for_total(1, "target_info", pid=pid, collector="Serial")
    assert_exact(server, second, 2, pid)

    late = ["sh", "-c", 'echo $$; read line; exec "$@"', "sh", *java_command(jdks.newest())]
    shell = start(lab, *space.prefix, *late)
    server.wait_until_tracing(innermost_pid(lab.jvm(prefix=space.prefix).pid))
    shell.write_line("go")
    server.wait_until_tracing(int(shell.lines[0]))
    state = server.state()
    assert state["pid"] not in [target["pid"] for target in state["targets"]]


def test_the_log_is_switched_with_no_pause_lost_or_doubled(lab):
    jvm = lab.jvm()
    server = Server(lab, "-p", jvm.pid, "--json")
    server.wait_until_tracing(jvm)
    assert "log off" in server.ctl("status").lines
    folder = lab.directory / "logs"
    folder.mkdir()
    server.ctl("log", "on", "a", 900, 50, prefix=["env", "-C", folder])
    for name, *counts in [("b",), ("b",), ("a", 900, 20), ("a", 900, 70), ("c", 900, 100)]:
        jvm.begin("dump 200")
        server.ctl("log", "on", folder / name, *counts)
        assert "No such file" in server.ctl("log", "on", folder / "no/x", status=1).stderr
        jvm.finish()
    jvm.send("dump")
    server.wait_for_total(1001, "pause_seconds_count", operation="ThreadDump")
    assert server.state()["log"]["cycles"] == 100
    assert server.ctl("log", "off").lines == ["log off"]
    logged = [s.duration_ns for s in jvm.safepoints() if s.operation == "ThreadDump"]
    assert_exact(server, jvm, 3)

    assert all(logs.read(file)[0]["type"] == "attach" for file in folder.iterdir())
    pauses = [pause for file in folder.iterdir() for pause in logs.read(file, "pause")]
    pauses.sort(key=lambda pause: pause["time"])
    assert [p["duration_ns"] for p in pauses if p["operation"] == "ThreadDump"] == logged


def test_bad_callers_and_clients_hold_nothing_up(lab, jvm):
    server = Server(lab, "-p", jvm.pid)
    server.wait_until_tracing(jvm)
    host, port = server.address.split(":")
    requests = [b"", b"GET /metr", b"\xff\0\r\n\r\n", b"GET /metrics HTTP/1.0\r\n\r\n"] * 10
    for request in requests:
        lab.enter_context(socket.create_connection((host, int(port)))).sendall(request)
    for request in (b"", b"status", b"log\0on\0", b"x" * 20000):
        caller = lab.enter_context(socket.socket(socket.AF_UNIX))
        caller.connect(str(server.socket))
        caller.sendall(request)
        if request:
            caller.shutdown(socket.SHUT_WR)
            assert b"error" in caller.recv(1000)
    assert_exact(server, jvm, 5)
    with pytest.raises(urllib.error.HTTPError, match="404"):
        fetch(f"http://{server.address}/")

    assert "sudo" in server.ctl("status", status=1, prefix=as_user()).stderr
    server.socket.chmod(0o666)
    assert "only root" in server.ctl("status", status=1, prefix=as_user()).stderr
    for words in ("", "log", "log on x 3", "log on x 0 0", "status now"):
        server.ctl(*words.split(), status=2)
    rival = ["serve", "-p", jvm.pid, "--listen", server.address, "--control"]
    assert "another gctrace" in lab.run(*rival, server.socket, status=1).stderr
    assert "in use" in lab.run(*rival, lab.directory / "other", status=1).stderr
    assert server.state()["targets"][0]["pid"] == jvm.pid


def test_bad_usage(lab):
    for words in ("", "-p 1 --cgroup x", "-p 1 --listen nonsense", "-p 1 --max-targets 0"):
        lab.run("serve", *words.split(), status=2)
    assert "not a cgroup" in lab.run("serve", "--cgroup", lab.directory, status=1).stderr


def test_a_providers_names_stay_text_and_bounded(lab, driver_path):  # noqa: F811
    driver = start(lab, driver_path)
    server = Server(lab, "-p", driver.popen.pid)
    server.wait_until_tracing(driver.popen.pid, runtime="driver")
    names = ['a"}\\\x1b', *(f"name{n}" for n in range(60))]
    for batch in (names[:1], names[1:], names):
        send(driver, *(line for name in batch for line in (f"pause {name} 0", "resume - 0")))
        text = server.text()
    send(driver, "stall Waiting 5000 0")
    check_metrics(text)
    counts = {s[1]["operation"]: s[2] for s in parse(text) if s[0].endswith("pause_seconds_count")}
    assert (len(counts), sum(counts.values())) == (25, 2 * len(names))
    assert counts['a\\"}\\\\\ufffd'] == 2
    assert server.total("stall_seconds_sum", kind="Waiting") == 5e-6


def test_a_flood_and_a_frozen_filesystem_leave_a_third_target_exact(lab, driver_path):  # noqa: F811
    disk, group = Disk(lab), Cgroup(lab, UNIFIED)
    options = ["--json", "--log", lab.directory / "log", "--max-hit-rate", 2000]
    server = Server(lab, "--cgroup", group.path, *options)
    script = 'yes "stall Flood 1 0" | "$0" > /dev/null'
    lab.start(*group.prefix, "sh", "-c", script, driver_path)
    stuck = lab.jvm(flags=[f"-Xlog:gc:file={disk.path}/gc.log"])
    with disk.frozen():
        stuck.begin("gc")
        group.add(stuck.pid)
        jvm = lab.jvm(prefix=group.prefix)
        server.wait_until_tracing(jvm)
        assert_exact(server, jvm, 20)
        server.wait_for_message("optional probes are detached")
    assert server.total("optional_probes_detached", runtime="driver") == 1
    assert server.total("lost_events_total", pid=jvm.pid) == 0
    server.ctl("log", "off")
    pauses = [p for p in logs.read(lab.directory / "log", "pause") if p["pid"] == jvm.pid]
    assert sum(pause["operation"] == "ThreadDump" for pause in pauses) == 20


def hang_opens_of(lab, path):
    """Returns a fanotify descriptor, which is asked to permit each open and never answers."""
    libc = ctypes.CDLL(None)
    class_content, mark_add, open_perm = 4, 1, ctypes.c_uint64(0x10000)
    guard = libc.fanotify_init(class_content, os.O_RDONLY)
    if guard < 0 or libc.fanotify_mark(guard, mark_add, open_perm, -1, bytes(path)) < 0:
        pytest.skip("needs fanotify's permission events")
    return lab.enter_context(os.fdopen(guard, "rb"))


def test_a_file_that_hangs_its_reader_holds_up_no_other_target(lab):
    group, file = Cgroup(lab, UNIFIED), shutil.copy(program("cat"), lab.directory / "cat")
    holder = lab.start(*group.prefix, file)
    holder.write_line("ready")
    holder.wait_for_line("ready")
    guard = hang_opens_of(lab, file)
    server = Server(lab, "--cgroup", group.path, "--json", "--log", lab.directory / "log")
    server.process.wait_for(lambda: select.select([guard], [], [], 0)[0], "the open")
    jvm = lab.jvm(prefix=group.prefix)
    server.wait_until_tracing(jvm)
    assert_exact(server, jvm, 5)
    server.wait_for_message(f"pid {holder.popen.pid}: not traced: reading it hangs")
    server.process.stop(signal.SIGTERM)
    assert logs.read(lab.directory / "log")[-1]["final"]


def test_a_target_over_the_limit_is_named(lab):
    first, second = lab.jvm(), lab.jvm()
    server = Server(lab, "-p", first.pid, second.pid, "--max-targets", 1)
    left_out = int(server.wait_for_message(r"pid (\d+): not traced: .*--max-targets")[1])
    assert server.total("untraced_processes") == 1
    assert re.search(rf"{left_out} +not traced", server.ctl("status").stdout)
    os.kill(first.pid + second.pid - left_out, signal.SIGKILL)
    server.wait_until_tracing(left_out)


def with_only(capabilities):
    listed = ",".join(f"+{name}" for name in capabilities)
    sets = (f"--{kind}=-all,{listed}" for kind in ("inh-caps", "ambient-caps", "bounding-set"))
    return [*as_user(54322), "--no-new-privs", *sets]


@pytest.mark.parametrize("attach", ["multi", "perf", "unit"])
def test_the_least_capabilities_work(lab, attach):
    if attach == "multi" and tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 10):
        pytest.skip("needs uprobe_multi")
    unit = (ROOT / "docs/deploy/gctrace.service").read_text()
    capabilities = {
        "multi": ["bpf", "perfmon", "sys_ptrace", "dac_read_search", "checkpoint_restore"],
        "perf": ["sys_admin", "sys_ptrace", "dac_read_search"],
        "unit": re.search("^AmbientCapabilities=(.*)", unit, re.M)[1].lower().split(),
    }[attach]
    prefix = with_only(name.removeprefix("cap_") for name in capabilities)
    jvm = lab.jvm(prefix=as_user())
    server = Server(lab, "-p", jvm.pid, prefix=["env", f"GCTRACE_ATTACH={attach}", *prefix])
    assert server.wait_for_message(rf"pid {jvm.pid}: (.*)")[1].startswith("tracing")
    assert_exact(server, jvm, 3)
    assert server.total("pause_cause_seconds_total", cause="running") > 0
