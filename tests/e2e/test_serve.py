"""`gctrace serve` and `gctrace ctl`. Each server sees only the test's own processes."""

import os
import re
import signal
import subprocess

import pytest
from harness import gc_log, jdks, logs
from harness.cgroups import UNIFIED, Cgroup
from harness.environment import program
from harness.jvm import java_command
from harness.namespaces import PidNamespace, innermost_pid
from harness.serve import Server, assert_exact, parse, total
from test_provider import driver_path, send, start  # noqa: F401

POD, CONTAINER = "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0", "c0ffee" * 10 + "abcd"


def check_metrics(text):
    command = [program("promtool"), "check", "metrics"]
    result = subprocess.run(command, input=text, text=True, capture_output=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")
    series = [line.rpartition(" ")[0] for line in text.splitlines() if line[0] != "#"]
    assert len(series) == len(set(series))
    assert all("pid" in labels for _, labels, _ in parse(text))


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


def test_the_heap_and_the_counts_of_collections_equal_the_log(lab):
    group = Cgroup(lab, UNIFIED)
    flags = [*gc_log.log_flags(17), "-Xms64m", "-Xmx64m"]
    server = Server(lab, "--cgroup", group.name)
    jvm = lab.jvm(jdks.by_major(17), workload="Pressure", flags=flags, prefix=group.prefix)
    server.wait_until_tracing(jvm)
    assert not server.total("heap_live_bytes")

    jvm.send("fill", "keep 8", "gc", "gc", "gc")
    server.wait_for_total(3, "collections_total", kind="full", cause="System.gc()")

    check_metrics(server.text())
    samples, log = server.samples(), gc_log.parse(jvm.stderr, "G1")
    after = total(samples, "heap_after_gc_bytes")
    assert log.collections[max(log.collections)].heap()[1].admits(after) and after > 8 << 20
    assert total(samples, "heap_live_bytes") == after
    assert total(samples, "heap_max_bytes") == 64 << 20
    pools = ("eden", "survivor", "old", "humongous")
    assert sum(total(samples, "pool_after_gc_bytes", pool=pool) for pool in pools) == after
    failures = total(samples, "collection_failures_total", kind="evacuation failed")
    assert failures == jvm.stderr.count("To-space exhausted") > 0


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


def test_a_target_over_the_limit_is_named(lab):
    first, second = lab.jvm(), lab.jvm()
    server = Server(lab, "-p", first.pid, second.pid, "--max-targets", 1)
    left_out = int(server.wait_for_message(r"pid (\d+): not traced: .*--max-targets")[1])
    assert server.total("untraced_processes") == 1
    assert re.search(rf"{left_out} +not traced", server.ctl("status").stdout)
    os.kill(first.pid + second.pid - left_out, signal.SIGKILL)
    server.wait_until_tracing(left_out)
