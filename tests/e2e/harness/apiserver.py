"""A kube-apiserver with no nodes, on the loopback of a network namespace of its own.

GCTRACE_KUBERNETES    a directory whose bin/ has etcd, kube-apiserver and kubectl
"""

import json
import os
import secrets
import subprocess
import time
from pathlib import Path

from .environment import missing, program
from .lab import Lab
from .process import Word, wait_until

_PROGRAMS = Path(os.environ.get("GCTRACE_KUBERNETES", "/opt/gctrace-kubernetes"), "bin")
_STORE = "http://127.0.0.1:2379"


def _program(name: str) -> Path:
    return _PROGRAMS / name if (_PROGRAMS / name).exists() else missing(f"{name} in {_PROGRAMS}")


class ApiServer:
    def __init__(self, lab: Lab) -> None:
        self._home = lab.directory / "apiserver"
        self._home.mkdir(0o700)
        holder = lab.start("unshare", "--net", "sh", "-ec", "ip link set lo up; echo up; exec cat")
        holder.wait_for_line("up")
        self._prefix: list[Word] = ["nsenter", "--net", "--target", holder.popen.pid]
        key, tokens = self._write_credentials()
        lab.start(
            *self._prefix,
            _program("etcd"),
            f"--data-dir={self._home}/etcd",
            f"--listen-client-urls={_STORE}",
            f"--advertise-client-urls={_STORE}",
            "--listen-peer-urls=http://127.0.0.1:2380",
        )
        server = lab.start(
            *self._prefix,
            _program("kube-apiserver"),
            f"--etcd-servers={_STORE}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",  # the others refuse that address
            "--service-cluster-ip-range=10.0.0.0/24",
            f"--cert-dir={self._home}",
            f"--token-auth-file={tokens}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=https://127.0.0.1",
            "--allow-privileged",
        )

        def is_ready() -> bool:
            assert server.running, server.describe()
            time.sleep(0.5)
            return self.try_kubectl("get", "--raw=/readyz").returncode == 0

        wait_until(is_ready, "the API server", timeout_s=180)

    def _write_credentials(self) -> tuple[Path, Path]:
        """Returns the key for service accounts, and the file with kubectl's token."""
        key, tokens, token = self._home / "key", self._home / "tokens", secrets.token_hex()
        generate = ["ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", str(key)]
        subprocess.run([program("openssl"), *generate], check=True)
        tokens.write_text(f"{token},test,1,system:masters\n")
        cluster = {
            "server": "https://127.0.0.1:6443",
            "certificate-authority": f"{self._home}/apiserver.crt",
        }
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
        }
        (self._home / "config").write_text(json.dumps(config))
        return key, tokens

    def try_kubectl(self, *arguments: Word, stdin: str = "") -> "subprocess.CompletedProcess[str]":
        command = [str(word) for word in (*self._prefix, _program("kubectl"), *arguments)]
        home = str(self._home)
        env = {"PATH": os.environ["PATH"], "HOME": home, "KUBECONFIG": f"{home}/config"}
        return subprocess.run(command, input=stdin, env=env, capture_output=True, text=True)

    def kubectl(self, *arguments: Word, stdin: str = "") -> str:
        """It must succeed, and without a warning."""
        done = self.try_kubectl(*arguments, stdin=stdin)
        assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
        return done.stdout
