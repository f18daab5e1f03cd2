"""Runs a pod of gctrace's image under runc, as a kubelet and its runtime would set it up."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from .cgroups import Cgroup
from .containers import Host, Spec, bind
from .environment import missing
from .kubelet import Node
from .lab import Lab
from .process import Word, status_field
from .serve import Sample, parse
from .tracer import Tracer

_DEFAULT_SECCOMP = Path("/usr/share/containers/seccomp.json")
_FETCH = "import sys; from harness.serve import fetch; print(fetch(sys.argv[1]))"


def _default_seccomp(capabilities: list[str]) -> Spec:
    """The profile of CRI-O and Podman, less the rules for other capabilities or CPUs."""
    if not _DEFAULT_SECCOMP.exists():
        missing(str(_DEFAULT_SECCOMP))
    profile = json.loads(_DEFAULT_SECCOMP.read_text())
    cpu = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
    held = {f"CAP_{name}" for name in capabilities}

    def applies(rule: Spec) -> bool:
        wanted, unwanted = rule.get("includes", {}), rule.get("excludes", {})
        return (
            held.issuperset(wanted.get("caps", []))
            and held.isdisjoint(unwanted.get("caps", []))
            and cpu in wanted.get("arches", [cpu])
        )

    return {**profile, "syscalls": list(filter(applies, profile["syscalls"]))}


def _every_capability() -> list[str]:
    """That this process could give."""
    names = subprocess.check_output(["setpriv", "--list-caps"], text=True).upper().split()
    bounding = int(status_field(os.getpid(), "CapBnd")[0], 16)
    return [name for bit, name in enumerate(names) if bounding >> bit & 1]


class Worker:
    """A node with one JVM, in the pod shop/cart-7d9f. Its cgroups are those of memory alone."""

    MEMORY_LIMIT = 900 << 20

    def __init__(self, lab: Lab) -> None:
        self._node = Node(lab, "memory")
        self._cgroups = self._node.cgroup
        self._node.cgroup = Cgroup(lab, "memory", self._cgroups, "kubepods.slice")
        self.container = self._node.container("shop", "cart-7d9f", "app")
        self.container.cgroup.limit_memory(self.MEMORY_LIMIT)
        self._lab, self._host = lab, Host(lab)
        self.jvm = self._host.jvm()
        self.container.cgroup.add(self.jvm.pid)
        self.pid = self._host.pid_of(self.jvm)

    def _source_of(self, volume: Spec) -> Path:
        if "emptyDir" in volume:
            return Path(tempfile.mkdtemp(dir=self._lab.directory))
        path = str(volume["hostPath"]["path"])
        return self._cgroups.path if path == "/sys/fs/cgroup" else self._node.root / path[1:]

    def _mounts(self, pod: Spec) -> list[Spec]:
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        return [
            bind(self._source_of(volumes[m["name"]]), m["mountPath"], not m.get("readOnly"))
            for m in pod["containers"][0]["volumeMounts"]
            if "projected" not in volumes[m["name"]]  # the token for the API
        ]

    def run(self, pod: Spec) -> Tracer:
        """Starts the one container of a pod's spec. It always has a network of its own."""
        (container,) = pod["containers"]
        context = container["securityContext"]
        privileged = context.get("privileged")
        capabilities = _every_capability() if privileged else context["capabilities"]["add"]
        mounts = self._mounts(pod)

        def configure(spec: Spec) -> None:
            process, linux = spec["process"], spec["linux"]
            process["args"] = container.get("command", process["args"]) + container.get("args", [])
            process["user"] = {"uid": context.get("runAsUser", 0), "gid": 0}
            process["noNewPrivileges"] = not context.get("allowPrivilegeEscalation", True)
            spec["root"]["readonly"] = context.get("readOnlyRootFilesystem", False)
            replaced = {mount["destination"] for mount in mounts}
            spec["mounts"] = [m for m in spec["mounts"] if m["destination"] not in replaced]
            spec["mounts"] += mounts
            own = ["network", "mount", "ipc", "uts"]
            own += [] if pod.get("hostPID") else ["pid"]
            own += [] if privileged else ["cgroup"]
            linux["namespaces"] = [{"type": kind} for kind in own]
            if context.get("seccompProfile") == {"type": "RuntimeDefault"}:
                linux["seccomp"] = _default_seccomp(capabilities)
            if limit := container.get("resources", {}).get("limits", {}).get("memory"):
                linux["resources"]["memory"] = {"limit": int(limit.removesuffix("Mi")) << 20}

        return self._host.gctrace(capabilities=capabilities, configure=configure)


def scrape(pod: Tracer, port: int) -> list[Sample]:
    """From inside the pod's network."""
    enter = ["nsenter", "--net", "--target", str(pod.pid)]
    url = f"http://127.0.0.1:{port}/metrics"
    return parse(subprocess.check_output([*enter, sys.executable, "-c", _FETCH, url], text=True))


def execute(pod: Tracer, *command: Word) -> str:
    """As `kubectl exec`."""
    runc, name = pod.command[: pod.command.index("run")], pod.command[-1]
    return subprocess.check_output([*runc, "exec", name, *map(str, command)], text=True)
