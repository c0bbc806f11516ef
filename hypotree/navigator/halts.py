"""The goals that nothing is to be handed out for, for now."""

from collections.abc import Sequence

from hypotree.model.nodes import Steering
from hypotree.navigator.steps import Done, Reason
from hypotree.store.store import Store


def halts_among(store: Store, goal_ids: Sequence[str]) -> dict[str, Done]:
    """Each halted goal, with what to tell a caller who asks for its work."""
    if not goal_ids:
        return {}
    steering = store.steering.all()
    return {
        goal_id: Done(
            Reason.BLOCKED_FRONTIER,
            f"{goal_id!r} is paused, so nothing that only it needs is handed out. "
            "A person can go on with `hypotree resume`.",
        )
        for goal_id in goal_ids
        if steering.get(goal_id) is Steering.SUSPENDED
    }
