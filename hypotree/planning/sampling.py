"""Thompson sampling over the frontier."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from statistics import median
from typing import TYPE_CHECKING

from hypotree.evidence import odds
from hypotree.model.beliefs import Belief
from hypotree.planning.scope import Scope
from hypotree.planning.steps import Target
from hypotree.store.store import Store

if TYPE_CHECKING:
    from numpy.random import Generator

# A larger frontier is sampled from a random run of this size, plus its most promising
# nodes, so that a step costs the same however large the workspace is.
_POOL = 32
_LARGE_SCOPE = 1000


def sample_targets(
    store: Store,
    rng: "Generator",
    count: int,
    scope: Scope,
    leased: Collection[Belief],
    searched: Collection[str],
) -> list[Target]:
    """Up to `count` offered nodes, with at most one answer to each question out at once.

    The `searched` questions are left to their search.
    """
    taken = {belief.node_id for belief in leased}
    busy_questions = {belief.question for belief in leased if belief.question}.union(searched)
    targets: list[Target] = []
    while len(targets) < count:
        frontier = partial(
            store.beliefs.frontier,
            start=rng.random(),
            limit=_POOL,
            skip_nodes=taken,
            skip_questions=busy_questions,
        )
        # Passing a large scope to the store costs more than a look at what comes back.
        pool = []
        if scope.ids is None or len(scope.ids) > _LARGE_SCOPE:
            pool = [belief for belief in frontier(within=None) if belief.node_id in scope]
        if not pool and scope.ids is not None:
            pool = frontier(within=scope.ids)
        if not pool:
            break
        for belief, target in _ranked(store, rng, pool):
            if belief.question not in busy_questions and belief.node_id in scope:
                targets.append(target)
                taken.add(belief.node_id)
                busy_questions.update(filter(None, [belief.question]))
                if len(targets) == count:
                    break
    return targets


def _ranked(
    store: Store, rng: "Generator", pool: Sequence[Belief]
) -> Iterator[tuple[Belief, Target]]:
    # Not a set, whose order differs between processes, and with it who gets which draw.
    answers = store.beliefs.answers([belief.question for belief in pool if belief.question])
    offered = {q: [a for a in found if a.offered_depth is not None] for q, found in answers.items()}
    chances = {k: v for found in answers.values() for k, v in odds.chances(found).items()}
    # A question competes with all its answers, also those that the pool cut off.
    candidates = [b for b in pool if not b.question] + [a for q in offered.values() for a in q]
    posteriors = [_posterior(b, chances.get(b.node_id) or b.prior or 0.5) for b in candidates]
    draws = rng.beta(*zip(*posteriors, strict=True)).tolist()
    usual_cost = median([b.cost for b in candidates if b.cost] or [1.0])

    def promise(index: int) -> float:
        belief, (alpha, beta) = candidates[index], posteriors[index]
        # One deterministic test settles a node, so stated odds and costs leave nothing to explore.
        stated = (belief.prior or belief.cost) and not belief.readings
        return alpha / (alpha + beta) if stated else float(draws[index])

    def rank(index: int) -> tuple[bool, float, float]:
        belief = candidates[index]
        return belief.preferred, promise(index) / (belief.cost or usual_cost), draws[index]

    for index in sorted(range(len(candidates)), key=rank, reverse=True):
        belief = candidates[index]
        rivals = len(offered[belief.question]) - 1 if belief.question else 0
        rationale = _rationale(belief, posteriors[index])
        depth = belief.offered_depth or 0
        yield belief, Target(belief.node_id, rationale, *posteriors[index], depth, rivals)


def _posterior(belief: Belief, chance: float) -> tuple[float, float]:
    alpha, beta = odds.as_beta(chance)
    return alpha + belief.alpha - 1, beta + belief.beta - 1


def _rationale(belief: Belief, posterior: tuple[float, float]) -> str:
    parts = [_PURPOSES.get(belief.status) or f"{posterior[0] / sum(posterior):.0%} likely"]
    if belief.cost:
        parts.append(f"costs {belief.cost:.3g}")
    if belief.preferred:
        parts.append("preferred by a rule")
    return ", ".join(parts)


_PURPOSES = {
    "NEEDS_REVISION": "under review: test it again",
    "VERIFIED": "deduced, but a goal's target needs it measured",
    "IN_PROGRESS": "not settled yet: take another sample",
}
