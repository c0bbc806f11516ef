"""The arithmetic of comparing a change with the best, when measurements are noisy and drift.

The samples of one call are one round, as they share the state of the machine. Only rounds that
were taken close together are compared. `rules/improving.lp` draws the verdict from these numbers.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from math import inf, sqrt
from statistics import fmean
from typing import NamedTuple

from hypotree.evidence.samples import student_quantile

# How sure a gain must be. A change is looked at several times, so this is more than 95%.
_CONFIDENCE = 0.99
_MOST_ROUNDS = 8
# Rounds that lie further apart than this may differ by drift.
_NEAR = 5
_MOST_REPEATS = 24
# In standard errors: the gain that earns another round, and how much that grows with each.
_PROMISING = 0.1
_GROWTH = 0.2
# A loss of this many standard errors is not put down to drift.
_BEYOND_DRIFT = 5


class Round(NamedTuple):
    node_id: str
    score: float
    """The mean of its samples. Higher is better."""
    error: float
    """The standard error of that mean, as far as its own samples show it."""


class Look(NamedTuple):
    """A change's gain on another node, by the rounds up to some point."""

    gain: float
    least: float | None
    """The gain that is left after allowing for noise. None until both were measured in turn."""
    floor: float
    """A smaller gain is not worth another round."""
    is_last: bool


class Rounds:
    """All the rounds of one goal, oldest first."""

    def __init__(self, rounds: Sequence[Round]) -> None:
        self._rounds = rounds
        self._times: dict[str, list[int]] = defaultdict(list)
        self._repeats: list[tuple[int, float]] = []
        for time, (node_id, score, _) in enumerate(rounds):
            if (earlier := self._times[node_id]) and time - earlier[-1] <= 2 * _NEAR:
                self._repeats.append((time, (score - rounds[earlier[-1]].score) ** 2 / 2))
            earlier.append(time)

    def follows(self, other: str, change: str) -> bool:
        """Whether `other` was measured after the change first was."""
        own, others = self._times[change], self._times[other]
        return bool(own and others) and others[-1] > own[0]

    def looks(self, change: str, other: str, needed: float, kept_from: int | None) -> list[Look]:
        """One after the change's last round, and another if `other` was measured after that.

        From the round `kept_from` on, the change was the best that others were compared with.
        """
        own, others = self._times[change], self._times[other]
        if kept_from is not None:
            resumed = next((time for time in others if time >= kept_from), inf)
            own = [time for time in own if time < kept_from or time > resumed]
        if not (own and others):
            return []
        ends = [own[-1], *others[bisect_right(others, own[-1]) :][:1]]
        found = (self._look(own, [t for t in others if t <= end], end, needed) for end in ends)
        return [look for look in found if look]

    def is_due(self, change: str, other: str) -> bool:
        """Whether `other` was measured last, so that it is the change's turn."""
        return self._times[other][-1:] > self._times[change][-1:]

    def margin(self, node_id: str) -> float | None:
        """How much worse than its mean a node may really be. None while the noise is unknown."""
        own = self._times[node_id]
        noise, freedom = self.noise(own[-1]) if own[1:] else (0, 0)
        return student_quantile(_CONFIDENCE, freedom) * noise / sqrt(len(own)) if freedom else None

    def _look(self, own: list[int], others: list[int], end: int, needed: float) -> Look | None:
        if not others:
            return None
        near = [time for time in others if any(abs(time - each) <= _NEAR for each in own)]
        beside = sorted({*near, *others[-1:]})
        scores = ([self._rounds[time].score for time in times] for times in (own, beside))
        gain = fmean(next(scores)) - fmean(next(scores))
        noise, freedom = self.noise(end)
        noise = max(noise, fmean(self._rounds[time].error for time in own + beside))
        error = noise * sqrt(1 / len(own) + 1 / len(beside))
        is_in_turn = freedom and any(own[0] < time < own[-1] for time in beside)
        least = gain - student_quantile(_CONFIDENCE, freedom) * error if is_in_turn else None
        if not near and others[-1] < own[-1]:
            floor = -_BEYOND_DRIFT * error if freedom else -inf
        else:
            promising = (_PROMISING + _GROWTH * (len(own) - 1)) * error
            floor = max(promising, needed - 2 * error) if freedom else 0.0
        return Look(gain, least, floor, len(own) >= _MOST_ROUNDS and least is not None)

    def noise(self, until: int) -> tuple[float, int]:
        """The standard deviation of a round, from the latest repeats, and how many those are.

        Later rounds play no part, so a verdict does not change when other nodes are measured.
        """
        count = bisect_left(self._repeats, (until + 1, -inf))
        latest = [square for _, square in self._repeats[max(count - _MOST_REPEATS, 0) : count]]
        return sqrt(fmean(latest)) if latest else 0.0, len(latest)
