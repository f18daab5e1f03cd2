"""docs/deploy/, and a real Prometheus that scrapes two servers."""

import bisect
import contextlib
import json
import math
import re
import subprocess
import urllib.parse

from harness.environment import ROOT, program
from harness.serve import Server, fetch

DEPLOY = ROOT / "docs/deploy"

LONG = 'pause_seconds_bucket{le="1.073741824",command="App",operation="Full"}'
FINDING = 'finding{{command="App",id="leak",severity="{}"}}'
HAS_A_LEAK = "App has leak; `gctrace ctl status` has the remedy"
# For each alert: series that raise it at minute 15, series that do not, and its summary.
ALERTS = {
    "GcFindingCritical": ({FINDING.format("critical"): ("_x14 1x6", "1x5 stale")}, HAS_A_LEAK),
    "GcFindingWarning": ({FINDING.format("warning"): ("1x20", "_x10 1x10")}, HAS_A_LEAK),
    "GcPauseHasNotEnded": (
        {'current_pause_seconds{command="App"}': ("0x14 40x6", "0x10 40 0x9")},
        "App has been in one pause for 40 s",
    ),
    "GcStalledOften": (
        {'stalled_seconds_total{command="App"}': ("0+12x20", "0+3x20")},
        "The threads of App wait for the collector",
    ),
    "GcStoppedOften": (
        {'stopped_seconds_total{command="App"}': ("0+12x20", "0+3x20")},
        "App is stopped 20% of the time",
    ),
    "GcLongPause": (
        {
            'pause_seconds_count{command="App",operation="Full"}': ("_x13 1x7", "1+1x20"),
            LONG: ("_x13 0x7", "0+1x20"),
        },
        "App paused for more than a second",
    ),
    "GcPausesThrottled": (
        {'pause_cause_seconds_total{command="App",cause="throttled"}': ("0+3x20", "7x20")},
        "The CPU quota of App lengthens its pauses",
    ),
    "GctraceLosesEvents": (
        {'lost_events_total{command="App",reason="map_full"}': ("0x12 4x8", "4x20")},
        "Some events of App were not recorded",
    ),
    "GctraceCannotTrace": (
        {'untraced_processes{command="App"}': ("1x20", "0x12 1x8")},
        "A process is not traced; `gctrace ctl status` says why",
    ),
    "GctraceLogFailing": (
        {'log_failing{command="App"}': ("1x20", "1x8 0x12")},
        "The log cannot be written; `gctrace ctl status` says why",
    ),
}


def run(name, *arguments):
    result = subprocess.run([program(name), *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def test_each_alert_fires_when_it_should_and_only_then(lab):
    rules = (DEPLOY / "alerts.yml").read_text()
    severities = dict(re.findall(r"alert: (\w+).*?severity: (\w+)", rules, re.S))
    assert set(severities) == set(ALERTS)
    tests = []
    for name, (series, summary) in ALERTS.items():
        labels = {"command": "App", "severity": severities[name]}
        labels |= {"cause": "throttled"} if name == "GcPausesThrottled" else {}
        labels |= {"id": "leak"} if summary == HAS_A_LEAK else {}
        fired = [{"exp_labels": labels, "exp_annotations": {"summary": summary}}]
        for case, expected in enumerate([fired, []]):
            inputs = [{"series": f"gctrace_{s}", "values": v[case]} for s, v in series.items()]
            check = {"eval_time": "15m", "alertname": name, "exp_alerts": expected}
            tests.append({"interval": "1m", "input_series": inputs, "alert_rule_test": [check]})
    file = lab.directory / "tests.yml"
    file.write_text(json.dumps({"rule_files": [str(DEPLOY / "alerts.yml")], "tests": tests}))
    run("promtool", "test", "rules", file)


def start_prometheus(lab, servers):
    """Returns a function that runs a query."""
    job = {"job_name": "gctrace", "static_configs": [{"targets": [s.address for s in servers]}]}
    config = lab.directory / "prometheus.yml"
    config.write_text(json.dumps({"global": {"scrape_interval": "1s"}, "scrape_configs": [job]}))
    process = lab.start(
        program("prometheus"),
        f"--config.file={config}",
        f"--storage.tsdb.path={lab.directory}/data",
        "--web.listen-address=127.0.0.1:0",
    )
    listening = r'"Listening on" address=(\S+)'
    address = process.wait_for(lambda: re.search(listening, process.stderr), "its port")[1]

    def query(expression):
        with contextlib.suppress(OSError):  # it is not ready yet
            url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
            return [float(row["value"][1]) for row in json.loads(fetch(url))["data"]["result"]]

    return process, query


def test_quantiles_over_two_servers_match_the_logs_and_every_panel_has_data(lab):
    jvms = [lab.jvm(), lab.jvm(collector="ZGC")]
    servers = [Server(lab, "-p", jvm.pid) for jvm in jvms]
    prometheus, query = start_prometheus(lab, servers)
    for server, jvm in zip(servers, jvms):
        server.wait_until_tracing(jvm)
    jvms[0].send("threads 100", "allocate 200", "dump 101", "gc")  # the last is a finding
    jvms[1].send("gc 3", "dump 200")
    dumps = (s for jvm in jvms for s in jvm.safepoints() if s.operation == "ThreadDump")
    logged = sorted(safepoint.duration_ns / 1e9 for safepoint in dumps)

    own = '{operation="ThreadDump"}'
    counted = f"sum(gctrace_pause_seconds_count{own})"
    prometheus.wait_for(lambda: query(counted) == [len(logged)], "the scrapes")
    edges = sorted({0, *(float(s[1]["le"]) for s in servers[0].samples() if "le" in s[1])})
    for share in (0.1, 0.5, 0.9, 0.99):
        buckets = f"sum by (le) (gctrace_pause_seconds_bucket{own})"
        (estimate,) = query(f"histogram_quantile({share}, {buckets})")
        above = bisect.bisect_left(edges, logged[math.ceil(share * len(logged)) - 1])
        assert edges[above - 1] <= estimate <= edges[above]

    for panel in json.loads((DEPLOY / "dashboard.json").read_text())["panels"]:
        for target in panel["targets"]:
            expression = re.sub(r"\$\w+", ".*", target["expr"].replace("$__rate_interval", "1m"))
            prometheus.wait_for(lambda: query(expression), expression)
    exported = {name for name, _, _ in servers[0].samples()}
    assert set(re.findall(r"gctrace_\w+", (DEPLOY / "alerts.yml").read_text())) <= exported
