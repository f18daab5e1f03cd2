"""The dashboard's queries, on a real Prometheus that scrapes serve."""

import bisect
import collections
import json
import math
import re
import time

import pytest
from harness import gc_log, gc_run, jdks
from harness.blocked_log import BlockedLog
from harness.environment import ROOT
from harness.kubelet import Node
from harness.prometheus import RULES, Prometheus
from harness.serve import Server

DASHBOARD = json.loads((ROOT / "docs/deploy/dashboard.json").read_text())


def test_quantiles_over_two_servers_match_the_logs(lab):
    jvms = [lab.jvm(), lab.jvm(collector="ZGC")]
    servers = [Server(lab, "-p", jvm.pid) for jvm in jvms]
    prometheus = Prometheus(lab, servers)
    for server, jvm in zip(servers, jvms):
        server.wait_until_tracing(jvm)
    jvms[0].send("threads 100", "dump 101")
    jvms[1].send("dump 200")
    dumps = (s for jvm in jvms for s in jvm.safepoints() if s.operation == "ThreadDump")
    logged = sorted(safepoint.duration_ns / 1e9 for safepoint in dumps)

    own = '{operation="ThreadDump"}'
    prometheus.wait_for(f"sum(gctrace_pause_seconds_count{own}) == {len(logged)}")
    edges = sorted({0, *(float(s[1]["le"]) for s in servers[0].samples() if "le" in s[1])})
    for share in (0.1, 0.5, 0.9, 0.99):
        buckets = f"sum by (le) (gctrace_pause_seconds_bucket{own})"
        (estimate,) = prometheus.values(f"histogram_quantile({share}, {buckets})")
        above = bisect.bisect_left(edges, logged[math.ceil(share * len(logged)) - 1])
        assert edges[above - 1] <= estimate <= edges[above]


class View:
    """The dashboard with some variables chosen, over the time between two scrapes.

    The range has a sample at each end, so Prometheus extrapolates nothing.
    """

    def __init__(self, prometheus, since_s, until_s, **chosen):
        self.prometheus, self.since_s, self.until_s = prometheus, since_s, until_s
        self.seconds = until_s - since_s
        variables = (variable["name"] for variable in DASHBOARD["templating"]["list"])
        self.variables = dict.fromkeys(variables, ".*") | chosen
        self.variables["__rate_interval"] = f"{round(self.seconds * 1000) + 1}ms"
        self.seen = set()

    def panel(self, title):
        """For each of its queries, the values by their legends."""
        (panel,) = (panel for panel in DASHBOARD["panels"] if panel["title"] == title)
        self.seen.add(title)
        return [self._run(target) for target in panel["targets"]]

    def _run(self, target):
        expression = re.sub(r"\$(\w+)", lambda name: self.variables[name[1]], target["expr"])
        rows = self.prometheus.series(expression, self.until_s)
        legend = target["legendFormat"].replace("{{", "{").replace("}}", "}")
        shown = {legend.format_map(collections.defaultdict(str, of)): value for of, value in rows}
        assert len(shown) == len(rows)
        return shown

    def values(self, title):
        """Of a panel whose queries each have one series."""
        return [value for (value,) in (shown.values() for shown in self.panel(title))]

    def totals(self, title):
        """Of a panel of rates: what each came to in the range."""
        return {legend: rate * self.seconds for legend, rate in self.panel(title)[0].items()}

    def growth(self, selector):
        before, after = (self.prometheus.values(selector, t) for t in (self.since_s, self.until_s))
        return sum(after) - sum(before)


def close(expected):
    """A range is a millisecond longer than the time between its scrapes."""
    return pytest.approx(expected, rel=2e-3, abs=1e-9)


def time_of_scrape(prometheus, condition):
    """Waits for a new one in which the condition holds."""
    return prometheus.wait_for(f"timestamp(up) > {time.time()} and on () {condition}")[0][1]


def has_all_pauses(jvm, before_attach):
    return f'gctrace_pauses_total{{pid="{jvm.pid}"}} == {len(jvm.safepoints()) - before_attach}'


def check_pauses(view, pauses):
    seconds = [pause.duration_ns / 1e9 for pause in pauses]
    assert [*view.totals("Share of time stopped").values()] == close([sum(seconds)])
    assert sum(view.totals("Pause time by cause").values()) == close(sum(seconds))
    counts = collections.Counter(pause.operation for pause in pauses)
    shown = view.totals("Pauses by operation")
    assert counts and shown == close({operation: counts[operation] for operation in shown | counts})

    median, p99, longest = view.values("Pause length")
    assert longest == pytest.approx(max(seconds)) and longest / 2 <= p99 <= longest
    middle = sorted(seconds)[math.ceil(len(seconds) / 2) - 1]
    assert middle / 2 <= median <= middle * 2
    p99, longest = view.values("Time to safepoint")
    assert 0 < p99 <= longest


