"""The alert rules, under `promtool test rules`. Every case checks all of the rules."""

import json
import math
import random
import re
import subprocess

from harness.environment import program
from harness.prometheus import RULES

MINUTES = 150
LONG = 'pause_seconds_bucket{operation="Full",le="1.073741824"}'
FULL = 'pause_seconds_count{operation="Full"}'
CRITICAL = 'finding{id="leak",severity="critical"}'
WARNING = 'finding{id="leak",severity="warning"}'
THROTTLED = 'pause_cause_seconds_total{cause="throttled"}'
LOST = 'lost_events_total{reason="map_full"}'


# A series is a function of the minute. None means that gctrace does not export it then.
def level(value):
    return lambda minute: value


def steps(*pairs):
    """From each (minute, value) on. There is nothing before the first."""
    return lambda minute: next((value for since, value in pairs[::-1] if minute >= since), None)


def rising(per_minute, start=0):
    return lambda minute: start + per_minute * minute


def noisy(series, by):
    return lambda minute: series(minute) + random.Random(minute).uniform(-by, by)


def every(minutes, series):
    """As a live set is, which only an old collection measures."""
    return lambda minute: series(minute - minute % minutes)


def long_pauses(count):
    """So many so far, besides a short one each minute."""
    return {FULL: lambda minute: minute + count(minute), LONG: rising(1)}


def heap(live, after=None):
    return {"heap_live_bytes": live, "heap_after_gc_bytes": after or live}


# With a heap of 1000 bytes, in which old garbage piles up, and two long pauses from long ago.
HEALTHY = {
    "pauses_total": rising(60),
    "stopped_seconds_total": rising(1),
    "stalled_seconds_total": rising(1),
    "current_pause_seconds": level(0),
    "longest_pause_seconds": level(0.05),
    **long_pauses(level(2)),
    "heap_max_bytes": level(1000),
    **heap(level(400), lambda minute: 400 + minute % 50 * 11),
    THROTTLED: level(7),
    LOST: level(4),
    "untraced_processes": level(0),
    "log_failing": level(0),
}

# What differs from HEALTHY.
HARMLESS = {
    "nothing": {},
    "a noisy live set": heap(noisy(level(700), 40)),
    "a batch that builds and drops its data": heap(lambda minute: 200 + minute % 20 * 30),
    "a slow batch": heap(lambda minute: 200 + minute % 40 * 12),
    "a warm-up": heap(lambda minute: min(50 + minute * 25, 700)),
    "a cache that fills ever more slowly": heap(lambda m: 700 - 650 * math.exp(-m / 15)),
    "one step up": heap(steps((0, 300), (70, 700))),
    "a leak that takes days": heap(rising(0.2, 400)),
    "a high live set from long ago": heap(level(900), steps((0, 900), (5, 300))),
    "a short peak": heap(steps((0, 400), (70, 950), (75, 400))),
    "a heap with no limit": {**heap(rising(50)), "heap_max_bytes": level(None)},
    "no live set yet": {"heap_live_bytes": level(None)},
    "a short warning": {WARNING: steps((60, 1), (67, None))},
    "a note": {'finding{id="leak",severity="info"}': level(1)},
    "a pause that is open for a moment": {"current_pause_seconds": steps((0, 0), (60, 2), (61, 0))},
    "one burst of stalls": {"stalled_seconds_total": steps((0, 0), (60, 200))},
    "a busy start": {"stopped_seconds_total": lambda minute: min(minute, 1) * 40 + minute},
    "a restart of gctrace": {
        **long_pauses(steps((0, 2), (60, 0))),
        "stopped_seconds_total": lambda minute: minute % 60,
        LOST: steps((0, 4), (60, 0)),
    },
    "a full disk for a moment": {"log_failing": steps((0, 0), (60, 1), (63, 0))},
    "a slow attach": {"untraced_processes": steps((0, 0), (60, 1), (65, 0))},
}

REMEDY = "App has leak; `gctrace ctl status` has the remedy"
PAUSED = "App paused for more than a second"
ONE_MORE = long_pauses(steps((0, 2), (97, 3)))
# The only alert that fires, which it does from minute 97 to 100; its summary; and what differs.
INCIDENTS = [
    ("GcFindingCritical", REMEDY, {CRITICAL: steps((97, 1), (101, None))}),
    ("GcFindingWarning", REMEDY, {WARNING: steps((87, 1), (101, None))}),
    (
        "GcPauseHasNotEnded",
        "App has been in one pause for 40 s",
        {"current_pause_seconds": steps((0, 0), (97, 40), (101, 0))},
    ),
    *(
        ("GcHeapNearlyFull", "The heap of App is 92% full after GC", heap(live, full))
        for full in [steps((0, 800), (87, 920), (101, 400))]
        for live in (full, level(None))
    ),
    (
        "GcHeapWillRunOut",
        "At this rate the heap of App is full in 2h 30m 0s",
        heap(lambda minute: 4 * minute if minute <= 100 else 100),
    ),
    ("GcHeapWillRunOut", None, heap(noisy(lambda m: 200 + 4 * m * (m <= 100), 20))),
    ("GcHeapWillRunOut", None, heap(every(10, lambda m: 200 + 4 * m * (m <= 100)))),
    (
        "GcStalledOften",
        "The threads of App wait for the collector",
        {"stalled_seconds_total": lambda minute: 12 * min(minute, 105)},
    ),
    (
        "GcStoppedOften",
        "App is stopped 20% of the time",
        {"stopped_seconds_total": lambda minute: 12 * min(minute, 105)},
    ),
    ("GcLongPause", PAUSED, ONE_MORE),
    ("GcLongPause", PAUSED, {FULL: steps((97, 1)), LONG: steps((97, 0))}),
    ("GcLongPause", PAUSED, {"longest_pause_seconds": steps((0, 0), (97, 1.15), (98, 0))}),
    (
        "GcPausesThrottled",
        "The CPU quota of App lengthens its pauses",
        {THROTTLED: lambda minute: 3 * min(minute, 105)},
    ),
    ("GctraceLosesEvents", "Some events of App were not recorded", {LOST: steps((0, 0), (97, 4))}),
    (
        "GctraceCannotTrace",
        "A process is not traced; `gctrace ctl status` says why",
        {"untraced_processes": steps((0, 0), (87, 1), (101, 0))},
    ),
    (
        "GctraceLogFailing",
        "The log cannot be written; `gctrace ctl status` says why",
        {"log_failing": steps((0, 0), (92, 1), (101, 0))},
    ),
]

