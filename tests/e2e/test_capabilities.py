"""Each set of capabilities in the manual is enough for each kind of target, and none is spare."""

import dataclasses
import os
import re

import pytest
from harness import Lab, jdks, logs, target_kinds
from harness.agent import assert_untouched
from harness.capabilities import all_but, blamed, documented, with_only
from harness.environment import missing
from harness.namespaces import PidNamespace, as_user, container
from harness.process import status_field
from harness.serve import Server
from harness.tracer import sources, unavailable

SETS = {"multi": documented("Tracing, on Linux 6.10"), "perf": documented("Tracing, on any")}
EACH_CAPABILITY = [(attach, name) for attach, names in SETS.items() for name in names]


def attaching(way):
    if way == "multi" and tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 10):
        missing("uprobe_multi that follows all threads, as in Linux 6.10")
    return ["env", f"GCTRACE_ATTACH={way}"]


@dataclasses.dataclass
class Host:
    """A PID namespace in which another user runs every kind of target. Keyed by the pids there."""

    prefix: list
    targets: dict


@pytest.fixture(scope="module")
def host():
    with Lab() as lab:
        prefix = PidNamespace(lab).prefix
        targets = [start(lab, [*prefix, *as_user()]) for start in target_kinds.KINDS.values()]
        home = jdks.newest().home
        contained = lab.jvm(prefix=[*prefix, *container(lab, {home: home})])
        targets.append(target_kinds.of_jvm(contained))
        depth = len(status_field(os.getpid(), "NSpid"))
        yield Host(prefix, {int(status_field(t.pid, "NSpid")[depth]): t for t in targets})


def serve_all(lab, host, prefix):
    """Returns the server, and what each target has and lacks."""
    lab.directory.chmod(0o777)
    log = lab.directory / "gc.jsonl"
    server = Server(lab, "--all", "--json", "--log", log, prefix=[*host.prefix, *prefix])
    for pid in host.targets:
        assert server.wait_for_message(rf"pid {pid}: (.*)\n")[1].startswith("tracing")
    server.ctl("log", "off")
    attached = (record for record in logs.read(log) if record["type"] == "attach")
    return server, {each["pid"]: (sources(each), unavailable(each)) for each in attached}


@pytest.fixture(scope="module")
def features_for_root(host):
    with Lab() as lab:
        return serve_all(lab, host, [])[1]


@pytest.mark.parametrize("attach", SETS)
def test_a_set_gives_all_that_root_gets_on_every_kind(lab, host, features_for_root, attach):
    server, found = serve_all(lab, host, [*attaching(attach), *with_only(SETS[attach])])

    assert found == features_for_root and not blamed(server.process.stderr)
    for pid, target in host.targets.items():
        assert found[pid][0]["pauses"] == target.source
        own = target.provoke()
        assert own >= target_kinds.TIMES
        server.wait_for_total(own, target.metric, pid=pid, **target.labels)
        assert server.total("pause_cause_seconds_total", pid=pid, cause="running") > 0


@pytest.mark.parametrize("attach, dropped", EACH_CAPABILITY)
def test_without_any_one_each_kind_is_refused_with_its_name(lab, host, attach, dropped):
    prefix = [*host.prefix, *attaching(attach), *all_but(SETS[attach], dropped)]

    for pid in host.targets:
        refused = lab.run("-p", pid, "--json", prefix=prefix, status=1)
        assert dropped in blamed(refused.stderr) and not refused.stdout, refused.describe()
        assert attach == "perf" or blamed(refused.stderr) <= {dropped, "SYS_ADMIN"}


@pytest.mark.parametrize("attach, dropped", EACH_CAPABILITY)
def test_without_any_one_serve_ends_or_counts_what_it_leaves_out(lab, host, attach, dropped):
    prefix = [*host.prefix, *attaching(attach), *all_but(SETS[attach], dropped, uid=0)]

    if dropped in ("SYS_PTRACE", "DAC_READ_SEARCH"):  # its own user's processes need neither
        server = Server(lab, "--all", prefix=prefix)
        assert "other users' processes" in server.process.stderr.splitlines()[0]
        for pid in host.targets:
            assert blamed(server.wait_for_message(rf"pid {pid}: (.*)\n")[1]) == {dropped}
        assert server.total("untraced_processes") >= len(host.targets)
    else:
        own = ["--listen", "127.0.0.1:0", "--control", lab.directory / "control"]
        assert dropped in blamed(lab.run("serve", "--all", *own, prefix=prefix, status=1).stderr)


def test_the_newer_set_is_refused_where_probes_are_perf_events(lab, host):
    prefix = [*host.prefix, *attaching("perf"), *with_only(SETS["multi"])]
    pid = next(iter(host.targets))
    lab.directory.chmod(0o777)
    own = ["--listen", "127.0.0.1:0", "--control", lab.directory / "control"]

    refused = lab.run("serve", "--all", *own, prefix=prefix, status=1)
    assert blamed(refused.stderr) == {"SYS_ADMIN"}
    (info,) = lab.run("info", "--json", "-p", pid, prefix=prefix).records()
    assert not info.get("sources") and blamed(unavailable(info)["pauses"]) == {"SYS_ADMIN"}


def test_list_and_heap_need_only_to_look(lab, host):
    names = documented("`list`, `heap`")
    jvm = next(iter(host.targets))

    def run(prefix, status):
        prefix = [*host.prefix, *prefix]
        heap = lab.run("heap", "--json", "-p", jvm, prefix=prefix, status=status)
        return lab.run("list", "--json", prefix=prefix), heap

    listed, heap = run(with_only(names), 0)
    assert {record["pid"] for record in listed.records()} == set(host.targets)
    assert "java.lang.String" in {each["name"] for each in heap.records("heap")[0]["classes"]}
    assert not listed.stderr
    for dropped in names:
        listed, heap = run(all_but(names, dropped, uid=0), 1)
        assert not listed.records() and dropped in blamed(listed.stderr) & blamed(heap.stderr)


def test_a_command_of_ones_own_needs_no_right_over_other_users(lab):
    names = documented("`-- COMMAND`")
    script = "import gc; gc.disable(); [gc.collect(1) for _ in range(7)]"
    command = ["--json", "--", "/usr/bin/python3", "-I", "-S", "-c", script]

    traced = lab.run(*command, prefix=[*attaching("multi"), *with_only(names)])
    assert sum(c["generation"] == 1 for c in traced.records("collection")) == 7
    for dropped in names:
        assert dropped in blamed(lab.run(*command, prefix=all_but(names, dropped), status=1).stderr)


def test_the_agent_takes_the_right_to_act_as_the_jvms_user(lab):
    names = documented("`roots`")
    jvm = lab.jvm(prefix=as_user())
    roots = ["roots", "--yes", "--json", "-p", jvm.pid]

    for dropped in names:
        assert dropped in blamed(lab.run(*roots, prefix=all_but(names, dropped), status=1).stderr)
    assert_untouched(jvm, jvm.pid)
    assert lab.run(*roots, prefix=with_only(names)).records()[0]["roots"]["total"] > 300


def test_a_container_without_the_hosts_pids_says_so(lab):
    alone = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
    assert "hostPID: true" in Server(lab, "--all", prefix=alone).process.stderr
