"""What `gctrace top` shows of real JVMs, in a pseudo-terminal and off one."""

import re
import signal

import pytest
from harness import GCTRACE, gc_log
from harness.cgroups import UNIFIED, Cgroup
from harness.namespaces import PidNamespace, as_user, innermost_pid
from harness.terminal import DOWN, END, ENTER, ESCAPE, HOME, RIGHT, Terminal

CONTAINER = "0123456789abcdef" * 4
POD = "7c9e6679_7425_40de_944b_e07fc1f90ae7"
UNITS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9, "%": 0.01, **gc_log.UNITS}
HEADS = "PID COMMAND CONTAINER STOPPED STALLED P99 MAX ALLOC/s LIVE/LIMIT TREND FINDING".split()


def number(text):
    figure, unit = re.fullmatch(r"([\d.]+)(\D+)", text).groups()
    return float(figure) * UNITS[unit]


def row_of(lines, pid):
    """Its cells by their heads, in a table that has one line for each process."""
    line = next((line for line in lines if line.split()[:1] == [str(pid)]), "")
    return dict(zip(HEADS, line.split(maxsplit=len(HEADS) - 1)))


def pids_in(lines):
    return [int(match[1]) for line in lines[3:-2] if (match := re.match(r" *(\d+) \S", line))]


def selected_pid(top):
    lines = top.read()
    rows = (y for y in range(3, len(lines)) if top.screen.buffer[y][0].reverse)
    return next((int(lines[y].split()[0]) for y in rows), None)


def check_figures(top, jvm, traced):
    """Against the JVM's own log. Three digits are shown."""
    jvm.send("retain 10", "gc", "allocate 100", "retain 20", "gc")
    logged_ns = [pause.duration_ns for pause in jvm.safepoints()[traced:]]
    live = list(gc_log.parse(jvm.stderr, "Serial").collections.values())[-1].heap()[1]

    top.press(HOME)
    top.wait_for(lambda _: selected_pid(top) == jvm.pid, "the busy JVM to come first")
    top.press(ENTER)
    figures = top.wait_for_text(rf"last (\S+): {len(logged_ns)} pauses, stopped (\S+),")
    assert number(figures[1]) * number(figures[2]) == pytest.approx(sum(logged_ns), rel=0.02)
    top.wait_for_text(r"^WARNING|^INFO|^No findings|^CRITICAL")
    top.press(END)
    bars = top.wait_for_text(r"^Pause lengths.*\n((?: +\S+ - \S+ +\d+.*\n)+)")[1]
    assert sum(int(bar.split()[3]) for bar in bars.splitlines()) == len(logged_ns)
    latest = top.wait_for_text(r"^TIME.*\n\S+ +\d+ +Full \(System.gc\(\)\) +(\S+)")
    assert number(latest[1]) == pytest.approx(logged_ns[-1], rel=0.006)

    top.press(ESCAPE)
    row = top.wait_for(lambda lines: row_of(lines, jvm.pid), "the table")
    live_bytes, limit_bytes = map(number, row["LIVE/LIMIT"].split("/"))
    assert (row["COMMAND"], row["CONTAINER"], row["STALLED"]) == ("Driven", CONTAINER[:12], "0%")
    assert number(row["MAX"]) == pytest.approx(max(logged_ns), rel=0.006)
    assert row["P99"] == row["MAX"] and number(row["ALLOC/s"]) > 1 << 20
    assert live_bytes == pytest.approx((live.count + 0.5) * (1 << 20), abs=0.6 * (1 << 20))
    assert 120 << 20 < limit_bytes <= 128 << 20
    assert row["TREND"][0] == "▁" and row["TREND"][-1] > "▄"


def check_sorting(top, pids):
    chosen = selected_pid(top)
    top.press(RIGHT)
    top.wait_for(lambda lines: "PID▲" in lines[2] and pids_in(lines) == sorted(pids), "the order")
    assert selected_pid(top) == chosen
    top.press("r")
    top.wait_for(lambda lines: pids_in(lines) == sorted(pids, reverse=True), "the reverse")
    assert selected_pid(top) == chosen
    for head in HEADS[1:]:
        top.press(RIGHT)
        top.wait_for_text(f"{head}[▲▼]")


