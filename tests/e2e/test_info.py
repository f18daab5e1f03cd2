"""`gctrace info` against jcmd, and against the cgroups that a test sets up."""

import os
import re
from pathlib import Path

import pytest
from harness import GCTRACE, findings, jdks
from harness.cgroups import UNIFIED, Cgroup
from harness.environment import missing, program
from harness.namespaces import after_mounts, hiding, without_capabilities
from harness.process import status_field
from harness.text import UNWRAPPED
from harness.tracer import sources, unavailable

M = 1 << 20
BTF = Path("/sys/kernel/btf/vmlinux")
ODD_SIZES = [
    *("-Xms41m", "-Xmx101m", "-XX:NewSize=9m", "-XX:MaxNewSize=21m", "-Xss704k"),
    *("-XX:MaxMetaspaceSize=91m", "-XX:ReservedCodeCacheSize=50m", "-XX:MaxDirectMemorySize=7m"),
]
FLAG_OF_OPTION = {"-Xms": "InitialHeapSize", "-Xmx": "MaxHeapSize", "-Xss": "ThreadStackSize"}
EVERYWHERE = {
    *("initial heap", "maximum heap", "metaspace GC threshold", "maximum metaspace"),
    *("initial code cache", "maximum code cache", "maximum direct memory", "thread stack", "page"),
}
SPACES = {f"{end} {age} space" for end in ("initial", "maximum") for age in ("new", "old")}
BY_COLLECTOR = {
    "Serial": SPACES,
    "Parallel": SPACES,
    "G1": {"minimum new space", "maximum new space", "region"},
    "Shenandoah": {"soft maximum heap", "region"},
    "ZGC": {"soft maximum heap"},
}


def info(lab, jvm, prefix=()):
    (record,) = lab.run("info", "--json", "-p", jvm.pid, prefix=prefix).records("info")
    return record


def sizes(record):
    return {size["name"]: size.get("bytes") for size in record["sizes"]}


def jcmd(lab, jvm, *command):
    process = lab.start(jvm.jdk.tool("jcmd"), jvm.pid, *command)
    process.wait()
    return process.stdout


def vm_flags(lab, jvm):
    return dict(re.findall(r"^ *\w+ (\w+) +:?= (\S+)", jcmd(lab, jvm, "VM.flags", "-all"), re.M))


def bytes_by_option(flags, option):
    first, *rest = (
        int(flags[FLAG_OF_OPTION.get(word, word.removeprefix("-XX:"))])
        for word in option.split(" minus ")
    )
    return (first - sum(rest)) * (1024 if option == "-Xss" else 1)


@pytest.mark.parametrize("case", jdks.matrix(), ids=str)
def test_sizes_equal_jcmds(lab, case):
    # JDK 8's jcmd finds a JVM by its file of counters.
    jvm = lab.jvm(case.jdk, case.collector, flags=[*ODD_SIZES, "-XX:-PerfDisableSharedMem"])
    record, flags = info(lab, jvm), vm_flags(lab, jvm)
    expected = EVERYWHERE | BY_COLLECTOR[case.collector]
    if flags.get("UseCompressedClassPointers") != "false":  # JDK 27 always compresses them
        expected |= {"compressed class space"}
    if "SoftMaxHeapSize" not in flags:
        expected -= {"soft maximum heap"}

    assert sorted(size["name"] for size in record["sizes"]) == sorted(expected)
    for size in record["sizes"]:
        if size["name"] == "page":
            assert size["bytes"] == os.sysconf("SC_PAGESIZE")
        elif size["option"] == "-XX:ShenandoahRegionSize":
            heap = jcmd(lab, jvm, "GC.heap_info")
            assert re.search(rf"x {size['bytes'] // 1024} ?K regions", heap)
        else:
            assert size["bytes"] == bytes_by_option(flags, size["option"]), size
    assert sizes(record)["thread stack"] == 704 * 1024
    jvm.exit()


def test_defaults_that_are_not_in_force_are_left_out(lab, jvm):
    found = sizes(info(lab, jvm))
    assert found["maximum metaspace"] is None
    assert not {"minimum new space", "maximum direct memory", "large page"} & set(found)
    text = lab.run("info", "-p", jvm.pid).stdout
    assert re.search(r"maximum heap +64.0M  -Xmx\n", text)
    assert re.search(r"maximum metaspace +no limit  -XX:MaxMetaspaceSize\n", text)


def test_large_pages_are_those_of_the_log(lab):
    jvm = lab.jvm(flags=["-XX:+UseTransparentHugePages", "-Xlog:pagesize:stderr"])
    logged = re.search(r"Heap: .* page_size=(\d+)M", jvm.stderr) or missing("huge pages")
    assert sizes(info(lab, jvm))["large page"] == int(logged[1]) * M


def test_it_lists_features_and_attaches_nothing(lab, jvm):
    calls = lab.directory / "calls"
    code, safepoints = jvm.libjvm_code(), len(jvm.safepoints())
    record = info(lab, jvm, prefix=[program("strace"), "-f", "-o", calls])
    made = calls.read_text()

    assert {"pauses", "jit", "stacks"} <= set(sources(record))
    assert not set(sources(record)) & set(unavailable(record))
    assert f'execve("{GCTRACE}"' in made and '"mem", O_RDONLY' in made
    touching = r" (perf_event_open|ptrace|\w*kill|process_vm_writev|connect)\(|O_RDWR|O_WRONLY"
    assert not re.search(touching, made)
    assert not re.search(r"bpf\(BPF_(LINK_CREATE|RAW_TRACEPOINT_OPEN|PROG_ATTACH).* = \d", made)
    assert jvm.libjvm_code() == code and len(jvm.safepoints()) == safepoints
    assert status_field(jvm.pid, "TracerPid") == ["0"]


