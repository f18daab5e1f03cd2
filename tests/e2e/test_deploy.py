"""docs/deploy/, and a real Prometheus that scrapes two servers."""

import bisect
import contextlib
import json
import math
import os
import re
import signal
import stat
import subprocess
import urllib.parse

from harness import GCTRACE, logs, systemd_unit
from harness.environment import ROOT, program
from harness.namespaces import PidNamespace, as_user, innermost_pid
from harness.saved_logs import report
from harness.serve import Server, assert_exact, fetch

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


def test_the_unit_is_sound(lab):
    unit = lab.directory / "gctrace.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/usr/bin/gctrace", str(GCTRACE)))
    assert "gctrace" not in run("systemd-analyze", "verify", unit)


def start_service(lab, namespace, jvm, folder, **variables):
    server = systemd_unit.start(lab, namespace, folder, variables)
    server.wait_until_tracing(innermost_pid(jvm.pid))
    return server


def jvm_on_its_own(lab):
    namespace = PidNamespace(lab)
    return namespace, lab.jvm(prefix=[*namespace.prefix, *as_user()])


def kill(server):
    """Its prefix forked, and ends when gctrace has."""
    process = server.process
    os.kill(process.find_pid(lambda pid: pid != process.popen.pid), signal.SIGKILL)
    process.wait(status=None)


def dumps_in(records):
    return [r["duration_ns"] for r in records if r.get("operation") == "ThreadDump"]


def dumps_of(jvm):
    return [s.duration_ns for s in jvm.safepoints() if s.operation == "ThreadDump"]


def test_the_services_log_survives_a_kill_and_ctl(lab):
    namespace, jvm = jvm_on_its_own(lab)
    folder = lab.directory / "log"

    def saved():
        return [record for file in sorted(folder.iterdir()) for record in logs.read(file)]

    server = start_service(lab, namespace, jvm, folder)
    log = server.state()["log"]
    assert (log["format"], log["files"], log["size_bytes"]) == ("json", 300, 10 << 20)
    jvm.send("dump 5")
    server.process.wait_for(lambda: len(dumps_in(saved())) == 5, "the pauses in the log")
    kill(server)

    server = start_service(lab, namespace, jvm, folder)
    jvm.send("dump 3")
    server.ctl("log", "off")
    jvm.send("dump 2")
    assert "denied" in server.ctl("log", "on", lab.directory / "gc.jsonl", status=1).stderr
    server.ctl("log", "on", folder / "gc.jsonl", 300, 1000000000, "10M")
    jvm.send("dump 4")
    server.ctl("log", "off")

    assert dumps_in(saved()) == dumps_of(jvm)[:8] + dumps_of(jvm)[10:]
    owners = [(file.stat().st_uid, stat.S_IMODE(file.stat().st_mode)) for file in folder.iterdir()]
    assert owners == [(systemd_unit.UID, 0o600)] * 3
    out, _ = report("--json", *folder.iterdir())
    assert '"label":"ThreadDump"' in out


def test_the_services_log_stays_bounded_across_restarts_and_can_be_left_out(lab):
    namespace, jvm = jvm_on_its_own(lab)
    folder = lab.directory / "log"
    options = systemd_unit.environment()["LOG_OPTIONS"]
    small = options.replace("files 300", "files 4").replace("size 10M", "size 16K")

    for _ in range(2):
        server = start_service(lab, namespace, jvm, folder, LOG_OPTIONS=small)
        jvm.send("dump 400")
        server.ctl("log", "off")
        kill(server)
        sizes = [file.stat().st_size for file in folder.iterdir()]
        assert len(sizes) == 4 and 32 << 10 < sum(sizes) <= 64 << 10
    assert any(dumps_in(logs.read(file))[-1:] == dumps_of(jvm)[-1:] for file in folder.iterdir())

    assert not start_service(lab, namespace, jvm, folder, LOG_OPTIONS="").state()["log"]["on"]


def test_a_full_disk_does_not_take_the_services_metrics_down(lab):
    disk = logs.small_disk(lab)
    namespace, jvm = jvm_on_its_own(lab)
    filler = logs.fill(disk)
    server = start_service(lab, namespace, jvm, disk)
    assert "No space left" in server.ctl("log", "on", disk / "other", status=1).stderr

    assert_exact(server, jvm, 60, innermost_pid(jvm.pid))
    server.wait_for_total(1, "log_failing")
    assert server.total("log_lost_records_total") > 0
    filler.unlink()
    assert_exact(server, jvm, 1, innermost_pid(jvm.pid))
    server.wait_for_total(0, "log_failing")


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
