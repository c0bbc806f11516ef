"""Commands that hand a sub-goal to an agent, and take it back."""

from hypotree.commands import handover, ownership
from hypotree.commands.transaction import Transaction
from hypotree.model.callers import TokenScope
from hypotree.model.errors import Refusal
from hypotree.model.events import GoalDelegated, GoalReturned
from hypotree.model.handover import GoalTree, Message
from hypotree.model.nodes import Status
from hypotree.model.text import clip, count_of, quoted
from hypotree.planning.budgets import Ledger
from hypotree.store.store import Store

_MOST_LEVELS = 20


def delegate(transaction: Transaction, given: GoalDelegated) -> None:
    """Hand a goal out, or change the budget of one that is out. A repeat logs nothing."""
    store, goal_id = transaction.store, given.goal_id
    check_fits(store, given)
    tree = store.delegations.tree()
    _check_holds(transaction, tree, given.parent_goal_id)
    if not (held := tree.sub_goals.get(goal_id)):
        _check_holds(transaction, tree, goal_id)
    has = held.budget if held and held.is_open else 0
    if has == given.budget:
        return
    if store.beliefs.get(goal_id).status is Status.VERIFIED:
        raise Refusal(f"The goal {goal_id!r} is met already.")
    transaction.append(given)
    _check_affordable(ledger := Ledger(store), given, has)
    if (own := ledger.accounts[goal_id]).budget != given.budget:
        transaction.warnings.append(
            f"{goal_id!r} has a budget of its own, {own.budget}, of which only {own.left} is left. "
            "Raise that with revise_graph."
        )
    handover.send(
        transaction,
        given.agent,
        f"The goal {goal_id!r} is yours, with a budget of {count_of(given.budget, 'experiment')}: "
        f"{clip(store.graph.goal(goal_id).statement)} Call get_next_targets with that goal_id.",
        goal_id,
    )


def take_back(transaction: Transaction, goal_id: str) -> None:
    """End a delegation and all under it. Its agent may do so, and whoever holds a goal above."""
    store, caller = transaction.store, transaction.caller
    tree = store.delegations.tree()
    if not (held := tree.sub_goals.get(store.graph.goal(goal_id).id)):
        raise Refusal(f"The goal {goal_id!r} was never handed out.")
    if not held.is_open:
        return
    above = {each.delegator for each in tree.chain(goal_id)}
    caller.check_may_touch({held.agent, *above}, f"take back {goal_id!r}")
    for each in tree.ending_with(goal_id):
        transaction.append(GoalReturned(each.goal_id))
        text = f"{caller.author} ended the delegation of {each.goal_id!r} to {each.agent}."
        for name in sorted({each.agent, each.delegator} - {caller.author}):
            store.messages.post(Message(None, name, text, each.goal_id), transaction.time)


def check_fits(store: Store, given: GoalDelegated) -> None:
    """Check that the goals exist, and stay a tree in which each has one agent."""
    goal_id, parent_id = store.graph.goal(given.goal_id).id, given.parent_goal_id
    store.graph.goal(parent_id)
    tree = store.delegations.tree()
    above = tree.upwards(parent_id)
    if goal_id in above:
        cycle = [*above[above.index(goal_id) :: -1], goal_id]
        raise Refusal(f"Cycle: {' -> '.join(map(repr, cycle))}. A goal cannot be under itself.")
    if len(above) > _MOST_LEVELS:
        raise Refusal(f"{parent_id!r} is {_MOST_LEVELS} levels down, which is the most.")
    if (payer := tree.payer(parent_id)) != parent_id:
        raise Refusal(
            f"{parent_id!r} was met or taken back, so its budget has returned to {payer!r}."
        )
    if held := tree.sub_goals.get(goal_id):
        if held.is_open and (held.agent, held.parent_goal_id) != (given.agent, parent_id):
            raise Refusal(
                f"{goal_id!r} is {held.agent}'s, under {held.parent_goal_id!r}. It must be taken "
                "back first."
            )
        if parent_id != (payer := tree.payer(held.parent_goal_id)):
            raise Refusal(f"What {goal_id!r} spent counts for {payer!r}. Give that as its parent.")
    elif out := [each.goal_id for each in tree.children(goal_id) if each.is_open]:
        raise Refusal(f"{goal_id!r} has handed out {quoted(out)}, which must be taken back first.")


def _check_holds(transaction: Transaction, tree: GoalTree, goal_id: str) -> None:
    """Local callers are checked too, as agents that share a store can still be mistaken."""
    caller = transaction.caller
    if not (holder := tree.holder(goal_id)):
        setter = ownership.declarer(transaction.store, goal_id)
        caller.check_may_touch([setter], f"hand out {goal_id!r}")
    elif holder not in caller.names and caller.scope is not TokenScope.ADMIN:
        raise Refusal(
            f"The goal {goal_id!r} is {holder}'s, and you are {caller.author}. Only {holder} may "
            "hand out a part of it."
        )


def _check_affordable(ledger: Ledger, given: GoalDelegated, had: int) -> None:
    """Check the accounts as the delegation leaves them."""
    parent, own = ledger.accounts[given.parent_goal_id], ledger.accounts[given.goal_id]
    if given.budget < min(had, own.committed):
        raise Refusal(
            f"{given.goal_id!r} has spent, leased or handed out {own.committed} already, so its "
            f"budget cannot be {given.budget}."
        )
    if parent.budget and given.budget > had and (over := parent.committed - parent.budget) > 0:
        raise Refusal(
            f"{given.parent_goal_id!r} can give {given.goal_id!r} at most "
            f"{max(given.budget - over, had)}, not {given.budget}. The rest of its budget of "
            f"{parent.budget} is spent, leased or handed out."
        )
