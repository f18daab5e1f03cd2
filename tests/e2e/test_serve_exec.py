"""A process that execs the same program again is a new target, though its probes stay in place."""

import re

import pytest
from harness import logs, runtimes, wait_until
from harness.environment import program
from harness.serve import Server
from harness.tracer import NO_LEAK_CHECK, pause_count


@pytest.mark.parametrize("options", [[], ["--no-why"]], ids=["why", "no-why"])
def test_what_follows_an_exec_is_not_credited_to_what_came_before(lab, options):
    python, log = runtimes.start(lab, runtimes.python()), lab.directory / "log"
    server = Server(lab, "-p", python.popen.pid, "--json", "--log", log, *options)
    server.wait_until_tracing(python.popen.pid, runtime="cpython")
    before = python.account["count"]
    traced = python.send("collect 3")["count"] - before

    with server.suspended():
        python.send("restart 0")
        python.send("collect 50")
    wait_until(lambda: len(logs.read(log, "attach")) == 2, "the new program to be traced")
    python.send("collect 7")
    server.process.stop()

    old, new = logs.read(log, "summary")
    assert [detach["reason"] for detach in logs.read(log, "detach")] == ["exec", "stopped"]
    assert old["target"] != new["target"]
    assert (pause_count(old), pause_count(new)) == (traced, 7)


def test_a_slot_is_cleared_only_after_a_grace_period(lab):
    """A write to a map of maps is what waits for one."""
    python, calls = runtimes.start(lab, runtimes.python()), lab.directory / "calls"
    prefix = [*NO_LEAK_CHECK, program("strace"), "-f", "-e", "trace=bpf", "-o", calls]
    tracer = lab.trace(python.popen.pid, prefix=prefix)
    python.send("collect 1", "restart 0")
    tracer.wait()

    text = calls.read_text()
    outer = re.search(r'map_name="grace_outer".* = (\d+)', text)[1]
    waited = text.index(f"BPF_MAP_UPDATE_ELEM, {{map_fd={outer},")
    assert tracer.records("detach")[0]["reason"] == "exec"
    assert waited < text.index("BPF_MAP_LOOKUP_BATCH") < text.index("BPF_MAP_DELETE_ELEM")
