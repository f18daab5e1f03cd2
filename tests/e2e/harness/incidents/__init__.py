"""Real incidents, for the tests of the findings and for the benchmark's table."""

from . import heap, machine, other_runtimes, program
from .scene import Incident, Outcome, observe

__all__ = ["ALL", "NEAR_A_THRESHOLD", "Incident", "Outcome", "observe"]

ALL = [*heap.INCIDENTS, *program.INCIDENTS, *machine.INCIDENTS, *other_runtimes.INCIDENTS]
# No test can count on these, but the benchmark counts them.
NEAR_A_THRESHOLD = [*program.NEAR_A_THRESHOLD, *other_runtimes.NEAR_A_THRESHOLD]
