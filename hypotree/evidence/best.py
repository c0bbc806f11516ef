"""Says what a node's score for a goal is, and which node has the best score.

Searches, patience, `status` and the dashboard all rank results with these functions. A score is
a metric's value or a success, turned so that higher is always better.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean

from hypotree.model.beliefs import Belief
from hypotree.model.evidence import Evidence
from hypotree.model.nodes import DEAD, Node
from hypotree.model.readings import RecordSummary, Verdict


def metric_name(goal: Node) -> str:
    return goal.metric.name if goal.metric else "success"


def only_ranks(goal: Node) -> bool:
    """Whether a goal has a metric with no target, so that it has a best and is never met."""
    return goal.metric is not None and goal.metric.target is None


def is_for_another_metric(goal: Node, result: Evidence) -> bool:
    """Whether a result measured something else, and says nothing of what the goal asks for."""
    if result.success == 0 or (
        result.values(goal.metric.name) if goal.metric else result.successes
    ):
        return False
    return bool(result.metric_name) if result.raw_values else result.success is None


def standing_scores(goal: Node, record: RecordSummary) -> tuple[float, ...]:
    """The samples that count for a node now. Their mean is its score; a failed node has none.

    A node that measured 40, 90 and 95 stands at 75. It is never ranked by its luckiest result.
    """
    return tuple(score for batch in standing_batches(goal, record) for score in batch)


def standing_batches(goal: Node, record: RecordSummary) -> list[tuple[float, ...]]:
    """The standing scores, grouped by the result that brought them."""
    reading, metric = record.reading, goal.metric
    if not reading or reading.verdict is Verdict.FAILED:
        return []
    if not metric:
        return [each for logged in reading.basis if (each := logged.evidence.successes)]
    # Repeats in one context are samples of one thing.
    results = [live.newest.evidence for live in record.live]
    is_noisy = goal.is_noisy_search
    if is_noisy and any(result.success == 0 for result in results):
        return []
    same = [result for result in results if is_noisy or result.context == results[-1].context]
    batches = (result.values(metric.name) for result in same)
    return [tuple(map(metric.as_score, values)) for values in batches if values]


def may_be_best(belief: Belief) -> bool:
    """A node that is refuted or pruned is out of the running, whatever it measured."""
    return belief.status not in DEAD


def leader(scores: Mapping[str, Sequence[float]]) -> str | None:
    """The node with the highest mean score. Of equal nodes, the one that is listed first."""
    scored = (node_id for node_id, samples in scores.items() if samples)
    return max(scored, key=lambda node_id: fmean(scores[node_id]), default=None)


def beats_all(samples: Sequence[float], scores: Mapping[str, Sequence[float]]) -> bool:
    """Whether a node with these samples would be a new best among `scores`."""
    best = leader(scores)
    return bool(samples) and (best is None or fmean(samples) > fmean(scores[best]))


def shown_value(goal: Node, samples: Sequence[float]) -> float:
    """A node's score in the goal's own unit, such as seconds."""
    score = fmean(samples)
    return goal.metric.as_score(score) if goal.metric else score
