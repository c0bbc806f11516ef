"""How alike two combinations' scores are expected to be, and learning that from results.

Their distance is a mean of the gaps between their answers, weighted by each question's relevance.
Their covariance has three parts: one linear in the distance, for effects that add up; one
exponential, for interactions, the low orders most of all; and one for what is peculiar to a single
combination. A few results cannot settle the parameters, so several fits are kept. Arrays have
those fits on their first axis.

With ranges, the interactions also fade by a Matérn 5/2 function of how far apart the values are,
with a length scale for each range. What is peculiar to a result is then taken as its noise.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.space import Floats, Ints, Rows, Space

# Log-normal priors, as (median, spread of the logarithm).
_SHARED_PRIORS = {
    "additive": (0.5, 0.8),
    "interacting": (0.5, 0.8),
    "peculiar": (0.02, 1.0),
    "decay": (2.0, 0.4),
}
_RELEVANCE_PRIOR = (1.0, 0.8)
# With ranges, a few of the shared priors differ, and there are further ones.
_PRIORS_WITH_RANGES = {"peculiar": (0.003, 1.5)}
_ANY_ANSWER_PRIOR = (1.5, 1.0)
_LENGTH_PRIOR = (0.5, 0.8)
_VARIANCE_OF_MEAN = 1.0

# As a share of a numeric question's range.
_LENGTH_SCALE = 0.5
_UNORDERED_SHARE = 0.1

_MOST_FITS = 6
# Shared by the fits. Each costs about results × (results + answers).
_WORK_LIMIT = 30_000
_FITTING_STEPS = 8
_FITTING_STEPS_WITH_RANGES = 12
_FIRST_STEP = 0.4


@dataclass(frozen=True)
class Kernel:
    logs: Floats
    """Fits × parameters: the shared ones, then each question's relevance. With ranges there follow
    the variance of their effect under any answers, and each one's length scale."""
    ranges: int = 0

    @cached_property
    def relevance(self) -> Floats:
        weights = np.exp(
            self.logs[:, len(_SHARED_PRIORS) : -self.ranges - 1 if self.ranges else None]
        )
        shares: Floats = weights / weights.sum(axis=1, keepdims=True)
        return shares

    @cached_property
    def variance(self) -> Floats:
        zeros = np.zeros((len(self.logs), 1, 1))
        return self.covariance(zeros, zeros)[:, 0]

    @cached_property
    def noise(self) -> Floats:
        """Fits × 1: the variance that each result has beyond what its own samples show."""
        return self._shared[2, :, 0] * bool(self.ranges)

    def separations(self, places: Floats, others: Floats) -> Floats | None:
        """Fits × places × others: how far apart values are, in length scales and times √5."""
        if not self.ranges:
            return None
        a, b = (each * np.sqrt(self._steepness)[:, None, :] for each in (places, others))
        squares = (a**2).sum(axis=2)[:, :, None] + (b**2).sum(axis=2)[:, None, :] - 2 * a @ b.mT
        separations: Floats = np.sqrt(squares.clip(0))
        return separations

    def covariance(self, distances: Floats, separations: Floats | None = None) -> Floats:
        additive, interacting, peculiar, decay = self._shared
        # In place, as these are the largest arrays of a search.
        total: Floats = -decay * distances
        np.exp(total, out=total)
        total *= interacting
        if self.ranges and separations is not None:
            total += self._under_any_answers
            total *= _matern(separations)
        total -= additive * distances
        total += additive + _VARIANCE_OF_MEAN
        if not self.ranges:
            np.add(total, peculiar, out=total, where=distances == 0)
        return total

    def likelihood_gradient(
        self, gaps: Floats, values: Floats, noise: Floats, places: Floats
    ) -> Floats:
        """The gradient of the values' log marginal likelihood, with respect to `logs`."""
        distances = np.tensordot(self.relevance, gaps, axes=1)
        separations, own = self.separations(places, places), np.eye(len(values))
        covariance = self.covariance(distances, separations)
        precision = np.linalg.inv(covariance + own * (noise + self.noise)[:, None])
        weights = precision @ values
        by_covariance = (weights[:, :, None] * weights[:, None, :] - precision) / 2

        additive, interacting, peculiar, decay = self._shared
        unfaded = interacting * np.exp(-decay * distances)
        fading = 1.0 if separations is None else _matern(separations)
        interaction = unfaded * fading
        derivatives = (
            additive * (1 - distances),
            interaction,
            peculiar * (own if self.ranges else distances == 0),
            -decay * distances * interaction,
        )
        by_shared = [np.einsum("fij,fij->f", by_covariance, each) for each in derivatives]
        by_distance = -by_covariance * (additive + decay * interaction)
        by_share = by_distance.reshape(len(self.logs), -1) @ gaps.reshape(len(gaps), own.size).T
        by_share -= (by_share * self.relevance).sum(axis=1, keepdims=True)
        gradient = [*by_shared, self.relevance * by_share]
        if separations is not None:
            slopes = (1 + separations) * np.exp(-separations) / 3
            pulls = by_covariance * (unfaded + self._under_any_answers) * slopes
            # The sum over pairs of pull × squared difference, without listing the pairs.
            spreads = 2 * (pulls.sum(axis=2) @ places**2 - (places * (pulls @ places)).sum(axis=1))
            by_variance = (by_covariance * self._under_any_answers * fading).sum(axis=(1, 2))
            gradient += [by_variance, spreads * self._steepness]
        return np.column_stack(gradient)

    @cached_property
    def _shared(self) -> Floats:
        return np.exp(self.logs[:, : len(_SHARED_PRIORS)]).T[:, :, None, None]

    @cached_property
    def _under_any_answers(self) -> Floats:
        return np.exp(self.logs[:, -self.ranges - 1, None, None])

    @cached_property
    def _steepness(self) -> Floats:
        return 5 * np.exp(-2 * self.logs[:, -self.ranges :])


