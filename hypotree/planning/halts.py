"""The goals that nothing is to be handed out for, for now."""

from collections.abc import Sequence

from hypotree.model.nodes import Node, Steering
from hypotree.model.text import count_of
from hypotree.planning.patience import fruitless_streak
from hypotree.planning.steps import Done, DoneReason
from hypotree.store.store import Store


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
