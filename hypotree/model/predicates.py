"""The one list of the predicates that project rules may rely on.

Writing facts, checking rules, citing results in proofs and the reference page all follow from this
table. Each predicate's wording is in the rule files, as it is logged with them. A project may
already have a helper with a name that is published later, and `asp/helper_names.py` keeps it apart.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto

from hypotree.model.atoms import Signature


class Kind(Enum):
    """What an argument holds."""

    NODE = auto()
    HYPOTHESIS = auto()
    """A node that cannot be a goal."""
    QUESTION = auto()
    READING = auto()
    TEXT = auto()
    NUMBER = auto()
    DECIMAL = auto()
    """An exact number of any size."""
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
    DISCOUNT = auto()
    STANDING = auto()
    DEAD = auto()
    CONFIRMED = auto()
    REVIEW = auto()
    STATUS = auto()
    STEERING = auto()


class Origin(Enum):
    """Where in the log an input fact comes from, which is what a proof cites for it."""

    GRAPH = auto()
    STANDING_READING = auto()
    """The results that a node's standing reading rests on."""
    RESULT = auto()
    """The one result whose id it holds."""


@dataclass(frozen=True)
class Predicate:
    name: str
    role: Role
    layer: Layer
    parameters: Mapping[str, Kind]
    origin: Origin | None = None
    is_optional: bool = False
    """Its facts can be many, so they are stated only when some rule reads them."""
    is_new: bool = False
    """It came after release 1.0, so an older project may have a helper of its name."""
    effect: str = ""
    """For a hook, what concluding it does to the node."""
    hooks_instead: tuple[str, ...] = ()
    """What to suggest to someone whose rule concludes this predicate, which is not a hook."""

    @property
    def signature(self) -> Signature:
        return Signature(self.name, len(self.parameters))

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(self.parameters.values())

    @property
    def relates_nodes(self) -> bool:
        return sum(kind in (Kind.NODE, Kind.HYPOTHESIS) for kind in self.kinds) > 1

    @property
    def usage(self) -> str:
        """How it is written, such as `tag(Node, Tag)`."""
        return f"{self.name}({', '.join(self.parameters)})"


def _graph(name: str, **parameters: Kind) -> Predicate:
    return Predicate(name, Role.INPUT, Layer.INPUTS, parameters, Origin.GRAPH)


def _standing(name: str, *hooks_instead: str, **parameters: Kind) -> Predicate:
    entry = _graph(name, Node=Kind.HYPOTHESIS, **parameters)
    return replace(
        entry, layer=Layer.STANDING, origin=Origin.STANDING_READING, hooks_instead=hooks_instead
    )


def _result(name: str, **parameters: Kind) -> Predicate:
    return _optional(replace(_graph(name, **parameters), origin=Origin.RESULT))


def _optional(entry: Predicate) -> Predicate:
    return replace(entry, is_optional=True)


def _new(entry: Predicate) -> Predicate:
    return replace(entry, is_new=True)


def _derived(name: str, layer: Layer, *hooks_instead: str, **parameters: Kind) -> Predicate:
    parameters = {"Node": Kind.NODE, **parameters}
    return Predicate(name, Role.DERIVED, layer, parameters, hooks_instead=hooks_instead)


def _hook(name: str, layer: Layer, effect: str, **parameters: Kind) -> Predicate:
    parameters = {"Node": Kind.NODE, **parameters, "Why": Kind.ANYTHING}
    return Predicate(name, Role.HOOK, layer, parameters, effect=effect)


_EDGES = [
    _graph(name, Child=Kind.NODE, Parent=Kind.NODE)
    for name in ("depends", "alternative", "refines")
]
_DISCOUNT = Predicate(
    "discount",
    Role.HOOK,
    Layer.DISCOUNT,
    {"Id": Kind.READING, "Why": Kind.ANYTHING},
    is_new=True,
    effect="The result stays in the log and counts for nothing, until the rule stops firing",
)
_STATUS_HOOKS = ("refute", "prune", "confirm", "doubt", "retire")

