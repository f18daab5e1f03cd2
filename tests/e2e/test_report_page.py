"""What the page of `gctrace report --html` shows, in Chromium."""

import collections
import ctypes
import random
import re
import subprocess

import pytest
from harness import BUILD, jdks, page_logs
from harness.environment import ROOT, program
from harness.page_logs import HEALTHY, LEAKING, LIMIT, MIB, MS, STALLING, fragment_for, page_data
from harness.saved_logs import SCHEMA_1, load, report, save
from harness.tracer import time_ns

HOSTILE = '</script><!--<img src=x onerror="document.title=1">@@DATA@@\x1b[2J\u202e'
SHOWN = '</script><!--<img src=x onerror="document.title=1">@@DATA@@\\x1b[2J\\u202e'
LIBRARY = ctypes.CDLL(str(BUILD / "libgctranslate.so"))

pytestmark = pytest.mark.browser


def words(function, value):
    text = ctypes.create_string_buffer(256)
    getattr(LIBRARY, f"gctranslate_{function}")(text, ctypes.c_size_t(256), ctypes.c_uint64(value))
    return text.value.decode()


def page_of(directory, records, *options):
    page = directory / "gc.html"
    report(save(directory / "gc.jsonl", records), "--html", page, *options)
    return page


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    return page_of(tmp_path_factory.mktemp("night"), page_logs.night())


def test_a_log_of_schema_1_is_drawn_whole(lab, browser):
    page = lab.directory / "gc.html"
    report(SCHEMA_1, "--html", page)
    browser.open(page)
    pauses = [record for record in load() if record["type"] == "pause"]
    dots = sorted(dot for group in browser.datasets("event-chart").values() for dot in group)

    assert [ns for _, ns in dots] == [pause["duration_ns"] for pause in pauses]
    assert [ms for ms, _ in dots] == pytest.approx([time_ns(p) / MS for p in pauses], abs=0.002)
    assert len(browser.datasets("event-chart")["CPU quota"]) == sum(
        pause["verdict"] == "throttled" for pause in pauses
    )
    assert browser.rows("#percentiles")[0][:2] == ["p50", "4.33ms"]
    assert browser.rows("#pause-list")[0][1] == "176ms"
    assert "CPU quota 155ms (/service: 5.00ms per 25.0ms)" in browser.rows("#pause-list")[0][4]
    assert "Evacuate Collection Set" in browser.text("#phase-table")
    assert str(load()[-1]["evacuation"]["cset_regions"]) in browser.text("#evacuation")
    assert not re.search(r"\b(src|href)=|url\(|@import", page.read_text())


def test_findings_are_on_top_with_the_container_and_pod(browser, night):
    browser.open(night)

    assert browser.text("h1") == f"Checkout, pid {LEAKING}"
    assert page_logs.CONTAINER[:12] in browser.text("#identity")
    assert page_logs.POD in browser.text("#identity")
    assert "The live set keeps growing" in browser.text("#findings")
    assert browser.box("#findings")["bottom"] < browser.box("#figures")["top"]
    assert browser.text("#span-figure b") == "6h00m"


def test_the_live_set_tells_a_leak_from_a_sawtooth(browser, night):
    for pid, growth in ((LEAKING, 1100 * 23 / 24), (HEALTHY, 0)):
        browser.open(night, f"#process={pid}")
        lines = browser.datasets("heap-chart")
        live = [size / MIB for _, size in lines["live set"]]

        assert live == pytest.approx([300 + growth * n / 23 for n in range(24)], rel=0.001)
        assert {size for _, size in lines["limit"]} == {LIMIT}
        assert set(browser.datasets("pool-chart")) == {"survivor", "old"}


