"""A search as arrays, with its costs. A combination is a row with one answer's index a question."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, median
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hypotree.asp.solver import choices
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Node

Floats: TypeAlias = NDArray[np.floating]
Flags: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.intp]
Row: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Space:
    """Arrays are questions × answers, padded with answers that are not usable."""

    usable: Flags
    prior: Floats
    """Each answer's share of its question; 0 for the padding."""
    numbers: Floats
    """The answers' values where a question is numeric throughout; NaN elsewhere."""
    closed: frozenset[Row] = frozenset()
    """Tried, running or ruled out."""
    clashes: tuple[tuple[tuple[int, int], ...], ...] = ()
    """Sets of (question, answer) that no combination may hold in full."""
    base_cost: float = 1.0
    added_cost: Floats | None = None
    log_cost_factor: Floats | None = None

    @cached_property
    def questions(self) -> Ints:
        return np.arange(len(self.usable))

    @cached_property
    def size(self) -> float:
        return float(np.prod(self.usable.sum(axis=1), dtype=float))

    @cached_property
    def has_open_row(self) -> bool:
        is_too_large_to_be_spent = not self.clashes and self.size > len(self.closed)
        return is_too_large_to_be_spent or bool(len(self.some_open(1)))

    def open_among(self, rows: Ints) -> Ints:
        """The rows that may be offered, without duplicates."""
        rows = rows[self.usable[self.questions, rows].all(axis=1)]
        for clash in self.clashes:
            questions, answers = zip(*clash, strict=True)
            rows = rows[(rows[:, list(questions)] != answers).any(axis=1)]
        kept = [row for row in dict.fromkeys(map(tuple, rows.tolist())) if row not in self.closed]
        return np.array(kept, dtype=np.intp).reshape(-1, len(self.usable))

    def sample(self, rng: Generator, count: int, weights: Floats | None = None) -> Ints:
        """Usable answers drawn by weight, or by prior. The rows need not be open."""
        shares = (self.prior if weights is None else weights) * self.usable + 1e-12 * self.usable
        return draw(rng, np.broadcast_to(shares, (count, *shares.shape)))

    def some_open(self, count: int) -> Ints:
        """Up to `count` open rows, and none only if there is none. For when sampling fails."""
        options = [np.flatnonzero(answers).tolist() for answers in self.usable]
        rows = choices(options, [*self.clashes, *map(enumerate, sorted(self.closed))], count)
        return np.array(rows, dtype=np.intp).reshape(-1, len(self.usable))

    def cost(self, rows: Ints) -> Floats:
        cost = np.full(len(rows), self.base_cost)
        if self.added_cost is not None:
            cost += self.added_cost[self.questions, rows].sum(axis=1)
        if self.log_cost_factor is not None:
            cost *= np.exp(self.log_cost_factor[self.questions, rows].sum(axis=1))
        return cost


@dataclass(frozen=True)
class Scores:
    """One entry for each combination that was measured. A higher score is better."""

    rows: Ints
    scores: Floats
    """The mean of its samples; NaN where it failed outright."""
    counts: Ints
    variances: Floats
    """Of one sample, as its samples show it; 0 where there is only one."""
    running: Ints = field(default_factory=lambda: np.zeros((0, 0), dtype=np.intp))
    target: float | None = None
    batches: Ints | None = None
    """How many results the samples came in. None when each came by itself."""
    batch_noise: tuple[float, int] = (0.0, 0)
    """The standard deviation between repeated results, and its degrees of freedom."""


def draw(rng: Generator, weights: Floats) -> Ints:
    """An index along the last axis, in proportion to its weight."""
    totals = np.cumsum(weights, axis=-1)
    cuts = (1 - rng.random(weights.shape[:-1]))[..., None] * totals[..., -1:]
    indexes: Ints = (totals < cuts).sum(axis=-1)
    return indexes


@dataclass(frozen=True)
class Costs:
    """A combination costs `base` plus what its answers add, times their factors."""

    alone: Floats
    base: float
    added: Floats
    log_factor: Floats | None


def costs_of(
    goal: Node,
    answers: Sequence[Sequence[Node]],
    beliefs: Sequence[Sequence[Belief]],
    timed: Sequence[tuple[Row, float]],
) -> Costs:
    shape = (len(answers), max(map(len, answers)))
    alone, added = np.full(shape, np.nan), np.zeros(shape)
    # Stated costs have the user's own unit, so seconds are never compared with them.
    is_stated = goal.estimated_cost or any(a.estimated_cost for found in answers for a in found)
    for q, found in enumerate(answers):
        for a, answer in enumerate(found):
            cost = answer.estimated_cost if is_stated else beliefs[q][a].cost
            if answer.testable:
                alone[q, a] = cost or np.nan
            else:
                added[q, a] = answer.estimated_cost or 0

    known = alone[~np.isnan(alone)].tolist()
    measured = median(seconds for _, seconds in timed) if timed and not is_stated else None
    stated_parts = added.max(axis=1, initial=0).sum()
    usual = median(known) if known else (measured or goal.estimated_cost or 1.0)
    base = goal.estimated_cost or measured or (stated_parts / 100 if stated_parts else usual)
    for costs in alone:
        unknown = np.isnan(costs)
        costs[unknown] = usual if unknown.all() else fmean(costs[~unknown])
    return Costs(alone, base, added, _log_factors(shape, timed) if len(timed) > 2 else None)


def _log_factors(shape: tuple[int, int], timed: Sequence[tuple[Row, float]]) -> Floats:
    """How much each answer slows a run, by a ridge regression on the log of the durations."""
    rows = np.array([row for row, _ in timed])
    logs = np.log([seconds for _, seconds in timed])
    logs -= np.median(logs)
    factors = np.zeros(shape)
    for _ in range(5):
        for q, answers in enumerate(rows.T):
            rest = logs - factors[np.arange(shape[0]), rows].sum(axis=1) + factors[q, answers]
            counts = np.bincount(answers, minlength=shape[1])
            factors[q] = np.bincount(answers, rest, minlength=shape[1]) / (counts + 1)
    return factors
