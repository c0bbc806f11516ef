"""What each experiment of a search is expected to cost: as stated, else as measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Node
from hypotree.planning.search.space import Floats, Row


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
    stated_parts = added.max(axis=1).sum()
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
