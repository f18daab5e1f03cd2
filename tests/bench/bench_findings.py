"""Whether each incident is named first, and each healthy run has no warning."""

from harness import Lab, findings, healthy, incidents
from harness.tracer import Record

from .method import print_goal, print_table


def listed(summary: Record) -> str:
    return ", ".join(findings.warnings(summary)) or "none"


def share_stopped(summary: Record) -> str:
    return f"{100 * summary['stopped_ns'] / summary['traced_ns']:.1f}%"


def run_incidents() -> None:
    rows, missed = [], 0
    for incident in [*incidents.ALL, *incidents.NEAR_A_THRESHOLD]:
        outcome = incidents.observe(incident.stage, options=incident.options)
        is_named = outcome.first == incident.finding
        fix = incident.fix_in(outcome.summary["findings"][0]) if is_named else []
        after = listed(incidents.observe(incident.stage, fix).summary) if fix else "-"
        missed += not is_named
        rows.append([str(incident), "yes" if is_named else "NO", listed(outcome.summary), after])
    print_table(["incident", "named first", "warnings", "after the remedy"], rows)
    print_goal(f"the percentage of {len(rows)} not named first", 100 * missed / len(rows), 5)


def run_healthy() -> None:
    rows, alarms = [], 0
    for each in healthy.ALL:
        with Lab() as lab:
            summary = each.summarise(lab)
        collections = sum(row["count"] for row in summary.get("collections", []))
        alarms += bool(findings.warnings(summary))
        rows.append([str(each), str(collections), share_stopped(summary), listed(summary)])
    print_table(["healthy run", "collections", "stopped", "warnings"], rows)
    print_goal(f"the number of {len(rows)} healthy runs with a warning", alarms, 0)


def run(_: Lab) -> None:
    run_incidents()
    print()
    run_healthy()
