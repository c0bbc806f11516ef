"""The two strategies that ask for nodes to be tested together: composition and diagnosis."""

from typing import TYPE_CHECKING

from hypotree.model.beliefs import Belief
from hypotree.planning.composition import next_composition
from hypotree.planning.diagnosis.experiments import Experiment
from hypotree.planning.diagnosis.planner import next_experiments
from hypotree.planning.steps import CombinationRequest, Done, DoneKind, Purpose, Step, Target
from hypotree.planning.strategy import Snapshot
from hypotree.planning.trials import Trials

if TYPE_CHECKING:
    from numpy.random import Generator


class Composition:
    """Asks whether answers that were confirmed one by one also work together."""

    def propose(self, snapshot: Snapshot, rng: "Generator", count: int) -> Step:
        if any(b.question and b.offered_depth is not None for b in snapshot.leased_in_scope):
            return []
        trials = Trials(snapshot.store)
        if not (found := next_composition(snapshot.store, trials, snapshot.scope)):
            return []
        request = CombinationRequest(*found, Purpose.UNTRIED_TOGETHER)
        return _ask_for(snapshot, trials, DoneKind.COMPOSITION_WANTED, request)


class Diagnosis:
    """Narrows a failed combination down to its cause."""

    def propose(self, snapshot: Snapshot, rng: "Generator", count: int) -> Step:
        store = snapshot.store
        found = next_experiments(store, snapshot.scope, snapshot.leased, count)
        if found and len(found[0].members) > 1:
            request = CombinationRequest(found[0].members, found[0].depth, found[0])
            return _ask_for(snapshot, Trials(store), DoneKind.DIAGNOSIS_WANTED, request)
        return [_target(store.beliefs.get(each.members[0]), each, each.depth) for each in found]


def _ask_for(
    snapshot: Snapshot, trials: Trials, kind: DoneKind, request: CombinationRequest
) -> Step:
    """Ask for a combination. One that the caller has created already is handed out as a node."""
    if not (existing := trials.node_for(request.members)):
        return Done(kind, request=request)
    if existing.node_id in snapshot.leased:
        return Done(DoneKind.RESULTS_AWAITED, (existing.node_id,))
    return [_target(existing, request.purpose, request.depth)]


def _target(belief: Belief, purpose: Purpose | Experiment, depth: int) -> Target:
    return Target(belief.node_id, purpose, belief.alpha, belief.beta, depth)
