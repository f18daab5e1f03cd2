"""A runtime's file is copied up on overlayfs, and the process goes on running the original."""

import dataclasses
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import assert_matches_log, jdks, runtimes
from harness.namespaces import Overlay, after_mounts, container, without_capabilities
from harness.oracle import exercise
from harness.process import status_field

# Shell commands, in which $0 is the file and $1 another build.
CHANGES = {
    "chown": 'chown 54321 "$0"',
    "dpkg": 'cp "$1" "$0.new"; ln "$0" "$0.old"; mv "$0.new" "$0"; rm "$0.old"',
    "overwritten": 'cat "$1" >"$0"',
    "emptied": ': >"$0"',
}


def seen_by_gctrace(pid):
    """In the overlay's PID namespace, which is the first below the test's."""
    own_depth = len(status_field("self", "NSpid"))
    return int(status_field(pid, "NSpid")[own_depth])


class Contained:
    """A JVM in a container, whose JDK is an overlay."""

    def __init__(self, lab, jdk):
        self.lab, self.overlay = lab, Overlay(lab, jdk.home)
        home, self.library = lab.directory / "jdk", jdk.libjvm.relative_to(jdk.home)
        self.jdk = dataclasses.replace(jdk, home=home)
        self.jvm = self.start()
        self.pid = seen_by_gctrace(self.jvm.pid)

    def start(self):
        inside = container(self.lab, {self.jdk.home: self.overlay.merged})
        return self.lab.jvm(self.jdk, prefix=[*self.overlay.prefix, *inside])

    def change(self, name):
        other = jdks.by_major(21).libjvm
        self.overlay.run("sh", "-ec", CHANGES[name], self.overlay.merged / self.library, other)

    def trace(self, prefix=(), env=None):
        prefix = [*self.overlay.prefix, *prefix]
        tracer = self.lab.gctrace(
            "--json", "-p", self.pid, watching=[self.jvm], prefix=prefix, env=env
        )
        tracer.wait_until_attached()
        return tracer

    def assert_traced(self, *tracers):
        exercise(self.jvm)
        self.jvm.exit()
        for tracer in tracers:
            tracer.wait()
            assert_matches_log(tracer, self.jvm, pid=self.pid)


@pytest.fixture
def contained(lab):
    return Contained(lab, jdks.newest())


@pytest.mark.parametrize("change", CHANGES)
def test_the_original_is_traced(contained, change):
    contained.change(change)
    contained.assert_traced(contained.trace())


def test_the_original_is_traced_through_perf_events(contained):
    contained.change("chown")
    contained.assert_traced(contained.trace(env={"GCTRACE_ATTACH": "perf"}))


def test_the_original_is_found_without_page_frame_numbers(contained):
    contained.change("chown")
    contained.assert_traced(contained.trace(without_capabilities("sys_admin")))


def test_the_original_is_found_through_pid_1(contained):
    contained.change("chown")
    hidden = after_mounts(["umount", "--recursive", contained.overlay.merged])
    contained.assert_traced(contained.trace(hidden))


def test_a_process_that_started_after_the_change_is_traced_in_the_copy(contained):
    contained.change("chown")
    contained.jvm = contained.start()
    contained.pid = seen_by_gctrace(contained.jvm.pid)
    contained.assert_traced(contained.trace())


def test_a_change_after_the_attach_hides_nothing_from_that_tracer_or_the_next(contained):
    """The second finds breakpoints in place, whichever file it attaches to."""
    first = contained.trace()
    contained.change("chown")
    contained.start()
    contained.assert_traced(first, contained.trace())


def test_names_are_not_taken_from_a_build_that_came_after_the_attach(lab):
    contained = Contained(lab, jdks.by_major(11))
    tracer = contained.trace()
    contained.change("overwritten")
    contained.jvm.send("gc 3")
    tracer.stop()

    collections = tracer.records("collection")
    assert len(collections) == 3
    assert {each.get("cause") for each in collections} <= {"System.gc()", None}
    logged = {safepoint.operation for safepoint in contained.jvm.safepoints()}
    assert {pause.get("operation") for pause in tracer.pauses()} <= {*logged, None}


@pytest.mark.parametrize("change", ["chown", "overwritten"])
@pytest.mark.parametrize("command", [[], ["info"]], ids=["trace", "info"])
def test_an_original_that_is_out_of_sight_is_refused(lab, contained, change, command):
    contained.change(change)
    message = lab.run(*command, "-p", contained.jvm.pid, status=1).stderr
    assert "libjvm.so was copied up on overlayfs" in message and "restart" in message


def test_a_copy_that_passes_for_the_original_is_found_out_by_its_breakpoints(lab, contained):
    """Another process maps the copy, and without frame numbers pagemap cannot tell whose it is."""
    contained.change("chown")
    lab.run("info", "-p", contained.start().pid)  # which makes the page present there
    prefix = [*contained.overlay.prefix, *without_capabilities("sys_admin")]
    message = lab.run("-p", contained.pid, prefix=prefix, status=1).stderr
    assert "did not reach the process's memory" in message and "overlayfs" in message


def test_usdt_probes_and_their_semaphores_reach_the_original(lab):
    interpreter, *arguments = runtimes.python()
    overlay = Overlay(lab, interpreter.parent)
    path = overlay.merged / interpreter.resolve().name
    hidden = after_mounts(["umount", overlay.directory / "layer: 2"])
    home = ["env", "PYTHONHOME=/usr"]
    program = runtimes.start(lab, [*overlay.prefix, *hidden, *home, path, arguments[-1]])
    pid = program.find_pid(lambda pid: status_field(pid, "Name") == [path.name])
    before = program.account["count"]
    overlay.run("chown", "54321", path)

    assert "copied up on overlayfs" in lab.run("-p", pid, status=1).stderr
    tracer = lab.trace(seen_by_gctrace(pid), prefix=overlay.prefix)
    program.send("churn 50")
    tracer.stop()
    assert len(tracer.pauses()) == program.account["count"] - before > 0


def test_a_library_that_is_no_runtime_any_more_is_refused_with_the_cause(lab):
    ruby = runtimes.ruby()
    bottom = lab.directory / "bottom"
    bottom.mkdir()
    linked = subprocess.run(["ldd", ruby[0]], capture_output=True, text=True, check=True).stdout
    library = Path(shutil.copy(re.search(r"=> (\S*libruby\S*)", linked)[1], bottom))
    overlay = Overlay(lab, bottom)
    path = f"LD_LIBRARY_PATH={overlay.merged}"
    overlay.run("umount", overlay.directory / "layer: 2")
    program = runtimes.start(lab, [*overlay.prefix, "env", path, *ruby])
    pid = program.find_pid(lambda pid: status_field(pid, "Name") == ["ruby"])
    overlay.run("truncate", "--size=0", overlay.merged / library.name)

    assert "copied up on overlayfs" in lab.run("-p", pid, status=1).stderr
