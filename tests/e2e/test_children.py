"""Descendants and cgroups: `-- COMMAND`, --children and --cgroup, against each child's count."""

import json
import os
import re
import shlex
import signal

import pytest
from harness import bpf, jdks, logs, runtimes, safepoints, wait_until
from harness.cgroups import UNIFIED, Cgroup
from harness.environment import program
from harness.jvm import java_command
from harness.namespaces import PidNamespace
from harness.process import family, status_field
from harness.serve import Server, fetch
from harness.tracer import histograms, pause_count

PYTHON = runtimes.python()[0]
FAMILY = [PYTHON, "-I", runtimes.SOURCES / "family.py"]
LAUNCHER = [PYTHON, "-c", "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"]


def shell_words(*words):
    return shlex.join(map(str, words))


class Accounts:
    """What the processes of family.py say of themselves, and the log that they wait for."""

    def __init__(self, lab, wait=True):
        self.path, self.log = lab.directory / "accounts", lab.directory / "log"
        self.path.touch()
        self.env = {"ACCOUNTS": str(self.path), **({"RECORDS": str(self.log)} if wait else {})}
        self.options = ["--json", "--log", self.log]

    def read(self):
        """How many collections each pid made in its work."""
        rows = (map(int, line.split()) for line in self.path.read_text().splitlines())
        return {pid: after - before for pid, before, after in rows}

    def wait_for(self, count):
        wait_until(lambda: len(self.read()) >= count, f"{count} accounts")

    def assert_match(self, *counts):
        """Their work is full collections, which a Python that is starting does not make."""
        traced = {
            summary["pid"]: histograms(summary).get("generation 2", {"count": 0})["count"]
            for summary in logs.read(self.log, "summary")
        }
        assert {pid: traced.get(pid) for pid in self.read()} == self.read()
        assert sorted(self.read().values()) == sorted(counts)


def waiting_shell(lab, accounts, script, prefix=()):
    """It runs the script after a line on its stdin."""
    shell = lab.start(*prefix, "sh", "-c", f"echo $$; read go; {script}", env=accounts.env)
    shell.wait_for(lambda: shell.lines, "its pid")
    return shell


def follow(lab, accounts, *choice, prefix=()):
    """Returns once the kernel tells gctrace of new processes."""
    tracer = lab.gctrace(*accounts.options, *choice, prefix=prefix)
    tasks = f"/proc/{tracer.pid}/task"

    def is_scanning():
        return any(status_field(int(tid), "Name") == ["gctrace-scan"] for tid in os.listdir(tasks))

    tracer.wait_for(is_scanning, "it to follow")
    return tracer


def missed(stderr):
    """With a runtime, and unexamined."""
    patterns = (r"(\d+) process\w* with a runtime came", r"(\d+) process\w* ended too soon")
    return [int(found[1]) if (found := re.search(each, stderr)) else 0 for each in patterns]


def test_npm_start_traces_the_script_and_not_only_npm(lab):
    script = "setTimeout(() => { for (let i = 0; i < 6; i++) gc(); }, 1000);"
    (lab.directory / "app.js").write_text(f"{script} console.log('app', process.pid)")
    package = {"scripts": {"start": "node --expose-gc --trace-gc app.js"}}
    (lab.directory / "package.json").write_text(json.dumps(package))
    log = lab.directory / "log"
    env = {"HOME": str(lab.directory), "npm_config_update_notifier": "false"}
    npm = [program("npm"), "--offline", "--prefix", lab.directory, "start"]

    tracer = lab.run("--json", "--log", log, "--", *npm, env=env)

    pid = int(re.search(r"^app (\d+)", tracer.stdout, re.MULTILINE)[1])
    collections = [each for each in logs.read(log, "collection") if each["pid"] == pid]
    assert len(collections) == tracer.stdout.count(" ms: ") >= 6
    assert len(logs.read(log, "summary")) >= 2


def test_go_run_traces_the_program_that_it_builds(lab):
    log = lab.directory / "log"
    env = {"GOCACHE": str(lab.directory / "cache"), "GOTOOLCHAIN": "local", "GOROOT": ""}
    go_run = [program("go"), "run", runtimes.SOURCES / "driven.go"]
    tracer = lab.gctrace("--json", "--log", log, "--", *go_run, env=env)
    tracer.wait_for_line('"count": 0')
    (attach,) = wait_until(
        lambda: [each for each in logs.read(log, "attach") if each["command"] == "driven"], "it"
    )
    for line in ("churn 50", "collect 3", "exit 0"):
        tracer.write_line(line)
    tracer.wait()

    collections = [each for each in logs.read(log, "collection") if each["pid"] == attach["pid"]]
    assert len(collections) == json.loads(tracer.lines[-1])["count"] > 3
    assert {"go", "compile", "link"} <= {each["command"] for each in logs.read(log, "attach")}


