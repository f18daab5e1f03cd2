"""libgctranslate as a program links it, and `gctrace translate`."""

import ctypes
import re
import subprocess

import pytest
from harness import BUILD, missing
from harness.environment import JDK_DIRECTORIES, program

LIBRARY = BUILD / "libgctranslate.so"
PREFIXES = {
    "event": "JVMTI_EVENT_",
    "error": "JVMTI_ERROR_",
    "phase": "JVMTI_PHASE_",
    "root_kind": "JVMTI_HEAP_ROOT_",
    "ref_kind": "JVMTI_REFERENCE_",
    "heap_ref_kind": "JVMTI_HEAP_REFERENCE_",
}


def translate(kind, value):
    text = ctypes.create_string_buffer(256)
    function = ctypes.CDLL(LIBRARY)[f"gctranslate_jvmti_{kind}"]
    function(text, ctypes.c_size_t(len(text)), ctypes.c_uint64(value))
    return text.value.decode()


def declared(prefix):
    """The constants of every installed jvmti.h, by value."""
    paths = [path for parent in JDK_DIRECTORIES for path in parent.glob("*/include/jvmti.h")]
    text = "".join(path.read_text() for path in paths) or missing("a JDK with jvmti.h")
    pairs = re.findall(rf"^\s+({prefix}\w+) = (\w+)", text, re.MULTILINE)
    assert pairs
    return {int(value, 0): name for name, value in pairs if name != "JVMTI_ERROR_MAX"}


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.mark.parametrize("kind", PREFIXES)
def test_names_are_those_of_jvmti_h(kind):
    names = declared(PREFIXES[kind])
    assert {value: translate(kind, value) for value in names} == names


def test_thread_state_flags_are_those_of_jvmti_h():
    for bit, name in declared("JVMTI_THREAD_STATE_").items():
        short = name.removeprefix("JVMTI_THREAD_STATE_")
        assert translate("thread_state", bit) == (hex(bit) if "VENDOR" in name else short)


def test_a_program_builds_with_pkg_config(lab):
    source = lab.directory / "user.c"
    source.write_text(
        "#include <gctrace/translate.h>\n#include <stdio.h>\n"
        "int main(void) { char s[40]; gctranslate_jvmti_event(s, sizeof s, 50); puts(s); }\n"
    )
    query = [program("pkg-config"), "--cflags", "--libs", "gctranslate"]
    flags = output(*query, env={"PKG_CONFIG_PATH": str(BUILD)}).split()
    output(program("gcc"), source, *flags, "-o", lab.directory / "user")
    said = output(lab.directory / "user", env={"LD_LIBRARY_PATH": str(BUILD)})
    assert said == "JVMTI_EVENT_VM_INIT\n"


def test_the_library_is_versioned_and_calls_nothing_but_snprintf():
    assert "[libgctranslate.so.1]" in output(program("readelf"), "-d", LIBRARY)
    symbols = output(program("nm"), "-D", LIBRARY)
    exported, called = re.findall(r" T (\S+)", symbols), re.findall(r" U (\w+)", symbols)
    assert exported and all(name.endswith("@@GCTRANSLATE_1") for name in exported)
    assert set(called) <= {"snprintf", "__snprintf_chk", "__stack_chk_fail"}


@pytest.mark.parametrize(
    "kind, value, expected",
    [
        ("event", "50", "JVMTI_EVENT_VM_INIT"),
        ("event", " 0X51\r\n", "JVMTI_EVENT_GARBAGE_COLLECTION_START"),
        ("event", "050", "JVMTI_EVENT_VM_INIT"),
        ("event", "72", "unknown (72)"),
        ("state", "0x291", "ALIVE WAITING WAITING_INDEFINITELY PARKED"),
        ("error", "112", "JVMTI_ERROR_WRONG_PHASE"),
        ("phase", "6", "JVMTI_PHASE_START"),
        ("root-kind", "3", "JVMTI_HEAP_ROOT_MONITOR"),
        ("Ref_Kind", "3", "JVMTI_REFERENCE_ARRAY_ELEMENT"),
        ("heap-ref-kind", "21", "JVMTI_HEAP_REFERENCE_JNI_GLOBAL"),
        ("concurrent-status", "27", "root tracing + 23"),
        ("jit-result", "1", "failure"),
        ("jit-role", "2", "use"),
    ],
)
def test_the_command_names_a_value(lab, kind, value, expected):
    assert lab.run("translate", kind, value).lines == [expected]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["event"], "VALUE"),
        (["event", "1", "2"], "VALUE"),
        (["colour", "1"], "heap-ref-kind"),
        (["event", "-1"], "negative"),
        (["event", "1" * 21], "64 bits"),
        *((["event", text], "not a number") for text in ("", "0x", "5x", "1.5", "0x0x1", "ff")),
    ],
)
def test_the_command_says_what_is_wrong(lab, arguments, cause):
    run = lab.run("translate", *arguments, status=2)
    assert cause in run.stderr and not run.lines
