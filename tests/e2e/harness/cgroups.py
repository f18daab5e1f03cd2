"""Cgroups that a test makes and the lab removes, on hosts with v1, v2 or both."""

import contextlib
import os
import tempfile
from pathlib import Path

from .environment import missing
from .lab import Lab
from .process import Word, wait_until

UNIFIED = ""


def _mount_point(controller: str) -> tuple[Path, bool]:
    """Where the controller is mounted, and whether that is cgroup v2."""
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    for _, path, kind, options, *_ in mounts:
        if kind == "cgroup" and controller in options.split(","):
            return Path(path), False
    for _, path, kind, *_ in mounts:
        if kind == "cgroup2":
            enabled = Path(path, "cgroup.subtree_control").read_text().split()
            if controller in (UNIFIED, "freezer") or controller.replace("blkio", "io") in enabled:
                return Path(path), True
    missing(f"the cgroup controller {controller or 'v2'}")


def _own_v1_cgroup(controller: str) -> str:
    lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    return next(name for _, listed, name in lines if controller in listed.split(","))


class Cgroup:
    """A new cgroup of one controller ("cpu", "memory", "blkio", "freezer"), or a UNIFIED one.

    Commands that start with `prefix` run in it. Make it before them, so that they end first.
    `name` is as /proc/PID/cgroup gives it.
    """

    path: Path

    def __init__(
        self, lab: Lab, controller: str, parent: "Cgroup | None" = None, name: str | None = None
    ) -> None:
        top, self.v2 = _mount_point(controller)
        if parent:
            above = parent.path
            if self.v2 and controller in ("cpu", "memory"):
                parent.write("cgroup.subtree_control", f"+{controller}")
        else:
            # v2 gives no controllers to the children of a cgroup that has processes.
            above = top if self.v2 else top / _own_v1_cgroup(controller).lstrip("/")
        if name:
            self.path = above / name
            self.path.mkdir()
        else:
            self.path = Path(tempfile.mkdtemp(prefix="gctrace-", dir=above))
        lab.callback(lambda: wait_until(self._remove, f"{self.path} to empty"))
        self.path.chmod(0o755)
        self.name = f"/{self.path.relative_to(top)}"
        self.prefix: list[Word] = [
            *("sh", "-ec", 'echo 0 > "$0"; exec "$@"'),
            self.path / "cgroup.procs",
        ]

    def _remove(self) -> bool:
        with contextlib.suppress(OSError):
            self.path.rmdir()
        return not self.path.exists()

    def write(self, file: str, value: str | int) -> None:
        (self.path / file).write_text(f"{value}\n")

    def add(self, pid: int) -> None:
        self.write("cgroup.procs", pid)

    def limit_cpu(self, quota_us: int | None, period_us: int = 100_000) -> None:
        if self.v2:
            self.write("cpu.max", f"{quota_us or 'max'} {period_us}")
        else:
            self.write("cpu.cfs_period_us", period_us)
            self.write("cpu.cfs_quota_us", quota_us or -1)

    def limit_memory(self, limit_bytes: int) -> None:
        self.write("memory.max" if self.v2 else "memory.limit_in_bytes", limit_bytes)

    def limit_writes(self, device: Path, per_second: int | None) -> None:
        number = device.stat().st_rdev
        disk = f"{os.major(number)}:{os.minor(number)}"
        if self.v2:
            self.write("io.max", f"{disk} wiops={per_second or 'max'}")
        else:
            self.write("blkio.throttle.write_iops_device", f"{disk} {per_second or 0}")

    def freeze(self, frozen: bool) -> None:
        if self.v2:
            self.write("cgroup.freeze", int(frozen))
        else:
            self.write("freezer.state", "FROZEN" if frozen else "THAWED")
