"""The page of `gctrace report --html`, as headless Chromium draws it."""

import collections
import os
import re
import subprocess
from html.parser import HTMLParser

import pytest
from harness import saved_logs
from harness.environment import program
from harness.process import TIMEOUT_S
from harness.saved_logs import SCHEMA_1, load, page_data, report, save

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --enable-logging=stderr --dump-dom"
).split() + ["--no-sandbox"] * (os.geteuid() == 0)
HOSTILE = '</script><!--<img src=x onerror="document.title=1">@@DATA@@\x1b[2J\u202e'
SHOWN = '</script><!--<img src=x onerror="document.title=1">@@DATA@@\\x1b[2J\\u202e'


class Page(HTMLParser):
    """The document after its script has run. Text and dots are filed under the last id seen."""

    def __init__(self, lab, path):
        super().__init__()
        profile = f"--user-data-dir={lab.directory / 'profile'}"
        browser = subprocess.run(
            [program("chromium"), *FLAGS, profile, path.as_uri()],
            capture_output=True,
            text=True,
            timeout=TIMEOUT_S,
            check=True,
        )
        # Script errors and whatever the page's policy blocks are logged there.
        assert "CONSOLE" not in browser.stderr
        self.tags = collections.Counter()
        self.text = collections.defaultdict(list)
        self.dots = collections.defaultdict(list)
        self.section = None
        self.feed(browser.stdout)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags[tag] += 1
        self.section = attributes.get("id", self.section)
        if tag == "circle":
            self.dots[self.section].append(attributes)

    def handle_data(self, data):
        self.text[self.section].append(data)


@pytest.mark.browser
def test_the_page_draws_the_log(lab):
    path = lab.directory / "gc.html"
    report(SCHEMA_1, "--html", path)
    page = Page(lab, path)
    pauses = [record for record in load() if record["type"] == "pause"]

    left_to_right = sorted(page.dots["timeline"], key=lambda dot: float(dot["cx"]))
    assert [dot["class"] for dot in left_to_right] == [pause["verdict"] for pause in pauses]
    highest = min(left_to_right, key=lambda dot: float(dot["cy"]))
    assert pauses[left_to_right.index(highest)] == max(pauses, key=lambda p: p["duration_ns"])
    assert len(page.dots["heap"]) == 2 * 20
    assert {"p50", "4.33ms", "max", "176ms"} <= set(page.text["percentiles"])
    assert "CPU quota 155ms (/service: 5.00ms per 25.0ms), running 17.9ms" in page.text["worst"]
    assert "Evacuate Collection Set" in page.text["phase"]
    assert str(load()[-1]["evacuation"]["cset_regions"]) in page.text["evacuation"]
    assert not re.search(r"\b(src|href)=|url\(|@import", path.read_text())


def renamed(value, name):
    """Every string that a target has a say in."""
    if isinstance(value, dict):
        fixed = {"type", "time"} | ({"name"} if "buckets" in value else set())
        fixed |= {"cause"} if "gc_id" not in value else set()
        return {key: item if key in fixed else renamed(item, name) for key, item in value.items()}
    if isinstance(value, list):
        return [renamed(item, name) for item in value]
    return name if isinstance(value, str) else value


@pytest.mark.browser
def test_a_targets_names_stay_text(lab):
    log, path = save(lab.directory / "gc", renamed(load(), HOSTILE)), lab.directory / "gc.html"
    out, _ = report(log, "--html", path)
    page = Page(lab, path)

    assert (page.tags["script"], page.tags["img"]) == (2, 0)
    assert SHOWN in page.text["phase"] and SHOWN in "".join(page.text["worst"])
    assert SHOWN in out and "\x1b" not in out and "\u202e" not in out


@pytest.mark.browser
def test_a_long_log_is_thinned_and_keeps_its_worst_pause(lab):
    log, path = lab.directory / "gc.jsonl", lab.directory / "gc.html"
    saved_logs.write_long_log(log, 50_000, targets=40)
    report(log, "--html", path)
    page = Page(lab, path)

    assert page.tags["option"] == 40
    assert 100 < len(page.dots["timeline"]) <= 610
    assert "7.77s" in page.text["worst"]
    assert any("7.77s" in text for text in page.text["timeline"])
    assert any("The percentiles count them all" in text for text in page.text["timeline"])


def test_many_targets_with_long_names_stay_under_5_mb(lab):
    sample = renamed([record for record in load() if record["type"] != "summary"], "<" * 300)
    records = [{**record, "target": target} for target in range(40) for record in sample]
    last_pause = next(record for record in reversed(records) if record["type"] == "pause")
    last_pause["duration_ns"] = 9 * 10**9
    path = lab.directory / "gc.html"
    report(save(lab.directory / "gc.jsonl", records), "--html", path)
    data = page_data(path)

    assert path.stat().st_size < 5_000_000
    assert data["omitted"] == 40 - len(data["targets"]) > 0
    assert data["targets"][0]["worst"][0]["duration"][1] == "9.00s"
