"""What an incident is made of, and how one is played and traced."""

import dataclasses
import re
import time
from collections.abc import Callable, Sequence

from .. import findings, jdks
from ..jvm import Jvm
from ..lab import Lab
from ..process import Process, Word, Words
from ..tracer import Record, Tracer

# Long enough for a rate and for some old collections. No check depends on it being accurate.
SECONDS = 3.0


@dataclasses.dataclass
class Scene:
    """A process that is ready. `play` causes the trouble, and returns when that has lasted."""

    pid: int
    play: Callable[[], object]
    names: Sequence[Word] = ()  # that the finding must have, and that only this run knows


# The words of the remedy that are being applied; empty for the incident itself.
Fix = Sequence[str]
Stage = Callable[[Lab, Fix], Scene]


@dataclasses.dataclass(frozen=True)
class Incident:
    finding: str
    name: str
    stage: Stage
    says: Sequence[str] = ()  # parts of the finding's text
    fix: str | None = None  # a pattern for the words of the remedy that `stage` can apply
    options: Words = ()  # of gctrace

    def __str__(self) -> str:
        return f"{self.finding}-{self.name}"

    def fix_in(self, finding: Record) -> Fix:
        return re.findall(self.fix, finding["remedy"]) if self.fix else []


@dataclasses.dataclass
class Outcome:
    tracer: Tracer
    names: list[str]

    @property
    def summary(self) -> Record:
        return self.tracer.summary()

    @property
    def first(self) -> str | None:
        """The id of the first finding, if that is a warning or critical."""
        return next(iter(findings.warnings(self.summary)), None)


def observe(stage: Stage, fix: Fix = (), options: Words = ()) -> Outcome:
    """Nothing of the scene is left running afterwards."""
    with Lab() as lab:
        scene = stage(lab, fix)
        tracer = lab.trace(scene.pid, *options)
        scene.play()
        if tracer.running:
            tracer.stop()
    return Outcome(tracer, [str(name) for name in scene.names])


def running(process: Process, seconds: float = SECONDS) -> Callable[[], None]:
    """For the programs that begin at their first line of input."""

    def play() -> None:
        process.write_line("go")
        time.sleep(seconds)

    return play


def incident_jvm(
    lab: Lab, major: int, collector: str, flags: Words, behaviours: str, prefix: Words = ()
) -> Jvm:
    """Incident.java, which lists the behaviours."""
    return lab.jvm(
        jdks.by_major(major),
        collector,
        workload="Incident",
        arguments=behaviours.split(),
        flags=flags,
        prefix=prefix,
    )


def java(
    major: int, collector: str, flags: str, behaviours: str, seconds: float = SECONDS
) -> Stage:
    """The fix is further flags, which override the others."""

    def stage(lab: Lab, fix: Fix) -> Scene:
        jvm = incident_jvm(lab, major, collector, [*flags.split(), *fix], behaviours)
        return Scene(jvm.pid, running(jvm, seconds))

    return stage


def either(incident: Stage, fixed: Stage) -> Stage:
    """For a remedy that changes the program, and not its flags."""
    return lambda lab, fix: (fixed if fix else incident)(lab, ())
