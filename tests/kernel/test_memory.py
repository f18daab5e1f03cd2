"""Swap and huge pages are settings of the whole machine, so they are tested in the guest."""

import subprocess
from pathlib import Path

import pytest
from guest import KERNEL
from harness import findings, runtimes
from harness.cgroups import Cgroup
from harness.environment import program

pytestmark = pytest.mark.skipif(KERNEL == "6.12", reason="the other two have both BPF objects")

# Takes nearly all free memory and gives back every other 64 KiB, which leaves no huge page free.
FRAGMENTER = """
import mmap, re
free = int(re.search(r"MemFree: +(\\d+)", open("/proc/meminfo").read())[1]) << 10
size = (free - (60 << 20)) >> 20 << 20
memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_POPULATE)
for at in range(0, size, 128 << 10):
    memory.madvise(mmap.MADV_DONTNEED, at, 64 << 10)
print("ready", flush=True)
input()
"""
# Its finalizer runs inside the collection, and touches fresh huge pages as a copying one would.
TOUCHER = """
import gc, mmap
class Toucher:
    def __del__(self):
        for _ in range(3):
            with mmap.mmap(-1, 200 << 20, mmap.MAP_PRIVATE) as memory:
                memory.madvise(mmap.MADV_HUGEPAGE)
                memory[:: 2 << 20] = bytes(100)
print("ready", flush=True)
input()
cycle = [Toucher()]
cycle.append(cycle)
del cycle
gc.collect()
"""


def start_python(lab, script):
    process = lab.start("/usr/bin/python3", "-I", "-c", script)
    process.wait_for_line("ready")
    return process


def vmstat(name):
    return int(dict(map(str.split, Path("/proc/vmstat").read_text().splitlines()))[name])


def test_a_heap_that_comes_back_from_swap(lab):
    for device in ("/dev/ram0", "/dev/ram1", "/dev/ram2", "/dev/ram3"):
        subprocess.run([program("mkswap"), "--quiet", device], check=True)
        subprocess.run([program("swapon"), device], check=True)
        lab.callback(subprocess.run, [program("swapoff"), device], check=True)
    group = Cgroup(lab, "memory")
    python = runtimes.start(lab, [*group.prefix, *runtimes.python()])
    python.send("keep 400000")
    tracer = lab.trace(python.popen.pid)
    group.limit_memory(16 << 20)
    before = vmstat("pswpin")
    python.send("collect 1")
    tracer.stop()

    summary = tracer.summary()
    assert findings.warnings(summary)[0] == "memory_limit", summary
    assert vmstat("pswpin") - before >= summary["major_faults"] / 2 > 100
    text = findings.words(summary["findings"][0])
    assert "come back from swap" in text and f"cgroup {group.name}" in text


@pytest.mark.skipif(KERNEL == "5.10", reason="there the faults do not always have to compact")
def test_compaction_for_huge_pages(lab):
    for name in ("enabled", "defrag"):
        Path("/sys/kernel/mm/transparent_hugepage", name).write_text("madvise")
    python = start_python(lab, TOUCHER)
    tracer = lab.trace(python.popen.pid)
    start_python(lab, FRAGMENTER)
    before = vmstat("compact_stall")
    python.write_line("go")
    tracer.wait()

    summary = tracer.summary()
    assert vmstat("compact_stall") > before
    assert findings.warnings(summary)[0] == "first_touch", summary
    assert "Compaction for transparent huge pages took" in summary["findings"][0]["evidence"]
    assert summary["kernel_ns"].get("other", 0) < summary["kernel_ns"]["first_touch"]
