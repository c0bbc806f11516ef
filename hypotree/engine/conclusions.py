"""What the rules conclude about a slice of the graph."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from hypotree.asp import sandbox
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.solver import applicable, solve
from hypotree.asp.terms import quote
from hypotree.model.atoms import Atom
from hypotree.model.beliefs import OBSERVED_REASONS, OVERRIDE_REASON, Conclusion
from hypotree.model.nodes import Status

_OUTPUTS = Path(__file__).with_name("outputs.lp").read_text(encoding="utf-8")
_STAND_INS = Path(__file__).with_name("stand_ins.lp").read_text(encoding="utf-8")
_STATUSES = {status.lower(): status for status in Status}


def conclude(rules: RuleSet, facts: str, extra: str = "") -> Mapping[str, Conclusion]:
    """By node. A node that is left out has the default conclusion."""
    return sandbox.limited(_conclude, rules, facts, extra)


def _conclude(rules: RuleSet, facts: str, extra: str) -> Mapping[str, Conclusion]:
    by_node: dict[str, list[Atom]] = defaultdict(list)
    for atom in solve(applicable(rules.program + _OUTPUTS + extra, facts), facts):
        if isinstance(node_id := atom.args[0], str):
            by_node[node_id].append(atom)
    return {node_id: _conclusion(atoms) for node_id, atoms in by_node.items()}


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
    return _conclude_again(rules, facts + told, _STAND_INS)


# Most results leave a goal with the same kinds of parent as before.
_conclude_again = lru_cache(maxsize=16)(conclude)


def _conclusion(atoms: Iterable[Atom]) -> Conclusion:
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
        min(reasons, key=_directness) if reasons else "",
        max(depths) if depths else None,
        tuple(sorted(set(findings), key=repr)) if findings else (),
    )


def _directness(reason: str) -> tuple[bool, bool, str]:
    """Of several reasons for one status, the node's own record is the one to name."""
    return reason not in OBSERVED_REASONS, reason != OVERRIDE_REASON, reason
