"""Traces Pressure.java, and holds gctrace's collections against the JVM's own log."""

import dataclasses
import itertools

from . import gc_log
from .gc_log import GcLog, Logged
from .jdks import Jdk
from .jvm import Jvm
from .lab import Lab
from .process import Words, wait_until
from .tracer import Record, Tracer, histograms

GENERATIONAL_SHENANDOAH = ["-XX:ShenandoahGCMode=generational"]
# Without it Shenandoah slows a thread down rather than let it run out of memory. From JDK 26
# on there is no pacing, and from 27 on no flag.
NO_PACING = ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:-ShenandoahPacing"]

G1_REGION_BYTES = 1 << 20

CLOSE_SHARE = 0.9
CLOSE_NS = 300_000
CLOSE_FRACTION = 0.05


def _id_of(record: Record) -> int:
    return int(record["gc_id"])


@dataclasses.dataclass
class Run:
    """A finished trace. `ids` are those of the collections that it must have seen whole."""

    jvm: Jvm
    tracer: Tracer
    log: GcLog
    ids: range

    @property
    def collections(self) -> list[Record]:
        records = self.tracer.records("collection")
        return sorted((r for r in records if r["gc_id"] in self.ids), key=_id_of)

    @property
    def pairs(self) -> list[tuple[Record, Logged]]:
        return [(r, self.log.of(r["gc_id"], r["kind"])) for r in self.collections]

    def of_kind(self, *kinds: str) -> list[Record]:
        return [record for record in self.collections if record["kind"] in kinds]


def start(lab: Lab, jdk: Jdk, collector: str, flags: Words = ()) -> Jvm:
    flags = [*gc_log.log_flags(jdk.major), "-Xms64m", *flags]
    return lab.jvm(jdk, collector, workload="Pressure", flags=flags)


def _next_id(jvm: Jvm) -> int:
    return max(gc_log.parse(jvm.stderr, jvm.collector).collections) + 1


def trace(lab: Lab, jvm: Jvm, *commands: str) -> Run:
    """The commands stand between two System.gc()s, which finish or abort any cycle in progress."""
    tracer = lab.trace(jvm)
    jvm.send("gc")
    first = _next_id(jvm)
    jvm.send(*commands)
    ids = range(first, _next_id(jvm))
    jvm.send("gc")
    # An aborted cycle ends a little later. JFR would miss that, were the JVM exiting by then.
    wait_until(lambda: not gc_log.has_open_g1_cycle(jvm.stderr, ids), "G1's cycle to end")
    jvm.exit()
    tracer.wait()
    assert ids, "the commands caused no collection"
    return Run(jvm, tracer, gc_log.parse(jvm.stderr, jvm.collector), ids)


def _assert_same_identity(run: Run) -> None:
    logged_ids = [gc_id for gc_id in run.ids if gc_id in run.log.collections]
    reported_ids = [record["gc_id"] for record in run.collections]
    # Generational Shenandoah marks the old generation under the id of the young cycle before.
    if run.jvm.collector == "Shenandoah":
        reported_ids = sorted(set(reported_ids))
        # A cycle that is cancelled before it begins takes an id, and is no collection.
        logged_ids = [i for i in logged_ids if run.log.collections[i].lines != ["Cancelled"]]
    # JDK 8 logs nothing that is parsed here of a G1 cycle that ends before its Remark.
    if run.jvm.jdk.major == 8:
        silent = {r["gc_id"] for r in run.of_kind("concurrent")} - set(logged_ids)
        run.log.collections.update({gc_id: Logged() for gc_id in silent})
        logged_ids = sorted({*logged_ids, *silent})
    twice = [gc_id for gc_id in run.log.cycles_sharing_an_id if gc_id in run.ids]
    assert reported_ids == sorted(logged_ids + twice)
    for record, logged in run.pairs:
        assert record["kind"] == logged.kind and not record.get("partial"), (record, logged)
        if logged.title and run.jvm.collector != "Shenandoah":
            assert f"({record['cause']})" in logged.title


def _assert_same_pauses(run: Run) -> None:
    def within(pauses: list[list[int]]) -> list[list[int]]:
        return [ids for ids in pauses if ids and ids[0] in run.ids]

    reported = [sorted(pause.get("gc_ids", [])) for pause in run.tracer.pauses()]
    assert within(reported) == within(run.log.pauses)


