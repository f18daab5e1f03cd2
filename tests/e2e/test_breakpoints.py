"""A feature is traced only if its breakpoints are in the target's memory."""

import socket
import subprocess
from pathlib import Path

import pytest
from harness import runtimes, wait_until
from harness.environment import ROOT, program
from harness.namespaces import after_mounts
from harness.tracer import sources, unavailable

SOURCES = ROOT / "tests/workloads"
NOT_THERE = "did not reach the process's memory"
OUT_OF_REACH = "where no probe can reach it"


def build(output, *arguments):
    command = [program("gcc"), "-O2", f"-I{ROOT}/include", *arguments, "-o", output]
    subprocess.run(command, check=True)
    return output


def hiding(lab, how):
    library = build(lab.directory / "hiding.so", "-shared", "-fPIC", SOURCES / "probe_hiding.c")
    return ["env", f"LD_PRELOAD={library}", f"HIDE={how}"]


def start(lab, *command):
    process = lab.start(*command)
    process.wait_for_line("done")
    return process


def send(process, *lines):
    for line in lines:
        answers = len(process.lines)
        process.write_line(line)
        process.wait_for_line("done", answers)


@pytest.mark.parametrize("how", ["writable", "moved"])
@pytest.mark.parametrize("runtime", ["ruby", "node"], ids=["usdt", "symbols"])
def test_a_runtime_whose_pauses_would_be_missed_is_refused(lab, runtime, how):
    command = runtimes.ruby() if runtime == "ruby" else runtimes.node(newest=True)[2:]
    target = runtimes.start(lab, [*hiding(lab, f"{how} lib{runtime}"), *command])

    tracer = lab.run("--json", "-p", target.popen.pid, status=1)
    assert NOT_THERE in tracer.stderr and f"lib{runtime}" in tracer.stderr
    assert not tracer.records()
    (info,) = lab.run("info", "--json", "-p", target.popen.pid).records()
    assert not info.get("sources") and OUT_OF_REACH in unavailable(info)["pauses"]


def test_an_optional_feature_is_withdrawn_from_every_file_with_what_needs_it(lab):
    source = lab.directory / "optional.c"
    source.write_text("#include <gctrace/probes.h>\nvoid end(void);\n"
                      "void end(void) { GCTRACE_COLLECTION_END(0, 1, 0); }\n")
    flags = "-shared", "-fPIC", "-falign-functions=4096", "-Wl,--no-as-needed"
    library = build(lab.directory / "optional.so", *flags, source)
    parts = SOURCES / "probe_driver.c", SOURCES / "probe_library.c"
    path = build(lab.directory / "driver", *parts, "-Wl,--no-as-needed", library)
    driver = start(lab, *hiding(lab, "writable optional.so"), path)
    (info,) = lab.run("info", "--json", "-p", driver.popen.pid).records()
    tracer = lab.trace(driver.popen.pid)
    send(driver, "pause A 0", "begin B 1", "end - 1", "resume - 0", "stall Wait 5000 64")
    tracer.stop()

    for feature in ("collections", "phases", "evacuation"):
        assert NOT_THERE in unavailable(tracer.attach())[feature]
        assert OUT_OF_REACH in unavailable(info)[feature]
        assert feature not in {*sources(tracer.attach()), *sources(info)}
    assert {"pauses", "stalls"} <= set(sources(info))
    assert [len(tracer.records(kind)) for kind in ("pause", "stall")] == [1, 1]


@pytest.mark.parametrize(
    "nop", ["0x0f,0x1f,0x44,0,0", "0x66,0x2e,0x0f,0x1f,0x84,0,0,0,0,0"], ids=["5", "10"]
)
def test_a_site_that_the_kernel_has_optimised_for_another_tracer_counts(lab, nop):
    source = SOURCES / "probe_long_nop.c"
    target = start(lab, build(lab.directory / "python", "-rdynamic", f'-DNOP="{nop}"', source))
    first = lab.trace(target.popen.pid)
    send(target, "", "")
    second = lab.trace(target.popen.pid)
    send(target, "", "", "")

    for tracer, count in ((first, 5), (second, 3)):
        tracer.stop()
        assert len(tracer.pauses()) == count


def test_memory_that_cannot_be_read_is_said_to_be_unchecked(lab):
    target = runtimes.start(lab, runtimes.python())
    unreadable = lab.directory / "socket"
    lab.enter_context(socket.socket(socket.AF_UNIX)).bind(str(unreadable))
    prefix = after_mounts(["mount", "--bind", unreadable, f"/proc/{target.popen.pid}/mem"])
    tracer = lab.trace(target.popen.pid, prefix=prefix)
    target.send("collect 2")
    tracer.stop()

    assert "cannot read its memory" in unavailable(tracer.attach())["probe_check"]
    assert len(tracer.pauses()) >= 2


def test_only_the_kernels_own_page_stays_after_a_detach(lab, jvm):
    def special_mappings():
        lines = Path(f"/proc/{jvm.pid}/maps").read_text().splitlines()
        return {line.split()[-1] for line in lines if line.endswith("]")}

    code, before = jvm.libjvm_code(), special_mappings()
    tracer = lab.trace(jvm)
    jvm.send("gc")
    tracer.stop()

    assert tracer.pauses()
    wait_until(lambda: jvm.libjvm_code() == code, "the breakpoints to go")
    assert special_mappings() - before <= {"[uprobes]"}
