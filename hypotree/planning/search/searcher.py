"""Decides a search goal's next step: try something new, measure something again, or stop."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property, partial

from numpy.random import Generator, default_rng
from threadpoolctl import ThreadpoolController

from hypotree.evidence.best import leader, shown_value
from hypotree.evidence.odds import as_beta
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Node
from hypotree.planning import obstacles
from hypotree.planning.search import optimiser
from hypotree.planning.search.right_answers import Alone, Choice, Together, choose
from hypotree.planning.search.state import SearchState
from hypotree.planning.steps import BestSoFar, Done, DoneKind, DoneReason, Purpose, Step, Target
from hypotree.planning.strategy import Snapshot
from hypotree.store.store import Store

# These matrices are small. Threads only fight each other, and the user's experiments.
_one_thread = partial(ThreadpoolController().limit, limits=1)


class Searcher:
    """One search goal at one moment."""

    def __init__(
        self,
        store: Store,
        goal: Node,
        planned: Collection[Target] = (),
        answer_ids: Collection[str] | None = None,
    ) -> None:
        self._goal = goal
        self.state = SearchState(store, goal, planned, answer_ids)

    def next_step(self, snapshot: Snapshot, rng: Generator, count: int) -> Step:
        state, goal = self.state, self._goal
        if goal.budget:
            if state.spent >= goal.budget:
                return self.sum_up(Done(DoneKind.BUDGET_SPENT, experiments=goal.budget))
            count = min(count, goal.budget - state.committed)
        if obstacle := obstacles.why_search_cannot_go_on(snapshot):
            return obstacle
        waiting = Done(DoneKind.RESULTS_AWAITED, tuple(state.awaited)) if state.awaited else None
        may_stop = optimiser.has_enough_results(state.space, state.results) and not state.to_repeat
        if may_stop and self._assessment and self._assessment.is_clear:
            return waiting or self.sum_up(Done(DoneKind.BEST_IS_CLEAR))
        if count < 1:
            return waiting or []
        return (
            self._targets(rng, count)
            or waiting
            or self.sum_up(obstacles.why_search_ran_out(snapshot))
        )

    def best(self) -> BestSoFar | None:
        """The leader, unless the model of a search with no target puts its lead down to noise."""
        state, confidence = self.state, None
        if (best_id := leader(state.contenders)) is None:
            return None
        if found := self._assessment:
            assessed_id = state.measured[found.index].belief.node_id
            if assessed_id in state.contenders:
                best_id, confidence = assessed_id, round(found.confidence, 2)
        scores = state.contenders[best_id]
        is_unconfirmed = len(scores) < state.thresholds.least_values
        if state.convicted or (self._goal.is_noisy_search and is_unconfirmed):
            confidence = None
        row = next(each.row for each in state.measured if each.belief.node_id == best_id)
        return BestSoFar(
            best_id, state.assignment(row), shown_value(self._goal, scores), confidence
        )

    def sum_up(self, done: Done) -> Done:
        """Add the best result to an ending, with the reasons to doubt it."""
        best = self.best()
        measured_once = best is not None and len(self.state.contenders[best.node_id]) == 1
        stops_early = self._goal.metric is not None and done.reason is DoneReason.BUDGET_SPENT
        return replace(
            done,
            best=best,
            best_may_be_luck=measured_once and stops_early,
            convicted=tuple(self.state.convicted),
        )

    @property
    def _has_no_target(self) -> bool:
        return self._goal.metric is not None and self._goal.metric.target is None

    @cached_property
    def _assessment(self) -> optimiser.Assessment | None:
        state = self.state
        if not (self._has_no_target and state.space.usable.any(axis=1).all()):
            return None
        # Seeded by the results alone, so that asking again cannot end a search by luck.
        with _one_thread():
            return optimiser.assess(state.space, state.results, default_rng(state.spent))

    def _targets(self, rng: Generator, count: int) -> list[Target]:
        state, depth = self.state, self._goal.min_depth
        targets = [
            Target(
                candidate.belief.node_id,
                self._why_again(candidate.belief),
                min_depth=max(depth, candidate.belief.depth, candidate.belief.offered_depth or 0),
                assignment=state.assignment(candidate.row),
            )
            for candidate in state.to_repeat[:count]
        ]
        with _one_thread():
            return targets or [self._target(choice) for choice in self._choose(rng, count)]

    def _why_again(self, belief: Belief) -> Purpose:
        if obstacles.is_doubted_pass(belief, self._goal):
            return Purpose.PASS_IN_DOUBT
        return Purpose.TOO_SHALLOW if belief.depth < self._goal.min_depth else Purpose.MAY_BE_LUCK

    def _choose(self, rng: Generator, count: int) -> list[Choice]:
        state = self.state
        # Scores of questions with right answers rise in steps; raw values form a landscape.
        if not self._goal.metric and len(state.answers) > 1:
            alone = (state.passed_alone, state.testable_alone, state.costs.alone)
            if choices := choose(state.space, state.results, *alone, count=count, rng=rng):
                return choices
        rows = optimiser.propose(state.space, state.results, count, rng)
        return [Together(tuple(row), None) for row in rows.tolist()]

    def _target(self, choice: Choice) -> Target:
        state = self.state
        odds = as_beta(0.5 if choice.chance is None else choice.chance)
        if isinstance(choice, Alone):
            answer = state.answers[choice.question][choice.answer]
            rivals = int(state.testable_alone[choice.question].sum()) - 1
            depth = answer.offered_depth or 0
            return Target(answer.node_id, Purpose.INFORMATIVE_ANSWER, *odds, depth, rivals)
        is_rated = choice.chance is not None
        return Target(
            None,
            Purpose.INFORMATIVE_COMBINATION if is_rated else Purpose.PROMISING_COMBINATION,
            *odds,
            min_depth=self._goal.min_depth,
            assignment=state.assignment(choice.row),
            chance=choice.chance,
        )
