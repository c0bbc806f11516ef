"""Finds the part of the graph that bears on a goal."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import DEAD, EdgeType, Status
from hypotree.model.reasons import ELIMINATION
from hypotree.store.store import Store


@dataclass(frozen=True)
class Scope:
    """A set of nodes. `ids` is None for the whole workspace."""

    ids: frozenset[str] | None = None

    def __contains__(self, node_id: object) -> bool:
        return self.ids is None or node_id in self.ids


def scope_of(store: Store, goal_id: str | None) -> Scope:
    """The goal, all that it rests on, their rivals, and the checks and combinations of those."""
    if goal_id is None:
        return Scope()
    return _scopes(store, store.log.last_restructuring())(goal_id)


def work_of(store: Store, goal_id: str) -> frozenset[str]:
    """A goal's scope, less the trials of other searches that only share its answers."""
    ids = scope_of(store, goal_id).ids or frozenset()
    if not (trials := set(store.beliefs.marked("trial", ids))):
        return ids
    return ids - trials.difference(candidates_of(store, goal_id), store.graph.ancestors([goal_id]))


def scope_without(
    store: Store, scope: Scope, halted: Iterable[str], active: Iterable[str]
) -> Scope:
    """A scope, less the nodes that only the `halted` goals need."""

    def needed_by(goal_ids: Iterable[str]) -> set[str]:
        return {i for goal_id in goal_ids for i in scope_of(store, goal_id).ids or ()}

    ids = frozenset(store.graph.ids()) if scope.ids is None else scope.ids
    return Scope(ids - (needed_by(halted) - needed_by(active)))


def candidates_of(
    store: Store, goal_id: str, answer_ids: Collection[str] | None = None, mark: str = "candidate"
) -> list[str]:
    """The nodes that stand for one answer to each of a search goal's questions.

    `answer_ids` keeps those that use no other answer, and `mark` those that the rules marked so.
    """
    inputs = store.beliefs.goal_inputs(goal_id)
    found = [node_id for node_id, marks in inputs.items() if mark in marks]
    if answer_ids is None:
        return found
    others = {node_id for node_id, marks in inputs.items() if "searched" in marks} - {*answer_ids}
    members = store.graph.parents(found, EdgeType.DEPENDENCY)
    return [node_id for node_id in found if others.isdisjoint([node_id, *members[node_id]])]


def is_met_within(store: Store, goal: Belief, answer_ids: Collection[str] | None) -> bool:
    """Whether a goal is met, unless only by candidates with answers outside `answer_ids`."""
    if goal.status is not Status.VERIFIED:
        return False
    if answer_ids is None or not candidates_of(store, goal.node_id, mark="reaches"):
        return True
    return bool(candidates_of(store, goal.node_id, answer_ids, "reaches"))


# A goal's scope changes only with the graph's shape, and may hold 100,000 nodes. A team's budgets
# read the scopes of all its goals, so many are kept, but only for the latest shapes.
@lru_cache(maxsize=2)
def _scopes(store: Store, _shape: object) -> Callable[[str], Scope]:
    return lru_cache(maxsize=64)(partial(_scope, store))


def _scope(store: Store, goal_id: str) -> Scope:
    goal = store.graph.goal(goal_id)
    searched = store.beliefs.answers(goal.questions + goal.weighed_questions).values()
    found = {goal_id} | {answer.node_id for answers in searched for answer in answers}
    found |= {goal.baseline, *store.changes.of(goal_id)} if goal.baseline else set()
    fresh = set(found)
    while fresh:
        above = store.graph.ancestors(fresh) - found
        found |= above
        fresh = {*store.beliefs.rivals(above), *store.checks.naming(fresh | above)} - found
        found |= fresh
    members = store.graph.parents(store.beliefs.marked("combination"))
    found |= {node_id for node_id, parents in members.items() if found.issuperset(parents)}
    return Scope(frozenset(found.union(candidates_of(store, goal_id) if goal.ranges else ())))


def blocked_or_withheld(store: Store, among: Collection[str] | None = None) -> set[str]:
    return {*store.beliefs.marked("stuck", among), *store.beliefs.marked("withhold", among)}


def set_aside_among(store: Store, node_ids: Collection[str]) -> list[str]:
    """Those that are dead, withheld or blocked."""
    if not node_ids:
        return []
    marked = blocked_or_withheld(store, node_ids)
    return [i for i, b in store.beliefs.of(node_ids).items() if b.status in DEAD or i in marked]


def deduced_under(store: Store, goal_ids: Collection[str]) -> tuple[str, ...]:
    """The nodes that these goals rest on and that are verified by elimination alone."""
    premises = store.beliefs.of(store.graph.ancestors(goal_ids)).values()
    return tuple(sorted(each.node_id for each in premises if each.reason == ELIMINATION))
