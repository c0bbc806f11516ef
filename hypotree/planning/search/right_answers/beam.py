"""The posterior over right answers and responses, as a weighted beam of distinct states.

A state commits to a question's right answer only once a scored combination has used it, so
the beam grows with the results and not with the number of combinations.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.right_answers.responses import Responses, features, observe
from hypotree.planning.search.space import Floats, Ints

UNDECIDED = -1
_BRANCHES_A_STATE = 5
# The likelihood of a score that a state cannot explain. It keeps the least bad states alive.
_OUTLIER = 1e-5


@dataclass(frozen=True)
class Beam:
    weight: Floats
    right: Ints
    response: Ints
    mean: Floats
    covariance: Floats
    outliers: Ints
    unused: Floats
    """The prior of the answers that no scored combination has used."""

    @classmethod
    def start(cls, responses: Responses, prior: Floats) -> "Beam":
        count = len(responses.chance)
        return cls(
            responses.chance,
            np.full((count, len(prior)), UNDECIDED),
            np.arange(count),
            responses.mean,
            responses.covariance,
            np.zeros(count, dtype=np.intp),
            prior,
        )

    def after(
        self,
        rng: Generator,
        responses: Responses,
        row: Ints,
        score: float,
        breaks: Floats,
        width: int,
    ) -> "Beam":
        """Update the beam with one combination's score.

        `breaks` is the chance that each of the row's answers, if wrong, would have scored 0.
        """
        parent, bits, weight = self._branch(rng, row, breaks, width * _BRANCHES_A_STATE)
        response = self.response[parent]
        seen = features(responses.masks[response], bits)
        expected = np.einsum("ni,ni->n", seen, self.mean[parent])
        spread = np.einsum("ni,ni->n", np.einsum("nij,nj->ni", self.covariance[parent], seen), seen)
        spread = spread.clip(0) + responses.noise[response]
        likelihood = np.exp(-0.5 * (score - expected) ** 2 / spread) / np.sqrt(2 * np.pi * spread)
        likelihood[responses.misses_fail[response]] = 0
        weight = weight * (likelihood + _OUTLIER)

        kept, weight = _thin(rng, weight / weight.sum(), width)
        parent, response, is_outlier = (
            parent[kept],
            response[kept],
            likelihood[kept] < 10 * _OUTLIER,
        )
        noise = np.where(is_outlier, 1, responses.noise[response])
        belief = observe(self.mean[parent], self.covariance[parent], seen[kept], score, noise)
        questions = np.arange(len(row))
        right = np.where(bits[kept, None] >> questions & 1, row, self.right[parent])
        unused = self.unused.copy()
        unused[questions, row] = 0
        return Beam(weight, right, response, *belief, self.outliers[parent] + is_outlier, unused)

    def _branch(
        self, rng: Generator, row: Ints, breaks: Floats, most: int
    ) -> tuple[Ints, Ints, Floats]:
        """Split each state on whether each newly used answer is right."""
        questions = np.arange(len(row))
        parent, weight = np.arange(len(self.weight)), self.weight
        bits = ((self.right == row) << questions).sum(axis=1)
        for q in np.flatnonzero(self.unused[questions, row]):
            chance = self.unused[q, row[q]] / self.unused[q].sum()
            free = self.right[parent, q] == UNDECIDED
            if_wrong = weight * np.where(free, 1 - chance, 1) * (1 - breaks[q])
            kept, weight = _thin(rng, np.concatenate([if_wrong, weight[free] * chance]), most)
            bits = np.concatenate([bits, bits[free] | 1 << q])[kept]
            parent = np.concatenate([parent, parent[free]])[kept]
        return parent, bits, weight


def _thin(rng: Generator, weight: Floats, most: int) -> tuple[Ints, Floats]:
    """Fearnhead and Clifford's resampling: keep the heavy, sample the light, and copy none."""
    alive = np.flatnonzero(weight)
    if len(alive) <= most:
        return alive, weight[alive]
    cut = weight.sum() / most
    for _ in range(8):
        heavy = weight >= cut
        lower = weight[~heavy].sum() / max(most - heavy.sum(), 1)
        if not 0 < lower < 0.98 * cut:
            break
        cut = lower
    ticks = np.floor(np.cumsum(np.minimum(weight / cut, 1)) + rng.random())
    kept = np.flatnonzero(np.diff(ticks, prepend=0))
    return kept, np.maximum(weight[kept], cut)
