"""Each real incident is named first and goes with its remedy. A healthy run has no warning."""

import json

import pytest

from harness import findings, healthy, incidents, saved_logs
from harness.environment import FULL_MATRIX

IDS = """heap_full leak humongous promotion evacuation_failure metaspace explicit_gc
safepoint_requests late_thread reference_processing string_table gc_locker allocation_stall pacing
gc_overhead cpu_quota neighbour blocked_write page_faults first_touch memory_limit stopped
stolen""".split()
# Each repeats another incident on a further JDK or collector.
FULL_MATRIX_ONLY = """heap_full-jdk8-Parallel heap_full-jdk25-Shenandoah leak-ZGC explicit_gc-jdk8
blocked_write-Serial blocked_write-Parallel blocked_write-Shenandoah page_faults-Serial
page_faults-Parallel page_faults-Shenandoah""".split()
INCIDENTS = [each for each in incidents.ALL if FULL_MATRIX or str(each) not in FULL_MATRIX_ONLY]


def test_every_finding_but_steal_time_has_an_incident():
    assert {incident.finding for incident in INCIDENTS} == set(IDS) - {"stolen"}


def test_every_finding_has_a_section_in_the_manual():
    page = (saved_logs.ROOT / "docs/findings.md").read_text()
    assert [name for name in IDS if f"\n### `{name}`\n" not in page] == []


@pytest.mark.undisturbed
@pytest.mark.parametrize("incident", INCIDENTS, ids=str)
def test_an_incident_is_named_first_and_goes_with_its_remedy(incident):
    outcome = incidents.observe(incident.stage, options=incident.options)

    assert outcome.first == incident.finding, outcome.summary["findings"]
    finding = outcome.summary["findings"][0]
    for part in [*incident.says, *outcome.names]:
        assert part in findings.words(finding)
    assert outcome.summary["advice"] == finding["remedy"]
    if incident.finding == "heap_full":
        assert "gc_overhead" not in findings.ids(outcome.summary)
    if incident.fix:
        fix = incident.fix_in(finding)
        assert fix, finding["remedy"]
        after = incidents.observe(incident.stage, fix).summary
        assert incident.finding not in findings.warnings(after), after["findings"]


def test_steal_time_in_recorded_pauses(lab):
    """No test can make a hypervisor steal, so a real log's pauses get that as their cause."""
    records = [record for record in saved_logs.load() if record["type"] != "summary"]
    for pause in (record for record in records if record["type"] == "pause"):
        running_ns = pause["duration_ns"] // 4
        pause["why_ns"] = {"running": running_ns, "stolen": pause["duration_ns"] - running_ns}
        pause.update(verdict="stolen", waits=[])
    output, _ = saved_logs.report("--json", saved_logs.save(lab.directory / "gc.jsonl", records))

    assert findings.warnings(json.loads(output.splitlines()[-1]))[0] == "stolen"


@pytest.mark.undisturbed
@pytest.mark.parametrize("run", healthy.SOME, ids=str)
def test_a_healthy_program_has_no_warning(lab, run):
    summary = run.summarise(lab)

    assert summary["stopped_ns"] > 0
    assert findings.warnings(summary) == [], summary["findings"]
