"""Runs test cases against a rule set, and notes which rules each one exercises.

A case becomes facts through the same tools that an agent would call.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from hypotree.asp import sandbox, terms
from hypotree.asp.inventory import RuleEntry, inventory
from hypotree.asp.lexer import concluded
from hypotree.asp.lowering import solved_rules
from hypotree.asp.parsing import Rule
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.sandbox import RuleFailure
from hypotree.asp.solver import solve_with_warnings
from hypotree.asp.terms import ANONYMOUS
from hypotree.asp.vetting import likely_cause
from hypotree.engine.conclusions import conclude
from hypotree.engine.proofs import all_facts, early_facts
from hypotree.engine.workspace import Workspace
from hypotree.model.atoms import Atom, Signature
from hypotree.model.beliefs import Conclusion
from hypotree.model.callers import Caller
from hypotree.model.errors import Refusal, did_you_mean, refusals_at
from hypotree.model.predicates import DISCOUNT
from hypotree.model.text import quoted
from hypotree.ruletest.cases import Expected, RuleCase, within_case
from hypotree.ruletest.drafts import put_in_force
from hypotree.ruletest.patterns import Pattern, atom_text
from hypotree.tools import dispatch
from hypotree.tools.graph import AddEdges, CreateHypotheses

T = TypeVar("T", Rule, RuleEntry)

_FIRED = "_rule_fired"

_CALLER = Caller("rule-case", "rule-case")
# Strings and constants, but not variables or the names of predicates.
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\b_*[a-z]\w*\b(?!\()')


class CaseFacts(NamedTuple):
    """The facts of a case for each of the three solves."""

    for_slices: str
    for_verdicts: str
    for_discounts: str


@dataclass(frozen=True)
class CaseModel:
    rules: RuleSet
    facts: CaseFacts

    @cached_property
    def conclusions(self) -> Mapping[str, Conclusion]:
        return conclude(self.rules, self.facts.for_slices)

    def atoms(self, signatures: Collection[Signature]) -> list[Atom]:
        """Each predicate is read from the first solve whose rules conclude it, or are for it."""
        found, left = [], set(signatures)
        for rules, facts in self._solves:
            is_last = rules is self.rules.without_early_stages
            wanted = {DISCOUNT}.union(*map(concluded, rules.files.values())) & left
            if shows := [f"#show {name}/{arity}." for name, arity in (left if is_last else wanted)]:
                found += sandbox.limited(_solve_showing, rules, shows, facts)[0]
            left -= wanted
        return found

    def fired(self, every_rule: Sequence[T]) -> list[T]:
        """Those whose conditions hold for some values, even if another rule concludes the same."""
        places = {p for fired, _ in self._firings for p in fired}
        return [rule for rule in every_rule if (rule.file, rule.line, rule.source) in places]

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each for _, warnings in self._firings for each in warnings))

    @cached_property
    def _firings(self) -> list[tuple[set[tuple[str, int, str]], list[str]]]:
        return [sandbox.limited(_fired, rules, facts) for rules, facts in self._solves]

    @property
    def _solves(self) -> list[tuple[RuleSet, str]]:
        rules, facts = self.rules, self.facts
        return [
            (rules.discounts, facts.for_discounts),
            (rules.verdicts, facts.for_verdicts),
            (rules.without_early_stages, facts.for_slices),
        ]


def _fired(rules: RuleSet, facts: str) -> tuple[set[tuple[str, int, str]], list[str]]:
    every = solved_rules(rules).rules
    shows = [
        f"#show {_FIRED}({index}) : {'; '.join(p.text for p in clause.body) or '#true'}."
        for index, rule in enumerate(every)
        for clause in rule.clauses
    ]
    shown, warnings = _solve_showing(rules, shows, facts)
    fired = (every[int(atom.args[0])] for atom in shown if atom.predicate == _FIRED)
    return {(rule.file, rule.line, rule.source) for rule in fired}, warnings


def _solve_showing(
    rules: RuleSet, shows: Sequence[str], facts: str
) -> tuple[list[Atom], list[str]]:
    return solve_with_warnings(
        "\n".join([rules.program, "#show.", *shows]), facts + rules.table_facts
    )


def stage(rules: RuleSet, case: RuleCase) -> CaseFacts:
    """Refuses a case that names something unknown, as a typo must not pass for an absence."""
    with within_case(case.file, case.name):
        facts, node_ids = _play(rules, case)
        with refusals_at("assume"):
            _check_predicates(rules, case.assume)
            _check_subjects(rules, case.assume, node_ids)
            assumed = "".join(pattern.as_fact(node_ids) for pattern in case.assume)
            facts = CaseFacts(*(each + assumed for each in facts))
        for section, named in ("expect", case.expect), ("offered", case.offered or {}):
            with refusals_at(section):
                _check_nodes(named, node_ids)
        for section, patterns in ("holds", case.holds), ("lacks", case.lacks):
            with refusals_at(section):
                _check_predicates(rules, patterns)
                _check_words(rules, "".join(facts), patterns)
    return facts


def _play(rules: RuleSet, case: RuleCase) -> tuple[CaseFacts, list[str]]:
    """Only a project's rules for verdicts and discounts bear on the facts. They run last."""
    with closing(Workspace(None, shipped_rules=replace(rules, project={}))) as workspace:
        with refusals_at("given"):
            dispatch.run(workspace, _CALLER, CreateHypotheses.parse({"hypotheses": case.given}))
        if case.edges:
            with refusals_at("edges"):
                dispatch.run(workspace, _CALLER, AddEdges.parse({"edges": case.edges}))
        for step in case.results:
            with refusals_at(f"result on {step.subject!r}"):
                caller = Caller(step.author, step.author) if step.author else _CALLER
                dispatch.run(workspace, caller, step.request)
        with workspace.transaction(write=True) as store:
            if rules.discounts.project or rules.verdicts.project:
                try:
                    put_in_force(store, rules)
                except RuleFailure as failure:
                    raise Refusal(f"{failure} Look first at {likely_cause(rules)}.") from None
            return CaseFacts(all_facts(store, rules), *early_facts(store)), store.graph.ids()


