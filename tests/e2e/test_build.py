"""The build itself: what `make` prints, the check of the layout, and what it assumes of libbpf."""

import re
import shutil
import subprocess
import sys

import pytest
from harness.environment import ROOT, program
from test_package import run

SOURCES = ("bpf", "include", "probes", "user", "vmlinux")
KERNEL_BTF = "/sys/kernel/btf/vmlinux"


@pytest.mark.parametrize(
    "file, line, complaint",
    [
        ("user/base/error.c", "", None),
        ("user/elf/image.c", '#include "process/process.h"', "user/elf/ may not include user/proc"),
        ("user/elf/image.c", '#include "../cli/options.h"', "user/elf/ may not include user/cli"),
        ("user/trace/decode.c", '#include "core/core.h"', "may not include bpf/core/core.h"),
        ("user/translate/units.c", '#include "base/error.h"', "may not include user/base"),
        ("bpf/core/pause.bpf.c", '#include "sched/watch.h"', "bpf/core/ may not include bpf/sched"),
        ("user/output/text/writer.c", '#include "output/text/event.h"', "in a circle"),
        ("user/trace/decode.c", "#ifdef __x86_64__", "depends on the CPU"),
        ("user/stray.c", "", "no place in the layout"),
    ],
)
def test_the_layout_check_names_what_is_out_of_place(lab, file, line, complaint):
    for folder in SOURCES:
        shutil.copytree(ROOT / folder, lab.directory / folder)
    with (lab.directory / file).open("a") as source:
        source.write(f"{line}\n")
    command = [sys.executable, ROOT / "tests/check_layout.py", lab.directory]
    result = subprocess.run(command, capture_output=True, text=True)

    assert result.returncode == (1 if complaint else 0)
    assert complaint in result.stderr if complaint else not result.stderr


def test_make_is_quiet_and_forgiving_unless_asked(lab):
    product = lab.directory / "libgctranslate.so"

    def make(*variables):
        return run("env", "-u", "WERROR", "make", "--no-print-directory", "-B", "-C", ROOT,
                   f"BUILD={lab.directory}", *variables, product)

    assert make() == f"built {product}\n"
    assert "-Wall" in (commands := make("V=1")) and "-Werror" not in commands
    assert "-Werror" in make("V=1", "WERROR=1")


def test_a_cpu_that_cannot_be_built_for_is_named():
    result = subprocess.run(["make", "-C", ROOT, "ARCH=vax"], capture_output=True, text=True)
    assert result.returncode == 2 and 'ARCH must be amd64 or arm64, and "vax"' in result.stderr


def test_libbpf_reads_the_kernels_types_through_our_stand_in(lab, jvm):
    """user/trace/kernel_btf.c maps the file. libbpf's own reader would copy it, with no mmap."""
    calls = lab.directory / "calls"
    strace = [program("strace"), "-y", "-o", calls, "-e", "trace=mmap"]

    # With --no-why gctrace does not ask for the types itself, so the caller is libbpf.
    lab.run("-p", jvm.pid, "--no-why", "-d", "1ms", prefix=strace)

    assert re.search(rf"mmap\(.*<{KERNEL_BTF}>", calls.read_text())
