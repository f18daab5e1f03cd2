"""Attaching may take a SIGQUIT. Where that could do harm, gctrace refuses and says why."""

import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, Jvm, jdks, namespaces, wait_until
from harness.agent import AGENT, assert_untouched, loaded_agents
from harness.jvm import java_command
from harness.process import status_field


def refusal(lab, pid, **keywords):
    """Both commands refuse alike, before they announce a load."""
    traced = lab.run("-p", pid, "--agent", status=1, **keywords)
    counted = lab.run("roots", "-p", pid, "--yes", status=1, **keywords)
    assert traced.stderr == counted.stderr
    assert traced.stderr.startswith(f"gctrace: pid {pid}: ") and traced.stderr.count("\n") == 1
    assert not traced.stdout and not counted.stdout
    return traced.stderr


def socket_of(lab, jvm):
    path = Path(f"/tmp/.java_pid{jvm.pid}")
    lab.callback(path.unlink, missing_ok=True)
    return path


@pytest.mark.parametrize("major", [8, 25])
def test_xrs_is_refused_once_its_socket_is_deleted(lab, major):
    jvm = lab.jvm(jdks.by_major(major), flags=["-Xrs"])
    wait_until(socket_of(lab, jvm).exists, "the attach socket")
    socket_of(lab, jvm).unlink()
    assert "runs with -Xrs, so asking for one could kill it" in refusal(lab, jvm.pid)
    jvm.send("ping")
    assert_untouched(jvm, jvm.pid)


@pytest.mark.parametrize("flags", [["-XX:-UsePerfData"], ["-Xrs"]])
def test_a_live_socket_or_a_handler_is_enough(lab, flags):
    jvm = lab.jvm(flags=flags)
    if "-Xrs" in flags:
        wait_until(socket_of(lab, jvm).exists, "the attach socket")
    lab.run("roots", "-p", jvm.pid, "--yes")
    assert loaded_agents(jvm.pid)
    jvm.exit()
    assert jvm.lines == ["ready"]


def test_a_jvm_that_is_still_starting_is_refused(lab):
    jdk = jdks.newest()
    gate = lab.directory / "gate"
    pause = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PauseAtStartup"]
    early = lab.start(*java_command(jdk, flags=[*pause, f"-XX:PauseAtStartupFile={gate}"]))
    held = java_command(jdk, flags=["-Djava.system.class.loader=HeldStart"])
    late = lab.own(Jvm(jdk, "G1", held))
    wait_until(gate.exists, "the JVM to pause")
    late.wait_for_line("held")

    tracers = {each: lab.gctrace("-p", each.popen.pid, "--agent") for each in (early, late)}
    for process, tracer in tracers.items():
        tracer.wait(1)
        assert "the JVM has not finished starting" in tracer.stderr
        assert_untouched(process, process.popen.pid)
        assert not Path(f"/tmp/.java_pid{process.popen.pid}").exists()

    waiting = lab.gctrace("-p", late.pid, "--agent", "--json")
    late.write_line("")
    waiting.wait_until_attached()
    assert loaded_agents(late.pid)
    late.wait_until_ready()
    late.exit()


def test_what_is_no_jvm_is_refused(lab):
    sleeper = lab.start("sleep", "600")
    example = lab.start(BUILD / "gctrace-example")
    example.wait_for_line("ready")
    assert "no supported runtime" in refusal(lab, sleeper.popen.pid)
    assert "only into a HotSpot JVM" in refusal(lab, example.popen.pid)
    assert sleeper.running and example.running


@pytest.mark.parametrize(
    "flag, reason",
    [
        ("-XX:+DisableAttachMechanism", "runs with -XX:+DisableAttachMechanism"),
        ("-XX:-EnableDynamicAgentLoading", "restart it with -XX:+EnableDynamicAgentLoading"),
    ],
)
def test_a_jvm_that_forbids_it_is_refused(lab, flag, reason):
    jvm = lab.jvm(flags=[flag])
    assert reason in refusal(lab, jvm.pid)
    jvm.send("ping")
    assert_untouched(jvm, jvm.pid)
    assert not socket_of(lab, jvm).exists()


def test_a_socket_that_is_not_the_jvms_is_refused(lab, jvm):
    path = socket_of(lab, jvm)
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(path))
        other.listen()
        assert "belongs to another process" in refusal(lab, jvm.pid)
    assert "nothing listens on its attach socket" in refusal(lab, jvm.pid)
    path.unlink()
    path.touch()
    assert "is not an attach socket" in refusal(lab, jvm.pid)
    assert_untouched(jvm, jvm.pid)


