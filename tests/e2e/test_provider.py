"""The probes of probes.h. The oracle is the example collector's own account."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, wait_until
from harness.environment import ROOT, program
from harness.tracer import histograms, pause_count, sources, unavailable

EXAMPLE = BUILD / "gctrace-example"
DRIVER, LIBRARY = (ROOT / f"tests/workloads/probe_{name}.c" for name in ("driver", "library"))
EVACUATION_BYTES = 19 * 8


def compile_with(compiler, *arguments):
    name, *flags = compiler.split()
    strict = ["-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
    subprocess.run([program(name), *flags, *strict, *arguments], check=True)


@pytest.fixture(scope="module")
def driver_path(tmp_path_factory):
    """Its pauses begin in the executable and end in a shared object that has no C library."""
    directory = tmp_path_factory.mktemp("driver")
    library = directory / "library.so"
    compile_with("gcc -O2 -shared -fPIC -nostdlib -Wl,-z,defs", LIBRARY, "-o", library)
    compile_with("gcc -O2", DRIVER, library, "-o", directory / "driver")
    return directory / "driver"


def start(lab, *command, env=None):
    process = lab.start(*command, env=env)
    process.wait_for(lambda: process.lines, "its first line")
    return process


def send(driver, *lines):
    expected = driver.lines.count("done") + len(lines)
    driver.write_line("\n".join(lines))
    driver.wait_for(lambda: driver.lines.count("done") == expected, "its answers")


def traced(lab, path, *lines, options=(), before=()):
    driver = start(lab, path)
    if before:
        send(driver, *before)
    tracer = lab.trace(driver.popen.pid, *options)
    send(driver, *lines)
    driver.popen.stdin.close()
    driver.wait()
    tracer.wait()
    return tracer


def account(example, event):
    return [entry for entry in map(json.loads, example.lines[:]) if entry["event"] == event]


def collect(example, cycles):
    expected = len(account(example, "collection")) + cycles
    example.write_line("\n" * (cycles - 1))
    example.wait_for(lambda: len(account(example, "collection")) == expected, "collections")


def assert_between(duration_ns, first, last):
    assert last["before_ns"] - first["after_ns"] <= duration_ns
    assert duration_ns <= last["after_ns"] - first["before_ns"]


def test_a_late_attach_matches_the_collectors_own_account(lab):
    example = start(lab, EXAMPLE)
    collect(example, 2)
    tracer = lab.trace(example.popen.pid)
    example.lines.clear()
    collect(example, 12)
    tracer.stop()
    summary, collections = tracer.summary(), tracer.records("collection")
    assert summary["lost"] == 0

    own = account(example, "collection")
    fields = set(own[0]) - {"event", "gc_id", "heap_before", "heap_after"}
    assert len(fields) == 13
    for seen, truth in zip(collections, own, strict=True):
        assert seen["evacuation"] == {field: truth[field] for field in fields}
        assert all(seen[key] == truth[key] for key in ("gc_id", "heap_before", "heap_after"))
        assert (seen["cause"], seen["concurrent"]) == ("Heap Half Full", True)
    sums = {field: sum(truth[field] for truth in own) for field in fields - {"free_regions"}}
    assert summary["evacuation"] == sums and all(sums.values())

    phases, stack = iter(phase for each in collections for phase in each["phases"]), []
    for entry in map(json.loads, example.lines):
        if entry["event"] == "phase_begin":
            stack.append((entry, next(phases)))
        elif entry["event"] == "phase_end":
            begin, phase = stack.pop()
            assert (phase["name"], phase["level"]) == (begin["name"], len(stack))
            assert_between(phase["duration_ns"], begin, entry)
    assert [each["count"] for each in histograms(summary, "phase").values()] == [12] * 5

    ends = account(example, "pause_begin"), account(example, "pause_end")
    for pause, begin, end, truth in zip(tracer.pauses(), *ends, own, strict=True):
        assert (pause["operation"], pause["gc_ids"]) == ("Final Collection", [truth["gc_id"]])
        assert_between(pause["duration_ns"], begin, end)

    changes, logged = tracer.records("status"), account(example, "status")
    assert "duration_ns" not in changes[0]
    for change, entered, left in zip(changes[1:], logged[:-1], logged[1:], strict=True):
        assert_between(change["duration_ns"], entered, left)
    spent = histograms(summary, "status")
    assert len(spent) == 31
    for name, histogram in spent.items():
        times = (each.get("duration_ns", 0) for each in changes if each["from"] == name)
        assert histogram["sum_ns"] == sum(times)


def test_identity_is_known_before_any_probe_fires(lab):
    pid = start(lab, EXAMPLE).popen.pid
    private = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"]
    script = f'read -r _ < <(sleep 60 | {EXAMPLE}); exec "$@"'
    listed = lab.run("list", "--json", prefix=[*private, "bash", "-c", script, "-"]).records()
    described = lab.run("info", "--json", "-p", pid).records()
    for (record,) in (listed, described, [lab.trace(pid).attach()]):
        identity = record["runtime"], record["version"], record["collector"]
        assert identity == ("example", "1.0", "regions-64K")
    assert sources(described[0])["evacuation"] == "usdt"
    assert "gctrace:compile" in unavailable(described[0])["jit"]


def semaphores_set(pid):
    base = int(Path(f"/proc/{pid}/maps").read_text().partition("-")[0], 16)
    symbols = subprocess.check_output([program("nm"), EXAMPLE], text=True)
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        return {
            name
            for address, name in re.findall(r"(\w+) \w gctrace_(\w+)_semaphore", symbols)
            if any(os.pread(memory.fileno(), 2, base + int(address, 16)))
        }


@pytest.mark.parametrize("attach", ["best", "perf"])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_semaphores_are_set_only_while_tracing(lab, attach, ending):
    example = start(lab, EXAMPLE)
    pid = example.popen.pid
    assert not semaphores_set(pid)
    tracer = lab.trace(pid, env={"GCTRACE_ATTACH": attach})
    assert len(semaphores_set(pid)) == 10
    collect(example, 1)
    tracer.wait_for_records("collection")
    os.kill(tracer.pid, ending)
    tracer.wait(None)
    wait_until(lambda: not semaphores_set(pid), "the semaphores to clear")
    collect(example, 1)


def test_pauses_only_enables_no_other_probe(lab):
    pid = start(lab, EXAMPLE).popen.pid
    lab.trace(pid, "--pauses-only")
    assert semaphores_set(pid) == {"pause_begin", "pause_reached", "pause_end"}


def test_arguments_are_evaluated_only_while_traced(lab, driver_path):
    driver = start(lab, driver_path)
    send(driver, "guard -")
    assert "evaluated" not in driver.lines
    lab.trace(driver.popen.pid)
    send(driver, "guard -")
    assert "evaluated" in driver.lines


def test_a_command_is_traced_from_its_first_pause_in_every_file(lab, driver_path):
    script = f"printf 'pause First 0\\nresume - 0\\n' | {driver_path} >/dev/null"
    tracer = lab.run("--json", "--", "sh", "-c", script)
    assert [pause["operation"] for pause in tracer.pauses()] == ["First"]


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -std=c99 -O0 -no-pie",
        "gcc -O2 -flto -static",
        "gcc -O2 -masm=intel",
        "clang -O2 -masm=intel",
        "g++ -x c++ -std=c++11 -O2",
        "clang++ -x c++ -O2 -fuse-ld=lld -ffunction-sections -Wl,--icf=all,--gc-sections -s",
    ],
)
def test_any_build_can_be_traced(lab, compiler):
    compile_with(compiler, DRIVER, LIBRARY, "-o", lab.directory / "driver")
    (pause,) = traced(lab, lab.directory / "driver", "pause REMOTE 0", "resume - 0").pauses()
    assert pause["operation"] == "Untouched" and "ttsp_ns" in pause


def test_probes_can_be_compiled_out(lab):
    compile_with("gcc -DGCTRACE_NO_PROBES", DRIVER, LIBRARY, "-o", lab.directory / "driver")
    pid = start(lab, lab.directory / "driver").popen.pid
    assert "no supported runtime" in lab.run("-p", pid, status=1).stderr


def test_a_site_that_is_no_nop_is_refused(lab):
    notes = subprocess.check_output([program("readelf"), "-n", EXAMPLE], text=True)
    address = int(re.search(r"pause_end\s+Location: (\w+)", notes)[1], 16)
    stated, wrong = (value.to_bytes(8, "little") for value in (address, 1))
    head, owner, rest = EXAMPLE.read_bytes().partition(b"stapsdt\0" + stated)
    damaged = lab.directory / "damaged"
    damaged.write_bytes(head + owner.replace(stated, wrong) + rest)
    damaged.chmod(0o755)
    run = lab.run("-p", start(lab, damaged).popen.pid, status=1)
    assert "gctrace:pause_end is malformed" in run.stderr


def test_an_argument_that_libbpf_cannot_read_is_named(lab):
    source = lab.directory / "by_hand.c"
    source.write_text(
        "#include <stdio.h>\n#include <sys/sdt.h>\nlong domain;\n"
        "int main(void) { puts(\"ready\"); fflush(stdout); domain = getchar();\n"
        'STAP_PROBE3(gctrace, pause_begin, 0, 0, 0); __asm__ volatile(STAP_PROBE_ASM('
        "gctrace, pause_end, 8@domain(%%rip)) ::); }\n"
    )
    compile_with("gcc -O2", source, "-o", lab.directory / "by_hand")
    pid = start(lab, lab.directory / "by_hand").popen.pid
    for command in ([], ["info"]):
        message = lab.run(*command, "-p", pid, status=1).stderr
        assert "pause_end has an argument that libbpf cannot read, 8@domain(%rip)" in message


def test_a_jvm_with_the_provider_is_two_targets(lab):
    both = lab.directory / "both.so"
    compile_with("gcc -shared -fPIC", DRIVER, LIBRARY, "-o", both)
    jvm = lab.jvm(env={"LD_PRELOAD": str(both)})
    tracer = lab.gctrace("--json", "-p", jvm.pid)
    runtimes = {record["runtime"] for record in tracer.wait_for_records("attach", 2)}
    assert runtimes == {"hotspot", "driver"}


def test_domains_pause_apart_and_own_their_collections(lab, driver_path):
    lines = "pause A 0", "pause B 7", "begin Asked 1", "end - 1", "resume - 0", "resume - 7"
    first, second = traced(lab, driver_path, *lines).pauses()
    assert (first["operation"], first["gc"], first["gc_ids"]) == ("A", True, [1])
    assert (second["operation"], second["gc"], second["domain"]) == ("B", False, 7)


def test_stalls_compilations_and_jvmti_events_are_named(lab, driver_path):
    lines = "stall Wait 5000 64", "compile a.b 1 2 4 900", "jvmti - 81 4 5 -1"
    tracer = traced(lab, driver_path, *lines, options=["--jit"])
    expected = {
        "stall": {"kind": "Wait", "duration_ns": 5000, "bytes": 64, "thread": "driver"},
        "compile": {"method": "a.b", "result": "failure", "role": "use", "duration_ns": 900},
        "jvmti": {
            "event": "JVMTI_EVENT_GARBAGE_COLLECTION_START",
            "phase": "JVMTI_PHASE_LIVE",
            "thread_state": "ALIVE RUNNABLE",
            "error": None,
        },
    }
    for kind, fields in expected.items():
        (record,) = tracer.records(kind)
        assert {key: record.get(key) for key in fields} == fields


def test_what_was_open_at_the_attach_is_partial_and_no_loss(lab, driver_path):
    before = "pause A 0", "begin Early 1", "enter Mark 1"
    tracer = traced(lab, driver_path, "leave - 1", "end - 1", "resume - 0", before=before)
    assert tracer.records("collection")[0]["partial"]
    assert not tracer.pauses() and tracer.summary()["lost"] == 0


def test_bad_input_is_counted_by_its_kind(lab, driver_path):
    lines = [
        *("pause A 0", "resume - 0", "resume - 0"),
        *("begin BAD 1", "leave - 1", "enter Unended 1", "evacuate - 1 0", "end - 1", "end - 1"),
        *("begin Deep 2", *["enter P 2"] * 11, *["leave - 2"] * 11, "end - 2"),
        *(f"stall {'x' * 127} 1", f"stall {'x' * 128} 1", f"compile {'m' * 256} 0", "stall A -2"),
        *("begin Older 3", "evacuate - 3 24", "end - 3"),
        *("begin Newer 4", f"evacuate - 4 {EVACUATION_BYTES + 64}", "evacuate - 4 8", "end - 4"),
    ]
    tracer = traced(lab, driver_path, *lines, options=["--jit"])
    assert tracer.summary()["lost_by"] == {
        "unbalanced": 4,
        "too_deep": 3,
        "bad_pointer": 2,
        "bad_value": 1,
        "name_too_long": 2,
        "struct_size": 3,
    }
    older, newer = (each["evacuation"] for each in tracer.records("collection")[2:])
    assert (older, newer) == ({"cset_regions": 3}, {"cset_regions": 3, "failed_bytes": 17})
    assert tracer.records("stall")[0]["kind"] == "x" * 127


def test_a_flood_of_names_is_bounded_and_loses_no_pause(lab, driver_path):
    lines = [line for i in range(2000) for line in (f"pause name{i} 0", "resume - 0")]
    summary = traced(lab, driver_path, *lines, options=["--summary"]).summary()
    assert pause_count(summary) == 2000
    assert len(histograms(summary)) == 513
    assert summary["lost_by"]["too_many_names"] == 2000 - 512


def test_bpftrace_reads_the_probes(lab):
    example = start(lab, EXAMPLE)
    script = (
        f"usdt:{EXAMPLE}:gctrace:collection_begin {{ @cause = str(arg3); }}"
        f'usdt:{EXAMPLE}:gctrace:evacuation /@cause != ""/ {{'
        ' printf("seen %s:%d:%d\\n", @cause, *(uint64 *)(arg1 + 8), *(uint64 *)(arg1 + 16)); }'
    )
    reader = lab.start(program("bpftrace"), "-B", "line", "-p", example.popen.pid, "-e", script)
    reader.wait_for(lambda: collect(example, 1) or "seen" in reader.stdout, "an evacuation")
    cause, gc_id, regions = reader.wait_for_line("seen").split(":")
    assert cause == "seen Heap Half Full"
    assert int(regions) == account(example, "collection")[int(gc_id) - 1]["cset_regions"]