def check_collections(view, jvm, earlier_ids):
    collected = gc_log.parse(jvm.stderr, "G1").collections
    logged = [each for number, each in collected.items() if number not in earlier_ids]
    young = sum(each.kind == "young" for each in logged)
    expected = {"full (System.gc())": 2, "young (G1 Evacuation Pause)": young}
    assert young and view.totals("Collections") == close(expected)

    after, live, limit = view.values("Heap")
    assert logged[-1].heap()[1].admits(int(after)) and (live, limit) == (after, 64 << 20)
    (pools,) = view.panel("Pools after GC")
    assert sum(pools.values()) - pools["metaspace"] == after

    phases = view.totals("Time by phase, in pauses")
    assert sum(phases.values()) <= sum(view.totals("Share of time stopped").values())
    assert "Object Copy" not in phases
    name = "Evacuate Collection Set"
    # The log rounds each to 0.1 ms at worst.
    logged_s = sum(ns for each in logged for phase, ns in each.phases if phase == name) / 1e9
    assert phases[name] == pytest.approx(logged_s, abs=young * 1e-4)


def test_every_panel_shows_what_the_jvms_logged(lab):
    node, blocked = Node(lab), BlockedLog(lab)
    app = node.container("shop", "cart-7d9f", "app")
    flags = [*gc_log.log_flags(jdks.newest().major), *blocked.flags, "-Xms64m", "-Xmn16m"]
    g1 = lab.jvm(flags=flags, prefix=app.prefix)
    z = gc_run.start(lab, jdks.newest(), "ZGC", ["-Xlog:gc=debug:stderr", "-XX:-ZProactive"])
    server = Server(lab, "-p", g1.pid, z.pid, prefix=node.prefix)
    prometheus = Prometheus(lab, [server])
    server.wait_until_tracing(g1, z)
    before_attach = len(g1.safepoints())
    unknown = {"gctrace_heap_after_gc_bytes", "gctrace_heap_live_bytes"}
    assert not unknown & {name for name, of, _ in server.samples() if of["pid"] == str(g1.pid)}

    # A rate misses the first event of a series, so each kind of work is done once before.
    g1.send("retain 8", "gc", "allocate 60", "dump", "gc")
    z.send("race 4 30", "gc")
    since_s = time_of_scrape(prometheus, has_all_pauses(g1, before_attach))
    earlier_pauses = len(g1.safepoints())
    earlier_ids = set(gc_log.parse(g1.stderr, "G1").collections)

    g1.send("allocate 200", "dump 20", "gc")
    z.send("race 4 150", "gc")
    with blocked.holding_a_pause(g1):
        is_open = f'gctrace_current_pause_seconds{{pid="{g1.pid}"}} > 1'
        open_at_s = time_of_scrape(prometheus, is_open)
    until_s = time_of_scrape(prometheus, has_all_pauses(g1, before_attach))
    pauses = g1.safepoints()[earlier_pauses:]

    pod = View(prometheus, since_s, until_s, namespace="shop", pod="cart-7d9f")
    check_pauses(pod, pauses)
    check_collections(pod, g1, earlier_ids)
    title = "Pause that is still open"
    (open_s,) = View(prometheus, since_s, open_at_s, pod="cart-7d9f").values(title)
    assert 1 < open_s < pauses[-1].duration_ns / 1e9 and pod.values(title) == [0]
    (findings,) = pod.panel("Findings")
    exported = prometheus.series('gctrace_finding{pod="cart-7d9f"}', until_s)
    legends = ["{severity} {id}: shop Driven".format(**of) for of, _ in exported]
    assert legends and findings == dict.fromkeys(legends, 1)
    allocated = pod.growth('gctrace_allocated_bytes_total{pod="cart-7d9f"}')
    measured_s = pod.growth('gctrace_allocation_seconds_total{pod="cart-7d9f"}')
    assert allocated == pytest.approx(200 << 20, rel=0.25) and measured_s > 0
    assert pod.values("Allocation rate") == close([allocated / measured_s])
    copied = pod.growth('gctrace_evacuation_bytes_total{pod="cart-7d9f",field="cset_used_before"}')
    assert copied > 0 and pod.totals("Evacuation")["cset_used_before"] == close(copied)
    assert set(pod.totals("Lost events").values()) == {0}
    assert pod.values("Threads stalled") == [0]

    host = View(prometheus, since_s, until_s, command="Pressure")
    stalled_s = host.growth('gctrace_stalled_seconds_total{command="Pressure"}')
    assert stalled_s > 0 and [*host.totals("Threads stalled").values()] == close([stalled_s])
    stalls_ms = re.findall(r" (?:Allocation|Relocation) Stall \(.*\) ([\d.]+)ms", z.stderr)
    logged_s = pytest.approx(sum(map(float, stalls_ms)) / 1e3, rel=0.01)
    assert server.total("stalled_seconds_total", pid=z.pid) == logged_s
    beside = host.totals("Time by phase, beside the program")
    cycles_s = host.growth('gctrace_collection_seconds_sum{command="Pressure"}')
    assert 0 < sum(beside.values()) <= cycles_s and all("Concurrent" in name for name in beside)
    assert pod.seen | host.seen == {panel["title"] for panel in DASHBOARD["panels"]}

    for variable in DASHBOARD["templating"]["list"][1:]:
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        selector = re.sub(r"\$(\w+)", lambda name: pod.variables[name[1]], selector)
        choices = {of.get(label) for of, _ in prometheus.series(selector)} - {None}
        assert choices == {{**app.names, "instance": server.address, "command": "Driven"}[label]}

    prometheus.wait_for('ALERTS{alertname="GcLongPause",alertstate="firing",pod="cart-7d9f"}')
    names = {of["__name__"] for of, _ in prometheus.series('{job="gctrace"}', until_s)}
    assert set(re.findall(r"gctrace_\w+", RULES.read_text())) <= names
