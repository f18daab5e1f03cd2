"""Starts processes for one test or benchmark, and removes all trace of them afterwards."""

import contextlib
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from . import jdks
from .environment import GCTRACE
from .jvm import Jvm, java_command
from .process import Process, Word, Words
from .text import window
from .tracer import Tracer

P = TypeVar("P", bound=Process)
Target = Jvm | int
Env = Mapping[str, str] | None


class Lab(contextlib.ExitStack):
    """An ExitStack, so `callback` and `enter_context` add further things to undo.

    `directory` is a scratch directory that every user can read. A `prefix` is a command that runs
    the rest of the command line, such as taskset or one from the namespaces module.
    """

    def __init__(self) -> None:
        super().__init__()
        self.directory = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="gctrace-")))
        self.directory.chmod(0o755)

    def own(self, process: P) -> P:
        """Has the process killed at the end."""
        self.callback(process.close)
        return process

    def start(self, *command: Word, env: Env = None) -> Process:
        """Starts any program."""
        return self.own(Process(command, env=env))

    def jvm(
        self,
        jdk: jdks.Jdk | None = None,
        collector: str = "G1",
        *,
        workload: str = "Driven",
        arguments: Words = (),
        flags: Words = (),
        prefix: Words = (),
        env: Env = None,
    ) -> Jvm:
        """Starts a class of tests/workloads, by default on the newest JDK, and waits for it."""
        jdk = jdk or jdks.newest()
        command = java_command(jdk, collector, workload=workload, arguments=arguments, flags=flags)
        jvm = self.own(Jvm(jdk, collector, [*prefix, *command], env))
        jvm.wait_until_ready()
        return jvm

    def gctrace(
        self,
        *arguments: Word,
        watching: Sequence[Jvm] = (),
        prefix: Words = (),
        env: Env = None,
        terminal: bool = False,
        columns: int | None = None,
    ) -> Tracer:
        """Starts gctrace with just these arguments, and waits for nothing.

        `watching` names the JVMs whose logs its pauses will be compared with. With `columns`, its
        stdout is a terminal of that width, without colour.
        """
        if columns:
            prefix, terminal = [*window(columns), *prefix], True
        command = [*prefix, GCTRACE, *arguments]
        tracer = self.own(Tracer(command, watching, env=env, terminal=terminal))
        self.callback(tracer.check_sanitizers)
        return tracer

    def run(
        self,
        *arguments: Word,
        status: int | None = 0,
        prefix: Words = (),
        env: Env = None,
        columns: int | None = None,
    ) -> Tracer:
        """Runs gctrace to its end, and checks its exit status."""
        tracer = self.gctrace(*arguments, prefix=prefix, env=env, columns=columns)
        tracer.wait(status)
        return tracer

    def trace(
        self,
        target: Target | Sequence[Target],
        *arguments: Word,
        json: bool = True,
        prefix: Words = (),
        env: Env = None,
        terminal: bool = False,
        columns: int | None = None,
    ) -> Tracer:
        """Attaches gctrace to JVMs or pids, and waits until its probes are live."""
        targets = target if isinstance(target, Sequence) else [target]
        options: list[Word] = ["--json"] if json else []
        for each in targets:
            options += ["-p", each.pid if isinstance(each, Jvm) else each]
        jvms = [each for each in targets if isinstance(each, Jvm)]
        tracer = self.gctrace(
            *options,
            *arguments,
            watching=jvms,
            prefix=prefix,
            env=env,
            terminal=terminal,
            columns=columns,
        )
        tracer.wait_until_attached(len(targets))
        return tracer
