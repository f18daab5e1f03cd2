"""How figures are taken and shown.

A shared machine drifts by more than the effects measured here. So the contenders take turns on
the same target in short windows, each round in a new order. Differences are taken within a round,
or over all rounds where one round is too noisy. Goals are ratios within a run.
"""

import dataclasses
import random
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

C = TypeVar("C")
W = TypeVar("W")


def alternate(contenders: Sequence[C], measure: Callable[[C], W], rounds: int) -> dict[C, list[W]]:
    """Measures one window per contender per round. Each list is in the order of the rounds."""
    windows: dict[C, list[W]] = {contender: [] for contender in contenders}
    shuffler = random.Random(0)
    for _ in range(rounds):
        for contender in shuffler.sample(contenders, len(contenders)):
            windows[contender].append(measure(contender))
    return windows


@dataclasses.dataclass(frozen=True)
class Spread:
    """A median and its quartiles. A format such as ".1f" applies to all three."""

    low: float
    median: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.median:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def spread(values: Iterable[float]) -> Spread:
    return Spread(*statistics.quantiles(values, n=4, method="inclusive"))


def added(values: Iterable[float], baseline: Iterable[float]) -> Spread:
    """What a contender adds to the baseline of the same round."""
    return spread(value - base for value, base in zip(values, baseline, strict=True))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = [headings, *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *figures in table:
        print(name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), sep="   ")


def print_goal(what: str, value: float, at_most: float) -> None:
    """A miss is reported and not an error, since a busy machine can cause one."""
    verdict = "met" if value <= at_most else "MISSED"
    print(f"{verdict}: {what} is {value:.2f}; the goal is at most {at_most:g}")
