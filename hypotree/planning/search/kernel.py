"""How alike two combinations' scores are expected to be, and learning that from results.

Their distance is a mean of the gaps between their answers, weighted by each question's relevance.
Their covariance has three parts: one linear in the distance, for effects that add up; one
exponential, for interactions, the low orders most of all; and one for what is peculiar to a single
combination. A few results cannot settle the parameters, so several fits are kept. Arrays have
those fits on their first axis.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.space import Floats, Ints, Space

# Log-normal priors, as (median, spread of the logarithm).
_SHARED_PRIORS = {
    "additive": (0.5, 0.8),
    "interacting": (0.5, 0.8),
    "peculiar": (0.02, 1.0),
    "decay": (2.0, 0.4),
}
_RELEVANCE_PRIOR = (1.0, 0.8)
_VARIANCE_OF_MEAN = 1.0

# As a share of a numeric question's range.
_LENGTH_SCALE = 0.5
_UNORDERED_SHARE = 0.1

_MOST_FITS = 6
# Shared by the fits. Each costs about results × (results + answers).
_WORK_LIMIT = 30_000
_FITTING_STEPS = 8
_FIRST_STEP = 0.4


@dataclass(frozen=True)
class Kernel:
    logs: Floats
    """Fits × parameters: the shared ones, then each question's relevance."""

    @cached_property
    def relevance(self) -> Floats:
        weights = np.exp(self.logs[:, len(_SHARED_PRIORS) :])
        shares: Floats = weights / weights.sum(axis=1, keepdims=True)
        return shares

    @cached_property
    def variance(self) -> Floats:
        return self.covariance(np.zeros((len(self.logs), 1, 1)))[:, 0]

    def covariance(self, distances: Floats) -> Floats:
        additive, interacting, peculiar, decay = self._shared
        # In place, as these are the largest arrays of a search.
        total: Floats = -decay * distances
        np.exp(total, out=total)
        total *= interacting
        total -= additive * distances
        total += additive + _VARIANCE_OF_MEAN
        np.add(total, peculiar, out=total, where=distances == 0)
        return total

    def likelihood_gradient(self, gaps: Floats, values: Floats, noise: Floats) -> Floats:
        """The gradient of the values' log marginal likelihood, with respect to `logs`."""
        distances = np.tensordot(self.relevance, gaps, axes=1)
        precision = np.linalg.inv(self.covariance(distances) + np.diag(noise))
        weights = precision @ values
        by_covariance = (weights[:, :, None] * weights[:, None, :] - precision) / 2

        additive, interacting, peculiar, decay = self._shared
        interaction = interacting * np.exp(-decay * distances)
        derivatives = (
            additive * (1 - distances),
            interaction,
            peculiar * (distances == 0),
            -decay * distances * interaction,
        )
        by_shared = [np.einsum("fij,fij->f", by_covariance, each) for each in derivatives]
        by_distance = -by_covariance * (additive + decay * interaction)
        by_share = by_distance.reshape(len(self.logs), -1) @ gaps.reshape(len(gaps), -1).T
        by_share -= (by_share * self.relevance).sum(axis=1, keepdims=True)
        return np.column_stack([*by_shared, self.relevance * by_share])

    @cached_property
    def _shared(self) -> Floats:
        return np.exp(self.logs[:, : len(_SHARED_PRIORS)]).T[:, :, None, None]


def fit_kernel(space: Space, rows: Ints, values: Floats, noise: Floats, rng: Generator) -> Kernel:
    """Fit the kernel several times, each near its own draw of the prior, to mimic a posterior."""
    priors = [*_SHARED_PRIORS.values(), *[_RELEVANCE_PRIOR] * len(space.questions)]
    medians, spreads = np.transpose(priors)
    work = len(rows) * (len(rows) + space.usable.size)
    fits = int(np.clip(_WORK_LIMIT // max(work, 1), 1, _MOST_FITS))
    draws = rng.normal(size=(fits, len(priors)))
    anchors = np.log(medians) + spreads * (draws - draws.mean(axis=0))
    if not values.any():
        return Kernel(anchors)

    gaps = gaps_to(space, rows)[space.questions[:, None], rows.T]
    logs, steps, previous = anchors, np.full_like(anchors, _FIRST_STEP), np.zeros_like(anchors)
    # Rprop follows only the gradient's sign, so it needs no line search.
    for _ in range(_FITTING_STEPS):
        gradient = Kernel(logs).likelihood_gradient(gaps, values, noise)
        direction = np.sign(gradient - (logs - anchors) / spreads**2)
        steps *= np.where(direction * previous < 0, 0.5, 1.1)
        logs, previous = logs + steps * direction, direction
    return Kernel(logs)


def gaps_to(space: Space, rows: Ints) -> Floats:
    """Questions × answers × rows: how far an answer is from the row's own, from 0 to 1."""
    answers = np.arange(space.usable.shape[1])
    gaps: Floats = (answers[:, None] != rows.T[:, None, :]).astype(float)
    lengths = (~np.isnan(space.numbers)).sum(axis=1)
    numeric = np.flatnonzero(lengths > 1)
    # By rank: people list values in steps that matter alike, be they even or logarithmic.
    places = space.numbers[numeric].argsort(axis=1).argsort(axis=1) / (lengths[numeric, None] - 1)
    held = np.take_along_axis(places, rows.T[numeric], axis=1)
    ordered = _gap_at(places[:, :, None] - held[:, None, :]) / _gap_at(np.ones(1))
    gaps[numeric] *= _UNORDERED_SHARE + (1 - _UNORDERED_SHARE) * ordered
    return gaps


def _gap_at(separation: Floats) -> Floats:
    likeness: Floats = np.exp(-((separation / _LENGTH_SCALE) ** 2) / 2)
    return 1 - likeness
