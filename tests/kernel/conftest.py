"""The fixtures of the end-to-end tests."""

from e2e.conftest import lab

__all__ = ["lab"]


def pytest_configure(config):
    """Some helpers come from a file of tests/e2e that uses this mark."""
    config.addinivalue_line("markers", "undisturbed: runs alone")
