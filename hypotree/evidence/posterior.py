"""Weighs every explanation, or a sample of them when there are too many.

An explanation is a set of true hypotheses. They are numbered here, and `weighing.py` says what the
numbers stand for. Each observation multiplies an explanation's weight by one `Factor`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypotree.evidence.threads import one_thread

Floats: TypeAlias = NDArray[np.float64]
Truths: TypeAlias = NDArray[np.bool_]
"""One row an explanation, and one column a hypothesis."""

# These allow 20 hypotheses that can hold together, or 8,000 that exclude each other.
_MOST_EXPLANATIONS = 2**20
_MOST_CELLS = 2**26
_SAMPLE = 1000
_CELLS_AT_ONCE = 2**18
# Stands for the logarithm of 0, which cannot be multiplied by 0. Its exponential is exactly 0.
_NEVER = -1000.0
# What is not certain must not become so by rounding.
_NEARLY_1 = 1 - 1e-9


class Choice(NamedTuple):
    """Hypotheses of which at most one is true. The last of `priors` is that of none."""

    hypotheses: Sequence[int]
    priors: Sequence[float]


class Term(NamedTuple):
    """`scale`, times a number for each of `hypotheses` that is true. It needs all of `needs`."""

    scale: float
    hypotheses: Sequence[int] | NDArray[np.intp] = ()
    numbers: Floats | float = 0.0
    needs: Sequence[int] = ()


class Factor(NamedTuple):
    """The sum of a constant and two terms, which is enough for any clue, outcome or conflict."""

    constant: float
    first: Term
    second: Term = Term(0.0)


class Factors:
    """Many factors, to be worked out for many explanations at once."""

    def __init__(self, factors: Sequence[Factor], hypotheses: int) -> None:
        terms = [factor.first for factor in factors] + [factor.second for factor in factors]
        self.hypotheses = hypotheses
        self._constants = np.array([factor.constant for factor in factors])
        self._scales = np.array([term.scale for term in terms])
        if_true, self._if_false = (
            np.ones((len(terms), hypotheses)),
            np.zeros((len(terms), hypotheses)),
        )
        for row, term in enumerate(terms):
            if_true[row, np.asarray(term.hypotheses, dtype=np.intp)] = term.numbers
            if term.needs:
                self._if_false[row, list(term.needs)] = _NEVER
        self._gain = np.maximum(_log(if_true), _NEVER) - self._if_false

    def __len__(self) -> int:
        return len(self._constants)

    @one_thread()
    def at(self, truths: Truths) -> Floats:
        """One row an explanation, and one column a factor."""
        return self.summed(np.exp(truths @ self._gain.T + self._if_false.sum(axis=1)))

    def options(self, choice: Choice) -> Floats:
        """What each option of a choice multiplies each term by."""
        columns = list(choice.hypotheses)
        gains = np.vstack([self._gain[:, columns].T, np.zeros(len(self._scales))])
        multipliers: Floats = np.exp(gains + self._if_false[:, columns].sum(axis=1))
        return multipliers

    def summed(self, terms: Floats) -> Floats:
        scaled, count = terms * self._scales, len(self)
        sums: Floats = np.maximum(self._constants + scaled[..., :count] + scaled[..., count:], 0)
        return sums


@dataclass(frozen=True)
class Posterior:
    """The explanations that have any weight, with chances that add up to 1."""

    truths: Truths
    chances: Floats
    is_exact: bool
    _merged: dict[tuple[int, ...], NDArray[np.intp]] = field(default_factory=dict)

    @cached_property
    @one_thread()
    def marginals(self) -> list[float]:
        """The chance of each hypothesis. It is exactly 1 for one that every explanation holds."""
        sums = sum(self.chances[rows] @ self.truths[rows] for rows in _portions(self.truths.shape))
        return list(np.where(self.truths.all(axis=0), 1.0, np.minimum(sums, _NEARLY_1)).tolist())

    def groups(self, about: Sequence[int]) -> NDArray[np.intp]:
        """A number for each explanation, which those share that agree on these hypotheses."""
        if (key := tuple(about)) not in self._merged:
            others = np.delete(self.truths, key, axis=1)
            if (others == others[0]).all():
                self._merged[key] = np.arange(len(self.chances))
            else:
                rows = np.ascontiguousarray(np.packbits(self.truths[:, list(key)], axis=1))
                words = rows.view(f"V{rows.shape[1]}").ravel()
                self._merged[key] = np.unique(words, return_inverse=True)[1]
        return self._merged[key]

    def likeliest(self, about: Sequence[int], most: int) -> list[tuple[list[int], float]]:
        """The likeliest sets of these hypotheses to be just the true ones, with their chances."""
        groups = self.groups(about)
        chances, found = np.bincount(groups, self.chances), []
        ceiling = _NEARLY_1 if len(chances) > 1 or not self.is_exact else 1.0
        chances[0] += len(chances) == 1  # Whatever the rounding, the only one is certain.
        for _ in range(min(most, len(chances))):
            group = chances.round(12).argmax()
            truth = self.truths[(groups == group).argmax()]
            found.append(
                ([each for each in about if truth[each]], min(float(chances[group]), ceiling))
            )
            chances[group] = -1
        return found

    def heaviest(self, most: int) -> "Posterior":
        """A stand-in with no more than so many explanations, for work that may be approximate."""
        if len(self.chances) <= most:
            return self
        kept, chances = _thinned(self.chances, most)
        return Posterior(self.truths[kept], chances / chances.sum(), is_exact=False)


def posterior(
    choices: Sequence[Choice], factors: Factors, times: Sequence[int]
) -> Posterior | None:
    """The posterior after each factor has been seen so many times, or None if nothing allows it."""
    repeats = np.array(times, dtype=float)
    if is_exact := _can_list(choices, factors.hypotheses):
        truths, weights = _every_explanation(choices, factors.hypotheses)
        for rows in _portions((len(truths), max(factors.hypotheses, len(factors)))):
            weights[rows] += _log_product(factors.at(truths[rows]), repeats)
    else:
        truths, weights = _sample(choices, factors, repeats)
    if not (possible := weights > -np.inf).any():
        return None
    chances = np.exp(np.maximum(weights[possible] - weights.max(), _NEVER / 2))
    return Posterior(truths[possible], chances / chances.sum(), is_exact)


@one_thread()
def upsets(
    choices: Sequence[Choice],
    factors: Factors,
    times: Sequence[int],
    about: Sequence[int],
    leader: Sequence[int],
) -> dict[int, list[int]] | None:
    """The factors that, if seen once less, would put another set of `about` ahead of `leader`.

    Each comes with that set. None means that there are too many explanations to say.
    """
    if not _can_list(choices, max(factors.hypotheses, 2 * len(factors))):
        return None
    truths, weights = _every_explanation(choices, factors.hypotheses)
    values = np.vstack([factors.at(truths[rows]) for rows in _portions(truths.shape)]).T
    repeats = np.array(times, dtype=float)
    zeros = repeats @ (values == 0)
    np.log(values, out=values, where=(is_possible := values > 0))
    weights += repeats @ values
    groups = Posterior(truths, weights, is_exact=True).groups(about)
    examples = truths[np.unique(groups, return_index=True)[1][:, None], about]
    is_leader = (examples == np.isin(about, leader)).all(axis=1)
    found = {}
    for factor, (logs, allowed) in enumerate(zip(values, is_possible, strict=True)):
        without = np.where(zeros == ~allowed, weights - logs, -np.inf)
        chances = np.bincount(groups, np.exp(without - max(without.max(), -1e300)))
        if chances.max() > chances[is_leader].sum() * (1 + 1e-9):
            found[factor] = list(compress(about, examples[chances.argmax()]))
    return found


def likelihood_ratios(choices: Sequence[Choice], factors: Factors) -> Floats:
    """How much likelier each factor is if each hypothesis is true than if not, by the priors alone.

    One row a hypothesis. It is NaN where the factor is impossible either way.
    """
    priors = [np.array(choice.priors) / sum(choice.priors) for choice in choices]
    options = [factors.options(choice) for choice in choices]
    expected = [prior @ table for prior, table in zip(priors, options, strict=True)]
    before, after = _products_before(expected), _products_before(expected[::-1])[::-1]
    ratios = np.ones((factors.hypotheses, len(factors)))
    for at, choice in enumerate(choices):
        given, prior = factors.summed(options[at] * before[at] * after[at]), priors[at][:, None]
        rest = np.maximum((prior * given).sum(axis=0) - prior * given, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios[list(choice.hypotheses)] = (given * (1 - prior) / rest)[:-1]
    return ratios


def information(posterior: Posterior, about: Sequence[int], outcomes: Floats) -> Floats:
    """For each outcome of each check, its part of what the check tells about these hypotheses.

    `outcomes` has a row for each explanation. A check's columns add up to bits.
    """
    groups, chances = posterior.groups(about), posterior.chances
    joint = outcomes * chances[:, None]
    if groups.max() + 1 < len(groups):
        merged = np.zeros((groups.max() + 1, joint.shape[1]))
        np.add.at(merged, groups, joint)
        joint, chances = merged, np.bincount(groups, chances).astype(float)
    apart = chances[:, None] * joint.sum(axis=0)
    ratio = np.divide(joint, apart, out=np.ones_like(joint), where=(joint > 0) & (apart > 0))
    bits: Floats = (joint * np.log2(ratio)).sum(axis=0)
    return bits


def _can_list(choices: Sequence[Choice], width: int) -> bool:
    explanations = prod(sum(prior > 0 for prior in choice.priors) for choice in choices)
    return explanations <= _MOST_EXPLANATIONS and explanations * width <= _MOST_CELLS


def _every_explanation(choices: Sequence[Choice], hypotheses: int) -> tuple[Truths, Floats]:
    options = [np.flatnonzero(choice.priors) for choice in choices]
    weights = np.zeros(1)
    for choice, possible in zip(choices, options, strict=True):
        weights = np.add.outer(weights, _log(np.array(choice.priors)[possible])).ravel()
    truths, run = np.zeros((len(weights), hypotheses), dtype=bool, order="F"), len(weights)
    for choice, possible in zip(choices, options, strict=True):
        run //= len(possible)
        picks = np.tile(possible.repeat(run), len(weights) // (run * len(possible)))
        truths[:, list(choice.hypotheses)] = picks[:, None] == np.arange(len(choice.hypotheses))
    return truths, weights


def _sample(choices: Sequence[Choice], factors: Factors, repeats: Floats) -> tuple[Truths, Floats]:
    """Makes the choices one by one, and thins the partial explanations out as they multiply.

    Each is weighed as if the choices still to come followed their priors. Heavy ones are all kept,
    so the chance of a leading explanation is close to exact.
    """
    priors = [np.array(choice.priors) / sum(choice.priors) for choice in choices]
    options = [factors.options(choice) for choice in choices]
    to_come = _products_before([p @ o for p, o in zip(priors, options, strict=True)][::-1])[::-1]
    terms, weights = np.ones((2 * len(factors), 1)), np.zeros(1)
    steps = []
    for prior, table, ahead in zip(priors, options, to_come, strict=True):
        picks, parents = np.divmod(np.arange(len(prior) * len(weights)), len(weights))
        terms = (table.T[:, :, None] * terms[:, None]).reshape(len(terms), len(picks))
        promise = _log_product(factors.summed(terms.T * ahead), repeats)
        promising = (_log(prior)[:, None] + weights).ravel() + promise
        if promising.max() == -np.inf:
            return np.zeros((1, 0), dtype=bool), promising[:1]
        kept, thinned = _thinned(np.exp(promising - promising.max()), _SAMPLE)
        terms, weights = terms.take(kept, axis=1), np.log(thinned) - promise[kept]
        steps.append((picks[kept], parents[kept]))
    truths = np.zeros((len(weights), factors.hypotheses), dtype=bool)
    lineage = np.arange(len(weights))
    for choice, (picks, parents) in zip(choices[::-1], steps[::-1], strict=True):
        columns = list(choice.hypotheses)
        truths[:, columns] = picks[lineage, None] == np.arange(len(columns))
        lineage = parents[lineage]
    return truths, np.log(thinned)


def _thinned(weights: Floats, most: int) -> tuple[NDArray[np.intp], Floats]:
    """Keeps the heavy items, and evenly spaced light ones that each stand for those around them."""
    present = np.flatnonzero(weights)
    if len(present) <= most:
        return present, weights[present]
    ordered = np.sort(weights)[::-1]
    shares = np.cumsum(ordered[::-1])[::-1][:most] / np.arange(most, 0, -1)
    share = shares[(ordered[:most] <= shares).argmax()]
    # The offset only has to differ from call to call. A replay must give the same sample.
    offset = round(float(weights.sum()), 6) * 1000 % 1
    kept = np.flatnonzero(
        np.diff(np.floor(np.cumsum(np.minimum(weights / share, 1)) + offset), prepend=0)
    )
    return kept, np.maximum(weights[kept], share)


def _products_before(rows: Sequence[Floats]) -> Floats:
    return np.cumprod([np.ones_like(rows[0]), *rows[:-1]], axis=0)


def _portions(shape: tuple[int, ...]) -> Iterator[slice]:
    step = max(_CELLS_AT_ONCE // max(shape[1], 1), 1)
    return (slice(start, start + step) for start in range(0, shape[0], step))


def _log_product(values: Floats, powers: Floats) -> Floats:
    """Of each row."""
    logs: Floats = (_log(values) * powers).sum(axis=1)
    return logs


def _log(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(values)
