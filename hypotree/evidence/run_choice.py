"""Chooses the run that is expected to tell most about the cause of a flaky failure."""

from collections.abc import Collection
from dataclasses import dataclass
from math import log

import numpy as np

from hypotree.evidence.cause_odds import CauseOdds, Floats, Rows
from hypotree.evidence.span import Point, Tally
from hypotree.evidence.threads import one_thread

_MOST_RUNS_AT_ONCE = 1000
# Passes of a rare failure say little one by one, so a step asks for enough runs to have about this
# chance of a failure. That makes the number of steps the same at any rate.
_FAILURES_A_STEP = 0.35
_KEPT_PROBABILITY = 0.9999
# A run is useless if it tells less than this, times the failure rate and the remaining doubt.
_USELESS = 1e-4


@dataclass(frozen=True)
class RunChoice:
    """Run `point` up to `runs` times, and stop at a failure."""

    point: Point
    runs: int
    runs_to_expect: int | None
    """A rough guess at all the runs still needed. There is none until something has failed."""


def is_found(odds: CauseOdds, confidence: float) -> bool:
    """Whether the likeliest cause is likely enough, and has failed with nothing else changed."""
    [(cause, probability)] = odds.likeliest(1)
    return probability >= confidence and odds.tallies.get(cause, Tally()).failures > 0


@one_thread()
def choose_run(
    odds: CauseOdds, confidence: float, avoid: Collection[Point] = ()
) -> RunChoice | None:
    """The next run, or None if no point that may be run would help.

    The bad configuration is run until something fails, which shows how rare failures are. A cause
    that is likely enough is run alone until it fails: the odds assume one cause, and where two
    share a member, they would name that member alone.
    """
    [(cause, probability)] = odds.likeliest(1)
    bad, rate = tuple(odds.steps.lengths.tolist()), float(odds.probabilities @ odds.rates_with)
    runs = min(_MOST_RUNS_AT_ONCE, max(1, int(_FAILURES_A_STEP / rate)))
    if not any(tally.failures for tally in odds.tallies.values()):
        return None if bad in avoid else RunChoice(bad, runs, None)
    if probability >= confidence:
        return None if cause in avoid else RunChoice(cause, runs, round(1 / rate))
    climber = _Climber(odds, avoid)
    tops = [climber.climb(start) for start in dict.fromkeys([cause, bad])]
    point, information = max(tops, key=lambda top: round(top[1], 12))
    if information < _USELESS * rate * (1 - probability):
        return None
    return RunChoice(point, runs, _runs_to_expect(odds, confidence))


def _runs_to_expect(odds: CauseOdds, confidence: float) -> int:
    """The information that is still needed, divided by what one evenly split run would give."""
    shares = odds.probabilities[odds.probabilities > 0]
    left = float(-shares @ np.log(shares)) + log(min(confidence, 0.9999) / shares[0])
    rates = np.array([odds.rates_with, odds.rates_without])
    told = _entropy(rates.mean(axis=0)) - _entropy(rates).mean(axis=0)
    has_cause = odds.causes[:, 0] < odds.steps.padding
    typical = np.average(told[has_cause], weights=odds.probabilities[has_cause] + 1e-300)
    return max(1, round(left / typical))


class _Climber:
    """Improves a point by changing one answer at a time, until no change would tell more.

    What a run tells is the entropy of its outcome, less what would be left if the cause were
    known. Both are sums over the causes that are present, so all changes are scored at once.
    """

    def __init__(self, odds: CauseOdds, avoid: Collection[Point]) -> None:
        self._steps = steps = odds.steps
        kept = slice(int(np.searchsorted(odds.probabilities.cumsum(), _KEPT_PROBABILITY)) + 1)
        self._causes = odds.causes[kept]
        shares = odds.probabilities[kept] / odds.probabilities[kept].sum()
        present, absent = (
            shares * np.array([rates[kept], _entropy(rates[kept])])
            for rates in (odds.rates_with, odds.rates_without)
        )
        self._with_none, self._gains = absent.sum(axis=1), present - absent
        self._avoid = np.array(list(avoid), np.intp).reshape(len(avoid), len(steps.lengths))
        # A change sets one question to one level, from 0 to its length.
        self._question = np.repeat(np.arange(len(steps.lengths)), steps.lengths + 1)
        self._first_change = steps.first + np.arange(len(steps.lengths))
        self._level = np.arange(len(self._question)) - self._first_change[self._question]

    def climb(self, start: Point) -> tuple[Point, float]:
        point, information = np.array(start), -1.0
        while (scores := self._scores(point)).max() > information + 1e-12:
            best = int(scores.round(13).argmax())
            point[self._question[best]], information = self._level[best], float(scores[best])
        return tuple(point.tolist()), information

    def _scores(self, point: Rows) -> Floats:
        """The information of each change to the point, those that change nothing included."""
        steps = self._steps
        lacking = ~steps.taken_by(point[None])[:, 0][self._causes]
        missing = lacking.sum(axis=1)
        # A cause hinges on a step if all its other steps are taken.
        rows, columns = np.nonzero(lacking == missing[:, None])
        hinges = self._causes[rows, columns] + 1
        sums = np.array(
            [np.bincount(hinges, gains[rows], steps.padding + 2).cumsum() for gains in self._gains]
        )
        first = steps.first[self._question]
        moved = sums[:, first + self._level] - sums[:, first + point[self._question]]
        failing, noise = moved + (self._with_none + self._gains @ (missing == 0))[:, None]
        scores: Floats = _entropy(failing) - noise
        differs = self._avoid != point
        near, questions = np.nonzero(differs == differs.sum(axis=1)[:, None])
        scores[self._first_change[questions] + self._avoid[near, questions]] = -np.inf
        return scores


def _entropy(chances: Floats) -> Floats:
    p = chances.clip(1e-12, 1 - 1e-12)
    entropies: Floats = -p * np.log(p) - (1 - p) * np.log1p(-p)
    return entropies
