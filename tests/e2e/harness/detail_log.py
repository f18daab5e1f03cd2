"""The lines of a JVM's log that go into the details of a collection: its pools and sub-phases."""

import collections
import dataclasses
import re

from .gc_log import UNITS, Size

_UNIFIED = re.compile(r"\[(gc[a-z,]*) *\] GC\((\d+)\) (.*)")
_SIZE = r"([\d.]+)([BKM])(?:\([\d.]+[BKM]\))?"
_TIME = re.compile(r"( +)\[?([A-Z][^:]*): +(-?[\d.]+) ?ms")
_WORKERS = re.compile(r"( +)\[?(\w.*?)(?: \(ms\))?:? +Min: +-?\d+\.\d+,.* Max: +(-?[\d.]+),(.*)")


def flags(major: int, *selections: str) -> list[str]:
    if major == 8:
        return ["-XX:+PrintGCDetails"]
    return [f"-Xlog:{','.join(['gc+heap', 'gc+metaspace', *selections])}:stderr"]


def by_id(text: str, tags: str = "") -> dict[int, str]:
    """What was logged of each collection: with just these `tags`, if they are given."""
    found: dict[int, str] = collections.defaultdict(str)
    for line_tags, number, line in _UNIFIED.findall(text):
        if tags in ("", line_tags):
            found[int(number)] += line + "\n"
    # On JDK 8 a pause has the id of its first collection, and ends with the CPU times.
    pause = r"#(\d+): (\[(?:Full )?GC(?:--)? (?:\(|pause).*?)\[Times"
    for number, entry in re.findall(pause, text, re.S):
        found[int(number)] += entry
    return found


def sizes(text: str, name: str) -> tuple[Size, Size] | None:
    """The bytes in use before and after, in the first space whose name matches."""
    match = re.search(rf"\b(?:{name})(?: \([a-z ]+\))?: {_SIZE}->{_SIZE}", text)
    if not match:
        return None
    return Size(int(match[1]), match[2]), Size(int(match[3]), match[4])


def g1_sizes_on_8(text: str, name: str) -> tuple[int, int]:
    match = re.search(rf"{name}: {_SIZE}->{_SIZE}", text)
    assert match, text
    return round(float(match[1]) * UNITS[match[2]]), round(float(match[3]) * UNITS[match[4]])


def regions(text: str, name: str) -> tuple[int, int]:
    match = re.search(rf"{name} regions: (\d+)->(\d+)", text)
    return (int(match[1]), int(match[2])) if match else (0, 0)


@dataclasses.dataclass(frozen=True)
class Line:
    """One of G1's phases. With `is_parallel`, the time is the longest worker's."""

    name: str
    indent: int
    ms: str
    is_parallel: bool
    workers: int | None = None

    def admits(self, duration_ns: int) -> bool:
        """The log rounds to its last digit, and gctrace each term of a sum to a nanosecond."""
        half_digit_ns: float = 10 ** (6 - len(self.ms.partition(".")[2])) / 2
        return abs(max(float(self.ms), 0) * 1e6 - duration_ns) <= half_digit_ns + 20


def g1_lines(text: str) -> list[Line]:
    lines = []
    for line in text.splitlines():
        if match := _WORKERS.match(line):
            workers = re.search(r"Workers: (\d+)", match[4])
            count = int(workers[1]) if workers else None
            lines.append(Line(match[2], len(match[1]), match[3], True, count))
        elif match := _TIME.match(line):
            lines.append(Line(match[2], len(match[1]), match[3], False))
    return [line for line in lines if not re.match("GC Worker (Start|Total|End)", line.name)]
