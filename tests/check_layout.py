"""Checks the layout that docs/architecture.md describes. `make lint` runs it on the tree's root.

It fails on an include that goes against the order of the folders, on modules that include each
other in a circle, and on a test for the CPU outside arch/.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

USER = (
    "translate base model arch elf process inject runtime trace diagnose output report session "
    "serve top cli packaging"
).split()
BPF = "abi core sched runtime".split()


def _in_order(top: str, names: list[str], always: set[str]) -> dict[str, set[str]]:
    folders = [f"{top}/{name}" for name in names]
    return {folder: {*folders[: index + 1], *always} for index, folder in enumerate(folders)}


# For each folder, the folders that it may include.
PUBLIC = "include/gctrace"
ALLOWED = {
    PUBLIC: {PUBLIC},
    **_in_order("bpf", BPF, {PUBLIC, "vmlinux"}),
    **_in_order("user", USER, {PUBLIC, "bpf/abi"}),
    **{f"probes/{name}": {f"probes/{name}", PUBLIC} for name in ("jvmti", "bdwgc", "example")},
    "user/translate": {"user/translate", PUBLIC},
}
# The HotSpot module reads the state of the agent that it has loaded.
ALLOWED["user/runtime"].add("probes/jvmti")

# Where the compiler looks for the includes of each tree, after the file's own folder.
SEARCHED = {
    "include": ["include"],
    "probes": ["include", "user", "bpf"],
    "bpf": ["include", "vmlinux", "bpf", "user"],
    "user": ["include", "user", "bpf", "probes"],
}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)
CPU_MACRO = re.compile(r"__(x86_64|i386|aarch64|arm|powerpc64|riscv|s390x|TARGET_ARCH)\w*")


def folder_of(file: Path) -> str:
    return "/".join(file.parts[:-1][:2])


def module_of(file: Path) -> str:
    """A source file and its header are one module."""
    return str(file.with_name(file.name.partition(".")[0]))


def included_by(root: Path, file: Path, text: str) -> Iterator[Path]:
    """The project's own headers that a file includes."""
    for name in INCLUDE.findall(text):
        places = (root / place / name for place in [str(file.parent), *SEARCHED[file.parts[0]]])
        if found := next((place for place in places if place.is_file()), None):
            yield found.resolve().relative_to(root)


def faults(root: Path) -> Iterator[str]:
    uses: dict[str, set[str]] = {}
    for path in sorted(path for top in SEARCHED for path in (root / top).rglob("*.[ch]")):
        file, text = path.relative_to(root), path.read_text()
        folder = folder_of(file)
        if folder not in ALLOWED:
            yield f"{file}: {folder}/ has no place in the layout"
            continue
        # An installed header must stand alone, so it cannot use arch/.
        if "arch" not in file.parts and folder != PUBLIC and (macro := CPU_MACRO.search(text)):
            yield f"{file}: {macro[0]} depends on the CPU; move that code to arch/"
        for header in included_by(root, file, text):
            if folder_of(header) not in ALLOWED[folder]:
                yield f"{file}: {folder}/ may not include {header}"
            if module_of(header) != module_of(file):
                uses.setdefault(module_of(file), set()).add(module_of(header))
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "these include each other in a circle: " + " -> ".join(reversed(error.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]).resolve())) or None)
