"""Why an atom does not hold: the rules that could conclude it, and what stops each of them."""

from dataclasses import dataclass

from hypotree.model.proof import Step


@dataclass(frozen=True)
class Missing:
    """An atom that a rule needs, and that does not hold."""

    key: str
    """The atom as text, with `_` where any value would do."""
    predicate: str
    sentence: str
    """Says that it does not hold."""
    nodes: tuple[str, ...]
    is_input: bool
    """No rule concludes it."""


@dataclass(frozen=True)
class Holding:
    """An atom that holds. As an obstacle, it is one that the rule needs to be false."""

    key: str
    """A key of `WhyNot.steps`."""


@dataclass(frozen=True)
class Total:
    """What an aggregate comes to."""

    function: str
    """`count`, `sum`, `min` or `max`."""
    value: str | int | None
    """None for the least or the greatest of nothing."""
    needed: str
    """Such as `at least 2`. Empty where the rule only gives the value a name."""
    members: tuple[str, ...]
    """The first few of the things that it is taken over."""
    size: int
    predicates: frozenset[str]
    lacking: "tuple[Obstacle, ...]"
    """What keeps out other members, if it needs more."""


@dataclass(frozen=True)
class FailedTest:
    """A comparison that is false."""

    text: str
    values: tuple[tuple[str, str], ...]
    """Each of its variables, and the term that it stands for."""
    sources: tuple[Holding | Total, ...]
    """Where those values come from."""


@dataclass(frozen=True)
class Omitted:
    """Stands for further obstacles like the ones before it."""

    count: int


Obstacle = Missing | Holding | Total | FailedTest | Omitted


@dataclass(frozen=True)
class Route:
    """A rule, with values for its variables that get it as far as it can go."""

    sentence: str
    """What it would conclude."""
    rule: str | None
    location: str
    obstacles: tuple[Obstacle, ...]
    """At least one, in the order of the rule's body."""
    conditions_met: int
    nodes: tuple[str, ...]
    from_project: bool
    untried: int = 0
    """How many other choices of values get as far, and are left out."""


@dataclass(frozen=True)
class WhyNot:
    root: Missing
    routes: dict[str, tuple[Route, ...]]
    """By `Missing.key`, for the atoms that were looked into. Recursive rules make it cyclic."""
    steps: dict[str, Step]
    """The proofs of every `Holding`."""
    goal_ids: frozenset[str]
    """The nodes that are goals, for which no result will ever come."""
