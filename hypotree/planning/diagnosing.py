"""The strategy for a goal with `diagnose`. It goes by all of the workspace's results."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from hypotree.engine.diagnosing import diagnoses, odds_in, results_in, span_of
from hypotree.evidence.span import Members
from hypotree.model.nodes import Node, Status
from hypotree.planning import obstacles
from hypotree.planning.conflicts import conflicts
from hypotree.planning.diagnosis.progress import Outcome, Progress, flaky_progress, steady_progress
from hypotree.planning.halts import pauses_among
from hypotree.planning.steps import Done, DoneKind, Step, Target
from hypotree.planning.strategy import Snapshot
from hypotree.planning.trials import incompatible_pairs
from hypotree.store.store import Store

if TYPE_CHECKING:
    from numpy.random import Generator

_MOST_ATTEMPTS = 50
_ENDINGS = {
    Outcome.CAUSE_FOUND: DoneKind.TESTED_BUT_UNMET,
    Outcome.JUST_AS_FLAKY: DoneKind.NO_CAUSE_TO_FIND,
    Outcome.NEVER_FAILED: DoneKind.NO_CAUSE_TO_FIND,
    Outcome.BUDGET_SPENT: DoneKind.BUDGET_SPENT,
}


class GoalDiagnosis:
    """The results that bear on one goal, read once."""

    def __init__(self, store: Store, goal: Node) -> None:
        assert goal.diagnose
        self._store, self._goal, self._diagnose = store, goal, goal.diagnose
        self._span = span = span_of(store, goal.diagnose)
        self._results = span and results_in(store, span)
        self.node_ids = self._results.node_ids if self._results else {}
        """The node of each configuration that has one, with its members."""
        self.tallies = self._results.tallies if self._results else {}
        self.depth = self._results.depth if self._results else 0

    def progress(self, busy: Collection[Members] = ()) -> Progress:
        """No run is proposed that is `busy`, blocked, withheld or has an incompatible pair."""
        beliefs = self._store.beliefs
        withheld = beliefs.marked("withhold")
        forbidden = incompatible_pairs(self._store)
        forbidden += (frozenset([node_id]) for node_id in withheld)
        set_aside = {*withheld, *beliefs.marked("stuck", self.node_ids)}
        avoid = {*busy, *(members for i, members in self.node_ids.items() if i in set_aside)}
        for _ in range(_MOST_ATTEMPTS):
            progress = self._avoiding(avoid)
            if not (run := progress.next_run) or not any(f <= run.members for f in forbidden):
                return progress.within(self._goal.budget)
            avoid.add(run.members)
        return replace(progress, next_run=None, outcome=Outcome.NOT_NARROWED)

    def odds_along_histories(self) -> dict[str, dict[str, float]]:
        """For each ordered question, the chance that each revision is part of the cause."""
        if not ((span := self._span) and self._diagnose.ordered):
            return {}
        if self._diagnose.flaky:
            odds = odds_in(span, self.tallies, self._diagnose)
            causes = [(span.changes(p), chance) for p, chance in odds.likeliest(len(odds.causes))]
        else:
            progress = self.progress()
            causes = [(cause.members, cause.probability) for cause in progress.causes]
            if causes and progress.about:  # Only the first few of the suspects are listed.
                causes = [((revision,), causes[0][1]) for revision in progress.about]
        chances: dict[str, float] = defaultdict(float)
        for members, chance in causes:
            for member in members:
                chances[member] += chance
        questions = self._store.beliefs.questions_of([path[0] for path in span.paths])
        return {
            questions[path[0]]: {revision: min(chances[revision], 1) for revision in path[1:]}
            for path in span.paths
            if chances and questions[path[0]] in self._diagnose.ordered
        }

    def assignment(self, members: Members) -> dict[str, str]:
        answers = {q: node_id for node_id, q in self._store.beliefs.questions_of(members).items()}
        return {question: answers[question] for question in self._diagnose.questions}

    def _avoiding(self, avoid: Collection[Members]) -> Progress:
        span, results = self._span, self._results
        if not (span and results):
            return Progress(outcome=Outcome.ENDS_MISFIT)
        if not self._diagnose.flaky:
            return steady_progress(self._store, span, results.verdicts, avoid)
        return flaky_progress(span, results.tallies, self._diagnose, self._goal.confidence, avoid)


class Diagnosing:
    """Each run of a steady diagnosis depends on the one before. Flaky ones can run side by side."""

    def takes(self, goal: Node) -> bool:
        return bool(goal.diagnose)

    def propose(self, snapshot: Snapshot, rng: "Generator", count: int) -> Step:
        if ending := obstacles.unreachable_goal(snapshot):
            return ending
        goal, diagnosis = snapshot.goal, GoalDiagnosis(snapshot.store, snapshot.goal)
        progress = diagnosis.progress()
        if outcome := progress.outcome:
            kind = _ENDINGS.get(outcome, DoneKind.DIAGNOSIS_STUCK)
            return Done(kind, (goal.id,), experiments=progress.runs, diagnoses=(progress,))
        leased = {i: members for i, members in diagnosis.node_ids.items() if i in snapshot.leased}
        planned = (
            diagnosis.node_ids.get(target.node_id or "", frozenset(target.assignment.values()))
            for target in snapshot.planned
        )
        busy = {*leased.values(), *planned}
        targets: list[Target] = []
        while len(targets) < count and (run := progress.next_run):
            if run.members not in busy:
                assignment = diagnosis.assignment(run.members)
                targets.append(Target(None, run, min_depth=diagnosis.depth, assignment=assignment))
                busy.add(run.members)
            if not run.most_runs or len(targets) == count:
                break
            progress = diagnosis.progress(busy)
        return targets or (Done(DoneKind.RESULTS_AWAITED, tuple(leased)) if leased else [])

    def sum_up(self, snapshot: Snapshot, done: Done) -> Done:
        return done


def diagnosis_to_follow(store: Store) -> tuple[GoalDiagnosis, Progress] | None:
    """A goal's diagnosis that has a run to make, unmet goals first.

    If all are over, it is the first of them, unless a conflict outside them all is open.
    """
    goals = [goal for goal, _ in diagnoses(store) if not pauses_among(store, [goal.id])]
    goals.sort(key=lambda goal: store.beliefs.get(goal.id).status is Status.VERIFIED)
    found = [(each, each.progress()) for each in (GoalDiagnosis(store, goal) for goal in goals)]
    if going_on := [(diagnosis, progress) for diagnosis, progress in found if progress.next_run]:
        return going_on[0]
    covered = {node_id for diagnosis, _ in found for node_id in diagnosis.node_ids}
    if not found or any(each.is_open and each.source not in covered for each in conflicts(store)):
        return None
    return found[0]
