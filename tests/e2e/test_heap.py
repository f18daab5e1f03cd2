"""`gctrace heap` against the JVM's own histogram, and a program that holds known objects."""

import array
import re
import signal
import sys
from pathlib import Path

import pytest
from harness import jdks, wait_until
from harness.class_histogram import by_the_jvm, column, walk

KEPT = 300_000
EXACT = ("G1", "Parallel", "Serial")
# Regions that are nearly all alive are collected too, and often.
MIXED_GCS = """-Xmn8m -XX:MaxTenuringThreshold=1 -XX:InitiatingHeapOccupancyPercent=5
-XX:+UnlockExperimentalVMOptions -XX:G1MixedGCLiveThresholdPercent=100
-XX:G1HeapWastePercent=0""".split()


def hoard(lab, jdk=None, collector="G1", flags=()):
    flags = ["-Xms256m", "-Xmx256m", *flags]
    return lab.jvm(jdk, collector, workload="Hoard", flags=flags)


def fill_every_space(jvm):
    jvm.send(f"keep {KEPT // 2}", "huge 2 3", "gc", f"keep {KEPT // 2}", "threads 9", "garbage 3")
    if jvm.jdk.major >= 21:
        jvm.send("virtual 500")


def kept(record):
    return column(record, "instances")["Hoard$Kept"]


def assert_equals_the_jvms(lab, jvm):
    by_the_jvm(jvm)  # The first use allocates.
    fill_every_space(jvm)
    record = walk(lab, jvm)
    theirs = by_the_jvm(jvm)
    large = {name: size for name, size in theirs.items() if size > sum(theirs.values()) / 100}

    assert len(large) >= 5
    assert {name: column(record)[name] for name in large} == pytest.approx(large, rel=0.05)
    assert (kept(record), record["skipped_bytes"], "estimate" in record) == (KEPT, 0, False)
    assert {"eden", "old"} <= {space["name"] for space in record["spaces"]}
    assert list(column(record).values()) == sorted(column(record).values(), reverse=True)


@pytest.mark.parametrize("case", jdks.matrix(EXACT), ids=str)
def test_bytes_are_those_of_the_jvms_histogram(lab, case):
    assert_equals_the_jvms(lab, hoard(lab, case.jdk, case.collector))


@pytest.mark.parametrize(
    "major, collector, flags",
    [
        (8, "Serial", "-XX:-UseCompressedOops"),
        (8, "Parallel", "-XX:TieredStopAtLevel=1"),
        (17, "G1", "-XX:ObjectAlignmentInBytes=32"),
        (21, "G1", "-XX:-UseCompressedOops -XX:-UseCompressedClassPointers"),
        (25, "G1", "-XX:+UseCompactObjectHeaders"),
        (27, "Serial", "-XX:-UseCompactObjectHeaders"),
    ],
)
def test_every_form_of_header(lab, major, collector, flags):
    assert_equals_the_jvms(lab, hoard(lab, jdks.by_major(major), collector, flags.split()))


@pytest.mark.parametrize("case", jdks.matrix(["ZGC", "Shenandoah"], since=11), ids=str)
def test_a_concurrent_collector_gets_an_estimate(lab, case):
    jvm = hoard(lab, case.jdk, case.collector)
    fill_every_space(jvm)
    jvm.send("gc")
    record = walk(lab, jvm)

    assert record["estimate"] and case.collector in record["estimate_reason"]
    assert kept(record) == pytest.approx(KEPT, rel=0.05)
    assert column(record)["long[]"] == pytest.approx(6 << 20, rel=0.05)


@pytest.mark.parametrize("major", [17, 25])
def test_it_needs_no_symbols_attach_mechanism_or_safepoint(lab, major):
    jdk = jdks.by_major(major).stripped_copy(lab.directory / "stripped")
    quiet = ["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"]
    jvm = hoard(lab, jdk, flags=["-XX:+DisableAttachMechanism", *quiet])
    fill_every_space(jvm)
    before = len(jvm.safepoints())
    text = lab.run("heap", "-p", jvm.pid, "--top", 8).stdout
    record = walk(lab, jvm)

    assert (kept(record), record["skipped_bytes"]) == (KEPT, 0)
    assert before and len(jvm.safepoints()) == before
    assert re.search(rf"% +{KEPT}  Hoard\$Kept\n", text) and text.count("%") == 8
    assert re.search(r"covered: eden .* old .*; nothing skipped\n.*include garbage", text)
    assert "secret" not in text + str(record)


def pages_in_use(pid):
    """Those of each mapping that is large or is a CDS archive, by the mapping's address."""
    pages = {}
    with open(f"/proc/{pid}/pagemap", "rb", buffering=0) as pagemap:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            start, end = (int(word, 16) >> 12 for word in line.split()[0].split("-"))
            if "---p" not in line and (end - start >= 2048 or re.search(r"\.jsa|java_heap", line)):
                pagemap.seek(start * 8)
                entries = array.array("Q", pagemap.read((end - start) * 8))
                pages[start] = sum(entry >> 63 for entry in entries)
    return pages


