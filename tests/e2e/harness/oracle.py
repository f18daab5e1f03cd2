"""Holds gctrace's pauses against the JVM's own log."""

from collections.abc import Sequence

from .jvm import Jvm
from .safepoints import Safepoint
from .tracer import Record, Tracer, histograms, time_ns

# Where gctrace takes its own timestamps, this share of the lengths must be close to the log's.
CLOSE_SHARE = 0.8
CLOSE_NS = 200_000
CLOSE_FRACTION = 0.02
# A length is off if the JVM's thread loses its CPU between its own clock reading and the probe,
# as about one in a hundred does on a busy machine. With few pauses, that alone would decide.
FEWEST_FOR_A_SHARE = 30


def is_close(reported_ns: int, logged_ns: int) -> bool:
    return abs(reported_ns - logged_ns) <= max(CLOSE_NS, CLOSE_FRACTION * logged_ns)


def difference(pauses: Sequence[Record], logged: Sequence[Safepoint], exact: bool) -> str | None:
    """Says how the pauses differ from the same number of logged safepoints, if they do."""
    pairs = list(zip(pauses, logged, strict=True))
    for index, (pause, safepoint) in enumerate(pairs):
        reported = Safepoint(pause.get("operation"), pause["duration_ns"], pause.get("ttsp_ns", -1))
        # A JVM without symbols tells neither the begin nor the name of a pause before the attach.
        if pause.get("partial") and not reported.operation:
            continue
        wrong_name = not reported.operation or safepoint.operation not in (None, reported.operation)
        if wrong_name or (exact and reported != safepoint):
            return f"pause {index} is {reported}, but the log has {safepoint}"
    if not exact and len(pairs) < FEWEST_FOR_A_SHARE:
        return f"{len(pairs)} pauses are too few to judge a share; the test must provoke more"
    lengths = [(pause["duration_ns"], safepoint.duration_ns) for pause, safepoint in pairs]
    far = [pair for pair in lengths if not is_close(*pair)]
    if len(pairs) - len(far) < CLOSE_SHARE * len(pairs):
        return f"{len(far)} of {len(pairs)} lengths are off; (reported, logged): {far[:10]}"
    return None


def ended(pauses: list[Record]) -> list[Record]:
    """Without the one that a busy JVM was in as the trace ended, which must be no repeat."""
    if not pauses or not pauses[-1].get("unfinished"):
        return pauses
    *others, last = pauses
    assert not others or time_ns(others[-1]) < time_ns(last)
    return others


def assert_summary_adds_up(summary: Record, pauses: Sequence[Record]) -> None:
    """The kernel's histograms hold these pauses and no others."""
    lengths: dict[str, list[int]] = {}
    for pause in pauses:
        lengths.setdefault(pause.get("operation", ""), []).append(pause["duration_ns"])
    expected = {name: (len(ns), sum(ns), max(ns)) for name, ns in lengths.items()}
    counted = {
        name: (histogram["count"], histogram["sum_ns"], histogram["max_ns"])
        for name, histogram in histograms(summary).items()
    }
    assert counted == expected
    assert summary["stopped_ns"] == sum(pause["duration_ns"] for pause in pauses)


def assert_matches_log(
    tracer: Tracer, jvm: Jvm, *, exact: bool | None = None, pid: int | None = None
) -> list[tuple[Record, Safepoint]]:
    """Checks that a finished tracer reported each safepoint after its attach once, and rightly.

    `exact` asks for equality to the nanosecond, by default on JDK 17 and later with symbols.
    `pid` is the JVM's as gctrace saw it, if that differs. Returns each pause with its log entry.
    """
    if exact is None:
        exact = jvm.jdk.major >= 17 and jvm.has_symbols
    every, log, coverage = tracer.pauses(pid or jvm.pid), jvm.safepoints(), tracer.coverage[jvm]
    pauses = ended(every)
    assert pauses, "no pause was reported"

    earliest_end = len(log) if coverage.before_stop is None else coverage.before_stop
    latest_end = len(log) if coverage.after_stop is None else coverage.after_stop
    stretches = [
        log[start:start + len(pauses)]
        for start in range(coverage.before_attach, coverage.after_attach + 1)
        if earliest_end <= start + len(pauses) <= latest_end
    ]
    assert stretches, f"{len(pauses)} pauses reported and {len(log)} logged, with {coverage}"
    differences = [difference(pauses, stretch, exact) for stretch in stretches]
    assert None in differences, differences[0]

    summary = tracer.summary(pid or jvm.pid)
    assert summary["lost"] == 0
    assert_summary_adds_up(summary, every)
    return list(zip(pauses, stretches[differences.index(None)]))


def exercise(jvm: Jvm) -> None:
    """Provokes pauses of several kinds in Driven.java, enough of them for a share to be steady."""
    jvm.send("retain 4", "allocate 200", "gc 3", "dump 60", "release", "allocate 100")


def assert_traces_correctly(
    tracer: Tracer, jvm: Jvm, *, exact: bool | None = None
) -> list[tuple[Record, Safepoint]]:
    """The usual second half of a test: exercises the JVM, ends it, and compares with its log."""
    exercise(jvm)
    jvm.exit()
    tracer.wait()
    return assert_matches_log(tracer, jvm, exact=exact)
