"""The manifests of docs/deploy and the commands of docs/kubernetes.md."""

import copy
import json
import re
import shlex
import signal
from pathlib import Path

import pytest
import yaml
from harness import Lab, manual, target_kinds
from harness.apiserver import ApiServer
from harness.capabilities import blamed, documented
from harness.environment import ROOT
from harness.pods import Worker, execute, scrape
from harness.process import status_field
from harness.serve import total

DAEMONSET = (ROOT / "docs/deploy/daemonset.yaml").read_text()
PODMONITOR = (ROOT / "docs/deploy/podmonitor.yaml").read_text()
NAMESPACE, WORKLOAD = yaml.safe_load_all(DAEMONSET)
TEMPLATE = WORKLOAD["spec"]["template"]
(CONTAINER,) = TEMPLATE["spec"]["containers"]
(PORT,) = CONTAINER["ports"]
CAPABILITIES = CONTAINER["securityContext"]["capabilities"]["add"]
DRY_RUN = ["apply", "--dry-run=server", "--validate=strict", "--filename=-"]


@pytest.fixture(scope="module")
def api():
    with Lab() as lab:
        server = ApiServer(lab)
        server.kubectl("create", "--filename", Path(__file__).with_name("podmonitor-schema.yaml"))
        server.kubectl("create", "--filename=-", stdin=json.dumps(NAMESPACE))
        # What the controllers and a kubelet would add.
        for namespace in ("default", "gctrace"):
            server.kubectl("create", "serviceaccount", "default", "--namespace", namespace)
        node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "worker"}}
        server.kubectl("create", "--filename=-", stdin=json.dumps(node))
        server.kubectl("wait", "--for=condition=Established", "--timeout=60s", "crd", "--all")
        yield server


def a_pod_in(namespace):
    metadata = {"name": "gctrace", "namespace": namespace}
    return json.dumps({"apiVersion": "v1", "kind": "Pod", **TEMPLATE, "metadata": metadata})


def test_the_api_server_takes_both_manifests(api):
    answer = api.try_kubectl(*DRY_RUN, stdin=f"{DAEMONSET}---\n{PODMONITOR}")
    assert answer.returncode == 0, answer.stderr
    assert "daemonset.apps/gctrace created (server dry run)" in answer.stdout
    assert "podmonitor.monitoring.coreos.com/gctrace created (server dry run)" in answer.stdout


@pytest.mark.parametrize("field", ["hostPID", "readOnlyRootFilesystem", "honorLabels"])
def test_it_refuses_a_misspelt_field(api, field):
    misspelt = f"{DAEMONSET}---\n{PODMONITOR}".replace(f"{field}:", f"{field}x:")
    answer = api.try_kubectl(*DRY_RUN, stdin=misspelt)
    assert answer.returncode == 1 and re.search(f'unknown field ".*{field}x"', answer.stderr)


def test_its_pod_gets_no_token_and_needs_the_namespaces_level(api):
    admitted = json.loads(api.kubectl(*DRY_RUN, "--output=json", stdin=a_pod_in("gctrace")))
    assert len(admitted["spec"]["volumes"]) == len(TEMPLATE["spec"]["volumes"])

    stricter = json.dumps(NAMESPACE).replace("privileged", "baseline").replace("gctrace", "strict")
    api.kubectl("create", "--filename=-", stdin=stricter)
    api.kubectl("create", "serviceaccount", "default", "--namespace", "strict")
    assert "violates PodSecurity" in api.try_kubectl(*DRY_RUN, stdin=a_pod_in("strict")).stderr


def test_the_podmonitor_finds_the_port_and_keeps_the_targets_names():
    monitor = yaml.safe_load(PODMONITOR)
    (endpoint,) = monitor["spec"]["podMetricsEndpoints"]

    assert monitor["metadata"]["namespace"] == WORKLOAD["metadata"]["namespace"]
    assert monitor["spec"]["selector"]["matchLabels"] == TEMPLATE["metadata"]["labels"]
    assert endpoint["port"] == CONTAINER["readinessProbe"]["tcpSocket"]["port"] == PORT["name"]
    assert endpoint["honorLabels"]


@pytest.fixture(scope="module")
def worker():
    with Lab() as lab:
        yield Worker(lab)


@pytest.fixture
def start(worker):
    """Runs the DaemonSet's pod, with settings of its spec or its security context replaced."""
    started = []

    def run(mounts=CONTAINER["volumeMounts"], add=CAPABILITIES, hostPID=None, **context):
        pod = copy.deepcopy(TEMPLATE["spec"])
        pod["hostPID"] = pod["hostPID"] if hostPID is None else hostPID
        pod["containers"][0]["volumeMounts"] = mounts
        pod["containers"][0]["securityContext"] |= {"capabilities": {"add": add}, **context}
        started.append(worker.run(pod))
        return started[-1]

    yield run
    for pod in started:
        if pod.running:
            pod.stop(signal.SIGTERM)


