"""The JVMTI agent as a source of pauses and events."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, GCTRACE, Tracer, assert_matches_log, jdks, missing, namespaces
from harness.agent import AGENT, CASES, bare_copy, loaded_agents
from harness.jvm import java_command
from harness.tracer import pause_count, sources, unavailable


@pytest.fixture(scope="module")
def bare_jdk(tmp_path_factory):
    return bare_copy(jdks.with_usdt(), tmp_path_factory.mktemp("bare") / "jdk")


def events(tracer, name):
    return [r for r in tracer.records("jvmti") if r["event"] == f"JVMTI_EVENT_{name}"]


def assert_traces_full_gcs(lab, jvm, *options):
    """Three collections of a Serial JVM give three pauses, each within its logged safepoint."""
    tracer = lab.trace(jvm, *options)
    before = len(jvm.safepoints())
    jvm.send("gc 3")
    tracer.stop()
    logged = [s for s in jvm.safepoints()[before:] if "Collect" in s.operation]
    assert sources(tracer.attach())["pauses"] == "agent"
    assert len(tracer.pauses()) == len(logged) == pause_count(tracer.summary()) == 3
    for pause, safepoint in zip(tracer.pauses(), logged):
        assert (pause["operation"], pause["gc"]) == ("GC", True)
        assert 100_000 < pause["duration_ns"] <= safepoint.duration_ns
    assert tracer.summary()["lost"] == 0
    return tracer


def test_a_bare_jvm_needs_the_agent_once_and_can_be_traced_again(lab, bare_jdk):
    jvm = lab.jvm(bare_jdk, "Serial")
    refusal = lab.run("-p", jvm.pid, status=1).stderr
    assert "no symbols or USDT probes; install its debug package or use --agent" in refusal
    assert not loaded_agents(jvm.pid)

    first = assert_traces_full_gcs(lab, jvm, "--agent")
    assert "loading the JVMTI agent" in first.stderr
    assert first.attach()["runtime"] == "hotspot"
    assert {"ttsp", "other_pauses", "collections"} <= unavailable(first.attach()).keys()
    for options in (["--agent"], []):
        jvm.send("gc")
        assert "loading" not in assert_traces_full_gcs(lab, jvm, *options).stderr
    assert len(loaded_agents(jvm.pid)) == 1
    jvm.exit()


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_agent_sees_each_gc_pause_of_the_log(lab, case):
    log = lab.directory / "gc.log"
    old = case.major == 8
    flags = [f"-Xloggc:{log}"] if old else [f"-Xlog:gc*:{log}"]
    jvm = lab.jvm(bare_copy(case.jdk, lab.directory / "bare"), case.collector, flags=flags)
    tracer = lab.trace(jvm, "--agent")
    jvm.send("gc 2", "dump 2", "gc")
    jvm.exit()
    tracer.wait()
    pattern = r"\[Full GC" if old else r"GC\(\d+\) .*Pause .*\dms$"
    assert len(tracer.pauses()) == len(re.findall(pattern, log.read_text(), re.MULTILINE)) >= 3


def test_a_jvm_with_symbols_counts_each_pause_once_and_gains_events(lab, jvm):
    tracer = lab.trace(jvm, "--agent")
    jvm.send("gc 2", "threads 3", "dump")
    tracer.stop()
    assert_matches_log(tracer, jvm)
    assert sources(tracer.attach())["pauses"] == "symbols"
    assert sources(tracer.attach())["jvmti_events"] == "agent"
    assert len(events(tracer, "THREAD_START")) == 3

    later = lab.trace(jvm)
    jvm.send("gc", "threads 1")
    later.stop()
    assert_matches_log(later, jvm)
    assert not later.records("jvmti")
    assert len(lab.run("info", "-p", jvm.pid, "--json").records()) == 1
    jvm.exit()


def test_pauses_only_loads_nothing_where_symbols_give_the_pauses(lab, jvm):
    tracer = lab.trace(jvm, "--agent", "--pauses-only")
    assert "nothing is loaded" in tracer.stderr
    assert not loaded_agents(jvm.pid)


def test_agentpath_reports_threads_exhaustion_and_the_end(lab, bare_jdk):
    jvm = lab.jvm(bare_jdk, "Serial", flags=[f"-agentpath:{AGENT}"])
    assert_traces_full_gcs(lab, jvm)
    tracer = lab.trace(jvm)
    jvm.send("threads 4")
    tracer.wait_for_records("jvmti", 4)
    for start in tracer.records("jvmti"):
        assert start["event"] == "JVMTI_EVENT_THREAD_START"
        assert (start["phase"], start["thread_state"]) == ("JVMTI_PHASE_LIVE", "ALIVE RUNNABLE")
        assert "error" not in start
    assert not events(tracer, "THREAD_END")

    jvm.begin("retain 100")
    jvm.wait(status=1)
    tracer.wait()
    assert "OutOfMemoryError" in jvm.stderr
    exhausted = events(tracer, "RESOURCE_EXHAUSTED")
    assert {record["error"] for record in exhausted} == {"JVMTI_ERROR_OUT_OF_MEMORY"}
    assert "ALIVE" in events(tracer, "THREAD_END")[0]["thread_state"]


def test_a_command_gets_the_agent_from_its_start_and_keeps_its_options(lab, bare_jdk):
    command = java_command(bare_jdk, "Serial", arguments=["gc 2", "exit 3"])
    # The workload prints nothing before it exits, so stdout is all JSON.
    tracer = lab.run(
        "--json", "--agent", "--", *command, status=3, env={"JAVA_TOOL_OPTIONS": "-Dkept=1"}
    )
    assert f'JAVA_TOOL_OPTIONS: -Dkept=1 "-agentpath:{AGENT}"' in tracer.stderr
    assert sources(tracer.attach())["pauses"] == "agent"
    assert len(tracer.pauses()) == 2
    phases = [(r["event"], r["phase"]) for r in tracer.records("jvmti") if "_VM_" in r["event"]]
    assert phases == [
        ("JVMTI_EVENT_VM_START", "JVMTI_PHASE_START"),
        ("JVMTI_EVENT_VM_INIT", "JVMTI_PHASE_LIVE"),
        ("JVMTI_EVENT_VM_DEATH", "JVMTI_PHASE_LIVE"),
    ]


def test_in_a_container_the_copy_is_the_users_and_is_removed(lab, bare_jdk):
    # A link that, outside the container's root, would lead to a directory of the host.
    outside = lab.directory / "outside"
    outside.mkdir()
    outside.chmod(0o777)
    homes = {home: home for home in (bare_jdk.home, jdks.with_usdt().home)}
    jvm = lab.jvm(bare_jdk, "Serial", prefix=namespaces.container(lab, homes))
    root = Path(f"/proc/{jvm.pid}/root")
    inside = ["nsenter", "--target", str(jvm.pid), "--mount"]
    subprocess.run([*inside, "mount", "-t", "tmpfs", "-o", "noexec", "tmp", "/tmp"], check=True)
    (root / outside.relative_to("/")).mkdir(parents=True)
    subprocess.run([*inside, "mount", "-t", "tmpfs", "scratch", outside], check=True)
    (root / "var").mkdir(exist_ok=True)
    (root / "var/tmp").symlink_to(outside)

    assert_traces_full_gcs(lab, jvm, "--agent")
    (path,) = loaded_agents(jvm.pid)
    assert path.startswith(f"{outside}/.") and path.endswith(" (deleted)")
    links = Path(f"/proc/{jvm.pid}/map_files").iterdir()
    copy = next(link for link in links if os.readlink(link) == path).stat()
    assert (copy.st_uid, copy.st_gid) == (namespaces.UNPRIVILEGED_ID,) * 2
    assert copy.st_mode & 0o777 == 0o500
    assert not list((root / outside.relative_to("/")).iterdir())
    assert lab.run("roots", "-p", jvm.pid, "--yes", "--json").records("roots")
    assert len(loaded_agents(jvm.pid)) == 1


def test_an_installed_gctrace_finds_the_agent_and_reports_a_refused_load(lab, jvm):
    (lab.directory / "bin").mkdir()
    (lab.directory / "lib/gctrace").mkdir(parents=True)
    gctrace = shutil.copy(GCTRACE, lab.directory / "bin")
    installed = lab.directory / "lib/gctrace" / AGENT.name

    def run(status):
        command = [gctrace, "-p", jvm.pid, "--agent", "-d", "1ms"]
        tracer = lab.own(Tracer(command, env={"LD_LIBRARY_PATH": str(BUILD)}))
        tracer.wait(status)
        return tracer.stderr

    assert f"{AGENT.name} is in neither {lab.directory}/bin nor" in run(1)
    installed.write_text("no library\n" * 100)
    refusal = run(1)
    assert "the JVM did not load the agent" in refusal
    (copy,) = set(re.findall(rf"/tmp/\.\w+-{AGENT.name}", refusal))
    assert not Path(copy).exists()
    shutil.copy(AGENT, installed)
    run(0)
    assert loaded_agents(jvm.pid)
    jvm.exit()


def test_the_agent_needs_no_libc():
    def output(*command):
        return subprocess.run([*command, AGENT], check=True, capture_output=True, text=True).stdout

    assert "NEEDED" not in output("readelf", "--dynamic")
    assert not output("nm", "--dynamic", "--undefined-only")
    assert {"Agent_OnAttach", "Agent_OnLoad"} <= set(output("nm", "--dynamic").split())
    musl = Path(f"/lib/ld-musl-{platform.machine()}.so.1")
    output(musl if musl.exists() else missing("musl"), "--list")
