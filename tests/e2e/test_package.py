"""What `make install` and `make deb` deliver."""

import os
import re
import shutil
import subprocess

from harness import BUILD, Tracer, namespaces
from harness.environment import CHILD_ENV, ROOT, program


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
    assert "Chart.js v" in run(*gctrace, "report", "--html", "-", input=tracer.stdout)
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
    depends = run("dpkg-deb", "-f", deb, "Depends")
    assert "libncursesw6" in depends and not re.search("clang|llvm|bpftool|headers|-dev", depends)
