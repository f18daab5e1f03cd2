"""A running JVM that logs its safepoints."""

import os
import signal
from collections.abc import Mapping
from pathlib import Path

from . import safepoints
from .environment import WORKLOADS
from .jdks import COLLECTOR_FLAGS, Jdk
from .process import Process, Word, Words, code_in_memory


def java_command(
    jdk: Jdk,
    collector: str = "G1",
    *,
    workload: str = "Driven",
    arguments: Words = (),
    flags: Words = (),
) -> list[Word]:
    """The command line for a class of tests/workloads. `flags` override the defaults here."""
    return [
        jdk.home / "bin/java",
        "-Xmx64m",
        # A killed JVM would leave its counters' file behind in /tmp.
        "-XX:+PerfDisableSharedMem",
        *COLLECTOR_FLAGS[collector],
        *safepoints.log_flags(jdk.major),
        *("-cp", WORKLOADS),
        *flags,
        workload,
        *arguments,
    ]


def _maps_libjvm(pid: int) -> bool:
    return b"/libjvm.so" in Path(f"/proc/{pid}/maps").read_bytes()


class Jvm(Process):
    """The workload prints "ready" once it runs, and answers each command with "ok ...".

    `pid` is the JVM's own, as the test sees it, whatever prefix started it.
    """

    def __init__(
        self, jdk: Jdk, collector: str, command: Words, env: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(command, env=env)
        self.jdk = jdk
        self.collector = collector
        # Decided now, since a test may alter the file afterwards.
        self.has_symbols = jdk.has_symbols
        self.pid = self.popen.pid
        self._answer_from = 0

    def wait_until_ready(self) -> None:
        self.wait_for_line("ready")
        self.pid = self.find_pid(_maps_libjvm)

    def begin(self, command: str) -> None:
        """Sends a command without waiting for it; finish() does that."""
        self._answer_from = len(self.lines)
        self.write_line(command)

    def finish(self) -> str:
        """Waits for the command to be done, and returns what follows "ok" in the answer."""
        answer = self.wait_for(
            lambda: next((s for s in self.lines[self._answer_from:] if s.startswith("ok")), None),
            "the workload's answer",
        )
        return answer.removeprefix("ok").strip()

    def send(self, *commands: str) -> str:
        """Runs the commands in turn, and returns the last answer."""
        answer = ""
        for command in commands:
            self.begin(command)
            answer = self.finish()
        return answer

    def exit(self) -> None:
        self.write_line("exit")
        self.wait(status=None)
        # Traced or not, JDK 8 aborts if a concurrent GC thread logs while the log is being closed.
        logged_too_late = self.jdk.major == 8 and "pure virtual method called" in self.stderr
        self.wait(status=-signal.SIGABRT if logged_too_late else 0)

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        self.wait(status=None)

    def safepoints(self) -> list[safepoints.Safepoint]:
        """All that it has logged so far. The log itself is `stderr`."""
        return safepoints.parse(self.stderr)

    def libjvm_code(self) -> bytes:
        return code_in_memory(self.pid, "/libjvm.so")
