"""The man page, docs/usage.md and the completion against --help, which is made from the table."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from harness import GCTRACE, missing
from harness.environment import ROOT, program
from test_package import run

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
OPTION = r"(?:(-\w), )?(--[-a-z]+)"


def help_of(command):
    return run(GCTRACE, *command.split(), "--help")


def commands():
    return re.findall(r"^  gctrace ([a-z]+) ", help_of(""), re.MULTILINE)


def options_of(command):
    """The short name, long name and value of each."""
    return set(re.findall(rf"^  {OPTION}(?:=(\S+))?", help_of(command), re.MULTILINE))


def kinds():
    return help_of("translate").split("Kinds:")[1].split("\n\n")[0].split()


def test_the_help_is_plain_ascii():
    for command in ["", *commands()]:
        assert "[OPTION...]" in help_of(command) and help_of(command).isascii()


def test_the_man_page_has_each_commands_options_and_no_others():
    page = ROOT / "docs/gctrace.8"
    rendered = subprocess.run([program("man"), "--warnings", "-l", page], capture_output=True)
    assert (rendered.returncode, rendered.stderr) == (0, b"")

    source = re.sub(r"\\f.", "", page.read_text()).replace("\\-", "-")
    sections = dict(re.findall(r"^\.SS (.*)\n((?:(?!\.S[SH]).*\n)*)", source, re.MULTILINE))
    shared = sections.pop("Tracing options")
    assert set(sections) == {"gctrace", *(f"gctrace {command}" for command in commands())}
    for title, text in sections.items():
        text += shared * ("also takes the tracing options" in text)
        documented = set(re.findall(rf"^\.TP\n{OPTION}(?: (\S+))?$", text, re.MULTILINE))
        assert documented | {("-h", "--help", "")} == options_of(title.removeprefix("gctrace"))
    assert set(kinds()) <= set(re.findall(r"[-\w]+", sections["gctrace translate"]))


def test_the_usage_page_has_each_commands_options_and_no_others():
    text = (ROOT / "docs/usage.md").read_text().replace("`", "").replace("\\|", "/")
    documented = {command: {("-h", "--help", "")} for command in ["", *commands()]}
    rows = re.findall(rf"^\| {OPTION}(?: (\S+))? \| (.*?) \|", text, re.MULTILINE)
    for letter, name, value, takers in rows:
        for command in takers.split(", "):
            documented[command.removeprefix("trace")].add((letter, name, value.replace("/", "|")))

    assert documented == {command: options_of(command) for command in documented}
    assert all(f"| gctrace {command}" in text for command in commands())


def completions(line, directory="/"):
    """What bash offers for Tab after "gctrace LINE"."""
    if not BASH_COMPLETION.exists():
        missing("bash-completion")
    words = [str(GCTRACE), *line.split(" ")]
    script = f"""
        source {BASH_COMPLETION}; source {shlex.quote(str(ROOT))}/user/packaging/completion.sh
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        COMP_LINE={shlex.quote(" ".join(words))}; COMP_POINT=${{#COMP_LINE}}
        _gctrace "${{COMP_WORDS[0]}}"; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    return set(run("bash", "-c", script, cwd=directory).split())


def test_completion_offers_each_command_and_its_options():
    assert completions("") == set(commands()) >= {"list", "report"}
    assert completions("translate ") == set(kinds())
    for command in ["", *commands()]:
        offered = completions(f"{command} --".lstrip())
        assert offered == {name for _, name, _ in options_of(command)}


@pytest.mark.parametrize(
    "line, expected",
    [
        ("report g", {"gc.jsonl"}),
        ("report a --html g", {"gc.jsonl"}),
        ("-p 1 --log g", {"gc.jsonl"}),
        ("--cgroup g", {"gc.jsonl"}),
        ("-p 1 --chi", {"--children"}),
        ("-d ", set()),
        ("translate event ", set()),
        ("ctl --format ", {"json", "text"}),
        ("ctl --control x log ", {"on", "off"}),
        ("-p 1 -- lintia", {"lintian"}),
        (f"-p {os.getpid()}", {str(os.getpid())}),
    ],
    ids=lambda value: re.sub(r"\d\d+", "PID", value) if isinstance(value, str) else "",
)
def test_completion_of_values(lab, line, expected):
    (lab.directory / "gc.jsonl").touch()
    offered = completions(line, lab.directory)

    assert offered >= expected if expected else not offered
