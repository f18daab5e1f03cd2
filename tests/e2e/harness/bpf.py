"""Looks at the BPF objects that one process holds, without that process's help."""

import contextlib
import ctypes
import json
import mmap
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .environment import program

_SYS_PIDFD_GETFD = 438  # on every architecture


def _bpftool(*arguments: str | int) -> Any:
    command = [program("bpftool"), "--json", *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def descriptors(pid: int, having: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each descriptor whose fdinfo has the field, such as "map_id", with all of its fields."""
    for path in Path(f"/proc/{pid}/fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):
            lines = (line.partition(":") for line in path.read_text().splitlines())
            fields = {name: value.strip() for name, _, value in lines}
            if having in fields:
                yield int(path.name), fields


class Map:
    def __init__(self, pid: int, descriptor: int, map_id: int) -> None:
        description = _bpftool("map", "show", "id", map_id)
        self.id = map_id
        self.name: str = description.get("name", "")
        self.type: str = description["type"]
        self.max_entries: int = description["max_entries"]
        self.memory_bytes: int = description["bytes_memlock"]
        self._pid = pid
        self._descriptor = descriptor

    def dump(self) -> list[dict[str, Any]]:
        """The entries, each with a `key` and a `value` laid out by the map's BTF."""
        return [entry["formatted"] for entry in _bpftool("map", "dump", "id", self.id)]

    def bytes_produced(self) -> int:
        """How much has ever been put into this ring buffer."""
        with contextlib.ExitStack() as stack:
            pidfd = os.pidfd_open(self._pid)
            stack.callback(os.close, pidfd)
            libc = ctypes.CDLL(None, use_errno=True)
            ring = libc.syscall(_SYS_PIDFD_GETFD, pidfd, self._descriptor, 0)
            if ring < 0:
                raise OSError(ctypes.get_errno(), "pidfd_getfd")
            stack.callback(os.close, ring)
            # The first page holds the consumer's position, the second the producer's.
            with mmap.mmap(ring, mmap.PAGESIZE, prot=mmap.PROT_READ, offset=mmap.PAGESIZE) as page:
                position = page[:8]
        return int.from_bytes(position, sys.byteorder)


def maps(pid: int) -> list[Map]:
    by_id = {int(fields["map_id"]): number for number, fields in descriptors(pid, "map_id")}
    return [Map(pid, descriptor, map_id) for map_id, descriptor in by_id.items()]


def find_map(pid: int, name: str) -> Map:
    """The process's only map of that name."""
    (found,) = (each for each in maps(pid) if each.name == name)
    return found


def perf_events(pid: int) -> list[dict[str, Any]]:
    """The tracepoints and perf-event uprobes that the process has programs on."""
    return [event for event in _bpftool("perf", "show") if event["pid"] == pid]


def link_types(pid: int) -> set[str]:
    return {fields["link_type"] for _, fields in descriptors(pid, "link_type")}
