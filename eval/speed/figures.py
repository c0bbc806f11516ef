"""Measured quantities, how long to measure them, and whether they keep to their limits."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from time import perf_counter
from typing import Literal

from eval.speed.engines import Session, TimedOut

_QUICK_SHRINKAGE = 50
_FEWEST_NODES = 25


@dataclass(frozen=True)
class Figure:
    """With `cut_short`, the true value is larger."""

    value: float
    unit: Literal["s", "MB", "KB"] = "s"
    cut_short: bool = False

    def __str__(self) -> str:
        if self.cut_short:
            return f"> {self.value:g} {self.unit}"
        if self.unit != "s":
            return f"{self.value:.1f} {self.unit}"
        return f"{self.value:.2f} s" if self.value >= 1 else f"{1000 * self.value:.1f} ms"


@dataclass(frozen=True)
class Row:
    """`limit` bounds `figure` ÷ `reference`. A figure is missing if it was not measured."""

    work: str
    limit: float
    figure: Figure | None
    reference: Figure | None = None

    @property
    def ratio(self) -> float | None:
        if not (self.figure and self.reference and self.reference.value) or self.figure.cut_short:
            return None
        return self.figure.value / self.reference.value

    @property
    def holds(self) -> bool | None:
        """None if the figures cannot tell."""
        if self.figure is None or self.figure.cut_short:
            return False
        if self.reference is None or (ratio := self.ratio) is None:
            return None
        if ratio <= self.limit:
            return True
        return None if self.reference.cut_short else False


@dataclass(frozen=True)
class Effort:
    """A quick run shows that the benchmarks work. Its figures say little."""

    quick: bool = False

    def nodes(self, full: int) -> int:
        return max(_FEWEST_NODES, full // _QUICK_SHRINKAGE) if self.quick else full

    def repetitions(self, full: int) -> int:
        return 1 if self.quick else full


def time_once(action: Callable[[], object]) -> Figure:
    started = perf_counter()
    try:
        action()
    except TimedOut as timeout:
        return Figure(timeout.seconds, cut_short=True)
    return Figure(perf_counter() - started)


def time_median(action: Callable[[], object], repetitions: int) -> Figure:
    """After one more run, to warm up."""
    seconds = []
    for _ in range(1 + repetitions):
        if (figure := time_once(action)).cut_short:
            return figure
        seconds.append(figure.value)
    return Figure(median(seconds[1:]))


def cpu_mean(server: Session, action: Callable[[], object], repetitions: int) -> Figure:
    """The server's processor time, after one more run. Other work disturbs it little."""
    action()
    before = server.cpu_seconds()
    for _ in range(repetitions):
        action()
    return Figure((server.cpu_seconds() - before) / repetitions)
