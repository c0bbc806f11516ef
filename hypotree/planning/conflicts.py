"""Reads the conflicts that the rules found: failed nodes whose premises cannot all hold."""

from collections import defaultdict
from dataclasses import dataclass

from hypotree.model.nodes import EdgeType
from hypotree.store.store import Store


@dataclass(frozen=True)
class Conflict:
    """The node `source` failed at `depth`, so its premises, the `members`, cannot all hold.

    `suspects` have not worked elsewhere, and `culprit` is the one that a swap convicted. A
    conflict is unresolved while it has suspects and no dead member. It is an interaction when
    each member works elsewhere, so that some must clash.
    """

    source: str
    members: list[str]
    depth: int
    suspects: list[str]
    culprit: str | None
    is_combination: bool
    is_interaction: bool
    is_unresolved: bool
    is_open: bool


def conflicts(store: Store) -> list[Conflict]:
    """Every conflict, oldest first. An interaction is open while a member's question is."""
    depths = {str(atom.args[0]): int(atom.args[1]) for atom in store.beliefs.findings("conflict")}
    found: dict[tuple[str, str], list[str]] = defaultdict(list)
    kinds = ("suspect", "culprit", "combination", "interaction", "unresolved")
    for predicate, args in store.beliefs.findings(*kinds, about=depths):
        found[predicate, str(args[0])].append(str(args[-1]))
    reopened = set(store.beliefs.marked("reopened"))
    members = store.graph.parents(depths, EdgeType.DEPENDENCY)
    return [
        Conflict(
            source,
            members[source],
            depth,
            suspects=[m for m in members[source] if m in set(found["suspect", source])],
            culprit=next(iter(found["culprit", source]), None),
            is_combination=bool(found["combination", source]),
            is_interaction=(clash := bool(found["interaction", source])),
            is_unresolved=(unresolved := bool(found["unresolved", source])),
            is_open=unresolved or (clash and not reopened.isdisjoint(members[source])),
        )
        for source, depth in depths.items()
    ]
