"""The configurations that lie between a good and a bad one, and counts of their results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")

Members: TypeAlias = frozenset[str]
Point: TypeAlias = tuple[int, ...]
"""For each question that differs, how many steps an answer is from the good configuration's."""


class Tally(NamedTuple):
    passes: int = 0
    failures: int = 0

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        return cls(*map(sum, zip(*tallies, strict=True)))

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.passes + other.passes, self.failures + other.failures)

    @property
    def runs(self) -> int:
        return self.passes + self.failures


@dataclass(frozen=True)
class Span:
    """`paths` has the answers to each question that differs, from the good one to the bad one.

    A setting has just those two, and a history has every revision between them as well.
    """

    paths: tuple[tuple[str, ...], ...]
    fixed: Members = frozenset()
    """The answers that the two configurations share."""

    @classmethod
    def of(cls, paths: Iterable[Iterable[str]]) -> "Span":
        """From the path of every question. A path of one answer does not differ."""
        distinct = [tuple(dict.fromkeys(path)) for path in paths]
        fixed = frozenset(path[0] for path in distinct if len(path) == 1)
        return cls(tuple(path for path in distinct if len(path) > 1), fixed)

    @property
    def lengths(self) -> Point:
        return tuple(len(path) - 1 for path in self.paths)

    @property
    def good(self) -> Members:
        return self.members((0,) * len(self.paths))

    @property
    def bad(self) -> Members:
        return self.members(self.lengths)

    def members(self, point: Point) -> Members:
        return self.fixed.union(path[at] for path, at in zip(self.paths, point, strict=True))

    def changes(self, point: Point) -> tuple[str, ...]:
        """The answers of a point that are not the good configuration's."""
        return tuple(path[at] for path, at in zip(self.paths, point, strict=True) if at)

    def in_order(self, members: Members) -> tuple[str, ...]:
        """Those of these answers that are varied, question by question, and the older first."""
        return tuple(sorted(members - self.fixed, key=self._places.__getitem__))

    def point(self, members: Members) -> Point | None:
        """Where a configuration lies, or None if it is not in the span."""
        varied = members - self.fixed
        places = dict(self._places[member] for member in varied if member in self._places)
        if self.fixed <= members and len(places) == len(varied) == len(self.paths):
            return tuple(places[question] for question in range(len(places)))
        return None

    def points(self, configurations: Iterable[Members]) -> list[Point]:
        return list(self.by_point(dict.fromkeys(configurations)))

    def by_point(self, by_members: Mapping[Members, T]) -> dict[Point, T]:
        """The entries of the configurations that are in the span."""
        pairs = ((self.point(members), value) for members, value in by_members.items())
        return {point: value for point, value in pairs if point is not None}

    @cached_property
    def _places(self) -> dict[str, tuple[int, int]]:
        return {
            answer: (question, at)
            for question, path in enumerate(self.paths)
            for at, answer in enumerate(path)
        }


def moved(point: Point, question: int, at: int) -> Point:
    return (*point[:question], at, *point[question + 1 :])
