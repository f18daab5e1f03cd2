"""Who asked for a pause that is not for GC, and whose humongous allocation started a collection."""

import collections
import re

import pytest
from harness import gc_run, jdks
from harness.rankings import ranking
from harness.text import UNWRAPPED

DUMPS = 5


def dump_on(jvm, name):
    jvm.send(f"dump {name} {DUMPS}")


def dumps_of(tracer):
    return [pause for pause in tracer.pauses() if pause["operation"] == "ThreadDump"]


@pytest.mark.parametrize("case", jdks.matrix(["G1", "ZGC"]), ids=str)
def test_requester_and_its_stack_are_those_of_the_thread_that_asked(lab, case):
    jvm = gc_run.start(lab, case.jdk, case.collector)
    tracer = lab.trace(jvm, "--stacks")

    for name in ("first", "second"):
        dump_on(jvm, name)
        jvm.send("churn 20 1", "gc")
    tracer.wait_for(lambda: len(dumps_of(tracer)) == 2 * DUMPS, "the pauses")
    tracer.stop()

    names = [name for name in ("first", "second") for _ in range(DUMPS)]
    assert [pause["requester"] for pause in dumps_of(tracer)] == names
    for pause in dumps_of(tracer):
        methods = [frame.partition("(")[0] for frame in pause["requester_stack"]]
        assert methods[1:3] == ["java.lang.Thread.getAllStackTraces", "Pressure.dump"]
    collecting = [pause for pause in tracer.pauses() if pause["gc"]]
    assert collecting and not any(key.startswith("request") for p in collecting for key in p)
    stacks = ranking(tracer.summary(), "requesting_stacks")
    assert sum(n for stack, n in stacks.items() if "Thread.dumpThreads" in stack) == 2 * DUMPS


@pytest.mark.parametrize("options", [["--summary"], ["--summary", "--pauses-only"]], ids=" ".join)
def test_summary_counts_by_requester_in_the_kernel(lab, options):
    jvm = gc_run.start(lab, jdks.newest(), "G1")
    tracer = lab.trace(jvm, *options)

    dump_on(jvm, "poller")
    jvm.send("gc")
    tracer.stop()

    logged_ns = sum(s.duration_ns for s in jvm.safepoints() if s.operation == "ThreadDump")
    assert tracer.summary()["requesters"] == [
        {"operation": "ThreadDump", "thread": "poller", "count": DUMPS, "sum_ns": logged_ns}
    ]


def test_endless_thread_names_share_a_row_and_lose_nothing(lab):
    jvm = gc_run.start(lab, jdks.newest(), "Serial")
    tracer = lab.trace(jvm, "--summary")

    jvm.send(*(f"dump t{number} 1" for number in range(200)), "gc")
    tracer.stop()

    summary = tracer.summary()
    assert sum(row["count"] for row in summary["requesters"]) == 200 and summary["lost"] == 0
    assert [row["count"] for row in summary["requesters"] if "thread" not in row] == [200 - 128]
    assert [row["count"] for row in summary["collections"] if row["kind"] == "full"] == [1]


def test_requester_in_another_pid_namespace_and_in_text(lab):
    prefix = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"]
    jvm = lab.jvm(workload="Pressure", prefix=prefix)
    tracer = lab.trace(jvm, json=False, columns=UNWRAPPED)

    dump_on(jvm, "poller")
    tracer.stop()

    assert len(re.findall(r'ThreadDump.*\n +requested by thread "poller"', tracer.stdout)) == DUMPS
    assert re.search(rf'ThreadDump by "poller" +{DUMPS} ', tracer.stdout)


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_humongous_allocation_that_starts_a_collection_has_its_thread_and_size(lab, case):
    fixed_threshold = ["-XX:-G1UseAdaptiveIHOP"] if case.major > 8 else []
    flags = ["-XX:InitiatingHeapOccupancyPercent=20", *fixed_threshold]

    run = gc_run.trace(lab, gc_run.start(lab, case.jdk, "G1", flags), "churn 40 1", "race 3 200")

    size_of = {(1024 + i) * 1024: f"racer-{i}" for i in range(3)}
    marked = [r for r in run.tracer.records("collection") if "trigger_is_humongous" in r]
    logged = [r for r, log in run.pairs if "Humongous" in log.title and not r["concurrent"]]
    assert len(marked) >= 5 and marked == logged
    assert all(size_of[record["trigger_bytes"]] == record["trigger_thread"] for record in marked)
    sums = collections.Counter()
    for record in marked:
        sums[record["trigger_thread"]] += record["trigger_bytes"]
    rows = run.tracer.summary()["humongous_triggers"]
    assert {row["thread"]: row["bytes"] for row in rows} == sums
