"""The programs of tests/workloads/dotnet, on each .NET and in each form of deployment."""

import json
import shutil
import subprocess
from pathlib import Path

from .environment import WORKLOADS
from .process import Word, Words
from .runtimes import FURTHER, existing

MAJORS = (8, 9, 10)
MODES = ("workstation", "server")
BUILDS = WORKLOADS / "dotnet"
# Every test does without the diagnostics socket, as a hardened container does.
SETTINGS = ["DOTNET_EnableDiagnostics=0", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"]
# The default is the size of the CPU's last cache, with which a test might never collect.
SMALL_GEN0 = "DOTNET_GCgen0size=0x400000"


def home(major: int) -> Path:
    return existing(FURTHER / f"dotnet-{major}/lib/dotnet", f".NET {major}")


def framework(major: int) -> Path:
    """The directory of libcoreclr.so and the class library."""
    return next(home(major).glob("shared/Microsoft.NETCore.App/*"))


def in_sdk(pattern: str) -> list[Path]:
    return sorted(existing(FURTHER / "dotnet-sdk/lib/dotnet", "the .NET SDK").glob(pattern))


def environment(mode: str = "workstation", *variables: str) -> list[Word]:
    """A prefix. Later variables override earlier ones."""
    return ["env", *SETTINGS, SMALL_GEN0, f"DOTNET_gcServer={int(mode == 'server')}", *variables]


def command(
    major: int = MAJORS[-1], mode: str = "workstation", *variables: str, name: str = "Driven"
) -> list[Word]:
    assembly = existing(BUILDS / f"{name}.dll", "a build with the C# compiler")
    return [*environment(mode, *variables), home(major) / "dotnet", assembly]


def compiler(*arguments: Word) -> list[Word]:
    (csc,) = in_sdk("sdk/*/Roslyn/bincore/csc.dll")
    return ["env", *SETTINGS, home(8) / "dotnet", csc, "-nologo", *arguments]


def _run(words: Words) -> None:
    subprocess.run([str(word) for word in words], check=True)


def compile_program(source: str, path: Path, library: Words) -> Path:
    """`library` are the assemblies that it may use."""
    path.with_suffix(".cs").write_text(source)
    _run(compiler(*(f"-r:{each}" for each in library), f"-out:{path}", path.with_suffix(".cs")))
    return path


def _publish(directory: Path, major: int, host: str, *options: str) -> Path:
    """Publish.cs makes the executable with the SDK's own library, as `dotnet publish` does."""
    directory.mkdir(exist_ok=True)
    for file in framework(major).glob("*.dll"):
        (directory / file.name).symlink_to(file)
    shutil.copy(existing(BUILDS / "Driven.dll", "a build with the C# compiler"), directory)
    included = [{"name": "Microsoft.NETCore.App", "version": framework(major).name}]
    config = {"runtimeOptions": {"includedFrameworks": included}}
    (directory / "Driven.runtimeconfig.json").write_text(json.dumps(config))
    (template,) = in_sdk(f"packs/Microsoft.NETCore.App.Host.*/*/runtimes/*/native/{host}")
    _run([*command(8, name="Publish"), template, directory, *options])
    return directory / "Driven"


def self_contained(directory: Path, major: int) -> Path:
    """Driven, as an executable beside a copy of the runtime."""
    executable = _publish(directory, major, "apphost")
    for file in [*framework(major).glob("*.so"), *home(major).glob("host/fxr/*/libhostfxr.so")]:
        shutil.copy(file, directory)
    return executable


def single_file(directory: Path) -> Path:
    """Driven and .NET 8 in one executable."""
    _publish(directory, 8, "singlefilehost", "bundle")
    return directory / "bundle/Driven"
