"""What holds for Go, CPython, Ruby, Node.js and .NET alike."""

import json
import re

import pytest
from harness import GCTRACE, dotnet, runtimes
from harness.cgroups import Cgroup
from harness.text import UNWRAPPED
from harness.tracer import sources, unavailable
from harness.why import assert_verdict, slow

COMMANDS = {
    "go": runtimes.go,
    "cpython": runtimes.python,
    "ruby": runtimes.ruby,
    "node": runtimes.node,
    "dotnet": dotnet.command,
}
LAUNCHED = {
    **COMMANDS,
    "go-pie": lambda: runtimes.go("newest", "external"),
    "dotnet-8-server": lambda: dotnet.command(8, "server"),
    "dotnet-9-server": lambda: dotnet.command(9, "server"),
    "cpython-symbols": lambda: runtimes.python("no-probes"),
}


def test_list_shows_each_runtime_with_its_version(lab):
    script = 'for each; do eval "$each" < <(sleep 600) | { grep -qm1 "^{"; echo; cat; } & done; '
    script += f'read -r; exec "{GCTRACE}" list --json'
    commands = [" ".join(f"'{word}'" for word in command()) for command in COMMANDS.values()]
    shell = lab.start("unshare", "-pf", "--mount-proc", "bash", "-c", script, "bash", *commands)
    shell.wait_for(lambda: shell.lines.count("") == len(commands), "all to start")
    shell.write_line("")
    shell.wait()

    listed = [json.loads(line) for line in shell.lines if '"process"' in line]
    assert sorted(record["runtime"] for record in listed) == sorted(COMMANDS)
    assert all(record["version"][0].isdigit() for record in listed)


@pytest.mark.parametrize("name", COMMANDS)
def test_info_says_what_can_be_traced(lab, name):
    program = runtimes.start(lab, COMMANDS[name]())
    (info,) = lab.run("info", "--json", "-p", program.popen.pid).records("info")

    assert (info["runtime"], info["version"]) == (name, program.account["version"])
    assert {"pauses", "collections", "why"} <= set(sources(info))
    assert {"jit", "stacks"} <= set(unavailable(info))
    assert "other_copies" not in unavailable(info)
    assert ("heap" in sources(info)) == (name != "cpython")


@pytest.mark.parametrize("name", LAUNCHED)
def test_a_command_is_traced_from_its_first_collection(lab, name):
    answers = lab.directory / "answers"
    redirect = ["sh", "-c", 'exec "$@" > "$0"', answers]
    tracer = lab.gctrace("--json", "--", *redirect, *LAUNCHED[name]())
    for line in ("churn 100", "collect 3", "exit 0"):
        tracer.write_line(line)
    tracer.wait()

    lines = answers.read_text().splitlines()
    logged = sum(" ms: " in line for line in lines)
    own = json.loads([line for line in lines if line.startswith("{")][-1]).get("count", logged)
    assert tracer.attach()["runtime"] == name.split("-")[0]
    assert len(tracer.records("collection")) == own >= 3
    assert not tracer.stderr
    if not name.startswith("cpython"):
        assert all({"heap_before", "heap_after"} <= set(c) for c in tracer.records("collection"))


@pytest.mark.undisturbed
def test_a_cpu_quota_is_named_as_the_cause(lab):
    cgroup = Cgroup(lab, "cpu")
    program = runtimes.start(lab, [*cgroup.prefix, *runtimes.python()])
    program.send("keep 300000")
    tracer = lab.trace(program.popen.pid)
    cgroup.limit_cpu(10_000)
    while len(slow(tracer.pauses(), 80)) < 6:
        program.send("collect 1")
    cgroup.limit_cpu(None)
    tracer.stop()

    waits = assert_verdict(slow(tracer.pauses(), 80), "throttled")
    assert {(wait["cgroup"], wait["quota_us"]) for wait in waits} == {(cgroup.name, 10_000)}
    assert "quota" in tracer.summary()["advice"]


@pytest.mark.parametrize("toolchain", ["debian", "newest"])
def test_two_runtimes_in_one_process_are_both_traced(lab, toolchain):
    program = runtimes.start(lab, [*runtimes.python(), *runtimes.go(toolchain, "library.so")])
    before = program.send("collect_go 1")
    tracer = lab.trace(program.popen.pid)
    targets = {r["runtime"]: r["target"] for r in tracer.wait_for_records("attach", 2)}
    after = program.send("churn 20", "collect_go 7")
    program.exit()
    tracer.wait()

    seen = [collection["target"] for collection in tracer.records("collection")]
    assert seen.count(targets["go"]) == after["result"] - before["result"] == 7
    assert seen.count(targets["cpython"]) == after["count"] - before["count"] > 0
    with_sizes = [c["target"] for c in tracer.records("collection") if "heap_after" in c]
    assert with_sizes == [targets["go"]] * 7
    assert all("verdict" in pause for pause in tracer.pauses())


def test_text_names_the_runtime_where_a_process_has_two(lab):
    program = runtimes.start(lab, [*runtimes.python(), *runtimes.go(form="library.so")])
    tracer = lab.trace(program.popen.pid, "--phases", json=False, columns=UNWRAPPED)
    tracer.wait_for(lambda: tracer.stdout.count("STOPPED") == 2, "both headers")
    program.send("collect 1", "collect_go 1")
    program.exit()
    tracer.wait()

    for text in ("cpython: Full (generation 2)", "objects collected: ", "go: GC mark termination"):
        assert text in tracer.stdout
    assert sorted(re.findall(r"(\w+): \S+ traced", tracer.stdout)) == ["cpython", "go"]
