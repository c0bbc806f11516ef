"""Solves a slice of the graph, and reads back what the rules conclude about each node."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from hypotree.asp import sandbox
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.solver import applicable, solve_with_warnings
from hypotree.asp.terms import quote, split
from hypotree.model.atoms import Atom
from hypotree.model.beliefs import Conclusion
from hypotree.model.nodes import Status

_STATUSES = {status.lower(): status for status in Status}


def conclude(
    rules: RuleSet,
    facts: str,
    extra: str = "",
    *,
    remarks: list[str] | None = None,
    is_partial: bool = False,
) -> Mapping[str, Conclusion]:
    """The conclusion about each node. A node that is left out has the default conclusion.

    Warnings about the rules' arithmetic are added to `remarks`.
    """
    sliced = rules.without_early_stages
    conclusions, warnings = sandbox.limited(_conclude, sliced, facts, extra, is_partial=is_partial)
    if remarks is not None:
        remarks += warnings
    return conclusions


def _conclude(
    rules: RuleSet, facts: str, extra: str, *, is_partial: bool
) -> tuple[Mapping[str, Conclusion], list[str]]:
    facts += rules.table_facts
    program = rules.partial_program if is_partial else rules.program
    shown, warnings = solve_with_warnings(applicable(program + rules.outputs + extra, facts), facts)
    by_node: dict[str, list[Atom]] = defaultdict(list)
    precedence: dict[str, float] = defaultdict(lambda: math.inf)
    for atom in shown:
        if atom.predicate == "precedence":
            precedence[str(atom.args[0])] = int(atom.args[1])
        elif isinstance(node_id := atom.args[0], str):
            by_node[node_id].append(atom)
    return {node_id: _conclusion(atoms, precedence) for node_id, atoms in by_node.items()}, warnings


def conclude_goals(
    rules: RuleSet, facts: str, told: Iterable[tuple[str, str]]
) -> Mapping[str, Conclusion]:
    """Solve goals alone, with one stand-in for each kind of parent that they have."""
    facts += "".join(
        f"told({quote(goal)},{stand_in},{mark})."
        for stand_in, (goal, kind) in enumerate(told)
        for mark in kind.split()
    )
    return _conclude_again(rules, facts, rules.stand_ins)


def conclude_within(
    rules: RuleSet,
    facts: str,
    shown: Mapping[str, Sequence[str]],
    told: Iterable[tuple[str, str]],
    remarks: list[str],
) -> Mapping[str, Conclusion]:
    """Solve a neighbourhood, given the marks of the parents and children that lie outside it."""
    edge = [facts]
    for parent, marks in shown.items():
        edge += f"outside({quote(parent)}).", *(_fact("parent", m, quote(parent)) for m in marks)
    for stand_in, (parent, kind) in enumerate(told):
        edge.append(f"outside({stand_in}).")
        edge += (_fact("child", mark, f"{quote(parent)},{stand_in}") for mark in kind.split())
    return conclude(rules, "".join(edge), rules.boundary, remarks=remarks, is_partial=True)


def _fact(side: str, mark: str, subject: str) -> str:
    """Each mark has a predicate of its own, so that the rules of absent ones can be left out."""
    name, arguments = split(mark)
    return f"{side}_{name}({','.join([subject, *arguments])})."


# Most results leave a goal with the same kinds of parent as before.
_conclude_again = lru_cache(maxsize=16)(conclude)


def _conclusion(atoms: Iterable[Atom], precedence: Mapping[str, float]) -> Conclusion:
    status, reasons, depths, findings = Status.UNTESTED, [], [], []
    for atom in atoms:
        if atom.predicate == "believed":
            status = _STATUSES[str(atom.args[1])]
            reasons.append(str(atom.args[2]))
        elif atom.predicate == "offered":
            depths.append(int(atom.args[1]))
        else:
            findings.append(atom)
    return Conclusion(
        status,
        min(sorted(reasons), key=precedence.__getitem__) if reasons else "",
        max(depths) if depths else None,
        tuple(sorted(set(findings), key=repr)) if findings else (),
    )
