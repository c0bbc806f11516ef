"""A search as arrays, with its costs.

A combination is a row: one answer's index a question, and then one value a range.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product
from statistics import fmean, median
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hypotree.asp.solver import choices
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Node
from hypotree.planning.search.axes import Axis

Floats: TypeAlias = NDArray[np.floating]
Flags: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.intp]
Row: TypeAlias = tuple[Any, ...]
Rows: TypeAlias = NDArray[Any]
"""Integers, unless the search has ranges."""

NO_VALUE = math.inf
"""In a row, for a range that is switched off. A question has the padding's last index."""


class Condition(NamedTuple):
    """A column of the rows is switched off, unless a question has one of these answers."""

    column: int
    question: int
    answers: tuple[int, ...]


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
    axes: tuple[Axis, ...] = ()
    conditions: tuple[Condition, ...] = ()

    @cached_property
    def questions(self) -> Ints:
        return np.arange(len(self.usable))

    @cached_property
    def off(self) -> Rows:
        """What each column holds when it is switched off."""
        no_answer = self.usable.shape[1] - 1
        return np.array([no_answer] * len(self.usable) + [NO_VALUE] * len(self.axes))

    @cached_property
    def size(self) -> float:
        conditional = {each.column for each in self.conditions}
        return self._ways([c for c in range(len(self.off)) if c not in conditional])

    def _ways(self, columns: Sequence[int]) -> float:
        """How many ways there are to set these columns, and those that they switch on."""
        ways = [
            self.axes[column - len(self.usable)].size
            if column >= len(self.usable)
            else sum(
                self._ways([c for c, q, held in self.conditions if q == column and a in held])
                for a in np.flatnonzero(self.usable[column])
            )
            for column in columns
        ]
        return math.prod(ways, start=1.0) if all(ways) else 0.0

    @cached_property
    def has_open_row(self) -> bool:
        is_too_large_to_be_spent = not self.clashes and self.size > len(self.closed)
        return is_too_large_to_be_spent or bool(len(self.some_open(1)))

    def rows(self, rows: Sequence[Row] | Rows) -> Rows:
        return np.array(rows, dtype=self.off.dtype).reshape(-1, len(self.off))

    def answers(self, rows: Rows) -> Ints:
        return rows[:, : len(self.usable)].astype(np.intp, copy=False)

    def places(self, rows: Rows) -> Floats:
        """Rows × ranges, from 0 to 1. One that is switched off counts as in the middle."""
        places = np.empty((len(rows), len(self.axes)))
        for index, axis in enumerate(self.axes):
            places[:, index] = axis.places(rows[:, len(self.usable) + index])
        return np.where(np.isinf(places), 0.5, places)

    def at(self, answers: Ints, places: Floats) -> Rows:
        """The rows with these answers and places, but for what they switch off."""
        rows = np.column_stack([answers, *map(Axis.values, self.axes, places.T)])
        for _ in self.conditions:  # One may switch off the question of another.
            for column, question, held in self.conditions:
                rows[~np.isin(rows[:, question], held), column] = self.off[column]
        return rows

    def open_among(self, rows: Rows) -> Rows:
        """The rows that may be offered, without duplicates."""
        rows = rows[self._allowed[self.questions, self.answers(rows)].all(axis=1)]
        for clash in self.clashes:
            questions, answers = zip(*clash, strict=True)
            rows = rows[(rows[:, list(questions)] != answers).any(axis=1)]
        kept = [row for row in dict.fromkeys(map(tuple, rows.tolist())) if row not in self.closed]
        return self.rows(kept)

    def sample(self, rng: Generator, count: int, weights: Floats | None = None) -> Rows:
        """Usable answers drawn by weight, or by prior. The rows need not be open."""
        answers = self.draw_answers(rng, count, weights)
        return self.at(answers, rng.random((count, len(self.axes))))

    def draw_answers(self, rng: Generator, count: int, weights: Floats | None = None) -> Ints:
        shares = (self.prior if weights is None else weights) * self.usable + 1e-12 * self.usable
        return draw(rng, np.broadcast_to(shares, (count, *shares.shape)))

    def some_open(self, count: int) -> Rows:
        """Up to `count` open rows, and none only if there is none. For when sampling fails."""
        options = [np.flatnonzero(answers).tolist() for answers in self._allowed]
        clashes = [*self.clashes, *self._against_conditions(options)]
        if not self.axes:
            return self.rows(
                choices(options, [*clashes, *map(enumerate, sorted(self.closed))], count)
            )
        enough = count + len(self.closed)
        rows = (
            (*answers, *values)
            for answers in (choices(options, clashes, enough) if options else [()])
            for values in product(*self._some_values(answers, enough))
        )
        return self.rows([*islice((row for row in rows if row not in self.closed), count)])

    def _some_values(self, answers: Sequence[int], count: int) -> Iterator[list[float]]:
        off = {column for column, q, held in self.conditions if answers[q] not in held}
        for column, axis in enumerate(self.axes, len(self.usable)):
            yield [NO_VALUE] if column in off else axis.some(count)

    def _against_conditions(
        self, options: Sequence[Sequence[int]]
    ) -> Iterator[tuple[tuple[int, int], ...]]:
        for column, question, held in (c for c in self.conditions if c.column < len(options)):
            for own, other in product(options[column], options[question]):
                if (own == self.off[column]) == (other in held):
                    yield (column, own), (question, other)

    @cached_property
    def _allowed(self) -> Flags:
        allowed = self.usable.copy()
        allowed[[c for c, _, _ in self.conditions if c < len(allowed)], -1] = True
        return allowed

    def cost(self, rows: Rows) -> Floats:
        cost, answers = np.full(len(rows), self.base_cost), self.answers(rows)
        if self.added_cost is not None:
            cost += self.added_cost[self.questions, answers].sum(axis=1)
        if self.log_cost_factor is not None:
            cost *= np.exp(self.log_cost_factor[self.questions, answers].sum(axis=1))
        return cost


@dataclass(frozen=True)
class Scores:
    """One entry for each combination that was measured. A higher score is better."""

    rows: Rows
    scores: Floats
    """The mean of its samples; NaN where it failed outright."""
    counts: Ints
    variances: Floats
    """Of one sample, as its samples show it; 0 where there is only one."""
    running: Rows = field(default_factory=lambda: np.zeros((0, 0), dtype=np.intp))
    target: float | None = None
    batches: Ints | None = None
    """How many results the samples came in. None when each came by itself."""
    batch_noise: tuple[float, int] = (0.0, 0)
    """The standard deviation between repeated results, and its degrees of freedom."""
    others: tuple[Floats, ...] = ()
    """The scores on each further objective."""
    bounded: tuple[tuple[Floats, float], ...] = ()
    """For each limit, the scores that it bounds, or NaN, and the least that it allows."""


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
    shape: tuple[int, int],
) -> Costs:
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
    rows = np.array([row[: shape[0]] for row, _ in timed], dtype=np.intp)
    logs = np.log([seconds for _, seconds in timed])
    logs -= np.median(logs)
    factors = np.zeros(shape)
    for _ in range(5):
        for q, answers in enumerate(rows.T):
            rest = logs - factors[np.arange(shape[0]), rows].sum(axis=1) + factors[q, answers]
            counts = np.bincount(answers, minlength=shape[1])
            factors[q] = np.bincount(answers, rest, minlength=shape[1]) / (counts + 1)
    return factors
