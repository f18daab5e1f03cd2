"""Why a pause of .NET was long, whichever of the runtime's threads was held up."""

import os
import signal
import time
from pathlib import Path

import pytest
from harness import dotnet, runtimes
from harness.cgroups import Cgroup
from harness.environment import program as find_program
from harness.oracle import assert_summary_adds_up
from harness.process import status_field
from harness.tracer import time_ns
from harness.why import MS, assert_adds_up, assert_verdict, slow
from test_dotnet_builds import LIBRARY, probed_addresses

TWO_HEAPS = "DOTNET_GCHeapCount=2"


def with_live_data(lab, mode, prefix=()):
    program = runtimes.start(lab, [*prefix, *dotnet.command(10, mode, TWO_HEAPS)])
    program.send("keep 100", "collect 2")
    return program


def gc_pauses(tracer):
    tracer.stop()
    return [pause for pause in tracer.pauses() if pause["gc"]]


def threads_named(pid, name):
    threads = sorted(Path(f"/proc/{pid}/task").iterdir(), key=lambda path: int(path.name))
    return [int(each.name) for each in threads if (each / "comm").read_text() == f"{name}\n"]


@pytest.mark.undisturbed
@pytest.mark.parametrize("mode", dotnet.MODES)
def test_a_cpu_quota(lab, mode):
    group = Cgroup(lab, "cpu")
    program = with_live_data(lab, mode, group.prefix)
    tracer = lab.trace(program.popen.pid)
    group.limit_cpu(5_000, 25_000)
    program.send("collect 6")
    group.limit_cpu(None)

    waits = assert_verdict(gc_pauses(tracer), "throttled")
    assert {(wait["cgroup"], wait["quota_us"]) for wait in waits} == {(group.name, 5_000)}


@pytest.mark.undisturbed
@pytest.mark.parametrize("mode", dotnet.MODES)
def test_an_undisturbed_pause_is_running(lab, mode):
    program = with_live_data(lab, mode)
    tracer = lab.trace(program.popen.pid)
    program.send("collect 20")

    assert_verdict(gc_pauses(tracer), "running", at_least=20)
    assert tracer.summary()["why_ns"].get("unexplained", 0) < 0.05 * tracer.summary()["stopped_ns"]


@pytest.mark.undisturbed
def test_hogs_on_the_cpu_of_a_server_thread_that_did_not_begin_the_pause(lab):
    """Each heap's thread is bound to a CPU, and the first heap's begins every pause."""
    group = Cgroup(lab, "cpu")
    program = with_live_data(lab, "server", group.prefix)
    first, second = map(os.sched_getaffinity, threads_named(program.popen.pid, ".NET Server GC"))
    (cpu,) = second - first
    for _ in range(5):
        lab.start(*group.prefix, "taskset", "-c", cpu, "sha1sum", "/dev/zero")
    tracer = lab.trace(program.popen.pid)
    program.send("collect 10")

    waits = assert_verdict(gc_pauses(tracer), "runqueue", at_least=10)
    assert {wait["thread"] for wait in waits} == {".NET Server GC"}
    assert sum(wait["cpu_holder"] == "sha1sum" for wait in waits) > len(waits) / 2


