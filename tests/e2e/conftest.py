"""The fixtures that every test shares. The harness package has the rest."""

import contextlib

import pytest

pytest.register_assert_rewrite("harness")

from harness import Lab, jdks  # noqa: E402


@pytest.fixture
def lab():
    with Lab() as instance:
        yield instance


@pytest.fixture
def jvm(lab):
    """An idle JVM of the newest JDK with G1, which takes the commands of Driven.java."""
    return lab.jvm()


@pytest.fixture
def notes_only_jdk(lab):
    """A JDK whose libjvm has USDT notes and no symbols."""
    return jdks.with_usdt().stripped_copy(lab.directory / "stripped")


@pytest.fixture(scope="session")
def browser():
    # Selenium is installed only for the tests that are marked `browser`.
    from harness.browser import Browser

    with contextlib.closing(Browser()) as instance:
        yield instance
