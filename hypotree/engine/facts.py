"""Writes one node as the facts of `rules/inputs.lp`. Statements and notes never get here."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from statistics import fmean
from typing import TYPE_CHECKING, Any

from hypotree.asp.terms import LARGEST_INTEGER, quote
from hypotree.engine.inputs import NodeInputs
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.lab import Provenance
from hypotree.model.nodes import EdgeType, Node
from hypotree.model.predicates import LAB_INPUTS
from hypotree.model.readings import Reading, RecordSummary, Verdict

if TYPE_CHECKING:  # The solver's own process imports this, and has no use for the store.
    pass

_EDGE_PREDICATES = {
    EdgeType.DEPENDENCY: "depends",
    EdgeType.ALTERNATIVE: "alternative",
    EdgeType.REFINEMENT: "refines",
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def lab_facts(
    logged: LoggedEvidence, provenance: Provenance, wanted: Collection[str]
) -> Iterator[str]:
    for predicate, *texts in _statements(logged, provenance):
        if predicate in wanted:
            yield f"{predicate}({','.join([str(logged.evidence.id), *map(quote, texts)])})"


def _statements(logged: LoggedEvidence, provenance: Provenance) -> Iterator[tuple[str, ...]]:
    if provenance.registration:
        yield "protocol", provenance.registration.id
    if provenance.protocol_changed:
        yield ("protocol_changed",)
    if provenance.protocol_late:
        yield ("protocol_late",)
    if run := provenance.attested_run:
        yield "attested", str(logged.evidence.attestation_id)
        if run.isolated:
            yield ("isolated",)
    yield from (
        ("review", name, review.judgement.value) for name, review in provenance.reviews.items()
    )
    yield from (("source", source.location, source.sha256) for source in provenance.sources)


def facts_of(inputs: NodeInputs, optional: Collection[str]) -> str:
    node, edges, fed_goals, searched_by, candidate_for, standing, steering, provenances = inputs
    me = quote(node.id)
    facts = [f"node({me})", *_declared(node, me, optional)]
    facts += (f"{_EDGE_PREDICATES[e.type]}({quote(e.dst)},{quote(e.src)})" for e in edges)
    for goal in [node] if node.is_goal else (*fed_goals, *searched_by, *candidate_for):
        facts += _of_goal(goal)
    facts += (f"searches({me},{quote(question)})" for question in node.questions)
    facts += (f"searches({quote(g.id)},{quote(str(node.exclusion_group))})" for g in searched_by)
    facts += (f"candidate({me},{quote(goal.id)})" for goal in candidate_for)
    if steering:
        facts.append(f"{steering}({me})")
    named = [goal.metric.name for goal in (*fed_goals, *candidate_for) if goal.metric]
    facts += _recorded(me, standing, named, optional, is_noisy=node.is_noisy_in(candidate_for))
    if standing.live and not LAB_INPUTS.isdisjoint(optional):
        for logged in (live.newest for live in standing.live):
            facts += lab_facts(logged, provenances.by_result[logged.evidence.id], optional)
    return ".".join(facts) + "."


def _of_goal(goal: Node) -> Iterator[str]:
    name = quote(goal.id)
    yield f"goal({name})"
    if goal.target_metric or goal.metric:
        yield f"has_target({name})"
    if goal.questions:
        yield f"min_depth({name},{goal.min_depth})"


def _declared(node: Node, me: str, optional: Collection[str]) -> Iterator[str]:
    if node.exclusion_group:
        yield f"answer({me},{quote(node.exclusion_group)})"
        if not node.exclusion_closed:
            yield f"open({quote(node.exclusion_group)})"
    if node.composed:
        yield f"composed({me})"
    if node.own_claim:
        yield f"own_claim({me})"
    if not node.testable:
        yield f"untestable({me})"
    if "tag" in optional:
        yield from (f"tag({me},{quote(tag)})" for tag in node.tags)
    if "param" in optional and node.param_config:
        yield from (f"param({me},{quote(k)},{_term(v)})" for k, v in node.param_config.items())


def _recorded(
    me: str,
    standing: RecordSummary,
    named: Sequence[str],
    optional: Collection[str],
    *,
    is_noisy: bool,
) -> Iterator[str]:
    if reading := standing.reading:
        unsettled = reading.verdict is Verdict.SAMPLING
        yield f"sampling({me})" if unsettled else f"{reading.verdict}({me},{reading.depth})"
        yield f"observed({me},{_time(reading)})"
        if "basis" in optional:
            yield from (f"basis({me},{logged.evidence.id})" for logged in reading.basis)
        if "metric" in optional:
            for name, value in _metrics(reading, named, is_noisy=is_noisy).items():
                milli = round(max(-LARGEST_INTEGER, min(LARGEST_INTEGER, value * 1000)))
                yield f"metric({me},{quote(name)},{milli})"
    if standing.stale:
        yield f"stale({me})"
    if standing.override:
        yield f"override({me},{standing.override.status.lower()})"
    if standing.errors_in_a_row:
        yield f"errors_in_a_row({me},{len(standing.errors_in_a_row)})"
    for live in standing.live:
        evidence = live.newest.evidence
        if "reading" in optional:
            yield f"reading({me},{evidence.id},{live.verdict},{live.depth})"
        if "context" in optional:
            yield f"context({evidence.id},{quote(evidence.context)})"
        if "author" in optional:
            yield f"author({evidence.id},{quote(live.newest.measured_by)})"


def _time(reading: Reading) -> str:
    """A tuple that orders readings, as no single 32-bit integer could."""
    evidence = reading.newest.evidence
    since = datetime.fromisoformat(evidence.observed_at) - _EPOCH
    return f"({since.days},{since.seconds * 1000 + since.microseconds // 1000},{evidence.id})"


def _metrics(reading: Reading, named: Sequence[str], *, is_noisy: bool) -> dict[str, float]:
    """A raw value goes by the name that its goal gives it."""
    values = defaultdict(list)
    for logged in reading.basis if is_noisy else [reading.newest]:
        raw = {name: fmean(found) for name in named if (found := logged.evidence.values(name))}
        for name, value in ((logged.evidence.metrics or {}) | raw).items():
            if isinstance(value, int | float):
                values[name].append(max(-1e18, min(1e18, value)))
    return {name: fmean(samples) for name, samples in values.items()}


def _term(value: Any) -> str:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and abs(value) <= LARGEST_INTEGER and value == int(value):
        return str(int(value))
    return quote(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
