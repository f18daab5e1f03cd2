"""Holds a JVM inside a pause for as long as a test likes."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .jvm import Jvm
from .lab import Lab


class BlockedLog:
    """A GC log on a FIFO. HotSpot writes it inside the pause, so a full FIFO prolongs the pause.

    Start the JVM, of JDK 11 or later, with `flags`.
    """

    def __init__(self, lab: Lab, tags: str = "gc") -> None:
        self.path = Path(tempfile.mkdtemp(dir=lab.directory)) / "gc.log"
        self.flags = [f"-Xlog:{tags}:file={self.path}::filecount=0"]
        os.mkfifo(self.path)
        self._fifo = os.open(self.path, os.O_RDWR | os.O_NONBLOCK)
        lab.callback(os.close, self._fifo)

    @contextlib.contextmanager
    def holding_a_pause(self, jvm: Jvm) -> Iterator[None]:
        """A System.gc() pause begins before the block is entered, and ends as it is left."""
        self._drain()
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(self._fifo, bytes(4096))
        jvm.begin("gc")
        jvm.wait_for(lambda: self._is_blocking(jvm.pid), "the JVM to block on its log")
        yield
        self._drain()
        jvm.finish()

    def _drain(self) -> None:
        with contextlib.suppress(BlockingIOError):
            while True:
                os.read(self._fifo, 1 << 16)

    def _is_blocking(self, pid: int) -> bool:
        """Whether a thread sleeps in a system call whose first argument is the FIFO."""
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(OSError, IndexError):
                descriptor = int((thread / "syscall").read_text().split()[1], 16)
                if self.path.samefile(f"/proc/{pid}/fd/{descriptor}"):
                    return True
        return False
