"""Judges which noisy results are worth measuring again. A higher score is better."""

from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

from hypotree.evidence.samples import pooled_noise

# Until then, the leader changes too often to be worth measuring twice.
RESULTS_BEFORE_A_REPEAT = 8
_SCORES_BEFORE_TURNS = 5
_SHARE_OF_TURNS = 1 / 3


class Leniency(NamedTuple):
    """How far from the target a miss may be, and how often it is measured, to be tried again."""

    standard_errors: float
    most_scores: int


WHILE_EXPLORING = Leniency(1, 4)
BEFORE_GIVING_UP = Leniency(2, 8)


def near_miss(
    scores: Mapping[str, Sequence[float]], target: float, leniency: Leniency = WHILE_EXPLORING
) -> str | None:
    """The node most likely to have missed by bad luck. Only a repeat shows how large that is."""
    noise, freedom = pooled_noise(scores.values())
    if not freedom:
        return None
    # A few repeats tend to understate it.
    noise *= 1 + 1 / freedom
    hopes = {
        node_id: fmean(each) + leniency.standard_errors * noise / sqrt(len(each))
        for node_id, each in scores.items()
        if fmean(each) < target and len(each) < leniency.most_scores
    }
    best = max(hopes, key=hopes.__getitem__, default=None)
    return best if best and hopes[best] >= target else None


def must_wait(scores: Sequence[float], batches: int, target: float, spent: int) -> bool:
    """Whether a narrow lead, which takes many samples to confirm, has had its share for now."""
    if batches < _SCORES_BEFORE_TURNS or batches <= _SHARE_OF_TURNS * spent:
        return False
    return fmean(scores) - target < stdev(scores)
