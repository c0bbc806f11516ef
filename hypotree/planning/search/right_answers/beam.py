"""The posterior over right answers and responses, as a weighted beam of distinct states.

A state commits to a question's right answer only once a scored combination has used it, so
the beam grows with the results and not with the number of combinations.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.right_answers.responses import Responses, observe
from hypotree.planning.search.space import Floats, Ints

UNDECIDED = -1
_BRANCHES_A_STATE = 4
_FAIRNESS = 0.6
"""How far unlikely kinds of response are spared in thinning, since a later score may prove one."""


@dataclass(frozen=True)
class Beam:
    weight: Floats
    right: Ints
    response: Ints
    mean: Floats
    covariance: Floats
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
        kind = responses.kind[self.response]
        parent, bits, weight = self._branch(rng, kind, row, breaks, width * _BRANCHES_A_STATE)
        response = self.response[parent]
        seen = responses.earned(response, bits.astype(responses.masks.dtype)[:, None])[..., 0]
        mean, covariance = self.mean.take(parent, axis=0), self.covariance.take(parent, axis=0)
        noise = responses.noise[response]
        spread = np.einsum("ni,ni->n", np.einsum("nij,nj->ni", covariance, seen), seen)
        spread = spread.clip(1e-9) + noise
        surprise = (score - np.einsum("ni,ni->n", seen, mean)) ** 2 / spread
        likelihood = np.exp(-0.5 * surprise.clip(max=100)) / np.sqrt(spread) * (noise > 0)
        # Had its answers all been right, it would have passed.
        likelihood[bits == 2 ** len(row) - 1] *= 1e-4
        weight = weight * likelihood

        kept, weight = _thin(rng, weight / weight.sum(), kind[parent], width)
        belief = observe(mean[kept], covariance[kept], seen[kept], score, noise[kept])
        questions = np.arange(len(row))
        right = np.where(bits[kept, None] >> questions & 1, row, self.right[parent[kept]])
        unused = self.unused.copy()
        unused[questions, row] = 0
        return Beam(weight, right, response[kept], *belief, unused)

    def _branch(
        self, rng: Generator, kind: Ints, row: Ints, breaks: Floats, most: int
    ) -> tuple[Ints, Ints, Floats]:
        """Split each state on whether each newly used answer is right."""
        questions = np.arange(len(row))
        parent, weight = np.arange(len(self.weight)), self.weight
        bits = ((self.right == row) << questions).sum(axis=1)
        for q in np.flatnonzero(self.unused[questions, row]):
            chance = self.unused[q, row[q]] / self.unused[q].sum()
            free = self.right[parent, q] == UNDECIDED
            if_wrong = weight * np.where(free, 1 - chance, 1) * (1 - breaks[q])
            parent = np.concatenate([parent, parent[free]])
            weight = np.concatenate([if_wrong, weight[free] * chance])
            kept, weight = _thin(rng, weight, kind[parent], most)
            bits, parent = np.concatenate([bits, bits[free] | 1 << q])[kept], parent[kept]
        return parent, bits, weight


def _thin(rng: Generator, weight: Floats, kind: Ints, most: int) -> tuple[Ints, Floats]:
    """Fearnhead and Clifford's resampling: keep the heavy, sample the light, and copy none."""
    alive = np.flatnonzero(weight > 0)
    if len(alive) <= most:
        return alive, weight[alive]
    boost = ((np.bincount(kind, weight) + 1e-30) ** -_FAIRNESS)[kind]
    weight = weight * boost
    cut = weight.sum() / most
    for _ in range(8):
        heavy = weight >= cut
        lower = (weight @ ~heavy) / max(most - heavy.sum(), 1)
        if not 0 < lower < 0.98 * cut:
            break
        cut = lower
    ticks = np.floor(np.cumsum(np.minimum(weight / cut, 1)) + rng.random())
    kept = np.flatnonzero(np.diff(ticks, prepend=0) > 0)
    return kept, np.maximum(weight[kept], cut) / boost[kept]
