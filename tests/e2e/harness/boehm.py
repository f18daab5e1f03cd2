"""The Boehm GC hook, and tests/workloads/boehm_client.c to try it on."""

import subprocess
from pathlib import Path

from .environment import BUILD, ROOT, program

HOOK = BUILD / "libgctrace-bdwgc.so"
PRELOAD = {"LD_PRELOAD": str(HOOK)}


def build_client(path: Path, *flags: str) -> Path:
    source = ROOT / "tests/workloads/boehm_client.c"
    subprocess.run([program("gcc"), "-O1", "-D_GNU_SOURCE", source, *flags, "-o", path], check=True)
    return path
