"""Ten minutes of tracing, in which nothing may grow. `make soak` runs it; `make test` does not."""

import os
import time

from harness import assert_matches_log, bpf
from harness.process import status_field

SECONDS = int(os.environ.get("SOAK_SECONDS", "600"))
SAMPLES = 20
# A rare operation or stack that comes late takes a few pages. A leak of 64 bytes a pause is more.
ALLOWED_GROWTH = {"private_kib": 256, "descriptors": 0, "map_entries": 16}
# These gain an entry for a new length or method, up to their quota.
LEARNING = ("histograms", "jit_seen", "jit_troubled")


def holdings(pid):
    tables = [table for table in bpf.maps(pid) if "hash" in table.type]
    return {
        "rss_kib": int(status_field(pid, "VmRSS")[0]),
        "private_kib": int(status_field(pid, "RssAnon")[0]),
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "map_entries": sum(len(table.dump()) for table in tables if table.name not in LEARNING),
    }


def test_memory_stays_flat_and_no_pause_is_missed(lab):
    jvm = lab.jvm(workload="Service", arguments=[SECONDS * 2], flags=["-Xmx128m", "-Xmn12m"])
    log = ["--log", lab.directory / "gc.jsonl", "--log-files", 3, "--log-cycles", 200]
    tracer = lab.trace(jvm, "--stacks", "--jit", "--interval", "1s", *log)
    tracer.coverage[jvm].after_attach += 1
    pid, samples = tracer.pid, []

    for number in range(1, SAMPLES + 1):
        time.sleep(SECONDS / SAMPLES)
        samples.append(holdings(pid))
        print(f"\n{number * SECONDS // SAMPLES:5} s {samples[-1]}", end="", flush=True)
    tracer.stop()
    tracer.coverage[jvm].before_stop -= 1

    print(f"\n{len(assert_matches_log(tracer, jvm))} pauses, each as the JVM logged it")
    warm, late = samples[SAMPLES // 10:SAMPLES // 3], samples[-SAMPLES // 4:]
    # The least of several, since a sample may fall into a collection.
    for name, allowed in ALLOWED_GROWTH.items():
        assert min(s[name] for s in late) <= min(s[name] for s in warm) + allowed, name
