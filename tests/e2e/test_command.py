"""`gctrace -- COMMAND`."""

import os
import signal

import pytest

from harness import jdks, safepoints
from harness.environment import ROOT
from harness.jvm import java_command
from harness.namespaces import after_mounts
from harness.oracle import assert_summary_adds_up, difference

WRAPPERS = {
    "direct": [],
    "sh-exec": ["sh", "-c", 'exec "$@"', "sh"],
    "sh-fork": ["sh", "-c", '"$@"; exit $?', "sh"],
}


def assert_matches_log_from_the_first_gc(tracer, jdk, first_gc):
    """The command shares gctrace's stderr, so its log is there."""
    log, pauses = safepoints.parse(tracer.stderr), tracer.pauses()
    assert 0 < len(log) - first_gc(log) <= len(pauses) <= len(log)
    exact = jdk.major >= 17 and jdk.has_symbols
    assert difference(pauses, log[-len(pauses):], exact) is None
    assert_summary_adds_up(tracer.summary(), pauses)


def first_named_gc(log):
    return next(index for index, safepoint in enumerate(log) if "Collect" in safepoint.operation)


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_command_is_traced_from_its_first_gc(lab, wrapper):
    jdk = jdks.newest()
    java = java_command(jdk, arguments=["gc", "allocate 100", "exit"])

    tracer = lab.run("--json", "--", *WRAPPERS[wrapper], *java)

    assert tracer.attach()["collector"] == "G1"
    assert_matches_log_from_the_first_gc(tracer, jdk, first_named_gc)


def test_command_on_jdk_8_is_traced_from_its_first_gc(lab):
    jdk = jdks.by_major(8)
    # Its log names no operations. Without biased locking, the first safepoint is the GC.
    java = java_command(jdk, flags=["-XX:-UseBiasedLocking"], arguments=["gc", "dump 60", "exit"])

    tracer = lab.run("--json", "--", *java)

    assert_matches_log_from_the_first_gc(tracer, jdk, lambda log: 0)


def test_javac_is_traced(lab):
    jdk = jdks.newest()
    flags = [f"-J{flag}" for flag in ("-XX:+UseG1GC", "-Xmn2m", *safepoints.log_flags(jdk.major))]
    files = sorted((ROOT / "tests/workloads").glob("*.java"))

    tracer = lab.run("--json", "--", jdk.tool("javac"), *flags, "-d", lab.directory, *files)

    assert (lab.directory / "Driven.class").exists()
    assert len(tracer.pauses()) >= 5
    assert_matches_log_from_the_first_gc(tracer, jdk, first_named_gc)


def test_exit_status_is_that_of_the_command(lab):
    java = java_command(jdks.newest(), arguments=["gc", "exit 7"])

    assert lab.run("--json", "--", *java, status=7).pauses()


def test_command_keeps_stdin_and_stdout(lab):
    tracer = lab.gctrace("--", *java_command(jdks.newest()))
    tracer.wait_for_line("ready")

    tracer.write_line("dump")
    tracer.wait_for_line("ThreadDump")
    tracer.write_line("exit")
    tracer.wait()


def test_command_survives_the_death_of_gctrace(lab):
    tracer = lab.gctrace("--", *java_command(jdks.newest()))
    tracer.wait_for_line("ready")

    os.kill(tracer.pid, signal.SIGKILL)
    tracer.popen.wait()

    tracer.write_line("gc")
    tracer.wait_for_line("ok ")


def test_command_runs_as_the_user_who_called_sudo_with_that_users_groups(lab):
    passwd, group = lab.directory / "passwd", lab.directory / "group"
    passwd.write_text("root:x:0:0::/root:/bin/sh\ncaller:x:54321:54322::/:/bin/sh\n")
    group.write_text("root:x:0:\ncaller:x:54322:\nextra:x:54323:caller\nother:x:54324:\n")
    accounts = after_mounts(
        ["mount", "--bind", passwd, "/etc/passwd"], ["mount", "--bind", group, "/etc/group"]
    )
    sudo = {"SUDO_USER": "caller", "SUDO_UID": "54321", "SUDO_GID": "54322"}
    script = 'grep -E "^(Uid|Gid|Groups|CapEff):" /proc/self/status >&2; exec "$@"'
    java = [jdks.newest().tool("java"), "-XX:-UsePerfData", "-version"]

    tracer = lab.run("--json", "--", "sh", "-c", script, "sh", *java, prefix=accounts, env=sudo)

    status = {line.split()[0]: set(line.split()[1:]) for line in tracer.stderr.splitlines()}
    assert (status["Uid:"], status["Gid:"]) == ({"54321"}, {"54322"})
    assert status["Groups:"] == {"54322", "54323"}
    assert status["CapEff:"] == {"0" * 16}
    assert tracer.attach()["runtime"] == "hotspot"
