"""docs/deploy/gctrace.service under a real systemd, installed as docs/deploy.md says.

It changes the machine, so it runs only in a guest. The tests share one service, in this order.
Linux 6.12 gets the package and the manual's drop-in. The others get the one file and the unit as
it is.
"""

import json
import os
import pwd
import re
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, Lab, elf, jdks, logs, manual, target_kinds, wait_until
from harness.capabilities import blamed, documented, with_only
from harness.environment import ROOT
from harness.jvm import Jvm, java_command
from harness.namespaces import as_user
from harness.process import status_field
from harness.serve import fetch, parse, total
from harness.tracer import histograms, sources, unavailable

GUEST = os.environ.get("GCTRACE_GUEST")
pytestmark = pytest.mark.skipif(not GUEST, reason="`make test-systemd` runs it in a guest")

IS_NEW = GUEST == "6.12"
LOGS = Path("/var/log/gctrace")
DROP_IN = Path("/etc/systemd/system/gctrace.service.d/override.conf")
MEMORY_LIMIT = 700 << 20
# Emulation is slow, so the JVM is kept small and compiles nothing.
FLAGS = ["-Xms64m", "-Xmn8m", "-Xint", "-XX:ParallelGCThreads=2"]


def shell(script, cwd=None):
    """The tests are root already."""
    command = ["sh", "-ec", f'sudo() {{ "$@"; }}\n{script}']
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def setting(name, unit="gctrace"):
    return shell(f"systemctl show --value --property {name} {unit}").strip()


class JvmService(Jvm):
    """A service of another user, with a /tmp of its own and limits, that keeps our pipes."""

    START = f"""
        systemd-run --quiet --unit app --uid nobody -p PrivateTmp=yes -p ProtectSystem=strict \
            -p CPUQuota=150% -p MemoryMax={MEMORY_LIMIT} -p StandardInput=file:/proc/$$/fd/0 \
            -p StandardOutput=append:/proc/$$/fd/1 -p StandardError=append:/proc/$$/fd/2 "$@"
        exec sleep infinity"""

    def __init__(self, jdk):
        classes = shutil.copytree(BUILD / "workloads", "/srv/app", ignore=self._not_classes)
        command = java_command(jdk, flags=[*FLAGS, "-cp", classes])
        super().__init__(jdk, "G1", ["sh", "-ec", self.START, "sh", *command])
        self.wait_for_line("ready")
        self.pid = int(setting("MainPID", "app"))

    @staticmethod
    def _not_classes(_, names):
        return [name for name in names if not name.endswith(".class")]


