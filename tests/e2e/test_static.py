"""Every command of the static file, in a root with nothing but /proc and /sys."""

import gzip
import os
import re
import shlex
import signal
from pathlib import Path

import pytest
from harness import WORKLOADS, Tracer, assert_traces_correctly, jdks, namespaces, safepoints, serve
from harness.agent import bare_copy, loaded_agents
from harness.class_histogram import by_the_jvm, column
from harness.environment import program
from harness.jvm import java_command
from harness.saved_logs import report
from harness.static import STATIC, EmptyRoot, assert_is_one_file
from harness.terminal import DOWN, ENTER, Terminal
from harness.tracer import sources
from test_agent import events
from test_top import number

pytestmark = pytest.mark.packaged

LIBRARIES = [path for path in map(Path, ("/lib", "/lib64")) if path.exists()]


@pytest.fixture
def root(lab):
    return EmptyRoot(lab)


def test_it_is_one_small_file(root):
    assert_is_one_file(STATIC)
    assert sorted(os.listdir(root.path)) == ["gctrace", "proc", "sys"]
    assert root.run("translate", "event", 81).stdout == "JVMTI_EVENT_GARBAGE_COLLECTION_START\n"
    assert "gctrace top" in root.run("--help").stdout


def test_it_traces_by_usdt_notes(lab, root, notes_only_jdk):
    jvm = lab.jvm(notes_only_jdk)
    tracer = root.start("--json", "-p", jvm.pid, watching=[jvm])
    tracer.wait_until_attached()
    assert sources(tracer.attach())["pauses"] == "usdt"
    assert_traces_correctly(tracer, jvm)


def test_it_traces_by_symbols_and_reports_on_that_as_the_usual_build_does(lab, root, jvm):
    tracer = root.start("--json", "-p", jvm.pid, watching=[jvm])
    tracer.wait_until_attached()
    pauses = assert_traces_correctly(tracer, jvm)
    assert not tracer.stderr
    log = root.path / "log.gz"
    log.write_bytes(gzip.compress(tracer.stdout.encode()))

    (summary,) = root.run("report", "--json", "/log.gz").records("summary")
    assert summary["stopped_ns"] == sum(logged.duration_ns for _, logged in pauses)
    # Each of these needs a temporary file, as does a piped log that is read twice.
    piped = ["sh", "-c", f'cat {shlex.quote(str(log))} | "$@"', "sh", *root.command()]
    for options in (["--events"], ["--trace", "-"], ["--json", "--since", "1h"]):
        ours = lab.own(Tracer([*piped, "report", "-", *options]))
        ours.wait()
        usual = lab.run("report", log, *options, env={"TZ": "UTC"})
        assert ours.lines == usual.lines and ours.lines
    page = root.run("report", "/log.gz", "--html", "-").stdout
    assert "Chart.js v" in page
    assert len(page) == pytest.approx(len(report(log, "--html", "-")[0]), rel=0.01)


def test_list_info_and_heap(lab):
    own = namespaces.PidNamespace(lab)
    root = EmptyRoot(lab, prefix=own.prefix)
    jvm = lab.jvm(workload="Hoard", flags=["-Xmx256m"], prefix=own.prefix)
    pid = namespaces.innermost_pid(jvm.pid)
    jvm.send("keep 200000", "gc")

    assert [(each["pid"], each["runtime"]) for each in root.run("list", "--json").records()] == [
        (pid, "hotspot")
    ]
    (info,) = root.run("info", "--json", "-p", pid).records()
    assert sources(info)["pauses"] == "symbols" and info["collector"] == "G1"
    (heap,) = root.run("heap", "--json", "-p", pid).records("heap")
    assert column(heap, "instances")["Hoard$Kept"] == 200_000
    assert column(heap)["Hoard$Kept"] == by_the_jvm(jvm)["Hoard$Kept"]


