"""Why an atom holds: the rule instances that lead to it from the input facts."""

from dataclasses import dataclass

from hypotree.model.atoms import Atom


@dataclass(frozen=True)
class Step:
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

    @property
    def is_fact(self) -> bool:
        return self.location is None


@dataclass(frozen=True)
class Proof:
    """An acyclic graph of steps, keyed by the text of their atoms."""

    root: str
    steps: dict[str, Step]


@dataclass(frozen=True)
class Citation:
    """What the log says about an input fact."""

    text: str
    evidence_id: int | None = None
    details: tuple[str, ...] = ()
    """What stands behind that result, such as its reviews."""
