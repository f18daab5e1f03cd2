"""The fixtures of the end-to-end tests."""

from e2e.conftest import lab

__all__ = ["lab"]
