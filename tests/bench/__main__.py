"""Runs the benchmarks named on the command line, or all of them."""

import importlib
import os
import platform
import sys
import unittest
from pathlib import Path

from harness import Lab


def main(wanted: list[str]) -> int:
    files = sorted(Path(__file__).parent.glob("bench_*.py"))
    known = [file.stem.removeprefix("bench_") for file in files]
    if unknown := set(wanted) - set(known):
        print(f"no benchmark {', '.join(unknown)}; there are {', '.join(known)}", file=sys.stderr)
        return 2

    print(
        f"Linux {platform.release()} on {platform.machine()}, {os.cpu_count()} CPUs, "
        f"load {os.getloadavg()[0]:.1f}. Figures are medians, with the quartiles in brackets."
    )
    for name in wanted or known:
        module = importlib.import_module(f"{__package__}.bench_{name}")
        title = (module.__doc__ or "").partition("\n")[0]
        print(f"\n== {name}: {title}", flush=True)
        try:
            with Lab() as lab:
                module.run(lab)
        except unittest.SkipTest as reason:
            print(f"skipped: {reason}")
    return 0


sys.exit(main(sys.argv[1:]))
