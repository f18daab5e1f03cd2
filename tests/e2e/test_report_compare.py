"""`gctrace report --compare`: did the fix help?"""

import re

import pytest
from harness.saved_logs import report
from harness.scripted_logs import MIB, MS, S, Script, ask, at, write

ALLOCATION = {"allocated_bytes": 100 * MIB, "allocation_ns": 10 * S}


def ill(script, start=0):
    """A minute that is stopped for a fifth of the time."""
    end = script.record("detach", start + 60, reason="exit")
    return [script.attach(start), *script.explicit_gcs(range(start, start + 60, 2)), end]


def well(script, start=1000, **attach):
    """Ten minutes that are stopped for a thousandth of the time."""
    end = script.record("detach", start + 600, reason="exit")
    gcs = script.gcs(range(start, start + 600, 10), **ALLOCATION)
    return [script.attach(start, **attach), *gcs, end]


@pytest.fixture
def logs(lab):
    return lambda *runs: [write(lab.directory / str(n), run) for n, run in enumerate(runs)]


def figures(comparison):
    return {c["name"]: (c.get("before"), c.get("after")) for c in comparison["changes"]}


def outcomes(comparison):
    return {finding["id"]: finding["change"] for finding in comparison["findings"]}


def sides(comparisons):
    return [tuple(sorted(c.get(s, {}).get("pids", [])) for s in ("before", "after"))
            for c in comparisons]


def test_runs_of_different_lengths_are_compared_as_rates(logs):
    before, after = logs(ill(Script(100)), well(Script(200, "Renamed")))
    (comparison,), _ = ask(after, "--compare", before)
    text, _ = report(after, "--compare", before)

    assert figures(comparison) == {
        "traced_ns": (60 * S, 600 * S),
        "stopped_share": (200_000, 1000),
        "pauses_per_hour": (1800, 360),
        "pause_p50_ns": pytest.approx((400 * MS, 10 * MS), rel=0.04),
        "pause_p99_ns": (400 * MS, 10 * MS),
        "pause_max_ns": (400 * MS, 10 * MS),
        "allocated_bytes_per_s": (None, 10 * MIB),
        "live_bytes": (20 * MIB, None),
        "heap_max_bytes": (96 * MIB, 96 * MIB),
    }
    assert outcomes(comparison)["explicit_gc"] == "went"
    assert outcomes(ask(before, "--compare", after)[0][0])["explicit_gc"] == "came"
    assert outcomes(ask(before, "--compare", before)[0][0])["explicit_gc"] == "stayed"
    assert re.search(r"time traced +60\.0s +10m00s\n", text)
    assert re.search(r"time stopped +20\.0% +0\.10% +-99\.5% +better\n", text)
    assert re.search(r"live set +20\.0M +unknown\n", text)
    assert re.search(r"gone .*The program asks for collections", text)


def test_what_could_not_be_checked_afterwards_is_not_fixed(logs):
    blind = well(Script(200), filters={"pauses_only": True})
    filtered = well(Script(300), filters={"slower_than_ns": 5 * MS})
    before, *afters = logs(ill(Script(100)), blind, filtered)

    for after in afters:
        (comparison,), _ = ask(after, "--compare", before)
        assert outcomes(comparison)["explicit_gc"] == "unknown"
        text, _ = report(after, "--compare", before)
        assert re.search(r"not checked after +The program asks for collections", text)
    assert figures(comparison)["stopped_share"] == (200_000, None)
    assert "better" not in text and "gone" not in text


def test_a_finding_that_a_full_heap_hides_has_not_gone(logs):
    script, full = Script(200), {"kind": "full", "heap_after": 95 * MIB, "live_bytes": 95 * MIB}
    worse = [script.attach(), *script.gcs(range(60), 700, **full)]
    before, after = logs(ill(Script(100)), worse)
    found = outcomes(ask(after, "--compare", before)[0][0])

    assert (found["heap_full"], found["gc_overhead"]) == ("came", "unknown")


def test_programs_are_paired_by_what_they_are_and_workers_add_up(logs):
    first, second, after = logs(
        [*ill(Script(100)), *well(Script(101, "Cart"), 0)],
        [*ill(Script(102)), *well(Script(103, "Old"), 0)],
        [*well(Script(200)), *ill(Script(201, "Cart"), 1000), *well(Script(202, "New"))],
    )
    baseline = ("--compare", first, "--compare", second)
    found, _ = ask(after, *baseline)
    text, _ = report(after, *baseline)

    assert sides(found) == [([101], [201]), ([100, 102], [200]), ([], [202]), ([103], [])]
    assert figures(found[1])["traced_ns"] == (120 * S, 600 * S)
    assert figures(found[1])["stopped_share"] == (200_000, 1000)
    assert figures(found[1])["live_bytes"] == (20 * MIB, None)
    assert re.search(r"only after: +New .*\nonly before: +Old ", text)
    assert sides(ask(after, *baseline, "-p", 200)[0]) == [([100, 102], [200])]
    found, warnings = ask(after, *baseline, "-p", 200, "-p", 103)
    assert (sides(found), warnings) == ([([103], [200])], "")


def test_a_log_is_compared_with_its_own_past(logs):
    script = Script()
    (log,) = logs([*ill(script)[:-1], *well(script, 60)[1:]])
    (comparison,), _ = ask(log.parent, "--since", at(60), "--compare", log)

    assert figures(comparison)["stopped_share"] == (200_000, 1000)
    assert comparison["before"]["until"] == comparison["after"]["since"] == at(60)
    _, message = report(log, "--since", "1d", "--compare", log, status=1)
    assert "--compare: the log has nothing" in message


def test_the_range_leaves_another_baseline_whole_unless_a_report_cut_it(logs):
    before, after = logs(ill(Script(100)), well(Script(200)))
    (comparison,), _ = ask(after, "--since", "100s", "--compare", before)
    assert figures(comparison)["traced_ns"] == (60 * S, 100 * S)

    part = report(before, "--since", "10s", "--json")[0].encode()
    (comparison,), _ = ask(after, "--compare", "-", stdin=part)
    assert figures(comparison)["traced_ns"] == (10 * S, 600 * S)
    assert outcomes(comparison)["explicit_gc"] == "went"
    assert "also an input" in report(after, "--compare", before, "--html", before, status=2)[1]
    assert "both runs" in report("--compare", "-", status=2)[1]


def test_a_rotated_set_that_the_shell_splits_between_the_runs_is_warned_of(lab):
    records = ill(Script(100))
    first, second = (write(lab.directory / f"old.00{n}", records[n - 1::2]) for n in (1, 2))
    after = write(lab.directory / "new", well(Script(200)))

    assert f"{second} counts as the later run" in report(after, "--compare", first, second)[1]
    assert "later run" not in report(second, "--compare", first)[1]
    assert "later run" not in report(after, "--compare", first, "--compare", second)[1]
