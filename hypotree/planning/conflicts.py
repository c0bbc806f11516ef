"""Reads the conflicts and the minimal causes that the rules found."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from hypotree.engine.adoption import rules_in_force
from hypotree.model.atoms import Atom
from hypotree.model.nodes import EdgeType
from hypotree.store.store import Store

CAUSE_FINDINGS = ("cause", "shows_cause")


@dataclass(frozen=True)
class Cause:
    """Members that fail together from `depth` on. Each was seen to be needed in `shown_by`."""

    members: frozenset[str]
    shown_by: str
    depth: int

    def explains(self, members: frozenset[str], depth: int) -> bool:
        return self.members <= members and self.depth <= depth


@dataclass(frozen=True)
class Conflict:
    """The node `source` failed at `depth`, so its premises, the `members`, cannot all hold.

    `suspects` have not worked elsewhere, and `culprit` is the one that a swap convicted. A
    conflict is unresolved while it has suspects and no dead member. It is an interaction when
    each member works elsewhere, so that some must clash. `explained_by` has the failures that
    show a cause which it holds.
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
    explained_by: list[str]


def leads_in(findings: Iterable[Atom]) -> list[Cause]:
    """The causes, and the sets that lack a last check to be one. They only guide experiments."""
    members: dict[tuple[str, int], set[str]] = defaultdict(set)
    for run, member, depth in (args for predicate, args in findings if predicate == "lead"):
        members[str(run), int(depth)].add(str(member))
    shallowest = dict(sorted(members, key=lambda key: -key[1]))
    return [Cause(frozenset(members[run, depth]), run, depth) for run, depth in shallowest.items()]


def causes_in(findings: Iterable[Atom]) -> list[Cause]:
    members: dict[str, set[str]] = defaultdict(set)
    depths: dict[str, int] = {}
    for predicate, args in findings:
        if predicate == "cause":
            members[str(args[0])].add(str(args[1]))
        elif predicate == "shows_cause":
            depths.setdefault(str(args[0]), int(args[1]))
    return [Cause(frozenset(members[run]), run, depth) for run, depth in depths.items()]


def conflicts(store: Store) -> list[Conflict]:
    """Every conflict, oldest first."""
    depths = {str(atom.args[0]): int(atom.args[1]) for atom in store.beliefs.findings("conflict")}
    found: dict[tuple[str, str], list[str]] = defaultdict(list)
    kinds = ("suspect", "culprit", "combination", "interaction", "unresolved", "rules_out")
    for predicate, args in store.beliefs.findings(*kinds, about=depths):
        found[predicate, str(args[0])].append(str(args[-1]))
    members = store.graph.parents(depths, EdgeType.DEPENDENCY)
    still_open = set(store.beliefs.marked("open_conflict"))
    if depths and "causes.lp" not in rules_in_force(store).builtin:
        # The rules of release 1.0 did not say which conflicts are open.
        reopened = set(store.beliefs.marked("reopened"))
        clashes = (i for i in depths if found["interaction", i] and reopened & {*members[i]})
        still_open = {*clashes, *store.beliefs.marked("unresolved")}
    return [
        Conflict(
            source,
            members[source],
            depth,
            suspects=[*filter(set(found["suspect", source]).__contains__, members[source])],
            culprit=next(iter(found["culprit", source]), None),
            is_combination=bool(found["combination", source]),
            is_interaction=bool(found["interaction", source]),
            is_unresolved=bool(found["unresolved", source]),
            is_open=source in still_open,
            explained_by=found["rules_out", source],
        )
        for source, depth in depths.items()
    ]
