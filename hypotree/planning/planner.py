"""The next step: targets to test, a combination to ask for, or why there is neither."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Node, Status
from hypotree.model.text import quoted
from hypotree.planning.composition import next_composition
from hypotree.planning.dead_ends import awaiting, explain_dead_end
from hypotree.planning.diagnosis.planner import next_experiments
from hypotree.planning.halts import halts_among
from hypotree.planning.sampling import sample_targets
from hypotree.planning.scope import Scope, scope_of, scope_without
from hypotree.planning.steps import Done, DoneReason, Target
from hypotree.planning.trials import Trials
from hypotree.store.beliefs import Selection
from hypotree.store.store import Store

if TYPE_CHECKING:
    from numpy.random import Generator

_NEWEST_OFFERED = 20
_FINAL = (DoneReason.BUDGET_SPENT, DoneReason.EMPTY_FRONTIER)


class Planner:
    """Plans one step from one snapshot of the store."""

    def __init__(self, store: Store, goal_id: str | None = None) -> None:
        self._store = store
        self._goal_id = goal_id
        self._scope = scope_of(store, goal_id)
        self._leased = store.beliefs.of([lease.node_id for lease in store.leases.active()])

    def next_step(self, rng: "Generator", count: int) -> list[Target] | Done:
        store, goal_id = self._store, self._goal_id
        goals = [store.beliefs.get(goal_id)] if goal_id else store.beliefs.goals()
        unmet = [goal for goal in goals if goal.status is not Status.VERIFIED]
        if goals and not unmet:
            return Done(DoneReason.ALL_GOALS_MET, f"Every goal is met.{self._left_aside(goals)}")
        if not (halts := halts_among(store, [goal.node_id for goal in unmet])):
            return self._towards(unmet, rng, count)
        first, *_ = halts.values()
        if goal_id:
            return first
        active = [goal for goal in unmet if goal.node_id not in halts]
        self._scope = scope_without(store, halts, [goal.node_id for goal in active])
        step = self._towards(active, rng, count)
        if not isinstance(step, Done):
            return step
        # With every goal halted, a dead end elsewhere is no reason to go on.
        if not (active or step.parent_ids or step.reason is DoneReason.AWAITING_EVIDENCE):
            return first
        return replace(step, rationale=f"{step.rationale} {first.rationale}")

    def _left_aside(self, goals: list[Belief]) -> str:
        """A second investigation in one workspace would otherwise seem to be over at once."""
        if self._goal_id:
            return ""
        offered = self._store.beliefs.select(Selection(offered_only=True), _NEWEST_OFFERED, 0)[0]
        aside = [belief.node_id for belief in reversed(offered)]
        for goal in goals:
            if aside:
                scope = scope_of(self._store, goal.node_id)
                aside = [node_id for node_id in aside if node_id not in scope]
        return f" No goal needs {quoted(aside)}: add one to go on with that." if aside else ""

    def _towards(self, unmet: list[Belief], rng: "Generator", count: int) -> list[Target] | Done:
        store, goal_id = self._store, self._goal_id
        searches = store.graph.nodes(store.graph.search_goals())
        if goal_id and goal_id not in searches and not store.graph.has_parents(goal_id):
            advice = f"Nothing feeds {goal_id!r}. Wire hypotheses to it with add_edges."
            return Done(DoneReason.GOAL_SCOPE_EMPTY, advice)
        searched = {
            q for goal in searches.values() if goal.id in self._scope for q in goal.questions
        }
        targets = sample_targets(store, rng, count, self._scope, self._leased.values(), searched)
        if open_searches := [searches[g.node_id] for g in unmet if g.node_id in searches]:
            return self._search(open_searches, unmet, rng, count, targets)
        return (
            targets
            or self._narrow_a_conflict(count)
            or self._compose()
            or explain_dead_end(store, self._scope, unmet, self._awaited())
        )

    def _search(
        self,
        goals: list[Node],
        unmet: list[Belief],
        rng: "Generator",
        count: int,
        targets: list[Target],
    ) -> list[Target] | Done:
        """What the searches rest on comes first, and they fill the rest of the batch."""
        from hypotree.planning.search.searching import Search

        ends = []
        for goal in goals:
            search = Search(self._store, goal, planned=targets)
            step = search.next_step(rng, count - len(targets))
            if isinstance(step, Done):
                ends.append(step)
            else:
                targets = targets + step
        if len(ends) == len(unmet) and all(end.reason is DoneReason.BUDGET_SPENT for end in ends):
            return ends[0]
        if targets:
            return targets
        # A search can wait for a premise that is under review, or is one of its own answers.
        if any(end.reason is DoneReason.BLOCKED_FRONTIER for end in ends) and (
            premises := self._premises(goals, rng, count)
        ):
            return premises
        instructions = [end for end in ends if end.reason not in _FINAL]
        if instructions:
            return min(instructions, key=lambda end: list(DoneReason).index(end.reason))
        if others := [goal for goal in unmet if goal.node_id not in {g.id for g in goals}]:
            return Planner(self._store, others[0].node_id).next_step(rng, count)
        return ends[0]

    def _premises(
        self, goals: list[Node], rng: "Generator", count: int
    ) -> list[Target] | Done | None:
        store = self._store
        answers = store.beliefs.answers({question for goal in goals for question in goal.questions})
        waiting = [goal.id for goal in goals] + [a.node_id for q in answers.values() for a in q]
        premises = Scope(frozenset(store.graph.ancestors(waiting)))
        targets = sample_targets(store, rng, count, premises, self._leased.values(), searched=())
        under_review = store.beliefs.hypotheses_with([Status.NEEDS_REVISION])
        if targets or not any(belief.node_id in premises for belief in under_review):
            return targets
        return self._narrow_a_conflict(count)

    def _narrow_a_conflict(self, count: int) -> list[Target] | Done | None:
        found = next_experiments(self._store, self._scope, self._leased, count)
        if found and (swapped := found[0].swapped):
            purpose = f"{found[0].failure_id!r} failed. Swap {swapped[0]!r} for {swapped[1]!r}"
            members, depth = found[0].members, found[0].depth
            return self._ask_for(DoneReason.AWAITING_SUBSTITUTION, purpose, members, depth)
        rationale = "a suspect that no swap can narrow: test it alone"
        return [_target(self._store.beliefs.get(e.members[0]), rationale, e.depth) for e in found]

    def _compose(self) -> list[Target] | Done | None:
        if any(b.question and b.offered_depth is not None for b in self._leased_in_scope()):
            return None
        if not (found := next_composition(self._store, self._trials, self._scope)):
            return None
        purpose = "These answers have not been tried together"
        return self._ask_for(DoneReason.AWAITING_COMPOSITION, purpose, *found)

    def _ask_for(
        self, reason: DoneReason, purpose: str, members: tuple[str, ...], depth: int
    ) -> list[Target] | Done:
        """A combination that the caller has already created is handed out like any node."""
        if existing := self._trials.node_for(members):
            if existing.node_id in self._leased:
                return awaiting([existing.node_id])
            return [_target(existing, purpose, depth)]
        at_depth = f" at depth {depth} or more" if depth else ""
        how = (
            f"test the combination{at_depth}, then record_evidence with parent_ids={list(members)}"
        )
        return Done(reason, f"{purpose}: {how}.", members, depth)

    def _awaited(self) -> list[str]:
        return [belief.node_id for belief in self._leased_in_scope()]

    def _leased_in_scope(self) -> list[Belief]:
        return [belief for belief in self._leased.values() if belief.node_id in self._scope]

    @cached_property
    def _trials(self) -> Trials:
        return Trials(self._store)


def _target(belief: Belief, rationale: str, depth: int) -> Target:
    return Target(belief.node_id, rationale, belief.alpha, belief.beta, depth)
