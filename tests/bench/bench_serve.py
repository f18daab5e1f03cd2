"""`gctrace serve` with 50 JVMs, with 60 CPythons, and through 500 starts and exits of targets."""

import os
import signal
import time

from harness import Lab, bpf, runtimes, wait_until
from harness.cgroups import UNIFIED, Cgroup
from harness.process import EXIT_LIMIT_S, cpu_seconds, status_field
from harness.serve import Server

from .method import print_goal, print_table, spread

JVMS = 50
PYTHONS = 60
IDLE_S = 60  # in which it diagnoses every target twice
BATCHES, BATCH = 20, 25
SMALL = ["-Xmx16m", "-Xshare:auto", "-XX:TieredStopAtLevel=1"]


def rss_mib(pid: int, field: str = "VmRSS") -> float:
    return int(status_field(pid, field)[0]) / 2**10


def many_jvms(lab: Lab) -> None:
    group = Cgroup(lab, UNIFIED)
    server = Server(lab, "--cgroup", group.path, "--json", "--log", lab.directory / "log")
    pid, waits_s, scrapes_ms = server.process.pid, [], []
    jvms = []
    for number in range(JVMS):
        start = time.monotonic()
        jvms.append(lab.jvm(flags=SMALL, prefix=group.prefix))
        if number % 5 == 4:
            server.wait_until_tracing(*jvms)
            waits_s.append(time.monotonic() - start)
    for jvm in jvms:
        jvm.send("allocate 30", "gc", "dump")
    for _ in range(15):
        start = time.monotonic()
        text = server.text()
        scrapes_ms.append((time.monotonic() - start) * 1e3)
    before_s = cpu_seconds(pid)
    time.sleep(IDLE_S)
    idle_percent = (cpu_seconds(pid) - before_s) / IDLE_S * 100
    maps_mib = sum(table.memory_bytes for table in bpf.maps(pid)) / 2**20
    print(f"{len(text.splitlines())} lines in a scrape; kernel maps {maps_mib:.0f} MiB")
    print_goal("peak RSS, MiB", rss_mib(pid, "VmHWM"), 50)
    print_goal("idle CPU, % of a core", idle_percent, 1)
    print_goal("the longest time from exec to traced, s", max(waits_s), 2)
    print_goal(f"a scrape ({spread(scrapes_ms):.0f}), ms", spread(scrapes_ms).median, 100)
    print_goal("the exit, s", server.process.seconds_to_exit(signal.SIGTERM), EXIT_LIMIT_S)


def many_pythons(lab: Lab) -> None:
    """Their probes are USDT's, which an older kernel removes one at a time."""
    group = Cgroup(lab, UNIFIED)
    pythons = [runtimes.start(lab, [*group.prefix, *runtimes.python()]) for _ in range(PYTHONS)]
    server = Server(lab, "--cgroup", group.path)
    server.wait_until_tracing(*(python.popen.pid for python in pythons), runtime="cpython")
    exit_s = server.process.seconds_to_exit(signal.SIGTERM)
    print_goal(f"the exit with {PYTHONS} CPythons, s", exit_s, EXIT_LIMIT_S)


def holdings(pid: int) -> list[str]:
    wait_until(lambda: not {"uprobe_multi", "perf"} & bpf.link_types(pid), "the probes to go")
    entries = sum(len(table.dump()) for table in bpf.maps(pid) if table.type == "hash")
    return [f"{rss_mib(pid):.1f}", str(len(os.listdir(f"/proc/{pid}/fd"))), str(entries)]


def churn(lab: Lab) -> None:
    group = Cgroup(lab, UNIFIED)
    server = Server(lab, "--cgroup", group.path, "--json", "--log", lab.directory / "churn")
    rows = []
    for batch in range(1, BATCHES + 1):
        with Lab() as passing:
            jvms = [passing.jvm(flags=SMALL, prefix=group.prefix) for _ in range(BATCH)]
            server.wait_until_tracing(*jvms)
            for jvm in jvms:
                jvm.send("gc")
        server.wait_for_total(0, "targets")
        if batch in (2, BATCHES // 2, BATCHES):
            rows.append([f"after {batch * BATCH} JVMs", *holdings(server.process.pid)])
    print_table(["", "RSS, MiB", "descriptors", "map entries"], rows)


def run(lab: Lab) -> None:
    for benchmark in (many_jvms, churn):
        with Lab() as own:
            benchmark(own)
    many_pythons(lab)
