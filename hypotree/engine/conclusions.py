"""Solves a slice of the graph, and reads back what the rules conclude about each node."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from hypotree.asp import sandbox
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.solver import applicable, solve_with_warnings
from hypotree.asp.terms import quote
from hypotree.model.atoms import Atom
from hypotree.model.beliefs import Conclusion
from hypotree.model.nodes import Status

_STATUSES = {status.lower(): status for status in Status}


def conclude(
    rules: RuleSet, facts: str, extra: str = "", *, remarks: list[str] | None = None
) -> Mapping[str, Conclusion]:
    """The conclusion about each node. A node that is left out has the default conclusion.

    Warnings about the rules' arithmetic are added to `remarks`.
    """
    conclusions, warnings = sandbox.limited(_conclude, rules.without_early_stages, facts, extra)
    if remarks is not None:
        remarks += warnings
    return conclusions


def _conclude(rules: RuleSet, facts: str, extra: str) -> tuple[Mapping[str, Conclusion], list[str]]:
    facts += rules.table_facts
    shown, warnings = solve_with_warnings(
        applicable(rules.program + rules.outputs + extra, facts), facts
    )
    by_node: dict[str, list[Atom]] = defaultdict(list)
    precedence: dict[str, float] = defaultdict(lambda: math.inf)
    for atom in shown:
        if atom.predicate == "precedence":
            precedence[str(atom.args[0])] = int(atom.args[1])
        elif isinstance(node_id := atom.args[0], str):
            by_node[node_id].append(atom)
    return {node_id: _conclusion(atoms, precedence) for node_id, atoms in by_node.items()}, warnings


def conclude_goals(
    rules: RuleSet, facts: str, kinds_of_parent: Mapping[str, Sequence[str]]
) -> Mapping[str, Conclusion]:
    """Solve goals alone, with one stand-in for each kind of parent that they have."""
    kinds = ((goal, kind) for goal, kinds in kinds_of_parent.items() for kind in kinds)
    told = "".join(
        f"told({quote(goal)},{stand_in},{mark})."
        for stand_in, (goal, kind) in enumerate(kinds)
        for mark in kind.split()
    )
    return _conclude_again(rules, facts + told, rules.stand_ins)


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
