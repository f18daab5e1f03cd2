"""Finds the probes that a tracer has in a library, by asking the kernel, and counts their hits."""

import dataclasses
import re
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from harness import bpf

from . import bpf_time
from .contenders import holding

# What x86-64 Linux emulates: a nop, a push of a register, and a relative jump or call. It runs
# any other instruction in a single step, which takes a second trap.
_EMULATED = re.compile(r"((cs|data16) )*nop|xchg %ax,%ax|push %|(j[a-z]+|call) [0-9a-f]")


@dataclasses.dataclass(frozen=True)
class Site:
    program_id: int
    file_offset: int
    function: str
    instruction: str

    @property
    def is_emulated(self) -> bool:
        return bool(_EMULATED.match(self.instruction))


def _objdump(library: Path, *options: str) -> str:
    return subprocess.check_output(["objdump", *options, library], text=True)


def _address(library: Path, file_offset: int) -> int:
    segments = re.findall(r"LOAD off +(\w+) vaddr (\w+)", _objdump(library, "--private-headers"))
    start, address = max((int(o, 16), int(a, 16)) for o, a in segments if int(o, 16) <= file_offset)
    return address + file_offset - start


def _site(library: Path, program_id: int, file_offset: int) -> Site:
    address = _address(library, file_offset)
    listing = _objdump(
        library,
        *("--disassemble", "--demangle", "--no-show-raw-insn"),
        *(f"--start-address={address}", f"--stop-address={address + 16}"),
    )
    match = re.search(r"^\w+ <(.*)>:\n +\w+:\t(.*)", listing, re.MULTILINE)
    assert match, listing
    function = re.sub(r"\(.*\)( const)?", "", match[1])
    return Site(program_id, file_offset, function, " ".join(match[2].partition("<")[0].split()))


def find(tracer_pid: int, library: Path) -> list[Site]:
    """The tracer must use perf events, which every kernel can describe, and probe no other file."""
    probes = [event for event in bpf.perf_events(tracer_pid) if event["fd_type"] == "uprobe"]
    return [_site(library, probe["prog_id"], probe["offset"]) for probe in probes]


def count_hits(
    pid: int, library: Path, sites: Sequence[Site], work: Callable[[], object]
) -> dict[Site, int]:
    """The kernel counts by program, and a tracer's may serve many sites. So each gets its own."""
    offsets = {str(site.file_offset) for site in sites}
    counters = holding("counters", "probes", "{pid}", str(library), *offsets)
    with counters.attached(pid) as holder, bpf_time.TIMING.attached(0):
        assert holder
        work()
        runs = bpf_time.runs(holder.pid)
        hits = {e["offset"]: runs[e["prog_id"]].count for e in bpf.perf_events(holder.pid)}
    return {site: hits[site.file_offset] for site in sites}
