"""The fixtures that every test shares. The harness package has the rest."""

import collections
import contextlib

import pytest

pytest.register_assert_rewrite("harness")

from harness import Lab, jdks  # noqa: E402


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks one case of each test as `quick`. Those that run alone have one for their file."""
    groups = collections.defaultdict(list)
    for item in items:
        marks = {mark.name for mark in item.iter_markers()}
        if marks.isdisjoint({"browser", "packaged"}):
            groups[item.path, "undisturbed" in marks or item.originalname].append(item)
    for group in groups.values():
        cases = [item for item in group if item.originalname == group[0].originalname]
        # JDKs come oldest first, and G1 is the collector that most of them default to.
        ([case for case in cases if "G1" in case.name] or cases)[-1].add_marker("quick")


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
