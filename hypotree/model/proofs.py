"""Why an atom holds (`Proof`), and why it does not (`WhyNot`), as plain data.

`asp.proving` makes these, and `views.proof` and `views.why_not` lay them out for a reader.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from hypotree.model.atoms import Atom


@dataclass(frozen=True)
class ProofStep:
    """One atom, and the rule instance that concludes it. An input fact has no rule."""

    atom: Atom
    sentence: str
    rule: str | None = None
    """The name in the rule's `%!` comment."""
    location: str | None = None
    """Where the rule starts, such as `dead.lp:13`."""
    source: str | None = None
    premises: tuple[str, ...] = ()
    """Keys of `Proof.steps`, in the order of the rule's body."""
    absent: tuple[str, ...] = ()
    """What the rule needs to be false, each worded as if it were true."""
    nodes: tuple[str, ...] = ()
    """The ids of the nodes that the sentence mentions."""
    from_project: bool = False
    comparisons: tuple[str, ...] = ()
    """The comparisons that held, with their numbers, such as `0.5 < 3 * 1.02`."""

    @property
    def is_fact(self) -> bool:
        return self.location is None


@dataclass(frozen=True)
class Proof:
    """An acyclic graph of steps, keyed by the text of their atoms."""

    root: str
    steps: dict[str, ProofStep]


@dataclass(frozen=True)
class Citation:
    """What the log says about an input fact."""

    text: str
    evidence_id: int | None = None
    details: tuple[str, ...] = ()
    """Further lines about that result, such as its reviews."""
    grounds: Callable[[], Sequence[ProofStep]] = field(default=tuple, compare=False)
    """How the rules judged the numbers. It takes a solve, so it is asked only when shown."""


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
    """An aggregate's value, and what it needed to be."""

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
    """A comparison that does not hold. `text` says whether it is false, or has no answer."""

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
    """A rule that could have concluded a missing atom, and what stops it."""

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
    """Why the atom `root` does not hold."""

    root: Missing
    routes: dict[str, tuple[Route, ...]]
    """By `Missing.key`, for the atoms that were looked into. Recursive rules make it cyclic."""
    steps: dict[str, ProofStep]
    """The proofs of every `Holding`."""
    goal_ids: frozenset[str]
    """The nodes that are goals, for which no result will ever come."""
