"""Runs the command of docs/deploy/gctrace.service much as systemd would, without systemd.

It gets a user that is not root, the unit's capabilities and filter of system calls, and a root
filesystem that is read-only but for the test's directory.
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from .capabilities import with_only
from .environment import ROOT, program
from .lab import Lab
from .namespaces import PidNamespace, after_mounts
from .process import Word
from .serve import Server

UID = 54323

_SETTINGS = dict(
    re.findall(r"^(\w+)=(.*)", (ROOT / "docs/deploy/gctrace.service").read_text(), re.MULTILINE)
)


def environment() -> dict[str, str]:
    return dict(each.split("=", 1) for each in shlex.split(_SETTINGS["Environment"]))


def _allowed_calls() -> set[str]:
    command = [program("systemd-analyze"), "syscall-filter"]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    groups = (re.sub("#.*", "", group).split() for group in listing.split("\n\n"))
    members = {words[0]: words[1:] for words in groups if words}

    def expand(names: list[str]) -> set[str]:
        return {c for n in names for c in (expand(members[n]) if n.startswith("@") else [n])}

    calls = expand(["@default", *_SETTINGS["SystemCallFilter"].split()])
    # systemd cannot look into this call's arguments for a setuid mode, so it refuses the call.
    if "yes" in (_SETTINGS.get("DynamicUser"), _SETTINGS.get("RestrictSUIDSGID")):
        calls.remove("openat2")
    return calls


def _confinement(writable: Path) -> list[Word]:
    return [
        *after_mounts(
            ["mount", "--rbind", writable, writable], ["mount", "-o", "remount,bind,ro", "/"]
        ),
        *(sys.executable, "-I", Path(__file__).with_name("allow_calls.py")),
        ",".join(_allowed_calls()),
        *with_only(_SETTINGS["AmbientCapabilities"].replace("CAP_", "").split(), UID),
    ]


def start(lab: Lab, namespace: PidNamespace, logs: Path, variables: Mapping[str, str]) -> Server:
    """`logs` stands in for the unit's LogsDirectory, and `variables` for a drop-in file."""
    logs.mkdir(exist_ok=True)
    logs.chmod(int(_SETTINGS["LogsDirectoryMode"], 8))
    os.chown(logs, UID, UID)
    values = {**environment(), **variables}
    command = re.sub(r"\$(\w+)", lambda name: values[name[1]], _SETTINGS["ExecStart"])
    command = command.replace(f"/var/log/{_SETTINGS['LogsDirectory']}/", f"{logs}/")
    arguments = re.sub(r"--listen \S+", "", command).split()[2:]
    return Server(lab, *arguments, prefix=[*namespace.prefix, *_confinement(lab.directory)])
