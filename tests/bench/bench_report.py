"""The time and memory that `gctrace report` takes over a million records of a G1 log."""

import time

from harness import GCTRACE, Lab, saved_logs
from harness.environment import program
from harness.page_logs import page_data

from .method import print_goal, print_table

RECORDS = 1_000_000


def measure(lab: Lab, *command: str) -> tuple[float, float]:
    """Seconds, and peak RSS in MB."""
    began = time.monotonic()
    process = lab.start(program("time"), "--format=%M", *command)
    process.wait()
    return time.monotonic() - began, int(process.stderr.split()[-1]) * 1024 / 1e6


def run(lab: Lab) -> None:
    log, page = lab.directory / "gc.jsonl", lab.directory / "gc.html"
    rows, worst = [], (0.0, 0.0, 0.0)
    for targets in (1, 500):
        saved_logs.write_long_log(log, RECORDS, targets)
        floor_s, _ = measure(lab, "md5sum", str(log))
        seconds, rss_mb = measure(lab, str(GCTRACE), "report", str(log), "--html", str(page))
        page_mb = page.stat().st_size / 1e6
        assert max(t["headline"]["max"] for t in page_data(page)["targets"]) == 7_770_000_000
        figures = (log.stat().st_size / 1e6, seconds, seconds / floor_s, rss_mb, page_mb)
        rows.append([str(targets), *(f"{figure:.1f}" for figure in figures)])
        worst = (max(worst[0], seconds), max(worst[1], rss_mb), max(worst[2], page_mb))
    print_table(["targets", "log, MB", "seconds", "over md5sum", "peak RSS, MB", "page, MB"], rows)
    print_goal("the time in seconds", worst[0], 10)
    print_goal("the peak RSS in MB", worst[1], 100)
    print_goal("the page's size in MB", worst[2], 5)
