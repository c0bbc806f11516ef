"""Answers why and why not, citing what the log says behind each input fact."""

from collections.abc import Sequence
from functools import cache

from hypotree.asp import sandbox
from hypotree.asp.terms import quote
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.inputs import load_inputs
from hypotree.engine.proofs import facts_around, prove_about
from hypotree.model.atoms import Atom, Signature
from hypotree.model.errors import Refusal
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.nodes import Status
from hypotree.model.predicates import PUBLIC, Kind, Origin
from hypotree.model.proofs import Citation
from hypotree.model.readings import RecordSummary
from hypotree.model.text import clip
from hypotree.store.store import Store
from hypotree.views import why_not as why_not_view
from hypotree.views.proof import Outline, outline
from hypotree.views.results import evidence_line, provenance_lines

_DEEPEST_OBSTACLE = 4


class Citations:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._standing = cache(self._look_up)

    def __call__(self, fact: Atom) -> Sequence[Citation]:
        if fact.predicate == "override" and (override := self._standing(fact.args[0]).override):
            return [Citation(f"by {override.author}: {clip(override.reason, 200) or 'no reason'}")]
        results: Sequence[LoggedEvidence] = ()
        entry = PUBLIC.get(Signature(fact.predicate, len(fact.args)))
        if fact.predicate == "errors_in_a_row":
            results = self._standing(fact.args[0]).errors_in_a_row
        elif entry and entry.origin is Origin.RESULT:
            results = (self._store.records.get(int(fact.args[entry.kinds.index(Kind.READING)])),)
        elif entry and entry.origin is Origin.STANDING_READING:
            reading = self._standing(fact.args[0]).reading
            results = reading.basis if reading else ()
        return self._cite(results) if results else []

    def _cite(self, results: Sequence[LoggedEvidence]) -> list[Citation]:
        provenances = self._store.lab.provenances(results)
        return [
            Citation(
                evidence_line(logged),
                logged.evidence.id,
                tuple(provenance_lines(logged.evidence, provenances[logged.evidence.id])),
            )
            for logged in results
        ]

    def _look_up(self, node_id: str | int) -> RecordSummary:
        thresholds = rules_in_force(self._store).thresholds
        found = load_inputs(self._store, [str(node_id)], thresholds)
        return found[0].standing if found else RecordSummary()


def explain(store: Store, node_id: str, max_depth: int) -> Outline:
    status = store.beliefs.get(store.graph.node(node_id).id).status
    return _outline(store, node_id, _status_atom(node_id, status), max_depth)


def explain_why_not(store: Store, node_id: str, status: Status | None, max_depth: int) -> Outline:
    """Why a node lacks that status, or with None is not offered. If it has or is, why so."""
    from hypotree.asp.proving import why_not

    belief, rules = store.beliefs.get(store.graph.node(node_id).id), rules_in_force(store)
    if status is belief.status:
        return explain(store, node_id, max_depth)
    if status is None and belief.offered_depth is not None:
        offered = f"offered({quote(node_id)},{belief.offered_depth})"
        return _outline(store, node_id, offered, max_depth)
    goal = _status_atom(node_id, status) if status else f"offered({quote(node_id)},_)"
    missing = sandbox.limited(why_not, rules, facts_around(store, node_id), goal)
    assert missing, f"the rules in force derive {goal}, which the store does not hold"
    return why_not_view.outline(missing, Citations(store), min(max_depth, _DEEPEST_OBSTACLE))


def _status_atom(node_id: str, status: Status) -> str:
    return f"status({quote(node_id)},{status.lower()})"


def _outline(store: Store, node_id: str, goal: str, max_depth: int) -> Outline:
    if not (proof := prove_about(store, node_id, goal)):
        raise Refusal(f"No rule in force concludes {goal}. Check what the project's rules replace.")
    return outline(proof, Citations(store), max_depth)
