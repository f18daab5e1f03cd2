"""Makes a test's own process or file hang whoever reads it, as a dead disk or server would."""

import contextlib
import ctypes
import os
import re
import select
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .disk import Disk
from .environment import missing
from .lab import Lab
from .process import status_field, wait_until

OPEN = 0x10000
READ = 0x20000

_LIBC = ctypes.CDLL(None)
_CLASS_CONTENT, _CLOSE_ON_EXEC = 4, 1
_ADD, _REMOVE, _IGNORED = 1, 2, 0x60


class FileGuard:
    """A fanotify group that is asked to permit each OPEN or READ of a file, and never answers.

    Make it before the file is opened. It lets all through until `hang`, and again after `release`.
    """

    def __init__(self, lab: Lab, access: int, path: Path) -> None:
        descriptor = _LIBC.fanotify_init(_CLASS_CONTENT | _CLOSE_ON_EXEC, os.O_RDONLY)
        if descriptor < 0:
            missing("fanotify's permission events")
        self._group = lab.enter_context(os.fdopen(descriptor, "rb"))
        self._access, self._path = ctypes.c_uint64(access), bytes(path)
        self._mark(_ADD | _IGNORED)
        self._mark(_ADD)

    def _mark(self, flags: int) -> None:
        assert _LIBC.fanotify_mark(self._group.fileno(), flags, self._access, -1, self._path) == 0

    def hang(self) -> None:
        self._mark(_REMOVE | _IGNORED)

    def holds_someone(self) -> bool:
        return bool(select.select([self._group], [], [], 0)[0])

    def release(self) -> None:
        self._group.close()


@contextlib.contextmanager
def memory_locked(pid: int, disk: Disk) -> Iterator[None]:
    """Holds the lock on the address space of a process that has a file of the disk mapped shared.

    A write to that mapping waits for the frozen disk with the lock held for reading. A request to
    hold it for writing then keeps all new readers out.
    """
    maps = Path(f"/proc/{pid}/maps").read_text()
    number = os.stat(disk.device).st_rdev
    device = f"{os.major(number):02x}:{os.minor(number):02x}"
    shared = re.search(rf"^\w+-(\w+) rw-s \w+ {device} ", maps, re.MULTILINE)
    assert shared, maps
    last_byte = int(shared[1], 16) - 1
    write = ["dd", "if=/dev/zero", f"of=/proc/{pid}/mem", "bs=1", "count=1", f"seek={last_byte}"]
    commands = {
        "page_mkwrite": [*write, "conv=notrunc"],
        "clear_refs_write": ["sh", "-c", f"echo 5 > /proc/{pid}/clear_refs"],
    }
    with contextlib.ExitStack() as stack, disk.frozen():
        for function, command in commands.items():
            child = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            wait_until(lambda: _sleeps_in(child.pid, function), f"{command[0]} to wait")
        yield


def _sleeps_in(pid: int, function: str) -> bool:
    stack = Path(f"/proc/{pid}/stack").read_text()
    return function in stack and status_field(pid, "State")[0] == "D"
