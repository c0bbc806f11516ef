"""Decides a search goal's next step: try something new, measure something again, or stop."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from statistics import fmean

from numpy.random import Generator, default_rng

from hypotree.evidence.best import leader, only_ranks, shown_value
from hypotree.evidence.odds import as_beta
from hypotree.evidence.threads import one_thread
from hypotree.model.nodes import Node
from hypotree.planning import obstacles
from hypotree.planning.search import optimiser
from hypotree.planning.search.candidates import Candidate
from hypotree.planning.search.right_answers import Alone, Choice, Together, choose
from hypotree.planning.search.space import Space
from hypotree.planning.search.state import SearchState
from hypotree.planning.steps import (
    BestSoFar,
    BestTrial,
    Done,
    DoneKind,
    DoneReason,
    Purpose,
    Step,
    Target,
)
from hypotree.planning.strategy import Snapshot
from hypotree.store.store import Store

# An estimate is never given as a certainty.
_MOST_SURE = 0.99


class Searcher:
    """One search goal at one moment."""

    def __init__(
        self,
        store: Store,
        goal: Node,
        planned: Collection[Target] = (),
        answer_ids: Collection[str] | None = None,
    ) -> None:
        self._store, self._goal, self._planned, self._answer_ids = store, goal, planned, answer_ids
        self.state = SearchState(store, goal, planned, answer_ids)

    def next_step(self, snapshot: Snapshot, rng: Generator, count: int) -> Step:
        state, goal = self.state, self._goal
        if goal.budget:
            if state.spent >= goal.budget:
                return self.sum_up(Done(DoneKind.BUDGET_SPENT, experiments=goal.budget))
            count = min(count, goal.budget - state.committed)
        if obstacle := obstacles.why_search_cannot_go_on(snapshot, may_appeal=self._may_appeal):
            is_dead_end = obstacle.kind in (DoneKind.QUESTION_DEAD, DoneKind.ANSWERS_WANTED)
            return self.sum_up(obstacle) if is_dead_end else obstacle
        waiting = Done(DoneKind.RESULTS_AWAITED, tuple(state.awaited)) if state.awaited else None
        if not state.to_repeat and self._is_clear(state.space, lambda: self._assessment):
            is_exhausted = not state.space.has_open_row
            ending = obstacles.open_searched_question(snapshot) or Done(
                DoneKind.NO_RIVAL_LEFT if is_exhausted else DoneKind.BEST_IS_CLEAR
            )
            return waiting or self.sum_up(ending)
        if count < 1:
            return waiting or []
        return (
            self._targets(rng, count)
            or waiting
            or self.sum_up(obstacles.why_search_ran_out(snapshot))
        )

    def best(self) -> BestSoFar | None:
        """The leader. It has no confidence if the model puts its lead down to noise."""
        if not (found := self._best):
            return None
        value = shown_value(self._goal, found.scores)
        assignment = self.state.assignment(found.row)
        if self._goal.ranges:
            values = self.state.values(found.row)
            return BestTrial(found.belief.node_id, assignment, value, None, values)
        return BestSoFar(found.belief.node_id, assignment, value, self._confidence(found))

    def sum_up(self, done: Done) -> Done:
        """Add the best result to an ending, with the reasons to doubt it and what was left out."""
        state, best = self.state, self.best()
        is_rated = best is not None and best.confidence is not None
        may_be_luck = False
        if self._best and self._goal.metric and not is_rated:
            stops_early = self._best.batches == 1 and done.reason is DoneReason.BUDGET_SPENT
            may_be_luck = stops_early or state.may_be_luck(self._best)
        has_run_out = not state.space.has_open_row
        return replace(
            done,
            best=best,
            best_may_be_luck=may_be_luck,
            best_assumes_no_noise=is_rated and bool((state.results.counts == 1).all()),
            misses_may_be_luck=self._goal.is_noisy_search
            and not only_ranks(self._goal)
            and best is not None,
            convicted=() if has_run_out else tuple(state.convicted),
            coverage=state.coverage if has_run_out and not self._goal.ranges else None,
        )

    @cached_property
    def _best(self) -> Candidate | None:
        state = self.state
        best_id = leader(state.contenders)
        return next((each for each in state.measured if each.belief.node_id == best_id), None)

    def _is_level_with_best(self, found: optimiser.Assessment) -> bool:
        """Whether the result that the model rates highest has the best mean too."""
        scores = self.state.measured[found.index].scores
        return bool(self._best and scores and fmean(scores) >= fmean(self._best.scores))

    def _confidence(self, best: Candidate) -> float | None:
        state, found = self.state, self._assessment
        if not found or not self._is_level_with_best(found) or state.may_be_luck(best):
            return None
        is_exact = not self._goal.is_noisy_search and not state.results.variances.any()
        is_complete = state.coverage.tried == state.coverage.total and not state.has_open_question
        if is_exact and is_complete:
            return 1.0
        return min(round(found.confidence, 2), _MOST_SURE)

    @cached_property
    def _may_appeal(self) -> bool:
        """Whether another result may yet undo a conviction, or a miss that was bad luck."""
        state = self.state
        if (state.convicted or self._goal.is_noisy_search) and (state.awaited or state.to_repeat):
            return True
        return bool(state.convicted) and state.space.has_open_row

    @cached_property
    def _space(self) -> Space:
        """Where to look next. Convicted answers come in once the living ones hold no more hope."""
        state, living = self.state, self.state.living_space
        if not state.convicted:
            return state.space
        is_spent = not living.has_open_row or self._is_clear(living, lambda: self._assess(living))
        return state.space if is_spent else living

    def _is_clear(self, space: Space, assess: Callable[[], optimiser.Assessment | None]) -> bool:
        found = optimiser.has_enough_results(space, self.state.results) and assess()
        if not (found and found.is_clear):
            return False
        return self._is_level_with_best(found) or not space.has_open_row

    @cached_property
    def _assessment(self) -> optimiser.Assessment | None:
        return self._assess(self.state.space)

    def _assess(self, space: Space) -> optimiser.Assessment | None:
        goal = self._goal
        # Its estimate is of one metric over combinations that can be counted, and all allowed.
        if (
            not (only_ranks(goal) and space.size)
            or goal.ranges
            or goal.constraints
            or goal.objectives
        ):
            return None
        # Seeded by the results alone, so that asking again cannot end a search by luck.
        with one_thread():
            return optimiser.assess(space, self.state.results, default_rng(self.state.spent))

    def _targets(self, rng: Generator, count: int) -> list[Target]:
        state, depth = self.state, self._goal.min_depth
        targets = [
            Target(
                candidate.belief.node_id,
                self._why_again(candidate),
                min_depth=max(depth, candidate.belief.depth, candidate.belief.offered_depth or 0),
                assignment=state.assignment(candidate.row),
                values=state.values(candidate.row),
                missing_metrics=candidate.missing,
            )
            for candidate in state.to_repeat[:count]
        ]
        # A repeat may settle the search, so nothing new goes with it.
        if len(targets) > len(state.unfinished):
            return targets
        if targets and len(targets) < count:
            rest = Searcher(self._store, self._goal, (*self._planned, *targets), self._answer_ids)
            return targets + rest._targets(rng, count - len(targets))
        with one_thread():
            return targets or [self._target(choice) for choice in self._choose(rng, count)]

    def _why_again(self, candidate: Candidate) -> Purpose:
        belief = candidate.belief
        if candidate in self.state.unfinished:
            return Purpose.METRIC_MISSING if candidate.missing else Purpose.STILL_OPEN
        if obstacles.is_doubted_pass(belief, self._goal):
            return Purpose.PASS_IN_DOUBT
        return Purpose.TOO_SHALLOW if belief.depth < self._goal.min_depth else Purpose.MAY_BE_LUCK

    def _choose(self, rng: Generator, count: int) -> list[Choice]:
        state, space = self.state, self._space
        if not space.has_open_row:
            return []
        # Scores of questions with right answers rise in steps; raw values form a landscape.
        if not (self._goal.metrics or space.axes or space.conditions) and len(state.answers) > 1:
            alone = (state.passed_alone, state.testable_alone, state.costs.alone)
            if choices := choose(space, state.results, *alone, count=count, rng=rng):
                return choices
        rows = optimiser.propose(space, state.results, count, rng)
        return [Together(tuple(row), None) for row in rows.tolist()]

    def _target(self, choice: Choice) -> Target:
        state = self.state
        odds = as_beta(0.5 if choice.chance is None else choice.chance)
        if isinstance(choice, Alone):
            answer = state.answers[choice.question][choice.answer]
            rivals = int(state.testable_alone[choice.question].sum()) - 1
            depth = answer.offered_depth or 0
            return Target(answer.node_id, Purpose.INFORMATIVE_ANSWER, *odds, depth, rivals)
        missing: tuple[str, ...] = ()
        if state.is_appeal(choice.row):
            purpose = Purpose.APPEAL
        elif any(each.lacks_metric and each.row == choice.row for each in state.candidates):
            purpose, missing = (
                Purpose.METRIC_MISSING,
                tuple(m.name for m in self._goal.metrics) or ("success",),
            )
        elif choice.chance is None:
            purpose = Purpose.PROMISING_COMBINATION
        else:
            purpose = Purpose.INFORMATIVE_COMBINATION
        return Target(
            None,
            purpose,
            *odds,
            min_depth=self._goal.min_depth,
            assignment=state.assignment(choice.row),
            values=state.values(choice.row),
            chance=choice.chance,
            missing_metrics=missing,
        )
