"""`gctrace top` leaves the terminal as it found it, however it ends."""

import os
import signal
import termios
import time
from pathlib import Path

import pytest
from harness import GCTRACE, wait_until
from harness.cgroups import UNIFIED, Cgroup
from harness.process import cpu_seconds, family, status_field
from harness.terminal import CTRL_C, CTRL_S, CTRL_Z, RIGHT, Terminal

NO_CORE = ["prlimit", "--core=0"]


@pytest.fixture
def pid(lab):
    """A process with no runtime, of which top has a message to hold back."""
    return lab.start("cat").popen.pid


def start(lab, pid, prefix=()):
    top = Terminal(lab, *NO_CORE, *prefix, GCTRACE, "top", "-p", pid, "-i", "100ms")
    top.wait_for_text("^q quit .* m messages")
    assert top.is_alternate and not top.modes[3] & termios.ECHO and not top.is_restored
    return top


def assert_restored(top, pid):
    lines = top.read()
    assert top.is_restored and lines[0].startswith(f"gctrace: pid {pid}: not traced: ")


@pytest.mark.parametrize(
    "number, status",
    [
        (signal.SIGHUP, 0),
        (signal.SIGQUIT, -signal.SIGQUIT),
        (signal.SIGSEGV, -signal.SIGSEGV),
        (signal.SIGABRT, -signal.SIGABRT),
    ],
)
def test_after_a_signal(lab, pid, number, status):
    top = start(lab, pid)
    os.kill(top.pid, number)

    assert top.wait() == status
    assert_restored(top, pid)


def test_with_nothing_on_stdin_it_idles_and_still_takes_keys(lab, pid):
    top = start(lab, pid, ["sh", "-c", 'exec "$@" < /dev/null', "sh"])
    used_s = cpu_seconds(top.pid)
    time.sleep(1)
    assert cpu_seconds(top.pid) - used_s < 0.2
    top.press("m")
    top.wait_for_text("Esc back")
    top.press(CTRL_C)

    assert top.wait() == 0
    assert_restored(top, pid)


def is_writing(top):
    """Whether the screen's thread is stuck in a system call on stdout."""
    calls = Path(f"/proc/{top.pid}/task").glob("*/syscall")
    return any(call.read_text().split()[1:2] == ["0x1"] for call in calls)


@pytest.mark.parametrize(
    "freeze", [lambda top: top.press(CTRL_S), Terminal.fill], ids=["ctrl-s", "unread"]
)
def test_a_frozen_terminal_does_not_hold_up_the_exit(lab, pid, freeze):
    top = start(lab, pid)
    freeze(top)
    top.resize(100, 30)
    wait_until(lambda: is_writing(top), "a write that blocks")
    os.kill(top.pid, signal.SIGTERM)

    assert top.popen.wait(timeout=10) == 0
    assert_restored(top, pid)


def test_it_ends_with_its_terminal_even_under_nohup(lab, pid):
    top = start(lab, pid, ["env", "--ignore-signal=HUP"])
    top.hang_up()

    assert top.wait() == 0


def test_job_control_under_a_parent_that_gets_the_signals_first(lab, pid):
    shell = Terminal(lab, "sh", "-i", env={"PS1": "ready> "})
    shell.press(f"echo {pid} | xargs {GCTRACE} top -p\n")
    shell.wait_for_text("^q quit .* m messages")
    top = list(family(shell.pid))[-1]

    shell.press(CTRL_Z)
    shell.wait_for_text("Stopped.*\nready>")
    assert shell.is_restored
    shell.press("bg; echo back$(echo ground)\n")
    shell.wait_for_text("background")
    assert shell.is_restored
    shell.press("fg\n")
    shell.wait_for_text("^q quit")
    assert shell.sends_arrows
    shell.press(RIGHT)
    shell.wait_for_text("PID▲")

    os.kill(top, signal.SIGTSTP)
    shell.wait_for(lambda _: status_field(top, "State")[0] == "T", "top to stop")
    shell.wait_for(lambda _: shell.is_restored, "the normal screen")
    os.kill(top, signal.SIGCONT)
    shell.wait_for_text("^q quit")
    shell.press(CTRL_C)
    shell.wait_for_text(f"gctrace: pid {pid}: not traced")
    assert shell.is_restored


@pytest.mark.parametrize("term", ["xterm-256color", "dumb"])
def test_a_duration_leaves_the_table(lab, term):
    group = Cgroup(lab, UNIFIED)
    top = Terminal(lab, GCTRACE, "top", "--cgroup", group.path, "-d", "0.3", env={"TERM": term})

    assert top.wait() == 0 and top.is_restored
    assert "No process that can be traced was found." in top.read()
    assert (b"\x1b" in top.output) == (term != "dumb")
