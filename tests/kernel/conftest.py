"""The fixtures of the end-to-end tests, and what holds after every test in a guest."""

import subprocess
from pathlib import Path

import pytest
from e2e.conftest import lab

__all__ = ["lab"]

TAINT_WARN = 1 << 9


def pytest_configure(config):
    """Some helpers come from a file of tests/e2e that uses this mark."""
    config.addinivalue_line("markers", "undisturbed: runs alone")


@pytest.fixture(autouse=True)
def the_kernel_logs_no_warning():
    """A server with panic_on_warn would go down."""
    yield
    tainted = int(Path("/proc/sys/kernel/tainted").read_text())
    assert not tainted & TAINT_WARN, subprocess.check_output(["dmesg"], text=True)