def _assert_same_heap(run: Run) -> None:
    """The concurrent collectors log the heap at other moments; JFR is their oracle."""
    if run.jvm.collector in ("ZGC", "Shenandoah"):
        return
    # There Serial logs a young collection after the full one that followed it.
    late = run.jvm.jdk.major <= 11 and run.jvm.collector == "Serial"
    followed = {ids[0] for ids in run.log.pauses if late and len(ids) > 1}
    # Like JFR, gctrace does not count the regions that G1's threads are allocating in.
    unseen_bytes = 2 * G1_REGION_BYTES if run.jvm.collector == "G1" else 0
    for record, logged in run.pairs:
        if (heap := logged.heap()) and record["gc_id"] not in followed:
            assert heap[0].admits(record["heap_before"], unseen_bytes), (record, logged.title)
            assert heap[1].admits(record["heap_after"]), (record, logged.title)


def phase_lengths(run: Run) -> list[tuple[str, int, int]]:
    """Checks that each logged phase is reported, in order. Gives its name and both lengths."""
    lengths = []
    for _, group in itertools.groupby(run.pairs, lambda pair: id(pair[1])):
        records, (logged, *_) = zip(*group)
        top = [phase for r in records for phase in r.get("phases", []) if phase["level"] == 0]
        remaining = iter(top)
        for name, logged_ns in logged.phases:
            phase = next((phase for phase in remaining if phase["name"] == name), None)
            assert phase, f"{name!r} is missing from {records}"
            if "Concurrent" in name or "Pause" in name:
                assert phase["concurrent"] == ("Pause" not in name), phase
            lengths.append((name, phase["duration_ns"], logged_ns))
    return lengths


def assert_phases_are_close(run: Run) -> None:
    lengths = phase_lengths(run)
    far = [
        (name, reported_ns, logged_ns)
        for name, reported_ns, logged_ns in lengths
        if abs(reported_ns - logged_ns) > CLOSE_NS + CLOSE_FRACTION * logged_ns
    ]
    assert lengths and len(lengths) - len(far) >= CLOSE_SHARE * len(lengths), far


def _assert_summary_adds_up(run: Run) -> None:
    summary, records = run.tracer.summary(), run.tracer.records("collection")
    assert summary["lost"] == 0, summary["lost_by"]
    for kind, histogram in histograms(summary, "collection").items():
        lengths = [r["duration_ns"] for r in records if r["kind"] == kind and "duration_ns" in r]
        assert (histogram["count"], histogram["sum_ns"]) == (len(lengths), sum(lengths))
    phases = [phase["duration_ns"] for record in records for phase in record.get("phases", [])]
    counted = [h for h in summary["histograms"] if h["name"] == "phase"]
    assert sum(histogram["count"] for histogram in counted) == len(phases)
    assert sum(histogram["sum_ns"] for histogram in counted) == sum(phases)
    for figure in ("allocated_bytes", "promoted_bytes"):
        assert summary.get(figure, 0) == sum(record.get(figure, 0) for record in records)
    by_cause: dict[tuple[str, str], list[int]] = {}
    for record in records:
        key = (record.get("kind", ""), record.get("cause", ""))
        by_cause.setdefault(key, []).append(record.get("duration_ns", 0))
    assert {
        (row.get("kind", ""), row.get("cause", "")): (row["count"], row["sum_ns"])
        for row in summary["collections"]
    } == {key: (len(lengths), sum(lengths)) for key, lengths in by_cause.items()}
    totals: dict[str, int] = {}
    for record in records:
        for field, value in record.get("evacuation", {}).items():
            totals[field] = totals.get(field, 0) + value
    totals.pop("free_regions", None)
    assert summary.get("evacuation", {}) == totals


def assert_matches_gc_log(run: Run) -> None:
    """Ids, kinds, causes, the pauses of each, the heap, the phases' order and the kernel's sums."""
    _assert_same_identity(run)
    _assert_same_pauses(run)
    _assert_same_heap(run)
    phase_lengths(run)
    _assert_summary_adds_up(run)
