"""Finds the first check that is expected to lead to an explanation most cheaply.

The greedy choice, the most information for its cost, does not know that the work ends at some
confidence. So each of the leading checks is played out exactly, with greedy choices after it. That
is never worse than the greedy choice, and is done only while the tree of outcomes is small.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np

from hypotree.evidence.odds import LEAST_BITS, Option
from hypotree.evidence.posterior import Floats

_MOST_CANDIDATES = 3
# Bounds on the time: the situations that are looked at, and the numbers in all of them.
_MOST_SITUATIONS = 600
_MOST_CELLS = 2_000_000

_Seen: TypeAlias = tuple[int, ...]
"""The columns of the outcomes so far, sorted."""


class _TreeTooLarge(Exception):
    pass


class Lookahead:
    """`outcomes` has a row for each explanation, and the options' outcomes as columns, in order."""

    def __init__(
        self, chances: Floats, outcomes: Floats, options: Sequence[Option], confidence: float
    ) -> None:
        self._chances, self._outcomes, self._options = chances, outcomes, options
        self._confidence = confidence
        counts = [option.outcomes for option in options]
        self._starts = np.cumsum([0, *counts[:-1]])
        self._option_of = np.repeat(range(len(options)), counts)
        self._costs = np.array([option.cost for option in options])
        self._waits = np.array([option.last_resort for option in options])
        self._certainty = _times_log(outcomes)
        self._cost_from: dict[_Seen, float] = {}
        self._room = min(_MOST_SITUATIONS, _MOST_CELLS // outcomes.size)

    def cheapest_start(self) -> int | None:
        """The index of an option, or None if there is nothing to gain or too much to look at."""
        with suppress(_TreeTooLarge):
            if (leading := self._ranked((), self._chances)[:_MOST_CANDIDATES])[1:]:
                return min(leading, key=lambda at: round(self._cost((), self._chances, at), 9))
        return None

    def _ranked(self, seen: _Seen, chances: Floats) -> list[int]:
        if chances.max() >= self._confidence:
            return []
        parts = chances @ self._certainty - _times_log(chances @ self._outcomes)
        bits = np.add.reduceat(parts, self._starts)
        bits[[at for at in self._option_of[list(seen)] if not self._options[at].repeatable]] = 0
        helps = bits >= LEAST_BITS
        helps = helps & ~self._waits if (helps & ~self._waits).any() else helps
        order = np.argsort(-(bits / self._costs).round(12), kind="stable")
        return list(order[helps[order]].tolist())

    def _cost(self, seen: _Seen, chances: Floats, at: int) -> float:
        """Of running an option, and of all the greedy choices that are expected to follow."""
        total = self._options[at].cost
        for column in range(self._starts[at], self._starts[at] + self._options[at].outcomes):
            joint = chances * self._outcomes[:, column]
            if (chance := float(joint.sum())) > LEAST_BITS**2:
                total += chance * self._greedy_cost(tuple(sorted((*seen, column))), joint / chance)
        return total

    def _greedy_cost(self, seen: _Seen, chances: Floats) -> float:
        if seen not in self._cost_from:
            self._room -= 1
            if self._room < 0 or len(seen) > 2 * len(self._options) + 50:
                raise _TreeTooLarge
            ranked = self._ranked(seen, chances)
            self._cost_from[seen] = self._cost(seen, chances, ranked[0]) if ranked else 0.0
        return self._cost_from[seen]


def _times_log(values: Floats) -> Floats:
    products: Floats = values * np.log2(np.maximum(values, 1e-300))
    return products
