"""Says what the log holds behind an input fact of a proof, or in place of one that is missing."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from hypotree.asp.terms import split
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.inputs import NodeInputs, load_inputs
from hypotree.engine.proofs import grounds_of_verdict
from hypotree.model.atoms import Atom, Signature
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.predicates import PUBLIC, Kind, Origin
from hypotree.model.proofs import Citation, Missing, ProofStep
from hypotree.model.readings import RecordSummary, Verdict
from hypotree.model.text import clip
from hypotree.store.store import Store
from hypotree.views.results import evidence_line, is_only_measured, provenance_lines
from hypotree.views.why_not import Instead

_MOST_JUDGED = 8
_MOST_WEIGHED = 200
_OUTCOME_ARGUMENTS = 4
# Inputs that are not public, and so have no origin in the table of predicates.
_FROM_THE_RECORD = frozenset(
    {"override", "errors_in_a_row", "missed", "may_reach", "unmeasured", "ranked", "only_measured"}
    | {"scored", "breaks", "unchecked"}
)
_VERDICTS = {
    Verdict.PASSED: "a pass",
    Verdict.FAILED: "a failure",
    Verdict.SHORT: "a shortfall",
    Verdict.CONTESTED: "a contradiction",
    Verdict.SAMPLING: "an undecided verdict (too few samples)",
}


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
        if fact.predicate == "outcome" and len(fact.args) == _OUTCOME_ARGUMENTS:
            return self._cite([self._store.records.get(int(fact.args[1]))])
        if fact.predicate == "results_weighed":
            leads = (inputs.lead for inputs in self._inputs(fact.args[0]))
            ids = [number for lead in leads if lead for number in lead.result_ids]
            return self._cite(self._store.records.by_ids(ids[-_MOST_WEIGHED:])[::-1])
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
            return self._basis(inputs)
        return []

    def instead(self, missing: Missing) -> Instead | None:
        """For a verdict that a node lacks, what its results add up to.

        The rules know only the standing verdict. Their "has not passed" would be false of a node
        that passed, and then failed a deeper test.
        """
        if not (missing.is_input and missing.predicate in _VERDICTS and missing.nodes):
            return None
        node_id, verdict = missing.nodes[0], Verdict(missing.predicate)
        if not self._store.records.history_length(node_id):
            is_contested = verdict is Verdict.CONTESTED
            return Instead(f"{node_id} has no results to contradict") if is_contested else None
        for inputs in self._inputs(node_id):
            summary = inputs.standing
            if inputs.node.is_check:
                return Instead(f"{node_id} is a check or a clue, so it has outcomes and no verdict")
            if not summary.reading:
                why = "an override sets them aside" if summary.live else "none of them counts"
                return Instead(
                    f"the results of {node_id} do not add up to {_VERDICTS[verdict]}: {why}"
                )
            depth = split(missing.key)[1][-1]
            wanted = _VERDICTS[verdict] + (f" at depth {depth}" if depth.isdigit() else "")
            sentence = f"the results of {node_id} add up to {_sum(summary)}, not to {wanted}"
            return Instead(sentence, self._basis(inputs))
        return None

    def reworded(self, step: ProofStep) -> ProofStep:
        """A value with no target has the verdict `short`, but there is no bar that it missed."""
        is_short = step.is_fact and step.atom.predicate == Verdict.SHORT and step.nodes
        if is_short and any(
            is_only_measured(each.standing) for each in self._inputs(step.nodes[0])
        ):
            return replace(step, sentence=f"{step.nodes[0]} was measured, with no target")
        return step

    def _basis(self, inputs: NodeInputs) -> list[Citation]:
        if not (reading := inputs.standing.reading):
            return []
        first, *rest = self._cite(reading.basis)
        return [replace(first, grounds=partial(self._grounds, inputs)), *rest]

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


def _sum(summary: RecordSummary) -> str:
    assert summary.reading
    if is_only_measured(summary):
        return "a value with no target to reach"
    verdict, depth = summary.reading.verdict, summary.reading.depth
    return _VERDICTS[verdict] + (f" at depth {depth}" if depth else "")
