"""What the caller must do when there is nothing to hand out and no combination to ask for."""

from collections.abc import Sequence

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import UNSETTLED, Status
from hypotree.model.prose import some
from hypotree.navigator.scope import Scope
from hypotree.navigator.steps import Done, Reason
from hypotree.store.store import Store


def explain_dead_end(
    store: Store, scope: Scope, unmet_goals: Sequence[Belief], awaited: Sequence[str]
) -> Done:
    if questions := _dead_questions(store, scope):
        return Done(
            Reason.DEAD_QUESTION,
            f"Every answer to {some(questions)} is ruled out. Create another answer in that "
            "exclusion_group, or retract a result that was wrong.",
        )
    if awaited:
        return awaiting(awaited)
    if suspects := _suspects(store, scope):
        return Done(
            Reason.BLOCKED_FRONTIER,
            f"{some(suspects)} failed in a combination that no swap or re-test can narrow. Create "
            "a rival answer to swap in, test the combination without one of them, or set "
            "their status with update_status.",
        )
    if stuck := _stuck(store, scope):
        return Done(
            Reason.BLOCKED_FRONTIER,
            f"{some(stuck)} cannot be offered: a parent is not VERIFIED, or the node is blocked, "
            "withheld or not testable alone. Record a result anyway, or rewire or reopen it.",
        )
    goal_ids = [goal.node_id for goal in unmet_goals]
    if unreachable := store.beliefs.marked("unreachable", goal_ids):
        return Done(
            Reason.UNREACHABLE_GOAL,
            f"{some(unreachable)} needs something that is ruled out. Create another approach and "
            "wire it to the goal, and remove the dead edge with revise_graph.",
        )
    above = store.beliefs.of(store.graph.ancestors(goal_ids)).values()
    if needed := [b.node_id for b in above if b.status is Status.EXHAUSTED]:
        return Done(
            Reason.BLOCKED_FRONTIER,
            f"{some(goal_ids)} rests on {some(needed)}, which fell short or lost to a rival. "
            "Wire the goal to what worked, or test that node anyway.",
        )
    unmet = f" Wire {some(goal_ids)} to the work that meets it, with add_edges." if goal_ids else ""
    return Done(Reason.EMPTY_FRONTIER, f"Nothing is left to test.{unmet}")


def awaiting(leased: Sequence[str]) -> Done:
    advice = f"Waiting for results on {some(leased)}. Record them, or release their claims."
    return Done(Reason.AWAITING_EVIDENCE, advice)


def _suspects(store: Store, scope: Scope) -> list[str]:
    under_review = store.beliefs.hypotheses_with([Status.NEEDS_REVISION])
    return [b.node_id for b in under_review if b.reason == "suspected" and b.node_id in scope]


def _dead_questions(store: Store, scope: Scope) -> list[str]:
    """Those that died of their own results; a pruned one needs no new answers."""
    answers = store.beliefs.of(store.beliefs.marked("unanswerable", scope.ids)).values()
    return list(dict.fromkeys(str(a.question) for a in answers if a.status is not Status.PRUNED))


def _stuck(store: Store, scope: Scope) -> list[str]:
    unsettled = [b.node_id for b in store.beliefs.hypotheses_with(UNSETTLED) if b.node_id in scope]
    # A combination that was made only to hold a result is not work that anyone planned.
    nodes = store.graph.nodes(unsettled)
    return [node_id for node_id in unsettled if not nodes[node_id].composed]
