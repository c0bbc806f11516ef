"""Words where a measured node stands among the others: as the best, or as beaten.

A goal with no target sets no bar to fall short of. It only compares, as `evidence/best.py` does.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from hypotree.engine.inputs import settled_inputs
from hypotree.evidence import best
from hypotree.model.nodes import Direction, Node
from hypotree.store.store import Store
from hypotree.views.results import number


class _Table(NamedTuple):
    """The scores of the nodes that one goal compares."""

    goal: Node
    scores: Mapping[str, Sequence[float]]
    best_id: str | None

    def value(self, node_id: str) -> str:
        name = self.goal.metric.name if self.goal.metric else "score"
        samples = self.scores[node_id]
        mean = "mean " if len(samples) > 1 else ""
        return f"{mean}{name} {number(best.shown_value(self.goal, samples))}"

    def place(self, node_id: str) -> str:
        assert self.best_id
        own, other = self.value(node_id), f"{self.best_id} ({self.value(self.best_id)})"
        if node_id == self.best_id:
            return f"the best so far for {self.goal.id}, with {own}"
        lead = fmean(self.scores[node_id]) - fmean(self.scores[self.best_id])
        if lead > 0:
            return f"likely behind {other} for {self.goal.id}, as its {own} may be noise"
        return f"{'beaten by' if lead else 'level with'} {other} for {self.goal.id}, with {own}"


class Ranking:
    """Reads each goal's scores once, and only when they are asked for."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def place(self, node_id: str) -> str:
        """Such as `beaten by b (ms 60) for G, with ms 200`. Empty if no goal only compares it."""
        return "; ".join(t.place(node_id) for t in self._without_target if node_id in t.scores)

    def best_for(self, goal: Node) -> str:
        """A goal's best value beside its target. Empty if it has no metric, or no value yet."""
        if not goal.metric or not (table := self._table(goal)).best_id:
            return ""
        found = (
            f"the best so far for {goal.id} is {table.best_id}, with {table.value(table.best_id)}"
        )
        if goal.metric.target is None:
            return f"{found}. It has no target, so no value meets it"
        better = "less" if goal.metric.direction is Direction.MIN else "more"
        return f"{found}, and the target is {number(goal.metric.target)} or {better}"

    @cached_property
    def _without_target(self) -> list[_Table]:
        goals = self._store.graph.nodes([goal.node_id for goal in self._store.beliefs.goals()])
        return [self._table(g) for g in goals.values() if g.metric and g.metric.target is None]

    def _table(self, goal: Node) -> _Table:
        store = self._store
        if goal.is_search:
            from hypotree.planning.search.searcher import Searcher  # numpy is slow to import

            search = Searcher(store, goal)
            found = search.best()
            return _Table(goal, search.state.contenders, found.node_id if found else None)
        marked = store.beliefs.goal_inputs(goal.id).items()
        parents = store.beliefs.of(
            [i for i, marks in marked if {"depends", "alternative"} & {*marks}]
        )
        running = [
            i for i, belief in parents.items() if belief.verdict and best.may_be_best(belief)
        ]
        scores = {
            inputs.node.id: samples
            for inputs in settled_inputs(store, running)
            if (samples := best.standing_scores(goal, inputs.standing))
        }
        return _Table(goal, scores, best.leader(scores))


def place_of(store: Store, node_id: str) -> str:
    return Ranking(store).place(node_id)