def _check_nodes(named: Iterable[str], node_ids: Collection[str]) -> None:
    for node_id in named:
        if node_id not in node_ids:
            hint = did_you_mean(node_id, node_ids) or " Add it under given."
            raise Refusal(f"There is no node {node_id!r}.{hint}")


def _check_subjects(rules: RuleSet, patterns: Iterable[Pattern], node_ids: Collection[str]) -> None:
    """An assumed atom may bring in new words, but not where its predicate takes a node."""
    meanings = inventory(rules).meanings
    for pattern in patterns:
        if meaning := meanings.get(pattern.signature):
            arguments = zip(meaning.parameters, pattern.arguments, strict=True)
            named = (a for parameter, a in arguments if parameter == "Node" and a != ANONYMOUS)
            _check_nodes((str(terms.value(argument)) for argument in named), node_ids)


def _check_predicates(rules: RuleSet, patterns: Iterable[Pattern]) -> None:
    parsed = inventory(rules)
    known: set[Signature] = set(parsed.meanings).union(*(rule.heads for rule in parsed.rules))
    for pattern in patterns:
        if pattern.signature in known:
            continue
        if arities := sorted(arity for name, arity in known if name == pattern.predicate):
            wanted = " or ".join(map(str, arities))
            raise Refusal(f"{pattern} has the wrong number of arguments. It takes {wanted}.")
        hint = did_you_mean(pattern.predicate, (name for name, _ in known))
        raise Refusal(f"The rules know no predicate {pattern.predicate!r}.{hint}")


def _check_words(rules: RuleSet, facts: str, patterns: Collection[Pattern]) -> None:
    if not patterns:
        return
    texts = [facts, *(rule.source for rule in inventory(rules).rules)]
    known = {str(terms.value(word)) for text in texts for word in _WORD.findall(text)}
    for pattern in patterns:
        for word in pattern.words:
            if word not in known:
                hint = did_you_mean(word, known) or " Write _ to match anything."
                raise Refusal(f"Neither the case nor a rule has {word!r}, in {pattern}.{hint}")


