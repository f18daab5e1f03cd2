"""The JVMTI agent, and what it leaves in a JVM."""

from pathlib import Path

from . import elf, jdks
from .environment import BUILD, FULL_MATRIX
from .process import Process

AGENT = BUILD / "libgctrace-jvmti.so"

# Attaching and walking the heap changed after JDK 8 and after 17.
CASES = [
    case
    for case in jdks.matrix(["G1", "ZGC", "Shenandoah"] if FULL_MATRIX else ["G1", "ZGC"])
    if FULL_MATRIX or case.major not in (11, 21)
]


def bare_copy(jdk: jdks.Jdk, home: Path) -> jdks.Jdk:
    """A JDK whose libjvm has neither symbols nor USDT notes."""
    copy = jdk.stripped_copy(home)
    elf.objcopy("--remove-section=.note.stapsdt", copy.libjvm)
    return copy


def loaded_agents(pid: int) -> set[str]:
    """The paths of the copies that a process has mapped, as /proc shows them."""
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return {line.split(maxsplit=5)[5] for line in lines if AGENT.name in line}


def assert_untouched(process: Process, pid: int) -> None:
    """It is alive, has no agent, and was sent no SIGQUIT that it answered."""
    assert process.running
    assert not loaded_agents(pid)
    assert "Full thread dump" not in process.stdout + process.stderr
