"""Finds the goals that get no work for now, because they are paused or out of patience."""

import math
from collections.abc import Sequence
from statistics import fmean

from hypotree.model.evidence import Evidence, EvidenceKind, LoggedEvidence
from hypotree.model.nodes import DEAD, Node, Status, Steering
from hypotree.model.text import count_of
from hypotree.planning.scope import scope_of
from hypotree.planning.steps import Done, DoneReason
from hypotree.store.store import Store

_LESSONS = DEAD | {Status.VERIFIED}


def halts_among(store: Store, goal_ids: Sequence[str]) -> dict[str, Done]:
    """Each halted goal, with what to tell a caller who asks for its work. The paused come first."""
    if not goal_ids:
        return {}
    steering = store.steering.all()
    halts = {i: _paused(i) for i in goal_ids if steering.get(i) is Steering.PAUSED}
    for goal in store.graph.nodes([i for i in goal_ids if i not in halts]).values():
        if goal.patience and (streak := fruitless_streak(store, goal)) >= goal.patience:
            halts[goal.id] = _out_of_patience(store, goal, streak)
    return halts


def _paused(goal_id: str) -> Done:
    return Done(
        DoneReason.BLOCKED_FRONTIER,
        f"{goal_id!r} is paused, so nothing that only it needs is handed out. "
        "A person can go on with `hypotree steer GOAL normal`.",
    )


def _out_of_patience(store: Store, goal: Node, streak: int) -> Done:
    rationale = (
        f"{goal.id!r} is out of patience: the last {count_of(streak, 'experiment')} taught "
        "nothing. Raise its patience to go on."
    )
    if not goal.questions:
        return Done(DoneReason.BUDGET_SPENT, rationale)
    from hypotree.planning.search.searching import Search  # numpy is slow to import

    return Search(store, goal).ending(DoneReason.BUDGET_SPENT, rationale)


def fruitless_streak(store: Store, goal: Node) -> int:
    """The experiments since the last that set a new best, or proved or ruled out a hypothesis.

    A combination is no such hypothesis, or every experiment of a search would count.
    """
    ids = scope_of(store, goal.id).ids or frozenset()
    claims = ids.difference(store.beliefs.marked("combination", ids))
    learnt_at = {held.from_time for held in store.history.of(claims) if held.status in _LESSONS}
    feeding = store.beliefs.goal_inputs(goal.id)
    results = [
        entry
        for record in store.records.live(ids).values()
        for entry in record
        if isinstance(entry, LoggedEvidence) and entry.evidence.kind is EvidenceKind.LOGICAL
    ]
    streak, best = 0, -math.inf
    for logged in sorted(results, key=lambda logged: logged.seq):
        score = _score(goal, logged.evidence) if logged.evidence.node_id in feeding else -math.inf
        streak = 0 if score > best or logged.recorded_at in learnt_at else streak + 1
        best = max(best, score)
    return streak


def _score(goal: Node, evidence: Evidence) -> float:
    if evidence.success == 0:
        return -math.inf
    if metric := goal.metric:
        scores = tuple(map(metric.as_score, evidence.values(metric.name)))
    else:
        scores = evidence.successes
    return fmean(scores) if scores else -math.inf
