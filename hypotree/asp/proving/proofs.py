"""Explains an atom from the rules themselves, so that a new rule needs no Python."""

from collections.abc import Sequence
from dataclasses import dataclass

import clingo

from hypotree.asp.model import SolvedModel
from hypotree.asp.parsing import parse_rules
from hypotree.asp.predicate_graph import Dependencies
from hypotree.asp.proving.phrasing import Phrasing
from hypotree.asp.proving.shortest import Support, shortest_support
from hypotree.asp.proving.tracing import Instance, Trace, is_group, trace
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.terms import split, value
from hypotree.model.atoms import Atom
from hypotree.model.proofs import Proof, ProofStep


def prove(rules: RuleSet, facts: str, goal: str) -> Proof | None:
    """The shortest proof of the ground atom `goal` from `facts`, or None if it does not hold."""
    root = str(clingo.parse_term(goal))
    solution = SolvedModel(rules, facts)
    steps = proof_steps(solution, [root]) if solution.holds([root]) else {}
    return Proof(root, steps) if steps else None


def proof_steps(solution: SolvedModel, goals: Sequence[str]) -> dict[str, ProofStep]:
    """The steps of the shortest proofs of `goals`, which must all hold."""
    parsed = parse_rules(solution.rules)
    traced = trace(Dependencies(parsed.rules), goals)
    shown = solution.shown_by("\n".join(traced.statements))
    # A fact needs no proof, even where a rule could conclude it too.
    instances = [
        instance
        for instance in map(traced.read_instance, shown)
        if instance and instance.conclusion not in solution.given
    ]
    support = shortest_support(goals, instances, traced.recursive_aggregates)

    phrasing = Phrasing(parsed.meanings, solution.node_terms)
    writer = _StepWriter(solution.rules, traced, support, phrasing)
    steps: dict[str, ProofStep] = {}
    pending = [goal for goal in reversed(goals) if goal in support]
    while pending:
        atom = pending.pop()
        if atom not in steps:
            steps[atom] = writer.step(atom)
            pending += reversed(steps[atom].premises)
    return steps


@dataclass(frozen=True)
class _StepWriter:
    rules: RuleSet
    traced: Trace
    support: Support
    phrasing: Phrasing

    def step(self, text: str) -> ProofStep:
        predicate, arguments = split(text)
        atom = Atom(predicate, tuple(map(value, arguments)))
        if not self.support[text]:
            phrase = self.phrasing.of_atom(text)
            return ProofStep(atom, phrase.sentence, nodes=phrase.nodes)

        (instance,) = self.support[text]
        rule, variables = self.traced.origins[instance.origin]
        terms = dict(zip(variables, instance.values, strict=True))
        phrase = self.phrasing.of_conclusion(text, rule.wording, terms)
        premises, absent = self._ungrouped([instance])
        return ProofStep(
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
