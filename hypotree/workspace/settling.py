"""After a batch of events: solve the slice that it touched, and store what changed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean

from hypotree.logic.conclusions import conclude, conclude_goals
from hypotree.logic.facts import Situation, facts_of
from hypotree.logic.readings import passed_commit
from hypotree.logic.ruleset import RuleSet
from hypotree.logic.slicing import merged_components
from hypotree.model.beliefs import Change, Conclusion
from hypotree.model.events import Event
from hypotree.model.nodes import Status
from hypotree.store.slices import Description, Stored
from hypotree.store.store import Store
from hypotree.workspace.situations import situations_of

_NOTHING_DERIVED = Conclusion()


def settle(store: Store, rules: RuleSet, touched: Collection[str], last: Event) -> list[Change]:
    slices = store.slices
    slices.describe(_describe(s, rules) for s in situations_of(store, touched, rules.thresholds))
    slices.merge(merged_components(slices.links(touched)))

    hypotheses = slices.hypotheses_in(slices.components(touched))
    conclusions = conclude(rules, _facts(hypotheses)) if hypotheses else {}
    changes, fed = _keep(store, rules, last, hypotheses, conclusions)

    if goals := slices.goals_among(fed.union(touched)):
        # A parent of one goal may itself have just become a goal, and then feeds nothing.
        slices.stop_feeding([goal.node_id for goal in goals])
        kinds = {goal.node_id: slices.kinds_of_parent(goal.node_id) for goal in goals}
        moved, _ = _keep(store, rules, last, goals, conclude_goals(rules, _facts(goals), kinds))
        changes += moved
    return changes


def _facts(nodes: Iterable[Stored]) -> str:
    return "".join([node.facts for node in nodes])


def _describe(situation: Situation, rules: RuleSet) -> Description:
    node, standing = situation.node, situation.standing
    durations = [seconds for live in standing.live if (seconds := live.newest.evidence.duration_s)]
    cost = node.estimated_cost or (fmean(durations) if durations else None)
    merit = (node.prior or 0.5) / (cost or 1.0)
    facts = facts_of(situation, rules.optional_inputs)
    return Description(node.id, facts, standing, passed_commit(standing.reading), cost, merit)


def _keep(
    store: Store,
    rules: RuleSet,
    last: Event,
    nodes: Sequence[Stored],
    conclusions: Mapping[str, Conclusion],
) -> tuple[list[Change], set[str]]:
    """Store what differs. Returns the changes of status, and the goals to solve again."""
    pairs = ((old, conclusions.get(old.node_id, _NOTHING_DERIVED)) for old in nodes)
    different = [(old, new) for old, new in pairs if not old.agrees_with(new)]
    if not different:
        return [], set()
    moved = [(old, new) for old, new in different if (old.status, old.reason) != new[:2]]
    store.history.begin(last, rules.digest, moved)
    changes = [
        Change(old.node_id, before, new.status, new.reason)
        for old, new in moved
        if (before := Status(old.status or Status.UNTESTED)) is not new.status
    ]
    return changes, store.slices.conclude(different)
