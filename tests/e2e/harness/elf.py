"""Reads and alters ELF files with binutils, to make the builds that vendors ship."""

import os
import re
import subprocess
from pathlib import Path


def _readelf(option: str, path: Path) -> str:
    command = ["readelf", "--wide", option, str(path)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout


def objcopy(*arguments: str | Path) -> None:
    subprocess.run(["objcopy", *arguments], check=True)


def has_section(path: Path, name: str) -> bool:
    return name in _readelf("--section-headers", path).split()


def build_id(path: Path) -> str | None:
    match = re.search(r"Build ID: (\w+)", _readelf("--notes", path))
    return match[1] if match else None


def renew_build_id(path: Path) -> None:
    """Makes the file a different build, which no installed debug file matches."""
    if old := bytes.fromhex(build_id(path) or ""):
        path.write_bytes(path.read_bytes().replace(old, os.urandom(len(old)), 1))


def strip(path: Path, debug_file: Path | None = None) -> None:
    """Removes the symbols and any debug link. The symbols go to `debug_file` if one is named."""
    if debug_file:
        objcopy("--only-keep-debug", path, debug_file)
    objcopy("--strip-all", "--remove-section=.gnu_debuglink", path)
