"""Builds of libjvm with symbols, with USDT notes, or with a separate debug file."""

import pytest

from harness import assert_traces_correctly, elf, jdks, missing
from harness.namespaces import after_mounts
from harness.text import UNWRAPPED
from harness.tracer import histograms, sources, unavailable


def assert_traced_by_symbols(lab, jvm):
    tracer = lab.trace(jvm)
    assert sources(tracer.attach())["pauses"] == "symbols"
    assert_traces_correctly(tracer, jvm, exact=True)


def assert_traced_by_notes(lab, jvm):
    tracer = lab.trace(jvm)
    assert sources(tracer.attach())["pauses"] == "usdt"
    assert unavailable(tracer.attach())["ttsp"]
    assert_traces_correctly(tracer, jvm, exact=False)
    assert not any("ttsp_ns" in pause for pause in tracer.pauses())
    assert not histograms(tracer.summary(), "ttsp")


def start_with_debug_link(lab, jdk, *, matching):
    debug_file = lab.directory / "libjvm.debuginfo"
    stripped = jdk.stripped_copy(lab.directory / "jdk", debug_file)
    elf.objcopy(f"--add-gnu-debuglink={debug_file}", stripped.libjvm)
    if not matching:
        elf.renew_build_id(debug_file)
    debug_file.rename(stripped.libjvm.with_name(debug_file.name))
    return lab.jvm(stripped)


def start_with_debug_package(lab, jdk, *, matching):
    """The JVM's /usr/lib/debug, and only its, gets the file under its build id."""
    debug_file = lab.directory / "libjvm.debug"
    stripped = jdk.stripped_copy(lab.directory / "jdk", debug_file)
    build_id = elf.build_id(stripped.libjvm) or missing(f"a build id in {jdk.libjvm}")
    if not matching:
        elf.renew_build_id(debug_file)
    layer = lab.directory / "layer"
    installed = layer / "debug/.build-id" / build_id[:2] / f"{build_id[2:]}.debug"
    installed.parent.mkdir(parents=True)
    debug_file.rename(installed)
    mount = ["mount", "-t", "overlay", "-o", f"lowerdir={layer}:/usr/lib", "debug", "/usr/lib"]
    return lab.jvm(stripped, prefix=after_mounts(mount))


each_kind_of_debug_file = pytest.mark.parametrize(
    "start", [start_with_debug_link, start_with_debug_package], ids=["link", "build-id"]
)


def test_build_with_symbols_only(lab):
    jdk = jdks.newest().copy(lab.directory / "jdk")
    elf.objcopy("--remove-section=.note.stapsdt", jdk.libjvm)

    assert_traced_by_symbols(lab, lab.jvm(jdk))


@pytest.mark.parametrize("jdk", [jdk for jdk in jdks.installed() if jdk.has_usdt], ids=str)
def test_build_with_notes_only_leaves_out_time_to_safepoint(lab, jdk):
    assert_traced_by_notes(lab, lab.jvm(jdk.stripped_copy(lab.directory / "jdk")))


def test_text_header_says_what_a_notes_only_build_lacks(lab, notes_only_jdk):
    jvm = lab.jvm(notes_only_jdk)
    reason = unavailable(lab.trace(jvm).attach())["ttsp"]

    tracer = lab.trace(jvm, json=False, columns=UNWRAPPED)

    assert reason in tracer.stdout + tracer.stderr


@each_kind_of_debug_file
def test_matching_debug_file_is_used(lab, start):
    assert_traced_by_symbols(lab, start(lab, jdks.with_usdt(), matching=True))


@each_kind_of_debug_file
def test_debug_file_of_another_build_is_ignored(lab, start):
    assert_traced_by_notes(lab, start(lab, jdks.with_usdt(), matching=False))


def test_debug_link_is_matched_by_checksum_without_a_build_id(lab):
    candidates = (jdk for jdk in jdks.installed() if jdk.major >= 17 and jdk.has_symbols)
    jdk = next((jdk for jdk in candidates if not elf.build_id(jdk.libjvm)), None)
    if not jdk:
        missing("a JDK 17 or later without a build id, such as conda-forge's")

    assert_traced_by_symbols(lab, start_with_debug_link(lab, jdk, matching=True))
