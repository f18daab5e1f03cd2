"""What the harness takes from its environment.

GCTRACE_BUILD    the build directory
GCTRACE_COMMAND  another build of the command to test, such as one with sanitizers
GCTRACE_GUEST    the name of the emulated machine that the tests run on, if they do
GCTRACE_JDKS     directories of further JDKs, separated by colons
GCTRACE_MATRIX   "full" for every collector on every JDK
CI               "true" turns a skip for something missing into a failure
"""

import os
import shutil
import unittest
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("GCTRACE_BUILD", ROOT / "build")).resolve()
GCTRACE = Path(os.environ.get("GCTRACE_COMMAND", BUILD / "gctrace")).resolve()
WORKLOADS = BUILD / "workloads"
JDK_DIRECTORIES = [
    Path(directory)
    for directory in os.environ.get("GCTRACE_JDKS", "/opt/gctrace-jdks").split(":")
    if directory
] + [Path("/usr/lib/jvm")]
FULL_MATRIX = os.environ.get("GCTRACE_MATRIX") == "full"
EMULATED = bool(os.environ.get("GCTRACE_GUEST"))

# These would change how gctrace or a JVM behaves, for instance under `sudo make test`.
_NOT_INHERITED = ("SUDO_", "NO_COLOR", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
CHILD_ENV = {name: text for name, text in os.environ.items() if not name.startswith(_NOT_INHERITED)}


def missing(what: str) -> NoReturn:
    """Skips the test for want of something, or fails it in CI, which should have everything."""
    if os.environ.get("CI") == "true":
        raise AssertionError(f"CI lacks {what}")
    raise unittest.SkipTest(f"needs {what}")


def program(name: str) -> str:
    """The path of a program that the build unpacked, or that is on PATH or in sbin."""
    places = [f"{BUILD}/prometheus/usr/bin", os.environ["PATH"], "/usr/sbin:/sbin"]
    return shutil.which(name, path=":".join(places)) or missing(name)