def test_a_stopped_jvm_is_refused(lab, jvm):
    os.kill(jvm.pid, signal.SIGSTOP)
    wait_until(lambda: status_field(jvm.pid, "State")[0] == "T", "the JVM to stop")
    assert "the process is stopped" in refusal(lab, jvm.pid)
    os.kill(jvm.pid, signal.SIGCONT)
    jvm.send("ping")
    assert_untouched(jvm, jvm.pid)


def test_the_copy_goes_nowhere_that_the_jvms_user_cannot_write(lab):
    home = jdks.newest().home
    jvm = lab.jvm(prefix=namespaces.container(lab, {home: home}))
    inside = ["nsenter", "--target", str(jvm.pid), "--mount", "mount", "-t", "tmpfs", "-o"]
    subprocess.run([*inside, "noexec", "tmp", "/tmp"], check=True)
    subprocess.run([*inside, "mode=775", "shm", "/dev/shm"], check=True)
    reasons = lab.run("-p", jvm.pid, "--agent", status=1).stderr
    assert "/tmp: mounted noexec" in reasons and "/dev/shm: Permission denied" in reasons
    assert_untouched(jvm, jvm.pid)


def test_a_jvm_whose_proc_shows_another_process_in_its_place_is_the_one_that_is_asked(lab):
    home = jdks.newest().home
    # The container's /proc shows unshare as pid 1, which is also the JVM's pid for itself.
    nested = ["unshare", "--pid", "--fork", "--kill-child"]
    jvm = lab.jvm(prefix=[*namespaces.container(lab, {home: home}, uid=0), *nested])
    lab.run("roots", "-p", jvm.pid, "--yes")
    assert loaded_agents(jvm.pid)
    jvm.exit()
    assert jvm.lines == ["ready"]


@pytest.mark.parametrize("major", [8, 25])
def test_another_users_jvm_is_attached_to_as_that_user_and_nothing_is_left(lab, major):
    jdk = jdks.by_major(major)
    jvm = lab.jvm(jdk, prefix=namespaces.container(lab, {jdk.home: jdk.home}))
    lab.run("roots", "-p", jvm.pid, "--yes", env={"PATH": str(lab.directory)})
    assert loaded_agents(jvm.pid)
    assert [path.name for path in Path(f"/proc/{jvm.pid}/root/tmp").glob(".*")] == [".java_pid1"]
    jvm.exit()
    assert jvm.lines == ["ready"]


def test_a_jvm_that_could_not_be_told_why_gets_no_signal(lab):
    home = jdks.newest().home
    jvm = lab.jvm(prefix=namespaces.container(lab, {home: home}))
    tmp = Path(f"/proc/{jvm.pid}/root/tmp")
    sign = tmp / ".attach_pid1"
    inside = ["nsenter", "--target", str(jvm.pid), "--mount"]
    subprocess.run([*inside, "mount", "-t", "tmpfs", "shm", "/dev/shm"], check=True)

    def count_roots(status):
        return lab.run("roots", "-p", jvm.pid, "--yes", status=status).stderr

    tmp.chmod(0o755)
    assert re.search("cannot make /tmp/.attach_pid1 .*: Permission denied", count_roots(1))
    tmp.chmod(0o1777)
    sign.touch()
    assert "File exists; remove that file" in count_roots(1)
    jvm.send("ping")
    assert_untouched(jvm, jvm.pid)

    # One of its own user, as another tool leaves it, serves.
    os.chown(sign, namespaces.UNPRIVILEGED_ID, -1)
    count_roots(0)
    assert sign.exists() and loaded_agents(jvm.pid)


def test_a_signal_during_the_load_ends_the_wait_and_removes_the_copy(lab):
    home = jdks.newest().home
    container = namespaces.container(lab, {home: home})
    jvm = lab.jvm(flags=["-XX:+StartAttachListener"], prefix=container)
    tmp = Path(f"/proc/{jvm.pid}/root/tmp")
    wait_until((tmp / ".java_pid1").exists, "the attach socket")
    # The JVM serves one connection at a time, and waits for this one's request.
    silent = lab.enter_context(socket.socket(socket.AF_UNIX))
    silent.connect(str(tmp / ".java_pid1"))

    tracer = lab.gctrace("-p", jvm.pid, "--agent")
    (copy,) = tracer.wait_for(lambda: list(tmp.glob(f".*{AGENT.name}")), "the copy")
    tracer.wait_for(lambda: copy.read_bytes() == AGENT.read_bytes(), "the whole copy")
    os.kill(tracer.pid, signal.SIGTERM)
    tracer.wait(-signal.SIGTERM)
    assert not copy.exists()
    silent.close()
    jvm.send("ping")
    assert_untouched(jvm, jvm.pid)
