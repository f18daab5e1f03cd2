"""What a kubelet and a container runtime leave on a node: cgroups, log folders and links."""

import secrets
import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path

from .cgroups import UNIFIED, Cgroup
from .lab import Lab
from .namespaces import after_mounts
from .process import Word

_LONGEST_LINK_NAME = 255


@dataclass
class Container:
    """Commands that start with `prefix` run in its cgroup."""

    root: Path
    names: dict[str, str]
    id: str
    pod_uid: str
    cgroup: Cgroup
    prefix: list[Word]

    @property
    def log(self) -> Path:
        """As the node sees it."""
        pod = "{namespace}_{pod}_".format(**self.names) + self.pod_uid
        return Path("/var/log/pods", pod, self.names["container"], "0.log")

    def link(self) -> None:
        """What the kubelet does once the container has started."""
        name = "{pod}_{namespace}_{container}-".format(**self.names) + self.id
        cut = name[: _LONGEST_LINK_NAME - len(".log")]
        (self.root / "var/log/containers" / f"{cut}.log").symlink_to(self.log)


class Node:
    """`root` stands for its "/", and `cgroup` is above all of its pods.

    Commands that start with `prefix` see its /var/log as their own.
    """

    def __init__(self, lab: Lab, controller: str = UNIFIED) -> None:
        self._lab, self._controller = lab, controller
        self.root = Path(tempfile.mkdtemp(prefix="node-", dir=lab.directory))
        self.root.chmod(0o755)
        for folder in ("containers", "pods"):
            (self.root / "var/log" / folder).mkdir(parents=True)
        self.cgroup = Cgroup(lab, controller)
        self.prefix = after_mounts(["mount", "--bind", self.root / "var/log", "/var/log"])

    def container(
        self, namespace: str, pod: str, name: str, systemd: bool = True, linked: bool = True
    ) -> Container:
        """In a new pod. `systemd` chooses that cgroup driver, and otherwise it is cgroupfs."""
        uid, container_id = str(uuid.uuid4()), secrets.token_hex(32)
        pod_name = f"kubepods-pod{uid.replace('-', '_')}.slice" if systemd else f"pod{uid}"
        own_name = f"cri-containerd-{container_id}.scope" if systemd else container_id
        above = Cgroup(self._lab, self._controller, self.cgroup, pod_name)
        cgroup = Cgroup(self._lab, self._controller, above, own_name)
        names = {"namespace": namespace, "pod": pod, "container": name}
        container = Container(self.root, names, container_id, uid, cgroup, cgroup.prefix)
        log = self.root / container.log.relative_to("/")
        log.parent.mkdir(parents=True)
        log.touch()
        if linked:
            container.link()
        return container
