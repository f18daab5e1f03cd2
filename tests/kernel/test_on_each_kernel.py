"""On every guest. Each kernel has a verifier of its own, and attaches probes in its own way."""

import os
import platform
import re
import signal

import pytest
from guest import IS_OLDEST, KERNEL, SMALL_JVM
from harness import assert_matches_log, detail_log, gc_run, jdks, logs
from harness.cgroups import UNIFIED, Cgroup
from harness.tracer import sources, unavailable
from harness.why import assert_verdict
from test_children import FAMILY, Accounts, follow, shell_words, waiting_shell
from test_g1_phases import assert_equal_to_log

QUOTA_US = 4000
REGIONS_BEFORE = re.compile(r"GC\((\d+)\) (?:Eden|Survivor) regions: (\d+)->")


def assert_has_all_that_the_kernel_allows(attach):
    """A newer kernel that refused one usual program would quietly get the portable ones."""
    assert "why" in sources(attach)
    assert ("why.kernel_stack" in unavailable(attach)) == IS_OLDEST


def test_this_is_the_kernel_that_was_asked_for():
    assert platform.release().startswith(f"{KERNEL}.")


# Loading every program takes long, so each guest has one of the two choices.
@pytest.mark.parametrize("choice", ["--cgroup" if KERNEL == "6.1" else "--children"])
def test_every_program_loads_and_new_processes_are_followed_by_their_events(lab, choice):
    """The shell's first child is gone before gctrace runs again, so only its events tell of it."""
    accounts, group = Accounts(lab), Cgroup(lab, UNIFIED)
    script = f"/bin/true; echo done; {shell_words(*FAMILY, 'daemon', 4)}"
    shell = waiting_shell(lab, accounts, script, group.prefix)
    chosen = [group.path] if choice == "--cgroup" else ["-p", shell.lines[0]]
    tracer = follow(lab, accounts, choice, *chosen, "--max-targets", 8)
    os.kill(tracer.pid, signal.SIGSTOP)
    shell.write_line("go")
    shell.wait_for_line("done")
    os.kill(tracer.pid, signal.SIGCONT)
    accounts.wait_for(1)
    tracer.stop() if choice == "--cgroup" else tracer.wait()

    accounts.assert_match(4)
    assert "ended too soon" in tracer.stderr
    assert_has_all_that_the_kernel_allows(logs.read(accounts.log, "attach")[0])


def test_pauses_collections_phases_and_evacuation_equal_the_log(lab):
    details = lab.directory / "phases"
    flags = [*SMALL_JVM, f"-Xlog:gc+phases=debug:file={details}"]
    jvm = gc_run.start(lab, jdks.by_major(17), "G1", flags)

    run = gc_run.trace(lab, jvm, "churn 40 4")

    assert_has_all_that_the_kernel_allows(run.tracer.attach())
    assert_matches_log(run.tracer, jvm)
    gc_run.assert_matches_gc_log(run)
    assert_equal_to_log(run, detail_log.by_id(details.read_text(), "gc,phases"))
    logged = {}
    for gc_id, regions in REGIONS_BEFORE.findall(jvm.stderr):
        logged[int(gc_id)] = logged.get(int(gc_id), 0) + int(regions)
    reported = {r["gc_id"]: r["evacuation"]["cset_regions"] for r in run.of_kind("young")}
    assert len(reported) >= 5
    assert reported == {gc_id: logged[gc_id] for gc_id in reported}
    assert run.tracer.records("detach")[0]["exit_code"] == 0


def test_allocations_the_heap_and_a_cgroup_v2_quota(lab):
    group = Cgroup(lab, "cpu")
    assert group.v2
    jvm = lab.jvm(jdks.by_major(17), flags=SMALL_JVM, prefix=group.prefix)
    tracer = lab.trace(jvm, "--alloc")
    jvm.send("retain 10", "gc")
    (heap,) = lab.run("heap", "-p", jvm.pid, "--json").records()
    # A collection takes several times the quota. The first may begin with some to spare.
    group.limit_cpu(QUOTA_US)
    jvm.send("gc 6")
    group.limit_cpu(None)
    tracer.stop()

    waits = assert_verdict([pause for pause in tracer.pauses() if pause["gc"]][-5:], "throttled")
    assert {(wait["cgroup"], wait["quota_us"]) for wait in waits} == {(group.name, QUOTA_US)}
    top = tracer.summary()["allocations"][0]
    assert top["class"] == "byte[]" and top["stack"][0].startswith("Driven.run(")
    assert heap["classes"][0]["name"] == "byte[]" and heap["classes"][0]["bytes"] > 10 << 20
