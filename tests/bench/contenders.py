"""The tracers that are compared. A new one is a row here."""

import contextlib
import dataclasses
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import BUILD, GCTRACE, wait_until
from harness.environment import CHILD_ENV, program
from harness.process import TIMEOUT_S


@dataclasses.dataclass(frozen=True)
class Attached:
    pid: int
    output: Path

    def line_count(self) -> int:
        return self.output.read_bytes().count(b"\n")


@dataclasses.dataclass(frozen=True)
class Contender:
    name: str
    command: tuple[str, ...] = ()  # "{pid}" stands for the target
    ready: str = ""  # what it prints once its probes are live

    @contextlib.contextmanager
    def attached(self, pid: int) -> Iterator[Attached | None]:
        """Traces the process during the block. Gives None if there is no command to run.

        The output goes to a file, so that no reader competes with the target for a CPU.
        """
        if not self.command:
            yield None
            return
        arguments = [word.replace("{pid}", str(pid)) for word in self.command[1:]]
        # Without stdbuf, a peer's `ready` would stay in its stdio buffer.
        command = ["stdbuf", "-oL", program(self.command[0]), *arguments]
        with (
            tempfile.NamedTemporaryFile() as file,
            subprocess.Popen(command, env=CHILD_ENV, stdout=file, stderr=file) as process,
        ):
            output = Path(file.name)
            try:
                wait_until(
                    lambda: self.ready in output.read_text() or process.poll() is not None,
                    f"{self.name} to attach",
                )
                if process.returncode is not None:
                    raise RuntimeError(f"{self.name} failed: {output.read_text()}")
                yield Attached(process.pid, output)
                process.terminate()
                process.wait(TIMEOUT_S)
            finally:
                process.kill()


def gctrace(*options: str) -> Contender:
    name = " ".join(("gctrace", *options))
    return Contender(name, (str(GCTRACE), "-p", "{pid}", *options), ready="STOPPED")


def holding(name: str, *arguments: str) -> Contender:
    """hold.c has the arguments."""
    return Contender(name, (str(BUILD / "tests/bench/hold"), *arguments), ready="ready")


UNTRACED = Contender("no tracer")
UNTRACED_AGAIN = Contender("no tracer, again")
DEFAULT = gctrace()
NO_WHY = gctrace("--no-why")
PAUSES_ONLY = gctrace("--pauses-only")
PORTABLE = Contender("portable", ("env", "GCTRACE_BPF=portable", *DEFAULT.command), DEFAULT.ready)
JAVAGC = Contender("javagc -t 0", ("javagc", "-p", "{pid}", "-t", "0"), ready="GC TIME")
# The least that any tracer pays for following threads through the scheduler.
EMPTY_HOOKS = holding("empty hooks", "hooks", "sched_switch", "sched_waking")
