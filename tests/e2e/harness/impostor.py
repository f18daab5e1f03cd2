"""Alters what a test's own running JVM says about itself in its VMStructs."""

import os
import subprocess
from pathlib import Path

from .environment import program
from .jvm import Jvm


def overwrite_int(jvm: Jvm, symbol: str, value: int) -> None:
    """Sets a 32-bit static of libjvm, by its mangled name."""
    table = subprocess.run([program("nm"), jvm.jdk.libjvm], check=True, capture_output=True)
    (offset,) = (
        int(line.split()[0], 16)
        for line in table.stdout.decode().splitlines()
        if line.endswith(f" {symbol}")
    )
    maps = Path(f"/proc/{jvm.pid}/maps").read_text().splitlines()
    base = next(int(line.split("-")[0], 16) for line in maps if "/libjvm.so" in line)
    with open(f"/proc/{jvm.pid}/mem", "r+b", buffering=0) as memory:
        os.pwrite(memory.fileno(), value.to_bytes(4, "little"), base + offset)


def claim_version(jvm: Jvm, major: int) -> None:
    overwrite_int(jvm, "_ZN19Abstract_VM_Version17_vm_major_versionE", major)
