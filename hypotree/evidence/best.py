"""Says what a node's score for a goal is, and which node has the best score.

Searches, patience, `status` and the dashboard all rank results with these functions. A score is
a metric's value or a success, turned so that higher is always better.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import ge
from statistics import fmean

from hypotree.model.beliefs import Belief
from hypotree.model.evidence import Evidence
from hypotree.model.nodes import DEAD, Node, Regime
from hypotree.model.readings import RecordSummary, Verdict


def metric_name(goal: Node) -> str:
    return goal.metric.name if goal.metric else "success"


def only_ranks(goal: Node) -> bool:
    """Whether a goal has a metric with no target, so that it has a best and is never met."""
    return bool(goal.metrics) and goal.metrics[0].target is None


def is_for_another_metric(goal: Node, result: Evidence) -> bool:
    """Whether a result measured something else, and says nothing of what the goal asks for."""
    values = any(result.values(metric.name) for metric in goal.metrics)
    if result.success == 0 or (values if goal.metrics else result.successes):
        return False
    return bool(result.metric_name) if result.raw_values else result.success is None


def standing_scores(goal: Node, record: RecordSummary) -> tuple[float, ...]:
    """The samples that count for a node now. Their mean is its score; a failed node has none.

    A node that measured 40, 90 and 95 stands at 75. It is never ranked by its luckiest result. It
    has no score if it breaks one of the goal's constraints, or is not shown to meet one.
    """
    if any(name in ("breaks", "unchecked") and of[0] == goal.id for name, of in record.findings):
        return ()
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


def constraint_value(goal: Node, name: str, results: Sequence[Evidence]) -> float | None:
    """The newest measurement of a constrained quantity, or for a noisy goal the mean of all."""
    is_metric = any(metric.name == name for metric in goal.metrics)
    batches = (r.values(name) if is_metric else r.metric(name) for r in results if r.success != 0)
    means = [fmean(batch) for batch in batches if batch]
    is_noisy = goal.evidence_regime is Regime.STOCHASTIC
    return fmean(means if is_noisy else means[-1:]) if means else None


def front(goal: Node, records: Mapping[str, RecordSummary]) -> dict[str, dict[str, float]]:
    """The nodes that no other beats, with their values. The best at the first objective is first.

    One beats another if it is as good at every objective, and better at one.
    """
    singly = [replace(goal, metric=metric, objectives=()) for metric in goal.objectives]
    samples = {
        i: [standing_scores(each, record) for each in singly] for i, record in records.items()
    }
    scores = {node_id: tuple(map(fmean, found)) for node_id, found in samples.items() if all(found)}
    unbeaten: list[str] = []
    for node_id in sorted(scores, key=scores.__getitem__, reverse=True):
        own = scores[node_id]
        if not any(scores[i] != own and all(map(ge, scores[i], own)) for i in unbeaten):
            unbeaten.append(node_id)
    return {
        node_id: {
            m.name: m.as_score(s) for m, s in zip(goal.objectives, scores[node_id], strict=True)
        }
        for node_id in unbeaten
    }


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
