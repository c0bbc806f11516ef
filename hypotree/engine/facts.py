"""Writes one node as the facts of `rules/inputs.lp`. Statements and notes never get here."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from fractions import Fraction
from statistics import fmean, mean
from typing import Any, TypeAlias

from hypotree.asp.ruleset import RuleSet
from hypotree.asp.terms import LARGEST_INTEGER, number_term, quote
from hypotree.engine.inputs import NodeInputs
from hypotree.engine.weighing import Lead, standing_outcomes
from hypotree.evidence.odds import forecasts_of
from hypotree.model.checks import YES, is_yes_or_no
from hypotree.model.evidence import Evidence, LoggedEvidence, time_of
from hypotree.model.lab import Provenance
from hypotree.model.nodes import EdgeType, Node
from hypotree.model.predicates import BY_NAME, Kind
from hypotree.model.readings import RecordSummary, Verdict
from hypotree.model.times import days_between

Rows: TypeAlias = Iterable[tuple[Any, ...]]
"""The arguments of each fact of one predicate, as Python values."""

_EDGE_PREDICATES = {
    EdgeType.DEPENDENCY: "depends",
    EdgeType.ALTERNATIVE: "alternative",
    EdgeType.REFINEMENT: "refines",
}
_CONSTANT = re.compile(r"(?!not$)[a-z]\w*", re.ASCII)
_LABELLED = {
    "source_ref": "source_ref",
    "commit": "git_commit",
    "branch": "git_branch",
    "error_type": "error_type",
    "outcome": "outcome",
}
_UNNAMED = "value"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def facts_of(inputs: NodeInputs, optional: Collection[str], rules: RuleSet) -> str:
    """All facts about a node, with those of the `optional` predicates."""
    node, me = inputs.node, quote(inputs.node.id)
    facts = [f"node({me})", *_declared(node, me), *_wiring(inputs, me)]
    if inputs.steering:
        facts.append(f"{inputs.steering}({me})")
    facts += _recorded(inputs.standing, me)
    # The stored facts of an older store must stay what a replay under its rules gives.
    if (restart := inputs.measured.record.restart) and "checks.lp" in rules.builtin:
        facts.append(f"restarted({me},{time_term(time_of(restart), restart.seq)})")
    for campaign in inputs.campaigns:
        facts += campaign.facts(node, inputs.measured.record.results)
        facts += _of_goal(campaign.goal)
    if node.is_check:
        facts += _of_check(inputs, me)
    if inputs.lead:
        facts += _of_lead(inputs.lead, node, me)
    for number, reasons in inputs.discounts.items():
        facts += (f"discounted({me},{number},{quote(why)})" for why in reasons)
        facts += (f"discount({number},{reason_term(why)})" for why in reasons)
    if inputs.record:
        facts += (f"relies_on({me},{quote(assumption)})" for assumption in inputs.assumptions)
    for name in sorted(optional):
        kinds = BY_NAME[name].kinds
        facts += (
            f"{name}({','.join(map(_term, kinds, row))})" for row in _rows(name, inputs, rules)
        )
    return ".".join(facts) + "."


def _declared(node: Node, me: str) -> Iterator[str]:
    if node.exclusion_group:
        yield f"answer({me},{quote(node.exclusion_group)})"
        if not node.exclusion_closed:
            yield f"open({quote(node.exclusion_group)})"
        if not node.exclusive:
            yield f"together({quote(node.exclusion_group)})"
    if node.composed:
        yield f"{'trial' if node.trial else 'composed'}({me})"
    if node.ranges:
        yield f"tunes({me})"
    if node.own_claim:
        yield f"own_claim({me})"
    if not node.testable:
        yield f"untestable({me})"


def _wiring(inputs: NodeInputs, me: str) -> Iterator[str]:
    node = inputs.node
    for edge in inputs.edges:
        yield f"{_EDGE_PREDICATES[edge.type]}({quote(edge.dst)},{quote(edge.src)})"
    goals = (*inputs.fed_goals, *inputs.searched_by, *inputs.measured.searches)
    for goal in [node] if node.is_goal else goals:
        yield from _of_goal(goal)
    for question in node.questions:
        yield f"searches({me},{quote(question)})"
    for goal in inputs.searched_by:
        yield f"searches({quote(goal.id)},{quote(str(node.exclusion_group))})"
        if node.exclusion_group in goal.conditions:
            yield f"conditional({quote(goal.id)},{quote(str(node.exclusion_group))})"
    for goal in inputs.measured.searches:
        yield f"candidate({me},{quote(goal.id)})"


def _of_goal(goal: Node) -> Iterator[str]:
    name = quote(goal.id)
    yield f"goal({name})"
    if goal.target_metric or goal.metrics:
        yield f"has_target({name})"
    if goal.is_search:
        yield f"min_depth({name},{goal.min_depth})"
    if goal.weighed_questions:
        yield f"weighed({name})"


def _of_check(inputs: NodeInputs, me: str) -> Iterator[str]:
    check = inputs.node
    yield f"check({me})"
    if check.repeatable:
        yield f"repeatable({me})"
    if check.clue:
        yield f"clue({me})"
        yield from (f"excludes({me},{quote(node_id)})" for node_id in check.clue.rules_out)
    for outcome, results in standing_outcomes(check, inputs.measured.record).items():
        newest = results[-1]
        time = time_term(time_of(newest), newest.seq)
        yield f"outcome({me},{newest.evidence.id},{quote(outcome)},{time})"
        if not check.clue:
            yield from _of_forecasts(check, outcome, f"{me},{quote(outcome)}")


def _of_forecasts(check: Node, outcome: str, subject: str) -> Iterator[str]:
    """Only a chance of 0 makes anything certain, so with none the rules are told nothing."""
    node_ids, chances, otherwise = forecasts_of(check, outcome)
    if otherwise and all(chances):
        return
    for node_id, chance in zip(node_ids, chances, strict=True):
        yield f"{'allows' if chance else 'forbids'}({subject},{quote(node_id)})"
    if not otherwise:
        yield f"forbids_otherwise({subject})"
    if outcome == YES and is_yes_or_no(check.outcomes):
        yield f"any_suffices({subject})"


def _of_lead(lead: Lead, goal: Node, me: str) -> Iterator[str]:
    yield f"asks_for({me},{_chance_terms(goal.confidence)})"
    yield f"results_weighed({me},{len(lead.result_ids)})"
    if lead.node_ids:
        names = quote(" + ".join(lead.node_ids))
        yield f"likeliest({me},{names},{_chance_terms(lead.chance)})"
    if lead.failures_alone is not None:
        yield f"about_flakiness({me})"
        yield f"failures_alone({me},{lead.failures_alone})"
    yield from (f"shown({me},{quote(' + '.join(cause))})" for cause in lead.shown)
    if lead.is_contradictory:
        yield f"contradictory({me})"


def _chance_terms(chance: float) -> str:
    """The text is rounded down, so that a chance is never shown as more than it is."""
    billionths = round(chance * 1e9)
    return f'"{billionths // 10**5 / 10**4:g}",{billionths}'


def _recorded(summary: RecordSummary, me: str) -> Iterator[str]:
    if reading := summary.reading:
        newest = reading.newest.evidence
        unsettled = reading.verdict is Verdict.SAMPLING
        yield f"sampling({me})" if unsettled else f"{reading.verdict}({me},{reading.depth})"
        yield f"observed({me},{time_term(newest.observed_at, newest.id)})"
    for predicate, arguments in summary.findings:
        yield f"{predicate}({','.join([me, *(quote(str(each)) for each in arguments)])})"
    if summary.stale:
        yield f"stale({me})"
    if summary.override:
        yield f"override({me},{summary.override.status.lower()})"
    if summary.errors_in_a_row:
        yield f"errors_in_a_row({me},{len(summary.errors_in_a_row)})"


def reason_term(why: str) -> str:
    """A stored reason as a rule wrote it: a word, or else a string."""
    return why if _CONSTANT.fullmatch(why) else quote(why)


def time_term(time: str, tie_break: int) -> str:
    """A tuple that orders moments, as no single 32-bit integer could."""
    since = datetime.fromisoformat(time) - _EPOCH
    return f"({since.days},{since.seconds * 1000 + since.microseconds // 1000},{tie_break})"


def _rows(name: str, inputs: NodeInputs, rules: RuleSet) -> Rows:
    """The two predicates that depend on the rules are written here, and the rest by `_WRITERS`."""
    if name == "mentions":
        texts = sorted(rules.texts_mentioned)
        return _each_attempt(
            lambda e: ((t,) for t in texts if t in f"{e.notes or ''}\n{e.message or ''}")
        )(inputs)
    if name == "metric" and rules.thresholds.exact_numbers:
        return (
            (node, key, Fraction(round(number * 1000)))
            for node, key, number in _values(inputs, unnamed=None)
        )
    return _WRITERS[name](inputs)


def _term(kind: Kind, value: Any) -> str:
    if isinstance(value, Fraction):
        return number_term(value)
    if kind in (Kind.READING, Kind.NUMBER, Kind.VERDICT):
        return str(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and abs(value) <= LARGEST_INTEGER and value == int(value):
        return str(int(value))
    return quote(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _params(inputs: NodeInputs) -> Rows:
    return ((inputs.node.id, *setting) for setting in (inputs.node.param_config or {}).items())


def _basis(inputs: NodeInputs) -> Rows:
    reading = inputs.standing.reading
    return ((inputs.node.id, logged.evidence.id) for logged in (reading.basis if reading else ()))


def _readings(inputs: NodeInputs) -> Rows:
    for live in inputs.standing.live:
        yield inputs.node.id, live.newest.evidence.id, live.verdict, live.depth


def _metrics(inputs: NodeInputs) -> Rows:
    """In thousandths, clamped to clingo's integers, for the rules of release 1.0."""
    if not (reading := inputs.standing.reading):
        return
    goals = (*inputs.fed_goals, *inputs.measured.searches)
    named = [goal.metric.name for goal in goals if goal.metric]
    is_noisy = inputs.node.is_noisy_in(inputs.measured.searches)
    values = defaultdict(list)
    for logged in reading.basis if is_noisy else [reading.newest]:
        raw = {name: fmean(found) for name in named if (found := logged.evidence.values(name))}
        for name, value in ((logged.evidence.metrics or {}) | raw).items():
            if isinstance(value, int | float):
                values[name].append(max(-1e18, min(1e18, value)))
    for name, samples in values.items():
        milli = max(-LARGEST_INTEGER, min(LARGEST_INTEGER, fmean(samples) * 1000))
        yield inputs.node.id, name, round(milli)


