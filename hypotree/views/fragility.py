"""Finds the verified beliefs with the least evidence, and an experiment to test each."""

from typing import NamedTuple

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Status
from hypotree.model.readings import Verdict
from hypotree.model.reasons import ELIMINATION, NOT_NEEDED, reason_in_words
from hypotree.model.text import clip, count_of
from hypotree.planning.scope import scope_of
from hypotree.store.store import Store
from hypotree.views.bounds import Json


class Weakness(NamedTuple):
    fragility: float
    belief: Belief
    weakest_link: str
    experiment: str


def weaknesses(store: Store, goal_id: str | None) -> list[Weakness]:
    """The verified beliefs that have a weak point, the weakest first."""
    scope = scope_of(store, goal_id)
    verified = [b for b in store.beliefs.hypotheses_with([Status.VERIFIED]) if b.node_id in scope]
    edges = store.graph.edges_out_of([belief.node_id for belief in verified])
    children = store.beliefs.of({edge.dst for edge in edges})
    demanded: dict[str, int] = {}
    for edge in edges:
        demanded[edge.src] = max(demanded.get(edge.src, 0), children[edge.dst].depth)
    found = (_weakness(belief, demanded.get(belief.node_id, 0)) for belief in verified)
    return sorted(
        filter(None, found), key=lambda w: (-w.fragility, w.belief.node_id not in demanded)
    )


def weakness_view(store: Store, weakness: Weakness) -> Json:
    belief = weakness.belief
    below = {edge.dst for edge in store.graph.edges_below([belief.node_id])}
    node = store.graph.node(belief.node_id)
    in_company = f"test {node.id!r} in another combination"
    others = store.beliefs.of(store.beliefs.rivals([belief.node_id])).values()
    rivals = "; its rivals would reopen" if any(b.reason == NOT_NEEDED for b in others) else ""
    return {
        "node_id": belief.node_id,
        "statement": clip(node.statement),
        "current_belief": f"VERIFIED: {reason_in_words(belief.reason)}",
        "weakest_link": weakness.weakest_link,
        "fragility": weakness.fragility,
        "experiment": weakness.experiment if node.testable else in_company,
        "estimated_cost": belief.cost,
        "what_it_would_flip": f"{count_of(len(below), 'node')} built on it{rivals}",
    }


def _weakness(belief: Belief, demanded: int) -> Weakness | None:
    name = repr(belief.node_id)
    if belief.reason in ("kept", "baseline"):
        link, again = "it has one result", f"measure {name} again"
        return Weakness(0.4, belief, link, again) if belief.readings == 1 else None
    if belief.verdict is not Verdict.PASSED:
        link = "no pass of its own stands behind it"
        link += ", only a check's forecasts" if belief.reason == "only_source" else ""
        if belief.reason == ELIMINATION:
            link += ", only the assumption that one of the listed answers is right"
        return Weakness(1.0, belief, link, f"test {name} alone")
    if belief.depth < demanded:
        link = f"it passed at depth {belief.depth}, and is relied on at depth {demanded}"
        return Weakness(0.8, belief, link, f"test {name} at depth {demanded}")
    if belief.stale:
        return Weakness(0.6, belief, "it passed at another commit", f"test {name} at this commit")
    if belief.readings == 1 or belief.at_ceiling:
        link = "its samples never became decisive" if belief.at_ceiling else "it has one result"
        return Weakness(0.4, belief, link, f"repeat the test of {name}")
    return None
