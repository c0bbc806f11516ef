"""A bounded part of the graph, what was left out of it, and its Mermaid flowchart."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from hypotree.commands.leasing import leased_ids
from hypotree.model.beliefs import shown_status
from hypotree.model.nodes import Edge, EdgeType, Node, Status
from hypotree.model.text import one_line
from hypotree.store.store import Store
from hypotree.views.bounds import BUDGET, first_that_fit

_MOST_NODES = 200

_ARROWS = {
    EdgeType.DEPENDENCY: "-->",
    EdgeType.ALTERNATIVE: "-. or .->",
    EdgeType.REFINEMENT: "-. refines .->",
}
_STYLES = {
    Status.VERIFIED: "fill:#d3f2d9,stroke:#1a7f37,color:#111",
    Status.INVALIDATED: "fill:#ffd8d3,stroke:#cf222e,color:#111",
    Status.PRUNED: "fill:#f2f2f2,stroke:#999,color:#666,stroke-dasharray:4",
    Status.NEEDS_REVISION: "fill:#fff1c2,stroke:#9a6700,color:#111",
    Status.EXHAUSTED: "fill:#e6e6e6,stroke:#777,color:#444",
    Status.BLOCKED: "fill:#ecd8ff,stroke:#8250df,color:#111",
    Status.IN_PROGRESS: "fill:#d6ecff,stroke:#0969da,color:#111",
    Status.UNTESTED: "fill:#fff,stroke:#555,color:#111",
}
# Mermaid's parser refuses more edges than this.
_MOST_EDGES = 500
_EDGES_BUDGET = 9000
# What surrounds one node's labels, at most: its shape, its subgraph and a count of hidden children.
_SYNTAX = " " * 100
# Mermaid takes any line with `direction TB` in it for that statement, even between quotes.
_UNSAFE = re.compile(r"[^\w .,+=/?!'()-]|(?<![^\W_])_|(?<=direction) ")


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


def flowchart(store: Store, part: Neighbourhood) -> str:
    """Users' ids appear only inside labels, so no id can be taken for syntax."""
    key = {node_id: f"n{index}" for index, node_id in enumerate(part.ids)}
    nodes, beliefs, leased = store.graph.nodes(key), store.beliefs.of(key), leased_ids(store)
    statuses = {node_id: shown_status(beliefs[node_id], leased) for node_id in key}
    by_question: dict[str | None, list[str]] = defaultdict(list)
    for node_id in key:
        node = nodes[node_id]
        by_question[node.exclusion_group].append(key[node_id] + _shape(node, statuses[node_id]))

    lines = by_question.pop(None, [])
    for index, (question, shapes) in enumerate(by_question.items()):
        lines += [
            f'subgraph q{index}["{_label(str(question))}"]',
            *(f"  {s}" for s in shapes),
            "end",
        ]
    arrows = [f"{key[e.src]} {_ARROWS[e.type]} {key[e.dst]}" for e in edges_among(store, key)]
    for index, (parent, count) in enumerate(part.hidden.items()):
        lines.append(f'more{index}(["{count} more"])')
        if parent:
            arrows.append(f"{key[parent]} -.- more{index}")
    shown = first_that_fit(arrows[:_MOST_EDGES], _EDGES_BUDGET)
    if len(shown) < len(arrows):
        lines.append(f'edges(["{len(arrows) - len(shown)} more edges"])')
    styles = [f"classDef {s.lower()} {_STYLES[s]}" for s in Status if s in statuses.values()]
    return "\n  ".join(["flowchart TD", *lines, *shown, *styles])


def how_many_fit(nodes: Iterable[Node]) -> int:
    texts = (_label_of(node) + _label(node.exclusion_group or "") + _SYNTAX for node in nodes)
    return len(first_that_fit(texts, BUDGET - _EDGES_BUDGET))


def _label_of(node: Node) -> str:
    words = node.title or node.statement
    return _label(node.id) if words == node.id else f"{_label(node.id)}<br>{_label(words)}"


def _shape(node: Node, status: Status) -> str:
    text = f'"{_label_of(node)}<br>{status}"'
    return ("{{" + text + "}}" if node.is_goal else f"[{text}]") + f":::{status.lower()}"


def _label(text: str) -> str:
    return _UNSAFE.sub(lambda match: f"#{ord(match[0])};", one_line(text, 48))
