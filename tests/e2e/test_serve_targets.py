"""A target that floods or hangs, or one too many, costs `gctrace serve` no other target."""

import os
import select
import shutil
import signal

import pytest
from harness import hangs, jdks, logs, runtimes, wait_until
from harness.blocked_log import BlockedLog
from harness.cgroups import UNIFIED, Cgroup
from harness.disk import Disk
from harness.environment import program
from harness.namespaces import after_mounts
from harness.process import EXIT_LIMIT_S, code_in_memory, cpu_seconds
from harness.serve import Server, assert_exact
from harness.tracer import NO_LEAK_CHECK
from test_provider import driver_path  # noqa: F401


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


def test_a_file_that_hangs_its_reader_holds_up_no_other_target(lab):
    group, file = Cgroup(lab, UNIFIED), lab.directory / "cat"
    shutil.copy(program("cat"), file)
    holder = lab.start(*group.prefix, file)
    holder.write_line("ready")
    holder.wait_for_line("ready")
    guard = hangs.FileGuard(lab, hangs.OPEN, file)
    guard.hang()
    options = ["--json", "--log", lab.directory / "log"]
    server = Server(lab, "--cgroup", group.path, *options, prefix=NO_LEAK_CHECK)
    server.process.wait_for(guard.holds_someone, "the open")
    jvm = lab.jvm(prefix=group.prefix)
    server.wait_until_tracing(jvm)
    assert_exact(server, jvm, 5)
    server.wait_for_message(f"pid {holder.popen.pid}: not traced: reading it hangs")
    server.process.stop(signal.SIGTERM)
    assert logs.read(lab.directory / "log")[-1]["final"]


def serve_a_jvm_whose_library_hangs(lab):
    """Returns once serve waits for the name of that JVM's first GC."""
    jdk = jdks.newest().copy(lab.directory / "jdk")
    guard = hangs.FileGuard(lab, hangs.READ, jdk.libjvm)
    stuck, other = lab.jvm(jdk), lab.jvm()
    options = ["--json", "--log", lab.directory / "log"]
    server = Server(lab, "-p", stuck.pid, other.pid, *options, prefix=NO_LEAK_CHECK)
    server.wait_until_tracing(stuck, other)
    guard.hang()
    stuck.send("gc")
    server.process.wait_for(guard.holds_someone, "the read")
    return server, stuck, other, guard


def test_a_library_that_hangs_after_the_attach_costs_only_its_own_names(lab):
    server, stuck, other, guard = serve_a_jvm_whose_library_hangs(lab)

    assert_exact(server, other, 5)
    server.wait_for_message(f"pid {stuck.pid}: reading its memory or files hangs")
    assert server.total("pauses_total", pid=stuck.pid) == 1
    wait_until(lambda: server.total("lost_events_total", reason="target_hung"), "the count")
    assert server.total("lost_events_total", pid=other.pid) == 0

    guard.release()
    server.wait_for_total(1, "collection_seconds_count", pid=stuck.pid)
    stuck.send("gc")
    server.wait_for_total(2, "pause_seconds_count", pid=stuck.pid, operation="G1CollectFull")
    server.ctl("log", "off")
    first, second = logs.read(lab.directory / "log", "collection")
    assert (first.get("cause"), second["cause"]) == (None, "System.gc()")


@pytest.mark.undisturbed
def test_a_library_that_hangs_does_not_delay_the_exit(lab):
    server, stuck, other, _ = serve_a_jvm_whose_library_hangs(lab)

    assert server.process.seconds_to_exit(signal.SIGTERM) < EXIT_LIMIT_S

    summaries = logs.read(lab.directory / "log", "summary")
    assert {summary["pid"] for summary in summaries if summary["final"]} == {stuck.pid, other.pid}


def jvm_whose_memory_can_be_locked(lab, disk):
    counters = "/tmp/hsperfdata_root"
    # It maps its counters' file from the disk. Probing a libjvm that it shared would wait for it.
    return lab.jvm(
        jdks.newest().copy(lab.directory / "jdk"),
        flags=["-XX:-PerfDisableSharedMem"],
        prefix=after_mounts(["mkdir", "-p", counters], ["mount", "--bind", disk.path, counters]),
    )


