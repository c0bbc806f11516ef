"""After a batch of events: solve the slices that it touched, and store what changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from hypotree.asp import vetting
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.sandbox import RuleFailure
from hypotree.engine.conclusions import conclude, conclude_goals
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
_DESCRIBED_AT_ONCE = 10_000


@dataclass
class Settlement:
    changes: list[Change] = field(default_factory=list)
    new_warnings: list[Atom] = field(default_factory=list)
    naming: list[ValuesNamed] = field(default_factory=list)
    """To be logged next: the metrics that values are being taken for."""


def settle(store: Store, rules: RuleSet, touched: Collection[str], last: Event) -> Settlement:
    slices, ids = store.slices, list(touched)
    naming = []
    for start in range(0, len(ids), _DESCRIBED_AT_ONCE):
        found = load_inputs(store, ids[start : start + _DESCRIBED_AT_ONCE], rules)
        naming += name_values(inputs.measured for inputs in found)
        slices.describe(_describe(inputs, rules) for inputs in found)
    slices.merge(merged_components(slices.links(ids)))

    keeper, reach = _ConclusionWriter(store, rules, last), vetting.slice_width(rules)
    for nodes in filter(None, slices_of(store, ids, reach)):
        try:
            keeper.keep(nodes, conclude(rules, facts_in(nodes)))
        except RuleFailure:
            # The limits are for one component, however many happen to be solved together.
            components = slices.components([node.node_id for node in nodes])
            if reach is not SliceWidth.COMPONENT or len(components) == 1:
                raise
            for one in map(slices.hypotheses_in, ([component] for component in components)):
                keeper.keep(one, conclude(rules, facts_in(one)))
    if reach is SliceWidth.COMPONENT and (goals := slices.goals_among(keeper.fed_goals.union(ids))):
        # A parent of one goal may itself have just become a goal, and then feeds nothing.
        slices.stop_feeding([goal.node_id for goal in goals])
        kinds = {goal.node_id: slices.kinds_of_parent(goal.node_id) for goal in goals}
        keeper.keep(goals, conclude_goals(rules, facts_in(goals), kinds))
    return replace(keeper.settlement, naming=naming)


def _describe(inputs: NodeInputs, rules: RuleSet) -> NodeFacts:
    node, standing = inputs.node, inputs.standing
    durations = [seconds for live in standing.live if (seconds := live.newest.evidence.duration_s)]
    cost = node.estimated_cost or (fmean(durations) if durations else None)
    merit = (node.prior or 0.5) / (cost or 1.0)
    facts = facts_of(inputs, rules.optional_inputs)
    return NodeFacts(node.id, facts, standing, standing.passed_commit, cost, merit)


class _ConclusionWriter:
    """Stores the conclusions that differ from before, and notes what that changes."""

    def __init__(self, store: Store, rules: RuleSet, last: Event) -> None:
        self._store, self._rules, self._last = store, rules, last
        self.settlement = Settlement()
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
