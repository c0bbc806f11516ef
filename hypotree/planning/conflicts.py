"""The conflicts that the rules found, gathered from their findings."""

from collections import defaultdict
from dataclasses import dataclass

from hypotree.model.nodes import EdgeType
from hypotree.store.store import Store


@dataclass(frozen=True)
class Conflict:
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
    """Oldest first. An interaction stays open while a question of its members is reopened."""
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
