"""Real containers, run by runc: one from gctrace's image, and one for a JVM.

They have no network but loopback. Their state is in the lab's directory, and runc removes their
cgroups and mounts. `make image` must have been run, so mark a test that uses this `packaged`.
"""

import json
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import jdks
from .environment import BUILD, WORKLOADS, program
from .jvm import Jvm, java_command
from .lab import Lab
from .namespaces import UNPRIVILEGED_ID, PidNamespace
from .process import Word, Words, status_field
from .tracer import Tracer

IMAGE = BUILD / "gctrace-image.tar"

# A container's config.json, as the OCI runtime specification defines it.
Spec = dict[str, Any]

_SYSTEM_DIRECTORIES = ("/etc", "/lib", "/lib64", "/usr")


def _run(*command: Word) -> None:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def bind(outside: Path | str, inside: Path | str, writable: bool = False) -> Spec:
    """An entry of a spec's "mounts"."""
    options = ["rbind", "rw" if writable else "ro"]
    return {"type": "bind", "source": str(outside), "destination": str(inside), "options": options}


def unpack_layout(archive: Path, directory: Path) -> str:
    """Returns the image's name, as umoci takes it."""
    directory.mkdir()
    _run("tar", "--extract", "--file", archive, "--directory", directory)
    (manifest,) = json.loads((directory / "index.json").read_text())["manifests"]
    return f"{directory}:{manifest['annotations']['org.opencontainers.image.ref.name']}"


class Host:
    """A machine that runs containers. Its PID namespace holds only the test's processes."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._directory = Path(tempfile.mkdtemp(prefix="containers-", dir=lab.directory))
        self._directory.chmod(0o755)
        self.prefix = PidNamespace(lab).prefix
        self._runc = [*self.prefix, program("runc"), "--root", self._directory / "state"]
        self._image = unpack_layout(IMAGE, self._directory / "layout")

    def pid_of(self, jvm: Jvm) -> int:
        """As this host, and so gctrace, sees it."""
        return int(status_field(jvm.pid, "NSpid")[-2])

    def _new_bundle(self) -> Path:
        bundle = Path(tempfile.mkdtemp(prefix="gctrace-", dir=self._directory))
        bundle.chmod(0o755)
        return bundle

    def _command(self, bundle: Path, configure: Callable[[Spec], None]) -> list[Word]:
        spec = json.loads((bundle / "config.json").read_text())
        spec["process"].update(terminal=False, rlimits=[])
        spec["root"]["readonly"] = True
        # Relative, so below the cgroups that the test is in.
        spec["linux"]["cgroupsPath"] = bundle.name
        configure(spec)
        (bundle / "config.json").write_text(json.dumps(spec))
        self._lab.callback(_run, *self._runc, "delete", "--force", bundle.name)
        return [*self._runc, "run", "--bundle", bundle, bundle.name]

    def jvm(self, jdk: jdks.Jdk | None = None, collector: str = "G1") -> Jvm:
        """An unprivileged Driven.java, with its own pids and /tmp and this machine's libraries."""
        chosen = jdk or jdks.newest()
        bundle = self._new_bundle()
        (bundle / "rootfs").mkdir(0o755)
        _run(program("runc"), "spec", "--bundle", bundle)

        def configure(spec: Spec) -> None:
            spec["process"]["args"] = [str(word) for word in java_command(chosen, collector)]
            spec["process"]["user"] = {"uid": UNPRIVILEGED_ID, "gid": UNPRIVILEGED_ID}
            spec["process"]["capabilities"] = {}
            tmp: Spec = {"type": "tmpfs", "source": "tmp", "destination": "/tmp"}
            spec["mounts"].append({**tmp, "options": ["mode=1777"]})
            folders = [*map(Path, _SYSTEM_DIRECTORIES), chosen.home, WORKLOADS]
            spec["mounts"] += [bind(folder, folder) for folder in folders if folder.exists()]

        jvm = self._lab.own(Jvm(chosen, collector, self._command(bundle, configure)))
        jvm.wait_until_ready()
        return jvm

    def gctrace(
        self,
        *arguments: Word,
        capabilities: Sequence[str],
        mounts: Sequence[Mapping[str, Any]] = (),
        watching: Sequence[Jvm] = (),
        configure: Callable[[Spec], None] = lambda spec: None,
    ) -> Tracer:
        """Starts the image's entrypoint on a read-only root, in the host's PID namespace.

        `capabilities` are named as "SYS_ADMIN". `configure` can change the spec in any other way.
        """
        bundle = self._new_bundle()
        _run(program("umoci"), "unpack", "--image", self._image, bundle)
        words: Words = [str(word) for word in arguments]

        def configure_all(spec: Spec) -> None:
            spec["process"]["args"] += words
            names = [f"CAP_{name}" for name in capabilities]
            sets = ("bounding", "effective", "permitted")
            spec["process"]["capabilities"] = dict.fromkeys(sets, names)
            spec["mounts"] += mounts
            kept = [each for each in spec["linux"]["namespaces"] if each["type"] != "pid"]
            spec["linux"]["namespaces"] = kept
            configure(spec)

        tracer = self._lab.own(Tracer(self._command(bundle, configure_all), watching))
        tracer.command += map(str, words)
        return tracer
