"""What ARCH=arm64 builds. tests/kernel runs it on an arm64 kernel."""

import json
import re

import pytest
from harness import BUILD
from harness.containers import IMAGE, unpack_layout
from harness.environment import program
from harness.saved_logs import SCHEMA_1, report
from harness.static import STATIC, assert_is_one_file
from test_package import make, run

pytestmark = pytest.mark.packaged

ARM64 = BUILD / "arm64"


def cpu_of(path):
    return re.search(r"Machine: +(.*)", run("readelf", "--file-header", path))[1]


def assert_reports_alike(*gctrace):
    assert run(*gctrace, "report", "--json", SCHEMA_1) == report("--json", SCHEMA_1)[0]


def test_the_static_file_runs_on_arm64():
    assert_is_one_file(ARM64 / STATIC.name)
    assert_reports_alike(program("qemu-aarch64"), ARM64 / STATIC.name)
    agent = ARM64 / "user/packaging/static/agent.so"
    assert cpu_of(agent) == "AArch64" and agent.read_bytes() in (ARM64 / STATIC.name).read_bytes()


def test_the_image_says_that_it_is_for_arm64(lab):
    layout, bundle = lab.directory / "layout", lab.directory / "bundle"
    run(program("umoci"), "unpack", "--image", unpack_layout(ARM64 / IMAGE.name, layout), bundle)

    annotations = json.loads((bundle / "config.json").read_text())["annotations"]
    assert annotations["org.opencontainers.image.architecture"] == "arm64"
    assert cpu_of(bundle / "rootfs/usr/bin/gctrace") == "AArch64"


def test_the_deb_is_for_arm64_and_depends_on_what_the_native_one_does(lab):
    make("deb", f"DEB_DIR={lab.directory}")
    (native,), (deb,) = lab.directory.glob("*.deb"), ARM64.glob("gctrace_*_arm64.deb")

    def names(package, field):
        return set(re.findall(r"(\S+) \(>?= [^)]+\)", run("dpkg-deb", "--field", package, field)))

    assert run("dpkg-deb", "--field", deb, "Architecture") == "arm64\n"
    assert names(deb, "Depends") == names(native, "Depends") >= {"libc6", "libelf1"}
    assert names(deb, "Built-Using") == names(native, "Built-Using") >= {"libbpf", "capstone"}
    usr = lab.directory / "root/usr"
    run("dpkg-deb", "--extract", deb, usr.parent)
    programs = [usr / "bin/gctrace", *usr.glob("lib/**/*.so*")]
    assert [cpu_of(path) for path in programs] == ["AArch64"] * 5
    emulator = [program("qemu-aarch64"), "-L", ARM64 / "sysroot"]
    assert_reports_alike(*emulator, programs[0])