TARGET = {"command": "App", "job": "gctrace", "instance": "node"}
FIRING = 'ALERTS{alertstate="firing"}'
NOW = f"group by (alertname) ({FIRING})"
EVER = f"group by (alertname) (last_over_time({FIRING}[{MINUTES}m]))"


def written(values):
    """Prometheus marks a series stale at the first scrape that lacks it."""
    return " ".join(
        f"{value:.3f}" if value is not None else "_" if before is None else "stale"
        for before, value in zip([None, *values], values)
    )


def case(name, changes, firing=(), failed=(), absent=()):
    """Scrapes fail in the minutes of `failed`. In those of `absent` there is no such target."""
    labels = ",".join(f'{key}="{value}"' for key, value in TARGET.items())
    up = [int(minute not in failed) for minute in range(MINUTES)]
    inputs = [{"series": 'up{job="gctrace",instance="node"}', "values": written(up)}]
    for series, of in (HEALTHY | changes).items():
        metric, _, own = series.removesuffix("}").partition("{")
        values = [of(m) if up[m] and m not in absent else None for m in range(MINUTES)]
        inputs.append({"series": f"gctrace_{metric}{{{labels},{own}}}", "values": written(values)})
    # Of a failed check, promtool prints only the expression.
    checks = [check(f"{EVER} # {name}", MINUTES - 1, firing), check(NOW, MINUTES - 1, [])]
    return {"name": name, "interval": "1m", "input_series": inputs, "promql_expr_test": checks}


def check(expression, minute, alerts):
    samples = [{"labels": f'{{alertname="{alert}"}}', "value": 1} for alert in alerts]
    return {"expr": expression, "eval_time": f"{minute}m", "exp_samples": samples}


def run_promtool(lab, tests):
    file = lab.directory / "tests.yml"
    file.write_text(json.dumps({"rule_files": [str(RULES)], "tests": tests}))
    command = [program("promtool"), "test", "rules", file]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_healthy_service_raises_no_alert(lab):
    run_promtool(
        lab,
        [
            *(case(name, changes) for name, changes in HARMLESS.items()),
            case("missed scrapes", {}, failed=[30, 70, 71, 75]),
            case("a short outage", {}, failed=range(30, 50)),
            case("a long outage", {}, failed=range(30, 110)),
            case("a target that is new to Prometheus", {}, absent=range(70)),
            case("a target that ends", {}, absent=range(70, MINUTES)),
            case("a late warm-up", heap(lambda m: min((m - 59) * 25, 700)), absent=range(60)),
        ],
    )


def test_each_alert_fires_holds_through_missed_scrapes_and_resolves(lab):
    severities = dict(re.findall(r"alert: (\w+).*?severity: (\w+)", RULES.read_text(), re.S))
    assert set(severities) == {alert for alert, _, _ in INCIDENTS}
    own_labels = {REMEDY: {"id": "leak"}, "GcPausesThrottled": {"cause": "throttled"}}
    tests = []
    for index, (alert, summary, changes) in enumerate(INCIDENTS):
        test = case(f"{alert} {index}", changes, [alert], failed=[90, 98])
        test["promql_expr_test"] += [check(NOW, minute, [alert]) for minute in range(97, 101)]
        labels = TARGET | {"severity": severities[alert]}
        labels |= own_labels.get(summary) or own_labels.get(alert, {})
        fired = [{"exp_labels": labels, "exp_annotations": {"summary": summary}}]
        if summary:
            expected = {"eval_time": "100m", "alertname": alert, "exp_alerts": fired}
            test["alert_rule_test"] = [expected]
        tests.append(test)
    run_promtool(lab, tests)


def test_a_long_pause_is_seen_after_an_outage_and_in_a_new_target(lab):
    recent = {"longest_pause_seconds": steps((97, 1.15), (99, 0))}
    run_promtool(
        lab,
        [
            case("during an outage", ONE_MORE, ["GcLongPause"], failed=range(90, 110)),
            case("in a new target", recent, ["GcLongPause"], absent=range(97)),
        ],
    )
