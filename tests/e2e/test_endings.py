"""The `detach` record says how the process ended, as its parent was told."""

import os
import resource
import signal

import pytest

from harness import jdks, runtimes
from harness.cgroups import Cgroup

FIELDS = ("reason", "exit_code", "signal", "oom_killed")


def ending(tracer):
    (detach,) = tracer.records("detach")
    return {name: detach[name] for name in FIELDS if name in detach}


@pytest.mark.parametrize("major", [8, 25])
@pytest.mark.parametrize("code", [0, 3])
def test_an_exit_gives_its_code_and_no_unfinished_pause(lab, major, code):
    jvm = lab.jvm(jdks.by_major(major))
    tracer, text = lab.trace(jvm), lab.trace(jvm, json=False)

    jvm.write_line(f"exit {code}")
    jvm.wait(code)
    tracer.wait()

    assert ending(tracer) == {"reason": "exit", "exit_code": code}
    assert not any(pause.get("unfinished") for pause in tracer.pauses())
    text.wait_for_line(f"pid {jvm.pid} exited with code {code}")


@pytest.mark.parametrize("options", [[], ["--no-why"]], ids=["why", "no-why"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGABRT])
def test_a_signal_gives_its_number(lab, number, options):
    program = runtimes.start(lab, ["prlimit", "--core=0", *runtimes.python()])
    tracer = lab.trace(program.popen.pid, *options)
    text = lab.trace(program.popen.pid, *options, json=False)

    os.kill(program.popen.pid, number)
    program.wait(-number)
    tracer.wait()

    assert ending(tracer) == {"reason": "exit", "signal": number}
    text.wait_for_line(f"exited on signal {number:d} ({number.name})")


def test_a_kill_for_memory_is_told_from_any_other(lab):
    group = Cgroup(lab, "memory")
    group.limit_memory(150 << 20)
    jvm = lab.jvm(collector="Serial", flags=["-Xmx1g"], prefix=group.prefix)
    tracer, text = lab.trace(jvm), lab.trace(jvm, json=False)

    jvm.write_line("retain 800")
    jvm.wait(-signal.SIGKILL)
    tracer.wait()

    events = (group.path / ("memory.events" if group.v2 else "memory.oom_control")).read_text()
    assert "oom_kill 1" in events
    assert ending(tracer) == {"reason": "exit", "signal": signal.SIGKILL, "oom_killed": True}
    text.wait_for_line("the kernel killed it for lack of memory")


def cpu_ns_of_reaped_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e9


@pytest.mark.parametrize(("how", "status"), [("exit", 0), ("kill", -signal.SIGKILL)])
def test_the_cpu_time_is_counted_up_to_the_end(lab, how, status):
    program = lab.start("/usr/bin/python3", "-I", runtimes.SOURCES / "threads.py", how)
    before_ns = int(program.wait_for(lambda: program.lines, "the first account")[0])
    tracer = lab.trace(program.popen.pid)
    others_ns = cpu_ns_of_reaped_children()

    program.write_line("go")
    program.wait(status)
    in_all_ns = cpu_ns_of_reaped_children() - others_ns
    tracer.wait()

    # Each thread is a third of it. The program's accounts leave out its printing and its exit.
    own_ns = int(program.lines[1]) - before_ns
    assert 0.85 * own_ns < tracer.summary()["cpu_ns"] < in_all_ns - before_ns + 1e6


def test_a_process_that_runs_on_has_no_ending(lab, jvm):
    tracer = lab.trace(jvm)
    tracer.stop()

    assert ending(tracer) == {"reason": "stopped"}
