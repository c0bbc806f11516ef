"""A bounded part of the graph, and what was left out of it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass

from hypotree.model.nodes import Edge
from hypotree.store.store import Store

_MOST_NODES = 200


@dataclass(frozen=True)
class Neighbourhood:
    """`hidden` counts each node's children that are not shown; under None, all other nodes."""

    ids: list[str]
    hidden: dict[str | None, int]


def around(store: Store, node_id: str | None, max_depth: int, max_children: int) -> list[str]:
    """Nearest first. With no node, from the roots down."""
    graph = store.graph
    if node_id is None:
        roots = graph.roots()[: _MOST_NODES // 2]
        return (roots + _walk(roots, _children(store), max_depth, max_children))[:_MOST_NODES]
    start = [graph.node(node_id).id]
    above = _walk(start, graph.parents, max_depth, _MOST_NODES)[: _MOST_NODES // 2]
    return (start + above + _walk(start, _children(store), max_depth, max_children))[:_MOST_NODES]


def elide(store: Store, ids: list[str], *, whole: bool) -> Neighbourhood:
    shown = set(ids)
    left_out = {(e.src, e.dst) for e in store.graph.edges_out_of(ids) if e.dst not in shown}
    hidden: dict[str | None, int] = dict(Counter(parent for parent, _ in sorted(left_out)).items())
    if whole and (roots := len(set(store.graph.roots()) - shown)):
        hidden[None] = roots
    return Neighbourhood(ids, hidden)


def edges_among(store: Store, ids: Collection[str]) -> list[Edge]:
    shown = set(ids)
    return [edge for edge in store.graph.edges_into(ids) if edge.src in shown]


_Neighbours = Callable[[Collection[str]], dict[str, list[str]]]


def _children(store: Store) -> _Neighbours:
    def children(ids: Collection[str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for edge in store.graph.edges_out_of(ids):
            found[edge.src].append(edge.dst)
        return found

    return children


def _walk(start: list[str], neighbours: _Neighbours, depth: int, width: int) -> list[str]:
    seen, level = dict.fromkeys(start), start
    while level and depth and len(seen) - len(start) < _MOST_NODES:
        reached = (each for some in neighbours(level).values() for each in some[:width])
        level = [each for each in dict.fromkeys(reached) if each not in seen]
        seen.update(dict.fromkeys(level))
        depth -= 1
    return list(seen)[len(start) :]
