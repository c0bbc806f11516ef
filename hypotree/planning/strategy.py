"""The interface of every way of choosing experiments, and the snapshot that it chooses from.

To add a kind of goal, write a `GoalStrategy` and list it in `planner.GOAL_STRATEGIES`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Node
from hypotree.planning.scope import Scope
from hypotree.planning.steps import Done, Step, Target
from hypotree.store.store import Store

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass(frozen=True)
class Snapshot:
    """The workspace at one moment. A strategy only reads it: the caller takes the leases."""

    store: Store
    scope: Scope
    goals: tuple[Node, ...]
    """The unmet goals to work towards."""
    leased: Mapping[str, Belief]
    """Every node that is out on a lease, in the scope or not."""
    planned: tuple[Target, ...] = ()
    """What other strategies have put in this batch. It is as good as leased."""
    reserved_questions: frozenset[str] = frozenset()
    """Questions whose answers only their own goal's strategy may hand out."""
    answer_ids: frozenset[str] | None = None
    """The only answers that a search may try or name as its best. None allows them all."""

    @property
    def goal(self) -> Node:
        """The one goal that a `GoalStrategy` is asked about."""
        [goal] = self.goals
        return goal

    @property
    def leased_in_scope(self) -> list[Belief]:
        return [belief for belief in self.leased.values() if belief.node_id in self.scope]


class Strategy(Protocol):
    """A way of choosing experiments. It keeps nothing between calls."""

    def propose(self, snapshot: Snapshot, rng: "Generator", count: int) -> Step:
        """Up to `count` targets, or an ending. An empty list leaves the choice to others."""


class GoalStrategy(Strategy, Protocol):
    """A strategy in charge of one kind of goal. Its snapshots hold one such goal each.

    It is asked even when the batch is full and `count` is 0, so that it can end its goal's work.
    """

    def takes(self, goal: Node) -> bool:
        """Whether the goal is of this strategy's kind."""

    def sum_up(self, snapshot: Snapshot, done: Done) -> Done:
        """Add what was found so far to an ending that the planner chose, as for patience."""
