"""Which builds of .NET are traced and which are refused, and that none of them is harmed."""

import os
import re
import signal
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import bpf, dotnet, runtimes, wait_until
from harness.environment import program as find_program
from harness.process import code_in_memory
from harness.tracer import sources, unavailable

LIBRARY = "libcoreclr.so"
KILLS = 100
AT_ONCE = 6
ECHO = """class Echo {
    static void Main() {
        for (string line = "ready"; line != null; line = System.Console.ReadLine()) {
            System.GC.Collect();
            System.Console.WriteLine(line);
        }
    }
}"""


def start_altered(lab, major, change, name="app"):
    """`change` alters the bytes of its libcoreclr.so."""
    executable = dotnet.self_contained(lab.directory / name, major)
    library = executable.with_name(LIBRARY)
    library.write_bytes(change(library.read_bytes()))
    return runtimes.start(lab, [*dotnet.environment(), executable])


def probed_addresses(lab, program, path_part, as_offsets=False):
    """As the file has them, and told by the breakpoints that appear in the process."""
    pid = program.popen.pid
    original = code_in_memory(pid, path_part)
    tracer = lab.trace(pid)
    changed = code_in_memory(pid, path_part)
    tracer.stop()
    maps = Path(f"/proc/{pid}/maps").read_text().splitlines()
    own = [line.split() for line in maps if path_part in line]
    starts = {words[1]: int(words[0].split("-")[0], 16) for words in reversed(own)}
    offset = next(int(words[2], 16) for words in own if words[1] == "r-xp")
    code_at = offset if as_offsets else starts["r-xp"] - min(starts.values())
    return [code_at + i for i, pair in enumerate(zip(original, changed)) if pair[0] != pair[1]]


def assert_is_refused(lab, program, reason):
    pid = program.popen.pid
    for command in (["-p", pid], ["info", "-p", pid]):
        assert reason in lab.run(*command, status=1).stderr
    assert "[uprobes]" not in Path(f"/proc/{pid}/maps").read_text()


def assert_still_echoes(program):
    program.write_line("alive")
    program.wait_for_line("alive")


@pytest.mark.parametrize("mode", dotnet.MODES)
@pytest.mark.parametrize("form", ["directory", "single-file"])
def test_a_self_contained_program_is_traced(lab, form, mode):
    place = lab.directory / "app"
    path = dotnet.self_contained(place, 10) if form == "directory" else dotnet.single_file(place)
    program = runtimes.start(lab, [*dotnet.environment(mode), path])
    before = program.account
    is_in_library = LIBRARY in Path(f"/proc/{program.popen.pid}/maps").read_text()
    tracer = runtimes.trace_through(lab, program, "churn 50", "collect 2")

    attach, collections = tracer.attach(), tracer.records("collection")
    assert is_in_library == (form == "directory")
    assert (attach["command"], attach["version"]) == ("Driven", before["version"])
    assert attach["collector"] == mode and set(unavailable(attach)) == {"stalls"}
    assert len(collections) == program.account["count"] - before["count"] > 2
    assert all("heap_after" in collection for collection in collections)
    assert all("ttsp_ns" in pause for pause in tracer.pauses() if pause["gc"])


@pytest.mark.parametrize("major", dotnet.MAJORS)
def test_every_probe_is_at_the_entry_of_a_function(lab, major):
    program = runtimes.start(lab, dotnet.command(major))
    addresses = probed_addresses(lab, program, LIBRARY)

    command = ["readelf", "--debug-dump=frames", dotnet.framework(major) / LIBRARY]
    frames = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    entries = {int(address, 16) for address in re.findall(r" FDE .* pc=(\w+)\.\.", frames)}
    assert len(addresses) == 3 and set(addresses) <= entries


def without_entry(library, address):
    """Moves a function's entry in the unwind table by one byte."""
    headers = subprocess.run(["readelf", "-SW", library], capture_output=True, text=True).stdout
    table = re.search(r"\.eh_frame_hdr +\w+ +(\w+) (\w+) (\w+)", headers).groups()
    table_at, offset, size = (int(number, 16) for number in table)
    old, new = (struct.pack("<i", address - table_at + step) for step in (0, 1))

    def change(data):
        at = data.index(old, offset, offset + size)
        return data[:at] + new + data[at + len(new):]

    return change


