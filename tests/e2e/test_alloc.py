"""--alloc against a program with known sites, and against the JVM's own count of its bytes."""

import collections
import re
import time

import pytest
from harness import jdks, saved_logs
from harness.environment import ROOT
from harness.tracer import sources, unavailable

SHARES = {("byte[]", "seventy"): 70, ("int[]", "twenty"): 20, ("long[]", "ten"): 10}
# Of the three sites' objects. The TLABs of these heaps have 256K to a few M.
SIZES = {"small": "32 64 1024", "mid-sized": "20000 64 102400"}
SOURCE = (ROOT / "tests/workloads/Allocator.java").read_text().splitlines()


def allocator(lab, jdk=None, collector="G1", flags=()):
    jvm = lab.jvm(jdk, collector, workload="Allocator", flags=["-Xms256m", "-Xmx256m", *flags])
    jvm.send("mix 200 32 64 1024")
    return jvm


def sample(lab, jvm, command):
    """The summary, and the bytes that the JVM counted."""
    tracer = lab.trace(jvm, "--alloc", "--summary", "--no-why")
    counted = int(jvm.send(command))
    tracer.stop()
    return tracer.summary(), counted


def total(rows, field="bytes"):
    return sum(row[field] for row in rows)


def frame(method, statement):
    """The frame of the first line with that statement in or after that method."""
    start = next(i for i, line in enumerate(SOURCE) if re.search(rf"static \w+ {method}\(", line))
    number = next(i for i in range(start, len(SOURCE)) if statement in SOURCE[i]) + 1
    return f"Allocator.{method}(Allocator.java:{number})"


def assert_accurate(summary, counted):
    rows = summary["allocations"]
    by_site = collections.Counter()
    for row in rows:
        by_site[row["class"], row["stack"][0]] += 100 * row["bytes"] / total(rows)
    for (name, method), share in SHARES.items():
        assert by_site[name, frame(method, "sink = new")] == pytest.approx(share, abs=5), by_site
    assert total(rows) == pytest.approx(counted, rel=0.1)


@pytest.mark.parametrize("case", jdks.matrix([*jdks.COLLECTORS, "CMS"]), ids=str)
def test_shares_and_total_are_those_of_the_program(lab, case):
    jvm = allocator(lab, case.jdk, case.collector)
    for sizes in SIZES.values():
        assert_accurate(*sample(lab, jvm, f"mix 4000 {sizes}"))


def test_the_rate_is_bounded_and_the_shares_stay_right(lab):
    jvm = allocator(lab, flags=["-XX:TLABSize=8k", "-XX:-ResizeTLAB"])
    summary, counted = sample(lab, jvm, "mix 3000 32 64 1024 4")
    samples = total(summary["allocations"], "samples")

    assert_accurate(summary, counted)
    assert samples <= 4500 + 500 * summary["traced_ns"] / 1e9 < counted / 8192 / 10
    assert any("slows it" in caveat for caveat in summary["allocation_caveats"])
    threads = {row["thread"]: row["bytes"] / counted for row in summary["allocating_threads"]}
    assert [threads[f"mixer-{i}"] for i in range(4)] == pytest.approx([0.25] * 4, abs=0.05)


@pytest.mark.parametrize("collector", ["G1", "ZGC"])
def test_no_large_object_is_sampled_away(lab, collector):
    jvm = allocator(lab, collector=collector)
    summary, _ = sample(lab, jvm, "large 3000 600")
    rows = [row for row in summary["allocations"] if row["class"] == "float[]"]

    assert (total(rows, "samples"), total(rows)) == (3000, 3000 * 600 * 1024)
    assert rows[0]["largest_bytes"] == 600 * 1024
    assert rows[0]["stack"][0] == frame("large", "sink = new")


