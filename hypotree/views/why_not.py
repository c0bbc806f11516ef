"""Lays out why something is not so, as an outline like that of a proof.

Many rules could conclude a status, and most are beside the point. `RouteRanking` finds those that
come closest to firing. They are shown in full, and each of the others gets one line.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import islice
from math import inf
from typing import NamedTuple

from hypotree.asp.terms import signature
from hypotree.model.proofs import (
    Citation,
    FailedTest,
    Holding,
    Missing,
    Obstacle,
    Omitted,
    Route,
    Total,
    WhyNot,
)
from hypotree.model.text import count_of, in_words, one_line
from hypotree.views.proof import (
    MAX_SENTENCE,
    Cite,
    ConciseProof,
    Line,
    LineKind,
    Outline,
    OutlineWriter,
)

# A rule that lacks one of these is about odds or baselines, and is not worth a line elsewhere.
_OF_OTHER_JOBS = frozenset(
    {"clue", "excludes", "forbids", "allows", "forbids_otherwise", "outcome", "likeliest"}
    | {"shown", "baseline", "change", "takes_turns"}
)
# No ordinary result brings these about, so a rule that lacks one is about another situation.
_CIRCUMSTANCES = _OF_OTHER_JOBS.union(
    {"node", "goal", "has_target", "tag", "param", "depends", "alternative", "refines", "answer"},
    {"open", "composed", "own_claim", "untestable", "override", "contested", "sampling"},
)
# Distances, in changes that would be needed.
_ONE_CHANGE = 1
_UNEXPLORED = 3

_MAX_BYTES = 13_000  # The lines that close the tree come on top.
_MAX_INDENT = 7
_MAX_SUMMARISED = 12
_FUNCTIONS = {"count": "count", "sum": "sum", "min": "lowest value", "max": "highest value"}


class Instead(NamedTuple):
    """What the log holds in place of a missing input."""

    sentence: str
    citations: Sequence[Citation] = ()


FindInstead = Callable[[Missing], Instead | None]


def outline(
    why_not: WhyNot, cite: Cite, max_depth: int = 4, instead: FindInstead = lambda _: None
) -> Outline:
    """Lays out `why_not`. `max_depth` limits the proof of each thing that is in the way."""
    page = OutlineWriter(ConciseProof(why_not.steps, cite), max_depth, _MAX_BYTES)
    _WhyNotWriter(why_not, page, instead).write()
    lines = page.finish()
    return Outline(lines, tuple(sorted({n for line in lines for n in line.evidence_ids})))


class RankedRoutes(NamedTuple):
    """The routes to one atom, closest first."""

    close: list[Route]
    remote: list[Route]


class RouteRanking:
    """Ranks routes by distance: roughly how many changes they need. It may be infinite."""

    def __init__(self, why_not: WhyNot) -> None:
        self._why_not = why_not
        self._distances = dict.fromkeys(why_not.routes, inf)
        # Working down from infinity means that a circular route never looks close.
        while closer := {
            key: distance
            for key, routes in why_not.routes.items()
            if (distance := min(map(self._distance, routes), default=inf)) < self._distances[key]
        }:
            self._distances |= closer

    def rank(self, atom: Missing, explained: Collection[str], width: int) -> RankedRoutes:
        """Splits the routes to `atom` into close and remote ones.

        Close are the nearest `width` built-in rules, and every project rule that could apply.
        """
        routes = sorted(self._gather(atom, {atom.key, *explained}), key=self._distance)
        applying = [route for route in routes if self._distance(route) < inf]
        if applying and _is_opposed(applying[0]):
            width = 1  # What stands in the way is the answer, and the rest would bury it.
        built_in = [route.location for route in applying if not route.from_project]
        closest = list(dict.fromkeys(built_in))[:width]
        close = [route for route in applying if route.from_project or route.location in closest]
        if not close:
            # Where no rule applies, it is news that something stands in the way as well.
            close = [route for route in routes if _is_opposed(route) or len(routes) == 1][:1]
        return RankedRoutes(close, [route for route in routes if route not in close])

    def main_obstacle(self, route: Route) -> Obstacle:
        """What puts `route` furthest out of reach, followed down to the plainest reason."""
        obstacle = self._worst(route)
        seen = set()
        while isinstance(obstacle, Missing) and self._distances.get(obstacle.key) == inf:
            routes = self._why_not.routes[obstacle.key]
            if obstacle.key in seen or not routes:
                break
            seen.add(obstacle.key)
            deeper = self._worst(min(routes, key=lambda inner: len(inner.obstacles)))
            if not isinstance(deeper, Missing | Holding):
                break
            obstacle = deeper
        return obstacle

    def _gather(self, atom: Missing, seen: set[str]) -> list[Route]:
        """The routes to `atom`, looking through those that merely pass the question on."""
        routes = self._why_not.routes.get(atom.key, ())
        applying = [route for route in routes if self._distance(route) < inf] or routes
        gathered = []
        for route in routes:
            inner = _passed_on(route, is_sole=len(applying) == 1) if route in applying else None
            if inner and inner.key in self._why_not.routes and inner.key not in seen:
                seen.add(inner.key)
                gathered += self._gather(inner, seen) or [route]
            else:
                gathered.append(route)
        return gathered

    def _worst(self, route: Route) -> Obstacle:
        return max(route.obstacles, key=lambda one: (self._cost(one), _is_missing_input(one)))

    def _distance(self, route: Route) -> float:
        return sum(map(self._cost, route.obstacles))

    def _cost(self, obstacle: Obstacle) -> float:
        match obstacle:
            case Missing(is_input=True):
                is_about_goal = not self._why_not.goal_ids.isdisjoint(obstacle.nodes)
                return inf if is_about_goal or obstacle.predicate in _CIRCUMSTANCES else _ONE_CHANGE
            case Missing():
                return self._distances.get(obstacle.key, _UNEXPLORED)
            case Holding() if signature(obstacle.key).predicate in _CIRCUMSTANCES:
                return inf
            case Total() if obstacle.predicates <= _CIRCUMSTANCES:
                return inf
            case Omitted():
                return obstacle.count
        return _ONE_CHANGE


def _is_missing_input(obstacle: Obstacle) -> bool:
    return isinstance(obstacle, Missing) and obstacle.is_input


def _is_opposed(route: Route) -> bool:
    return any(isinstance(obstacle, Holding) for obstacle in route.obstacles)


def _passed_on(route: Route, *, is_sole: bool) -> Missing | None:
    """The one atom that a built-in rule lacks, if the rule itself adds nothing to say."""
    match route.obstacles:
        case [Missing() as inner] if not route.from_project:
            if set(route.nodes) <= set(inner.nodes) and (is_sole or not route.conditions_met):
                return inner
    return None


class _WhyNotWriter:
    def __init__(self, why_not: WhyNot, page: OutlineWriter, instead: FindInstead) -> None:
        self._instead = instead
        self._cited: set[tuple[str, ...]] = set()
        self._why_not = why_not
        self._page = page
        self._ranking = RouteRanking(why_not)
        self._explained: set[str] = set()
        self._remote: list[Route] = []

    def write(self) -> None:
        self._missing(self._why_not.root, 0)
        if self._page.is_full:
            self._add(1, "elided", "… and more (ask about one of the nodes above)")
        elif self._remote:
            self._add(1, "elided", "other rules, which do not apply or are further off:")
            self._summarise(self._remote, 2)

    def _missing(self, atom: Missing, indent: int, via: Route | None = None) -> None:
        """Explains a missing atom. `via` is a rule that needs only it, and shares its line."""
        sentence = self._sentence(atom)
        if (instead := self._instead(atom)) and atom.nodes not in self._cited:
            self._cited.add(atom.nodes)
            self._add(indent, "missing", sentence, via, atom.nodes, instead.citations)
            return
        if atom.key in self._explained:
            self._add(indent, "repeat", f"{sentence} (see above)", via, atom.nodes)
            return
        close, remote = self._ranking.rank(atom, self._explained, width=2 if indent else 3)
        if indent >= _MAX_INDENT or not (close or remote):
            self._add(indent, "missing", sentence, via, atom.nodes)
            return
        self._explained.add(atom.key)
        sole = close[0] if len(close) == 1 and not _is_one_line(close[0]) else None
        self._add(indent, "missing", sentence, sole or via, atom.nodes)
        if sole:
            self._obstacles(sole, indent + 1)
        else:
            for route in close:
                self._route(route, indent + 1)
        if not close:
            self._summarise(remote, indent + 1)
        elif indent == 0:
            self._remote = [route for route in remote if not self._is_of_another_job(route)]

    def _is_of_another_job(self, route: Route) -> bool:
        obstacle = self._ranking.main_obstacle(route)
        lacked = obstacle.predicate if isinstance(obstacle, Missing) else None
        return lacked in _OF_OTHER_JOBS and not route.from_project

    def _route(self, route: Route, indent: int) -> None:
        if self._page.is_full:
            return
        first = route.obstacles[0]
        if _is_one_line(route) and isinstance(first, Missing):
            self._missing(first, indent, via=route)
        else:
            conclusion = one_line(route.sentence, MAX_SENTENCE - 40)
            self._add(indent, "route", f"“{conclusion}” does not follow:", route, route.nodes)
            self._obstacles(route, indent + 1)

    def _obstacles(self, route: Route, indent: int) -> None:
        for obstacle in route.obstacles:
            self._obstacle(obstacle, indent)
        if route.untried and not self._page.is_full:
            self._add(indent, "elided", f"… and likewise in {count_of(route.untried, 'more case')}")

    def _obstacle(self, obstacle: Obstacle, indent: int) -> None:
        if self._page.is_full:
            return
        if isinstance(obstacle, Missing):
            self._missing(obstacle, indent)
        elif isinstance(obstacle, Holding) and obstacle.key in self._why_not.steps:
            self._page.add_proof(obstacle.key, indent)
        else:
            kind: LineKind = "elided" if isinstance(obstacle, Omitted) else "missing"
            self._add(indent, kind, self._sentence(obstacle))
            for detail in _details(obstacle):
                self._obstacle(detail, indent + 1)

    def _summarise(self, routes: Sequence[Route], indent: int) -> None:
        """Writes one line for each rule, with its main obstacle. The project's rules come first."""
        rules: dict[str, Route] = {}
        for route in sorted(routes, key=lambda route: not route.from_project):
            rules.setdefault(route.location, route)
        for route in islice(rules.values(), _MAX_SUMMARISED):
            if not self._page.is_full:
                name = f"{in_words(route.rule)}: " if route.rule else ""
                reason = self._sentence(self._ranking.main_obstacle(route))
                self._add(indent, "absent", name + reason, route)
        if len(rules) > _MAX_SUMMARISED:
            self._add(indent, "elided", f"… {count_of(len(rules) - _MAX_SUMMARISED, 'more rule')}")

    def _sentence(self, obstacle: Obstacle) -> str:
        match obstacle:
            case Missing():
                return (self._instead(obstacle) or obstacle).sentence
            case Holding():
                step = self._why_not.steps.get(obstacle.key)
                return step.sentence if step else obstacle.key
            case FailedTest():
                values = ", ".join(f"{name} = {term}" for name, term in obstacle.values)
                return obstacle.text + (f", with {values}" if values else "")
            case Total():
                return _total(obstacle)
            case Omitted():
                return f"… and {obstacle.count:,} more like these"

    def _add(
        self,
        indent: int,
        kind: LineKind,
        sentence: str,
        route: Route | None = None,
        nodes: tuple[str, ...] = (),
        citations: Sequence[Citation] = (),
    ) -> None:
        line = Line(indent, kind, one_line(sentence, MAX_SENTENCE), node_ids=nodes)
        if route:
            line = replace(line, location=one_line(route.location, MAX_SENTENCE), rule=route.rule)
        self._page.add_cited(line, citations)


def _is_one_line(route: Route) -> bool:
    """Whether the rule needs one input and nothing else, so that its wording would repeat it."""
    first, *others = route.obstacles
    return _is_missing_input(first) and not (others or route.conditions_met)


def _details(obstacle: Obstacle) -> Sequence[Obstacle]:
    if isinstance(obstacle, FailedTest):
        return obstacle.sources
    return obstacle.lacking if isinstance(obstacle, Total) else ()


def _total(total: Total) -> str:
    noun = _FUNCTIONS[total.function]
    sentence = f"there is no {noun}" if total.value is None else f"the {noun} is {total.value}"
    if total.needed:
        sentence += f", and must be {total.needed}"
    members = [one_line(member, MAX_SENTENCE // 6) for member in total.members]
    if total.size > len(members):
        members.append(f"and {total.size - len(members):,} more")
    return f"{sentence} (from {', '.join(members)})" if members else sentence
