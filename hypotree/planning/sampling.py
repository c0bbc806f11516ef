"""The strategy for hypotheses that can be tested alone: Thompson sampling over the frontier."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import median
from typing import TYPE_CHECKING

from hypotree.engine.weighing import odds_of
from hypotree.evidence import odds
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Status
from hypotree.planning.measurements import missing_metrics
from hypotree.planning.steps import Purpose, Target
from hypotree.planning.strategy import Snapshot
from hypotree.store.store import Store

if TYPE_CHECKING:
    from numpy.random import Generator

# A larger frontier is sampled from a random run of this size, plus its most promising
# nodes, so that a step costs the same however large the workspace is.
_POOL = 32
_LARGE_SCOPE = 1000


class FrontierSampling:
    """Hands out nodes that the rules offer, with at most one answer to a question out at once."""

    def propose(self, snapshot: Snapshot, rng: "Generator", count: int) -> list[Target]:
        store, scope = snapshot.store, snapshot.scope
        taken = set(snapshot.leased)
        busy_questions = {b.question for b in snapshot.leased.values() if b.question}
        busy_questions |= snapshot.reserved_questions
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
        missing = missing_metrics(store, [str(target.node_id) for target in targets])
        return [
            replace(target, purpose=Purpose.METRIC_MISSING, missing_metrics=names)
            if (names := missing.get(str(target.node_id)))
            else target
            for target in targets
        ]


def usual_cost(beliefs: Iterable[Belief]) -> float:
    """The cost that is assumed for a node that states none."""
    return median([belief.cost for belief in beliefs if belief.cost] or [1.0])


def _ranked(
    store: Store, rng: "Generator", pool: Sequence[Belief]
) -> Iterator[tuple[Belief, Target]]:
    """The pool's nodes as targets, the most promising for its cost first."""
    # A list, as a set's order differs between processes, and would give nodes other draws.
    answers = store.beliefs.answers([belief.question for belief in pool if belief.question])
    offered = {q: [a for a in found if a.offered_depth is not None] for q, found in answers.items()}
    # A question competes with all its answers, also those that the pool cut off.
    candidates = [b for b in pool if not b.question] + [a for q in offered.values() for a in q]
    found = odds_of(store, candidates, answers)
    chances = [found[belief.node_id].chances[belief.node_id] for belief in candidates]
    posteriors = [_posterior(b, p, answers) for b, p in zip(candidates, chances, strict=True)]
    draws = rng.beta(*zip(*posteriors, strict=True)).tolist()
    usual = usual_cost(candidates)

    def promise(index: int) -> float:
        belief, (alpha, beta) = candidates[index], posteriors[index]
        # One deterministic test settles a node, so stated odds and costs leave nothing to explore.
        stated = (belief.prior or belief.cost) and not belief.readings
        return alpha / (alpha + beta) if stated else float(draws[index])

    def rank(index: int) -> tuple[bool, float, float]:
        belief = candidates[index]
        return belief.preferred, promise(index) / (belief.cost or usual), draws[index]

    for index in sorted(range(len(candidates)), key=rank, reverse=True):
        belief, chance = candidates[index], chances[index]
        target = Target(
            belief.node_id,
            _purpose(belief, chance),
            *posteriors[index],
            min_depth=belief.offered_depth or 0,
            rivals_withheld=len(offered[belief.question]) - 1 if belief.question else 0,
            chance=chance,
            cost=belief.cost,
            preferred=belief.preferred,
        )
        yield belief, target


def _purpose(belief: Belief, chance: float) -> Purpose:
    if belief.status is Status.NEEDS_REVISION:
        return Purpose.UNDER_REVIEW
    if belief.verdict or belief.status is Status.IN_PROGRESS:
        return Purpose.NEEDS_MORE_SAMPLES
    if belief.status is Status.VERIFIED:
        return Purpose.DEDUCED_BUT_UNMEASURED
    return Purpose.LIKELY if 0 < chance < 1 else Purpose.STILL_OPEN


def _posterior(
    belief: Belief, chance: float, answers: dict[str, list[Belief]]
) -> tuple[float, float]:
    """The Beta distribution to draw a node's promise from. More results make it narrower."""
    if chance in (0, 1):
        chance = odds.despite_certainty(belief, answers[belief.question] if belief.question else ())
    return odds.as_beta(chance, weight=belief.alpha + belief.beta)
