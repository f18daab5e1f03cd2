"""A filesystem of a test's own, which it may freeze or slow down."""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .environment import program
from .lab import Lab
from .process import Word


def _run(name: str, *arguments: Word) -> str:
    command = [program(name), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


class Disk:
    """ext4 on a loop `device`, mounted at `path`. Make it before the processes that use it."""

    def __init__(self, lab: Lab, mount_options: str = "defaults") -> None:
        self.path = Path(tempfile.mkdtemp(prefix="disk-", dir=lab.directory))
        image = self.path.with_suffix(".img")
        _run("mkfs.ext4", "-q", image, "32M")
        self.device = Path(_run("losetup", "--find", "--show", image))
        lab.callback(_run, "losetup", "--detach", self.device)
        _run("mount", "-o", mount_options, self.device, self.path)
        lab.callback(_run, "umount", "--lazy", self.path)

    @contextlib.contextmanager
    def frozen(self) -> Iterator[None]:
        _run("fsfreeze", "--freeze", self.path)
        try:
            yield
        finally:
            _run("fsfreeze", "--unfreeze", self.path)
