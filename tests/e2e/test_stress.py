"""Far more attaches, events, threads and map entries than usual. Nothing may go uncounted."""

import os
import signal
from bisect import bisect_right
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import WORKLOADS, assert_matches_log, bpf, wait_until
from harness.oracle import ended, exercise
from harness.process import status_field
from harness.tracer import histograms, pause_count

CYCLES = 200
AT_ONCE = 8


def attach_and_leave(lab, jvm, cycle):
    """Returns the pauses that it saw. Most cycles take the few probes, which load soonest."""
    options = [] if cycle % 11 == 0 else ["--pauses-only"]
    tracer = lab.gctrace("--json", "-p", jvm.pid, *options)
    if cycle % 10 == 0:
        tracer.wait_for(lambda: bpf.link_types(tracer.popen.pid), "its first probe")
    else:
        tracer.wait_for_records("pause")
    ending = signal.SIGINT if cycle % 5 > 1 else signal.SIGKILL
    os.kill(tracer.popen.pid, ending)
    tracer.wait(0 if ending == signal.SIGINT else -ending)
    if ending == signal.SIGKILL:
        return []
    assert (tracer.summary()["lost"], pause_count(tracer.summary())) == (0, len(tracer.pauses()))
    return ended(tracer.pauses())


def test_a_busy_jvm_never_notices_200_attaches_and_kills(lab):
    jvm = lab.jvm(workload="Service", arguments=[3600], flags=["-Xmx128m", "-Xmn4m"])
    original = jvm.libjvm_code()
    witness = lab.trace(jvm, "--pauses-only")
    witness.coverage[jvm].after_attach += 1

    with ThreadPoolExecutor(AT_ONCE) as pool:
        seen = list(pool.map(lambda cycle: attach_and_leave(lab, jvm, cycle), range(CYCLES)))
    witness.stop()
    witness.coverage[jvm].before_stop -= 1

    wait_until(lambda: jvm.libjvm_code() == original, "the breakpoints to go")
    count = len(jvm.safepoints())
    jvm.wait_for(lambda: len(jvm.safepoints()) > count + 10, "the JVM to go on collecting")
    assert_matches_log(witness, jvm)
    logged = {(safepoint.operation, safepoint.duration_ns) for safepoint in jvm.safepoints()}
    assert {(pause["operation"], pause["duration_ns"]) for each in seen for pause in each} <= logged
    assert sum(map(bool, seen)) == CYCLES * 3 // 5
    assert len(jvm.lines) == 1 and all("[safepoint" in line for line in jvm.stderr.split("\n")[:-1])


def test_a_million_events_are_each_in_the_histogram_and_printed_or_counted_as_lost(lab):
    threads, each = 4, 250_000
    flood = lab.start(WORKLOADS / "probe_flood", threads, each)
    flood.wait_for_line("ready")
    tracer = lab.trace(flood.popen.pid)
    tracer.stop_reading()

    flood.write_line("go")
    flood.wait()
    tracer.resume_reading()
    tracer.wait()

    lengths_ns = [(1000 + i % 1000) << (i % 19) for i in range(each)]
    summary, stalls = tracer.summary(), tracer.records("stall")
    histogram = histograms(summary, "stall")["Flood"]
    assert histogram["count"] == len(stalls) + summary["lost"] == 1_000_000
    assert summary["lost_by"] == {"ring_full": summary["lost"]}
    assert stalls and all(s["duration_ns"] == lengths_ns[s["bytes"] - 1] for s in stalls)
    lengths_ns.sort()
    assert (histogram["sum_ns"], histogram["max_ns"]) == (threads * sum(lengths_ns), lengths_ns[-1])
    counted = 0
    for upper_ns, count in histogram["buckets"]:
        counted += count
        assert counted == threads * bisect_right(lengths_ns, upper_ns)


def test_a_jvm_with_2000_threads_is_traced_and_explained(lab):
    jvm = lab.jvm(arguments=["threads 1000"], flags=["-Xss256k"])
    tracer = lab.trace(jvm)
    jvm.send("threads 1000")
    assert int(status_field(jvm.pid, "Threads")[0]) > 2000

    jvm.send("allocate 300", "gc 2", "dump 5")
    jvm.exit()
    tracer.wait()

    pauses = [pause for pause, _ in assert_matches_log(tracer, jvm)]
    assert all(sum(pause["why_ns"].values()) == pause["duration_ns"] for pause in pauses)
    kinds = Counter(collection["kind"] for collection in tracer.records("collection"))
    assert kinds["young"] > 0 and kinds["full"] == 2


def drive(driver, lines):
    expected = len(driver.lines) + len(lines)
    driver.write_line("\n".join(lines))
    driver.wait_for(lambda: len(driver.lines) == expected, "its answers")


def test_full_maps_count_what_they_refuse_and_spare_pauses_and_other_targets(lab, jvm):
    driver = lab.start(WORKLOADS / "probe_driver")
    driver.wait_for_line("done")
    pid = driver.popen.pid
    tracer = lab.trace([pid, jvm])

    # Each name at three lengths that are far apart, so that it takes three entries.
    drive(driver, [f"stall name{i} {ns}" for i in range(500) for ns in (10**3, 10**5, 10**7)])
    drive(driver, [f"begin Endless {gc_id}" for gc_id in range(1, 301)])
    drive(driver, [f"pause Wide {domain}" for domain in range(1, 301)])
    drive(driver, ["pause Main 0", "resume - 0"])  # domain 0 needs no entry
    drive(driver, [f"resume - {domain}" for domain in range(1, 301)])
    drive(driver, ["pause Later 1", "resume - 1"])
    exercise(jvm)
    tracer.stop()

    assert_matches_log(tracer, jvm)

    summary = tracer.summary(pid)
    stalls = sum(histogram["count"] for histogram in histograms(summary, "stall").values())
    pauses = Counter(pause["operation"] for pause in tracer.pauses(pid))
    assert (stalls, pauses) == (768, {"Wide": 64, "Main": 1, "Later": 1})
    assert pause_count(summary) == pauses.total() and len(tracer.records("stall", pid)) == 1500
    assert summary["lost_by"] == {"map_full": (1500 - stalls) + (300 - 64) + (300 - 64)}
