"""The image of `make image`, in a container beside a JVM's."""

import json
import os
from pathlib import Path

import pytest
from harness import assert_matches_log
from harness.agent import loaded_agents
from harness.containers import Host
from harness.oracle import exercise
from harness.static import STATIC

pytestmark = pytest.mark.packaged

TO_TRACE = ["SYS_ADMIN", "SYS_PTRACE", "DAC_READ_SEARCH"]
TO_LOAD_THE_AGENT = ["SETUID", "SETGID", "KILL"]


def test_it_traces_a_jvm_in_another_container(lab):
    host = Host(lab)
    jvm = host.jvm()
    pid = host.pid_of(jvm)
    tracer = host.gctrace("--json", "-p", pid, capabilities=TO_TRACE, watching=[jvm])
    tracer.wait_until_attached()

    root = Path(f"/proc/{tracer.pid}/root")
    assert os.readlink(f"/proc/{tracer.pid}/ns/mnt") != os.readlink(f"/proc/{jvm.pid}/ns/mnt")
    assert sorted(os.listdir(root)) == ["dev", "proc", "sys", "usr"]
    assert (root / "usr/bin/gctrace").read_bytes() == STATIC.read_bytes()
    notices = (root / "usr/share/doc/gctrace/copyright").read_text()
    assert "======== glibc (= 2." in notices and "GNU LESSER GENERAL PUBLIC LICENSE" in notices

    exercise(jvm)
    jvm.exit()
    tracer.wait()
    assert len(assert_matches_log(tracer, jvm, pid=pid)) > 60


def test_it_loads_the_agent_into_a_jvm_in_another_container(lab):
    host = Host(lab)
    jvm = host.jvm()
    jvm.send("threads 25")
    roots = host.gctrace("roots", "--yes", "--json", "-p", host.pid_of(jvm),
                         capabilities=TO_TRACE + TO_LOAD_THE_AGENT)
    roots.wait()

    counts = {each["kind"]: each["count"] for each in json.loads(roots.stdout)["roots"]["kinds"]}
    assert counts["JVMTI_HEAP_ROOT_THREAD"] > 25 and len(loaded_agents(jvm.pid)) == 1
    jvm.exit()
    assert [safepoint.operation for safepoint in jvm.safepoints()].count("HeapWalkOperation") == 1
