"""The predicates that project rules may rely on.

A project may already have a helper with the name of one that is published later. That must go on
being kept apart, in `helper_names.py`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from hypotree.model.atoms import Signature

LAB_INPUTS = frozenset(
    {"protocol", "protocol_changed", "protocol_late", "attested", "isolated", "review", "source"}
)

# These can be many, so they are stated only when some rule reads them.
OPTIONAL_INPUTS = LAB_INPUTS | {"tag", "param", "metric", "reading", "basis", "context", "author"}


class Kind(Enum):
    """What an argument holds."""

    NODE = auto()
    HYPOTHESIS = auto()
    """A node that cannot be a goal."""
    QUESTION = auto()
    READING = auto()
    TEXT = auto()
    NUMBER = auto()
    TEXT_OR_NUMBER = auto()
    STATUS = auto()
    VERDICT = auto()
    ANYTHING = auto()


class Role(Enum):
    INPUT = auto()
    """Stated from the log."""
    DERIVED = auto()
    """Concluded by the built-in rules alone."""
    HOOK = auto()
    """Concluded by any rule."""


class Layer(IntEnum):
    """The order in which things are decided. No rule reads a later layer than it concludes."""

    INPUTS = auto()
    DEAD = auto()
    CONFIRMED = auto()
    REVIEW = auto()
    STATUS = auto()
    STEERING = auto()


@dataclass(frozen=True)
class Predicate:
    name: str
    role: Role
    layer: Layer
    parameters: Mapping[str, Kind]

    @property
    def signature(self) -> Signature:
        return Signature(self.name, len(self.parameters))

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(self.parameters.values())

    @property
    def usage(self) -> str:
        """`tag(Node, Tag)`"""
        return f"{self.name}({', '.join(self.parameters)})"


def _input(name: str, **parameters: Kind) -> Predicate:
    return Predicate(name, Role.INPUT, Layer.INPUTS, parameters)


def _derived(name: str, layer: Layer, **parameters: Kind) -> Predicate:
    return Predicate(name, Role.DERIVED, layer, {"Node": Kind.NODE, **parameters})


def _hook(name: str, layer: Layer, **parameters: Kind) -> Predicate:
    return Predicate(
        name, Role.HOOK, layer, {"Node": Kind.NODE, **parameters, "Why": Kind.ANYTHING}
    )


_EDGES = [
    _input(name, Child=Kind.NODE, Parent=Kind.NODE)
    for name in ("depends", "alternative", "refines")
]

# Slicing takes the nodes, questions and readings of one atom to lie in one component.
_TABLE = [
    _input("node", Node=Kind.NODE),
    _input("goal", Node=Kind.NODE),
    _input("tag", Node=Kind.NODE, Tag=Kind.TEXT),
    _input("param", Node=Kind.NODE, Key=Kind.TEXT, Value=Kind.TEXT_OR_NUMBER),
    *_EDGES,
    _input("answer", Node=Kind.HYPOTHESIS, Question=Kind.QUESTION),
    _input("open", Question=Kind.QUESTION),
    _input("pinned", Node=Kind.NODE),
    _input("paused", Node=Kind.NODE),
    _input("passed", Node=Kind.HYPOTHESIS, Depth=Kind.NUMBER),
    _input("failed", Node=Kind.HYPOTHESIS, Depth=Kind.NUMBER),
    _input("short", Node=Kind.HYPOTHESIS, Depth=Kind.NUMBER),
    _input("contested", Node=Kind.HYPOTHESIS, Depth=Kind.NUMBER),
    _input("sampling", Node=Kind.HYPOTHESIS),
    _input("stale", Node=Kind.HYPOTHESIS),
    _input("metric", Node=Kind.HYPOTHESIS, Name=Kind.TEXT, Milli=Kind.NUMBER),
    _input(
        "reading", Node=Kind.HYPOTHESIS, Id=Kind.READING, Verdict=Kind.VERDICT, Depth=Kind.NUMBER
    ),
    _input("context", Id=Kind.READING, Context=Kind.TEXT),
    _input("author", Id=Kind.READING, Author=Kind.TEXT),
    _input("basis", Node=Kind.HYPOTHESIS, Id=Kind.READING),
    _input("protocol", Id=Kind.READING, Protocol=Kind.TEXT),
    _input("protocol_changed", Id=Kind.READING),
    _input("protocol_late", Id=Kind.READING),
    _input("attested", Id=Kind.READING, Attestation=Kind.TEXT),
    _input("isolated", Id=Kind.READING),
    _input("review", Id=Kind.READING, Reviewer=Kind.TEXT, Judgement=Kind.TEXT),
    _input("source", Id=Kind.READING, Location=Kind.TEXT, Hash=Kind.TEXT),
    _derived("dead", Layer.DEAD),
    _derived("confirmed", Layer.CONFIRMED),
    _derived("status", Layer.STATUS, Status=Kind.STATUS),
    _hook("refute", Layer.DEAD),
    _hook("prune", Layer.DEAD),
    _hook("confirm", Layer.CONFIRMED),
    _hook("doubt", Layer.REVIEW),
    _hook("retire", Layer.REVIEW),
    _hook("withhold", Layer.STEERING),
    _hook("prefer", Layer.STEERING),
    _hook("incompatible", Layer.STEERING, Other=Kind.NODE),
    _hook("warn", Layer.STEERING),
]

PUBLIC: Mapping[Signature, Predicate] = {entry.signature: entry for entry in _TABLE}
INPUTS = frozenset(entry.signature for entry in _TABLE if entry.role is Role.INPUT)
DERIVED = frozenset(entry.signature for entry in _TABLE if entry.role is Role.DERIVED)
HOOKS = frozenset(entry.signature for entry in _TABLE if entry.role is Role.HOOK)
EDGES = frozenset(entry.signature for entry in _EDGES)
