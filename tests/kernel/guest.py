"""What the tests know of the guest that they run in."""

import os

import pytest

KERNEL = os.environ.get("GCTRACE_GUEST", "")
# The only guest that needs the portable BPF object.
IS_OLDEST = KERNEL == "5.10"
only_on_the_oldest = pytest.mark.skipif(not IS_OLDEST, reason="the host's tests cover it")

# Emulation is slow, so the JVM is kept small and does little compiling.
SMALL_JVM = ["-Xms64m", "-Xmn8m", "-XX:TieredStopAtLevel=1", "-XX:ParallelGCThreads=2"]
