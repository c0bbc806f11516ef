"""The prior over how scores respond to right answers. Weights are integrated out, as Gaussians."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.space import Flags, Floats, Ints

_JOIN_RATES, _JOIN_SHARES = (0.0, 0.2, 0.45), (0.15, 0.55, 0.3)
_EXACT, _NOISY = 0.003, 0.04
# How far blocks of one size differ in weight, how noisy scores are, and the chance of that.
_KINDS = ((0.02, _EXACT, 0.2), (0.33, _EXACT, 0.45), (0.33, _NOISY, 0.075))
# Scores may show no gradient at all: the chance of that, the noise, and whether misses score 0.
_FLAT = ((0.2, _EXACT, False), (0.015, _NOISY, False), (0.06, _EXACT, True))
_SPREAD_BETWEEN_SIZES = 0.3
_BASE, _BASE_SPREAD = 0.1, 0.1
"""As fractions of the target."""


@dataclass(frozen=True)
class Responses:
    """Ways in which scores may respond. Feature 0 is the base, and the others are the blocks."""

    chance: Floats
    masks: Ints
    """Each block's questions as bits; -1 where there is no such block."""
    noise: Floats
    misses_fail: Flags
    mean: Floats
    covariance: Floats

    @property
    def is_exact(self) -> Flags:
        return self.noise <= _EXACT**2


def prior_responses(rng: Generator, questions: int, target: float, draws: int) -> Responses:
    partitions, counts = np.unique(_partitions(rng, questions, draws), axis=0, return_counts=True)
    graded = [
        (partition, count / draws * share, spread, noise, False)
        for partition, count in zip(partitions, counts, strict=True)
        for spread, noise, share in _KINDS
    ]
    one_block = np.zeros(questions, dtype=np.intp)
    flat = [(one_block, share, 0.3, noise, misses_fail) for share, noise, misses_fail in _FLAT]
    labels, chance, spread, noise, misses_fail = map(np.array, zip(*graded, *flat, strict=True))

    members = labels[:, None, :] == np.arange(questions)[None, :, None]
    sizes = members.sum(axis=2)
    masks = np.where(sizes > 0, (members << np.arange(questions)).sum(axis=2), -1)
    top, base = (1 + target) / 2, _BASE * target
    weights = (top - base) * sizes / questions
    related = _SPREAD_BETWEEN_SIZES**2 * (sizes[:, :, None] == sizes[:, None, :])
    own = np.eye(questions) * spread[:, None, None] ** 2
    covariance = np.zeros((len(labels), questions + 1, questions + 1))
    covariance[:, 1:, 1:] = weights[:, :, None] * weights[:, None, :] * (related + own)
    covariance[:, 0, 0] = (_BASE_SPREAD * target) ** 2
    mean = np.column_stack([np.full(len(labels), base), weights])
    # The right answers together score somewhere between the target and 1.
    all_right = features(masks, np.full(len(labels), 2**questions - 1))
    slack = np.full(len(labels), ((1 - target) / 3 + 0.01) ** 2)
    belief = observe(mean, covariance, all_right, top, slack)
    return Responses(chance, masks, noise**2, misses_fail, *belief)


def features(masks: Ints, right: Ints) -> Floats:
    """Which blocks the right answers, given as bits, satisfy; after a 1 for the base."""
    satisfied = (right[..., None] & masks) == masks
    return np.concatenate([np.ones((*satisfied.shape[:-1], 1)), satisfied], axis=-1)


def observe(
    mean: Floats, covariance: Floats, seen: Floats, score: float, noise: Floats
) -> tuple[Floats, Floats]:
    """One Kalman step for each belief about the weights."""
    gain = np.einsum("nij,nj->ni", covariance, seen)
    spread = (gain * seen).sum(axis=1) + noise
    surprise = (score - (mean * seen).sum(axis=1)) / spread
    explained = gain[:, :, None] * gain[:, None, :] / spread[:, None, None]
    return mean + gain * surprise[:, None], covariance - explained


def _partitions(rng: Generator, questions: int, draws: int) -> Ints:
    """Random groupings of questions into blocks. A block's label is its first question."""
    rates = rng.choice(_JOIN_RATES, (draws, 1), p=_JOIN_SHARES)
    in_order = np.cumsum(rng.random((draws, questions)) >= rates, axis=1)
    blocks = rng.permuted(in_order, axis=1)
    labels: Ints = (blocks[:, :, None] == blocks[:, None, :]).argmax(axis=2)
    return labels
