"""After a batch of events: solve the slices that it touched, and store what changed."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import fmean

from hypotree.asp import vetting
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.sandbox import RuleFailure
from hypotree.engine import neighbourhood
from hypotree.engine.conclusions import conclude, conclude_goals
from hypotree.engine.counted import stored_discounts
from hypotree.engine.discounts import DiscountUpdate, discount_facts
from hypotree.engine.facts import facts_of
from hypotree.engine.improving import compared_with
from hypotree.engine.inputs import NodeInputs, load_inputs
from hypotree.engine.slices import facts_in, merged_components, slices_of, surroundings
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

    keeper = _ConclusionWriter(store, rules, last, settlement)
    if (reach := vetting.slice_width(rules)) is SliceWidth.COMPONENT:
        _settle_apart(store, rules, ids, keeper)
    else:
        _settle_together(store, rules, ids, keeper, reach)
    return settlement


def _settle_apart(
    store: Store, rules: RuleSet, ids: list[str], keeper: "_ConclusionWriter"
) -> None:
    """Hypotheses first, and then the goals, from what their parents and their odds now are."""
    slices = store.slices
    if not _settle_neighbourhood(store, rules, ids, keeper):
        _settle_components(store, ids, keeper)
    weighed = _goals_to_weigh(store, ids)
    _describe_odds(store, rules, weighed)
    if goals := slices.goals_among(keeper.fed_goals.union(ids, weighed)):
        # A parent of one goal may itself have just become a goal, and then feeds nothing.
        slices.stop_feeding([goal.node_id for goal in goals])
        kinds = slices.kinds_of_teller([goal.node_id for goal in goals])
        keeper.keep(goals, conclude_goals(rules, facts_in(goals), kinds))


def _settle_neighbourhood(
    store: Store, rules: RuleSet, ids: list[str], keeper: "_ConclusionWriter"
) -> bool:
    solved = None
    if rules.has_neighbourhoods and neighbourhood.is_worth_trying(store, ids):
        with suppress(RuleFailure):  # The rules are judged by how they do on each component.
            solved = neighbourhood.solve_around(store, rules, ids)
    if solved:
        keeper.settlement.remarks += solved.remarks
        keeper.keep(solved.nodes, solved.conclusions)
    return bool(solved)


def _settle_components(store: Store, ids: list[str], keeper: "_ConclusionWriter") -> None:
    slices = store.slices
    for nodes in filter(None, slices_of(store, ids)):
        try:
            keeper.keep(nodes, keeper.solve(nodes))
        except RuleFailure:
            # The limits are for one component, however many happen to be solved together.
            components = slices.components([node.node_id for node in nodes])
            if len(components) == 1:
                raise
            for one in map(slices.hypotheses_in, ([component] for component in components)):
                keeper.keep(one, keeper.solve(one))


def _settle_together(
    store: Store, rules: RuleSet, ids: list[str], keeper: "_ConclusionWriter", reach: SliceWidth
) -> None:
    """One solve, or two if there are odds to weigh, as those follow from which answers are dead."""
    nodes = surroundings(store, ids, reach)
    if weighed := _goals_to_weigh(store, [node.node_id for node in nodes]):
        goal_ids = {goal.node_id for goal in store.beliefs.goals()}
        keeper.keep([node for node in nodes if node.node_id not in goal_ids], keeper.solve(nodes))
        _describe_odds(store, rules, weighed)
        nodes = surroundings(store, [*ids, *weighed], reach)
    if nodes:
        keeper.keep(nodes, keeper.solve(nodes))


def _goals_to_weigh(store: Store, ids: Collection[str]) -> set[str]:
    """The goals whose odds a change to these nodes may move."""
    if not (by_question := store.checks.weighed_goals()):
        return set()
    moved = (by_question[q] for q in store.checks.questions_beside(ids, by_question))
    return set().union(*by_question.values()).intersection(ids).union(*moved)


def _describe_odds(store: Store, rules: RuleSet, goal_ids: Collection[str]) -> None:
    if loaded := load_inputs(store, sorted(goal_ids), rules):
        early = discount_facts(loaded, rules) if rules.discounts.project else {}
        store.slices.describe(_describe(each, rules, early.get(each.node.id)) for each in loaded)


def _describe_all(
    store: Store, rules: RuleSet, ids: list[str], settlement: Settlement
) -> list[str]:
    """Write the facts of these nodes anew, and of any others that they bear on.

    Returns those others.
    """
    loaded = {inputs.node.id: inputs for inputs in load_inputs(store, ids, rules, with_odds=False)}
    early: dict[str, str] = {}
    given, changed = set(loaded), dict[str, Mapping[int, tuple[str, ...]]]()
    if rules.discounts.builtin:
        update = DiscountUpdate(store, rules, list(loaded.values()), set(ids))
        settlement.remarks += update.warnings
        again = load_inputs(store, update.changed, rules, update.changed)
        changed = update.changed
        early = update.facts | (discount_facts(again, rules) if rules.discounts.project else {})
        loaded.update((inputs.node.id, inputs) for inputs in again)
        settlement.discounted, settlement.restored = update.discounted, update.restored
    if compared := compared_with(store, [each.node for each in loaded.values() if each.campaigns]):
        again = load_inputs(
            store, compared, rules, {**stored_discounts(store, compared), **changed}
        )
        early |= discount_facts(again, rules) if rules.discounts.project else {}
        loaded.update((inputs.node.id, inputs) for inputs in again)
    store.slices.describe(_describe(each, rules, early.get(i)) for i, each in loaded.items())
    settlement.naming += name_values(inputs.measured for inputs in loaded.values())
    return [node_id for node_id in loaded if node_id not in given]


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

    def solve(self, nodes: Sequence[StoredNode]) -> Mapping[str, Conclusion]:
        return conclude(self._rules, facts_in(nodes), remarks=self.settlement.remarks)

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