def test_a_jvm_behind_a_python_launcher_is_traced_from_its_first_gc(lab):
    java = java_command(jdks.newest(), arguments=["gc", "allocate 100", "exit 3"])
    log = lab.directory / "log"

    tracer = lab.run("--json", "--log", log, "--", *LAUNCHER, *java, status=3)

    (attach,) = (each for each in logs.read(log, "attach") if each["runtime"] == "hotspot")
    ours = [p["operation"] for p in logs.read(log, "pause") if p["target"] == attach["target"]]
    logged = [each.operation for each in safepoints.parse(tracer.stderr)]
    assert [name for name in ours if "Collect" in name] == [n for n in logged if "Collect" in n]
    assert "G1CollectFull" in ours


def test_a_launchers_descendants_are_let_go_and_keep_their_limits(lab):
    report = "sleep 1; grep TracerPid /proc/$$/status /proc/$PPID/status; ulimit -n"

    tracer = lab.run("--", *LAUNCHER, "sh", "-c", report, prefix=["prlimit", "--nofile=900:"])

    assert re.findall(r"TracerPid:\t(\d+)", tracer.stdout) == ["0", "0"]
    assert "900" in tracer.lines


@pytest.mark.parametrize(
    "role, counts", [("fork", [3, 5, 8]), ("daemon", [4]), ("fork", list(range(1, 41)))], ids=str
)
def test_a_commands_forks_are_traced_without_an_exec(lab, role, counts):
    accounts = Accounts(lab)

    lab.run(*accounts.options, "--", *FAMILY, role, ",".join(map(str, counts)), env=accounts.env)

    accounts.assert_match(*counts)


def test_a_runtime_that_is_loaded_later_is_traced(lab):
    accounts = Accounts(lab)
    (library,) = runtimes.go(form="library.so")

    lab.run(*accounts.options, "--", *FAMILY, "load", library, env=accounts.env)

    attached = logs.read(accounts.log, "attach")
    (go,) = (each["target"] for each in attached if each["runtime"] == "go")
    collections = [each for each in logs.read(accounts.log, "collection") if each["target"] == go]
    assert [len(collections)] == list(accounts.read().values()) == [7]


def test_what_a_command_leaves_running_does_not_keep_gctrace(lab):
    tracer = lab.gctrace("--", "sh", "-c", "sleep 600 > /dev/null & exit 4")
    tracer.wait(4)
    os.killpg(tracer.popen.pid, signal.SIGKILL)

    assert "the command left 1 process running untraced" in tracer.stderr


def start_gunicorn(lab, accounts):
    options = ["--bind", "127.0.0.1:0", "--workers", 3, "--pythonpath", runtimes.SOURCES]
    master = lab.start(program("gunicorn"), *options, "family:application", env=accounts.env)
    master.wait_for(lambda: master.stderr.count("Booting worker") == 3, "its workers")
    return master, re.search(r"Listening at: (\S+)", master.stderr)[1]


def test_children_traces_gunicorns_workers_now_and_later(lab):
    accounts = Accounts(lab)
    master, url = start_gunicorn(lab, accounts)
    tracer = lab.trace(master.popen.pid, "--children", "--log", accounts.log)
    first = {attach["pid"] for attach in tracer.wait_for_records("attach", 4)}
    assert first == set(family(master.popen.pid))
    fetch(f"{url}/9")

    for worker in first - {master.popen.pid}:
        os.kill(worker, signal.SIGKILL)
    tracer.wait_for_records("attach", 7)
    fetch(f"{url}/5")
    tracer.stop()

    accounts.assert_match(9, 5)


def test_pid_alone_says_that_the_children_are_left_out(lab):
    master, _ = start_gunicorn(lab, Accounts(lab))
    tracer = lab.trace(master.popen.pid)
    tracer.wait_for(lambda: "--children" in tracer.stderr, "the hint")
    tracer.stop()

    workers = set(family(master.popen.pid)) - {master.popen.pid}
    hints = [set(map(int, re.findall(r"(\d+) \(", line))) for line in tracer.stderr.splitlines()]
    assert hints == [workers, workers]
    everyone = lab.trace([master.popen.pid, *workers])
    everyone.stop()
    assert not everyone.stderr


