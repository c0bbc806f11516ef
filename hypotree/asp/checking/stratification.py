"""Checks that the rules are stratified, which is what gives them exactly one model.

Two things are refused: a rule that reads a predicate from a later layer than the one it concludes,
and a cycle of rules that passes through a negation, as in `a :- not b.  b :- a.`
"""

from collections.abc import Iterator
from functools import partial

from hypotree.asp.checking.project import CheckedRules, Complaint, name_of
from hypotree.asp.predicate_graph import Dependency, DependencyPath, PredicateGraph, has_negation
from hypotree.model.predicates import INPUTS, PUBLIC, Layer
from hypotree.model.rule_problems import RuleProblem

_READ_INSTEAD = {
    Layer.DISCOUNT: "Those depend on which results count. Read single results instead: "
    "reading(Node, Id, failed, _) for failed(Node, _), and measured(Id, Name, V) for value.",
    Layer.DEAD: "Read results instead, such as passed(N, _) or failed(N, _), with or without "
    "`not`. dead(N) may be read too, but never under `not`, and counted only as 'at least'.",
    Layer.CONFIRMED: "Read dead(N) or results such as passed(N, _) instead, with or without "
    "`not`. confirmed(N) may be read too, but never under `not`, and counted only as "
    "'at least'.",
    Layer.REVIEW: "Read dead(N) or confirmed(N) instead, with or without `not`.",
    Layer.STATUS: "Read dead(N), confirmed(N), doubt(N, _) or retire(N, _) instead.",
}
# The predicates of these layers all feed each other, so none can wait for another to be complete.
_RECURSIVE_LAYERS = {Layer.DISCOUNT, Layer.DEAD, Layer.CONFIRMED}
_BREAK_THE_CYCLE = (
    "Within a cycle, use only plain conditions and counts of 'at least'. "
    "Test for absence on something that is settled earlier, such as a result or a tag."
)


_Fault = tuple[DependencyPath, Complaint]


def stratification_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    graph = PredicateGraph(project.all_rules)
    # An edge that is blamed is taken out, so that the sound rules around it are not blamed too.
    for find in (_read_of_later_layer, partial(_cycle_through_negation, project)):
        for edge in sorted(graph.all_dependencies(), key=lambda edge: not project.owns(edge.rule)):
            while edge in graph and (found := find(graph, edge)):
                path, complaint = found
                blamed = next((step for step in path if project.owns(step.rule)), edge)
                graph.remove(blamed)
                yield project.problem(blamed.rule, complaint, near=blamed.read.predicate)


def _read_of_later_layer(graph: PredicateGraph, first: Dependency) -> _Fault | None:
    if first.head not in PUBLIC or first.head in INPUTS:
        return None
    layer = PUBLIC[first.head].layer
    for path in graph.paths(first, stop_at=PUBLIC.__contains__):
        if read := PUBLIC.get(path[-1].read):
            head = name_of(first.head)
            if read.layer > layer:
                message = f"`{head}` cannot rest on `{read.name}`, which is decided after it"
            elif read.layer == layer and layer in _RECURSIVE_LAYERS and has_negation(path):
                message = f"`{head}` cannot rest on the absence of `{read.name}`, which it affects"
            else:
                continue
            cycle = graph.negative_cycle(first)
            how = "This is recursion through negation" if cycle else "It reads"
            message = f"{message}. {how}: {_path_in_words(cycle or path)}."
            return path, Complaint(message, _READ_INSTEAD.get(layer, _BREAK_THE_CYCLE))
    return None


def _cycle_through_negation(
    project: CheckedRules, graph: PredicateGraph, first: Dependency
) -> _Fault | None:
    if not first.negation or not (cycle := graph.negative_cycle(first)):
        return None
    # Start the cycle at the project's own rule, as that is the one to mend.
    start = next((at for at, edge in enumerate(cycle) if project.owns(edge.rule)), 0)
    cycle = cycle[start:] + cycle[:start]
    message = (
        f"`{name_of(cycle[0].head)}` could undo its own reason, so there may be no single answer. "
        f"This is recursion through negation: {_path_in_words(cycle)}."
    )
    return cycle, Complaint(message, _BREAK_THE_CYCLE)


def _path_in_words(path: DependencyPath) -> str:
    """A path as a message shows it, such as `prune -> not dead -> prune`."""
    steps = (f"{edge.negation} {name_of(edge.read)}".strip() for edge in path)
    return " -> ".join([name_of(path[0].head), *steps])
