"""Kubernetes names in every output, on a node that the test lays out."""

import json
import re

from harness import GCTRACE, logs
from harness.kubelet import Node
from harness.namespaces import PidNamespace, after_mounts
from harness.page_logs import page_data
from harness.saved_logs import report
from harness.serve import Server, assert_exact
from harness.terminal import ENTER, Terminal
from harness.text import UNWRAPPED

KEYS = ("namespace", "pod", "container")


def names_in(record):
    return {key: record[key] for key in KEYS if key in record}


def names_in_series(server, jvm):
    own = (labels for _, labels, _ in server.samples() if labels["pid"] == str(jvm.pid))
    (names,) = {json.dumps(names_in(labels)) for labels in own}
    return json.loads(names)


def test_names_that_come_late_reach_series_logs_reports_and_top(lab):
    node = Node(lab)
    pod = "checkout-" + "long-" * 25 + "x2x4q"  # longer than other labels may be
    app = node.container("shop", pod, "app", linked=False)
    jvm, outsider = lab.jvm(prefix=app.prefix), lab.jvm(prefix=node.cgroup.prefix)
    links = node.root / "var/log/containers"
    only_links = after_mounts(
        ["mount", "-t", "tmpfs", "log", "/var/log"],
        ["mkdir", "/var/log/containers"],
        ["mount", "--bind", "--read-only", links, "/var/log/containers"],
    )
    folder = lab.directory / "log"
    folder.mkdir()
    log = ["--json", "--log", folder / "gc", "--log-files", 9, "--log-cycles", 4]
    server = Server(lab, "--cgroup", node.cgroup.name, *log, prefix=only_links)
    top = Terminal(lab, *only_links, GCTRACE, "top", "-p", jvm.pid, columns=200)
    server.wait_until_tracing(jvm, outsider)
    assert_exact(server, jvm, 2)
    assert names_in_series(server, jvm) == {}
    top.wait_for_text(f"pod-{app.pod_uid[:8]}")

    app.link()
    server.wait_for_total(1, "target_info", **app.names)
    assert_exact(server, jvm, 9)
    assert names_in_series(server, jvm) == app.names and names_in_series(server, outsider) == {}
    assert server.total("targets") == 2
    assert app.names in map(names_in, server.state()["targets"])
    assert f"shop/{pod}/app" in re.sub(r"\s", "", server.ctl("status").stdout)
    top.wait_for_text(r"checkout-long-lo\.\.-x2x4q")
    assert sum(line.split()[:1] == [str(jvm.pid)] for line in top.read()) == 1
    top.press(ENTER)
    top.wait_for_text(f"in shop/{pod}/app")

    server.ctl("log", "off")
    first, *_, last = (
        [names_in(r) for r in logs.read(file, "attach") if r["pid"] == jvm.pid]
        for file in sorted(folder.iterdir())
    )
    assert (first, last) == ([{}, app.names], [app.names])
    page = lab.directory / "gc.html"
    text, _ = report(folder, "--html", page)
    assert "..-x2x4q" in text and f"shop/{pod}/app" in re.sub(r"\s", "", text)
    (shown,) = (target for target in page_data(page)["targets"] if target["pid"] == jvm.pid)
    assert (shown["namespace"], shown["pod_name"], shown["container_name"]) == ("shop", pod, "app")


def test_list_and_info_have_the_names_on_the_node_and_from_a_debug_pod(lab):
    node = Node(lab, "cpu")
    app = node.container("shop", "cart-7d9f", "app", systemd=False)
    debugger = node.container("default", "node-debugger", "debugger", systemd=False)
    app.cgroup.limit_cpu(150_000)
    space = PidNamespace(lab)
    lab.jvm(prefix=[*app.prefix, *space.prefix])

    on_node = [*space.prefix, *node.prefix]
    (row,) = lab.run("list", "--json", prefix=on_node).records()
    assert names_in(row) == app.names
    assert (row["container_id"], row["pod_uid"]) == (app.id, app.pod_uid)
    assert lab.run("list", prefix=on_node).stdout.split()[-2:] == ["in", "shop/cart-7d9f/app"]

    # Its own root with the node's at /host, and a cgroup namespace that the target is outside of.
    root = lab.directory / "root"
    root.mkdir()
    shared = [f"/{name}" for name in ("bin", "dev", "etc", "lib", "lib64", "proc", "sys", "usr")]
    commands = [["mount", "-t", "tmpfs", "root", root]]
    binds = {**{path: path for path in shared}, GCTRACE.parent: GCTRACE.parent, "/host": node.root}
    for inside, outside in binds.items():
        commands += [["mkdir", "-p", f"{root}{inside}"]]
        commands += [["mount", "--rbind", outside, f"{root}{inside}"]]
    mounts = after_mounts(*commands, unshare_options=["--cgroup"])
    in_pod = [*debugger.prefix, *space.prefix, *mounts, "/usr/sbin/chroot", root]
    (info,) = lab.run("info", "--json", "-p", row["pid"], prefix=in_pod).records()
    assert names_in(info) == app.names
    limits = info["limits"]
    assert (limits["cpu_cgroup"], limits["cpu_quota_us"]) == (app.cgroup.name, 150_000)
    text = lab.run("info", "-p", row["pid"], prefix=in_pod, columns=UNWRAPPED).stdout
    assert text.splitlines()[0].endswith("in shop/cart-7d9f/app")
