"""Pauses are explained in containers, in summaries and on lesser kernels, unless switched off."""

import time
from pathlib import Path

import pytest

from harness import bpf, jdks, namespaces
from harness.blocked_log import BlockedLog
from harness.cgroups import Cgroup
from harness.tracer import sources, unavailable
from harness.why import assert_adds_up, assert_verdict

pytestmark = pytest.mark.undisturbed

KERNEL_BTF = Path("/sys/kernel/btf/vmlinux")
HEAP = ["-Xms200m", "-Xmx200m"]


def throttle(jvm, group):
    jvm.send("retain 80", "gc")
    group.limit_cpu(2_000, 20_000)
    jvm.send("dump", "gc 5")
    group.limit_cpu(None)


def throttled_pauses(tracer):
    tracer.stop()
    pauses = tracer.pauses()
    start = next(i for i, pause in enumerate(pauses) if pause["operation"] == "ThreadDump")
    return [pause for pause in pauses[start:] if pause["gc"]]


def test_a_jvm_in_a_container(lab):
    group = Cgroup(lab, "cpu")
    jdk = jdks.newest()
    prefix = [*group.prefix, *namespaces.container(lab, {jdk.home: jdk.home})]
    jvm = lab.jvm(jdk, flags=HEAP, prefix=prefix)
    tracer = lab.trace(jvm)
    throttle(jvm, group)

    waits = assert_verdict(throttled_pauses(tracer), "throttled")
    assert {wait["cgroup"] for wait in waits} == {group.name}


@pytest.mark.parametrize("build, own_proc", [("usual", True), ("portable", False)])
def test_gctrace_inside_a_pid_namespace(lab, build, own_proc):
    """The portable build lists threads in /proc, where they may have an outer namespace's ids."""
    group = Cgroup(lab, "cpu")
    namespace = namespaces.PidNamespace(lab)
    jvm = lab.jvm(flags=HEAP, prefix=[*group.prefix, *namespace.prefix])
    inside = [word for word in namespace.prefix if own_proc or word != "--mount"]
    prefix = ["env", f"GCTRACE_BPF={build}", *inside]
    tracer = lab.trace(namespaces.innermost_pid(jvm.pid), prefix=prefix)
    throttle(jvm, group)

    assert_verdict(throttled_pauses(tracer), "throttled")


def test_a_build_with_notes_only_explains_all_but_the_last_thread(lab, notes_only_jdk):
    group = Cgroup(lab, "cpu")
    jvm = lab.jvm(notes_only_jdk, flags=HEAP, prefix=group.prefix)
    tracer = lab.trace(jvm)
    throttle(jvm, group)

    assert_verdict(throttled_pauses(tracer), "throttled")
    assert "symbols" in unavailable(tracer.attach())["last_thread"]
    assert not any("last_thread" in pause for pause in tracer.pauses())


def test_a_summary_alone_has_the_causes_and_the_advice(lab):
    log = BlockedLog(lab)
    jvm = lab.jvm(flags=log.flags)
    tracer = lab.trace(jvm, "--summary")
    with log.holding_a_pause(jvm):
        time.sleep(0.3)
    jvm.kill()
    tracer.wait()

    summary = tracer.summary()
    assert not tracer.pauses()
    assert summary["verdict"] == "blocked"
    assert sum(summary["why_ns"].values()) == summary["stopped_ns"]
    assert str(log.path) in summary["advice"]


def tracepoints(pid):
    return {fields["tp_name"] for _, fields in bpf.descriptors(pid, "tp_name")}


@pytest.mark.parametrize("option", ["--no-why", "--pauses-only"])
def test_switched_off_it_has_no_scheduler_hooks(lab, jvm, option):
    explaining, plain = lab.trace(jvm), lab.trace(jvm, option)
    jvm.send("gc")

    assert {"sched_switch", "sched_waking"} <= tracepoints(explaining.pid)
    # These two see how a target ends.
    assert tracepoints(plain.pid) == {"signal_deliver", "sched_process_exit"}
    assert sources(explaining.attach())["why"] == "scheduler"
    assert "why" not in sources(plain.attach())
    assert "why_ns" in explaining.wait_for_records("pause")[0]
    assert "why_ns" not in plain.wait_for_records("pause")[0]


@pytest.mark.parametrize(
    "field,feature", [("cfs_bandwidth", "why.throttled"), ("prev_steal_time_rq", "why.stolen")]
)
def test_a_kernel_without_a_field_loses_only_that_cause(lab, field, feature):
    lesser = lab.directory / "vmlinux"
    name = f"\0{field}\0".encode()
    lesser.write_bytes(KERNEL_BTF.read_bytes().replace(name, name.upper()))
    log = BlockedLog(lab)
    jvm = lab.jvm(flags=log.flags)
    tracer = lab.trace(jvm, prefix=namespaces.after_mounts(["mount", "--bind", lesser, KERNEL_BTF]))
    with log.holding_a_pause(jvm):
        time.sleep(0.3)
    tracer.stop()

    assert field in unavailable(tracer.attach())[feature]
    assert_adds_up(tracer.pauses())
    assert tracer.summary()["verdict"] == "blocked"
