"""Command prefixes that run something in namespaces of its own. The host's mounts never change."""

import shlex
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .environment import WORKLOADS
from .lab import Lab
from .process import Word, Words, status_field

UNPRIVILEGED_ID = 54321

_NEW_PID_NAMESPACE = ["--pid", "--fork", "--kill-child"]
_SYSTEM_DIRECTORIES = ("/bin", "/dev", "/etc", "/lib", "/lib64", "/sbin", "/sys", "/usr")


def as_user(uid: int = UNPRIVILEGED_ID) -> list[Word]:
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


def without_capabilities(*names: str) -> list[Word]:
    """Still root."""
    return ["setpriv", "--bounding-set", ",".join(f"-{name}" for name in names)]


def after_mounts(*commands: Words, unshare_options: Words = ()) -> list[Word]:
    """Runs the commands, then the rest of the command line, in a new mount namespace."""
    script = "".join(f"{shlex.join(map(str, command))}\n" for command in commands) + 'exec "$@"'
    return ["unshare", "--mount", *unshare_options, "sh", "-ec", script, "sh"]


def hiding(directory: str | Path) -> list[Word]:
    """The directory looks empty."""
    return after_mounts(["mount", "-t", "tmpfs", "hidden", directory])


def container(lab: Lab, binds: Mapping[Path, Path], uid: int = UNPRIVILEGED_ID) -> list[Word]:
    """Its own root, mounts, pids and user. `binds` maps paths inside to directories of the host.

    It also sees the system's directories and the workloads.
    """
    root = tempfile.mkdtemp(prefix="root-", dir=lab.directory)
    system = {Path(name): Path(name) for name in _SYSTEM_DIRECTORIES if Path(name).exists()}
    commands: list[Words] = [
        ["mount", "-t", "tmpfs", "-o", "mode=755", "root", root],
        ["mkdir", "-m", "1777", f"{root}/tmp", f"{root}/proc", f"{root}/host"],
        ["mount", "-t", "proc", "proc", f"{root}/proc"],
    ]
    for inside, outside in {**system, WORKLOADS: WORKLOADS, **binds}.items():
        commands.append(["mkdir", "-p", f"{root}{inside}"])
        commands.append(["mount", "--rbind", outside, f"{root}{inside}"])
    commands += [["cd", root], ["/sbin/pivot_root", ".", "host"], ["umount", "--lazy", "/host"]]
    return after_mounts(*commands, unshare_options=_NEW_PID_NAMESPACE) + as_user(uid)


class PidNamespace:
    """A PID namespace with its own /proc. Commands that start with `prefix` run inside it."""

    def __init__(self, lab: Lab) -> None:
        holder = lab.start("unshare", *_NEW_PID_NAMESPACE, "--mount-proc", "cat")
        holder.write_line("ready")
        holder.wait_for_line("ready")
        init = holder.find_pid(lambda pid: pid != holder.popen.pid)
        self.prefix: list[Word] = ["nsenter", "--target", init, "--pid", "--mount"]


class Overlay:
    """A directory as an overlay's bottom layer, mounted at `merged` as a container's engine would.

    Only commands that start with `prefix` see it. Their pid 1 does too.
    """

    def __init__(self, lab: Lab, bottom: Path) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix="overlay-", dir=lab.directory))
        self.directory.chmod(0o755)
        self.merged = self.directory / "merged"
        for name in ("merged", "upper", "work", "layer: 1", "layer: 2"):
            (self.directory / name).mkdir()
        self._lab = lab
        self.prefix = PidNamespace(lab).prefix
        # The bottom layer is in sight only by way of this directory.
        self.run("mount", "--bind", "--read-only", bottom, self.directory / "layer: 2")
        options = r"lowerdir={0}/layer\: 1:{0}/layer\: 2,upperdir={0}/upper,workdir={0}/work"
        options = options.format(self.directory) + ",metacopy=off"
        self.run("mount", "-t", "overlay", "-o", options, "overlay", self.merged)

    def run(self, *command: Word) -> None:
        self._lab.start(*self.prefix, *command).wait()


def innermost_pid(pid: int) -> int:
    """The pid that a process has in its own namespace."""
    return int(status_field(pid, "NSpid")[-1])
