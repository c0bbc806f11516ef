"""The graphs and the calls that are measured. They use only what both engines accept."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any, TypeVar

from eval.clients import Tools

T = TypeVar("T")
Graph = list[dict[str, Any]]
Shape = Callable[[int], Graph]

ANSWERS = 5
_CHILDREN = 5
SEARCHED = 8
_LARGEST_BATCH = 10_000
_GOAL = "goal"


class WrongOutcome(Exception):
    """An engine did not do the work that was to be measured."""


def questions(size: int, first: int = 0) -> Graph:
    numbers = range(first, first + size)
    return [_node(number) | {"exclusion_group": f"q{number // ANSWERS}"} for number in numbers]


def tree(size: int) -> Graph:
    return [_node(0), *(_node(number, (number - 1) // _CHILDREN) for number in range(1, size))]


def chain(size: int) -> Graph:
    return [_node(0), *(_node(number, number - 1) for number in range(1, size))]


def star(size: int) -> Graph:
    return [_node(0), *(_node(number, 0) for number in range(1, size))]


def create(call: Tools, graph: Graph) -> None:
    for batch in _batches(graph):
        call("create_hypotheses", hypotheses=batch)


def add_goal(call: Tools, parents: Graph) -> None:
    create(call, [{"node_id": _GOAL, "statement": "It all works", "is_goal": True}])
    edges = [{"src": parent["node_id"], "dst": _GOAL, "type": "DEPENDENCY"} for parent in parents]
    for batch in _batches(edges):
        call("add_edges", edges=batch)


def take_step(call: Tools, success: float = 1) -> None:
    """Two calls. A pass retires the target's rivals, or opens the way to its children."""
    [target] = call("get_next_targets")
    if target["status"] != "SELECTED":
        raise WrongOutcome(f"There was no target: {target['reason']}.")
    call("record_evidence", node_id=target["node_id"], claim_id=target["claim_id"], success=success)


def open_search(call: Tools) -> Iterator[dict[str, Any]]:
    """Make a search of eight questions for the least cost. Returns results to record on it."""
    graph = questions(SEARCHED * ANSWERS)
    searched = list(dict.fromkeys(node["exclusion_group"] for node in graph))
    fields = {"is_goal": True, "questions": searched, "metric": {"name": "ms", "direction": "min"}}
    create(call, [*graph, {"node_id": _GOAL, "statement": "It is fast", **fields}])
    return search_results()


def search_results() -> Iterator[dict[str, Any]]:
    """Each is of another combination, whose cost is that of its answers and some noise."""
    rng = Random(0)
    costs = [rng.expovariate(1) for _ in range(SEARCHED * ANSWERS)]
    for number in rng.sample(range(ANSWERS**SEARCHED), k=100_000):
        chosen = [q * ANSWERS + number // ANSWERS**q % ANSWERS for q in range(SEARCHED)]
        value = round(sum(costs[each] for each in chosen) + rng.random(), 3)
        yield {"parent_ids": [f"n{each}" for each in chosen], "value": value}


def fill_search(call: Tools, results: int) -> None:
    call("record_evidence", results=list(islice(open_search(call), results)))


def refute_root(call: Tools, graph: Graph) -> None:
    """Deeper than the steps' passes, which would otherwise contest it."""
    call("record_evidence", node_id=graph[0]["node_id"], success=0, depth=1)


def check_pruned(call: Tools, at_least: int) -> None:
    pruned = call("get_goal_status")["status_breakdown"].get("PRUNED", 0)
    if pruned < at_least:
        raise WrongOutcome(f"{pruned} nodes were pruned, and not {at_least}.")


def _node(number: int, parent: int | None = None) -> dict[str, Any]:
    node = {"node_id": f"n{number}", "statement": f"Setting {number} makes the build faster"}
    return node if parent is None else node | {"parent_ids": [f"n{parent}"]}


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), _LARGEST_BATCH):
        yield items[start : start + _LARGEST_BATCH]
