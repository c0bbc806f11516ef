"""Solves the neighbourhood of a change, and widens it while conclusions at its edge keep changing.

`rules/readout/boundary.lp` has what crosses that edge.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from hypotree.asp.ruleset import RuleSet
from hypotree.engine.conclusions import conclude_within
from hypotree.engine.slices import facts_in
from hypotree.model.atoms import Atom
from hypotree.model.beliefs import Conclusion
from hypotree.model.nodes import DEAD, EdgeType, Status
from hypotree.store.slices import TELLS, StoredNode
from hypotree.store.store import Store

# Up to this size, or a few times the change, finding a neighbourhood costs more than it saves.
_SMALL_COMPONENT = 64
_TIMES_THE_CHANGE = 4
_MOST_ROUNDS = 12
_GROWTH_OF_A_CASCADE = 16
_SHOWS = "shows"


class Solved(NamedTuple):
    nodes: list[StoredNode]
    conclusions: Mapping[str, Conclusion]
    remarks: list[str]


def is_worth_trying(store: Store, ids: Collection[str]) -> bool:
    small = max(_SMALL_COMPONENT, _TIMES_THE_CHANGE * len(ids))
    return store.slices.has_more_around(ids, small)


def solve_around(store: Store, rules: RuleSet, ids: Collection[str]) -> Solved | None:
    """All that a change to `ids` moves, or None if their whole components must be solved."""
    slices = store.slices
    changed = [node.node_id for node in slices.hypotheses_among(ids)]
    above = slices.hypotheses_among(slices.parents_of(changed))
    wanted = {*changed, *slices.children_of(changed)}
    wanted.update(parent.node_id for parent in above if not _is_implicated(parent))
    is_cascade = False
    for _ in range(_MOST_ROUNDS):
        nodes = slices.hypotheses_among(store.checks.with_rivals(wanted))
        wanted = {node.node_id for node in nodes}
        parents = slices.hypotheses_among(set(slices.parents_of(wanted)) - wanted)
        if store.checks.naming(wanted) or any(map(_was_far_reaching, nodes + parents)):
            return None
        if any(map(_is_implicated, nodes)) or _may_bear_on_a_failure(store, nodes, parents):
            return None
        if lost := {parent.node_id for parent in parents if _passes_death_on(parent)}:
            wanted |= lost
            continue
        solved = _solve(store, rules, nodes, parents, stale=wanted.union(ids))
        if any(_far_reaching(i) in each.findings for i, each in solved.conclusions.items()):
            return None
        moved, told = _news(solved)
        beyond = {*slices.children_of(moved), *(n.node_id for n in slices.hypotheses_among(told))}
        if beyond <= wanted:
            return solved
        if is_cascade:
            beyond.update(slices.some_below(moved, _GROWTH_OF_A_CASCADE * len(wanted)))
        wanted |= beyond
        is_cascade = True
    return None


def _solve(
    store: Store,
    rules: RuleSet,
    nodes: list[StoredNode],
    parents: list[StoredNode],
    stale: Collection[str],
) -> Solved:
    ids = [node.node_id for node in nodes]
    shown = {p.node_id: [str(p.status).lower(), *_marks_shown(p.atoms)] for p in parents}
    told = store.slices.kinds_of_teller(ids, except_for=stale)
    remarks: list[str] = []
    found = conclude_within(rules, facts_in(nodes + parents), shown, told, remarks)
    return Solved(nodes, {node_id: found.get(node_id, Conclusion()) for node_id in ids}, remarks)


def _news(solved: Solved) -> tuple[list[str], set[str]]:
    """The nodes that look different to their children, and those that are told something new."""
    moved, told = [], set[str]()
    for old in solved.nodes:
        new = solved.conclusions[old.node_id]
        if old.agrees_with(new):
            continue
        different = set(old.atoms).symmetric_difference(new.findings)
        told.update(str(atom.args[1]) for atom in different if atom.predicate == TELLS)
        if old.status != new.status or {_SHOWS, "unanswerable"} & {a.predicate for a in different}:
            moved.append(old.node_id)
    return moved, told


def _marks_shown(findings: Iterable[Atom]) -> list[str]:
    return [str(atom.args[1]) for atom in findings if atom.predicate == _SHOWS]


def _far_reaching(node_id: str) -> Atom:
    return Atom(_SHOWS, (node_id, "far_reaching"))


def _was_far_reaching(node: StoredNode) -> bool:
    return node.had(_far_reaching(node.node_id))


def _is_implicated(node: StoredNode) -> bool:
    return node.had(Atom(_SHOWS, (node.node_id, "implicated")))


def _may_bear_on_a_failure(
    store: Store, nodes: list[StoredNode], parents: list[StoredNode]
) -> bool:
    """Whether `causes.lp` may compare one of these nodes with a failure, or has done."""
    if not (implicated := {parent.node_id for parent in parents if _is_implicated(parent)}):
        return False
    held = store.graph.parents([node.node_id for node in nodes], EdgeType.DEPENDENCY)
    beside = [node for node in nodes if not implicated.isdisjoint(held[node.node_id])]
    if any(node.status not in (None, Status.UNTESTED) for node in beside):
        return True
    needs: dict[object, set[str]] = defaultdict(set)
    for atom in store.beliefs.findings("thought_to_need"):
        needs[atom.args[0]].add(str(atom.args[1]))
    failures = store.graph.parents(store.beliefs.marked("failure"), EdgeType.DEPENDENCY).values()
    return any(
        any(needed <= members for needed in needs.values())
        or any(len(set(failure) - members) <= 1 for failure in failures)
        for members in (set(held[node.node_id]) for node in beside)
    )


def _passes_death_on(node: StoredNode) -> bool:
    return node.status in DEAD or node.had(Atom("unanswerable", (node.node_id,)))
