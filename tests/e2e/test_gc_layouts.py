"""A JVM that is not as expected loses a feature and says why. Its pauses are still right."""

import os
import re
import struct
import subprocess
from pathlib import Path

import pytest

from harness import assert_traces_correctly, elf, gc_run, jdks
from harness.tracer import sources, unavailable

G1_FEATURES = {"collections", "phases", "young_phases", "evacuation", "trigger", "allocation"}
G1_FEATURES |= {"pools", "live_set", "promotion", "trigger.humongous"}


def without_symbol(lab, jdk, pattern):
    copy = jdk.copy(lab.directory / "jdk")
    elf.objcopy("--wildcard", f"--strip-symbol={pattern}", copy.libjvm)
    return copy


def overwrite(jvm, symbol, value):
    """Changes a variable of a running JVM."""
    table = subprocess.run(["nm", jvm.jdk.libjvm], capture_output=True, text=True).stdout
    address = int(re.search(rf"^(\w+) \w {symbol}$", table, re.MULTILINE)[1], 16)
    maps = Path(f"/proc/{jvm.pid}/maps").read_text()
    base = int(re.search(r"^(\w+)-.*/libjvm\.so$", maps, re.MULTILINE)[1], 16)
    with open(f"/proc/{jvm.pid}/mem", "r+b", buffering=0) as memory:
        os.pwrite(memory.fileno(), value, base + address)


def assert_only_pauses_are_traced(lab, jvm, reason):
    tracer = lab.trace(jvm)

    assert_traces_correctly(tracer, jvm)

    missing = unavailable(tracer.attach())
    assert all(reason in missing[feature] for feature in G1_FEATURES)
    assert not G1_FEATURES & set(sources(tracer.attach()))
    assert not tracer.records("collection")


def test_notes_only_build_names_what_it_lacks(lab, notes_only_jdk):
    assert_only_pauses_are_traced(lab, lab.jvm(notes_only_jdk), "debug package")


def test_unknown_version_is_not_guessed_at(lab, jvm):
    overwrite(jvm, "_ZN19Abstract_VM_Version17_vm_major_versionE", struct.pack("i", 99))

    assert_only_pauses_are_traced(lab, jvm, "JDK 99")


def test_build_without_a_known_class_has_no_collections(lab):
    jdk = without_symbol(lab, jdks.newest(), "_ZTV22G1ConcurrentMarkThread")

    assert_only_pauses_are_traced(lab, lab.jvm(jdk), "not laid out")


def test_build_without_one_function_loses_one_feature(lab):
    jdk = without_symbol(lab, jdks.newest(), "_ZN11G1NewTracer24report_evacuation_failed*")

    run = gc_run.trace(lab, gc_run.start(lab, jdk, "G1"), "churn 100 4")

    gc_run.assert_matches_gc_log(run)
    assert G1_FEATURES & set(unavailable(run.tracer.attach())) == {"evacuation"}
    assert not any("evacuation" in record for record in run.collections)


@pytest.mark.parametrize("major", jdks.MAJORS)
def test_causes_come_from_a_table_if_the_code_cannot_be_read(lab, major):
    jdk = without_symbol(lab, jdks.by_major(major), "_ZN7GCCause9to_string*")

    run = gc_run.trace(lab, gc_run.start(lab, jdk, "G1"), "churn 99 4", "gc", "large 40 2048")

    gc_run.assert_matches_gc_log(run)
    assert len({record["cause"] for record in run.collections}) >= 3


@pytest.mark.parametrize("collector, feature", [("G1", "collections"), ("Serial", "pools")])
def test_impossible_heap_switches_off_the_feature_that_read_it(lab, collector, feature):
    jvm = lab.jvm(collector=collector, flags=["-Xmn16m"])
    # The JVM has sized its heap and reads this no more, but now every collection exceeds it.
    overwrite(jvm, "MaxHeapSize", struct.pack("Q", 4096))
    tracer = lab.trace(jvm)

    jvm.send("allocate 100", "gc")
    tracer.stop()

    assert tracer.stderr.count(f"{feature} switched off") == 1
    assert bool(tracer.records("collection")) == (feature != "collections")
    assert not any("pools" in r or "heap_after" in r for r in tracer.records("collection"))
    assert len([pause for pause in tracer.pauses() if pause["gc"]]) > 3
    assert tracer.summary()["lost_by"] == {"bad_value": 1}


def test_without_pools_the_heap_of_serial_comes_from_its_tracer(lab):
    jdk = without_symbol(lab, jdks.newest(), "_ZN13MemoryService11_pools_listE")

    run = gc_run.trace(lab, gc_run.start(lab, jdk, "Serial"), "churn 100 4", "gc")

    gc_run.assert_matches_gc_log(run)
    assert set(unavailable(run.tracer.attach())) == {"pools", "promotion"}
    assert not any("pools" in record for record in run.collections)


def test_g1_phases_at_other_offsets_are_switched_off(lab):
    """JDK 21's table is read in JDK 17, whose other layouts are the same."""
    jvm = gc_run.start(lab, jdks.by_major(17), "G1")
    overwrite(jvm, "_ZN19Abstract_VM_Version17_vm_major_versionE", struct.pack("i", 21))

    run = gc_run.trace(lab, jvm, "churn 100 4")

    assert run.tracer.stderr.count("young_phases switched off") == 1
    names = {phase["name"] for record in run.of_kind("young") for phase in record.get("phases", [])}
    assert run.of_kind("young") and "Evacuate Collection Set" not in names