def test_it_loads_the_agent_that_it_carries(lab, root):
    jvm = lab.jvm(bare_copy(jdks.newest(), lab.directory / "bare"), "Serial")
    tracer = root.start("--json", "--agent", "-p", jvm.pid)
    tracer.wait_until_attached()
    jvm.send("gc 3", "threads 25")
    tracer.stop()
    (roots,) = root.run("roots", "--yes", "--json", "-p", jvm.pid).records()

    operations = [safepoint.operation for safepoint in jvm.safepoints()]
    assert sources(tracer.attach())["pauses"] == "agent"
    assert len(tracer.pauses()) == sum("Collect" in name for name in operations) == 3
    assert len(events(tracer, "THREAD_START")) == 25
    counts = {each["kind"]: each["count"] for each in roots["roots"]["kinds"]}
    assert counts["JVMTI_HEAP_ROOT_THREAD"] > 25 and operations.count("HeapWalkOperation") == 1
    assert len(loaded_agents(jvm.pid)) == 1


def test_it_starts_a_command_as_the_sudo_user_with_an_agent_that_outlasts_it(lab):
    jdk = jdks.by_major(25)
    binds = [*LIBRARIES, jdk.home, WORKLOADS]
    java = java_command(jdk, "Serial", arguments=["gc 3", "exit 3"])
    sudo = [f"SUDO_{kind}={namespaces.UNPRIVILEGED_ID}" for kind in ("UID", "GID")]
    sudo.append("SUDO_USER=remote")

    def run(root, *options, status=3):
        private = ["sh", "-c", 'umask 077; exec "$@"', "sh"]
        tracer = lab.own(Tracer([*private, *root.command(*sudo), "--json", *options, "--", *java]))
        tracer.wait(status)
        return tracer

    read_only, writable = EmptyRoot(lab, binds=binds), EmptyRoot(lab, writable=True, binds=binds)
    plain, with_agent = run(read_only), run(writable, "--agent")
    for tracer in plain, with_agent:
        logged = [safepoint.duration_ns for safepoint in safepoints.parse(tracer.stderr)]
        assert [pause["duration_ns"] for pause in tracer.pauses()] == logged and len(logged) >= 3
    assert "found no account for remote" in plain.stderr
    assert len(events(with_agent, "VM_INIT")) == 1
    kept = re.search(r'-agentpath:/(.*)"', with_agent.stderr)[1]
    assert (writable.path / kept).stat().st_uid == 0
    assert "Read-only file system" in run(read_only, "--agent", status=1).stderr


def test_serve_has_metrics_a_control_socket_and_a_log(lab, jvm):
    root, other = EmptyRoot(lab, writable=True), EmptyRoot(lab)
    arguments = ["serve", "-p", jvm.pid, "--listen", "localhost:0"]
    servers = [root.start(*arguments), other.start(*arguments)]
    for each in servers:
        each.wait_for(lambda: re.search("serving http(?s:.*)tracing", each.stderr), "the attach")
    url = re.search(r"http://127\.0\.0\.1:\d+/metrics", servers[0].stderr)[0]
    root.run("ctl", "log", "on", "/gc-%Y%b.log")
    jvm.send("dump 20")
    logged = [each.duration_ns for each in jvm.safepoints() if each.operation == "ThreadDump"]

    def total(name):
        return serve.total(serve.parse(serve.fetch(url)), name, operation="ThreadDump")

    servers[0].wait_for(lambda: total("pause_seconds_count") == len(logged) == 20, "the pauses")
    assert round(total("pause_seconds_sum") * 1e9) == sum(logged)
    (log,) = root.path.glob("gc-2???[A-Z]??.log")
    servers[0].wait_for(lambda: log.read_text().count("ThreadDump") >= 20, "the log")

    # Each root has a socket of its own, which answers no other user.
    assert "log off" in other.run("ctl", "status").lines
    assert "log off" not in root.run("ctl", "status").lines
    *command, chroot, folder, gctrace = root.command()
    stranger = lab.start(*command, chroot, "--userspec=1:1", folder, gctrace, "ctl", "status")
    stranger.wait(1)
    assert "it answers only root" in stranger.stderr
    for each in servers:
        each.stop(signal.SIGTERM)
    assert "cannot reach gctrace serve" in root.run("ctl", "status", status=1).stderr
    assert sorted(os.listdir(root.path)) == [log.name, "gctrace", "proc", "sys"]


