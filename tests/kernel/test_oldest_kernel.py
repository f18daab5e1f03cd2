"""On Linux 6.1, which has no uprobe_multi links, an older verifier and cgroup v2 CPU quotas."""

import os
import platform
import re
import signal
from pathlib import Path

import pytest
from harness import assert_matches_log, jdks
from harness.cgroups import UNIFIED, Cgroup
from harness.why import assert_verdict
from test_children import FAMILY, Accounts, follow, shell_words, waiting_shell

# Emulation is slow, so the JVM is kept small and does little compiling.
FLAGS = ["-Xms64m", "-Xmn8m", "-XX:TieredStopAtLevel=1", "-XX:ParallelGCThreads=2"]
REGIONS_BEFORE = re.compile(r"GC\((\d+)\) (?:Eden|Survivor) regions: (\d+)->")


def test_this_is_the_oldest_kernel():
    assert platform.release().startswith("6.1.")


def test_every_program_passes_the_verifier(lab):
    lab.run("--", "true")


@pytest.mark.parametrize("choice", ["--children", "--cgroup"])
def test_new_processes_are_followed_by_their_events(lab, choice):
    """The shell's first child is gone before gctrace runs again, so only its events tell of it."""
    accounts, group = Accounts(lab), Cgroup(lab, UNIFIED)
    script = f"/bin/true; echo done; {shell_words(*FAMILY, 'daemon', 4)}"
    shell = waiting_shell(lab, accounts, script, group.prefix)
    chosen = [group.path] if choice == "--cgroup" else ["-p", shell.lines[0]]
    tracer = follow(lab, accounts, choice, *chosen)
    os.kill(tracer.pid, signal.SIGSTOP)
    shell.write_line("go")
    shell.wait_for_line("done")
    os.kill(tracer.pid, signal.SIGCONT)
    accounts.wait_for(1)
    tracer.stop() if choice == "--cgroup" else tracer.wait()

    accounts.assert_match(4)
    assert "ended too soon" in tracer.stderr


def test_pauses_and_evacuation_equal_the_log(lab):
    jvm = lab.jvm(jdks.by_major(17), flags=[*FLAGS, "-Xlog:gc+heap:stderr"])
    tracer = lab.trace(jvm)
    descriptors = Path(f"/proc/{tracer.pid}/fd")
    assert any("perf_event" in os.readlink(each) for each in descriptors.iterdir())
    jvm.send("allocate 60", "dump")
    tracer.stop()

    assert_matches_log(tracer, jvm)
    logged = {}
    for gc_id, regions in REGIONS_BEFORE.findall(jvm.stderr):
        logged[int(gc_id)] = logged.get(int(gc_id), 0) + int(regions)
    reported = {r["gc_id"]: r["evacuation"]["cset_regions"] for r in tracer.records("collection")}
    assert len(reported) >= 5
    assert reported == {gc_id: logged[gc_id] for gc_id in reported}


def test_a_cgroup_v2_quota_gets_its_verdict(lab):
    group = Cgroup(lab, "cpu")
    assert group.v2
    jvm = lab.jvm(jdks.by_major(17), flags=FLAGS, prefix=group.prefix)
    jvm.send("retain 10", "gc")
    tracer = lab.trace(jvm)
    group.limit_cpu(20_000)
    jvm.send("gc 5")
    group.limit_cpu(None)
    tracer.stop()

    waits = assert_verdict([pause for pause in tracer.pauses() if pause["gc"]], "throttled")
    assert {(wait["cgroup"], wait["quota_us"]) for wait in waits} == {(group.name, 20_000)}


def test_allocations_are_sampled_and_the_heap_is_read(lab):
    jvm = lab.jvm(jdks.by_major(17), flags=FLAGS)
    tracer = lab.trace(jvm, "--alloc", "--no-why")
    jvm.send("retain 20")
    tracer.stop()
    (heap,) = lab.run("heap", "-p", jvm.pid, "--json").records()

    top = tracer.summary()["allocations"][0]
    assert top["class"] == "byte[]" and top["stack"][0].startswith("Driven.run(")
    assert heap["classes"][0]["name"] == "byte[]" and heap["classes"][0]["bytes"] > 20 << 20
