"""The command as Debian 13 builds it: with a newer clang, libbpf and Capstone."""

import sys

import pytest
from harness import BUILD, Tracer, assert_traces_correctly, jdks
from harness.environment import ROOT
from harness.tracer import sources, unavailable

GCTRACE = [ROOT / "tests/kernel/in-debian13.sh", BUILD / "debian13", "/build/gctrace"]


def start(lab, *arguments, watching=()):
    return lab.own(Tracer([*GCTRACE, *arguments], watching))


@pytest.mark.parametrize("source", ["symbols", "usdt"])
def test_it_traces_and_explains_a_jvm(lab, source):
    stripped = lab.directory / "stripped"
    jvm = lab.jvm(jdks.with_usdt().stripped_copy(stripped) if source == "usdt" else None)
    tracer = start(lab, "--json", "-p", jvm.pid, watching=[jvm])
    tracer.wait_until_attached()

    assert sources(tracer.attach())["pauses"] == source
    assert "why" not in unavailable(tracer.attach()) and "why" in sources(tracer.attach())
    assert_traces_correctly(tracer, jvm)


def test_it_finds_the_features_that_this_machines_build_does(lab):
    """Some are found by disassembling, and `info` loads the BPF programs of each."""
    python = lab.start(sys.executable, "-c", "print('ready', flush=True); input()")
    python.wait_for_line("ready")
    jvms = [lab.jvm(collector=collector) for collector in ("G1", "ZGC")]

    for pid in (python.popen.pid, *(jvm.pid for jvm in jvms)):
        theirs = start(lab, "info", "--json", "-p", pid)
        (ours,) = lab.run("info", "--json", "-p", pid).records()
        theirs.wait()
        assert sources(theirs.records()[0]) == sources(ours) and "pauses" in sources(ours)
