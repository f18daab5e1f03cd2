"""Text fits the terminal's width, or 120 columns without one, and says the same at any."""

import re
import subprocess

import pytest

from harness import saved_logs
from harness.namespaces import PidNamespace
from harness.serve import Server
from harness.text import UNWRAPPED, unwrapped

DURATION = r"[\d.]+(?:ns|us|ms|s)\b"
ROW = r"\d\d:\d\d:\d\d\.\d{3} "
CAUSE = rf"[a-zA-Z][a-zA-Z/ ]+ {DURATION}"


def assert_fits(text, columns):
    assert text and [line for line in text.splitlines() if len(line) > columns] == []


def rows(text):
    """Each event's own line with those under it."""
    return re.findall(rf"^{ROW}.*\n(?: .*\n)*", text, re.MULTILINE)


def words(text):
    """What is said, in any order, without what only the layout adds."""
    return sorted(set(re.findall(r"[\w.%>/]+", text)) - {"heap", "TTSP", "HEAP"})


def test_a_live_trace_fits_a_terminal_a_pipe_and_a_log(lab):
    jvm, idle = lab.jvm(), lab.jvm()
    log = lab.directory / "gc.log"
    tracers = [
        (80, lab.trace(jvm, "--phases", json=False, columns=80)),
        (80, lab.trace([jvm, idle], "--log", log, json=False, columns=80)),
        (120, lab.trace(jvm, "--phases", json=False, columns=120)),
        (120, lab.trace(jvm, "--phases", json=False)),
    ]
    before = len(jvm.safepoints())

    jvm.send("allocate 100", "gc", "dump 2")
    for _, tracer in tracers:
        tracer.stop()

    for columns, text in [*((c, t.stdout) for c, t in tracers), (120, log.read_text())]:
        assert_fits(text, columns)
        heads = next(line for line in text.splitlines() if line.startswith("TIME"))
        assert ("HEAP" in heads) == (columns == 120) and heads.index("WHY") <= columns - 24
        assert len(rows(text)) == len(jvm.safepoints()) - before >= 4
        for row in rows(text):
            assert re.match(rf"{ROW}.* {DURATION} .* {CAUSE}", row), row
            assert "ThreadDump" in row or re.search(r"[\d.]+M>[\d.]+[KM]", row), row
        order = ("traced, stopped", "not checked", "\nAFTER THE", "\nallocation rate", "\nPAUSE ")
        assert sorted(order, key=text.index) == list(order)
        assert re.search(r"\nevacuation: \d+ regions chosen \(.* copied", unwrapped(text))


def test_a_live_trace_follows_a_resize(lab, jvm):
    tracer = lab.trace(jvm, json=False, columns=120)
    jvm.send("dump")
    tracer.wait_for_line("requested by")

    subprocess.run(["stty", "-F", f"/proc/{tracer.pid}/fd/1", "cols", "80"], check=True)
    jvm.send("gc")
    tracer.stop()

    _, wide, narrow = re.split("^TIME", tracer.stdout, flags=re.MULTILINE)
    assert "TTSP  HEAP" in wide and "ThreadDump" in wide
    assert "Full (System.gc())" in narrow
    assert_fits(f"TIME{narrow}", 80)


@pytest.mark.parametrize("columns", [None, 120, 80])
def test_a_report_says_the_same_at_any_width(lab, columns):
    arguments = ("report", "--events", "--phases", saved_logs.SCHEMA_1)
    whole = lab.run(*arguments, columns=UNWRAPPED).stdout
    text = lab.run(*arguments, columns=columns).stdout

    assert_fits(text, columns or 120)
    assert max(map(len, whole.splitlines())) in range(121, 400)
    events, _, summary = text.partition(" traced, ")
    whole_events, _, whole_summary = whole.partition(" traced, ")
    assert words(events) == words(whole_events) and len(rows(events)) == len(rows(whole_events))
    assert summary.split() == whole_summary.split()


def test_the_other_commands_fit_80_columns(lab):
    namespace = PidNamespace(lab)
    jvm = lab.jvm(prefix=namespace.prefix)
    server = Server(lab, "-p", jvm.pid)
    server.wait_until_tracing(jvm.pid)
    server.ctl("log", "on", lab.directory / f"{'long-' * 20}name.log")

    for prefix, arguments, expected in [
        (namespace.prefix, ["list"], "Driven"),
        ((), ["info", "-p", jvm.pid], "Features"),
        ((), ["heap", "-p", jvm.pid, "--top", 200], "java.lang.String"),
        ((), ["roots", "-p", jvm.pid, "--yes"], "JVMTI_HEAP_ROOT_THREAD"),
        ((), ["ctl", "--control", server.socket, "status"], "log on"),
    ]:
        text = lab.run(*arguments, prefix=prefix, columns=80).stdout
        assert_fits(text, 80)
        assert expected in text