def test_top_shows_the_pauses_of_the_log_and_takes_keys(lab, root, jvm):
    # Its keyboard is then neither stdin nor /dev/tty.
    no_stdin = ["sh", "-c", 'exec "$@" </dev/null', "sh"]
    command = root.command("TERM=xterm-256color", "LANG=en_US.UTF-8")
    top = Terminal(lab, *no_stdin, *command, "top", "-p", jvm.pid)
    top.wait_for_text("1 traced")
    before = len(jvm.safepoints())
    jvm.send("gc 3")
    logged = jvm.safepoints()[before:]

    top.press(DOWN, ENTER)
    top.wait_for_text(rf"last \S+: {len(logged)} pauses")
    top.press("G")
    latest = top.wait_for_text(r"^TIME.*\n\S+ +\d+ +Full \(System.gc\(\)\) +(\S+)")
    assert number(latest[1]) == pytest.approx(logged[-1].duration_ns, rel=0.006)
    top.press("q")
    assert top.wait() == 0 and top.is_restored


@pytest.mark.parametrize(
    "term, locale, shown",
    [
        ("xterm", "LANG=C.UTF-8", "é漢字▁"),
        ("screen.xterm-256color", "LC_CTYPE=de_DE.utf8", "é漢字▁"),
        ("tmux-256color", "LC_ALL=en_US.UTF-8", "é漢字▁"),
        ("xterm-kitty", "LANG=de_DE.ISO-8859-1", "??????"),
        ("linux", "LANG=", "??????"),
        ("vt100", "LANG=C", "??????"),
    ],
)
def test_top_draws_with_no_terminfo_or_locale(lab, root, term, locale, shown):
    name = lab.directory / "é漢字▁"
    name.symlink_to("/bin/cat")
    pid = lab.start(name).popen.pid
    top = Terminal(lab, *root.command(f"TERM={term}", locale), "top", "-p", pid)

    top.wait_for_text(rf"^ *{pid} {re.escape(shown)} +-( +\?){{7}} +not traced: ")
    assert b"cannot draw" not in top.output and top.output.isascii() == shown.isascii()
    top.press("q")
    assert top.wait() == 0 and top.modes == top.first_modes


def test_it_loads_none_of_a_machines_libraries(lab):
    """They would be of another glibc on most machines."""
    switch, calls = lab.directory / "nsswitch.conf", lab.directory / "calls"
    switch.write_text("".join(f"{name}: compat files\n" for name in ("passwd", "group", "hosts")))
    prefix = namespaces.after_mounts(["mount", "--bind", switch, "/etc/nsswitch.conf"])
    prefix += [program("strace"), "-A", "-o", calls, "-e", "trace=openat", STATIC]
    env = {"SUDO_UID": "65534", "SUDO_GID": "65534", "LC_ALL": "C.UTF-8"}

    command = lab.start(*prefix, "--", "sh", "-c", "echo $USER", env=env)
    command.wait(None)
    assert "nobody" in command.lines
    lab.start(*prefix, "top", "-p", lab.start("cat").popen.pid, "-d", "1ms", env=env).wait(1)
    # The name is looked up before the missing process is noticed.
    lab.start(*prefix, "serve", "--listen", "localhost:0", "-p", 2**22 + 1, env=env).wait(None)

    opened = calls.read_text()
    assert "/etc/passwd" in opened and "/etc/hosts" in opened
    assert not re.findall(r'"/(?:usr/)?lib.*(?:\.so|/locale/).*|.*ld\.so\.cache.*', opened)
