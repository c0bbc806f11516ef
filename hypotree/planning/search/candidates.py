"""Reads what one combination has measured for a search goal."""

import math
from dataclasses import dataclass, replace
from statistics import fmean

from hypotree.evidence import best
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Node
from hypotree.model.readings import RecordSummary, Verdict
from hypotree.planning.search.space import Row


@dataclass(frozen=True)
class Candidate:
    """A combination that exists as a node."""

    belief: Belief
    row: Row
    scores: tuple[float, ...]
    """Higher is better. Empty when it has no result, or failed outright."""
    seconds: tuple[float, ...]
    batch_means: tuple[float, ...]
    """The mean score of each result."""
    lacks_metric: bool
    """Whether it has results, but is yet to be measured for this goal."""
    others: tuple[float, ...] = ()
    """The mean score on each further objective, or NaN."""
    bounded: tuple[float, ...] = ()
    """What it measured for each limit, as a score, or NaN."""
    qualifies: bool = True
    """Whether it is shown to meet the constraints."""
    missing: tuple[str, ...] = ()
    """What it must still measure for a constraint or an objective, and has not been asked for."""

    @property
    def batches(self) -> int:
        return len(self.batch_means)

    @property
    def is_tried(self) -> bool:
        return self.belief.verdict is not None and not self.lacks_metric


def bounds_of(goal: Node) -> list[tuple[str, int, float]]:
    """Each limit: its metric, the sign that makes a score of that, and the least score."""
    sides = ((c.name, s, n) for c in goal.constraints for s, n in ((1, c.min), (-1, c.max)))
    return [(name, sign, sign * limit) for name, sign, limit in sides if limit is not None]


def read_candidate(goal: Node, belief: Belief, standing: RecordSummary, row: Row) -> Candidate:
    singly = [replace(goal, metric=each, objectives=()) for each in goal.objectives] or [goal]
    bounds = bounds_of(goal)
    results = [reading.newest.evidence for reading in standing.live]
    batches, *others = (best.standing_batches(each, standing) for each in singly)
    # A result that was meant for this goal counts as a try, so that none is asked for for ever.
    is_elsewhere = bool(results) and best.is_for_another_metric(goal, results[-1])
    has_failed = belief.verdict is Verdict.FAILED or any(r.success == 0 for r in results)
    amounts = {c.name: best.constraint_value(goal, c.name, results) for c in goal.constraints}
    bounded = tuple(
        math.nan if (amount := amounts[name]) is None else sign * amount for name, sign, _ in bounds
    )
    breaks = any(s < least for s, (*_, least) in zip(bounded, bounds, strict=True))
    missing = [
        m.name for m, found in zip(goal.objectives, (batches, *others), strict=False) if not found
    ]
    missing += [name for name, amount in amounts.items() if amount is None]
    is_worth_asking = len(results) == 1 and not (is_elsewhere or has_failed or breaks)
    return Candidate(
        belief,
        row,
        scores=tuple(score for batch in batches for score in batch),
        seconds=tuple(filter(None, (result.duration_s for result in results))),
        batch_means=tuple(map(fmean, batches)),
        lacks_metric=is_elsewhere and not batches and not has_failed,
        others=tuple(fmean(map(fmean, found)) if found else math.nan for found in others),
        bounded=bounded,
        qualifies=not (batches and goal.constraints)
        or bool(best.standing_scores(singly[0], standing)),
        missing=tuple(dict.fromkeys(missing)) if is_worth_asking else (),
    )
