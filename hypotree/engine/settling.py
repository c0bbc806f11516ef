"""After a batch of events: solve the slices that it touched, and store what changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from hypotree.asp import vetting
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.sandbox import RuleFailure
from hypotree.engine.conclusions import conclude, conclude_goals
from hypotree.engine.discounts import DiscountUpdate, discount_facts
from hypotree.engine.facts import facts_of
from hypotree.engine.inputs import NodeInputs, load_inputs
from hypotree.engine.slices import facts_in, merged_components, slices_of
from hypotree.engine.value_names import name_values
from hypotree.model.atoms import Atom
from hypotree.model.beliefs import Change, Conclusion
from hypotree.model.events import Event, ValuesNamed
from hypotree.model.nodes import Status
from hypotree.model.rule_problems import SliceWidth
from hypotree.store.slices import NodeFacts, StoredNode
from hypotree.store.store import Store

_NOTHING_DERIVED = Conclusion()


@dataclass
class Settlement:
    changes: list[Change] = field(default_factory=list)
    new_warnings: list[Atom] = field(default_factory=list)
    naming: list[ValuesNamed] = field(default_factory=list)
    """To be logged next: the metrics that values are being taken for."""
    discounted: list[int] = field(default_factory=list)
    restored: list[int] = field(default_factory=list)
    """The results that have just stopped counting, and those that count again."""
    remarks: list[str] = field(default_factory=list)
    """Where the rules' arithmetic met something that has no value."""


def settle(store: Store, rules: RuleSet, touched: Collection[str], last: Event) -> Settlement:
    slices, ids = store.slices, list(touched)
    slices.merge(merged_components(slices.links(ids)))
    settlement = Settlement()
    ids += _describe_all(store, rules, ids, settlement)

    keeper, reach = (
        _ConclusionWriter(store, rules, last, settlement),
        vetting.slice_width(rules),
    )
    for nodes in filter(None, slices_of(store, ids, reach)):
        try:
            keeper.keep(nodes, conclude(rules, facts_in(nodes), remarks=settlement.remarks))
        except RuleFailure:
            # The limits are for one component, however many happen to be solved together.
            components = slices.components([node.node_id for node in nodes])
            if reach is not SliceWidth.COMPONENT or len(components) == 1:
                raise
            for one in map(slices.hypotheses_in, ([component] for component in components)):
                keeper.keep(one, conclude(rules, facts_in(one), remarks=settlement.remarks))
    if reach is SliceWidth.COMPONENT and (goals := slices.goals_among(keeper.fed_goals.union(ids))):
        # A parent of one goal may itself have just become a goal, and then feeds nothing.
        slices.stop_feeding([goal.node_id for goal in goals])
        kinds = {goal.node_id: slices.kinds_of_parent(goal.node_id) for goal in goals}
        keeper.keep(goals, conclude_goals(rules, facts_in(goals), kinds))
    return settlement


def _describe_all(
    store: Store, rules: RuleSet, ids: list[str], settlement: Settlement
) -> list[str]:
    """Write the facts of these nodes anew, and of any others whose discounts have changed.

    Returns those others.
    """
    loaded = {inputs.node.id: inputs for inputs in load_inputs(store, ids, rules)}
    early: dict[str, str] = {}
    others: list[str] = []
    if rules.discounts.builtin:
        update = DiscountUpdate(store, rules, list(loaded.values()), set(ids))
        settlement.remarks += update.warnings
        again = load_inputs(store, update.changed, rules, update.changed)
        others = [inputs.node.id for inputs in again if inputs.node.id not in loaded]
        early = update.facts | (discount_facts(again, rules) if rules.discounts.project else {})
        loaded.update((inputs.node.id, inputs) for inputs in again)
        settlement.discounted, settlement.restored = update.discounted, update.restored
    store.slices.describe(_describe(each, rules, early.get(i)) for i, each in loaded.items())
    settlement.naming += name_values(inputs.measured for inputs in loaded.values())
    return others


def _describe(inputs: NodeInputs, rules: RuleSet, early_facts: str | None) -> NodeFacts:
    node, standing = inputs.node, inputs.standing
    durations = [seconds for live in standing.live if (seconds := live.newest.evidence.duration_s)]
    cost = node.estimated_cost or (fmean(durations) if durations else None)
    merit = (node.prior or 0.5) / (cost or 1.0)
    facts = facts_of(inputs, rules.without_early_stages.optional_inputs, rules)
    if early_facts:
        facts += f"\n{early_facts}"
    return NodeFacts(node.id, facts, standing, standing.passed_commit, cost, merit)


class _ConclusionWriter:
    """Stores the conclusions that differ from before, and notes what that changes."""

    def __init__(self, store: Store, rules: RuleSet, last: Event, settlement: Settlement) -> None:
        self._store, self._rules, self._last = store, rules, last
        self.settlement = settlement
        self.fed_goals: set[str] = set()

    def keep(self, nodes: Sequence[StoredNode], conclusions: Mapping[str, Conclusion]) -> None:
        pairs = ((old, conclusions.get(old.node_id, _NOTHING_DERIVED)) for old in nodes)
        different = [(old, new) for old, new in pairs if not old.agrees_with(new)]
        if not different:
            return
        moved = [(old, new) for old, new in different if (old.status, old.reason) != new[:2]]
        self._store.history.begin(self._last, self._rules.digest, moved)
        self.settlement.changes += (
            Change(old.node_id, before, new.status, new.reason)
            for old, new in moved
            if (before := Status(old.status or Status.UNTESTED)) is not new.status
        )
        self.settlement.new_warnings += (
            atom
            for old, new in different
            for atom in new.findings
            if atom.predicate == "warn" and not old.had(atom)
        )
        self.fed_goals |= self._store.slices.conclude(different)