def test_pid_alone_names_children_that_came_later_and_those_of_a_shell(lab):
    script = "import subprocess, sys; print(flush=True); input(); subprocess.call(sys.argv[1:])"
    command = shell_words(PYTHON, "-c", script, *runtimes.python())
    shell = lab.start("sh", "-c", f"{command}; exit")
    shell.wait_for(lambda: shell.lines, "the launcher")
    _, launcher = family(shell.popen.pid)
    tracer = lab.trace(launcher)
    shell.write_line("go")
    shell.wait_for_line("count")
    tracer.stop()

    _, child = family(launcher)
    assert re.search(rf"{child} \(python3\); add --children", tracer.stderr)
    assert "add --children" in lab.run("-p", shell.popen.pid, status=1).stderr


@pytest.mark.parametrize("where", ["host", "pid-namespace"])
def test_children_of_a_shell_are_traced_and_no_strangers(lab, where):
    accounts = Accounts(lab)
    prefix = PidNamespace(lab).prefix if where == "pid-namespace" else []
    script = f"{shell_words(*FAMILY, 'collect', 3)}; {shell_words(*FAMILY, 'daemon', 6)}"
    shell = waiting_shell(lab, accounts, script, prefix)
    tracer = follow(lab, accounts, "-p", shell.lines[0], "--children", prefix=prefix)
    stranger = runtimes.start(lab, [*prefix, *runtimes.python()])

    shell.write_line("go")
    tracer.wait()

    accounts.assert_match(3, 6)
    assert stranger.running and "stopped" not in {d["reason"] for d in tracer.records("detach")}


def test_a_command_is_followed_where_proc_is_an_outer_namespaces(lab):
    accounts = Accounts(lab)
    command = [*LAUNCHER, *FAMILY, "fork", "2,3"]

    lab.run(*accounts.options, "--", *command, prefix=["unshare", "-pf"], env=accounts.env)

    accounts.assert_match(2, 3)


def short_runs(count, seconds):
    return f"for n in $(seq {count}); do {shell_words(*FAMILY, 'live', seconds)}; done"


@pytest.mark.undisturbed
@pytest.mark.parametrize("choice", ["command", "children", "cgroup", "cgroup-cpu", "serve"])
def test_every_child_that_lives_100_ms_is_seen(lab, choice):
    accounts, script = Accounts(lab, wait=False), short_runs(20, 0.1)
    top = Cgroup(lab, "cpu" if choice == "cgroup-cpu" else UNIFIED)
    if choice == "command":
        lab.run(*accounts.options, "--", *LAUNCHER, "sh", "-c", script, env=accounts.env)
    else:
        below = Cgroup(lab, "cpu" if choice == "cgroup-cpu" else UNIFIED, top)
        shell = waiting_shell(lab, accounts, script, below.prefix)
        chosen = ["--cgroup", top.path]
        if choice == "serve":
            tracer = Server(lab, *chosen, *accounts.options).process
        else:
            tracer = follow(
                lab, accounts, *(["-p", shell.lines[0], "--children"], chosen)["cgroup" in choice]
            )
        stranger = runtimes.start(lab, runtimes.python())
        shell.write_line("go")
        shell.wait()
        tracer.wait() if choice == "children" else tracer.stop()
        assert stranger.popen.pid not in {each["pid"] for each in logs.read(accounts.log, "attach")}

    assert len(accounts.read()) == 20
    assert accounts.read().keys() <= {each["pid"] for each in logs.read(accounts.log, "summary")}


def test_usdt_sites_take_the_same_kind_of_link_as_other_probes(lab):
    """The removal of perf events, where there is a choice, would keep new processes waiting."""
    targets = [runtimes.start(lab, command) for command in (runtimes.python(), runtimes.go())]
    tracers = [lab.trace(target.popen.pid, "--no-why") for target in targets]

    by_usdt, by_symbol = (bpf.link_types(tracer.pid) for tracer in tracers)
    assert by_usdt == by_symbol and by_usdt & {"uprobe_multi", "perf"}


def test_a_trace_counts_those_that_came_and_went_untraced(lab):
    accounts, group = Accounts(lab, wait=False), Cgroup(lab, UNIFIED)
    run = shell_words(*FAMILY, "live", 0)
    shell = waiting_shell(lab, accounts, f"{run}; {run}; {run}; /bin/true; echo done; read end")
    tracer = follow(lab, accounts, "--cgroup", group.path)
    runtimes.start(lab, [*group.prefix, *runtimes.python()])
    tracer.wait_for_records("attach")

    os.kill(tracer.pid, signal.SIGSTOP)
    group.add(shell.popen.pid)
    shell.write_line("go")
    shell.wait_for_line("done")
    os.kill(tracer.pid, signal.SIGCONT)
    tracer.stop()

    assert missed(tracer.stderr) == [3, 1]


