"""What `make install` and `make deb` deliver, the man page and the completion."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, GCTRACE, Tracer, missing, namespaces
from harness.environment import CHILD_ENV, ROOT, program

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
OPTION = r"(?:(-\w), )?(--[-a-z]+)"


def run(*command, **options):
    env = {k: v for k, v in CHILD_ENV.items() if k != "LD_LIBRARY_PATH" and "MAKE" not in k}
    result = subprocess.run(
        [str(word) for word in command], env=env, capture_output=True, text=True, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make(*arguments):
    build = f"BUILD={os.path.relpath(BUILD, ROOT)}"
    return run("make", "-s", "-C", ROOT, build, *arguments, umask=0o077)


def without_the_build():
    """A prefix under which the source tree, the build tools and all headers are gone."""
    folders = [path for path in (BUILD, ROOT, "/usr/include", "/usr/src") if os.path.isdir(path)]
    tools = filter(None, (shutil.which("clang"), program("bpftool")))
    return namespaces.after_mounts(
        *(["mount", "-t", "tmpfs", "gone", folder] for folder in folders),
        *(["mount", "--bind", "/dev/null", tool] for tool in tools),
    )


def assert_works(lab, jvm, prefix):
    gctrace = [*without_the_build(), prefix / "bin/gctrace"]
    tracer = lab.own(Tracer([*gctrace, "--json", "-p", jvm.pid], [jvm]))
    tracer.wait_until_attached()
    jvm.send("gc 2")
    tracer.stop()

    assert sum(pause["gc"] for pause in tracer.pauses()) == 2
    assert "function chart(" in run(*gctrace, "report", "--html", "-", input=tracer.stdout)
    assert "JVMTI_HEAP_ROOT_" in run(*gctrace, "roots", "--yes", "--json", "-p", jvm.pid)


def test_an_install_works_without_its_sources_and_uninstalls(lab, jvm):
    prefix = lab.directory / "my prefix"
    make("install", f"PREFIX={prefix}")
    (prefix / "bin/other").touch(0o644)

    assert all(path.stat().st_mode & 0o004 for path in prefix.rglob("*"))
    assert_works(lab, jvm, prefix)
    make("uninstall", f"PREFIX={prefix}")
    assert [path for path in prefix.rglob("*") if not path.is_dir() or "gctr" in path.name] == [
        prefix / "bin/other"
    ]


def test_a_program_builds_against_a_staged_install(lab):
    make("install", f"DESTDIR={lab.directory}", "PREFIX=/opt/x")
    lib = lab.directory / "opt/x/lib"
    flags = run(
        "env",
        f"PKG_CONFIG_PATH={lib}/pkgconfig",
        f"PKG_CONFIG_SYSROOT_DIR={lab.directory}",
        *"pkg-config --cflags --libs gctranslate".split(),
    )
    source = """
        #include <gctrace/probes.h>
        #include <gctrace/translate.h>
        #include <stdio.h>
        int main(void) { char s[32]; gctranslate_size(s, sizeof(s), 1536); puts(s); }
    """
    built = lab.directory / "user"
    run("cc", "-xc", "-", *flags.split(), f"-Wl,-rpath,{lib}", "-o", built, input=source)

    assert str(lab.directory) not in (lib / "pkgconfig/gctranslate.pc").read_text()
    assert run(built) == "1.50K\n"


def test_the_deb_passes_lintian_and_works(lab, jvm):
    make("deb", f"DEB_DIR={lab.directory}")
    (deb,) = lab.directory.glob("gctrace_*.deb")
    run(program("lintian"), "--allow-root", "--fail-on", "error", deb)
    run("dpkg-deb", "--extract", deb, lab.directory / "root")
    usr = lab.directory / "root/usr"

    assert_works(lab, jvm, usr)
    for library in ("libgctrace-bdwgc.so", "gctrace/libgctrace-jvmti.so"):
        assert "Provider: gctrace" in run("readelf", "--notes", usr / "lib" / library)
    assert not re.search("clang|llvm|bpftool|headers|-dev", run("dpkg-deb", "-f", deb, "Depends"))


def help_of(command):
    return run(GCTRACE, *command.split(), "--help")


def commands():
    return re.findall(r"^  gctrace ([a-z]+) ", help_of(""), re.MULTILINE)


def options_of(command):
    """The short name, long name and value of each."""
    return set(re.findall(rf"^  {OPTION}(?:=(\S+))?", help_of(command), re.MULTILINE))


def kinds():
    return help_of("translate").split("Kinds:")[1].split("\n\n")[0].split()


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
