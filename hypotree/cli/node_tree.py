"""The graph as a tree: answers under their question, and a node under its only parent.

Any other parents are named beside the node, so that each node appears once and no edge is lost.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from rich.text import Text

from hypotree.cli.badges import marked, status_name, unless_repeated
from hypotree.cli.terminal import show_columns, text
from hypotree.model.text import clip
from hypotree.views.bounds import Json

_MOST_PARENTS = 6


@dataclass
class _Branch:
    label: Text
    status: Text = field(default_factory=Text)
    remark: Text = field(default_factory=Text)
    children: list["_Branch"] = field(default_factory=list)


def show_node_tree(nodes: list[Json]) -> None:
    show_columns([row for root in _roots(nodes) for row in _rows(root, "", "")])


def _roots(nodes: list[Json]) -> list[_Branch]:
    # What hangs in one place: all the answers to a question, or one other node.
    groups: dict[tuple[str | None, str | None], list[Json]] = defaultdict(list)
    for node in sorted(nodes, key=lambda node: not node["is_goal"]):
        question = node.get("exclusion_group")
        groups[question, None if question else node["id"]].append(node)

    roots: list[_Branch] = []
    children: dict[str, list[_Branch]] = {node["id"]: [] for node in nodes}
    for (question, _), members in groups.items():
        parent = _only_parent(members)
        parent = parent if parent in children else None
        branches = [_branch(node, parent, children[node["id"]]) for node in members]
        if question:
            branches = [_Branch(text((f"{question}?", "bold")), children=branches)]
        (children[parent] if parent else roots).extend(branches)
    return roots


def _only_parent(members: list[Json]) -> str | None:
    parents: list[str] = members[0]["parent_ids"]
    shared = all(node["parent_ids"] == parents and not node["is_goal"] for node in members)
    return parents[0] if shared and len(parents) == 1 else None


def _branch(node: Json, under: str | None, children: list[_Branch]) -> _Branch:
    label = marked(node["id"], node["status"])
    statement = clip(unless_repeated(node["statement"], node["id"]), 120)
    remark = text(("Goal: ", "bold") if node["is_goal"] else "", statement)
    parents = [parent for parent in node["parent_ids"] if parent != under]
    if parents and sorted(parents) != sorted(node["id"].split("+")):
        rest = len(parents) - _MOST_PARENTS
        names = ", ".join(parents[:_MOST_PARENTS]) + (f" and {rest} more" if rest > 0 else "")
        remark = text(remark, "  " if statement else "", (f"← {names}", "dim"))
    return _Branch(label, status_name(node["status"]), remark, children)


def _rows(branch: _Branch, guide: str, below: str) -> Iterator[tuple[Text, Text, Text]]:
    yield text((guide, "dim"), branch.label), branch.status, branch.remark
    for child in branch.children:
        fork, stem = ("└─ ", "   ") if child is branch.children[-1] else ("├─ ", "│  ")
        yield from _rows(child, below + fork, below + stem)
