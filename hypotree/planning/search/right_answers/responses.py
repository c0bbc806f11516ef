"""The prior over how scores respond to right answers. Weights are integrated out, as Gaussians."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.space import Flags, Floats, Ints


class _Kind(NamedTuple):
    """A family of responses, which is one of `_forms` with some freedom."""

    chance: float
    form: str
    noise: float
    unevenness: float = 0.33
    """How far steps of one size differ in weight."""
    base: tuple[float, float] = (0.1, 0.1)
    """The mean and spread of the score with nothing right, as fractions of the target."""


_EXACT, _SLIGHT, _LARGE = 0.003, 0.025, 0.08
_ANYWHERE = (0.5, 0.25)
_KINDS = (
    _Kind(0.21, "blocks", _EXACT, unevenness=0.02),
    _Kind(0.23, "blocks", _EXACT),
    _Kind(0.02, "blocks", _EXACT, base=_ANYWHERE),
    _Kind(0.03, "blocks", _SLIGHT),
    _Kind(0.03, "blocks", _LARGE, base=_ANYWHERE),
    _Kind(0.02, "quorum", _EXACT),
    _Kind(0.02, "compound", _SLIGHT),
    _Kind(0.10, "flat", _EXACT),
    _Kind(0.06, "flat", _EXACT, base=_ANYWHERE),
    _Kind(0.01, "flat", _SLIGHT, base=_ANYWHERE),
    _Kind(0.04, "flat", 2 * _LARGE, base=_ANYWHERE),
    _Kind(0.23, "flat", 0),
)
_JOIN_RATES, _JOIN_SHARES = (0.0, 0.2, 0.5), (0.25, 0.55, 0.2)
_SPREAD_BETWEEN_SIZES = 0.3
_COMPOUND_GROWTH = 1.8


class _Forms(NamedTuple):
    """Forms × steps. A step is earned if at most `may_miss` of its questions are wrong."""

    chance: Floats
    masks: Ints
    may_miss: Ints
    shares: Floats
    """Of the rise from the base to the top score."""


@dataclass(frozen=True)
class Responses:
    """Ways in which scores may respond. Step 0 is the base, which is always earned."""

    chance: Floats
    kind: Ints
    masks: Ints
    """Each step's questions, as bits."""
    may_miss: Ints
    noise: Floats
    """A variance. It is 0 where every miss fails outright."""
    mean: Floats
    covariance: Floats

    @property
    def is_exact(self) -> Flags:
        return self.noise <= _EXACT**2

    @property
    def is_flat(self) -> Flags:
        flat: Flags = np.array([each.form == "flat" for each in _KINDS])[self.kind]
        return flat

    def earned(self, response: Ints, right: Ints) -> Floats:
        """Responses × steps × cases, given each response's cases of right answers as bits."""
        misses = np.bitwise_count(self.masks[response, :, None] & ~right[:, None, :])
        return np.asarray(misses <= self.may_miss[response, :, None], dtype=np.float32)


def prior_responses(rng: Generator, questions: int, target: float, draws: int) -> Responses:
    forms = _forms(rng, questions, draws)
    chosen = [forms[each.form] for each in _KINDS]
    kind = np.repeat(np.arange(len(_KINDS)), [len(each.chance) for each in chosen])
    chance, masks, may_miss, shares = map(np.concatenate, zip(*chosen, strict=True))
    kind_chance, _, noise, unevenness, base = (np.array(c)[kind] for c in zip(*_KINDS, strict=True))

    top, (base, base_spread) = (1 + target) / 2, target * base.T
    mean = (top - base)[:, None] * shares
    related = _SPREAD_BETWEEN_SIZES**2 * (shares[:, :, None] == shares[:, None, :])
    own = np.eye(questions + 1) * unevenness[:, None, None] ** 2
    covariance = mean[:, :, None] * mean[:, None, :] * (related + own)
    mean[:, 0], covariance[:, 0, 0] = base, base_spread**2
    # The right answers together score somewhere between the target and 1.
    slack = ((1 - target) / 3 + 0.01) ** 2
    belief = observe(mean, covariance, np.ones_like(mean), top, np.full(len(mean), slack))
    # Small types make the beam several times faster.
    return Responses(
        chance * kind_chance,
        kind,
        masks.astype(np.min_scalar_type(2**questions - 1)),
        may_miss.astype(np.uint8),
        *(each.astype(np.float32) for each in (noise**2, *belief)),
    )


def observe(
    mean: Floats, covariance: Floats, seen: Floats, score: float, noise: Floats
) -> tuple[Floats, Floats]:
    """One Kalman step for each belief about the weights."""
    gain = np.einsum("nij,nj->ni", covariance, seen)
    spread = np.einsum("ni,ni->n", gain, seen) + noise
    surprise = float(score) - np.einsum("ni,ni->n", mean, seen)
    step = gain / spread[:, None]
    return mean + step * surprise[:, None], covariance - np.einsum("ni,nj->nij", gain, step)


def _forms(rng: Generator, questions: int, draws: int) -> dict[str, _Forms]:
    steps = np.arange(questions + 1)
    labels, counts = _partitions(rng, questions, draws)
    members = labels[:, None, :] + 1 == steps[:, None]
    masks = members @ (1 << steps[:-1])

    def by_count(shares: Floats) -> _Forms:
        """Step k is earned by any k right answers."""
        everything, may_miss = np.full(shares.shape, 2**questions - 1), questions - steps
        chance = np.full(len(shares), 1 / len(shares))
        shares = shares / shares.sum(axis=1, keepdims=True)
        return _Forms(chance, everything, np.broadcast_to(may_miss, shares.shape), shares)

    only = np.eye(questions + 1)
    return {
        "blocks": _Forms(counts / draws, masks, np.zeros_like(masks), members.mean(axis=2)),
        "quorum": by_count(only[(questions + 1) // 2 : -1] + only[-1]),
        "compound": by_count(
            np.array([(steps > 0) * np.exp(_COMPOUND_GROWTH * steps / questions)])
        ),
        "flat": by_count(only[-1:]),
    }


def _partitions(rng: Generator, questions: int, draws: int) -> tuple[Ints, Ints]:
    """Random groupings of questions into blocks, and how often each was drawn.

    A block's label is its first question.
    """
    rates = rng.choice(_JOIN_RATES, (draws, 1), p=_JOIN_SHARES)
    in_order = np.cumsum(rng.random((draws, questions)) >= rates, axis=1)
    blocks = rng.permuted(in_order, axis=1)
    labels: Ints = (blocks[:, :, None] == blocks[:, None, :]).argmax(axis=2)
    _, first, counts = np.unique(
        labels @ rng.random(questions), return_index=True, return_counts=True
    )
    return labels[first], counts