def _matern(separations: Floats) -> Floats:
    likeness: Floats = (1 + separations * (1 + separations / 3)) * np.exp(-separations)
    return likeness


def _priors(space: Space) -> list[tuple[float, float]]:
    relevances = [_RELEVANCE_PRIOR] * len(space.questions)
    if not (ranges := len(space.axes)):
        return [*_SHARED_PRIORS.values(), *relevances]
    # Points lie further apart in more dimensions, and the scales grow to match.
    lengths = [(_LENGTH_PRIOR[0] * ranges**0.5, _LENGTH_PRIOR[1])] * ranges
    shared = _SHARED_PRIORS | _PRIORS_WITH_RANGES
    return [*shared.values(), *relevances, _ANY_ANSWER_PRIOR, *lengths]


def fit_kernel(space: Space, rows: Rows, values: Floats, noise: Floats, rng: Generator) -> Kernel:
    """Fit the kernel several times, each near its own draw of the prior, to mimic a posterior."""
    medians, spreads = np.transpose(_priors(space))
    work = len(rows) * (len(rows) + space.usable.size)
    fits = int(np.clip(_WORK_LIMIT // max(work, 1), 1, _MOST_FITS))
    draws = rng.normal(size=(fits, len(medians)))
    anchors = np.log(medians) + spreads * (draws - draws.mean(axis=0))
    ranges = len(space.axes)
    if not values.any():
        return Kernel(anchors, ranges)

    answers, places = space.answers(rows), space.places(rows)
    gaps = gaps_to(space, answers)[space.questions[:, None], answers.T]
    logs, steps, previous = anchors, np.full_like(anchors, _FIRST_STEP), np.zeros_like(anchors)
    # Rprop follows only the gradient's sign, so it needs no line search.
    for _ in range(_FITTING_STEPS_WITH_RANGES if ranges else _FITTING_STEPS):
        gradient = Kernel(logs, ranges).likelihood_gradient(gaps, values, noise, places)
        direction = np.sign(gradient - (logs - anchors) / spreads**2)
        steps *= np.where(direction * previous < 0, 0.5, 1.1)
        logs, previous = logs + steps * direction, direction
    return Kernel(logs, ranges)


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
