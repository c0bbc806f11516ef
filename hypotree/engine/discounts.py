"""Asks the rules which results do not count. That is settled before any verdict.

These rules see every result that is not retracted, each with the verdict that it has alone. What
they discount is then left out of its node's record, exactly as a retracted result is.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from hypotree.asp import sandbox, vetting
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.solver import applicable, solve_with_warnings
from hypotree.asp.terms import quote
from hypotree.engine.counted import Discounts, discounts_in, stored_discounts
from hypotree.engine.facts import facts_of, time_term
from hypotree.engine.inputs import NodeInputs, load_inputs
from hypotree.engine.verdict_facts import Measured
from hypotree.engine.verdicts import summarise
from hypotree.model.atoms import Atom
from hypotree.model.evidence import EvidenceKind, LiveRecord, LoggedEvidence, Override, time_of
from hypotree.model.nodes import Status
from hypotree.model.readings import RecordSummary, Verdict
from hypotree.model.rule_problems import SliceWidth
from hypotree.store.store import Store


class DiscountUpdate:
    """What the rules discount once some nodes have changed."""

    def __init__(
        self, store: Store, rules: RuleSet, touched: Sequence[NodeInputs], ids: Collection[str]
    ) -> None:
        """`touched` are the nodes of `ids` that still exist."""
        self.changed: dict[str, Mapping[int, tuple[str, ...]]] = {}
        """All the discounts of each node for which they are not as they were."""
        self.facts: dict[str, str] = {}
        """Of the touched nodes, to be kept for the next solve of a project's own rules."""
        self.discounted: list[int] = []
        self.restored: list[int] = []
        self.warnings: list[str] = []

        reliance = _reliance(store, touched)
        ids = {*ids, *(i for each in touched if each.node.clue for i in each.node.clue.rules_out)}
        affected = {node for node, assumption in reliance if node in ids or assumption in ids}
        scope = affected | {assumption for node, assumption in reliance if node in affected}
        if not (scope or rules.discounts.project):
            self._compare({each.node.id: each.discounts for each in touched}, {})
            return
        kept = {}
        if rules.discounts.project:
            self.facts = discount_facts(touched, rules)
            kept = _kept_facts(store, rules, scope.union(ids))
            scope |= {assumption for node, assumption in reliance if node in kept}
            affected = set(kept)
        affected.update(each.node.id for each in touched)
        texts = kept | self.facts | discount_facts(load_inputs(store, scope, rules), rules, scope)
        atoms, self.warnings = sandbox.limited(
            solve_discounts, rules.discounts, "".join(texts.values()) + clue_facts(store, scope)
        )
        before = stored_discounts(store, None)
        self._compare(
            {node_id: before.get(node_id, {}) for node_id in affected}, discounts_in(atoms)
        )

    def _compare(self, before: Discounts, after: Discounts) -> None:
        for node_id in sorted(before):
            if before[node_id] != (now := after.get(node_id, {})):
                self.changed[node_id] = now
                self.discounted += sorted(now.keys() - before[node_id].keys())
                self.restored += sorted(before[node_id].keys() - now.keys())


def discount_facts(
    nodes: Sequence[NodeInputs], rules: RuleSet, assumed: Collection[str] = ()
) -> dict[str, str]:
    """The facts of each node as the rules for `discount` see it."""
    optional = rules.discounts.optional_inputs
    found = {}
    for inputs, every_result in zip(nodes, _judged_alone(nodes, rules), strict=True):
        facts = facts_of(
            replace(inputs, standing=every_result, discounts={}, lead=None, campaigns=()),
            optional,
            rules,
        )
        more = _of_record(inputs, rules, is_assumed=inputs.node.id in assumed)
        found[inputs.node.id] = facts + "".join(f"{fact}." for fact in more)
    return found