# Slicing takes the nodes, questions and readings of one atom to lie in one component.
_TABLE = [
    _graph("node", Node=Kind.NODE),
    _graph("goal", Node=Kind.NODE),
    _optional(_graph("tag", Node=Kind.NODE, Tag=Kind.TEXT)),
    _optional(_graph("param", Node=Kind.NODE, Key=Kind.TEXT, Value=Kind.TEXT_OR_NUMBER)),
    *_EDGES,
    _graph("answer", Node=Kind.HYPOTHESIS, Question=Kind.QUESTION),
    _graph("open", Question=Kind.QUESTION),
    _graph("pinned", Node=Kind.NODE),
    _graph("paused", Node=Kind.NODE),
    _standing("passed", "confirm", Depth=Kind.NUMBER),
    _standing("failed", "refute", Depth=Kind.NUMBER),
    _standing("short", "retire", Depth=Kind.NUMBER),
    _standing("contested", Depth=Kind.NUMBER),
    _standing("sampling"),
    _standing("stale", "doubt"),
    _optional(_standing("metric", Name=Kind.TEXT, Milli=Kind.NUMBER)),
    _result(
        "reading", Node=Kind.HYPOTHESIS, Id=Kind.READING, Verdict=Kind.VERDICT, Depth=Kind.NUMBER
    ),
    _result("context", Id=Kind.READING, Context=Kind.TEXT),
    _result("author", Id=Kind.READING, Author=Kind.TEXT),
    replace(_result("basis", Node=Kind.HYPOTHESIS, Id=Kind.READING), layer=Layer.STANDING),
    _result("protocol", Id=Kind.READING, Protocol=Kind.TEXT),
    _result("protocol_changed", Id=Kind.READING),
    _result("protocol_late", Id=Kind.READING),
    _result("attested", Id=Kind.READING, Attestation=Kind.TEXT),
    _result("isolated", Id=Kind.READING),
    _result("review", Id=Kind.READING, Reviewer=Kind.TEXT, Judgement=Kind.TEXT),
    _result("source", Id=Kind.READING, Location=Kind.TEXT, Hash=Kind.TEXT),
    _new(_optional(_standing("value", Name=Kind.TEXT, Number=Kind.DECIMAL))),
    _new(_result("measured", Id=Kind.READING, Name=Kind.TEXT, Number=Kind.DECIMAL)),
    _new(_result("label", Id=Kind.READING, Key=Kind.TEXT, Text=Kind.TEXT)),
    _new(_result("mentions", Id=Kind.READING, Text=Kind.TEXT)),
    _new(_result("age_days", Id=Kind.READING, Days=Kind.NUMBER)),
    _DISCOUNT,
    _new(
        replace(
            _derived("cause", Layer.STANDING),
            parameters={"Failure": Kind.NODE, "Member": Kind.NODE},
        )
    ),
    _derived("dead", Layer.DEAD, "refute", "prune"),
    _derived("confirmed", Layer.CONFIRMED, "confirm"),
    _derived("status", Layer.STATUS, *_STATUS_HOOKS, Status=Kind.STATUS),
    _hook(
        "refute",
        Layer.DEAD,
        "It is INVALIDATED. What rests on it is pruned, and it is out as an answer",
    ),
    _hook("prune", Layer.DEAD, "It is PRUNED, with the same consequences"),
    _hook("confirm", Layer.CONFIRMED, "It is VERIFIED, unless it is dead or doubted"),
    _hook(
        "doubt",
        Layer.REVIEW,
        "It is NEEDS_REVISION, unless it is dead. It is offered again, and its children wait",
    ),
    _hook("retire", Layer.REVIEW, "It is EXHAUSTED, unless it is dead, doubted or confirmed"),
    _hook("withhold", Layer.STEERING, "It is not offered for a test"),
    _hook("prefer", Layer.STEERING, "It is offered first"),
    _hook(
        "incompatible", Layer.STEERING, "The two are kept out of one combination", Other=Kind.NODE
    ),
    _hook("warn", Layer.STEERING, "The rule's wording is shown as a warning"),
]

PUBLIC: Mapping[Signature, Predicate] = {entry.signature: entry for entry in _TABLE}
BY_NAME: Mapping[str, Predicate] = {entry.name: entry for entry in _TABLE}
INPUTS = frozenset(entry.signature for entry in _TABLE if entry.role is Role.INPUT)
DERIVED = frozenset(entry.signature for entry in _TABLE if entry.role is Role.DERIVED)
HOOKS = frozenset(entry.signature for entry in _TABLE if entry.role is Role.HOOK)
EDGES = frozenset(entry.signature for entry in _EDGES)
OPTIONAL_INPUTS = frozenset(entry.name for entry in _TABLE if entry.is_optional)
DISCOUNT = _DISCOUNT.signature
NEW = frozenset(entry.signature for entry in _TABLE if entry.is_new)
