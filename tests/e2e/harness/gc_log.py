"""Turns on a JVM's own log of its collections, and parses it.

It shares stderr with the log of safepoints, so the order of the lines says which pause worked
for which collection.
"""

import dataclasses
import re

UNITS = {"B": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}

_UNIFIED = re.compile(r"\[(gc[a-z,]*) *\] GC\((\d+)\) +(.*)")
_TIMED = re.compile(r"(.*?):? (?:\d+M->\d+M\(\d+M\) )?(\d+\.\d+)ms")
_ON_8 = re.compile(r"#(\d+): \[((?:GC pause|GC|Full GC)(?:--)? \([^#]*|GC remark|GC cleanup)")
_SAFEPOINT_END = re.compile(r'Safepoint "|Total time for which application threads')
_HEAP = re.compile(r"(\d+)([BKM])(?:\(\d+%\))?->(\d+)([BKM])")
_G1_CYCLE = r"Concurrent (?:Mark |Undo )?Cycle"
_OF_A_G1_CYCLE = re.compile(r"Concurrent |Pause Remark|Pause Cleanup")
_OLD_GENERATION = re.compile(r"(?:Tenured|ParOldGen): (\d+)K.*?->(\d+)K")

# The first that a collection's title matches.
_KINDS = {
    "degenerated": "^Pause Degenerated",
    "mixed": r"\([Mm]ixed\)",
    "full": "^Pause Full|^Full GC",
    "young": r"^Pause Young|^GC pause|^GC(--)? \(",
    "minor": "^Minor Collection",
    "major": "^Major Collection",
    "concurrent": r"^Garbage Collection \(",
}


@dataclasses.dataclass(frozen=True)
class Size:
    """A size as it is logged: rounded down to its unit."""

    count: int
    unit: str

    def admits(self, size_bytes: int, short_by: int = 0) -> bool:
        unit_bytes = UNITS[self.unit]
        return size_bytes // unit_bytes <= self.count <= (size_bytes + short_by) // unit_bytes


@dataclasses.dataclass
class Logged:
    """One GC id. `title` has the cause and the heap, where the log gives them."""

    kind: str = "concurrent"
    title: str = ""
    phases: list[tuple[str, int]] = dataclasses.field(default_factory=list)
    lines: list[str] = dataclasses.field(default_factory=list)

    def heap(self) -> tuple[Size, Size] | None:
        match = _HEAP.search(self.title)
        return (Size(int(match[1]), match[2]), Size(int(match[3]), match[4])) if match else None

    def old_growth_bytes(self) -> int | None:
        """To within 1 KB."""
        match = _OLD_GENERATION.search("\n".join(self.lines))
        return (int(match[2]) - int(match[1])) * UNITS["K"] if match else None

    def find(self, pattern: str) -> list[re.Match[str]]:
        return [match for line in self.lines if (match := re.search(pattern, line))]


@dataclasses.dataclass
class GcLog:
    collections: dict[int, Logged] = dataclasses.field(default_factory=dict)
    pauses: list[list[int]] = dataclasses.field(default_factory=list)  # the ids of each
    # G1's cycles whose id a young or full collection took too. That one is in `collections`.
    cycles_sharing_an_id: dict[int, Logged] = dataclasses.field(default_factory=dict)

    def of(self, gc_id: int, kind: str) -> Logged:
        cycle = self.cycles_sharing_an_id.get(gc_id) if kind == "concurrent" else None
        return cycle or self.collections[gc_id]


def log_flags(major: int) -> list[str]:
    if major == 8:
        return ["-XX:+PrintGC", "-XX:+PrintGCID", "-XX:+PrintGCCause"]
    return ["-Xlog:gc,gc+phases,gc+marking,gc+heap,gc+reloc,gc+ergo:stderr"]


def _add_line(logged: Logged, tags: str, text: str, collector: str) -> None:
    logged.lines.append(text)
    kind = next((kind for kind, title in _KINDS.items() if re.search(title, text)), None)
    if kind and tags == "gc":
        logged.kind, logged.title = kind, text
    timed = _TIMED.fullmatch(text)
    if collector == "Shenandoah":
        is_phase = tags == "gc"
    else:
        is_phase = tags in ("gc,phases", "gc,marking") or text.startswith(("Pause R", "Pause C"))
    # G1's "Concurrent Mark" is the sum of the phases before it.
    is_sum = tags == "gc,marking" and re.match(r"Concurrent Mark [\d(]", text)
    # From JDK 26 on, Parallel logs this part of its "Summary Phase" with the top-level phases.
    is_part = text.startswith("Summary Phase: expand")
    if timed and is_phase and not is_sum and not is_part:
        logged.phases.append((timed[1], round(float(timed[2]) * 1e6)))


def _untangled(text: str) -> str:
    """JDK 8 writes an id and its message apart, so a cycle's may come between those of a pause."""
    text = re.sub(r"\[GC concurrent-[^][]*\]\n?", "", text)
    return re.sub(
        r"(?:#\d+: \n?){2,}",
        lambda ids: f"#{max(map(int, re.findall('[0-9]+', ids[0])))}: ",
        text,
    )


def _ids_with(pattern: str, text: str) -> set[int]:
    return {int(number) for number in re.findall(rf"GC\((\d+)\) {pattern}", text)}


def _ids_shared_in_g1(text: str) -> set[int]:
    return _ids_with(_G1_CYCLE, text) & _ids_with("Pause (?:Young|Full)", text)


def has_open_g1_cycle(text: str, ids: range) -> bool:
    """A cycle's title is logged at its begin, and with its length at its end. Not on JDK 8."""
    return any(i in ids for i in _ids_with(_G1_CYCLE, text) - _ids_with(rf"{_G1_CYCLE} \d", text))


def parse(text: str, collector: str) -> GcLog:
    log = GcLog()
    ids: list[int] = []
    shared = _ids_shared_in_g1(text) if collector == "G1" else set()
    for line in _untangled(text).split("\n")[:-1]:
        if match := _UNIFIED.search(line):
            gc_id = int(match[2])
            is_apart = gc_id in shared and _OF_A_G1_CYCLE.match(match[3])
            by_id = log.cycles_sharing_an_id if is_apart else log.collections
            _add_line(by_id.setdefault(gc_id, Logged()), match[1], match[3], collector)
            if re.match(r"([YyO]: )?Pause ", match[3]):
                ids.append(gc_id)
        for number, title in _ON_8.findall(line):
            _add_line(log.collections.setdefault(int(number), Logged()), "gc", title, collector)
            ids.append(int(number))
        if ids and _SAFEPOINT_END.search(line):
            log.pauses.append(sorted(set(ids)))
            ids = []
    return log
