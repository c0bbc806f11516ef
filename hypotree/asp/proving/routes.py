"""Explains why an atom does not hold.

Each rule that could conclude the atom is a *route* to it, and is followed as far as it gets. Where
it stops at another atom that rules could conclude, that atom is explained in turn.
"""

from collections import deque
from collections.abc import Iterable, Iterator

from clingo import ast

from hypotree.asp.lowering import solved_rules
from hypotree.asp.model import SolvedModel
from hypotree.asp.parsing import Clause, Literal, Rule, global_variables
from hypotree.asp.predicate_graph import PredicateGraph
from hypotree.asp.proving.obstacles import Binding, ObstacleFinder, PartialMatch
from hypotree.asp.proving.phrasing import Phrasing
from hypotree.asp.proving.proofs import proof_steps
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.terms import ANONYMOUS, signature, split, value, variables
from hypotree.model.proofs import Missing, Obstacle, Route, Total, WhyNot

_MAX_DEPTH = 12
_MAX_ATOMS = 80
_MAX_ROUTES_PER_RULE = 3


def why_not(rules: RuleSet, facts: str, goal: str) -> WhyNot | None:
    """What keeps the atom `goal`, in which `_` is any value, from holding. None if it holds."""
    goal = _as_printed(goal)
    solution = SolvedModel(rules, facts)
    if solution.holds([goal]):
        return None
    parsed = solved_rules(rules)
    phrasing = Phrasing(parsed.meanings, solution)
    finder = ObstacleFinder(solution, PredicateGraph(parsed.rules), phrasing)

    root = finder.missing(goal, {})
    routes: dict[str, tuple[Route, ...]] = {}
    pending = deque([(root.key, 0)])
    while pending and len(routes) < _MAX_ATOMS:
        atom, depth = pending.popleft()
        if atom not in routes and depth <= _MAX_DEPTH:
            routes[atom] = tuple(_routes_to(atom, finder))
            pending += (
                (inner, depth + 1) for route in routes[atom] for inner in _atoms_to_explain(route)
            )
    goal_ids = frozenset(str(value(term)) for (term,) in solution.rows(["Id"], ["goal(Id)"]))
    return WhyNot(root, routes, proof_steps(solution, sorted(finder.holding)), goal_ids)


def _as_printed(atom: str) -> str:
    """`atom` as clingo prints it, which is the form that keys have."""
    statements: list[ast.AST] = []
    ast.parse_string(f"{atom}.", statements.append)
    return str(statements[-1].head)


def _atoms_to_explain(route: Route) -> list[str]:
    """The derived atoms that a route lacks. If it lacks an input too, that is answer enough."""
    if any(isinstance(obstacle, Missing) and obstacle.is_input for obstacle in route.obstacles):
        return []
    return [missing.key for missing in _missing_in(route.obstacles) if not missing.is_input]


def _missing_in(obstacles: Iterable[Obstacle]) -> Iterator[Missing]:
    for obstacle in obstacles:
        if isinstance(obstacle, Missing):
            yield obstacle
        elif isinstance(obstacle, Total):
            yield from _missing_in(obstacle.lacking)


def _routes_to(atom: str, finder: ObstacleFinder) -> Iterator[Route]:
    for rule, clause in finder.graph.clauses_for(signature(atom)):
        match = _best_match(finder.solution, clause, atom)
        if not match or not match.failed:
            continue
        bindings = _distinct_failures(match)
        shown = bindings[:_MAX_ROUTES_PER_RULE]
        for binding in shown:
            untried = len(bindings) - len(shown) if binding is shown[-1] else 0
            yield _route(rule, clause, match, binding, finder, untried)


def _best_match(solution: SolvedModel, clause: Clause, atom: str) -> PartialMatch | None:
    """Meets as many conditions as it can. None if the clause's head cannot match `atom`."""
    match = PartialMatch(solution, global_variables(clause.head, clause.body))
    agreements = [
        Literal(f"{term} = {wanted}")
        for term, wanted in zip(split(clause.head)[1], split(atom)[1], strict=True)
        if wanted != ANONYMOUS and not variables(wanted)
    ]
    # One such as `X * X = 9` has to wait for the body to give X a value.
    immediate = list(filter(match.can_test, agreements))
    if not match.test(*immediate):
        return None
    conditions = [*clause.body, *(part for part in agreements if part not in immediate)]
    for part in match.in_order(conditions):
        match.test(part)
    match.failed.sort(key=conditions.index)
    return match


def _distinct_failures(match: PartialMatch) -> list[Binding]:
    """One binding for each way in which the failed conditions read."""
    names = match.variables_in(*match.failed)
    distinct: dict[tuple[str | None, ...], Binding] = {}
    for binding in match.bindings():
        distinct.setdefault(tuple(map(binding.get, names)), binding)
    return list(distinct.values())


def _route(
    rule: Rule,
    clause: Clause,
    match: PartialMatch,
    binding: Binding,
    finder: ObstacleFinder,
    untried: int,
) -> Route:
    met = [part for part in match.met if part in clause.body]
    found = (obstacle for part in match.failed for obstacle in finder.of(part, binding, met))
    head = finder.missing(clause.head, binding).key
    phrase = finder.phrasing.of_conclusion(head, rule.wording, binding)
    return Route(
        sentence=phrase.sentence,
        rule=rule.name,
        location=rule.location,
        obstacles=tuple(dict.fromkeys(found)),
        conditions_met=len(met),
        nodes=phrase.nodes,
        from_project=rule.file in finder.solution.rules.project,
        untried=untried,
    )