def test_an_address_that_is_not_certainly_an_entry_gets_no_probe(lab):
    addresses = probed_addresses(lab, runtimes.start(lab, dotnet.command(8)), LIBRARY)
    outcomes = []
    for address in addresses:
        change = without_entry(dotnet.framework(8) / LIBRARY, address)
        program = start_altered(lab, 8, change=change, name=str(address))
        info = lab.run("info", "--json", "-p", program.popen.pid, status=None)
        if info.popen.returncode:
            assert_is_refused(lab, program, "are not those of any build of .NET 8")
            outcomes.append("pauses")
            continue
        assert set(probed_addresses(lab, program, LIBRARY)) == set(addresses) - {address}
        tracer = runtimes.trace_through(lab, program, "suspend 1", "gen1 3")
        (lacking,) = {"ttsp", "collections"} - set(sources(tracer.attach()))
        assert "does not show where" in unavailable(tracer.attach())[lacking]
        pauses = [pause for pause in tracer.pauses() if pause["gc"]]
        assert [pause["operation"] for pause in pauses] == ["GC gen1"] * 3
        assert all(("ttsp_ns" in pause) == (lacking != "ttsp") for pause in pauses)
        assert len(tracer.records("collection")) == (0 if lacking == "collections" else 3)
        outcomes.append(lacking)
    assert sorted(outcomes) == ["collections", "pauses", "ttsp"]


@pytest.mark.parametrize(
    "major, old, new, reason",
    [
        (10, b"Version 10.", b"Version 11.", "it runs .NET 11.0."),
        (10, b"Version 10.", b"Release 10.", "does not say which version"),
        (9, b"Version 9.", b"Version 8.", "are not those of any build of .NET 8"),
    ],
)
def test_a_build_that_does_not_match_is_refused_and_unharmed(lab, major, old, new, reason):
    program = start_altered(
        lab, major, change=lambda data: data.replace(b"@(#)" + old, b"@(#)" + new)
    )
    assert_is_refused(lab, program, reason)
    assert program.send("collect 1")["counts"][2] == 1


def test_a_standalone_gc_is_refused_and_unharmed(lab):
    program = runtimes.start(lab, dotnet.command(10, "workstation", "DOTNET_GCName=libclrgc.so"))
    assert_is_refused(lab, program, "libclrgc.so is a standalone GC")
    assert program.send("collect 1")["counts"][2] == 1


def test_dotnet_6_and_mono_are_refused_and_unharmed(lab):
    mono = find_program("mono")
    library = [Path("/usr/lib/mono/4.5/mscorlib.dll")]
    echo = dotnet.compile_program(ECHO, lab.directory / "Echo.exe", library)
    config = ["exec", "--runtimeconfig", dotnet.BUILDS / "Driven.runtimeconfig.json"]
    for command, reason in [
        ([*dotnet.environment(), dotnet.home(6) / "dotnet", *config], "it runs .NET 6.0."),
        ([mono], "is Mono"),
    ]:
        program = lab.start(*command, echo)
        program.wait_for_line("ready")
        assert_is_refused(lab, program, reason)
        assert_still_echoes(program)


def test_a_program_with_the_section_of_nativeaot_is_refused_and_unharmed(lab):
    """Its compiler is not in the SDK, so `cat` stands in, with the section of compiled C#."""
    path = lab.directory / "native"
    section = ["--add-section", f"__managedcode={__file__}"]
    subprocess.run(["objcopy", *section, find_program("cat"), path], check=True)
    program = lab.start(path)
    program.write_line("ready")
    program.wait_for_line("ready")
    assert_is_refused(lab, program, "native was compiled with NativeAOT")
    assert_still_echoes(program)


def attach_and_kill(lab, pids, cycle):
    """Every fifth is killed while it places its probes, and the rest once those have fired."""
    tracer = lab.gctrace("--json", "--no-why" if cycle % 2 else "--phases", "-p", pids)
    if cycle % 5 == 0:
        tracer.wait_for(lambda: bpf.link_types(tracer.popen.pid), "its first probe")
    else:
        tracer.wait_for(lambda: len({c["pid"] for c in tracer.records("collection")}) == 2, "both")
    os.kill(tracer.popen.pid, signal.SIGKILL)
    tracer.wait(-signal.SIGKILL)


def test_busy_programs_never_notice_100_attaches_and_kills(lab):
    """Their workers allocate, and end the program if what it keeps has been damaged."""
    commands = [dotnet.command(8, "workstation"), dotnet.command(10, "server")]
    programs = [runtimes.start(lab, command) for command in commands]
    pids = [program.popen.pid for program in programs]
    originals = [code_in_memory(pid, LIBRARY) for pid in pids]
    counts = [program.send("keep 6", "workers 2")["count"] for program in programs]

    with ThreadPoolExecutor(AT_ONCE) as pool:
        chosen = " ".join(map(str, pids))
        list(pool.map(lambda cycle: attach_and_kill(lab, chosen, cycle), range(KILLS)))

    for program, original, count in zip(programs, originals, counts):
        wait_until(lambda: code_in_memory(program.popen.pid, LIBRARY) == original, "no breakpoints")
        assert program.send("collect 1")["count"] > count + KILLS // AT_ONCE
        program.exit()
        assert not program.stderr