def test_stalls_are_on_the_chart_and_above_the_pauses(browser, night):
    browser.open(night, f"#process={STALLING}")
    stalls = browser.datasets("event-chart")["stall of one thread"]

    assert [ns for _, ns in stalls] == [n * 100 * MS for n in range(3, 8)]
    assert browser.text("#stalled-figure b") == "2.50s"
    assert browser.box("#stall-list")["top"] < browser.box("#pause-list")["top"]
    browser.click_chart("event-chart", *stalls[-1])
    assert "700ms" in browser.text("#panel h2") and "http-7" in browser.text("#panel")


def test_a_deep_stack_leaves_the_phases_in_sight(browser, night):
    browser.open(night, window=(1280, 720))
    browser.press("p")

    assert "Layer199.call" in browser.text("#panel .stack")
    assert [row[0] for row in browser.rows("#panel .phases")] == ["Pre Evacuate", "Evacuate"]
    phases, panel = browser.box("#panel .phases"), browser.box("#panel")
    assert phases["bottom"] < panel["bottom"] and phases["right"] < panel["right"]


@pytest.mark.parametrize("collector", ["Shenandoah", "ZGC"])
def test_a_real_cycle_is_one_timeline(lab, browser, collector):
    jvm = lab.jvm(jdks.by_major(25), collector, workload="Stalled", flags=["-Xmx256m"])
    jvm.send("retain 30")
    tracer = lab.trace(jvm)
    jvm.send("allocate 100 gc")
    tracer.wait_for(
        lambda: any(c["cause"] == "System.gc()" for c in tracer.records("collection")), "its cycle"
    )
    tracer.stop()
    cycle = next(c for c in tracer.records("collection") if c["cause"] == "System.gc()")
    start, end = time_ns(cycle), time_ns(cycle) + cycle["duration_ns"]
    pauses = [pause for pause in tracer.pauses() if cycle["gc_id"] in pause.get("gc_ids", [])]
    phases = [phase for phase in cycle["phases"] if phase["level"] == 0 and phase["concurrent"]]
    browser.open(page_of(lab.directory, tracer.records()), fragment_for(start, end + MS))
    _, lane = min(browser.datasets("cycle-chart")["cycles"], key=lambda bar: abs(bar[0] - end / MS))
    browser.click_chart("cycle-chart", (start + end) / 2 / MS, lane)

    def starts(colour):
        script = """return [...document.querySelector("#panel .timeline table")
            .querySelectorAll(`i.${arguments[0]}`)].map((bar) => parseFloat(bar.style.left))"""
        return [percent * cycle["duration_ns"] / 100 for percent in browser.run(script, colour)]

    near = cycle["duration_ns"] / 500
    assert len(pauses) >= 2 and len(phases) >= 4
    assert starts("concurrent") == pytest.approx([p["offset_ns"] for p in phases], abs=near)
    assert starts("pause") == pytest.approx(
        [max(time_ns(pause) - start, 0) for pause in pauses], abs=near
    )
    evacuation = re.search(r"evacuation\n(.*)", browser.text("#panel"))[1]
    assert "region" in evacuation and "_" not in evacuation

    browser.click("#panel .timeline a")
    assert words("time_span", pauses[0]["duration_ns"]) in browser.text("#panel h2")
    assert phases[-1]["name"] in browser.text("#panel .timeline")


def test_a_log_with_alloc_gets_a_flame_graph(lab, browser, night):
    jvm = lab.jvm(workload="Allocator", flags=["-Xmx256m"])
    tracer = lab.trace(jvm, "--alloc", "--summary")
    jvm.send("mix 1500 32 64 1024")
    tracer.stop()
    by_class = collections.Counter()
    for site in tracer.summary()["allocations"]:
        by_class[site["class"]] += site["bytes"]
    browser.open(page_of(lab.directory, tracer.records()))
    whole = browser.box(".flames")["width"]

    for name in ("byte[]", "int[]", "long[]"):
        width = browser.box(f'.flames .class[title$=": {name}"]')["width"]
        assert width / whole == pytest.approx(by_class[name] / by_class.total(), abs=0.02)
    browser.click('.flames [title*="Allocator.twenty"]')
    assert browser.box('.flames .class[title$=": int[]"]')["width"] > 0.95 * whole
    assert "byte[]" not in browser.text(".flames")
    browser.open(night)
    assert not browser.text("#flame-graph")


