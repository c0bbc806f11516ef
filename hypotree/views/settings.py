"""Reads the settings that a node stands for."""

from collections.abc import Collection
from typing import Any

from hypotree.model.nodes import EdgeType, Node
from hypotree.store.store import Store


def settings_of(store: Store, node_ids: Collection[str]) -> dict[str, dict[str, Any]]:
    """For each node, its members' answers by question, and then its own `param_config`.

    A node that is an answer stands for itself. A setting that is switched off is absent.
    """
    members = store.graph.parents(node_ids, EdgeType.DEPENDENCY)
    nodes = store.graph.nodes({*node_ids, *(i for ids in members.values() for i in ids)})
    answers = {i: (a.exclusion_group, setting_of(a)) for i, a in nodes.items() if a.exclusion_group}
    found = {}
    for node_id in node_ids:
        settings = dict(answers[i] for i in (*members[node_id], node_id) if i in answers)
        found[node_id] = settings | (nodes[node_id].param_config or {})
    return found


def setting_of(answer: Node) -> Any:
    """An answer's value for its own question, such as 0.1 for `lr=0.1`, or else its id."""
    question = str(answer.exclusion_group)
    return (answer.param_config or {}).get(question, answer.id.removeprefix(f"{question}="))