@pytest.mark.parametrize("mode", dotnet.MODES)
def test_a_restart_that_is_held_up_is_a_pause_of_its_own(lab, mode):
    """It is stopped as the pause begins, and as the collection ends, after the runtime's clock."""
    executable = dotnet.self_contained(lab.directory / "app", 10)
    program = runtimes.start(lab, [*dotnet.environment(mode, TWO_HEAPS), executable])
    pid, before = program.popen.pid, program.send("collect 2")
    library = executable.with_name(LIBRARY)
    # The first is the event's writer, which lies before the collector's code.
    _, *offsets = probed_addresses(lab, program, LIBRARY, as_offsets=True)
    sites = ",".join(f"uprobe:{library}:{offset:#x}" for offset in offsets)
    script = f'{sites} {{ signal("SIGSTOP") }} interval:ms:10 {{ printf("ready\\n") }}'
    stopper = lab.start(find_program("bpftrace"), "--unsafe", "-B", "line", "-e", script)
    stopper.wait_for_line("ready")
    tracer = lab.trace(pid)

    def go_on():
        if status_field(pid, "State")[0] == "T":
            time.sleep(0.1)
            os.kill(pid, signal.SIGCONT)
        return program.account["count"] > before["count"]

    program.write_line("collect 1")
    program.wait_for(go_on, "the collection")
    tracer.stop()

    (pause,) = [each for each in tracer.pauses() if each["gc"]]
    (rest,) = [each for each in tracer.pauses() if each["operation"] == "restart after GC"]
    own_ns = program.account["pause_ns"] - before["pause_ns"]
    assert pause["duration_ns"] == pytest.approx(own_ns, rel=0.02) and own_ns > 100 * MS
    assert time_ns(rest) == time_ns(pause) + pause["duration_ns"]
    assert rest["duration_ns"] > 100 * MS and not rest["gc"] and "ttsp_ns" not in rest
    assert rest["verdict"] == pause["verdict"] == "stopped"
    assert_adds_up(tracer.pauses())
    assert_summary_adds_up(tracer.summary(), tracer.pauses())
    findings = {finding["id"] for finding in tracer.summary()["findings"]}
    assert "stopped" in findings and "safepoint_requests" not in findings


@pytest.mark.undisturbed
@pytest.mark.parametrize("major, mode", [(8, "workstation"), (9, "server"), (10, "workstation")])
def test_the_time_to_suspend_is_that_of_the_late_thread(lab, major, mode):
    program = runtimes.start(lab, dotnet.command(major, mode))
    tracer = runtimes.trace_through(lab, program, *["late 100"] * 5)

    pauses = slow([pause for pause in tracer.pauses() if pause["gc"]], 50)
    assert_verdict(pauses, "late_thread")
    assert {pause["last_thread"] for pause in pauses} == {"straggler"}
    assert all(0.9 * pause["duration_ns"] < pause["ttsp_ns"] < 120 * MS for pause in pauses)


def get_stuck(program, command):
    """Returns two times, between which the pause began."""
    before_ns = time.time_ns()
    program.write_line(command)
    program.wait_for_line("suspending")
    return before_ns, time.time_ns()


@pytest.mark.parametrize("mode", dotnet.MODES)
def test_a_suspension_that_began_before_the_attach_and_never_ends_is_reported(lab, mode):
    program = runtimes.start(lab, dotnet.command(10, mode))
    began = get_stuck(program, "stick 0")
    tracer = lab.trace(program.popen.pid)
    (told,) = tracer.wait_for_records("open_pause")
    tracer.stop()

    (pause,) = tracer.pauses()
    for record in (told, pause):
        assert (record["operation"], record["gc"], record["partial"]) == ("GC", True, True)
        assert began[0] - 20 * MS <= time_ns(record) <= began[1] + 20 * MS
    assert pause["unfinished"] and tracer.summary()["stopped_ns"] == pause["duration_ns"]


def test_one_that_is_not_for_gc_counts_from_the_attach(lab):
    program = runtimes.start(lab, dotnet.command())
    began = get_stuck(program, "stick-other 0")
    tracer = lab.trace(program.popen.pid)
    tracer.wait_for_records("open_pause")
    tracer.stop()

    (pause,) = tracer.pauses()
    assert (pause["operation"], pause["gc"], pause["partial"]) == ("SuspendOther", False, True)
    assert began[1] < time_ns(pause) and pause["unfinished"]


def test_one_that_ends_after_the_attach_has_its_whole_length_and_its_collection(lab):
    program = runtimes.start(lab, dotnet.command(9))
    before = program.account
    get_stuck(program, "stick 0")
    tracer = lab.trace(program.popen.pid)
    tracer.wait_for_records("open_pause")
    os.kill(program.popen.pid, signal.SIGUSR2)
    after = program.accounts(2)[-1]

    (pause,) = gc_pauses(tracer)
    (collection,) = tracer.records("collection")
    assert pause["partial"] and "unfinished" not in pause
    assert pause["gc_ids"] == [collection["gc_id"]] == [after["count"]]
    assert pause["duration_ns"] == pytest.approx(after["pause_ns"] - before["pause_ns"], rel=0.02)
