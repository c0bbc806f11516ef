"""How long a goal has gone without learning anything."""

import math
from statistics import fmean

from hypotree.model.evidence import Evidence, EvidenceKind, LoggedEvidence
from hypotree.model.nodes import DEAD, Node, Status
from hypotree.planning.scope import scope_of
from hypotree.store.store import Store

_LESSONS = DEAD | {Status.VERIFIED}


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
