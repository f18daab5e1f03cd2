"""`gctrace roots`."""

import os
import pty
import subprocess

import pytest

from harness import GCTRACE, jdks
from harness.agent import CASES, assert_untouched, bare_copy, loaded_agents
from harness.process import TIMEOUT_S

LIMIT = 100_000


def count_roots(lab, jvm):
    (record,) = lab.run("roots", "-p", jvm.pid, "--yes", "--json").records()
    assert (record["type"], record["pid"]) == ("roots", jvm.pid)
    return record


def counts(part):
    by_kind = {entry["kind"]: entry["count"] for entry in part["kinds"]}
    assert sum(by_kind.values()) == part["total"]
    assert list(by_kind.values()) == sorted(by_kind.values(), reverse=True)
    return by_kind


@pytest.mark.parametrize("case", CASES, ids=str)
def test_roots_follow_the_threads_and_references_stop_at_the_limit(lab, case):
    # Compiler threads are roots too, and would come and go.
    jvm = lab.jvm(case.jdk, case.collector, flags=["-Xmx256m", "-Xint"])
    before = count_roots(lab, jvm)
    assert before["truncated"] == (before["references"]["total"] == LIMIT)
    jvm.send("threads 25", "retain 100")
    after = count_roots(lab, jvm)

    old, new = counts(before["roots"]), counts(after["roots"])
    assert new["JVMTI_HEAP_ROOT_THREAD"] == old["JVMTI_HEAP_ROOT_THREAD"] + 25
    assert new["JVMTI_HEAP_ROOT_SYSTEM_CLASS"] > 300
    assert after["truncated"] and after["references"]["total"] == LIMIT
    assert counts(after["references"])["JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT"] > 0
    assert len(loaded_agents(jvm.pid)) == 1
    jvm.exit()
    assert jvm.lines[0] == "ready" and len(jvm.lines) == 3
    if case.major >= 17:
        walks = [s for s in jvm.safepoints() if s.operation == "HeapWalkOperation"]
        assert len(walks) == 2
        assert after["duration_ns"] > walks[1].duration_ns / 4


def test_text_has_both_tables_and_counting_turns_no_event_on(lab):
    jvm = lab.jvm(bare_copy(jdks.newest(), lab.directory / "bare"))
    counted = lab.run("roots", "-p", jvm.pid, "--yes")
    assert "loading the JVMTI agent" in counted.stderr
    assert counted.lines[0].startswith(f"pid {jvm.pid}  counted in ")
    rows = [line.rsplit(maxsplit=1) for line in counted.lines[1:] if line]
    totals = [int(count) for label, count in rows if label == "total"]
    assert totals == [
        sum(int(count) for label, count in rows if label.startswith(prefix))
        for prefix in ("JVMTI_HEAP_ROOT_", "JVMTI_HEAP_REFERENCE_")
    ]
    assert all(totals)

    assert "use --agent" in lab.run("-p", jvm.pid, status=1).stderr
    tracer = lab.trace(jvm, "--agent")
    jvm.send("gc")
    tracer.wait_for_records("pause")
    assert len(loaded_agents(jvm.pid)) == 1
    jvm.exit()


def test_it_asks_on_a_terminal_and_needs_yes_elsewhere(lab, jvm):
    def answer(text):
        keyboard, terminal = pty.openpty()
        lab.callback(os.close, keyboard)
        lab.callback(os.close, terminal)
        os.write(keyboard, text)
        command = [GCTRACE, "roots", "-p", str(jvm.pid)]
        done = subprocess.run(
            command, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE, timeout=TIMEOUT_S
        )
        shown = b""
        while b"Go on? [y/N]" not in shown:
            shown += os.read(keyboard, 4096)
        assert b"never unloads" in shown
        return done.returncode, b"JVMTI_HEAP_ROOT_THREAD" in done.stdout

    assert "add --yes" in lab.run("roots", "-p", jvm.pid, status=2).stderr
    for text in (b"n\n", b"\n", b"yet\n", b"\x04"):
        assert answer(text) == (1, False)
    assert_untouched(jvm, jvm.pid)
    assert answer(b" Y\n") == (0, True)
    jvm.exit()
