"""Decides the next step: which goals get work, and which strategy chooses it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from hypotree.engine.weighing import lead_of
from hypotree.evidence.odds import Explanation
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import Node, Regime, Status
from hypotree.planning import obstacles
from hypotree.planning.allowance import Allowance, OthersWork
from hypotree.planning.appeals import appeal_before
from hypotree.planning.budgets import Ledger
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
    *,
    names: Collection[str] = (),
) -> Step:
    """Up to `count` targets for one goal or for the whole workspace, or why there are none.

    With `answer_ids`, a search tries and ranks only those answers. `names` are the caller's, and
    decide which of the goals that were handed out are its own.
    """
    scope = scope_of(store, goal_id)
    goals = [store.beliefs.get(goal_id)] if goal_id else store.beliefs.goals()
    unmet_ids = [goal.node_id for goal in goals if not is_met_within(store, goal, answer_ids)]
    if goals and not unmet_ids:
        done = _all_met(store, [goal.node_id for goal in goals])
        if goal_id:
            return replace(done, kind=DoneKind.GOAL_MET, about=(goal_id,))
        aside = _needed_by_no_goal(store, goals)
        return (
            replace(done, kind=DoneKind.GOALS_MET_WITH_WORK_ASIDE, about=aside) if aside else done
        )

    nodes = store.graph.nodes(unmet_ids)
    unmet = [nodes[each] for each in unmet_ids]
    planner = _Planner(store, rng, count, None if answer_ids is None else frozenset(answer_ids))
    ledger = Ledger(store, unmet)
    if not any(goal.id in ledger.accounts for goal in unmet):
        return planner.for_goal(unmet[0], scope) if goal_id else planner.for_all(unmet, scope)
    return (
        planner.within_budget(unmet[0], ledger)
        if goal_id
        else planner.for_team(unmet, ledger, names)
    )


@dataclass(frozen=True)
class _Planner:
    """One request for a step. The goals that its methods take are unmet."""

    store: Store
    rng: "Generator"
    count: int
    answer_ids: frozenset[str] | None

    def for_goal(self, goal: Node, scope: Scope) -> Step:
        return self._halt(goal, scope) or self._work(goal, scope, self.count)

    def for_all(self, goals: list[Node], scope: Scope) -> Step:
        if not (halts := halts_among(self.store, goals)):
            return _choose(self._snapshot(scope, goals), self.rng, self.count)
        halted_id, halt = next(iter(halts.items()))
        halt = self._summed_up(halt, next(goal for goal in goals if goal.id == halted_id), scope)
        active = [goal for goal in goals if goal.id not in halts]
        scope = scope_without(self.store, scope, halts, [goal.id for goal in active])
        step = _choose(self._snapshot(scope, active), self.rng, self.count)
        return _beside(step, halt, has_goals=bool(active))

    def within_budget(self, goal: Node, ledger: Ledger) -> Step:
        """For a goal that was handed out, has handed parts out, or has a budget in the ledger."""
        allowance = Allowance(self.store, ledger, goal)
        if halt := self._halt(goal, allowance.scope):
            return halt
        count = allowance.most(self.count)
        step = allowance.confine(self._work(goal, allowance.scope, count) if count else [])
        return self._summed_up(step, goal, allowance.scope) if isinstance(step, Done) else step

    def for_team(self, goals: list[Node], ledger: Ledger, names: Collection[str]) -> Step:
        """A delegate works on its own goals. Anyone else works on all that is not handed out."""
        tree, endings = ledger.tree, list[Done]()
        given = tree.given_to(names)
        accounted = [goal for goal in goals if goal.id in ledger.accounts]
        for goal in accounted:
            held = tree.sub_goals.get(tree.payer(goal.id))
            if held.agent in names if held else not given:
                step = self.within_budget(goal, ledger)
                if not isinstance(step, Done):
                    return step
                endings.append(step)
        ending = min(endings, key=_urgency, default=None)
        if given:
            return ending or self._nothing_held(given, goals)
        if not ending:
            out = [tree.sub_goals[tree.payer(goal.id)] for goal in accounted]
            parents = tuple(dict.fromkeys(each.parent_goal_id for each in out))
            handed_out = tuple(dict.fromkeys(each.goal_id for each in out))
            ending = Done(DoneKind.HANDED_OUT, handed_out, parents)
        others = OthersWork(self.store, accounted)
        rest = [goal for goal in goals if goal.id not in ledger.accounts]
        step = others.removed_from(self.for_all(rest, others.outside(self.store.graph.ids())))
        if not step:
            return ending
        if isinstance(step, Done) and step.reason.is_final and not ending.reason.is_final:
            return _beside(ending, step, has_goals=True) if rest else ending
        return _beside(step, ending, has_goals=bool(rest))

    def _nothing_held(self, given: Collection[str], unmet: list[Node]) -> Done:
        if lost := tuple(goal.id for goal in unmet if goal.id in given):
            return Done(DoneKind.GOAL_RETURNED, lost)
        return replace(_all_met(self.store, given), kind=DoneKind.GOAL_MET, about=tuple(given))

    def _halt(self, goal: Node, scope: Scope) -> Done | None:
        halt = halts_among(self.store, [goal]).get(goal.id)
        return halt and self._summed_up(halt, goal, scope)

    def _work(self, goal: Node, scope: Scope, count: int) -> Step:
        snapshot = self._snapshot(scope, [goal])
        if not _strategy_for(goal) and (ending := obstacles.unwired(snapshot)):
            return ending
        return _choose(snapshot, self.rng, count)

    def _summed_up(self, done: Done, goal: Node, scope: Scope) -> Done:
        """Add what was found to an ending that the goal's strategy did not choose."""
        is_cut_short = done.kind in (DoneKind.OUT_OF_PATIENCE, DoneKind.BUDGET_SPENT)
        if is_cut_short and (strategy := _strategy_for(goal)):
            return strategy.sum_up(self._snapshot(scope, [goal]), done)
        return done

    def _snapshot(self, scope: Scope, goals: list[Node]) -> Snapshot:
        store = self.store
        leased = store.beliefs.of([lease.node_id for lease in store.leases.active()])
        searches = store.graph.nodes(store.graph.search_goals()).values()
        reserved = frozenset(q for goal in searches if goal.id in scope for q in goal.questions)
        reserved = reserved.union(*(goal.weighed_questions for goal in goals))
        return Snapshot(
            store,
            scope,
            tuple(goals),
            leased,
            reserved_questions=reserved,
            answer_ids=self.answer_ids,
        )


