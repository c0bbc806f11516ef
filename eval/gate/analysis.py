"""Compares two arms problem by problem, since some problems are harder for every arm."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import comb

import numpy as np

from eval.gate.thresholds import Thresholds

_RESAMPLES = 10_000


@dataclass(frozen=True)
class Comparison:
    reduction: float
    """One minus the ratio of mean experiments."""
    interval: tuple[float, float]
    """Its 95% percentile bootstrap interval, from resampling problems."""
    wins: int
    ties: int
    losses: int

    @property
    def p_value(self) -> float:
        """Of an exact two-sided sign test."""
        decided = self.wins + self.losses
        as_lopsided = sum(comb(decided, k) for k in range(min(self.wins, self.losses) + 1))
        return min(1.0, 2 * as_lopsided / (1 << decided))

    def verdict(self, thresholds: Thresholds) -> str:
        if self.wins + self.ties + self.losses < thresholds.min_problems:
            return "too few"
        is_large = self.reduction >= thresholds.min_reduction
        is_steady = self.wins > self.losses and self.p_value <= thresholds.max_p_value
        return "pass" if is_large and is_steady else "fail"


def compare(ours: Mapping[int, int], theirs: Mapping[int, int]) -> Comparison:
    """Each maps a seed to the experiments that it took."""
    pairs = np.array([(ours[seed], theirs[seed]) for seed in sorted(ours.keys() & theirs.keys())])
    totals = np.random.default_rng(0).choice(pairs, (_RESAMPLES, len(pairs))).sum(axis=1)
    low, high = np.quantile(1 - totals[:, 0] / totals[:, 1], (0.025, 0.975))
    our_counts, their_counts = pairs.T
    return Comparison(
        reduction=float(1 - our_counts.sum() / their_counts.sum()),
        interval=(float(low), float(high)),
        wins=int((our_counts < their_counts).sum()),
        ties=int((our_counts == their_counts).sum()),
        losses=int((our_counts > their_counts).sum()),
    )
