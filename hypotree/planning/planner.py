"""Decides the next step: which goals get work, and which strategy chooses it."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from hypotree.engine.weighing import lead_of
from hypotree.evidence.odds import Explanation
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Node, Status
from hypotree.planning import obstacles
from hypotree.planning.appeals import appeal_before
from hypotree.planning.checking import Checking, Explaining
from hypotree.planning.combining import Composition, Diagnosis
from hypotree.planning.diagnosing import Diagnosing, GoalDiagnosis
from hypotree.planning.halts import halts_among
from hypotree.planning.improving import Improving
from hypotree.planning.sampling import FrontierSampling
from hypotree.planning.scope import Scope, deduced_under, is_met_within, scope_of, scope_without
from hypotree.planning.search import Search
from hypotree.planning.steps import Done, DoneKind, DoneReason, Step, Target
from hypotree.planning.strategy import GoalStrategy, Snapshot, Strategy
from hypotree.store.beliefs import Selection
from hypotree.store.store import Store

if TYPE_CHECKING:
    from numpy.random import Generator

# Each takes charge of one kind of goal.
GOAL_STRATEGIES: tuple[GoalStrategy, ...] = (Search(), Explaining(), Diagnosing(), Improving())
# For all other work. The first that has something to say is followed.
GENERAL_STRATEGIES: tuple[Strategy, ...] = (
    Checking(),
    FrontierSampling(),
    Diagnosis(),
    Composition(),
)

_NEWEST_OFFERED = 20


def next_step(
    store: Store,
    goal_id: str | None,
    rng: "Generator",
    count: int,
    answer_ids: Collection[str] | None = None,
) -> Step:
    """Up to `count` targets for one goal or for the whole workspace, or why there are none.

    With `answer_ids`, a search tries and ranks only those answers.
    """
    snapshot_of = partial(_snapshot, store, None if answer_ids is None else frozenset(answer_ids))
    scope = scope_of(store, goal_id)
    goals = [store.beliefs.get(goal_id)] if goal_id else store.beliefs.goals()
    unmet_ids = [goal.node_id for goal in goals if not is_met_within(store, goal, answer_ids)]
    if goals and not unmet_ids:
        deduced = deduced_under(store, [goal.node_id for goal in goals])
        met = store.graph.nodes([goal.node_id for goal in goals]).values()
        diagnoses = tuple(GoalDiagnosis(store, goal).progress() for goal in met if goal.diagnose)
        done = Done(
            DoneKind.GOALS_MET, deduced=deduced, leads=_leads(store, met), diagnoses=diagnoses
        )
        if goal_id:
            return replace(done, kind=DoneKind.GOAL_MET, about=(goal_id,))
        aside = _needed_by_no_goal(store, goals)
        return (
            replace(done, kind=DoneKind.GOALS_MET_WITH_WORK_ASIDE, about=aside) if aside else done
        )

    nodes = store.graph.nodes(unmet_ids)
    unmet = [nodes[each] for each in unmet_ids]
    if not (halts := halts_among(store, unmet)):
        snapshot = snapshot_of(scope, unmet)
        if goal_id and not _strategy_for(unmet[0]) and (ending := obstacles.unwired(snapshot)):
            return ending
        return _choose(snapshot, rng, count)

    halted_id, halt = next(iter(halts.items()))
    if halt.kind is DoneKind.OUT_OF_PATIENCE and (strategy := _strategy_for(nodes[halted_id])):
        halt = strategy.sum_up(snapshot_of(scope, [nodes[halted_id]]), halt)
    if goal_id:
        return halt
    active = [goal for goal in unmet if goal.id not in halts]
    scope = scope_without(store, halts, [goal.id for goal in active])
    step = _choose(snapshot_of(scope, active), rng, count)
    if not isinstance(step, Done):
        return step
    # With every goal halted, a dead end elsewhere is no reason to go on.
    if not (active or step.request or step.reason is DoneReason.AWAITING_EVIDENCE):
        return halt
    return replace(step, halted=halt)


def _leads(store: Store, goals: Collection[Node]) -> tuple[Explanation, ...]:
    leads = (lead_of(store, goal) for goal in goals if goal.explains)
    return tuple(Explanation(lead.node_ids, lead.chance) for lead in leads)


def _snapshot(
    store: Store, answer_ids: frozenset[str] | None, scope: Scope, goals: list[Node]
) -> Snapshot:
    leased = store.beliefs.of([lease.node_id for lease in store.leases.active()])
    searches = store.graph.nodes(store.graph.search_goals()).values()
    reserved = frozenset(q for goal in searches if goal.id in scope for q in goal.questions)
    reserved = reserved.union(*(goal.weighed_questions for goal in goals))
    return Snapshot(
        store, scope, tuple(goals), leased, reserved_questions=reserved, answer_ids=answer_ids
    )


def _strategy_for(goal: Node) -> GoalStrategy | None:
    return next((strategy for strategy in GOAL_STRATEGIES if strategy.takes(goal)), None)


def _choose(snapshot: Snapshot, rng: "Generator", count: int) -> Step:
    in_charge = [(goal, found) for goal in snapshot.goals if (found := _strategy_for(goal))]
    if in_charge:
        step = _choose_by_goal(snapshot, in_charge, rng, count)
    else:
        steps = (strategy.propose(snapshot, rng, count) for strategy in GENERAL_STRATEGIES)
        step = next(filter(None, steps), None) or obstacles.why_nothing_is_offered(snapshot)
    return appeal_before(step, snapshot) if isinstance(step, Done) else step


def _choose_by_goal(
    snapshot: Snapshot, in_charge: list[tuple[Node, GoalStrategy]], rng: "Generator", count: int
) -> Step:
    """The frontier comes first, as the goals may rest on it. Their strategies fill the batch."""
    targets: list[Target] = FrontierSampling().propose(snapshot, rng, count)
    endings = []
    for goal, strategy in in_charge:
        own = replace(snapshot, goals=(goal,), planned=tuple(targets))
        step = strategy.propose(own, rng, count - len(targets))
        if isinstance(step, Done):
            endings.append(step)
        else:
            targets += step
    reasons = [ending.reason for ending in endings]
    if reasons.count(DoneReason.BUDGET_SPENT) == len(snapshot.goals):
        return endings[0]
    if targets:
        return targets
    if DoneReason.BLOCKED_FRONTIER in reasons and (
        premises := _work_on_premises(snapshot, [goal for goal, _ in in_charge], rng, count)
    ):
        return premises
    if instructions := [ending for ending in endings if not ending.reason.is_final]:
        return min(instructions, key=lambda ending: list(DoneReason).index(ending.reason))
    if others := [goal for goal in snapshot.goals if not _strategy_for(goal)]:
        return next_step(snapshot.store, others[0].id, rng, count)
    return endings[0] if endings else obstacles.why_nothing_is_offered(snapshot)


def _work_on_premises(snapshot: Snapshot, goals: list[Node], rng: "Generator", count: int) -> Step:
    """A blocked goal may wait for a premise that is under review, or is one of its own answers."""
    store = snapshot.store
    answers = store.beliefs.answers({question for goal in goals for question in goal.questions})
    waiting = [goal.id for goal in goals] + [a.node_id for q in answers.values() for a in q]
    premises = Scope(frozenset(store.graph.ancestors(waiting)))
    unreserved = replace(snapshot, scope=premises, reserved_questions=frozenset())
    if targets := FrontierSampling().propose(unreserved, rng, count):
        return targets
    under_review = store.beliefs.hypotheses_with([Status.NEEDS_REVISION])
    if any(belief.node_id in premises for belief in under_review):
        return Diagnosis().propose(snapshot, rng, count)
    return []


def _needed_by_no_goal(store: Store, goals: list[Belief]) -> tuple[str, ...]:
    """Recent work that no goal needs. A second investigation would else seem over at once."""
    offered = store.beliefs.select(Selection(offered_only=True), _NEWEST_OFFERED, 0)[0]
    aside = [belief.node_id for belief in reversed(offered)]
    for goal in goals:
        if aside:
            scope = scope_of(store, goal.node_id)
            aside = [node_id for node_id in aside if node_id not in scope]
    return tuple(aside)
