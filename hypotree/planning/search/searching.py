"""The next step of a search goal."""

from collections.abc import Collection
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator, default_rng
from threadpoolctl import ThreadpoolController

from hypotree.evidence.odds import as_beta
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import DEAD, Node
from hypotree.model.text import count_of, quoted
from hypotree.planning.dead_ends import awaiting
from hypotree.planning.search import optimiser
from hypotree.planning.search.right_answers import Alone, Choice, Together, choose
from hypotree.planning.search.state import SearchState
from hypotree.planning.steps import BestSoFar, Done, DoneReason, Target
from hypotree.store.store import Store

# These matrices are small. Threads only fight each other, and the user's experiments.
_one_thread = partial(ThreadpoolController().limit, limits=1)


class Search:
    def __init__(self, store: Store, goal: Node, planned: Collection[Target] = ()) -> None:
        self._store, self._goal = store, goal
        self.state = SearchState(store, goal, planned)

    def next_step(self, rng: Generator, count: int) -> list[Target] | Done:
        state, goal = self.state, self._goal
        if goal.budget:
            if state.spent >= goal.budget:
                spent = f"The budget of {count_of(goal.budget, 'experiment')} is spent."
                return self.ending(DoneReason.BUDGET_SPENT, spent)
            count = min(count, goal.budget - state.committed)
        if obstacle := self._obstacle():
            return obstacle
        may_stop = optimiser.has_enough_results(state.space, state.results) and not state.to_repeat
        if may_stop and self._assessment and self._assessment.is_clear:
            clear = "The best is clear, so no further experiment is worth its cost."
            return (
                awaiting(state.awaited)
                if state.awaited
                else self.ending(DoneReason.BUDGET_SPENT, clear)
            )
        if count > 0 and (targets := self._targets(rng, count)):
            return targets
        if state.awaited:
            return awaiting(state.awaited)
        return self._exhausted() if count > 0 else []

    def best(self) -> BestSoFar | None:
        scored = [c for c in self.state.measured if c.scores and c.belief.status not in DEAD]
        if not scored:
            return None
        best, confidence = max(scored, key=lambda c: np.mean(c.scores)), None
        if (found := self._assessment) and self.state.measured[found.index] in scored:
            best, confidence = self.state.measured[found.index], round(found.confidence, 2)
        is_unconfirmed = len(best.scores) < self.state.thresholds.least_values
        if self.state.convicted or (self._goal.is_noisy_search and is_unconfirmed):
            confidence = None
        score, metric = float(np.mean(best.scores)), self._goal.metric
        value = metric.as_score(score) if metric else score
        return BestSoFar(best.belief.node_id, self.state.assignment(best.row), value, confidence)

    @property
    def _has_no_target(self) -> bool:
        return self._goal.metric is not None and self._goal.metric.target is None

    @cached_property
    def _assessment(self) -> optimiser.Best | None:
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

    def _why_again(self, belief: Belief) -> str:
        if belief in self.state.doubted_passes:
            return "passed, but a rule asks for another test"
        if belief.depth < self._goal.min_depth:
            return "promising, but not yet shown at the depth that the goal needs"
        return "promising, but its results so far may be luck: measure it again"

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
            rationale = f"{choice.chance:.0%} likely, and teaches most alone"
            return Target(answer.node_id, rationale, *odds, answer.offered_depth or 0, rivals)
        rationale = "the most promising combination for its cost"
        if choice.chance is not None:
            rationale = (
                f"the most informative combination; {choice.chance:.0%} likely to meet the goal"
            )
        assignment = state.assignment(choice.row)
        return Target(None, rationale, *odds, self._goal.min_depth, assignment=assignment)

    def _obstacle(self) -> Done | None:
        state, questions = self.state, self._goal.questions
        if empty := [q for q, answers in zip(questions, state.answers, strict=True) if not answers]:
            advice = f"{quoted(empty)} has no answers. Create some, with that exclusion_group."
            return Done(DoneReason.GOAL_SCOPE_EMPTY, advice)
        pairs = list(zip(questions, state.answers, state.space.usable, strict=True))
        lost = set(self._store.beliefs.marked("unanswerable"))
        if dead := [
            q for q, found, _ in pairs if all(a.status in DEAD or a.node_id in lost for a in found)
        ]:
            advice = (
                f"Every answer to {quoted(dead)} is ruled out. Create another, or retract a result."
            )
            return Done(DoneReason.DEAD_QUESTION, advice)
        if self._store.beliefs.marked("unreachable", [self._goal.id]):
            advice = f"{self._goal.id!r} depends on something that is ruled out. Rewire it."
            return Done(DoneReason.UNREACHABLE_GOAL, advice)
        doubted = state.doubted_passes
        if doubted and all(belief.offered_depth is None for belief in doubted):
            if state.awaited:
                return awaiting(state.awaited)
            held = quoted([belief.node_id for belief in doubted])
            advice = f"{held} passed, but a rule keeps it from being VERIFIED. Ask why."
            return Done(DoneReason.BLOCKED_FRONTIER, advice)
        if stuck := [question for question, _, usable in pairs if not usable.any()]:
            if leased := [lease.node_id for lease in self._store.leases.active()]:
                return awaiting(leased)
            advice = (
                f"No answer to {quoted(stuck)} can be used: each waits for a parent or is withheld."
            )
            return Done(DoneReason.BLOCKED_FRONTIER, advice)
        marks = self._store.beliefs.goal_inputs(self._goal.id).values()
        if any("reaches" in each for each in marks):
            if leased := [lease.node_id for lease in self._store.leases.active()]:
                return awaiting(leased)
            advice = f"A combination passed, but {self._goal.id!r} is not met. Ask why it is not."
            return Done(DoneReason.BLOCKED_FRONTIER, advice)
        return None

    def _exhausted(self) -> Done:
        if blocked := [
            c.belief.node_id for c in self.state.candidates if c.belief.status == "BLOCKED"
        ]:
            advice = (
                f"Only {quoted(blocked)} is left, which could not be run. Mend it, and reopen it."
            )
            return self.ending(DoneReason.BLOCKED_FRONTIER, advice)
        tried = "Every combination has been tried or ruled out."
        if self._has_no_target:
            return self.ending(DoneReason.EMPTY_FRONTIER, tried)
        return self.ending(DoneReason.UNREACHABLE_GOAL, f"{tried} Add answers, or ease the target.")

    def _may_be_noise(self, best: BestSoFar) -> bool:
        found = (c for c in self.state.measured if c.belief.node_id == best.node_id)
        return self._goal.metric is not None and len(next(found).scores) == 1

    def ending(self, reason: DoneReason, rationale: str) -> Done:
        if best := self.best():
            sure = (
                ""
                if best.confidence is None
                else f" ({best.confidence:.0%} sure that none is better)"
            )
            rationale += f" The best is {best.node_id!r}, at {best.value:g}{sure}."
            if reason is DoneReason.BUDGET_SPENT and self._may_be_noise(best):
                rationale += " That is one measurement, and may be luck."
        if convicted := self.state.convicted:
            rationale += (
                f" {quoted(convicted)} was left out after a swap convicted it. It may only clash "
                "with another answer: a combination that works with it withdraws the conviction."
            )
        return Done(reason, rationale, best=best)
