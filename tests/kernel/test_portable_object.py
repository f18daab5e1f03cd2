"""What the portable BPF object does in another way than the usual one, on the kernel it is for."""

import re
import shutil
import signal
import time
from pathlib import Path

from guest import SMALL_JVM, only_on_the_oldest
from harness import bpf, dotnet, gc_run, jdks, runtimes
from harness.blocked_log import BlockedLog
from harness.namespaces import hiding
from harness.rankings import ranking
from harness.serve import Server, assert_exact
from harness.tracer import histograms, pause_count, unavailable
from test_evacuation import assert_choice_equals_the_log, reported_evacuation
from test_provider import EXAMPLE, collect, start

pytestmark = only_on_the_oldest

BTF = Path("/sys/kernel/btf/vmlinux")
# The kinds of program that need the kernel's own BTF, as numbered in fdinfo.
TYPED_PROGRAMS = {"26", "27", "28", "29"}


def python_count(account):
    return sum(generation["collections"] for generation in account["generations"])


def test_one_server_tells_every_runtime_and_process_apart(lab):
    """With no cookies. The two Pythons have their USDT probes at the same addresses."""
    jvm, example = lab.jvm(jdks.by_major(17), flags=SMALL_JVM), start(lab, EXAMPLE)
    counted = [
        ("cpython", runtimes.python(), python_count),
        ("cpython", runtimes.python(), python_count),
        ("go", runtimes.go(), lambda account: account["count"]),
        ("ruby", runtimes.ruby(), lambda account: account["count"]),
    ]
    programs = [runtimes.start(lab, command) for _, command, _ in counted]
    pids = [jvm.pid, *(each.popen.pid for each in (example, *programs))]
    server = Server(lab, "--max-targets", 8, "-p", " ".join(map(str, pids)))

    for times, (program, (runtime, _, count)) in enumerate(zip(programs, counted), 3):
        server.wait_until_tracing(program.popen.pid, runtime=runtime)
        before = count(program.account)
        collected = count(program.send(f"collect {times}")) - before
        assert collected >= times
        server.wait_for_total(collected, "collections_total", pid=program.popen.pid)
    server.wait_for_message(rf"pid {example.popen.pid}: tracing")
    collect(example, 7)
    server.wait_for_total(7, "pause_seconds_count", pid=example.popen.pid)
    server.wait_until_tracing(jvm)
    assert_exact(server, jvm, 5)


def test_dotnets_collections_have_their_sizes_and_its_pauses_their_causes(lab):
    program = runtimes.start(lab, dotnet.command())
    before = program.account
    tracer = runtimes.trace_through(lab, program, "keep 6", "background 1", "collect 2")

    collections = tracer.records("collection")
    assert len(collections) == program.account["count"] - before["count"]
    assert collections[-1]["live_bytes"] == sum(max(n, 0) for n in program.account["full"]["after"])
    assert all({"ttsp_ns", "verdict"} <= set(pause) for pause in tracer.pauses() if pause["gc"])


def test_a_command_keeps_its_status_and_its_limit_on_locked_memory(lab):
    script = "import gc; gc.disable(); [gc.collect() for _ in range(9)]; raise SystemExit(7)"
    command = ["sh", "-c", 'ulimit -l >&2; /usr/bin/python3 -I -S -c "$0"', script]
    limited = ["prlimit", "--memlock=65536:65536"]

    tracer = lab.run("--json", "--no-why", "--", *command, prefix=limited, status=7)

    assert "64" in tracer.stderr.splitlines()
    assert sum(each["kind"] == "full" for each in tracer.records("collection")) >= 9
    assert pause_count(tracer.summary()) == len(tracer.pauses())
    assert tracer.records("detach")[0]["exit_code"] == 7


def test_zgc_stalls_equal_the_log(lab):
    flags = ["-XX:TieredStopAtLevel=1", "-Xlog:gc=debug:stderr"]
    jvm = gc_run.start(lab, jdks.by_major(17), "ZGC", flags)

    run = gc_run.trace(lab, jvm, "race 4 40", "fill")

    gc_run.assert_matches_gc_log(run)
    logged = re.findall(r" ((?:Allocation|Relocation) Stall) \(.*\) [\d.]+ms", jvm.stderr)
    stalls = run.tracer.records("stall")
    assert logged and sorted(stall["kind"] for stall in stalls) == sorted(logged)
    counted = histograms(run.tracer.summary(), "stall").values()
    lengths = [stall["duration_ns"] for stall in stalls]
    assert sum(histogram["sum_ns"] for histogram in counted) == sum(lengths)
    assert max(histogram["max_ns"] for histogram in counted) == max(lengths)


def test_the_longest_loop_walks_every_region_of_shenandoah(lab):
    flags = [*gc_run.NO_PACING, "-XX:TieredStopAtLevel=1"]
    jvm = gc_run.start(lab, jdks.by_major(17), "Shenandoah", flags)

    run = gc_run.trace(lab, jvm, "churn 100 8")

    for record, logged in run.pairs:
        assert_choice_equals_the_log(record, logged)
    assert any(fields["free_regions"] for fields in reported_evacuation(run).values())
    assert run.tracer.summary()["lost"] == 0


def test_with_types_from_a_file_a_blocked_pause_is_explained_while_open_and_at_its_end(lab):
    types = shutil.copy(BTF, lab.directory)
    log = BlockedLog(lab)
    jvm = lab.jvm(jdks.by_major(17), flags=[*SMALL_JVM, *log.flags])
    tracer = lab.trace(jvm, "--btf", types, "--stacks", prefix=hiding(BTF.parent))
    kinds = {fields["prog_type"] for _, fields in bpf.descriptors(tracer.pid, "prog_type")}

    with log.holding_a_pause(jvm):
        (told,) = tracer.wait_for_records("open_pause")
        time.sleep(1)
    (pause,) = tracer.wait_for(lambda: [each for each in tracer.pauses() if each["gc"]], "its end")
    jvm.kill()
    tracer.wait()

    assert kinds and not kinds & TYPED_PROGRAMS
    assert "why.kernel_stack" in unavailable(tracer.attach())
    for record in (told, pause):
        (wait,) = (each for each in record["waits"] if each["cause"] == "blocked")
        assert (wait["thread"], wait["syscall"]) == ("VM Thread", "write")
        assert wait["file"] == str(log.path) and "kernel_stack" not in wait
    assert pause["why_ns"]["blocked"] >= 10**9
    (stack,) = ranking(tracer.summary(), "triggering_stacks")
    assert "java.lang.System.gc(" in stack
    assert tracer.records("detach")[0]["signal"] == signal.SIGKILL