def failures(case: RuleCase, solution: CaseModel) -> Iterator[str]:
    yield from _wrong_statuses(case.expect, solution.conclusions)
    if case.offered is not None:
        yield from _wrong_offers(case.offered, solution.conclusions)
    yield from _wrong_atoms(case, solution)


def _wrong_statuses(
    expect: Mapping[str, Expected], conclusions: Mapping[str, Conclusion]
) -> Iterator[str]:
    for node_id, (status, reason) in expect.items():
        found = conclusions.get(node_id, Conclusion())
        if found.status is not status or reason not in (None, found.reason):
            actual = _because(found.status, found.reason)
            yield f"{node_id!r} should be {_because(status, reason)}, but is {actual}."


def _because(status: str, reason: str | None) -> str:
    return f"{status} because {reason}" if reason else status


def _wrong_offers(
    offered: Mapping[str, int | None], conclusions: Mapping[str, Conclusion]
) -> Iterator[str]:
    for node_id, depth in offered.items():
        found = conclusions.get(node_id, Conclusion())
        if found.offered_depth is None:
            yield f"{node_id!r} should be offered, but is not. It is {found.status}."
        elif depth not in (None, found.offered_depth):
            yield f"{node_id!r} should be offered at depth {depth}, not {found.offered_depth}."
    for node_id in sorted(conclusions.keys() - offered.keys()):
        if conclusions[node_id].offered_depth is not None:
            yield f"{node_id!r} should not be offered, but is."


def _wrong_atoms(case: RuleCase, solution: CaseModel) -> Iterator[str]:
    atoms = solution.atoms({pattern.signature for pattern in (*case.holds, *case.lacks)})
    for pattern in case.holds:
        if not any(map(pattern.matches, atoms)):
            near = sorted(atom_text(a) for a in atoms if a.predicate == pattern.predicate)
            instead = f" The rules conclude {quoted(near)}." if near else ""
            yield f"{pattern} should hold, but does not.{instead}"
    for pattern in case.lacks:
        if found := sorted(atom_text(atom) for atom in atoms if pattern.matches(atom)):
            yield f"{pattern} should not hold, but the rules conclude {quoted(found)}."


@dataclass(frozen=True)
class CaseOutcome:
    """`failures` are sentences. A case with none has passed."""

    file: str
    case: str
    failures: tuple[str, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Coverage:
    """One rule, and the names of the cases in which it fired."""

    file: str
    line: int
    name: str | None
    is_builtin: bool
    cases: tuple[str, ...]


@dataclass(frozen=True)
class CaseReport:
    outcomes: tuple[CaseOutcome, ...]
    coverage: tuple[Coverage, ...]

    @property
    def failed(self) -> list[CaseOutcome]:
        return [outcome for outcome in self.outcomes if outcome.failures]


def run_cases(rules: RuleSet, cases: Iterable[RuleCase]) -> CaseReport:
    """`rules` must have been vetted. A case that cannot be played raises a `Refusal`."""
    entries = inventory(rules).rules
    fired_in: dict[RuleEntry, list[str]] = {entry: [] for entry in entries}
    outcomes = []
    for case in cases:
        solution = CaseModel(rules, stage(rules, case))
        with within_case(case.file, case.name):
            try:
                wrong, fired = tuple(failures(case, solution)), solution.fired(entries)
            except RuleFailure as failure:
                raise Refusal(f"{failure} Look first at {likely_cause(rules)}.") from None
        outcomes.append(CaseOutcome(str(case.file), case.name, wrong, solution.warnings))
        for entry in fired:
            fired_in[entry].append(case.name)
    coverage = (
        Coverage(entry.file, entry.line, entry.name, entry.is_builtin, tuple(names))
        for entry, names in fired_in.items()
    )
    return CaseReport(tuple(outcomes), tuple(coverage))