def _values(
    inputs: NodeInputs, unnamed: str | None = _UNNAMED
) -> Iterator[tuple[str, str, Fraction]]:
    """What the standing reading measured. For a noisy node, that is the mean of its results."""
    if not (reading := inputs.standing.reading):
        return
    is_noisy = inputs.node.is_noisy_in(inputs.measured.searches)
    samples: dict[str, list[Fraction]] = defaultdict(list)
    for logged in reading.basis if is_noisy else [reading.newest]:
        for name, numbers in _numbers(inputs, logged.evidence, unnamed).items():
            samples[name] += numbers
    yield from ((inputs.node.id, name, mean(numbers)) for name, numbers in samples.items())


def _measured(inputs: NodeInputs) -> Rows:
    for live in inputs.standing.live:
        evidence = live.newest.evidence
        for name, numbers in _numbers(inputs, evidence, _UNNAMED).items():
            yield evidence.id, name, mean(numbers)


def _numbers(
    inputs: NodeInputs, evidence: Evidence, unnamed: str | None
) -> dict[str, list[Fraction]]:
    """A result's numbers by name, each as the decimal that was written."""
    found = {k: [v] for k, v in (evidence.metrics or {}).items() if isinstance(v, int | float)}
    name, names = evidence.metric_name, inputs.measured.metric_names
    if name is None and len(names) < 2:
        name = names[0] if names else unnamed
    if name and evidence.raw_values:
        found[name] = list(evidence.raw_values)
    return {k: [Fraction(repr(v) if isinstance(v, float) else v) for v in found[k]] for k in found}


