"""The other ways to watch a JVM's pauses: a bpftrace script, and the JVM's own log and recorder."""

import contextlib
import dataclasses
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import jdks
from harness.environment import CHILD_ENV

from .contenders import DEFAULT, JAVAGC, NO_WHY, PAUSES_ONLY, Attached, Contender

_SCRIPT = """
usdt:LIBJVM:hs_private:safepoint__begin { @begin = nsecs; }
usdt:LIBJVM:hs_private:safepoint__end /@begin/ {
    $ns = nsecs - @begin; @ns = hist($ns); printf("%d\\n", $ns);
}
interval:ms:20 /!@said/ { @said = 1; printf("live\\n"); }
"""


def _jcmd(pid: int, command: str) -> None:
    subprocess.run(
        [jdks.with_usdt().tool("jcmd"), str(pid), *command.split()],
        env=CHILD_ENV,
        check=True,
        capture_output=True,
    )


@dataclasses.dataclass(frozen=True)
class InsideTheJvm(Contender):
    """`command` holds the jcmd commands that start and stop it. "{file}" is where it writes."""

    writes_at_the_end: bool = False

    @contextlib.contextmanager
    def attached(self, pid: int) -> Iterator[Attached | None]:
        with tempfile.TemporaryDirectory() as directory:
            output = Path(directory, "output")
            start, stop = (command.replace("{file}", str(output)) for command in self.command)
            _jcmd(pid, start)
            yield None if self.writes_at_the_end else Attached(pid, output)
            _jcmd(pid, stop)
            assert output.stat().st_size, f"{self.name} wrote nothing"


XLOG = InsideTheJvm(
    "-Xlog:gc* to a file",
    (
        "VM.log output={file} output_options=filecount=0 what=gc*",
        "VM.log output={file} what=all=off",
    ),
)
JFR = InsideTheJvm(
    "JFR",
    ("JFR.start name=bench filename={file}", "JFR.stop name=bench"),
    writes_at_the_end=True,
)


def bpftrace() -> Contender:
    script = _SCRIPT.replace("LIBJVM", str(jdks.with_usdt().libjvm))
    return Contender("bpftrace", ("bpftrace", "-p", "{pid}", "-e", script), ready="live")


def everyone() -> list[Contender]:
    return [DEFAULT, NO_WHY, PAUSES_ONLY, JAVAGC, bpftrace(), XLOG, JFR]