def test_a_target_whose_memory_hangs_hides_no_open_pause_of_another(lab):
    disk, logs_of = Disk(lab), [BlockedLog(lab), BlockedLog(lab)]
    stuck = jvm_whose_memory_can_be_locked(lab, disk)
    first, last = (lab.jvm(flags=log.flags) for log in logs_of)
    server = Server(lab, "-p", first.pid, stuck.pid, last.pid)
    server.wait_until_tracing(first, stuck, last)

    with hangs.memory_locked(stuck.pid, disk):
        with logs_of[0].holding_a_pause(first), logs_of[1].holding_a_pause(last):
            for jvm in (first, last):
                server.wait_for_message(f"pid {jvm.pid}: a pause has been open")
                assert server.total("current_pause_seconds", pid=jvm.pid) >= 1


def test_memory_that_hangs_costs_only_its_own_stacks(lab):
    disk = Disk(lab)
    stuck = jvm_whose_memory_can_be_locked(lab, disk)
    other, log = lab.jvm(), lab.directory / "log"
    server = Server(lab, "-p", stuck.pid, other.pid, "--stacks", "--json", "--log", log)
    server.wait_until_tracing(stuck, other)

    os.kill(server.process.pid, signal.SIGSTOP)
    stuck.send("gc")
    with hangs.memory_locked(stuck.pid, disk):
        os.kill(server.process.pid, signal.SIGCONT)
        other.send("gc")
        assert_exact(server, other, 5)
        server.wait_for_message(f"pid {stuck.pid}: reading its memory or files hangs")
        wait_until(lambda: len(logs.read(log, "collection")) == 2, "both collections")
    # The read that hung takes a while to finish. The names that were waiting for it come next.
    server.wait_for_total(1, "pause_seconds_count", pid=stuck.pid, operation="G1CollectFull")
    stuck.send("gc")
    wait_until(lambda: len(logs.read(log, "collection")) == 3, "the third collection")
    server.process.stop()

    stacks = [(c["pid"], "trigger_stack" in c) for c in logs.read(log, "collection")]
    assert sorted(stacks) == sorted([(stuck.pid, False), (stuck.pid, True), (other.pid, True)])


@pytest.mark.parametrize("free", [6, 24], ids=["too-few-to-look", "too-few-to-attach"])
def test_out_of_descriptors_a_process_is_named_and_tried_again(lab, free):
    group = Cgroup(lab, UNIFIED)
    first = lab.jvm(prefix=group.prefix)
    server = Server(lab, "--cgroup", group.path)
    server.wait_until_tracing(first)
    server.leave_descriptors(free)

    second = lab.jvm(prefix=group.prefix)

    server.wait_for_message(f"pid {second.pid}: not traced: .* out of file descriptors")
    assert server.total("untraced_processes") == 1
    assert_exact(server, first, 3)
    server.leave_descriptors(None)
    server.wait_until_tracing(second)
    assert_exact(server, second, 3)
    server.wait_for_total(0, "untraced_processes")


def test_with_no_descriptor_at_all_serve_says_so_and_keeps_its_targets(lab):
    group = Cgroup(lab, UNIFIED)
    first = lab.jvm(prefix=group.prefix)
    server = Server(lab, "--cgroup", group.path)
    server.wait_until_tracing(first)
    first.send("dump 2")
    server.leave_descriptors(-10)
    server.wait_for_message("new processes are not traced for now: .* out of file descriptors")
    second = lab.jvm(prefix=group.prefix)

    caller = lab.gctrace("ctl", "--control", server.socket, "status")
    client = lab.enter_context(server.connect())
    before_s = cpu_seconds(server.process.pid)
    assert not select.select([client], [], [], 2)[0]
    assert cpu_seconds(server.process.pid) - before_s < 1, "it spins on what it cannot accept"

    server.leave_descriptors(None)
    caller.wait()
    server.wait_until_tracing(second)
    assert_exact(server, first, 3)
    assert "no longer traced" not in server.process.stderr


@pytest.mark.undisturbed
def test_the_exit_does_not_wait_for_sixty_targets_probes(lab):
    group, log = Cgroup(lab, UNIFIED), lab.directory / "log"
    pythons = [runtimes.start(lab, [*group.prefix, *runtimes.python()]) for _ in range(60)]
    original = code_in_memory(pythons[-1].popen.pid, "/bin/python")
    server = Server(lab, "--cgroup", group.path, "--json", "--log", log)
    server.wait_until_tracing(*(python.popen.pid for python in pythons), runtime="cpython")
    assert code_in_memory(pythons[-1].popen.pid, "/bin/python") != original

    assert server.process.seconds_to_exit(signal.SIGTERM) < EXIT_LIMIT_S

    assert sum(summary["final"] for summary in logs.read(log, "summary")) == 60
    for python in pythons:
        wait_until(
            lambda: code_in_memory(python.popen.pid, "/bin/python") == original, "the probes to go"
        )
