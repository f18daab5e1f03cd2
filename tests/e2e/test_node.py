"""Node.js, against --trace-gc."""

import re
import statistics
import subprocess
from collections import defaultdict

from harness import environment, runtimes
from harness.text import UNWRAPPED
from harness.tracer import histograms
from harness.why import assert_adds_up

LOGGED = re.compile(
    r"\[\d+:(?P<isolate>\w+)[^]]*\] +[\d.]+ ms: (?P<kind>Scavenge|Mark-\w+)"
    r".*?(?P<ms>[\d.]+) / [\d.]+ ms(?P<rest>.*)"
)


def logged_by_isolate(lines):
    isolates = defaultdict(list)
    for match in filter(None, map(LOGGED.match, lines)):
        isolates[match["isolate"]].append(match)
    return isolates


def test_collections_match_the_log(lab):
    program = runtimes.start(lab, runtimes.node())
    program.send("keep 200000")
    skipped = len(program.lines)
    tracer = lab.trace(program.popen.pid)
    program.send("churn 0")
    during_attach = sum(map(len, logged_by_isolate(program.lines[skipped:]).values()))
    program.send("churn 2000", "keep 600000", "collect 5")
    program.exit()
    tracer.wait()
    assert tracer.summary()["lost"] == 0
    (logged,) = logged_by_isolate(program.lines[skipped:]).values()
    collections, pauses = tracer.records("collection"), tracer.pauses()

    attach = tracer.attach()
    assert (attach["runtime"], attach["version"]) == ("node", program.account["version"])
    assert len(collections) == len(pauses) > 20
    # V8 finishes work in idle tasks, so some may have come before the probes were live.
    assert 0 <= len(logged) - len(collections) <= during_attach
    logged = logged[-len(collections):]
    for line, collection, pause in zip(logged, collections, pauses):
        assert collection["kind"] == ("scavenge" if line["kind"] == "Scavenge" else "mark-compact")
        assert collection["cause"] in line["rest"]
        assert pause["operation"].lower() == collection["kind"]
        assert pause["gc_ids"] == [collection["gc_id"]] and "domain" not in pause
    ratios = [
        pause["duration_ns"] / 1e6 / float(line["ms"])
        for line, pause in zip(logged, pauses)
        if float(line["ms"]) >= 2
    ]
    assert 0.95 < statistics.median(ratios) < 1.05
    assert_adds_up(pauses)


def test_the_reasons_of_a_newer_v8_match_the_log(lab):
    options = "--minor-ms", "--concurrent-minor-ms-marking", "--max-semi-space-size=32"
    program = runtimes.start(lab, runtimes.node(*options, newest=True))
    tracer = lab.trace(program.popen.pid)
    for _ in range(50):
        program.send("keep 200000", "churn 2000")
        if "finalize concurrent MinorMS" in program.stdout:
            break
    program.exit()
    tracer.wait()

    causes = [collection.get("cause") for collection in tracer.records("collection")]
    logged = re.findall(r" ms.*\) ([^;)]+);", program.stdout)
    assert causes == logged[-len(causes):]
    assert "finalize concurrent MinorMS" in causes


def test_no_probe_is_placed_while_it_may_still_move_its_code(lab):
    """A breakpoint that --use-largepages copies would kill it, and that comes before any thread."""
    source, library = lab.directory / "wait.c", lab.directory / "wait.so"
    source.write_text(
        "#include <unistd.h>\n"
        'int pthread_create(void) { write(1, "waiting\\n", 8); return pause(); }\n'
    )
    subprocess.run([environment.program("gcc"), "-shared", "-w", source, "-o", library], check=True)
    node = lab.start("env", f"LD_PRELOAD={library}", environment.program("node"), "-e", "0")
    node.wait_for_line("waiting")

    assert "has not begun to run" in lab.run("-p", node.popen.pid, "-d", "1", status=1).stderr


def test_workers_are_kept_apart(lab):
    program = runtimes.start(lab, runtimes.node())
    program.send("collect 1")
    (main,) = logged_by_isolate(program.lines)
    tracer = runtimes.trace_through(lab, program, "workers 3", "collect 2")

    counts = defaultdict(int)
    for pause in tracer.pauses():
        counts[pause.get("domain", 0)] += 1
        assert pause["operation"].endswith("(worker)") == ("domain" in pause)
    logged = logged_by_isolate(program.lines)
    del logged[main]
    assert sorted(counts) == [0, 1, 2, 3]
    assert sorted(counts[domain] for domain in (1, 2, 3)) == sorted(map(len, logged.values()))
    assert {"Mark-Compact", "Scavenge (worker)"} <= set(histograms(tracer.summary()))


def test_text_numbers_the_workers(lab):
    program = runtimes.start(lab, runtimes.node())
    tracer = lab.trace(program.popen.pid, json=False, columns=UNWRAPPED)
    program.send("workers 2")
    tracer.stop()
    assert set(re.findall(r"\[(\d+)\] Scavenge", tracer.stdout)) == {"1", "2"}
