"""Bad input gets one line that names the cause and the way out, and a non-zero exit."""

import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from harness import BUILD, GCTRACE, Process, elf, jdks
from harness.namespaces import as_user, hiding

FAILURE, BAD_USAGE = 1, 2


def assert_refused(process, cause, status=FAILURE):
    """The message has the form "gctrace: CAUSE; WAY OUT"."""
    process.wait(status)
    assert process.stdout == ""
    (message,) = (line for line in process.stderr.splitlines() if line.startswith("gctrace: "))
    assert re.search(cause, message, re.IGNORECASE)
    assert re.search(r"; \S", message) or "--help" in process.stderr
    assert "libbpf:" not in process.stderr


def test_no_such_pid(lab):
    # The kernel hands out pids below this one.
    pid = Path("/proc/sys/kernel/pid_max").read_text().strip()

    assert_refused(lab.gctrace("-p", pid), f"{pid}.*no such process|no (such )?process.*{pid}")


@pytest.mark.parametrize("pid", ["java", "12x", "", "0", "-5", "1.5", "99999999999999999999"])
def test_malformed_pid(lab, pid):
    assert_refused(lab.gctrace("-p", pid), "pid|process id", BAD_USAGE)


@pytest.mark.parametrize("option", ["-d", "-i", "--slower-than"])
@pytest.mark.parametrize("time", ["soon", "5x", "", "-1s", "1.2.3s", "nan", "9" * 30])
def test_malformed_time(lab, option, time):
    target = lab.start("cat")

    tracer = lab.gctrace("-p", target.popen.pid, option, time)

    assert_refused(tracer, "time|duration", BAD_USAGE)
    assert time in tracer.stderr


@pytest.mark.parametrize("arguments", [[], ["--frobnicate"], ["frobnicate"], ["-p"], ["--"]])
def test_bad_usage(lab, arguments):
    tracer = lab.run(*arguments, status=BAD_USAGE)

    assert tracer.stdout == ""
    assert "--help" in tracer.stderr or "usage" in tracer.stderr.lower()


def test_process_without_a_supported_runtime(lab):
    target = lab.start("cat")

    assert_refused(lab.gctrace("-p", target.popen.pid), f"{target.popen.pid}.*runtime")


def test_command_that_does_not_exist(lab):
    tracer = lab.run("--", lab.directory / "absent", status=None)

    assert tracer.popen.returncode in (FAILURE, 127)
    assert "absent" in tracer.stderr


@pytest.mark.parametrize(
    "prefix",
    [as_user(), ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]],
    ids=["another-user", "root-without-capabilities"],
)
def test_missing_privileges(lab, jvm, prefix):
    # The build directory may be closed to other users.
    for path in (GCTRACE, *BUILD.glob("libgctranslate.so*")):
        shutil.copy(path, lab.directory)

    tracer = lab.own(Process([*prefix, lab.directory / "gctrace", "-p", jvm.pid]))

    assert_refused(tracer, "sudo|root")


def test_kernel_without_btf(lab, jvm):
    assert_refused(lab.gctrace("-p", jvm.pid, prefix=hiding("/sys/kernel/btf")), "BTF")


def test_kernel_without_uprobes(lab, jvm):
    no_uprobes = hiding("/sys/bus/event_source/devices")

    tracer = lab.gctrace("-p", jvm.pid, prefix=no_uprobes, env={"GCTRACE_ATTACH": "perf"})

    assert_refused(tracer, "uprobe")


def test_libjvm_with_neither_symbols_nor_notes(lab):
    jdk = jdks.newest().stripped_copy(lab.directory / "jdk")
    elf.objcopy("--remove-section=.note.stapsdt", jdk.libjvm)

    assert_refused(lab.gctrace("-p", lab.jvm(jdk).pid), "libjvm.*symbols.*debug")


# These spoil only what a running JVM no longer reads: the ELF header and the section headers.
E_SHOFF = 0x28
SECTION_HEADER_BYTES = 64


def section_headers_offset(descriptor):
    return struct.unpack("<Q", os.pread(descriptor, 8, E_SHOFF))[0]


def truncated(descriptor):
    os.ftruncate(descriptor, section_headers_offset(descriptor) + SECTION_HEADER_BYTES + 7)


def wrong_magic(descriptor):
    os.pwrite(descriptor, b"junk", 0)


def section_headers_beyond_the_end(descriptor):
    os.pwrite(descriptor, struct.pack("<Q", 2**62), E_SHOFF)


def section_headers_overwritten(descriptor):
    offset = section_headers_offset(descriptor)
    os.pwrite(descriptor, b"\xa5" * (os.fstat(descriptor).st_size - offset), offset)


@pytest.mark.parametrize(
    "damage", [truncated, wrong_magic, section_headers_beyond_the_end, section_headers_overwritten]
)
def test_damaged_libjvm(lab, damage):
    jdk = jdks.newest().copy(lab.directory / "jdk")
    jvm = lab.jvm(jdk)
    with open(jdk.libjvm, "r+b") as file:
        damage(file.fileno())

    assert_refused(lab.gctrace("-p", jvm.pid), "libjvm.*(ELF|corrupt|truncated)")

    jvm.send("gc")
