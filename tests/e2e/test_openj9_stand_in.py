"""The OpenJ9 module, on a stand-in that has OMR's symbols and calls them as told. No JVM runs."""

import platform
import subprocess

import pytest
from harness.dialogue import ask
from harness.environment import ROOT, program
from harness.tracer import pause_count, sources, unavailable

SOURCE = ROOT / "tests/workloads/openj9_stand_in.c"
SCAVENGE = "collect=0 scavenge scavenge_end"
PHASES = "mark mark_end sweep sweep_end"
GLOBAL = f"global status=1 {PHASES} global_end"
KICKOFF = "leave_off kickoff"

needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the offset is from x86 code")


def build(directory, *flags, library="libj9gc29.so"):
    """Like OpenJ9, it also maps a libjvm.so and the launcher's library."""
    gcc, shared = program("gcc"), ["-shared", "-fPIC"]
    files = [directory / name for name in (library, "libjvm.so", "libjli.so")]
    optimised = ["-O2", "-fno-ipa-icf"]
    subprocess.run([gcc, *optimised, *shared, *flags, SOURCE, "-o", files[0]], check=True)
    for file in files[1:]:
        empty = ["-nostdlib", "-xc", "-", "-o", file]
        subprocess.run([gcc, *shared, *empty], input=b"void JNI_CreateJavaVM(void) {}", check=True)
    subprocess.run([gcc, "-Wl,--no-as-needed", *files, "-o", directory / "stand-in"], check=True)
    return directory / "stand-in"


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    return build(tmp_path_factory.mktemp("openj9"))


def start(lab, path, steps=""):
    process = lab.start(path)
    ask(process, steps)
    return process


def paused(steps):
    return f"request stopped {steps} resuming release"


def traced(lab, path, *lines, before="", options=()):
    process = start(lab, path, before)
    tracer = lab.trace(process.popen.pid, *options)
    clock = ask(process, *lines)
    tracer.stop()
    return tracer, clock


def collections(tracer):
    in_order = sorted(tracer.records("collection"), key=lambda record: record["gc_id"])
    return [(record["kind"], record.get("cause")) for record in in_order]


def test_pauses_collections_and_phases_have_their_causes_and_lengths(lab, stand_in):
    last = paused(f"collect=3 global {PHASES} compact compact_end global_end")
    tracer, clock = traced(
        lab,
        stand_in,
        paused(SCAVENGE),
        paused(f"{SCAVENGE} percolate=8 collect=11 {GLOBAL}"),
        paused(f"collect=0 percolate=2 collect=6 {GLOBAL} collect=99 {GLOBAL}"),
        paused(""),
        last,
    )
    attach, pauses = tracer.attach(), tracer.pauses()
    assert (attach["runtime"], attach["experimental"]) == ("openj9", True)
    assert collections(tracer) == [
        ("scavenge", "allocation failure"),
        ("scavenge", "allocation failure"),
        ("global", "percolate: previous scavenge aborted"),
        ("global", "percolate: insufficient remaining tenure space"),
        ("global", "gc code 99"),
        ("global", "explicit"),
    ]
    assert [(pause["operation"], pause.get("gc_ids")) for pause in pauses] == [
        ("scavenge", [1]),
        ("global", [2, 3]),
        ("global", [4, 5]),
        ("exclusive access", None),
        ("global", [6]),
    ]
    assert (pause_count(tracer.summary()), tracer.summary()["lost"]) == (5, 0)

    def assert_spans(duration_ns, first, second):
        begin, end = last.split().index(first), last.split().index(second)
        assert clock[end] - clock[begin + 1] <= duration_ns <= clock[end + 1] - clock[begin]

    collection = tracer.records("collection")[-1]
    assert_spans(pauses[-1]["duration_ns"], "request", "release")
    assert_spans(pauses[-1]["ttsp_ns"], "request", "stopped")
    assert_spans(collection["duration_ns"], "global", "global_end")
    for phase, name in zip(collection["phases"], ["mark", "sweep", "compact"], strict=True):
        assert phase["name"] == name
        assert_spans(phase["duration_ns"], name, f"{name}_end")


