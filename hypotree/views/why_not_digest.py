"""Decides which routes to a missing atom are worth a reader's time, and in what order."""

from collections.abc import Collection
from math import inf
from typing import NamedTuple

from hypotree.model.why_not import Holding, Missing, Obstacle, Omitted, Route, Total, WhyNot

# No ordinary result brings these about, so a rule that lacks one is about another situation.
_CIRCUMSTANCES = frozenset(
    {"node", "goal", "has_target", "tag", "param", "depends", "alternative", "refines", "answer"}
    | {"open", "composed", "own_claim", "untestable", "override", "contested", "sampling"}
)
_ONE_CHANGE = 1
_UNEXPLORED = 3


class Fork(NamedTuple):
    """The routes to one atom, closest first."""

    close: list[Route]
    remote: list[Route]


class Routes:
    """Ranks routes by roughly how much would have to happen. That is infinite if nothing can."""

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

    def fork(self, atom: Missing, explained: Collection[str], width: int) -> Fork:
        """At most `width` built-in rules are close, and every rule of the project that applies."""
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
        return Fork(close, [route for route in routes if route not in close])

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
        return max(route.obstacles, key=lambda one: (self._cost(one), is_missing_input(one)))

    def _distance(self, route: Route) -> float:
        return sum(map(self._cost, route.obstacles))

    def _cost(self, obstacle: Obstacle) -> float:
        match obstacle:
            case Missing(is_input=True):
                is_about_goal = not self._why_not.goal_ids.isdisjoint(obstacle.nodes)
                return inf if is_about_goal or obstacle.predicate in _CIRCUMSTANCES else _ONE_CHANGE
            case Missing():
                return self._distances.get(obstacle.key, _UNEXPLORED)
            case Holding() if obstacle.key.partition("(")[0] in _CIRCUMSTANCES:
                return inf
            case Total() if obstacle.predicates <= _CIRCUMSTANCES:
                return inf
            case Omitted():
                return obstacle.count
        return _ONE_CHANGE


def is_missing_input(obstacle: Obstacle) -> bool:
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