def test_two_runs_are_side_by_side(lab, browser):
    before, after = (
        [page_logs.attach(pid, "Checkout"), *page_logs.g1_night(pid, leaks=pid == LEAKING)]
        for pid in (LEAKING, HEALTHY)
    )
    browser.open(page_of(lab.directory, after, "--compare", save(lab.directory / "old", before)))
    rows = {row[0]: row[1:] for row in browser.rows("#comparison")}

    assert rows["live set"][:2] == ["1.32G", "300M"] and "better" in rows["live set"][2]
    assert re.search(r"The live set keeps growing.*gone", browser.text("#comparison"), re.DOTALL)


def renamed(value, name):
    """Every string that a target has a say in."""
    if isinstance(value, dict):
        fixed = {"type", "time"} | ({"name"} if "buckets" in value else set())
        fixed |= {"cause"} if "gc_id" not in value else set()
        return {key: item if key in fixed else renamed(item, name) for key, item in value.items()}
    if isinstance(value, list):
        return [renamed(item, name) for item in value]
    return name if isinstance(value, str) else value


def test_a_targets_names_stay_text(lab, browser):
    attach, *events, summary = load()
    site = {"class": "", "stack": [""], "bytes": 1, "samples": 1}
    stall = {**events[1], "type": "stall", "kind": "", "thread": "", "duration_ns": 5}
    summary |= {"allocations": [site], "unsampled_bytes": 0}
    records = renamed([attach | {"pod_uid": ""}, *events, stall, summary], HOSTILE)
    records += [record | {"target": 2} for record in records]
    browser.open(page_of(lab.directory, records, "--compare", lab.directory / "gc.jsonl"))
    browser.press("p")

    parts = "h1 #identity #comparison #stall-list #pause-list #phase-table .flames #panel"
    for part in parts.split():
        assert SHOWN in browser.text(part), part
    assert SHOWN in browser.run("return document.title")
    assert browser.run("return [document.scripts.length, document.images.length]") == [2, 0]
    assert not re.search("[\x1b\u202e]", browser.run("return document.body.textContent"))


def test_many_targets_with_long_names_stay_under_5_mb(lab, browser):
    chance = random.Random(1)
    records = []
    for target in range(700):
        name = "<" * 300 + chance.randbytes(150).hex()
        records += [{**record, "target": target} for record in renamed(load()[:9], name)]
    last_pause = next(record for record in reversed(records) if record["type"] == "pause")
    last_pause["duration_ns"] = 9 * 10**9
    page = page_of(lab.directory, records)
    data = page_data(page)
    browser.open(page)

    assert page.stat().st_size < 5_000_000
    assert data["omitted"] == 700 - len(data["targets"]) > 0
    assert f"{data['omitted']} more processes" in browser.text("#warnings")
    assert browser.text("#max-figure b") == "9.00s"


def test_the_pages_words_for_numbers_are_libgctranslates(browser, night):
    source = ROOT / "user/report/page/web/units.js"
    bundle = [program("esbuild"), source, "--bundle", "--global-name=units"]
    script = subprocess.run(bundle, capture_output=True, text=True, check=True).stdout
    chance = random.Random(1)
    values = [*range(2100), *(int(2 ** chance.uniform(0, 53)) for _ in range(20000))]
    values += [n * 10**power for n in (9995, 1195, 1005, 1025, 35995) for power in range(11)]
    browser.open(night)

    for ours, theirs in (("duration", "time_span"), ("size", "size"), ("share", "share")):
        shown = browser.run(f"{script}; return arguments[0].map(units.{ours})", values)
        assert shown == [words(theirs, value) for value in values]
