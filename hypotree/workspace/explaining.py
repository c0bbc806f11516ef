"""Why a node has its status: a proof from the rules, down to the evidence."""

from collections.abc import Sequence
from functools import cache

from hypotree.logic.proving import prove
from hypotree.logic.terms import quote
from hypotree.model.atoms import Atom
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.proof import Citation
from hypotree.model.readings import Standing, Verdict
from hypotree.store.store import Store
from hypotree.views.bounds import clip
from hypotree.views.evidence import evidence_line
from hypotree.views.proof import Outline, outline
from hypotree.workspace.adoption import rules_in_force
from hypotree.workspace.situations import situations_of

_FROM_THE_READING = frozenset({*Verdict, "metric", "stale"})


def explain(store: Store, node_id: str, max_depth: int) -> Outline:
    status = store.beliefs.get(store.graph.node(node_id).id).status
    goal = f"status({quote(node_id)},{status.lower()})"
    proof = prove(rules_in_force(store), facts_around(store, node_id), goal)
    assert proof, f"the rules in force do not derive the stored {goal}"
    return outline(proof, Citations(store), max_depth)


def facts_around(store: Store, node_id: str) -> str:
    """The facts of all that can bear on one node."""
    slices = store.slices
    goals = slices.goals_among([node_id])
    ids = store.graph.parents([node_id])[node_id] if goals else [node_id]
    return "".join(node.facts for node in goals + slices.hypotheses_in(slices.components(ids)))


class Citations:
    """What the log says behind each input fact."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._standing = cache(self._look_up)

    def __call__(self, fact: Atom) -> Sequence[Citation]:
        if fact.predicate == "override" and (override := self._standing(fact.args[0]).override):
            return [Citation(f"by {override.author}: {clip(override.reason, 200) or 'no reason'}")]
        results: Sequence[LoggedEvidence] = ()
        if fact.predicate in _FROM_THE_READING and (read := self._standing(fact.args[0]).reading):
            results = read.basis
        elif fact.predicate == "errors_in_a_row":
            results = self._standing(fact.args[0]).errors_in_a_row
        elif fact.predicate == "reading":
            results = (self._store.records.get(int(fact.args[1])),)
        return [Citation(evidence_line(logged), logged.evidence.id) for logged in results]

    def _look_up(self, node_id: str | int) -> Standing:
        thresholds = rules_in_force(self._store).thresholds
        found = situations_of(self._store, [str(node_id)], thresholds)
        return found[0].standing if found else Standing()