def test_those_over_the_limit_are_counted(lab):
    run = shell_words(*FAMILY, "live", 0)
    script = f"import os; os.system({f'for n in 1 2; do {run[:-1]}1; done'!r})"
    accounts = Accounts(lab, wait=False)

    tracer = lab.run("--max-targets", 1, "--", PYTHON, "-c", script, env=accounts.env)

    assert tracer.stderr.count("raise --max-targets") == missed(tracer.stderr)[0] == 2


def test_serve_counts_the_missed_and_its_lost_events_and_recovers(lab):
    accounts = Accounts(lab)
    forks = "import os\nfor _ in range(4000): os.waitpid(os.fork() or os._exit(0), 0)"
    collect = shell_words(*FAMILY, "collect")
    storm = shell_words(PYTHON, "-S", "-c", forks)
    shell = waiting_shell(lab, accounts, f"{collect} 1; read go; {storm}; echo done; {collect} 2")
    server = Server(lab, "-p", shell.lines[0], "--children", *accounts.options)
    shell.write_line("go")
    accounts.wait_for(1)

    with server.suspended():
        shell.write_line("go")
        shell.wait_for_line("done")
        wait_until(lambda: len(list(family(shell.popen.pid))) == 2, "the last child")
    shell.wait()

    counts = server.state()["missed"]
    assert counts["with_runtime"] > 1000 and counts["lost_events"] > 1000
    assert counts["with_runtime"] + counts["lost_events"] // 2 == pytest.approx(4000, abs=10)
    assert server.total("missed_processes_total", kind="with_runtime") == counts["with_runtime"]
    assert server.total("lost_process_events_total") == counts["lost_events"]
    assert f"untraced: {counts['with_runtime']} with a runtime" in server.ctl("status").stdout
    server.process.stop()
    accounts.assert_match(1, 2)


def test_the_text_has_one_summary_for_each_command_worst_first(lab):
    accounts = Accounts(lab, wait=False)
    (lab.directory / "idle").symlink_to(PYTHON)
    idle = shell_words(lab.directory / "idle", "-S", "-c", "import os; os._exit(0)")
    busy = "".join(f"{shell_words(*FAMILY, 'collect', count)}; " for count in (1, 400, 100))
    script = f"for n in $(seq 30); do {idle}; done; {busy}"

    tracer = lab.run("--summary", "--", "sh", "-c", script, env=accounts.env)

    totals = re.findall(r"^(\w+) on cpython, (\d+) processes: .* (\d+) pauses", tracer.stdout, re.M)
    assert [total[:2] for total in totals] == [("python3", "3"), ("idle", "30")]
    own = {int(pid): int(after) for pid, _, after in map(str.split, accounts.path.open())}
    assert int(totals[0][2]) == sum(own.values())
    table = tracer.stdout.partition("PID (worst first)")[2].splitlines()[1:4]
    rows = [tuple(map(int, row.split()[:2])) for row in table]
    assert rows == sorted(own.items(), key=lambda item: -item[1])
    assert tracer.stdout.count("  idle  cpython") == 8


def test_an_intervals_summary_includes_the_workers_that_have_ended(lab):
    accounts = Accounts(lab, wait=False)
    script = f"{shell_words(*FAMILY, 'collect', 5)}; {shell_words(*runtimes.python())} >&2"
    tracer = lab.gctrace("--summary", "-i", "0.1", "--", "sh", "-c", script, env=accounts.env)

    tracer.wait_for_line("python3 on cpython, 2 processes")
    tracer.write_line("exit 0")
    tracer.wait()


def test_json_keeps_a_summary_for_each_target(lab):
    accounts = Accounts(lab, wait=False)

    tracer = lab.run("--json", "--", "sh", "-c", short_runs(3, 0), env=accounts.env)

    assert {s["pid"]: pause_count(s) for s in tracer.records("summary")} == accounts.read()


def test_tracing_nothing_is_a_failure(lab):
    tracer = lab.run("--cgroup", Cgroup(lab, UNIFIED).path, "-d", "0.1", status=1)

    assert "nothing was traced" in tracer.stderr


@pytest.mark.parametrize(
    "words",
    [
        "--children",
        "--cgroup x --children",
        "--cgroup x -p 1",
        "--cgroup x -- true",
        "--cgroup x --agent",
        "-p 1 --max-targets 2",
        "--max-targets 0 -- true",
        "serve --all --children",
    ],
)
def test_bad_usage(lab, words):
    assert "--help" in lab.run(*words.split(), status=2).stderr
