"""Finds the installed JDKs, and says which of them are tested with which collector."""

import dataclasses
import functools
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from . import elf
from .environment import CHILD_ENV, FULL_MATRIX, JDK_DIRECTORIES, missing

MAJORS = (8, 11, 17, 21, 25, 26, 27)

# By the names that gctrace prints. The last two began as experimental.
COLLECTOR_FLAGS = {
    "Serial": ["-XX:+UseSerialGC"],
    "Parallel": ["-XX:+UseParallelGC"],
    "G1": ["-XX:+UseG1GC"],
    "Shenandoah": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseShenandoahGC"],
    "ZGC": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC"],
}
COLLECTORS = tuple(COLLECTOR_FLAGS)
# Only JDK 8 and 11 have it, so a test asks for it by name.
COLLECTOR_FLAGS["CMS"] = ["-XX:+UseConcMarkSweepGC"]
# Those whose code changes the most from one release to the next.
CHANGING_COLLECTORS = ("G1", "Shenandoah", "ZGC")


@dataclasses.dataclass(frozen=True)
class Jdk:
    name: str
    home: Path
    libjvm: Path
    major: int
    java_version: str
    vm_version: str

    def __str__(self) -> str:
        return self.name

    def tool(self, name: str) -> Path:
        """The path of java, javac, jcmd, jfr and so on."""
        path = self.home / "bin" / name
        return path if path.exists() else missing(f"{name} in {self.home}")

    @property
    def has_usdt(self) -> bool:
        return elf.has_section(self.libjvm, ".note.stapsdt")

    @property
    def has_symbols(self) -> bool:
        return elf.has_section(self.libjvm, ".symtab")

    @property
    def from_sid(self) -> bool:
        """Whether .ci/install-sid-jdks put it there. It then runs on a C library of its own."""
        return (self.home / "libc").is_dir()

    def has_collector(self, collector: str) -> bool:
        return _java(self.home, *COLLECTOR_FLAGS[collector], "-Xmx64m").returncode == 0

    def copy(self, home: Path) -> "Jdk":
        """A JDK at another path whose libjvm may be altered. Most of it is symbolic links."""
        # The launcher and libjvm each find the JDK from their own real path.
        real_files = {self.home / "bin/java", self.libjvm}

        def mirror(source: Path, destination: Path) -> None:
            if source in real_files:
                shutil.copy(source, destination)
            elif any(source in path.parents for path in real_files):
                destination.mkdir(parents=True)
                for entry in source.iterdir():
                    mirror(entry, destination / entry.name)
            else:
                destination.symlink_to(source)

        mirror(self.home, home)
        return dataclasses.replace(
            self, home=home, libjvm=home / self.libjvm.relative_to(self.home)
        )

    def stripped_copy(self, home: Path, debug_file: Path | None = None) -> "Jdk":
        """A copy without symbols. They go to `debug_file` if one is named."""
        copy = self.copy(home)
        elf.renew_build_id(copy.libjvm)
        elf.strip(copy.libjvm, debug_file)
        return copy


@functools.cache
def _java(home: Path, *flags: str) -> "subprocess.CompletedProcess[str]":
    command = [str(home / "bin/java"), *flags, "-version"]
    return subprocess.run(command, env=CHILD_ENV, capture_output=True, text=True)


def _inspect(name: str, home: Path) -> Jdk | None:
    settings = _java(home, "-XshowSettings:properties").stderr
    properties = dict(re.findall(r"^ +(\S+) = (.*)$", settings, re.MULTILINE))
    libraries = Path(properties.get("sun.boot.library.path", os.devnull))
    libjvm = libraries / "server/libjvm.so"
    if "Server VM" not in properties.get("java.vm.name", "") or not libjvm.exists():
        return None
    major = int(properties["java.specification.version"].removeprefix("1."))
    name = f"jdk{name}" if name[0].isdigit() else name
    return Jdk(name, home, libjvm, major, properties["java.version"], properties["java.vm.version"])


@functools.cache
def installed() -> tuple[Jdk, ...]:
    """Every HotSpot JDK from 8 on, once each, oldest first."""
    names = {
        java.resolve().parents[1]: java.parents[1].resolve().name
        for directory in JDK_DIRECTORIES
        for java in sorted(directory.glob("*/bin/java"))
    }
    found = (_inspect(name, home) for home, name in names.items())
    return tuple(sorted((jdk for jdk in found if jdk and jdk.major >= 8), key=_age))


def _age(jdk: Jdk) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", jdk.java_version)]


def _last(candidates: Iterable[Jdk], description: str) -> Jdk:
    """The newest, but one from sid only for want of another: those change from day to day."""
    found = sorted(candidates, key=lambda jdk: not jdk.from_sid)
    directories = " or ".join(map(str, JDK_DIRECTORIES))
    return found[-1] if found else missing(f"{description} under {directories}")


def by_major(major: int) -> Jdk:
    return _last((jdk for jdk in installed() if jdk.major == major), f"JDK {major}")


@functools.cache
def newest() -> Jdk:
    """The default for tests: not from sid. Its pauses must equal its log's to the nanosecond."""
    return _last(
        (jdk for jdk in installed() if jdk.major >= 17 and jdk.has_symbols),
        "a JDK 17 or later with symbols",
    )


@functools.cache
def with_usdt() -> Jdk:
    return _last(
        (jdk for jdk in installed() if jdk.major >= 17 and jdk.has_symbols and jdk.has_usdt),
        "a JDK 17 or later with symbols and USDT notes",
    )


@dataclasses.dataclass(frozen=True)
class Case:
    """One cell of the matrix. Asking a missing JDK's cell for its `jdk` skips the test."""

    major: int
    collector: str
    found: Jdk | None = None

    def __str__(self) -> str:
        return f"{self.found or f'jdk{self.major}'}-{self.collector}"

    @property
    def jdk(self) -> Jdk:
        return self.found or by_major(self.major)


def matrix(
    collectors: Iterable[str] = COLLECTORS, *, since: int = 8, full: bool = FULL_MATRIX
) -> list[Case]:
    """Cases for `pytest.mark.parametrize("case", matrix(), ids=str)`.

    Each of the collectors on the default JDK and on the very latest, the changing ones on the rest
    of sid's, and one of them (G1 if it is listed) on every JDK from major version `since` on. The
    full matrix has each collector on each JDK that has it.
    """
    wanted = list(collectors)
    usual = "G1" if "G1" in wanted else wanted[0]
    present = [jdk for jdk in installed() if jdk.major >= since]
    absent = [m for m in MAJORS if m >= since and all(jdk.major != m for jdk in present)]
    with_all = present[-1:] + [jdk for jdk in present if not jdk.from_sid][-1:]

    def is_tested(jdk: Jdk, collector: str) -> bool:
        changing = jdk.from_sid and collector in CHANGING_COLLECTORS
        return full or jdk in with_all or collector == usual or changing

    return [Case(major, usual) for major in absent] + [
        Case(jdk.major, collector, jdk)
        for jdk in present
        for collector in wanted
        if is_tested(jdk, collector) and jdk.has_collector(collector)
    ]
