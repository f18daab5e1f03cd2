"""How long the report's page takes to open and to zoom in Chromium, with a million pauses."""

import contextlib
from pathlib import Path

from harness import Lab, page_logs, saved_logs
from harness.browser import Browser

from .method import alternate, print_goal, print_table, spread

PAUSES = 1_000_000
ROUNDS = 7


def run(lab: Lab) -> None:
    log = lab.directory / "gc.jsonl"
    pages: dict[str, Path] = {}

    def make_page(name: str) -> None:
        pages[name] = lab.directory / f"{len(pages)}.html"
        lab.run("report", log, "--html", pages[name])

    page_logs.write_pauses(log, 100)
    make_page("100 pauses")
    page_logs.write_pauses(log, PAUSES)
    make_page("a million, at random")
    saved_logs.write_long_log(log, 2 * PAUSES)
    make_page("a million, of G1")
    browser = lab.enter_context(contextlib.closing(Browser()))

    def measure(page: Path) -> tuple[float, float]:
        """Seconds from the navigation until it is drawn, and for a zoom to half of it."""
        browser.open(page)
        opened_ms = browser.run("return performance.now()")
        browser.press("+")
        return opened_ms / 1000, (browser.run("return performance.now()") - opened_ms) / 1000

    times = alternate(list(pages.values()), measure, ROUNDS)
    opening = {name: spread(opened for opened, _ in times[page]) for name, page in pages.items()}
    rows = [
        [
            name,
            f"{page.stat().st_size / 1e6:.2f}",
            f"{opening[name]:.2f}",
            f"{opening[name].median / opening['100 pauses'].median:.1f}",
            f"{spread(zoomed for _, zoomed in times[page]):.2f}",
        ]
        for name, page in pages.items()
    ]
    print_table(["log", "page, MB", "opens in, s", "over 100 pauses", "zooms in, s"], rows)
    print_goal("the time to open, in seconds", max(s.median for s in opening.values()), 2)
