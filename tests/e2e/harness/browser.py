"""Headless Chromium on the page of `gctrace report --html`, driven by mouse and keys."""

import os
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from .environment import program
from .process import wait_until

FLAGS = (
    "--headless=new --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
).split() + ["--no-sandbox"] * (os.geteuid() == 0)

# Where a moment and a value are in the window, once their chart is in the middle of it.
PLACE = """
const [id, ms, value] = arguments;
const canvas = document.querySelector(`#${id} canvas`);
canvas.scrollIntoView({ block: innerWidth < 1000 ? "start" : "center" });
const { scales: { x, y }, chartArea } = Chart.getChart(canvas);
const { left, top } = canvas.getBoundingClientRect();
return [left + x.getPixelForValue(ms),
  top + (value === null ? chartArea.top + 5 : y.getPixelForValue(value))];
"""
DATASETS = """
const { datasets } = Chart.getChart(document.querySelector(`#${arguments[0]} canvas`)).data;
return Object.fromEntries(datasets.map(({ label, data }) => [label, data.map((p) => [p.x, p.y])]));
"""
TWO_FRAMES = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"


class Browser:
    """Each action returns when the page has drawn its result. Moments are in ms since the epoch."""

    def __init__(self) -> None:
        options: Any = webdriver.ChromeOptions
        chosen = options()
        chosen.binary_location = program("chromium")
        chosen.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in FLAGS:
            chosen.add_argument(flag)
        service = Service(program("chromedriver"))
        self.driver: Any = webdriver.Chrome(service=service, options=chosen)
        self._devtools("Network.enable")
        # No page may need the network.
        self._devtools(
            "Network.emulateNetworkConditions",
            offline=True,
            latency=0,
            downloadThroughput=-1,
            uploadThroughput=-1,
        )

    def close(self) -> None:
        self.driver.quit()

    def _devtools(self, command: str, **parameters: object) -> None:
        self.driver.execute_cdp_cmd(command, parameters)

    def _settle(self) -> None:
        self.driver.execute_async_script(TWO_FRAMES)
        # Script errors, and whatever the page's policy blocks, are logged there.
        complaints = self.driver.get_log("browser")
        assert not complaints, complaints

    def open(
        self,
        page: Path,
        fragment: str = "",
        *,
        window: tuple[int, int] = (1400, 900),
        dark: bool = False,
        zone: str = "UTC",
    ) -> None:
        self.driver.get("about:blank")
        self._devtools(
            "Emulation.setDeviceMetricsOverride",
            width=window[0],
            height=window[1],
            deviceScaleFactor=1,
            mobile=False,
        )
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self._devtools("Emulation.setEmulatedMedia", features=[scheme])
        self._devtools("Emulation.setTimezoneOverride", timezoneId=zone)
        self.driver.get(page.as_uri() + fragment)
        self._settle()

    def run(self, script: str, *arguments: object) -> Any:
        return self.driver.execute_script(script, *arguments)

    @property
    def fragment(self) -> str:
        return str(self.run("return location.hash"))

    def text(self, selector: str) -> str:
        """What can be read in the first element that matches, or "" if none does."""
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        return str(self.run(script, selector))

    def rows(self, selector: str) -> list[list[str]]:
        """The cells of the rows of the first table within an element."""
        script = """return [...document.querySelector(`${arguments[0]} tbody`).rows]
            .map((row) => [...row.cells].map((cell) => cell.textContent))"""
        return list(self.run(script, selector))

    def box(self, selector: str) -> dict[str, float]:
        """`top`, `right`, `width` and so on, in the window."""
        script = "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()"
        return dict(self.run(script, selector))

    def datasets(self, chart: str) -> dict[str, list[list[float]]]:
        """The points that a chart draws, by their label."""
        return dict(self.run(DATASETS, chart))

    def click(self, selector: str) -> None:
        element = self.driver.find_element("css selector", selector)
        self.run("arguments[0].scrollIntoView({ block: 'center' })", element)
        element.click()
        self._settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.driver.switch_to.active_element.send_keys(key)
            self._settle()

    def back(self) -> None:
        before = self.fragment
        self.driver.back()
        wait_until(lambda: self.fragment != before, "the view before")
        self._settle()

    def _mouse(self, action: str, place: list[float]) -> None:
        self._devtools(
            "Input.dispatchMouseEvent",
            type=f"mouse{action}",
            x=place[0],
            y=place[1],
            button="left",
            clickCount=1,
        )

    def drag(self, chart: str, from_ms: float, to_ms: float) -> None:
        start, end = (self.run(PLACE, chart, ms, None) for ms in (from_ms, to_ms))
        for action, place in (("Pressed", start), ("Moved", end), ("Released", end)):
            self._mouse(action, place)
        self._settle()

    def click_chart(self, chart: str, ms: float, value: float) -> None:
        place = self.run(PLACE, chart, ms, value)
        for action in ("Pressed", "Released"):
            self._mouse(action, place)
        self._settle()

    def screenshot(self, path: Path) -> None:
        self.driver.save_screenshot(str(path))
