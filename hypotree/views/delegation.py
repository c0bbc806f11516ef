"""Shows who has which goal, and what is left of each budget."""

from hypotree.model.handover import SubGoal
from hypotree.model.nodes import Status
from hypotree.planning.budgets import Account, Ledger
from hypotree.planning.halts import pauses_among
from hypotree.store.store import Store
from hypotree.views.bounds import Json, without_empty


def tree_view(store: Store, ledger: Ledger, goal_id: str | None) -> list[Json]:
    """Every tree, or the goals above and under one. Each goal comes before those under it."""
    tree, ids = ledger.tree, ledger.tree.goal_ids()
    if goal_id:
        related = {*tree.upwards(goal_id), *(each.goal_id for each in tree.below(goal_id))}
        ids = [each for each in ids if each in related]
    return [share_view(store, ledger, each) for each in ids]


def share_view(store: Store, ledger: Ledger, goal_id: str) -> Json:
    tree, account = ledger.tree, ledger.accounts[goal_id]
    held = tree.sub_goals.get(goal_id)
    is_over = held is not None and not held.is_open
    return without_empty(
        {
            "goal_id": goal_id,
            "parent_goal_id": held and held.parent_goal_id,
            "level": len(tree.chain(goal_id)),
            "agent": held.agent if held else tree.holder(goal_id),
            "state": _state(store, ledger, goal_id, held),
        }
    ) | ({"budget": account.budget, "spent": account.spent} if is_over else account_view(account))


def account_view(account: Account) -> Json:
    """`budget` is the sum of the rest, unless it was overspent."""
    view = {
        "budget": account.budget,
        "spent": account.spent,
        "leased": len(account.leased),
        "handed_out": account.handed_out,
        "budget_left": account.left,
    }
    return {key: count for key, count in view.items() if count is not None}


def _state(store: Store, ledger: Ledger, goal_id: str, held: SubGoal | None) -> str:
    if store.beliefs.get(goal_id).status is Status.VERIFIED:
        return "met"
    if held and not held.is_open:
        return "returned"
    if pauses_among(store, [goal_id]):
        return "paused"
    return "budget_spent" if ledger.accounts[goal_id].is_spent else "open"
