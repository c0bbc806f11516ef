"""The strategy for a goal over questions and ranges. It finds a good combination among them.

`state.py` reads a search into arrays, and `searcher.py` decides what to do with it. Combinations
come from `optimiser.py` when the goal has a metric, and otherwise from `right_answers/`.
"""

from typing import TYPE_CHECKING

from hypotree.model.nodes import Node
from hypotree.planning.steps import Done, Step
from hypotree.planning.strategy import Snapshot

if TYPE_CHECKING:
    from numpy.random import Generator


class Search:
    """Its methods import the searcher late, because numpy is slow to import."""

    def takes(self, goal: Node) -> bool:
        return bool(goal.is_search)

    def propose(self, snapshot: Snapshot, rng: "Generator", count: int) -> Step:
        from hypotree.planning.search.searcher import Searcher

        searcher = Searcher(snapshot.store, snapshot.goal, snapshot.planned, snapshot.answer_ids)
        return searcher.next_step(snapshot, rng, count)

    def sum_up(self, snapshot: Snapshot, done: Done) -> Done:
        from hypotree.planning.search.searcher import Searcher

        return Searcher(snapshot.store, snapshot.goal, answer_ids=snapshot.answer_ids).sum_up(done)
