"""Turns on a JVM's own log of its safepoints, and parses it."""

import dataclasses
import re


@dataclasses.dataclass(frozen=True)
class Safepoint:
    operation: str | None  # JDK 8 does not log it
    duration_ns: int
    ttsp_ns: int


_SINCE_17 = re.compile(r'Safepoint "([^"]+)",.* Reaching safepoint: (\d+) ns,.* Total: (\d+) ns')
_OPERATION_ON_11 = re.compile(r"Entering safepoint region: (.+)")
_UNTIL_11 = re.compile(r"were stopped: ([\d.]+) seconds, Stopping threads took: ([\d.]+) seconds")

# Until JDK 22 an idle JVM stops now and then to clean up. With these it does so only when asked.
QUIET_FLAGS = ["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"]


def log_flags(major: int) -> list[str]:
    """Logs to stderr, which is unbuffered and needs no path that a container could lack."""
    if major == 8:
        return ["-XX:+PrintGCApplicationStoppedTime", "-XX:+DisplayVMOutputToStderr"]
    return ["-Xlog:safepoint:stderr"]


def parse(log: str) -> list[Safepoint]:
    """Ignores other lines, and a last line that is still being written."""
    safepoints = []
    operation = None
    for line in log.split("\n")[:-1]:
        if match := _SINCE_17.search(line):
            safepoints.append(Safepoint(match[1], int(match[3]), int(match[2])))
        elif match := _OPERATION_ON_11.search(line):
            operation = match[1]
        elif match := _UNTIL_11.search(line):
            duration_ns, ttsp_ns = (round(float(seconds) * 1e9) for seconds in match.groups())
            safepoints.append(Safepoint(operation, duration_ns, ttsp_ns))
            operation = None
    return safepoints
