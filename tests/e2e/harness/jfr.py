"""Records some of a JVM's own JFR events, as a second oracle."""

import json
import subprocess

from . import jdks
from .environment import CHILD_ENV
from .lab import Lab
from .tracer import Record


class Recording:
    """Start one JVM with `flags`. Its events can be read once it has exited."""

    def __init__(self, lab: Lab, *events: str) -> None:
        self.path = lab.directory / "recording.jfr"
        settings = lab.directory / "recording.jfc"
        enabled = '<event name="jdk.{}"><setting name="enabled">true</setting></event>'
        settings.write_text(
            f'<configuration version="2.0">{"".join(map(enabled.format, events))}</configuration>'
        )
        self.flags = [
            f"-XX:StartFlightRecording=settings={settings},filename={self.path},dumponexit=true",
            f"-Djava.io.tmpdir={lab.directory}",
        ]
        self._events: list[Record] = []

    def events(self, name: str) -> list[Record]:
        if not self._events:
            command = [str(jdks.newest().tool("jfr")), "print", "--json", str(self.path)]
            output = subprocess.run(command, env=CHILD_ENV, capture_output=True, check=True).stdout
            self._events = json.loads(output)["recording"]["events"]
        return [event["values"] for event in self._events if event["type"] == f"jdk.{name}"]