def wait_for_message(pod, pattern):
    return pod.wait_for(lambda: re.search(pattern, pod.stderr), pattern)[0]


def but(name):
    return [mount for mount in CONTAINER["volumeMounts"] if mount["name"] != name]


def dumps_counted(worker, pod):
    """Provokes pauses, and returns their series' labels once it has them all, to the nanosecond."""
    wait_for_message(pod, rf"pid {worker.pid}: tracing")
    earlier = len(worker.jvm.safepoints())
    count = target_kinds.of_jvm(worker.jvm).provoke()
    logged = [s for s in worker.jvm.safepoints()[earlier:] if s.operation == "ThreadDump"]

    def complete():
        samples = scrape(pod, PORT["containerPort"])
        return total(samples, "pause_seconds_count", operation="ThreadDump") == count and samples

    ((labels, seconds),) = (
        (labels, value)
        for name, labels, value in pod.wait_for(complete, "the pauses")
        if (name, labels.get("operation")) == ("gctrace_pause_seconds_sum", "ThreadDump")
    )
    assert round(seconds * 1e9) == sum(safepoint.duration_ns for safepoint in logged) > 0
    return labels


def test_the_pod_traces_a_jvm_under_its_names_and_sees_its_limit(worker, start):
    assert CAPABILITIES == documented("Tracing, on any")
    assert CONTAINER["securityContext"]["capabilities"]["drop"] == ["ALL"]
    pod = start()

    assert worker.container.names.items() <= dumps_counted(worker, pod).items()
    assert status_field(pod.pid, "Seccomp") == ["2"] and not blamed(pod.stderr)
    assert "cart-7d9f" in execute(pod, "gctrace", "ctl", "status")
    info = json.loads(execute(pod, "gctrace", "info", "--json", "-p", worker.pid))
    assert info["limits"]["memory_bytes"] == worker.MEMORY_LIMIT


def test_a_new_kernel_needs_no_sys_admin_if_seccomp_allows_bpf(worker, start):
    newer = documented("Tracing, on Linux 6.10")
    refused = start(add=newer)
    refused.wait(status=1)
    assert "although gctrace has the capabilities; seccomp" in refused.stderr

    pod = start(add=newer, seccompProfile={"type": "Unconfined"})
    assert worker.container.names.items() <= dumps_counted(worker, pod).items()


@pytest.mark.parametrize("dropped", CAPABILITIES)
def test_each_capability_is_needed(worker, start, dropped):
    pod = start(add=[name for name in CAPABILITIES if name != dropped])
    refusal = wait_for_message(pod, rf"(pid {worker.pid}: |no permission to load).*\n")
    assert dropped in blamed(refusal)
    if dropped == "SYS_ADMIN":
        pod.wait(status=1)


def test_root_is_needed(start):
    pod = start(runAsUser=65534)
    pod.wait(status=1)
    assert "SYS_ADMIN" in blamed(pod.stderr)


def test_the_hosts_pids_are_needed(start):
    pod = start(hostPID=False)
    wait_for_message(pod, "serving")
    assert "hostPID: true" in pod.stderr


def test_the_hosts_cgroups_are_needed(start):
    pod = start(mounts=but("cgroups"))
    pod.wait(status=1)
    assert '"kubepods.slice" is not a cgroup' in pod.stderr


def test_the_kubelets_links_are_needed_for_the_names(worker, start):
    labels = dumps_counted(worker, start(mounts=but("container-names")))
    assert labels["pod_uid"] == worker.container.pod_uid
    assert not any(labels.get(name) for name in worker.container.names)


def debug_pod(api, command):
    """What kubectl makes of the manual's command. With no kubelet it cannot attach."""
    _, verb, *arguments = shlex.split(command.replace("NODE", "worker"))
    name = re.search(r"node-debugger-\S+", api.kubectl(verb, "--attach=false", *arguments))[0]
    return json.loads(api.kubectl("get", "pod", name, "--output=json"))["spec"]


def test_kubectl_debug_finds_the_pid_and_traces_it(api, worker):
    listing = worker.run(debug_pod(api, manual.example("kubernetes.md", "-- gctrace list")))
    listing.wait()
    (row,) = (line for line in listing.lines if "cart-7d9f" in line)

    command = manual.example("kubernetes.md", "-- gctrace -p PID").replace("PID", row.split()[0])
    tracer = worker.run(debug_pod(api, command))
    tracer.wait_until_attached()
    count = target_kinds.of_jvm(worker.jvm).provoke()
    tracer.stop()
    events = [line for line in tracer.lines if re.match(r"\d\d:\d\d:.*ThreadDump", line)]
    assert len(events) == count > 0 and "shop/cart-7d9f" in tracer.stdout
