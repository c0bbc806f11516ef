"""Why something is not so, as a tree of sentences with the closest routes first."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from hypotree.model.atoms import Atom
from hypotree.model.proof import Citation
from hypotree.model.prose import counted, in_words
from hypotree.model.why_not import (
    FailedTest,
    Holding,
    Missing,
    Obstacle,
    Omitted,
    Route,
    Total,
    WhyNot,
)
from hypotree.views.proof import MAX_SENTENCE, Kind, Line, Outline, OutlineWriter
from hypotree.views.proof_digest import Digest
from hypotree.views.text import one_line
from hypotree.views.why_not_digest import Routes, is_missing_input

_MAX_BYTES = 13_000  # The lines that close the tree come on top.
_MAX_INDENT = 7
_MAX_FOLDED = 12
_FUNCTIONS = {"count": "count", "sum": "sum", "min": "lowest value", "max": "highest value"}


def outline(
    why_not: WhyNot, cite: Callable[[Atom], Sequence[Citation]], max_depth: int = 4
) -> Outline:
    """`max_depth` limits the proof of each thing that holds and is in the way."""
    page = OutlineWriter(Digest(why_not.steps, cite), max_depth, _MAX_BYTES)
    _Writer(why_not, page).write()
    lines = page.finish()
    return Outline(lines, tuple(sorted({n for line in lines for n in line.evidence_ids})))


class _Writer:
    def __init__(self, why_not: WhyNot, page: OutlineWriter) -> None:
        self._why_not = why_not
        self._page = page
        self._routes = Routes(why_not)
        self._explained: set[str] = set()
        self._remote: list[Route] = []

    def write(self) -> None:
        self._missing(self._why_not.root, 0)
        if self._page.is_full:
            self._add(1, "elided", "… and more (ask about one of the nodes above)")
        elif self._remote:
            self._add(1, "elided", "other rules, which do not apply or are further off:")
            self._fold(self._remote, 2)

    def _missing(self, atom: Missing, indent: int, via: Route | None = None) -> None:
        """`via` is a rule that needs nothing else, and so has no line of its own."""
        sentence = self._sentence(atom)
        if atom.key in self._explained:
            self._add(indent, "repeat", f"{sentence} (see above)", via, atom.nodes)
            return
        close, remote = self._routes.fork(atom, self._explained, width=2 if indent else 3)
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
            self._fold(remote, indent + 1)
        elif indent == 0:
            self._remote = remote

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
            self._add(indent, "elided", f"… and likewise in {counted(route.untried, 'more case')}")

    def _obstacle(self, obstacle: Obstacle, indent: int) -> None:
        if self._page.is_full:
            return
        if isinstance(obstacle, Missing):
            self._missing(obstacle, indent)
        elif isinstance(obstacle, Holding) and obstacle.key in self._why_not.steps:
            self._page.add_proof(obstacle.key, indent)
        else:
            kind: Kind = "elided" if isinstance(obstacle, Omitted) else "missing"
            self._add(indent, kind, self._sentence(obstacle))
            for detail in _details(obstacle):
                self._obstacle(detail, indent + 1)

    def _fold(self, routes: Sequence[Route], indent: int) -> None:
        """One line a rule, the project's first."""
        rules: dict[str, Route] = {}
        for route in sorted(routes, key=lambda route: not route.from_project):
            rules.setdefault(route.location, route)
        for route in islice(rules.values(), _MAX_FOLDED):
            if not self._page.is_full:
                name = f"{in_words(route.rule)}: " if route.rule else ""
                reason = self._sentence(self._routes.main_obstacle(route))
                self._add(indent, "absent", name + reason, route)
        if len(rules) > _MAX_FOLDED:
            self._add(indent, "elided", f"… {counted(len(rules) - _MAX_FOLDED, 'more rule')}")

    def _sentence(self, obstacle: Obstacle) -> str:
        match obstacle:
            case Missing():
                return _with_status_in_capitals(obstacle)
            case Holding():
                step = self._why_not.steps.get(obstacle.key)
                return step.sentence if step else obstacle.key
            case FailedTest():
                values = ", ".join(f"{name} = {term}" for name, term in obstacle.values)
                return f"{obstacle.text} is false" + (f", with {values}" if values else "")
            case Total():
                return _total(obstacle)
            case Omitted():
                return f"… and {obstacle.count:,} more like these"

    def _add(
        self,
        indent: int,
        kind: Kind,
        sentence: str,
        route: Route | None = None,
        nodes: tuple[str, ...] = (),
    ) -> None:
        line = Line(indent, kind, one_line(sentence, MAX_SENTENCE), node_ids=nodes)
        if route:
            line = replace(line, location=one_line(route.location, MAX_SENTENCE), rule=route.rule)
        self._page.add(line)


def _is_one_line(route: Route) -> bool:
    """Whether the rule needs one input and nothing else, so that its wording would repeat it."""
    first, *others = route.obstacles
    return is_missing_input(first) and not (others or route.conditions_met)


def _with_status_in_capitals(atom: Missing) -> str:
    start, _, last = atom.sentence.rpartition(" ")
    is_status = atom.predicate == "status" and atom.key.endswith(f",{last})")
    return f"{start} {last.upper()}" if is_status else atom.sentence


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
