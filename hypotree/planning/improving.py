"""The strategy for a goal with a baseline. The caller thinks of the changes.

The frontier offers all that must be measured, so this strategy only says why nothing is offered.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from hypotree.engine.improving import Campaign
from hypotree.engine.progress import Progress
from hypotree.model.nodes import DEAD, Node
from hypotree.planning.steps import BestSoFar, Done, DoneKind, Step
from hypotree.planning.strategy import Snapshot

if TYPE_CHECKING:
    from numpy.random import Generator


class Improving:
    def takes(self, goal: Node) -> bool:
        return bool(goal.baseline)

    def propose(self, snapshot: Snapshot, rng: "Generator", count: int) -> Step:
        store, goal = snapshot.store, snapshot.goal
        progress = Progress(store, Campaign(store, goal))
        if progress.budget_left == 0 and not progress.waiting():
            return self.sum_up(snapshot, Done(DoneKind.BUDGET_SPENT, experiments=goal.budget or 0))
        if awaited := tuple(node_id for node_id in snapshot.leased if node_id in progress.beliefs):
            return Done(DoneKind.RESULTS_AWAITED, awaited)
        baseline = progress.beliefs[progress.campaign.baseline]
        if baseline.status in DEAD or progress.value(baseline.node_id) is None:
            return Done(DoneKind.NO_BASELINE, (baseline.node_id,))
        return self.sum_up(snapshot, Done(DoneKind.CHANGE_WANTED, (goal.id,)))

    def sum_up(self, snapshot: Snapshot, done: Done) -> Done:
        progress = Progress(snapshot.store, Campaign(snapshot.store, snapshot.goal))
        if not (best := progress.best_id):
            return done
        return replace(done, best=BestSoFar(best, {}, progress.value(best) or 0, None))
