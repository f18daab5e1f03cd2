"""A real Prometheus on the loopback interface, with the alert rules that gctrace ships."""

import contextlib
import json
import re
import urllib.parse
from collections.abc import Sequence

from .environment import ROOT, program
from .lab import Lab
from .serve import Server, fetch

RULES = ROOT / "docs/deploy/alerts.yml"

Series = tuple[dict[str, str], float]


class Prometheus:
    """It scrapes the servers, and evaluates the rules, every second."""

    def __init__(self, lab: Lab, servers: Sequence[Server]) -> None:
        targets = [server.address for server in servers]
        settings = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(RULES)],
            "scrape_configs": [{"job_name": "gctrace", "static_configs": [{"targets": targets}]}],
        }
        config = lab.directory / "prometheus.yml"
        config.write_text(json.dumps(settings))
        self.process = process = lab.start(
            program("prometheus"),
            f"--config.file={config}",
            f"--storage.tsdb.path={lab.directory}/data",
            "--web.listen-address=127.0.0.1:0",
        )
        listening = r'"Listening on" address=(\S+)'
        self.address = process.wait_for(lambda: re.search(listening, process.stderr), "its port")[1]
        process.wait_for(self._is_ready, "Prometheus to be ready")

    def _is_ready(self) -> bool:
        with contextlib.suppress(OSError):
            return bool(fetch(f"http://{self.address}/-/ready"))
        return False

    def series(self, expression: str, time_s: float | None = None) -> list[Series]:
        """At that time since the epoch, or now."""
        parameters = {"query": expression} | ({"time": f"{time_s:.3f}"} if time_s else {})
        url = f"http://{self.address}/api/v1/query?{urllib.parse.urlencode(parameters)}"
        rows = json.loads(fetch(url))["data"]["result"]
        return [(row["metric"], float(row["value"][1])) for row in rows]

    def values(self, expression: str, time_s: float | None = None) -> list[float]:
        return [value for _, value in self.series(expression, time_s)]

    def wait_for(self, expression: str) -> list[Series]:
        """Until it has a result."""
        return self.process.wait_for(lambda: self.series(expression), expression)
