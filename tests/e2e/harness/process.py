"""A child process whose output is collected as it comes, and ways to wait without sleeping."""

import contextlib
import os
import pty
import select
import signal
import subprocess
import tempfile
import threading
import time
import tty
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from .environment import CHILD_ENV, EMULATED

T = TypeVar("T")
Word = str | int | Path
Words = Sequence[Word]

# Only a failing test waits this long, so it can be generous to a loaded machine.
TIMEOUT_S = 300.0 if EMULATED else 60.0
# Emulated, each look costs so much that frequent ones would take the CPU from what they wait for.
POLL_S = 0.1 if EMULATED else 0.002
# What gctrace promises between a signal and its exit.
EXIT_LIMIT_S = 2.0


def wait_until(condition: Callable[[], T | None], what: str, timeout_s: float = TIMEOUT_S) -> T:
    """Polls until the condition gives a true value, and returns that."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s:g} s for {what}")
        time.sleep(POLL_S)
    return result


def status_field(pid: int, name: str) -> list[str]:
    """The words of one line of /proc/PID/status."""
    lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
    return next(line.split()[1:] for line in lines if line.startswith(f"{name}:"))


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def code_in_memory(pid: int, path_part: str) -> bytes:
    """A mapped file's instructions as they are now, with any breakpoints."""
    code = b""
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            addresses, permissions = line.split()[:2]
            if path_part in line and "x" in permissions:
                start, end = (int(address, 16) for address in addresses.split("-"))
                code += os.pread(memory.fileno(), end - start, start)
    return code


def family(pid: int) -> Iterator[int]:
    """A process and its descendants, parents first."""
    yield pid
    for entry in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if status_field(int(entry), "PPid") == [str(pid)]:
                yield from family(int(entry))


class Process:
    """A command in a process group of its own. `lines` grows as it writes to stdout."""

    def __init__(
        self, command: Words, *, env: Mapping[str, str] | None = None, terminal: bool = False
    ) -> None:
        self.command = [str(word) for word in command]
        self.lines: list[str] = []
        self._stderr = tempfile.TemporaryFile("a+b")
        self._stdout, write_end = pty.openpty() if terminal else os.pipe()
        if terminal:
            tty.setraw(write_end)
        self.popen = subprocess.Popen(
            self.command,
            env={**CHILD_ENV, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=write_end,
            stderr=self._stderr,
            bufsize=0,
            start_new_session=True,
        )
        os.close(write_end)
        self._hung_up = False
        self._may_read = threading.Event()
        self._may_read.set()
        self._reader = threading.Thread(target=self._read_stdout, daemon=True)
        self._reader.start()

    def _read_stdout(self) -> None:
        pending = b""
        # A terminal reports the end of its output as EIO.
        with contextlib.suppress(OSError):
            while self._may_read.wait() and not self._hung_up:
                if not select.select([self._stdout], [], [], 0.05)[0]:
                    continue
                if not (chunk := os.read(self._stdout, 1 << 16)):
                    break
                *complete, pending = (pending + chunk).split(b"\n")
                self.lines += [line.decode(errors="surrogateescape") for line in complete]
        if pending:
            self.lines.append(pending.decode(errors="surrogateescape"))
        os.close(self._stdout)

    @property
    def stdout(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    @property
    def stderr(self) -> str:
        descriptor = self._stderr.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    @property
    def running(self) -> bool:
        return self.popen.poll() is None

    def describe(self) -> str:
        """What to show when a test fails."""
        status = "running" if self.running else f"status {self.popen.returncode}"
        last_lines = "\n".join(line[:400] for line in self.lines[-8:])
        return f"$ {' '.join(self.command)}  ({status})\n{last_lines}\n{self.stderr[-1500:]}"

    def find_pid(self, matches: Callable[[int], bool]) -> int:
        """Finds the process that matters behind a prefix such as unshare or nsenter."""
        return self.wait_for(
            lambda: next((pid for pid in family(self.popen.pid) if matches(pid)), None),
            "the process to start",
        )

    def write_line(self, line: str) -> None:
        assert self.popen.stdin
        self.popen.stdin.write(f"{line}\n".encode())

    def wait_for(self, condition: Callable[[], T | None], what: str) -> T:
        """Like wait_until, but fails at once if the process's output ends first."""

        def check() -> T | None:
            ended = not self._reader.is_alive()
            result = condition()
            if ended and not result:
                raise AssertionError(f"ended before {what}:\n{self.describe()}")
            return result

        return wait_until(check, what)

    def wait_for_line(self, text: str, start: int = 0) -> str:
        """The first line of stdout, from index `start` on, that contains the text."""
        return self.wait_for(
            lambda: next((line for line in self.lines[start:] if text in line), None),
            f"a line with {text!r}",
        )

    def wait(self, status: int | None = 0) -> int:
        """Waits for the exit and the last output. Checks the status, unless that is None."""
        wait_until(lambda: not self.running, f"the exit of {self.command}")
        self._reader.join(TIMEOUT_S)
        if status is not None and self.popen.returncode != status:
            raise AssertionError(f"expected status {status}:\n{self.describe()}")
        return self.popen.returncode

    def stop_reading(self) -> None:
        """Lets the pipe on stdout fill up."""
        self._may_read.clear()

    def resume_reading(self) -> None:
        self._may_read.set()

    def close_stdout(self) -> None:
        """Closes the reading end, as `head` does when it has seen enough."""
        self._hung_up = True
        self._may_read.set()
        self._reader.join()

    def close(self) -> None:
        """Kills what is left of the process group."""
        # Once the leader is reaped and its output has ended, the id may be someone else's.
        if self.running or self._reader.is_alive():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()
        self.close_stdout()
        assert self.popen.stdin
        self.popen.stdin.close()
        self._stderr.close()