def test_a_resumed_virtual_thread_says_where_its_stack_was_cut(lab):
    summary, _ = sample(lab, allocator(lab, jdks.by_major(25)), "virtual 1000")
    rows = summary["allocations"]
    cut = [row for row in rows if row["stack"][-1] == "[more frames of a virtual thread]"]
    undecodable = [row for row in rows if row["stack"][-1] == "[undecodable frame]"]

    assert cut[0]["stack"][0] == frame("seventy", "sink = new")
    assert total(cut) > total(rows) / 2 and total(undecodable) < total(rows) / 20


def test_what_c1_hides_on_jdk_8_is_not_given_to_another_site(lab):
    jvm = allocator(lab, jdks.by_major(8), "Serial", ["-XX:TieredStopAtLevel=1"])
    summary, counted = sample(lab, jvm, "mix 2000 32 64 1024")

    assert summary["unsampled_bytes"] > counted / 2 > total(summary.get("allocations", []))
    assert any("C1" in caveat for caveat in summary["allocation_caveats"])


def test_threads_that_end_before_their_first_tlab_does_are_said_to_be_missed(lab):
    jvm = allocator(lab, collector="Serial", flags=["-Xmn32m", "-XX:TLABSize=256k"])
    brief, _ = sample(lab, jvm, "brief 60")
    lasting, _ = sample(lab, jvm, "mix 500 1024 1024 1024")

    assert "a thread that ends" in str(brief["allocation_caveats"])
    assert "a thread that ends" not in str(lasting["allocation_caveats"])


def test_without_tlabs_it_is_refused_and_pauses_are_traced(lab):
    jvm = allocator(lab, flags=["-XX:-UseTLAB"])
    tracer = lab.trace(jvm, "--alloc")
    jvm.send("mix 300 1024 1024 1024")
    tracer.stop()

    assert "-XX:-UseTLAB" in unavailable(tracer.attach())["alloc"]
    assert "alloc" not in sources(tracer.attach())
    assert tracer.pauses() and "allocations" not in tracer.summary()


def test_text_ranks_classes_threads_and_stacks_and_a_report_folds_them(lab):
    jvm = allocator(lab)
    log, folded = lab.directory / "gc.jsonl", lab.directory / "gc.folded"
    tracer = lab.trace(jvm, "--alloc")
    jvm.send("mix 1000 32 64 1024")
    time.sleep(0.2)
    jvm.kill()
    tracer.wait()
    log.write_text(tracer.stdout + "\n")
    text, _ = saved_logs.report(log, "--folded", folded)

    assert re.search(r"ALLOCATED CLASS.*\nbyte\[\] .*\nint\[\] .*\nlong\[\] ", text)
    assert re.search(r"ALLOCATING THREAD.*\nmixer-0 ", text)
    innermost = [frame("seventy", "sink = new"), frame("mix", "seventy(a)")]
    assert "".join(f"\n    at {each}" for each in innermost) in text.split("ALLOCATING STACK")[1]
    assert "strictly periodic" in text
    lines = dict(line.rsplit(" ", 1) for line in folded.read_text().splitlines())
    assert sum(map(int, lines.values())) == total(tracer.summary()["allocations"])
    top = next(iter(lines)).split(";")
    assert top[0].startswith("java.lang.Thread.run(")
    assert top[-3:] == [*reversed(innermost), "byte[]"]
    assert saved_logs.report(log, "--rebuild", "--folded", "-")[0] == folded.read_text()


def test_folded_names_cannot_break_their_line(lab):
    records = saved_logs.load()
    records[-1]["allocations"] = [{"class": "a;b", "stack": ["in\n\x1b", "out 1"], "bytes": 7}]
    log = saved_logs.save(lab.directory / "gc.jsonl", records)

    (line,) = saved_logs.report(log, "--folded", "-")[0].splitlines()
    assert re.fullmatch(r"out 1;in[^;\x1b]+;a:b 7", line)


def test_folding_a_log_without_samples_says_how_to_get_them(lab):
    folded = lab.directory / "gc.folded"
    _, message = saved_logs.report(saved_logs.SCHEMA_1, "--folded", folded, status=1)

    assert "--alloc" in message and not folded.exists()