def _labels(evidence: Evidence) -> Rows:
    fields = {key: getattr(evidence, name) for key, name in _LABELLED.items()}
    for key, text in (*(evidence.metrics or {}).items(), *fields.items()):
        if isinstance(text, str | bool):
            yield key, text


def _ages(inputs: NodeInputs) -> Rows:
    day = inputs.day
    return _each_attempt(lambda e: [(days_between(e.observed_at, day),)])(inputs) if day else ()


def _each_attempt(rest: Callable[[Evidence], Rows]) -> Callable[[NodeInputs], Rows]:
    """As `_each_result`, but also for the infrastructure errors since the last result."""
    return lambda inputs: (
        (logged.evidence.id, *row)
        for logged in (
            *(live.newest for live in inputs.standing.live),
            *inputs.standing.errors_in_a_row,
        )
        for row in rest(logged.evidence)
    )


def _each_result(rest: Callable[[LoggedEvidence], Rows]) -> Callable[[NodeInputs], Rows]:
    """A writer of facts that begin with a live result's id, and go on with `rest`."""
    return lambda inputs: (
        (live.newest.evidence.id, *row)
        for live in inputs.standing.live
        for row in rest(live.newest)
    )


def _each_provenance(
    rest: Callable[[Provenance, LoggedEvidence], Rows],
) -> Callable[[NodeInputs], Rows]:
    def write(inputs: NodeInputs) -> Rows:
        loader = inputs.provenances
        return _each_result(lambda r: rest(loader.by_result[r.evidence.id], r))(inputs)

    return write


def _when(condition: object, *arguments: object) -> Rows:
    return [arguments] if condition else []


_WRITERS: Mapping[str, Callable[[NodeInputs], Rows]] = {
    "tag": lambda inputs: ((inputs.node.id, tag) for tag in inputs.node.tags),
    "param": _params,
    "metric": _metrics,
    "value": _values,
    "measured": _measured,
    "label": _each_attempt(_labels),
    "age_days": _ages,
    "basis": _basis,
    "reading": _readings,
    "context": _each_result(lambda result: [(result.evidence.context,)]),
    "author": _each_result(lambda result: [(result.measured_by,)]),
    "protocol": _each_provenance(lambda p, r: _when(p.registration, r.evidence.protocol_id)),
    "protocol_changed": _each_provenance(lambda p, _: _when(p.protocol_changed)),
    "protocol_late": _each_provenance(lambda p, _: _when(p.protocol_late)),
    "attested": _each_provenance(lambda p, r: _when(p.attested_run, r.evidence.attestation_id)),
    "isolated": _each_provenance(lambda p, _: _when(p.attested_run and p.attested_run.isolated)),
    "review": _each_provenance(
        lambda p, _: ((by, r.judgement.value) for by, r in p.reviews.items())
    ),
    "source": _each_provenance(lambda p, _: ((s.location, s.sha256) for s in p.sources)),
}
