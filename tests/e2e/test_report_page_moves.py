"""Moving about the page of `gctrace report --html`: zoom, opening pauses, the URL and the keys."""

import datetime
import re
import urllib.parse

import pytest
from harness import page_logs, saved_logs
from harness.page_logs import BURST_NS, HEALTHY, LEAKING, MS, S, STALLING, fragment_for, page_data
from harness.saved_logs import report, save
from harness.tracer import time_ns

BURST_MS = BURST_NS // MS
# WebDriver's codes.
LEFT, RIGHT, ESCAPE, TAB, ENTER = "\ue012", "\ue014", "\ue00c", "\ue004", "\ue007"
SELECT_ALL = "\ue009a\ue000"
UNITS = {"ns": 1, "us": 10**3, "ms": MS, "s": S}
RECORDS = page_logs.night()
PAUSES = [r for r in RECORDS if r["type"] == "pause" and r["pid"] == LEAKING]

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    directory = tmp_path_factory.mktemp("night")
    report(save(directory / "gc.jsonl", RECORDS), "--html", directory / "gc.html")
    return directory / "gc.html"


def assert_reads(browser, selector, ns):
    """A length is shown with three digits."""
    number, unit = re.match(r"([\d.]+)(\w+)", browser.text(selector)).groups()
    assert float(number) * UNITS[unit] == pytest.approx(ns, rel=0.005)


def range_of(browser):
    """In ms, from the URL."""
    given = urllib.parse.parse_qs(browser.fragment[1:])
    return [datetime.datetime.fromisoformat(given[k][0]).timestamp() * 1000 for k in ("from", "to")]


def test_a_burst_is_zoomed_into_and_one_of_its_pauses_opened(browser, night):
    browser.open(night)
    browser.drag("event-chart", BURST_MS - 200_000, BURST_MS + 200_000)
    browser.drag("heap-chart", BURST_MS - 5000, BURST_MS + 15_000)
    start, end = range_of(browser)
    chosen = [pause for pause in PAUSES if start <= time_ns(pause) / MS <= end]
    lengths = sorted(pause["duration_ns"] for pause in chosen)
    script = "return Object.values(Chart.instances).map(({ scales: { x } }) => [x.min, x.max])"

    assert [start, end] == pytest.approx([BURST_MS - 5000, BURST_MS + 15_000], abs=500)
    assert browser.run(script) == [pytest.approx([start, end], abs=0.01)] * 4
    assert browser.text("#pauses-figure b") == str(len(chosen)) == "202"
    assert_reads(browser, "#stopped-figure b", sum(lengths))
    assert_reads(browser, "#p50-figure b", lengths[100])
    assert_reads(browser, "#p99-figure b", lengths[199])
    assert_reads(browser, "#max-figure b", lengths[-1])
    assert [row[:2] for row in browser.rows("#phase-table")] == [
        ["Evacuate", "202"],
        ["Pre Evacuate", "202"],
    ]
    assert [row[0] for row in browser.rows("#causes")] == ["CPU quota", "running"]

    pause = chosen[77]
    browser.click_chart("event-chart", time_ns(pause) / MS, pause["duration_ns"])
    assert_reads(browser, "#panel h2 b", pause["duration_ns"])
    assert f"GC id\n{pause['gc_ids'][0]}\n" in browser.text("#panel")

    seen = [browser.text(part) for part in ("#figures", "#panel")]
    browser.open(night, browser.fragment)
    assert [browser.text(part) for part in ("#figures", "#panel")] == seen
    browser.click("#whole")
    assert browser.text("#pauses-figure b") == f"{len(PAUSES):,}"


def test_a_pause_across_the_edge_counts_for_its_part(browser, night):
    full = next(pause for pause in PAUSES[1:] if pause["duration_ns"] > 100 * MS)
    browser.open(night, fragment_for(time_ns(full) + 20 * MS, time_ns(full) + 70 * MS))

    assert browser.text("#stopped-figure") == "50.0ms\nstopped, 100%"
    assert_reads(browser, "#max-figure b", full["duration_ns"])


def test_a_range_of_a_filtered_log_is_no_all_clear(lab, browser):
    attach, *events, summary = saved_logs.load()
    attach["filters"]["slower_than_ns"] = 50 * MS
    pauses = [event for event in events if event["type"] == "pause"]
    slow = [pause for pause in pauses if pause["duration_ns"] >= 50 * MS]
    page = lab.directory / "gc.html"
    report(save(lab.directory / "gc.jsonl", [attach, *slow, summary]), "--html", page)
    quick = pauses[pauses.index(slow[0]) + 1]
    browser.open(page, fragment_for(time_ns(quick), time_ns(quick) + MS))

    assert browser.text("#pauses-figure b") == "≥ 0"
    assert "no event shorter than 50.0ms" in browser.text("main")
    browser.open(page, fragment_for(time_ns(slow[0]), time_ns(slow[0]) + MS))
    assert [browser.text(f"#{name}-figure b") for name in ("pauses", "p50")] == ["≥ 1", "-"]