def _beside(step: Step, halt: Done, *, has_goals: bool) -> Step:
    """The step for the rest of the workspace. An ending also says why a goal gets no work."""
    if not isinstance(step, Done):
        return step
    # With every goal halted, a dead end elsewhere is no reason to go on.
    if not (has_goals or step.request or step.reason is DoneReason.AWAITING_EVIDENCE):
        return halt
    return replace(step, halted=replace(step.halted, halted=halt) if step.halted else halt)


def _urgency(done: Done) -> tuple[bool, int]:
    return done.reason.is_final, list(DoneReason).index(done.reason)


def _all_met(store: Store, goal_ids: Collection[str]) -> Done:
    met = store.graph.nodes(goal_ids).values()
    return Done(
        DoneKind.GOALS_MET,
        pass_may_be_luck=any(g.metric and g.evidence_regime is Regime.STOCHASTIC for g in met),
        deduced=deduced_under(store, goal_ids),
        leads=_leads(store, met),
        diagnoses=tuple(GoalDiagnosis(store, goal).progress() for goal in met if goal.diagnose),
    )


def _leads(store: Store, goals: Collection[Node]) -> tuple[Explanation, ...]:
    leads = (lead_of(store, goal) for goal in goals if goal.explains)
    return tuple(Explanation(lead.node_ids, lead.chance) for lead in leads)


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
        return min(instructions, key=_urgency)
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
    """Recent work that no goal needs. Unless it is named, a new investigation seems over."""
    offered = store.beliefs.select(Selection(offered_only=True), _NEWEST_OFFERED, 0)[0]
    aside = [belief.node_id for belief in reversed(offered)]
    for goal in goals:
        if aside:
            scope = scope_of(store, goal.node_id)
            aside = [node_id for node_id in aside if node_id not in scope]
    return tuple(aside)
