"""A command in a pseudo-terminal of its own, and an emulator that shows what a user would see."""

import contextlib
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import pyte  # type: ignore[import]

from .environment import CHILD_ENV
from .lab import Lab
from .process import Word, family, wait_until

T = TypeVar("T")

UP, DOWN, RIGHT, LEFT, HOME, END = (f"\x1bO{letter}" for letter in "ABCDHF")
ENTER, ESCAPE, CTRL_C, CTRL_S, CTRL_Z = "\r", "\x1b", "\x03", "\x13", "\x1a"

TERM = "xterm-256color"
_SWITCHES = re.compile(rb"\x1b\[\?1049([hl])")


def _spelt_out(output: bytes) -> bytes:
    """pyte lacks xterm's sequences that repeat a character, or scroll by several lines."""
    steps = {b"S": b"\x1bD", b"T": b"\x1bM"}
    output = re.sub(rb"(.)\x1b\[(\d+)b", lambda match: match[1] * (int(match[2]) + 1), output)
    return re.sub(rb"\x1b\[(\d+)([ST])", lambda match: steps[match[2]] * int(match[1]), output)


class Terminal:
    """The terminal is read only while a method waits, so at other times it is frozen.

    `pid` leads the terminal's session. `output` is all that has been read.
    """

    def __init__(
        self,
        lab: Lab,
        *command: Word,
        columns: int = 120,
        lines: int = 24,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self._master, self._slave = pty.openpty()
        self._normal = self.screen = pyte.Screen(columns, lines)
        self._alternate = pyte.Screen(columns, lines)
        self._streams = [pyte.ByteStream(self._normal), pyte.ByteStream(self._alternate)]
        self.output = b""
        self.resize(columns, lines)
        self.first_modes = self.modes
        self.popen = subprocess.Popen(
            # As a new terminal has them, although the tests may run under nohup.
            ["env", "--default-signal", "setsid", "--ctty", *map(str, command)],
            env={**CHILD_ENV, "TERM": TERM, "LC_ALL": "C.UTF-8", **(env or {})},
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            cwd=lab.directory,
        )
        self.pid = self.popen.pid
        lab.callback(self._close)

    def _close(self) -> None:
        for pid in list(family(self.pid)) if self.popen.poll() is None else []:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.popen.wait()
        self.hang_up()
        os.close(self._slave)

    def hang_up(self) -> None:
        if self._master >= 0:
            os.close(self._master)
        self._master = -1

    @property
    def modes(self) -> list[Any]:
        return termios.tcgetattr(self._slave)

    @property
    def is_alternate(self) -> bool:
        return self.screen is self._alternate

    @property
    def is_restored(self) -> bool:
        hides_cursor = self.output.rfind(b"\x1b[?25l") > self.output.rfind(b"\x1b[?25h")
        is_changed = self.is_alternate or hides_cursor or self.sends_arrows
        return self.modes == self.first_modes and not is_changed

    @property
    def sends_arrows(self) -> bool:
        """Whether a real terminal would now send UP, DOWN and so on as they are defined here."""
        return self.output.rfind(b"\x1b[?1h") > self.output.rfind(b"\x1b[?1l")

    def resize(self, columns: int, lines: int) -> None:
        self._normal.resize(lines, columns)
        self._alternate.resize(lines, columns)
        fcntl.ioctl(self._slave, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def press(self, *keys: str) -> None:
        os.write(self._master, "".join(keys).encode())

    def fill(self) -> None:
        """Leaves no room for more output, as if nobody had read it for a long time."""
        descriptor = os.open(os.ttyname(self._slave), os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
        while select.select([], [descriptor], [], 0.05)[1]:
            with contextlib.suppress(BlockingIOError):
                os.write(descriptor, b"\0" * 256)
        os.close(descriptor)

    def read(self) -> list[str]:
        """Takes in what has been written, up to a gap, and returns the lines on the screen."""
        new = b""
        while self._master >= 0 and select.select([self._master], [], [], 0.02)[0]:
            new += os.read(self._master, 1 << 16)
        self.output += new
        for index, part in enumerate(_SWITCHES.split(new)):
            if index % 2:
                self.screen = self._alternate if part == b"h" else self._normal
            else:
                self._streams[self.is_alternate].feed(_spelt_out(part))
        cells = self.screen.buffer
        return [
            "".join(cells[y][x].data for x in range(self.screen.columns)).rstrip()
            for y in range(self.screen.lines)
        ]

    def wait_for(self, condition: Callable[[list[str]], T | None], what: str) -> T:
        try:
            return wait_until(lambda: condition(self.read()), what, timeout_s=30)
        except TimeoutError as error:
            raise AssertionError("\n".join([str(error), *self.read()])) from None

    def wait_for_text(self, pattern: str) -> "re.Match[str]":
        """^ and $ match at each line."""
        return self.wait_for(lambda lines: re.search(pattern, "\n".join(lines), re.M), pattern)

    def wait(self) -> int:
        """For the exit, and returns its status."""
        self.wait_for(lambda _: self.popen.poll() is not None, "the exit")
        self.read()
        return self.popen.returncode