class Machine:
    """Its JVM lies in /home, which the unit hides, and has its symbols in a debug file."""

    def __init__(self, lab):
        symbols = lab.directory / "libjvm.debug"
        jdk = jdks.with_usdt().stripped_copy(Path("/home/app/jdk"), symbols)
        build_id = elf.build_id(jdk.libjvm)
        self.debug_file = Path(f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
        self.debug_file.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(symbols, self.debug_file)
        self.jvm = lab.own(JvmService(jdk))
        self.untouched = self.jvm.libjvm_code()
        self.others = [target_kinds.KINDS[kind](lab, as_user()) for kind in ("go", "provider")]
        self.others.append(target_kinds.cpython(lab, as_user()))
        self.install(lab.directory)

    def install(self, downloads):
        if IS_NEW:
            shell(f"dpkg-deb --extract {BUILD}/systemd/gctrace_*.deb /")
            shell(manual.example("deploy.md", "cp /usr/share/doc"))
            DROP_IN.parent.mkdir()
            DROP_IN.write_text(manual.example("deploy.md", "AmbientCapabilities"))
        else:
            shutil.copy(BUILD / "gctrace-static", downloads)
            shutil.copy(ROOT / "docs/deploy/gctrace.service", downloads)
            shell(manual.example("deploy.md", "install gctrace-static"), downloads)
        shell(manual.example("deploy.md", "useradd"))
        self.wait_until_tracing()

    def wait_until_tracing(self):
        self.pid = int(setting("MainPID"))
        wanted = {self.jvm.pid, *(target.pid for target in self.others)}

        def attached():
            assert Path(f"/proc/{self.pid}").exists(), journal()
            newest = max(LOGS.iterdir(), default=None, key=lambda file: file.stat().st_mtime_ns)
            found = {r["pid"]: r for r in logs.read(newest, "attach")} if newest else {}
            return wanted <= set(found) and is_open_in(self.pid, newest) and found

        self.attached = wait_until(attached, "the attach records")


def is_open_in(pid, file):
    return any(link.resolve() == file for link in Path(f"/proc/{pid}/fd").iterdir())


def journal():
    return shell("journalctl --sync; journalctl --unit gctrace --output cat")


def samples():
    return parse(fetch("http://127.0.0.1:9747/metrics"))


def assert_counted(target):
    before = target.counted(samples())
    own = target.provoke()
    assert own >= target_kinds.TIMES
    wait_until(lambda: target.counted(samples()) == before + own, f"{own} more of {target}")


def dumps_of(jvm):
    return [s.duration_ns for s in jvm.safepoints() if s.operation == "ThreadDump"]


@pytest.fixture(scope="module")
def machine():
    os.environ["PATH"] += ":/usr/local/bin"
    with Lab() as lab:
        yield Machine(lab)


def test_it_runs_as_its_user_with_the_documented_capabilities(machine):
    assert Path("/proc/1/comm").read_text() == "systemd\n"
    assert int(status_field(machine.pid, "Uid")[1]) == pwd.getpwnam("gctrace").pw_uid != 0
    assert status_field(machine.pid, "Seccomp") == ["2"]
    held = shell("setpriv --list-caps").split()
    mask = int(status_field(machine.pid, "CapEff")[0], 16)
    held = {name.upper() for bit, name in enumerate(held) if mask >> bit & 1}
    assert held == set(documented("Tracing, on Linux 6.10" if IS_NEW else "Tracing, on any"))
    assert shell("systemctl is-enabled gctrace") == "enabled\n"


def test_the_hardening_takes_no_feature_and_hides_no_limit(machine):
    attach = machine.attached[machine.jvm.pid]
    assert sources(attach)["pauses"] == "symbols"
    assert {"ttsp", "collections", "phases", "evacuation", "live_set"} <= set(sources(attach))
    assert "why" in sources(attach)
    # These depend on the kernel alone.
    assert set(unavailable(attach)) <= {"why.stolen", "why.kernel_stack"}
    limits = attach["limits"]
    assert (limits["cpu_quota_us"], limits["memory_bytes"]) == (150_000, MEMORY_LIMIT)
    assert "not traced" not in journal()


def test_metrics_log_and_report_equal_the_jvms_log(machine):
    jvm = machine.jvm
    jvm.send("allocate 20")
    assert_counted(target_kinds.of_jvm(jvm))
    own = {"pid": jvm.pid, "operation": "ThreadDump"}
    assert round(total(samples(), "pause_seconds_sum", **own) * 1e9) == sum(dumps_of(jvm))

    assert re.search(rf"\b{jvm.pid} .*hotspot", shell("gctrace ctl status"))
    shell("gctrace ctl log off")
    (file,) = LOGS.iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    logged = [r for r in logs.read(file, "pause") if own.items() <= r.items()]
    assert [pause["duration_ns"] for pause in logged] == dumps_of(jvm)
    report = map(json.loads, shell(f"gctrace report --json -p {jvm.pid} {LOGS}").splitlines())
    (summary,) = (record for record in report if record["type"] == "summary")
    assert histograms(summary)["ThreadDump"]["sum_ns"] == sum(dumps_of(jvm))
    shell(f"gctrace ctl log on {LOGS}/gc.jsonl 300 1000000000 10M")
    assert len(list(LOGS.iterdir())) == 2


def test_other_runtimes_are_counted_by_symbols_and_by_usdt(machine):
    for target in machine.others:
        assert sources(machine.attached[target.pid])["pauses"] == target.source
        assert_counted(target)


def refusal(lab, machine, prefix):
    return lab.run("-p", machine.others[0].pid, prefix=prefix, status=1).stderr


@pytest.mark.skipif(IS_NEW, reason="it has uprobe_multi links")
def test_an_older_kernel_does_need_sys_admin(lab, machine):
    newer = with_only([*documented("Tracing, on Linux 6.10"), "SYS_RESOURCE"])
    assert blamed(refusal(lab, machine, newer)) == {"SYS_ADMIN"}


@pytest.mark.skipif(GUEST != "5.10", reason="maps are not locked memory")
def test_the_oldest_kernel_does_need_locked_memory(lab, machine):
    names, limited = documented("Tracing, on any"), ["prlimit", f"--memlock={64 << 10}"]
    assert "locked memory" in refusal(lab, machine, [*limited, *with_only(names)])
    lab.trace(machine.others[0].pid, prefix=[*limited, *with_only([*names, "SYS_RESOURCE"])]).stop()


@pytest.mark.skipif(IS_NEW, reason="once is enough, as emulation makes each start slow")
def test_it_comes_back_after_a_kill_and_takes_a_jvm_without_symbols_by_usdt(machine):
    machine.debug_file.unlink()
    killed = machine.pid
    os.kill(killed, signal.SIGKILL)
    wait_until(lambda: int(setting("MainPID")) not in (0, killed), "the restart")
    machine.wait_until_tracing()

    assert sources(machine.attached[machine.jvm.pid])["pauses"] == "usdt"
    assert_counted(target_kinds.of_jvm(machine.jvm))


def test_a_stop_removes_the_probes_and_ends_the_log(machine):
    assert machine.jvm.libjvm_code() != machine.untouched
    shell("systemctl stop gctrace")

    assert machine.jvm.libjvm_code() == machine.untouched
    assert setting("Result") == "success" and not Path("/run/gctrace").exists()
    ends = [r for file in LOGS.iterdir() for r in logs.read(file, "summary") if r.get("final")]
    assert machine.jvm.pid in {summary["pid"] for summary in ends}
    machine.jvm.send("dump")