def facts_for_proof(store: Store, rules: RuleSet, node_id: str) -> str:
    """All that the rules need to conclude the discounts of one node."""
    assumed = {assumption for node, assumption in _reliance(store, ()) if node == node_id}
    kept = _kept_facts(store, rules, [node_id]) if rules.discounts.project else {}
    fresh = discount_facts(load_inputs(store, {node_id, *assumed}, rules), rules, assumed)
    return "".join((kept | fresh).values()) + clue_facts(store, assumed)


def clue_facts(store: Store, assumed: Collection[str]) -> str:
    """When clues ruled out these nodes. As for their own failures, a discounted one counts."""
    checks = store.graph.nodes(store.checks.naming(assumed)) if assumed else {}
    records = store.records.live(checks) if checks else {}
    return "".join(
        f"ruled_out_at({quote(node_id)},{time_term(time_of(entry), entry.seq)})."
        for check_id, record in records.items()
        if (clue := checks[check_id].clue)
        for node_id in clue.rules_out
        for entry in record
        if node_id in assumed and isinstance(entry, LoggedEvidence)
    )


def _reliance(store: Store, touched: Sequence[NodeInputs]) -> set[tuple[str, str]]:
    """Each node with each node that one of its results assumes."""
    stored = {(str(a.args[0]), str(a.args[1])) for a in store.beliefs.findings("relies_on")}
    return stored | {
        (each.node.id, assumption) for each in touched for assumption in each.assumptions
    }


def _kept_facts(store: Store, rules: RuleSet, ids: Collection[str]) -> dict[str, str]:
    slices = store.slices
    if vetting.slice_width(rules, of_discounts=True) is SliceWidth.COMPONENT:
        nodes = slices.hypotheses_in(slices.components(ids))
    else:
        nodes = slices.everything()
    return {node.node_id: node.discount_facts for node in nodes}


def _judged_alone(nodes: Sequence[NodeInputs], rules: RuleSet) -> Iterator[RecordSummary]:
    """For each node, a summary with no standing reading, in which every result is live."""
    results = [[e for e in each.record if isinstance(e, LoggedEvidence)] for each in nodes]
    alone = [
        replace(each.measured, record=LiveRecord((logged,)))
        for each, own in zip(nodes, results, strict=True)
        for logged in own
        if logged.evidence.kind is EvidenceKind.LOGICAL
    ]
    live = {s.live[0].newest.evidence.id: s.live[0] for s in summarise(alone, rules)}
    for own in results:
        errors = tuple(logged for logged in own if logged.evidence.id not in live)
        readings = tuple(live[logged.evidence.id] for logged in own if logged.evidence.id in live)
        yield RecordSummary(live=readings, errors_in_a_row=errors)


def _of_record(inputs: NodeInputs, rules: RuleSet, *, is_assumed: bool) -> Iterator[str]:
    me, record = quote(inputs.node.id), inputs.record
    for index, entry in enumerate(record):
        time = time_term(time_of(entry), entry.seq)
        if isinstance(entry, Override):
            if is_assumed and entry.status is Status.INVALIDATED:
                yield f"invalidated_by_hand({me},{time})"
            continue
        number = entry.evidence.id
        yield f"recorded({me},{number},{time})"
        yield from (f"assumes({number},{quote(node)})" for node in entry.evidence.assumes)
        if is_assumed and _stands_as_passed(inputs.measured, record[: index + 1], rules):
            yield f"left_verified({number})"


def _stands_as_passed(
    measured: Measured, record: Sequence[LoggedEvidence | Override], rules: RuleSet
) -> bool:
    [summary] = summarise([replace(measured, record=LiveRecord.of(record))], rules)
    return bool(summary.reading and summary.reading.verdict is Verdict.PASSED)


def solve_discounts(rules: RuleSet, facts: str) -> tuple[list[Atom], list[str]]:
    facts += rules.table_facts
    return solve_with_warnings(applicable(rules.program + rules.discount_outputs, facts), facts)
