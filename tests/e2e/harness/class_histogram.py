"""The classes in a JVM's heap: as gctrace counts them, and as the JVM itself does."""

import re
import subprocess

from .jvm import Jvm
from .lab import Lab
from .process import Word
from .tracer import Record

_PRIMITIVES = dict(zip("ZBCSIJFD", "boolean byte char short int long float double".split()))


def _source_name(name: str) -> str:
    element = name.lstrip("[")
    if element == name:
        return name
    return _PRIMITIVES.get(element, element[1:-1]) + "[]" * (len(name) - len(element))


def by_the_jvm(jvm: Jvm) -> dict[str, int]:
    """Bytes by class, from `GC.class_histogram -all`. It stops the JVM, and retires its TLABs."""
    command = ["jattach", str(jvm.pid), "jcmd", "GC.class_histogram -all"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    sizes: dict[str, int] = {}
    for size, name in re.findall(r"^ *\d+: +\d+ +(\d+) +(\S+)", text, re.MULTILINE):
        sizes[_source_name(name)] = sizes.get(_source_name(name), 0) + int(size)
    assert sizes, text
    return sizes


def walk(lab: Lab, jvm: Jvm, *arguments: Word) -> Record:
    (record,) = lab.run("heap", "-p", jvm.pid, "--json", *arguments).records("heap")
    return record


def column(record: Record, field: str = "bytes") -> dict[str, int]:
    return {row["name"]: row[field] for row in record["classes"]}
