"""The kernel's statistics of how often, and for how long, a process's BPF programs have run."""

import dataclasses

from harness import bpf

from .contenders import holding

# The kernel keeps the statistics only while this is attached. Its two clock readings are in them.
TIMING = holding("BPF statistics", "stats")

_PROGRAM_TYPE_OF_UPROBES = "2"


@dataclasses.dataclass(frozen=True)
class Runs:
    count: int
    ns: int
    is_probe: bool


def runs(pid: int) -> dict[int, Runs]:
    """The totals so far, by the program's id."""
    return {
        int(fields["prog_id"]): Runs(
            int(fields["run_cnt"]),
            int(fields["run_time_ns"]),
            fields["prog_type"] == _PROGRAM_TYPE_OF_UPROBES,
        )
        for _, fields in bpf.descriptors(pid, "run_time_ns")
    }


def runs_since(before: dict[int, Runs], pid: int) -> dict[int, Runs]:
    return {
        key: Runs(now.count - before[key].count, now.ns - before[key].ns, now.is_probe)
        for key, now in runs(pid).items()
    }
