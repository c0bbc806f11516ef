"""Answers why and why not, citing what the log says behind each input fact."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from hypotree.asp import sandbox
from hypotree.asp.terms import quote
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.inputs import NodeInputs, load_inputs
from hypotree.engine.proofs import facts_around, grounds_of_verdict, prove_about
from hypotree.model.atoms import Atom, Signature
from hypotree.model.errors import Refusal
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.nodes import Status
from hypotree.model.predicates import PUBLIC, Kind, Origin
from hypotree.model.proofs import Citation, ProofStep
from hypotree.model.text import clip
from hypotree.store.store import Store
from hypotree.views import why_not as why_not_view
from hypotree.views.proof import Outline, outline
from hypotree.views.results import evidence_line, provenance_lines

_DEEPEST_OBSTACLE = 4
_MOST_JUDGED = 8
# Inputs that are not public, and so have no origin in the table of predicates.
_FROM_THE_RECORD = frozenset(
    {"override", "errors_in_a_row", "missed", "unmeasured", "ranked", "only_measured"}
)


class Citations:
    """Says which results or override lie behind an input fact."""

    def __init__(self, store: Store) -> None:
        self._store, self._rules = store, rules_in_force(store)
        self._inputs = cache(lambda node_id: load_inputs(store, [str(node_id)], self._rules))
        self._judged: set[str] = set()

    def __call__(self, fact: Atom) -> Sequence[Citation]:
        entry = PUBLIC.get(Signature(fact.predicate, len(fact.args)))
        if entry and entry.origin is Origin.RESULT:
            evidence_id = int(fact.args[entry.kinds.index(Kind.READING)])
            return self._cite([self._store.records.get(evidence_id)])
        is_standing = entry and entry.origin is Origin.STANDING_READING
        if not (is_standing or fact.predicate in _FROM_THE_RECORD):
            return []
        for inputs in self._inputs(fact.args[0]):
            summary = inputs.standing
            if fact.predicate == "override" and (override := summary.override):
                reason = clip(override.reason, 200) or "no reason"
                return [Citation(f"by {override.author}: {reason}")]
            if fact.predicate == "errors_in_a_row":
                return self._cite(summary.errors_in_a_row)
            if summary.reading:
                first, *rest = self._cite(summary.reading.basis)
                return [replace(first, grounds=partial(self._grounds, inputs)), *rest]
        return []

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

    def _grounds(self, inputs: NodeInputs) -> Sequence[ProofStep]:
        if inputs.node.id in self._judged or len(self._judged) == _MOST_JUDGED:
            return ()
        self._judged.add(inputs.node.id)
        return grounds_of_verdict(inputs, self._rules)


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
    missing = sandbox.limited(why_not, rules.without_verdicts, facts_around(store, node_id), goal)
    assert missing, f"the rules in force derive {goal}, which the store does not hold"
    return why_not_view.outline(missing, Citations(store), min(max_depth, _DEEPEST_OBSTACLE))


def _status_atom(node_id: str, status: Status) -> str:
    return f"status({quote(node_id)},{status.lower()})"


def _outline(store: Store, node_id: str, goal: str, max_depth: int) -> Outline:
    if not (proof := prove_about(store, node_id, goal)):
        raise Refusal(f"No rule in force concludes {goal}. Check what the project's rules replace.")
    return outline(proof, Citations(store), max_depth)