def test_a_concurrent_cycle_says_how_it_ended(lab, stand_in):
    tracer, _ = traced(
        lab,
        stand_in,
        paused(f"collect=0 aborted=1 {GLOBAL}"),
        f"{KICKOFF} {paused(SCAVENGE)} status=30 final " + paused(f"collect {GLOBAL}"),
        f"{KICKOFF} status=28 " + paused(f"collect=3 {GLOBAL}"),
        before=KICKOFF,
    )
    assert collections(tracer) == [
        ("concurrent", "aborted: insufficient progress made"),
        ("global", "allocation failure"),
        ("concurrent", "completed"),
        ("scavenge", "allocation failure"),
        ("global", "concurrent final collection"),
        ("concurrent", "halted"),
        ("global", "explicit"),
    ]
    assert [r["gc_id"] for r in tracer.records("collection") if r.get("partial")] == [1]
    assert [pause["gc_ids"] for pause in tracer.pauses()] == [[1, 2], [4], [3, 5], [6, 7]]
    assert tracer.summary()["lost"] == 0


@needs_x86
def test_the_status_is_read_where_this_build_keeps_it_and_only_while_it_makes_sense(lab):
    tracer, _ = traced(
        lab,
        build(lab.directory, "-DSTATUS_OFFSET=0x5a8", library="libj9gc_full29.so"),
        f"{KICKOFF} work status=5 work work status=28 work status=30 final",
        paused(f"collect {GLOBAL}"),
        "status=7 kickoff status=28 work aborted=4",
        f"status=1 {KICKOFF} status=4096 work status=28 work",
    )
    changes = [(record["from"], record["to"]) for record in tracer.records("status")]
    cycle = ["off", "init running", "root tracing + 1", "trace only", "exhausted"]
    cycle += ["final collection", "off", "init running"]
    assert changes == list(zip(cycle, cycle[1:]))
    assert tracer.summary()["lost_by"] == {"bad_value": 2}


def test_a_pause_open_at_the_attach_is_left_out_and_an_early_request_waits(lab, stand_in):
    tracer, _ = traced(
        lab,
        stand_in,
        "mark_end global_end resuming release",
        f"request stopped resuming request release stopped {SCAVENGE} resuming release",
        before="request stopped collect=3 global mark",
    )
    assert ["ttsp_ns" in pause for pause in tracer.pauses()] == [True, False]
    assert collections(tracer) == [("scavenge", "allocation failure")]
    assert tracer.summary()["lost"] == 0


def test_what_a_build_lacks_is_named_and_the_rest_is_traced(lab):
    path = build(lab.directory, "-DNO_SWAP")
    removed = ["-w", "-N*EnvironmentDelegate*", "-N*reportSweepEnd*"]
    subprocess.run([program("objcopy"), *removed, lab.directory / "libj9gc29.so"], check=True)
    tracer, _ = traced(lab, path, KICKOFF, paused(f"collect=3 {GLOBAL}"))
    assert {"ttsp", "phases", "status"} <= set(unavailable(tracer.attach()))
    assert ["ttsp_ns" in pause for pause in tracer.pauses()] == [False]
    assert collections(tracer) == [("concurrent", "halted"), ("global", "explicit")]
    assert not tracer.records("status")


def test_a_stripped_library_is_refused_as_openj9_and_not_as_hotspot(lab):
    process = start(lab, build(lab.directory, "-s"))
    message = lab.run("-p", process.popen.pid, status=1).stderr
    assert "OpenJ9's libj9gc29.so has no symbols" in message and "libjvm" not in message


def test_info_shows_one_runtime_in_spite_of_the_libjvm(lab, stand_in):
    info = lab.run("info", "--json", "-p", start(lab, stand_in).popen.pid)
    assert [record["runtime"] for record in info.records()] == ["openj9"]
    assert info.stderr == ""


def test_a_command_is_traced_from_its_start_with_the_fewest_probes(lab, stand_in):
    tracer = lab.gctrace(
        "--json", "--pauses-only", "--", "sh", "-c", f"echo {paused(SCAVENGE)} | {stand_in} >&2"
    )
    tracer.wait()
    assert set(sources(tracer.attach())) == {"pauses", "ttsp"}
    assert (len(tracer.pauses()), collections(tracer)) == (1, [])
    assert "gctrace" not in tracer.stderr
