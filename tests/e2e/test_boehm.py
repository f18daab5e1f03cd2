"""libgctrace-bdwgc.so. The oracles are Guile's gc-stats and a program's callback."""

import re
import subprocess

import pytest
from harness import BUILD
from harness.boehm import HOOK, PRELOAD, build_client
from harness.dialogue import ask
from harness.environment import program
from harness.tracer import pause_count

# Evaluates each line, and then answers with gc-stats.
GUILE_LOOP = """
(define (churn n) (do ((i 0 (+ i 1))) ((= i n)) (make-vector 1000 0)))
(let loop ((form (read)))
  (unless (eof-object? form)
    (primitive-eval form)
    (let* ((stats (gc-stats)) (get (lambda (key) (assq-ref stats key))))
      (simple-format #t "[~a, ~a]\n" (get 'gc-times) (- (get 'heap-size) (get 'heap-free-size))))
    (force-output)
    (loop (read))))
"""
HOST = """
#include <dlfcn.h>
int main(int argc, char **argv)
{
    return ((int (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "main"))();
}
"""
LINKED = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-Wl,--as-needed", "-lgctrace-bdwgc", "-lgc"]


@pytest.fixture(scope="module")
def client_path(tmp_path_factory):
    return build_client(tmp_path_factory.mktemp("boehm") / "client", "-lgc")


def traced(lab, process, *commands, before=("",)):
    """The tracer, once it has stopped, and the process's answers before and after."""
    first = ask(process, *before)
    tracer = lab.trace(process.popen.pid)
    last = ask(process, *commands)
    tracer.stop()
    assert tracer.summary()["lost"] == 0
    return tracer, first, last


def ids(tracer):
    return [collection["gc_id"] for collection in tracer.records("collection")]


def phase_names(collection):
    return [phase["name"] for phase in collection["phases"]]


def test_unmodified_guile_matches_its_gc_stats(lab):
    guile = lab.start(program("guile-3.0"), "-c", GUILE_LOOP, env=PRELOAD)
    tracer, (before, _), (after, used) = traced(
        lab, guile, "(churn 5000)", "(gc)", "(gc)", before=["(gc)"]
    )
    attach, collections = tracer.attach(), tracer.records("collection")
    assert (attach["runtime"], attach["collector"]) == ("bdwgc", "mark-sweep")
    assert re.fullmatch(r"\d+\.\d+\.\d+", attach["version"])
    assert after - before > 3
    assert ids(tracer) == list(range(before + 1, after + 1))
    assert pause_count(tracer.summary()) == after - before
    assert collections[-1]["heap_after"] == pytest.approx(used, rel=0.1)
    assert collections[0]["heap_before"] > collections[0]["heap_after"]

    for pause, collection in zip(tracer.pauses(), collections, strict=True):
        mark, reclaim = (phase["duration_ns"] for phase in collection["phases"])
        assert (collection["kind"], phase_names(collection)) == ("full", ["Mark", "Reclaim"])
        assert pause["gc_ids"] == [collection["gc_id"]]
        assert 0 < pause["ttsp_ns"] + mark <= pause["duration_ns"]
        assert pause["duration_ns"] + reclaim <= collection["duration_ns"]


def test_a_command_is_traced_from_its_first_collection(lab):
    script = "(gc) (simple-format (current-error-port) \"~a\" (assq-ref (gc-stats) 'gc-times))"
    command = ["env", f"LD_PRELOAD={HOOK}", program("guile-3.0"), "-c", script]
    tracer = lab.run("--json", "--", *command)
    assert ids(tracer) == list(range(1, int(tracer.stderr.split()[-1]) + 1))