def test_after_back_the_menu_names_the_process_shown(browser, night):
    browser.open(night)
    for pid in (STALLING, HEALTHY):
        browser.click(f'#processes [value^="{pid}"]')
        assert f"pid {pid}" in browser.text("h1")
    for pid in (STALLING, LEAKING):
        browser.back()
        assert f"pid {pid}" in browser.text("h1")
        assert f"pid {pid}" in browser.run("return processes.selectedOptions[0].text")

    browser.click(f'#processes [value^="{HEALTHY}"]')
    browser.driver.get("about:blank")
    browser.back()
    assert f"pid {HEALTHY}" in browser.text("h1")
    assert f"pid {HEALTHY}" in browser.run("return processes.selectedOptions[0].text")


def test_the_keyboard_alone_reaches_any_pause(browser, night):
    browser.open(night)
    for _ in range(10):
        if browser.run("return document.activeElement.id") != "from":
            browser.press(TAB)
    browser.press(SELECT_ALL, "3:12", TAB, SELECT_ALL, "03:12:30", TAB, TAB)
    assert range_of(browser) == [BURST_MS, BURST_MS + 30_000]

    chosen = [pause for pause in PAUSES if time_ns(pause) >= BURST_NS]
    browser.press(RIGHT, RIGHT, RIGHT, RIGHT, LEFT)
    assert f"GC id\n{chosen[2]['gc_ids'][0]}\n" in browser.text("#panel")
    browser.press(ESCAPE, "+")
    assert browser.box("#panel")["width"] == 0
    assert range_of(browser) == [BURST_MS + 7500, BURST_MS + 22_500]
    browser.press(".", "-")
    assert range_of(browser) == [BURST_MS + 7500, BURST_MS + 37_500]
    browser.press("0", "p")
    assert_reads(browser, "#panel h2 b", max(pause["duration_ns"] for pause in PAUSES))

    browser.press(ESCAPE)
    browser.run("document.querySelector('#pause-list a').focus()")
    browser.press(ENTER)
    assert browser.run("return document.activeElement.id") == "panel"
    browser.press(ESCAPE)
    assert browser.run("return document.activeElement.matches('#pause-list a')")


def test_times_can_be_local(browser, night):
    browser.open(night, fragment_for(BURST_NS, BURST_NS + S) + "&zone=local", zone="Asia/Kolkata")

    assert browser.run("return from.value") == "2026-12-30 08:42:00.000"
    assert browser.rows("#pause-list")[0][0].startswith("2026-12-30 08:42:0")


@pytest.mark.parametrize(
    "fragment",
    ["#process=9&from=x&open=pause-0", "#from=2030-01-01&to=2020-01-01&open=__proto__-1", "#%"],
)
def test_a_bad_url_gives_the_whole_log(browser, night, fragment):
    browser.open(night, fragment)

    assert browser.text("#pauses-figure b") == f"{len(PAUSES):,}"
    assert browser.box("#panel")["width"] == 0


def test_a_narrow_window_needs_no_sideways_scrolling(browser, night):
    browser.open(night, window=(360, 740))
    browser.drag("event-chart", BURST_MS - 900_000, BURST_MS + 900_000)
    browser.press("p")
    script = """return [...document.querySelectorAll("html, #panel, main > * .scroller")]
        .filter((node) => node.scrollWidth > node.clientWidth).length"""

    assert browser.run(script) == 0
    assert browser.box("#event-chart canvas")["width"] > 290
    assert browser.box("#panel")["top"] > 300


def luminance(colour):
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("dark", [False, True])
def test_all_text_has_the_contrast_that_wcag_asks_for(browser, night, dark):
    browser.open(night, "#open=pause-1", dark=dark)
    script = """const behind = (node) => {
          const { backgroundColor: colour } = getComputedStyle(node);
          return colour.startsWith("rgba") ? behind(node.parentElement) : colour;
        };
        return [...document.querySelectorAll("body :not(script, option)")]
          .filter((node) => [...node.childNodes].some((child) => child instanceof Text))
          .map((node) => [getComputedStyle(node).color, behind(node)])"""
    pairs = {tuple(sorted(map(luminance, pair))) for pair in browser.run(script)}
    page = luminance(browser.run("return getComputedStyle(document.body).backgroundColor"))

    assert (page < 0.05) == dark
    assert len(pairs) > 5 and all((high + 0.05) / (low + 0.05) >= 4.5 for low, high in pairs)


def test_each_of_a_million_pauses_can_be_opened(lab, browser):
    log, page = lab.directory / "gc.jsonl", lab.directory / "gc.html"
    pauses = page_logs.write_pauses(log, 1_000_000)
    report(log, "--html", page)
    some = pauses[654_321:654_421]
    browser.open(page, fragment_for(some[0][0] - 10 * MS, some[-1][0] + some[-1][1]))

    assert page.stat().st_size < 5_000_000
    assert page_data(page)["pause"]["slot_ns"] == 0
    assert browser.text("#pauses-figure b") == "100"
    assert_reads(browser, "#stopped-figure b", sum(length for _, length in some))
    start, length = min(some, key=lambda pause: pause[1])
    browser.click_chart("event-chart", start / MS, length)
    assert_reads(browser, "#panel h2 b", length)
    assert "--events --phases" in browser.text("#panel")
    browser.press("0", "p")
    assert_reads(browser, "#panel h2 b", max(length for _, length in pauses))
    assert "Why it took that long" in browser.text("#panel")
