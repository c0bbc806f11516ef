"""The strategy that gives a convicted answer another chance, before work ends at a dead end.

A conviction is not a proof: the answer may only have clashed with the others that it was tried
with. A search appeals for its own answers, in `search/searcher.py`.
"""

from collections.abc import Iterator

from hypotree.model.beliefs import CONVICTED, OVERRIDE_REASON, Belief
from hypotree.model.nodes import DEAD, Status
from hypotree.model.readings import Verdict
from hypotree.planning.conflicts import Conflict, conflicts
from hypotree.planning.scope import blocked_or_withheld
from hypotree.planning.steps import CombinationRequest, Done, DoneKind, Purpose, Step, Target
from hypotree.planning.strategy import Snapshot
from hypotree.planning.trials import Trials

_DEAD_ENDS = {
    DoneKind.QUESTION_DEAD,
    DoneKind.ANSWERS_WANTED,
    DoneKind.GOAL_UNREACHABLE,
    DoneKind.GOAL_UNWIRED,
    DoneKind.SUSPECTS_REMAIN,
    DoneKind.NODES_NOT_OFFERED,
    DoneKind.PREMISE_FELL_SHORT,
    DoneKind.TESTED_BUT_UNMET,
}


def appeal_before(ending: Done, snapshot: Snapshot) -> Step:
    """An untried combination with a convicted answer if the ending is a dead end, or the ending."""
    if ending.kind not in _DEAD_ENDS or not (
        snapshot.goals or ending.kind is DoneKind.QUESTION_DEAD
    ):
        return ending
    store = snapshot.store
    if not (convictions := [each for each in conflicts(store) if each.culprit]):
        return ending
    trials, awaited = Trials(store), []
    for conflict in convictions:
        if not _stands_in_the_way(snapshot, trials, conflict):
            continue
        for members in _untried_combinations(snapshot, trials, conflict):
            if not (existing := trials.node_for(members)):
                request = CombinationRequest(members, conflict.depth, Purpose.APPEAL)
                return Done(DoneKind.COMPOSITION_WANTED, request=request)
            if existing.node_id not in snapshot.leased:
                return [Target(existing.node_id, Purpose.APPEAL, min_depth=conflict.depth)]
            awaited.append(existing.node_id)
    return Done(DoneKind.RESULTS_AWAITED, tuple(dict.fromkeys(awaited))) if awaited else ending


def _stands_in_the_way(snapshot: Snapshot, trials: Trials, conflict: Conflict) -> bool:
    """Whether a conviction matters.

    It does not if no goal needs the answer, and a combination passed that answers the same
    questions as the failed one. A smaller one, run to narrow a failure down, solves nothing.
    """
    store = snapshot.store
    answer = store.beliefs.get(str(conflict.culprit))
    if answer.reason != CONVICTED or answer.node_id not in snapshot.scope:
        return False
    if answer.question in snapshot.reserved_questions:
        return False
    questions = list(filter(None, (store.beliefs.rivals([each]) for each in conflict.members)))
    if all(
        any(map(passed.isdisjoint, questions)) for passed, _ in trials.ending_in(Verdict.PASSED)
    ):
        return True
    goal_ids = [goal.id for goal in snapshot.goals]
    needed = store.beliefs.of([*goal_ids, *store.graph.ancestors(goal_ids)]).values()
    parents = store.graph.parents([b.node_id for b in needed if b.verdict is not Verdict.FAILED])
    return any(answer.node_id in each for each in parents.values())


def _untried_combinations(
    snapshot: Snapshot, trials: Trials, conflict: Conflict
) -> Iterator[tuple[str, ...]]:
    """The failed combination with rivals for its other members, confirmed ones first."""
    beliefs = snapshot.store.beliefs
    set_aside = blocked_or_withheld(snapshot.store)

    def may_be_tried(belief: Belief) -> bool:
        is_alive = belief.status not in DEAD or belief.reason == CONVICTED
        return is_alive and belief.node_id not in set_aside

    choices = []
    for member in conflict.members:
        rivals = [] if member == conflict.culprit else beliefs.rivals([member])
        found = filter(may_be_tried, beliefs.of(rivals or [member]).values())
        ranked = sorted(found, key=lambda b: (b.status is not Status.VERIFIED, b.node_id))
        choices.append([belief.node_id for belief in ranked])
    failures = [m for m, b in trials.ending_in(Verdict.FAILED) if b.depth <= conflict.depth]
    for members in _free_of(failures + trials.incompatible, choices):
        node = trials.node_for(members)
        if not node or not (
            node.verdict in (Verdict.PASSED, Verdict.FAILED, Verdict.SHORT)
            or node.reason == OVERRIDE_REASON
            or node.node_id in set_aside
        ):
            yield members


def _free_of(clashes: list[frozenset[str]], choices: list[list[str]]) -> Iterator[tuple[str, ...]]:
    """One of each list of choices, in every way that holds no clash. It backtracks at a clash."""
    pending: list[tuple[str, ...]] = [()]
    while pending:
        chosen = pending.pop()
        if any(clash.issubset(chosen) for clash in clashes):
            continue
        if len(chosen) == len(choices):
            yield chosen
        else:
            pending += [(*chosen, each) for each in reversed(choices[len(chosen)])]