@pytest.mark.parametrize(
    "prefix, cause",
    [
        (hiding(BTF.parent), "no BTF"),
        (without_capabilities("bpf", "perfmon", "sys_admin"), "CAP_BPF"),
    ],
    ids=["no-btf", "no-capabilities"],
)
def test_nothing_is_listed_where_nothing_loads(lab, jvm, prefix, cause):
    usual, refused = info(lab, jvm), info(lab, jvm, prefix)

    assert cause in lab.run("-p", jvm.pid, prefix=prefix, status=1).stderr
    assert not refused.get("sources")
    assert all(cause in unavailable(refused)[feature] for feature in sources(usual))
    assert refused["sizes"] == usual["sizes"] and refused.get("limits") == usual.get("limits")


def without_type(lab, name):
    """A prefix under which the kernel seems to lack a type or a field."""
    types = lab.directory / "btf"
    types.write_bytes(BTF.read_bytes().replace(name + b"\0", name.upper() + b"\0"))
    return after_mounts(["mount", "--bind", types, BTF])


def test_a_kernel_that_refuses_one_usual_program_gets_the_portable_ones(lab, jvm):
    usual, other = info(lab, jvm), info(lab, jvm, without_type(lab, b"trace_sched_switch"))

    assert sources(other) == sources(usual)
    assert set(unavailable(other)) - set(unavailable(usual)) == {"why.kernel_stack"}


def test_only_the_feature_that_does_not_load_is_left_out(lab, jvm):
    prefix = without_type(lab, b"prev_sum_exec_runtime")
    usual, refused = info(lab, jvm), info(lab, jvm, prefix)
    tracer = lab.trace(jvm, prefix=prefix)
    jvm.send("gc")
    tracer.stop()

    assert set(sources(usual)) - set(sources(refused)) == {"why", "last_thread"}
    reason = unavailable(refused)["why"]
    assert "refused the scheduler's programs" in reason
    assert unavailable(tracer.attach())["why"] == reason
    assert findings.unchecked(tracer.summary())["cpu_quota"] == reason
    assert tracer.pauses() and not any("why_ns" in pause for pause in tracer.pauses())


def test_the_tightest_cpu_limit_is_shown_with_its_cgroup(lab):
    parent = Cgroup(lab, "cpu")
    child = Cgroup(lab, "cpu", parent, name="a: b\x1b")
    jvm = lab.jvm(prefix=child.prefix)

    def limit():
        limits = info(lab, jvm)["limits"]
        return limits["cpu_cgroup"], limits["cpu_quota_us"], limits["cpu_period_us"]

    parent.limit_cpu(30_000, 50_000)
    assert limit() == (parent.name, 30_000, 50_000)
    child.limit_cpu(40_000)
    assert limit() == (child.name, 40_000, 100_000)
    text = lab.run("info", "-p", jvm.pid, columns=UNWRAPPED).stdout
    assert rf"0.4 CPUs (40000us every 100000us), set by cgroup {parent.name}/a: b\x1b" in text


def test_the_tightest_memory_limit_is_shown_with_its_cgroup(lab):
    parent = Cgroup(lab, "memory")
    child = Cgroup(lab, "memory", parent)
    jvm = lab.jvm(prefix=child.prefix)

    def limit():
        limits = info(lab, jvm)["limits"]
        return limits["memory_cgroup"], limits["memory_bytes"]

    parent.limit_memory(400 * M)
    child.limit_memory(500 * M)
    assert limit() == (parent.name, 400 * M)
    child.limit_memory(300 * M)
    assert limit() == (child.name, 300 * M)


def test_v2_limits_are_read_on_a_host_whose_controllers_are_v1(lab):
    """In a mount namespace of gctrace's own, plain files stand in for those that v2 would have."""
    parent = Cgroup(lab, UNIFIED)
    child = Cgroup(lab, UNIFIED, parent, name="child")
    jvm = lab.jvm(prefix=child.prefix)
    files = lab.directory / "files"
    (files / "child").mkdir(parents=True)
    for name, text in {
        "cgroup": f"0::{child.name}",
        "cpu.max": "25000 50000",
        "memory.max": "max",
        "child/cpu.max": "max 100000",
        "child/memory.max": 200 * M,
    }.items():
        (files / name).write_text(f"{text}\n")
    script = 'mount -B "$0" "$1"; mount -B "$0/cgroup" "/proc/$2/cgroup"; shift 2; exec "$@"'
    prefix = ["unshare", "--mount", "sh", "-ec", script, files, parent.path, jvm.pid]
    assert info(lab, jvm, prefix)["limits"] == {
        **{"cpu_cgroup": parent.name, "cpu_quota_us": 25_000, "cpu_period_us": 50_000},
        **{"memory_cgroup": child.name, "memory_bytes": 200 * M},
    }
