"""What is read from arm64's instructions and from the operands of its USDT probes."""

import platform

import test_provider
from harness import BUILD


def test_code_is_decoded(lab):
    assert platform.machine() == "aarch64"
    lab.start(BUILD / "tests/kernel/arm64/decoding").wait()


def test_usdt_arguments_are_read(lab):
    test_provider.test_a_late_attach_matches_the_collectors_own_account(lab)