def test_the_screen_follows_the_processes_of_a_cgroup(lab):
    group = Cgroup(lab, UNIFIED)
    container = Cgroup(lab, UNIFIED, group, f"docker-{CONTAINER}.scope")
    pod = Cgroup(lab, UNIFIED, group, f"kubepods-pod{POD}.slice")
    top = Terminal(lab, GCTRACE, "top", "--cgroup", group.path, "-i", "200ms", lines=50)
    top.wait_for_text("No process that can be traced was found yet")

    flags = ["-Xmx128m", *gc_log.log_flags(17)]
    busy = lab.jvm(collector="Serial", flags=flags, prefix=container.prefix)
    stuck = lab.jvm(collector="Serial", workload="Stuck", flags=["-Xbatch"], prefix=pod.prefix)
    for jvm in busy, stuck:
        top.wait_for_text(rf"^ *{jvm.pid} .* none, but \d not checked$")
    idle = row_of(top.read(), stuck.pid)
    assert [idle[head] for head in HEADS[2:8]] == ["pod-7c9e6679", "0%", "0%", "-", "-", "?"]
    check_figures(top, busy, len(busy.safepoints()))
    check_sorting(top, [busy.pid, stuck.pid])

    # It shows before the second after which a trace tells of it, and it grows.
    stuck.write_line("")
    top.wait_for_text(rf"^ *{stuck.pid} .* PAUSED [\d.]+s; (WARN|CRIT)")
    assert re.search(rf"pid {stuck.pid} PAUSED [\d.]+ms".encode(), top.output)
    assert pids_in(top.read())[0] == stuck.pid and selected_pid(top) == busy.pid

    busy.kill()
    for columns, lines in (1, 1), (20, 5), (80, 24):
        top.resize(columns, lines)
        top.read()
    top.wait_for_text(rf"^ *{busy.pid} Driven .*M/1\d\dM .*\n +{CONTAINER[:12]} +killed \(SIGKILL")
    top.wait_for_text(r"pod-7c9e6679 +PAUSED [\d.]+s; ")
    assert top.read()[-1].startswith("q quit  Enter details")

    # Where only one row fits, the banner still tells of the pause.
    top.resize(80, 8)
    top.press(HOME, DOWN)
    top.wait_for_text(rf"2-2 of 2\npid {stuck.pid} PAUSED")
    message = f"pid {stuck.pid}: a pause has been open for"
    top.press("m")
    top.wait_for_text(message)
    top.press("q")
    assert top.wait() == 0 and top.is_restored
    assert top.read()[0].startswith(f"gctrace: {message}")


def test_off_a_terminal_it_prints_one_table_whose_findings_are_those_of_a_trace(lab):
    space = PidNamespace(lab)
    jvm = lab.jvm(
        collector="Serial", workload="Incident", arguments=["hoard=70"], prefix=space.prefix
    )
    pid = innermost_pid(jvm.pid)
    jvm.write_line("")
    top = lab.gctrace("top", "-d", 3, prefix=space.prefix)
    trace = lab.run("-p", pid, "-d", 3, "--json", "--summary", prefix=space.prefix)
    top.wait()

    assert top.lines[0].startswith("1 traced; figures since attach") and len(top.lines) == 4
    assert max(map(len, top.lines)) <= 120 and "\x1b" not in top.stdout
    worst = trace.summary()["findings"][0]
    assert worst["id"] == "heap_full"
    assert worst["title"] in row_of(top.lines, pid)["FINDING"]


def test_a_targets_name_stays_text_and_an_untraced_process_has_no_figures(lab):
    name = lab.directory / "\x1b[2J漢字"
    name.symlink_to("/bin/cat")
    process = lab.start(name)
    pid = process.popen.pid
    env = {"LC_ALL": "C", "NO_COLOR": "1"}
    plain = Terminal(lab, GCTRACE, "top", "-p", pid, env=env)
    wide = Terminal(lab, GCTRACE, "top", "-p", pid)

    for top, shown in (plain, r"\?{4}"), (wide, "漢字"):
        top.wait_for_text(rf"^ *{pid} \\x1b\[2J{shown} +-( +\?){{7}} +not traced: ")
    assert plain.output.isascii() and not re.search(rb"\[3[1-7]m", plain.output)
    assert b"[33m" in wide.output


def test_a_kill_for_memory_stays_in_the_table(lab):
    group = Cgroup(lab, "memory")
    group.limit_memory(150 << 20)
    jvm = lab.jvm(collector="Serial", flags=["-Xmx1g"], prefix=group.prefix)
    top = Terminal(lab, GCTRACE, "top", "-p", jvm.pid)
    top.wait_for_text("1 traced")

    jvm.write_line("retain 800")
    jvm.wait(-signal.SIGKILL)
    top.wait_for_text(rf"^ *{jvm.pid} Driven .* OOM-killed; CRIT")


@pytest.mark.parametrize(
    "arguments, prefix, status, says",
    [
        (["-p", "4194305"], [], 1, "pid 4194305: "),
        (["--cgroup", "/no/such"], [], 1, "/no/such"),
        (["-p", "1", "--cgroup", "/no/such"], [], 2, "only one of"),
        (["--cgroup", "/no/such", "-i", "1ms"], [], 2, "100ms or more"),
        (["-p", "$$"], as_user(), 1, "root"),
    ],
    ids=["pid", "cgroup", "both", "interval", "not-root"],
)
def test_an_error_comes_before_the_screen(lab, arguments, prefix, status, says):
    script = f'exec "$0" top {" ".join(arguments)}'
    top = Terminal(lab, *prefix, "sh", "-c", script, GCTRACE)

    assert top.wait() == status and top.is_restored
    assert says in top.output.decode() and b"\x1b" not in top.output
