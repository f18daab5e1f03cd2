"""Other people's programs, doing their ordinary work with room to do it in."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path

from . import dotnet, jdks
from .environment import missing, program
from .lab import Lab
from .process import Word, Words
from .tomcat import Tomcat
from .tracer import Record

JARS = Path("/usr/share/java")
HEAP = ["-Xmx192m"]
BROWSING_SECONDS = 6

H2_SCRIPT = """
CREATE TABLE orders(id INT PRIMARY KEY, customer INT, note VARCHAR(80));
CREATE INDEX ON orders(customer);
INSERT INTO orders SELECT x, MOD(x * 7919, 5000), CONCAT('order ', x) FROM SYSTEM_RANGE(1, 30000);
"""
H2_QUERIES = """
SELECT COUNT(DISTINCT note) FROM orders WHERE note LIKE '%{0}%';
SELECT COUNT(*) FROM orders a JOIN orders b ON a.customer = b.customer WHERE a.id < 3000;
UPDATE orders SET note = CONCAT('changed ', {0}) WHERE customer = {0};
"""


@dataclasses.dataclass(frozen=True)
class Run:
    name: str
    summarise: Callable[[Lab], Record]  # gives the final summary

    def __str__(self) -> str:
        return self.name


def _traced_whole(lab: Lab, command: Words) -> Record:
    """From its start, when a program is at its least settled, to its end."""
    silently = ["sh", "-c", 'exec "$@" >/dev/null', "sh"]
    return lab.run("--json", "--summary", "--", *silently, *command).summary()


def _jar(name: str) -> Path:
    found = sorted(JARS.glob(f"{name}-[0-9]*.jar"))
    return found[0] if found else missing(f"{name} in {JARS}")


def _java(major: int, collector: str, *jars: str) -> list[Word]:
    flags = ["-XX:+PerfDisableSharedMem", *jdks.COLLECTOR_FLAGS[collector], *HEAP]
    path = os.pathsep.join(str(_jar(name)) for name in jars)
    return [jdks.by_major(major).tool("java"), *flags, "-cp", path]


def tomcat(major: int, collector: str) -> Run:
    def summarise(lab: Lab) -> Record:
        server = Tomcat(lab, jdks.by_major(major), collector, HEAP)
        tracer = lab.trace(server.pid)
        server.browse(BROWSING_SECONDS)
        tracer.stop()
        return tracer.summary()

    return Run(f"tomcat-jdk{major}-{collector}", summarise)


def lucene(major: int, collector: str) -> Run:
    """Indexes the sources of Go's own commands."""

    def summarise(lab: Lab) -> Record:
        java = _java(major, collector, "lucene-core", "lucene-demo", "lucene-analyzers-common")
        where: Words = ["-index", lab.directory / "index", "-docs", _go_sources() / "cmd"]
        return _traced_whole(lab, [*java, "org.apache.lucene.demo.IndexFiles", *where])

    return Run(f"lucene-jdk{major}-{collector}", summarise)


def h2(major: int, collector: str) -> Run:
    def summarise(lab: Lab) -> Record:
        script = lab.directory / "work.sql"
        script.write_text(H2_SCRIPT + "".join(map(H2_QUERIES.format, range(200))))
        arguments: Words = ["org.h2.tools.RunScript", "-url", "jdbc:h2:mem:", "-script", script]
        return _traced_whole(lab, [*_java(major, collector, "h2"), *arguments])

    return Run(f"h2-jdk{major}-{collector}", summarise)


def _go_sources() -> Path:
    return Path(program("gofmt")).resolve().parents[1].joinpath("src").resolve()


def _gofmt(lab: Lab) -> Record:
    return _traced_whole(lab, [program("gofmt"), "-l", _go_sources() / "cmd/compile/internal/ssa"])


def _pydoc(lab: Lab) -> Record:
    modules = "argparse asyncio decimal email.message http.server logging unittest.mock".split()
    return _traced_whole(lab, ["/usr/bin/python3", "-I", "-m", "pydoc", *modules * 10])


def _rdoc(lab: Lab) -> Record:
    sources = min(Path("/usr/lib/ruby").glob("*/rdoc/markup"))
    return _traced_whole(lab, [program("rdoc"), "--quiet", "--op", lab.directory / "doc", sources])


def _npm(lab: Lab) -> Record:
    offline: Words = ["--offline", "--no-update-notifier", "--cache", lab.directory / "cache"]
    return _traced_whole(lab, [program("npm"), *offline, "ls", "--global", "--all"])


def _csc(lab: Lab) -> Record:
    """The C# compiler, which chooses server GC for itself."""
    source = lab.directory / "Records.cs"
    source.write_text("".join(f"record R{i}(int A, string B, long[] C);\n" for i in range(600)))
    library = dotnet.in_sdk("packs/Microsoft.NETCore.App.Ref/*/ref/*/System.*.dll")
    arguments = ["-t:library", f"-out:{source.with_suffix('.dll')}", *(f"-r:{x}" for x in library)]
    return _traced_whole(lab, dotnet.compiler(*arguments, source))


PROGRAMS = (tomcat, lucene, h2)
OTHER_RUNTIMES = [
    Run("gofmt", _gofmt),
    Run("pydoc", _pydoc),
    Run("rdoc", _rdoc),
    Run("npm", _npm),
    Run("csc", _csc),
]
# Each collector once, with the programs taking turns.
SOME = [
    *(PROGRAMS[i % 3](21, collector) for i, collector in enumerate(jdks.COLLECTORS)),
    tomcat(17, "G1"),
    h2(11, "CMS"),
    *OTHER_RUNTIMES,
]
ALL = [
    *(each(major, c) for each in PROGRAMS for major in (17, 25) for c in jdks.COLLECTORS),
    *(each(11, "CMS") for each in PROGRAMS),
    *(lucene(8, collector) for collector in ("Parallel", "CMS", "G1")),
    *OTHER_RUNTIMES,
]