@pytest.mark.parametrize("way", ["preloaded", "linked"])
def test_a_callback_that_is_set_later_is_called_too(lab, client_path, way):
    if way == "linked":
        client = lab.start(build_client(lab.directory / "client", *LINKED))
    else:
        client = lab.start(client_path, env=PRELOAD)
    tracer, first, last = traced(lab, client, "listen", "collect", "collect", "unlisten", "collect")
    assert [ask(client, line)["callback"] for line in ("", "listen")] == ["none", "own"]
    assert (last["marks"], last["pauses"]) == (2, 2)
    assert ids(tracer) == [first["gc_no"] + n for n in (1, 2, 3)]
    assert 0 < sum(pause["duration_ns"] for pause in tracer.pauses()[:2]) <= last["stopped_ns"]


def test_a_callback_that_was_set_before_is_kept(lab, client_path):
    tracer, first, last = traced(
        lab, lab.start(client_path), "collect", before=["listen", f"load {HOOK}"]
    )
    assert ids(tracer) == [last["gc_no"]]
    assert last["marks"] == first["marks"] + 1


def test_an_abandoned_collection_ends_with_its_pause(lab, client_path):
    client = lab.start(client_path, env=PRELOAD)
    tracer, first, last = traced(lab, client, "abandon", "collect", before=["listen"])
    abandoned, whole = tracer.records("collection")
    assert last["gc_no"] == first["gc_no"] + 1 == abandoned["gc_id"] == whole["gc_id"]
    assert len(tracer.pauses()) == last["pauses"] == 2
    assert phase_names(abandoned) == ["Mark"] and "heap_after" not in abandoned
    assert phase_names(whole) == ["Mark", "Reclaim"]


def test_incremental_collections_are_concurrent(lab, client_path):
    client = lab.start(client_path, env={**PRELOAD, "GC_PAUSE_TIME_TARGET": "1"})
    tracer, first, last = traced(lab, client, "steps", "collect", before=["listen"])
    kinds = [collection["kind"] for collection in tracer.records("collection")]
    assert ids(tracer) == list(range(first["gc_no"] + 1, last["gc_no"] + 1))
    assert len(tracer.pauses()) == last["pauses"]
    assert "concurrent" in kinds and kinds[-1] == "full"


def test_a_libgc_that_comes_with_a_plug_in_is_found(lab):
    plug_in = build_client(lab.directory / "client.so", "-shared", "-fPIC", "-lgc")
    host = lab.directory / "host"
    subprocess.run([program("gcc"), "-x", "c", "-", "-o", host], input=HOST, text=True, check=True)
    client = lab.start(host, plug_in, env=PRELOAD)
    tracer, _, last = traced(lab, client, "listen", "collect")
    assert tracer.attach()["collector"] == "mark-sweep"
    assert (ids(tracer), last["marks"]) == ([last["gc_no"]], 1)


def test_a_static_libgc_is_found_if_the_program_exports_it(lab):
    path = build_client(lab.directory / "client", "-rdynamic", "-l:libgc.a")
    tracer, _, last = traced(lab, lab.start(path, env=PRELOAD), "collect")
    assert ids(tracer) == [last["gc_no"]]


def test_it_does_nothing_in_a_program_without_libgc(lab):
    cat = lab.start("cat", "/proc/self/maps", "/proc/self/status", "-", env=PRELOAD)
    cat.write_line("the end")
    cat.wait_for_line("the end")
    assert HOOK.name in cat.stdout and "libgc.so" not in cat.stdout
    assert re.search(r"^Threads:\s+1$", cat.stdout, re.M)
    assert re.search(r"^SigCgt:\s+0+$", cat.stdout, re.M)
    assert "libgc is not loaded" in lab.run("info", "-p", cat.popen.pid).stdout
    cat.popen.stdin.close()
    cat.wait()
    assert cat.stderr == ""


def test_it_exports_only_what_it_stands_in_for():
    listing = subprocess.check_output([program("nm"), "-Dj", "--defined-only", HOOK], text=True)
    assert set(listing.split()) == {
        "GC_init",
        "GC_get_on_collection_event",
        "GC_set_on_collection_event",
    }
