"""Explains an atom from the rules themselves, so that a new rule needs no Python."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import clingo

from hypotree.logic.dependencies import Dependencies
from hypotree.logic.parsing import parse_rules
from hypotree.logic.proving.heights import Support, shortest_support
from hypotree.logic.proving.phrasing import Phrasing
from hypotree.logic.proving.tracing import Instance, Trace, is_group, trace
from hypotree.logic.ruleset import RuleSet
from hypotree.logic.term_text import split, value
from hypotree.model.atoms import Atom
from hypotree.model.proof import Proof, Step


def prove(rules: RuleSet, facts: str, goal: str) -> Proof | None:
    """The shortest proof of the ground atom `goal` from `facts`, or None if it does not hold."""
    symbol = clingo.parse_term(goal)
    root = str(symbol)
    parsed = parse_rules(rules)
    traced = trace(Dependencies(parsed.rules), root)
    run = _run(rules, facts, traced, symbol)
    if run is None:
        return None
    support = shortest_support(root, run.instances, traced.recursive_aggregates)
    if root not in support:
        return None

    writer = _StepWriter(rules, traced, support, Phrasing(parsed.meanings, run.nodes))
    steps: dict[str, Step] = {}
    pending = [root]
    while pending:
        atom = pending.pop()
        if atom not in steps:
            steps[atom] = writer.step(atom)
            pending += reversed(steps[atom].premises)
    return Proof(root, steps)


@dataclass(frozen=True)
class _Run:
    instances: list[Instance]
    nodes: set[str]


def _run(rules: RuleSet, facts: str, traced: Trace, goal: clingo.Symbol) -> _Run | None:
    control = clingo.Control(["--warn=none"])
    control.add("_proof_facts", [], facts)
    control.add("base", [], rules.program)
    control.add("_proof_trace", [], "\n".join(["#show.", *traced.statements]))

    control.ground([("_proof_facts", [])])
    nodes = {split(atom)[1][0] for atom in _atoms(control, "node", 1)}
    # A fact needs no proof, even where a rule could conclude it too.
    given = {atom for predicate in traced.derived for atom in _atoms(control, *predicate)}

    # Solving first turns the model into facts, which leaves the trace nothing to guess.
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        model = models.model()
        if model is None or not model.contains(goal):
            return None

    control.ground([("_proof_trace", [])])
    shown: list[str] = []
    control.solve(on_model=lambda model: shown.extend(map(str, model.symbols(terms=True))))
    instances = filter(None, map(traced.read_instance, shown))
    return _Run([instance for instance in instances if instance.conclusion not in given], nodes)


def _atoms(control: clingo.Control, predicate: str, arity: int) -> Iterator[str]:
    name = predicate.removeprefix("-")
    found = control.symbolic_atoms.by_signature(name, arity, positive=name == predicate)
    return (str(atom.symbol) for atom in found)


@dataclass(frozen=True)
class _StepWriter:
    rules: RuleSet
    traced: Trace
    support: Support
    phrasing: Phrasing

    def step(self, text: str) -> Step:
        predicate, arguments = split(text)
        atom = Atom(predicate, tuple(map(value, arguments)))
        if not self.support[text]:
            phrase = self.phrasing.of_atom(text)
            return Step(atom, phrase.sentence, nodes=phrase.nodes)

        (instance,) = self.support[text]
        rule, variables = self.traced.origins[instance.origin]
        terms = dict(zip(variables, instance.values, strict=True))
        phrase = self.phrasing.of_conclusion(text, rule.wording, terms)
        premises, absent = self._ungrouped([instance])
        return Step(
            atom,
            phrase.sentence,
            rule=rule.name,
            location=rule.location,
            source=rule.source,
            premises=tuple(dict.fromkeys(premises)),
            absent=tuple(dict.fromkeys(self.phrasing.of_atom(atom).sentence for atom in absent)),
            nodes=phrase.nodes,
            from_project=rule.file in self.rules.project,
        )

    def _ungrouped(self, instances: Sequence[Instance]) -> tuple[list[str], list[str]]:
        """Premises and absent atoms, with groups spelt out. Groups nest two deep at most."""
        premises: list[str] = []
        absent: list[str] = []
        for instance in instances:
            absent += instance.absent
            for premise in instance.premises:
                if is_group(premise):
                    inner_premises, inner_absent = self._ungrouped(self.support[premise])
                    premises += inner_premises
                    absent += inner_absent
                else:
                    premises.append(premise)
        return premises, absent
