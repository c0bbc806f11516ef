"""What the caller must do when there is nothing to hand out and no combination to ask for."""

from collections.abc import Sequence

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import DEAD, UNSETTLED, Status, Steering
from hypotree.model.readings import Verdict
from hypotree.model.text import quoted
from hypotree.planning.conflicts import conflicts
from hypotree.planning.scope import Scope
from hypotree.planning.steps import Done, DoneReason
from hypotree.planning.trials import Trials
from hypotree.store.store import Store


def explain_dead_end(
    store: Store, scope: Scope, unmet_goals: Sequence[Belief], awaited: Sequence[str]
) -> Done:
    if questions := _dead_questions(store, scope):
        return Done(
            DoneReason.DEAD_QUESTION,
            f"Every answer to {quoted(questions)} is ruled out. Create another answer in that "
            "exclusion_group, or retract a result that was wrong.",
        )
    if awaited:
        return awaiting(awaited)
    if suspects := _suspects(store, scope):
        return Done(
            DoneReason.BLOCKED_FRONTIER,
            f"{quoted(suspects)} failed in a combination that no swap or re-test can narrow. "
            "Create a rival answer to swap in, test the combination without one of them, or set "
            "their status with update_status.",
        )
    stuck, steering = _stuck(store, scope), store.steering.all()
    if paused := [node_id for node_id in stuck if steering.get(node_id) is Steering.PAUSED]:
        advice = (
            f"{quoted(paused)} is paused. A person can go on with `hypotree steer NODE normal`."
        )
        return Done(DoneReason.BLOCKED_FRONTIER, advice)
    if stuck:
        return Done(
            DoneReason.BLOCKED_FRONTIER,
            f"{quoted(stuck)} cannot be offered: a parent is not VERIFIED, or the node is blocked, "
            "withheld or not testable alone. Record a result anyway, or rewire or reopen it.",
        )
    goal_ids = [goal.node_id for goal in unmet_goals]
    if unreachable := store.beliefs.marked("unreachable", goal_ids):
        return Done(
            DoneReason.UNREACHABLE_GOAL,
            f"{quoted(unreachable)} needs something that is ruled out. Create another approach and "
            "wire it to the goal, and remove the dead edge with revise_graph.",
        )
    above = store.beliefs.of(store.graph.ancestors(goal_ids)).values()
    if needed := [b.node_id for b in above if b.status is Status.EXHAUSTED]:
        return Done(
            DoneReason.BLOCKED_FRONTIER,
            f"{quoted(goal_ids)} rests on {quoted(needed)}, which fell short or lost to a rival. "
            "Wire the goal to what worked, or test that node anyway.",
        )
    if goal_ids:
        unwired = [goal for goal in goal_ids if not store.graph.has_parents(goal)]
        if unwired:
            advice = f"Nothing feeds {quoted(unwired)}. "
            advice += "Wire it to the work that meets it, with add_edges."
            return Done(DoneReason.GOAL_SCOPE_EMPTY, advice)
        advice = f"Nothing is left to test, but {quoted(goal_ids)} is not met. Ask why it is not."
        return Done(DoneReason.BLOCKED_FRONTIER, advice)
    return Done(DoneReason.EMPTY_FRONTIER, "Nothing is left to test.")


def awaiting(leased: Sequence[str]) -> Done:
    advice = f"Waiting for results on {quoted(leased)}. Record them, or release their claims."
    return Done(DoneReason.AWAITING_EVIDENCE, advice)


def _suspects(store: Store, scope: Scope) -> list[str]:
    """Of the failed combinations, unless a combination that passed has made them moot."""
    passed = [members for members, _ in Trials(store).ending_in(Verdict.PASSED)]
    solved = set(store.beliefs.rivals({member for members in passed for member in members}))
    suspects = (
        suspect
        for conflict in conflicts(store)
        if conflict.is_unresolved and conflict.is_combination and conflict.source in scope
        if not solved.issuperset(conflict.suspects)
        for suspect in conflict.suspects
    )
    return list(dict.fromkeys(suspects))


def _dead_questions(store: Store, scope: Scope) -> list[str]:
    """Not those under a dead premise, where a new answer would be pruned too."""
    answers = store.beliefs.of(store.beliefs.marked("unanswerable", scope.ids))
    parents = store.graph.parents(answers)
    premises = store.beliefs.of({parent for each in parents.values() for parent in each})
    return list(
        dict.fromkeys(
            str(answer.question)
            for answer in answers.values()
            if answer.status is not Status.PRUNED
            and not any(premises[parent].status in DEAD for parent in parents[answer.node_id])
        )
    )


def _stuck(store: Store, scope: Scope) -> list[str]:
    return [b.node_id for b in store.beliefs.hypotheses_with(UNSETTLED) if b.node_id in scope]
