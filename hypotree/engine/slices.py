"""Finds the nodes that must be solved together, given how far the rules in force can see."""

from collections.abc import Collection, Iterable, Iterator

from hypotree.model.rule_problems import SliceWidth
from hypotree.store.slices import StoredNode
from hypotree.store.store import Store

# Independent components are solved in portions, which bounds the solver's time and memory.
_COMPONENTS_A_SOLVE = 2000


def slices_of(store: Store, ids: Collection[str]) -> Iterator[list[StoredNode]]:
    """The hypotheses that a change to `ids` can move, under rules of the narrowest reach."""
    components = store.slices.components(ids)
    for start in range(0, len(components), _COMPONENTS_A_SOLVE):
        yield store.slices.hypotheses_in(components[start : start + _COMPONENTS_A_SOLVE])


def surroundings(store: Store, ids: Collection[str], reach: SliceWidth) -> list[StoredNode]:
    """`ids`, and all that can bear on them."""
    slices = store.slices
    if reach is SliceWidth.WORKSPACE:
        return slices.everything()
    found: dict[str, StoredNode] = {}
    fresh = set(ids)
    while fresh:
        goals = slices.goals_among(fresh)
        parents = {edge.src for edge in store.graph.edges_into([goal.node_id for goal in goals])}
        parents.update(p for goal in goals for p in store.beliefs.goal_inputs(goal.node_id))
        hypotheses = slices.hypotheses_in(slices.components(fresh | parents))
        found.update((node.node_id, node) for node in goals + hypotheses)
        if reach is SliceWidth.COMPONENT:
            break
        fed = store.graph.edges_into_goals(out_of=[node.node_id for node in hypotheses])
        fresh = {edge.dst for edge in fed}.union(store.graph.search_goals()) - found.keys()
    return list(found.values())


def facts_in(nodes: Iterable[StoredNode]) -> str:
    whole = "".join([node.facts for node in nodes])
    # Most workspaces have no second lines, and cutting each node's text would slow every step.
    return "".join([node.slice_facts for node in nodes]) if "\n" in whole else whole


def merged_components(links: Iterable[tuple[int | str, int]]) -> dict[int, int]:
    """The new label of each component that `links` join to an older one.

    A link joins a component to another, or to a question.
    """
    parent: dict[int, int] = {}
    first_of_question: dict[str, int] = {}

    def root(component: int) -> int:
        path = []
        while component in parent:
            path.append(component)
            component = parent[component]
        parent.update(dict.fromkeys(path, component))
        return component

    for one, other in links:
        component = first_of_question.setdefault(one, other) if isinstance(one, str) else one
        older, newer = sorted((root(component), root(other)))
        if older != newer:
            parent[newer] = older
    return {component: root(component) for component in list(parent)}
