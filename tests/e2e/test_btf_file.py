"""--btf FILE, with the kernel's own BTF hidden. tests/kernel has it on an old kernel too."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, GCTRACE, assert_matches_log
from harness.environment import program
from harness.namespaces import hiding
from harness.tracer import sources, unavailable
from harness.why import assert_adds_up

BTF = Path("/sys/kernel/btf/vmlinux")
HIDDEN = hiding(BTF.parent)


def test_pauses_are_exact_and_explained_with_the_types_of_an_elf_file(lab, jvm):
    raw, elf = shutil.copy(BTF, lab.directory / "raw"), lab.directory / "vmlinux"
    subprocess.run([program("objcopy"), f"--add-section=.BTF={raw}", "/bin/true", elf], check=True)
    tracer = lab.trace(jvm, "--btf", elf, prefix=HIDDEN)
    jvm.send("allocate 100", "gc", "dump")
    tracer.stop()

    assert_matches_log(tracer, jvm)
    assert_adds_up(tracer.pauses())
    assert "why.kernel_stack" in unavailable(tracer.attach())


def test_info_lacks_only_kernel_stacks_and_prefers_the_kernels_own_types(lab, jvm):
    arguments = ["info", "--json", "-p", jvm.pid, "--btf", shutil.copy(BTF, lab.directory)]
    (own,), (from_file,) = (lab.run(*arguments, prefix=p).records() for p in ((), HIDDEN))

    assert sources(from_file) == sources(own)
    assert set(unavailable(from_file)) - set(unavailable(own)) == {"why.kernel_stack"}


def test_a_kernel_without_btf_names_the_option(lab, jvm):
    assert "--btf FILE" in lab.run("-p", jvm.pid, prefix=HIDDEN, status=1).stderr


def test_the_types_of_another_kernel_are_refused(lab, jvm):
    """In these, another field has the name of the process's id."""
    types, other = BTF.read_bytes(), lab.directory / "other"
    names = {b"\0tgid\0": b"\0ptid\0", b"\0wake_cpu\0": b"\0tgid\0cpu\0"}
    for old, new in names.items():
        assert old in types
        types = types.replace(old, new)
    other.write_bytes(types)

    tracer = lab.run("-p", jvm.pid, "--btf", other, prefix=HIDDEN, status=1)
    assert "does not describe the running kernel" in tracer.stderr


@pytest.mark.parametrize("command", [[], ["serve"], ["top"], ["info"]], ids=str)
def test_a_bad_file_is_named_with_its_fault(lab, command):
    os.mkfifo(lab.directory / "fifo")
    (lab.directory / "empty").touch()
    (lab.directory / "cut").write_bytes(BTF.read_bytes()[:4096])
    faults = {
        "missing": "No such file",
        ".": "not a regular file",
        "fifo": "not a regular file",
        "empty": "neither BTF nor an ELF file",
        "cut": "neither BTF nor an ELF file",
        GCTRACE: "neither BTF nor an ELF file",
        BUILD / "bpf/core/count.bpf.o": "not a kernel's BTF",
    }
    for name, fault in faults.items():
        path = lab.directory / name
        tracer = lab.run(*command, "-p", os.getpid(), "--btf", path, status=2)
        assert re.search(f"--btf {re.escape(str(path))}: {fault}", tracer.stderr)
