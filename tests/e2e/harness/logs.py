"""Reads the JSON logs that gctrace writes, and gives a test a disk to fill."""

import contextlib
import json
import subprocess
from pathlib import Path

from .lab import Lab
from .tracer import Record


def read(path: Path, kind: str | None = None) -> list[Record]:
    """The whole lines so far; nothing if there is no such file."""
    lines = []
    with contextlib.suppress(FileNotFoundError):
        lines = path.read_text().split("\n")[:-1]
    return [record for record in map(json.loads, lines) if kind in (None, record["type"])]


def small_disk(lab: Lab) -> Path:
    path = lab.directory / "small"
    path.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "small", path], check=True)
    lab.callback(lambda: subprocess.run(["umount", "--lazy", path], check=True))
    return path


def fill(disk: Path) -> Path:
    """Returns the file that takes up the room."""
    with contextlib.suppress(OSError):
        (disk / "filler").write_bytes(bytes(1 << 20))
    return disk / "filler"
