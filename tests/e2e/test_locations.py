"""The libjvm that is probed is the one that the target has mapped, wherever its path leads."""

import dataclasses
import os
import shutil

import pytest

from harness import assert_matches_log, assert_traces_correctly, jdks
from harness.namespaces import UNPRIVILEGED_ID, PidNamespace, container, innermost_pid
from harness.oracle import exercise
from harness.process import status_field


def another_library(jdk):
    """A different libjvm, where there is one: its probes would attach, and never fire."""
    others = [other.libjvm for other in jdks.installed() if other != jdk]
    return others[-1] if others else shutil.which("true")


@pytest.mark.parametrize("on_the_host", ["nothing", "another-file"])
def test_jvm_in_a_container(lab, on_the_host):
    jdk = jdks.newest()
    home = lab.directory / "only-inside/jdk"
    libjvm = home / jdk.libjvm.relative_to(jdk.home)
    inside = dataclasses.replace(jdk, home=home, libjvm=libjvm)
    if on_the_host == "another-file":
        libjvm.parent.mkdir(parents=True)
        shutil.copy(another_library(jdk), libjvm)

    jvm = lab.jvm(inside, prefix=container(lab, {home: jdk.home}))

    assert innermost_pid(jvm.pid) == 1
    assert int(status_field(jvm.pid, "Uid")[0]) == UNPRIVILEGED_ID
    assert os.path.exists(libjvm) == (on_the_host == "another-file")
    assert_traces_correctly(lab.trace(jvm), jvm, exact=True)


@pytest.mark.parametrize("fate", ["deleted", "replaced"])
def test_libjvm_upgraded_since_the_start(lab, fate):
    jdk = jdks.newest().copy(lab.directory / "jdk")
    jvm = lab.jvm(jdk)

    jdk.libjvm.unlink()
    if fate == "replaced":
        shutil.copy(another_library(jdks.newest()), jdk.libjvm)

    assert_traces_correctly(lab.trace(jvm), jvm)


def test_long_path_with_spaces(lab):
    jvm = lab.jvm(jdks.newest().copy(lab.directory / ("Program Files " * 12) / "a jdk"))

    assert_traces_correctly(lab.trace(jvm), jvm)


def test_gctrace_inside_the_pid_namespace(lab):
    namespace = PidNamespace(lab)
    jvm = lab.jvm(prefix=namespace.prefix)
    pid = innermost_pid(jvm.pid)
    tracer = lab.gctrace("--json", "-p", pid, watching=[jvm], prefix=namespace.prefix)
    tracer.wait_until_attached()

    exercise(jvm)
    jvm.exit()
    tracer.wait()

    assert_matches_log(tracer, jvm, pid=pid)
