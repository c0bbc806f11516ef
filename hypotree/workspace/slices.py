"""Which nodes must be solved together, given how far the rules in force can see."""

from collections.abc import Collection, Iterable, Iterator

from hypotree.model.rule_problems import Reach
from hypotree.store.slices import Stored
from hypotree.store.store import Store

# Independent components are solved in portions, which bounds the solver's time and memory.
_COMPONENTS_A_SOLVE = 2000


def slices_of(store: Store, ids: Collection[str], reach: Reach) -> Iterator[list[Stored]]:
    """All that a change to `ids` can move. With the narrowest reach, goals are left out."""
    if reach is not Reach.COMPONENT:
        yield surroundings(store, ids, reach)
        return
    components = store.slices.components(ids)
    for start in range(0, len(components), _COMPONENTS_A_SOLVE):
        yield store.slices.hypotheses_in(components[start : start + _COMPONENTS_A_SOLVE])


def surroundings(store: Store, ids: Collection[str], reach: Reach) -> list[Stored]:
    """`ids`, and all that can bear on them."""
    slices = store.slices
    if reach is Reach.WORKSPACE:
        return slices.everything()
    found: dict[str, Stored] = {}
    fresh = set(ids)
    while fresh:
        goals = slices.goals_among(fresh)
        parents = {edge.src for edge in store.graph.edges_into([goal.node_id for goal in goals])}
        parents.update(p for goal in goals for p in store.beliefs.goal_inputs(goal.node_id))
        hypotheses = slices.hypotheses_in(slices.components(fresh | parents))
        found.update((node.node_id, node) for node in goals + hypotheses)
        if reach is Reach.COMPONENT:
            break
        fed = store.graph.edges_into_goals(out_of=[node.node_id for node in hypotheses])
        fresh = {edge.dst for edge in fed}.union(store.graph.search_goals()) - found.keys()
    return list(found.values())


def facts_in(nodes: Iterable[Stored]) -> str:
    return "".join([node.facts for node in nodes])
