"""Finds the goals that get no work for now, because they are paused or out of patience."""

from collections.abc import Mapping, Sequence

from hypotree.engine.adoption import rules_in_force
from hypotree.engine.counted import counted_records
from hypotree.engine.improving import Campaign
from hypotree.engine.inputs import Surroundings
from hypotree.engine.progress import Progress
from hypotree.engine.verdicts import summarise
from hypotree.evidence import best
from hypotree.model.evidence import EvidenceKind, LoggedEvidence
from hypotree.model.nodes import DEAD, Node, Status, Steering
from hypotree.model.readings import RecordSummary
from hypotree.planning.scope import scope_of
from hypotree.planning.steps import Done, DoneKind
from hypotree.store.store import Store

_LESSONS = DEAD | {Status.VERIFIED}


def halts_among(store: Store, goals: Sequence[Node]) -> dict[str, Done]:
    """The ending for each halted goal, by its id. Paused goals come first."""
    if not goals:
        return {}
    paused = pauses_among(store, [goal.id for goal in goals])
    halts = {goal_id: Done(DoneKind.GOAL_PAUSED, ids) for goal_id, ids in paused.items()}
    for goal in goals:
        if goal.patience and goal.id not in halts:
            streak = _fruitless_streak(store, goal)
            if streak >= goal.patience:
                halts[goal.id] = Done(DoneKind.OUT_OF_PATIENCE, (goal.id,), experiments=streak)
    return halts


def pauses_among(store: Store, goal_ids: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """For each goal that is held back, the paused goals that do so: itself, or those above it."""
    paused = {i for i, mode in store.steering.all().items() if mode is Steering.PAUSED}
    if not paused:
        return {}
    tree = store.delegations.tree()
    found = {i: tuple(filter(paused.__contains__, tree.upwards(i))) for i in goal_ids}
    return {goal_id: ids for goal_id, ids in found.items() if ids}


def _fruitless_streak(store: Store, goal: Node) -> int:
    """Count the experiments since one set a new best, or proved or ruled out a hypothesis.

    A combination is no such hypothesis, or every experiment of a search would count.
    """
    if goal.baseline:
        progress = Progress(store, Campaign(store, goal))
        return 0 if progress.waiting() else progress.fruitless_streak
    ids = scope_of(store, goal.id).ids or frozenset()
    claims = ids.difference(*(store.beliefs.marked(mark, ids) for mark in ("combination", "trial")))
    learnt_at = {held.from_time for held in store.history.of(claims) if held.status in _LESSONS}
    records, rules = counted_records(store, ids), rules_in_force(store)
    feeding = store.beliefs.of(store.beliefs.goal_inputs(goal.id))
    around = Surroundings(store, [i for i in feeding if best.may_be_best(feeding[i])])
    contenders = around.nodes

    def summary_until(node: Node, seq: int) -> RecordSummary:
        record = [entry for entry in records.get(node.id, ()) if entry.seq <= seq]
        [summary] = summarise([around.measured(node, record)], rules)
        return summary

    results = [
        entry
        for record in records.values()
        for entry in record
        if isinstance(entry, LoggedEvidence) and entry.evidence.kind is EvidenceKind.LOGICAL
    ]
    results.sort(key=lambda logged: logged.seq, reverse=True)
    if not results:
        return 0
    # Walk back from the newest result, and undo each in `standing`.
    standing = {node.id: summary_until(node, results[0].seq) for node in contenders.values()}
    for streak, logged in enumerate(results):
        if logged.recorded_at in learnt_at:
            return streak
        if node := contenders.get(logged.evidence.node_id):
            after, standing[node.id] = standing[node.id], summary_until(node, logged.seq - 1)
            if _is_new_best(goal, node.id, after, standing):
                return streak
    return len(results)


def _is_new_best(
    goal: Node, node_id: str, after: RecordSummary, before: Mapping[str, RecordSummary]
) -> bool:
    """With several objectives, a new best is a new point on the front."""
    if goal.objectives:
        point = best.front(goal, {**before, node_id: after}).get(node_id)
        return point is not None and point not in best.front(goal, before).values()
    scores = {each: best.standing_scores(goal, summary) for each, summary in before.items()}
    return best.beats_all(best.standing_scores(goal, after), scores)