@pytest.mark.parametrize("major, collector", [(17, "G1"), (17, "ZGC"), (25, "Serial")])
def test_no_page_is_faulted_in(lab, major, collector):
    jvm = hoard(lab, jdks.by_major(major), collector, ["-Xint"])
    jvm.send("keep 1000", "threads 20")
    jvm.popen.send_signal(signal.SIGSTOP)
    wait_until(lambda: ") T " in Path(f"/proc/{jvm.pid}/stat").read_text(), "the JVM to stop")
    before = pages_in_use(jvm.pid)
    record = walk(lab, jvm)

    assert pages_in_use(jvm.pid) == before
    assert (kept(record), record["skipped_bytes"]) == (1000, 0)


@pytest.mark.parametrize("major", [8, 11, 17, 21, 27])
def test_objects_of_unloaded_classes_are_in_no_count(lab, major):
    flags = ["-XX:+ExplicitGCInvokesConcurrent", "-XX:MaxTenuringThreshold=0"]
    jvm = hoard(lab, jdks.by_major(major), flags=flags)
    jvm.send("classes 500", "gc")
    assert column(walk(lab, jvm), "instances")["Hoard$Plugin"] == 500 * 20
    jvm.send("unload", "gc 2", "others 500")
    record = walk(lab, jvm)

    assert not {"Hoard$Plugin", "Hoard$Later"} & set(column(record))
    assert (kept(record), record["skipped_bytes"]) == (500 * 200, 0)


@pytest.mark.parametrize("major", [17, 25])
def test_under_mixed_collections_a_count_is_exact_or_says_that_it_is_not(lab, major):
    jvm = hoard(lab, jdks.by_major(major), flags=[*MIXED_GCS, "-Xlog:gc:stderr"])
    jvm.send(f"keep {KEPT}", "gc", "replace")
    records = []

    def walk_once():
        records.append(walk(lab, jvm))
        exact = [record for record in records if "estimate" not in record]
        return len(exact) >= 8 and jvm.stderr.count("(Mixed)") >= 8

    wait_until(walk_once, "exact walks among mixed collections")
    assert {kept(record) for record in records if "estimate" not in record} == {KEPT}


@pytest.mark.parametrize("major, collector", [(17, "G1"), (8, "Parallel"), (27, "Serial")])
def test_back_to_back_full_collections_get_an_answer(lab, major, collector):
    jvm = hoard(lab, jdks.by_major(major), collector)
    jvm.send(f"keep {KEPT}", "gc")
    before = len(jvm.safepoints())
    jvm.begin("thrash")
    wait_until(lambda: len(jvm.safepoints()) > before + 2, "full collections")
    record = walk(lab, jvm)

    assert kept(record) == (pytest.approx(KEPT, rel=0.05) if "estimate" in record else KEPT)


def test_a_leak_leads_the_growth_among_larger_classes_and_garbage(lab):
    jvm = hoard(lab)
    jvm.send(f"keep {KEPT}", "gc", "churn")
    as_json = lab.gctrace("heap", "-p", jvm.pid, "-i", "0.3", "--json")
    as_text = lab.gctrace("heap", "-p", jvm.pid, "-i", "0.3", "--top", 3)
    (first, *_) = as_json.wait_for_records("heap")
    as_text.wait_for_line("Hoard$")
    jvm.send("leak 100000", "gc")
    last = as_json.wait_for_records("heap", len(as_json.records()) + 2)[-1]
    leading = r"GROWTH.*\n +\+6\.1\dM .* 100000  Hoard\$Leaked\n"
    as_text.wait_for(lambda: re.search(leading, as_text.stdout), "the leak to lead")
    as_json.stop()
    jvm.kill()

    growth = column(last, "growth_bytes")
    assert max(growth, key=growth.get) == "Hoard$Leaked" != last["classes"][0]["name"]
    assert (growth["Hoard$Leaked"], growth["Hoard$Kept"]) == (6_400_000, 0)
    assert "growth_bytes" not in first["classes"][0]
    as_text.wait()
    assert "has exited" in as_text.stderr


def test_a_duration_alone_gives_two_walks(lab, jvm):
    records = lab.run("heap", "-p", jvm.pid, "-d", "0.2", "--json").records()

    assert ["growth_ns" in record for record in records] == [False, True]


def test_progress_is_shown_only_on_a_terminal(lab, jvm):
    to_the_terminal = ["sh", "-c", 'exec "$@" 2>&1 >/dev/null', "sh"]
    shown = lab.gctrace("heap", "-p", jvm.pid, prefix=to_the_terminal, terminal=True)
    shown.wait()

    assert re.fullmatch(r"(\rreading the heap: \d+% of \S+ *)+\r +\r\n?", shown.stdout)
    assert lab.run("heap", "-p", jvm.pid).stderr == ""


def test_what_cannot_be_read_is_refused_with_the_reason(lab):
    cms = lab.jvm(jdks.by_major(8), "CMS")
    python = lab.start(sys.executable, "-uc", "print('ready'); input()")
    python.wait_for_line("ready")

    assert "GC.class_histogram" in lab.run("heap", "-p", cms.pid, status=1).stderr
    assert "only a HotSpot" in lab.run("heap", "-p", python.popen.pid, status=1).stderr
    assert "-p PID" in lab.run("heap", status=2).stderr
    assert "--top" in lab.run("heap", "-p", cms.pid, "--top", 0, status=2).stderr
