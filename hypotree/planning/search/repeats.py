"""In a noisy search, which result may be luck, and so is worth measuring again.

Scores go by combination, and higher ones are better.
"""

from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import fmean, variance
from typing import TypeAlias

Scores: TypeAlias = Mapping[str, Sequence[float]]

# Until then, the leader changes too often to be worth measuring twice.
RESULTS_BEFORE_A_REPEAT = 8
_MOST_SCORES = 4


def unconfirmed_leader(scores: Scores, least_scores: int) -> str | None:
    leader = max(scores, key=lambda each: fmean(scores[each]), default=None)
    return leader if leader and len(scores[leader]) < least_scores else None


def near_miss(scores: Scores, target: float) -> str | None:
    """One within a standard error of the target. It takes a repeat to show how large that is."""
    if not (freedom := sum(len(each) - 1 for each in scores.values())):
        return None
    squares = sum(variance(each) * (len(each) - 1) for each in scores.values() if each[1:])
    # A few repeats tend to understate it.
    noise = sqrt(squares / freedom) * (1 + 1 / freedom)
    hopes = {
        node_id: fmean(each) + noise / sqrt(len(each))
        for node_id, each in scores.items()
        if fmean(each) < target and len(each) < _MOST_SCORES
    }
    best = max(hopes, key=hopes.__getitem__, default=None)
    return best if best and hopes[best] >= target else None
