"""The phases of G1's young collections equal those of -Xlog:gc+phases=debug."""

import itertools

import pytest
from harness import detail_log, gc_run, jdks

EAGER_CYCLES = ["-XX:InitiatingHeapOccupancyPercent=10", "-Xmn4m", "-XX:MaxTenuringThreshold=1"]
# Their parts are from the JVM's timer, and not in this log. A part with work to do has parts too.
REFERENCES = ("Reference Processing", "Ref Proc")
ONLY_AT_TRACE_LEVEL = "StringTable Roots"


def run_with_details(lab, case, flags, *commands):
    fixed_threshold = ["-XX:-G1UseAdaptiveIHOP"] if case.major > 8 else []
    details = detail_log.flags(case.major, "gc+phases=debug")
    jvm = gc_run.start(lab, case.jdk, "G1", [*details, *fixed_threshold, *flags])
    run = gc_run.trace(lab, jvm, *commands)
    assert run.tracer.summary()["lost"] == 0, run.tracer.summary()["lost_by"]
    return run, detail_log.by_id(jvm.stderr, "gc,phases")


def subtree_of(record, names):
    """The first phase with one of those names, and all that are below it."""
    phases = record["phases"]
    at = next(index for index, phase in enumerate(phases) if phase["name"] in names)
    below = itertools.takewhile(lambda phase: phase["level"] > phases[at]["level"], phases[at + 1:])
    return phases[at], list(below)


def parts_of(record, names):
    """A phase, and those just below it."""
    whole, below = subtree_of(record, names)
    return whole, [phase for phase in below if phase["level"] == whole["level"] + 1]


def logged_phases(record):
    timed = subtree_of(record, REFERENCES)[1]
    return [p for p in record["phases"] if p not in timed and p["name"] != ONLY_AT_TRACE_LEVEL]


def possible_lines(record, text):
    """JDK 8 and 17 can log a "GC Worker Other" that is longer than the pause. It is left out."""
    return [
        line
        for line in detail_log.g1_lines(text)
        if line.name != "GC Worker Other" or float(line.ms) <= record["duration_ns"] / 1e6 + 1
    ]


def assert_equal_to_unified_log(record, text, major):
    phases = {(phase["name"], phase["level"]): phase for phase in logged_phases(record)}
    lines = {(line.name, line.indent // 2 - 1): line for line in possible_lines(record, text)}
    # On JDK 21 this line is indented as a part, but has no parent.
    if major == 21 and (waiting := lines.pop(("Root Region Scan Waiting", 1), None)):
        lines[waiting.name, 0] = waiting
    assert len(lines) > 20 and set(phases) <= set(lines), (set(phases) - set(lines), text)
    for key, line in lines.items():
        phase = phases.get(key, {"duration_ns": 0, "workers": line.workers})
        assert line.admits(phase["duration_ns"]), (line, phase, text)
        assert phase.get("workers") == line.workers, (line, phase)


def assert_equal_to_log_on_8(record, text):
    """Its lines have another arrangement, so "Other" and "Post Evacuate" have no counterpart."""
    phases = {phase["name"]: phase["duration_ns"] for phase in logged_phases(record)}
    phases["Parallel Time"] = phases.pop("Evacuate Collection Set")
    del phases["Other"], phases["Post Evacuate Collection Set"]
    lines = [line for line in possible_lines(record, text) if line.name != "Other"]
    assert len(lines) > 15 and set(phases) <= {line.name for line in lines}, (phases, text)
    for line in lines:
        assert line.admits(phases.get(line.name, 0)), (line, phases, text)


def assert_equal_to_log(run, texts):
    for record in run.of_kind("young", "mixed"):
        if run.jvm.jdk.major == 8:
            assert_equal_to_log_on_8(record, texts[record["gc_id"]])
        else:
            assert_equal_to_unified_log(record, texts[record["gc_id"]], run.jvm.jdk.major)


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_every_line_equals_the_log(lab, case):
    flags = [*EAGER_CYCLES, "-XX:ParallelGCThreads=2"]
    commands = ["references 1000", "churn 300 16", "large 20 2048", "fill"]

    run, texts = run_with_details(lab, case, flags, *commands)

    assert run.of_kind("mixed") and any("evacuation_failed" in r for r in run.collections)
    assert_equal_to_log(run, texts)


@pytest.mark.parametrize("major", [8, 11, 25])
def test_many_workers_and_deduplication(lab, major):
    workers = ["-XX:ParallelGCThreads=19", "-XX:-UseDynamicNumberOfGCThreads"]
    flags = [*workers, "-XX:+UseStringDeduplication", "-Xmn8m"]

    run, texts = run_with_details(lab, jdks.Case(major, "G1"), flags, "intern 99999", "churn 40 8")

    assert_equal_to_log(run, texts)
    for record in run.of_kind("young"):
        assert parts_of(record, ["Object Copy"])[0]["workers"] == 19


@pytest.mark.undisturbed
@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_a_large_string_table_is_named_and_accounts_for_its_phase(lab, case):
    jvm = gc_run.start(lab, case.jdk, "G1", ["-Xmx256m", "-Xmn16m", "-XX:ParallelGCThreads=1"])
    jvm.send("intern 700000")

    run = gc_run.trace(lab, jvm, "large 200000 1")

    whole, table = (
        ("Evacuate Collection Set", "StringTable Roots")
        if case.major <= 11
        else ("Post Evacuate Collection Set", "StringTable Weak")
    )
    found = [parts_of(record, [whole]) for record in run.of_kind("young")]
    whole_ns = sum(phase["duration_ns"] for phase, _ in found)
    assert len(found) >= 10
    assert sum(part["duration_ns"] for _, parts in found for part in parts) >= 0.9 * whole_ns
    table_ns = sum(parts_of(record, [table])[0]["duration_ns"] for record in run.of_kind("young"))
    assert 0.5 * whole_ns < table_ns <= whole_ns
