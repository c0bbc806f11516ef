"""Chooses the next step of a diagnosis: which failure to work on, and what to test for it.

`get_next_targets` and `suggest_discriminating_experiment` both ask here, so they agree. Only
the second repeats a pass, to see whether the failure is flaky.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from hypotree.evidence.span import Members
from hypotree.planning.composition import next_composition
from hypotree.planning.conflicts import Conflict, conflicts
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.planning.diagnosis.experiments import (
    Aim,
    Experiment,
    ExperimentChooser,
    Possibilities,
)
from hypotree.planning.diagnosis.results import Results, Run
from hypotree.planning.diagnosis.surprises import Surprises
from hypotree.planning.scope import Scope
from hypotree.store.store import Store

# Each experiment that fails can start an investigation of its own. If nothing at all has worked
# after this many, the test itself is probably broken, and only the first failure is pursued.
_MOST_FAILURES_IN_VAIN = 64


class WhyEnded(Enum):
    NO_OPEN_CONFLICT = auto()
    LOOKS_FLAKY = auto()
    CANNOT_NARROW = auto()


@dataclass(frozen=True)
class Ending:
    """Why a diagnosis has no further experiment, and the minimal causes that it found."""

    why: WhyEnded
    causes: Sequence[Members] = ()


@dataclass(frozen=True)
class Suggestion:
    """The next step. `contradiction` is a failure, and a run that holds all of it yet worked."""

    step: Experiment | Ending
    contradiction: tuple[Run, Run] | None = None


def next_experiments(
    store: Store, scope: Scope, leased: Collection[str], count: int
) -> list[Experiment]:
    """One combination, or up to `count` nodes to test alone, or nothing.

    Once the rules have accounted for a failure, further experiments only pin its cause down.
    They wait while confirmed answers can be tried together, as that may meet the goal.
    """
    if not (in_scope := [conflict for conflict in conflicts(store) if conflict.source in scope]):
        return []
    narrowing = Narrowing(Results(store))
    if not (found := _experiments(store, narrowing, in_scope)):
        return []
    can_wait = found[0].aim is not Aim.RETEST and not any(
        conflict.is_unresolved and conflict.source == found[0].failure_id for conflict in in_scope
    )
    if can_wait and _recombination(store, narrowing, scope):
        return []
    if len(found[0].members) > 1:
        return found
    return _one_for_each_free_question(store, found, leased)[:count]


def suggest(store: Store) -> Suggestion:
    """The experiment that best narrows the workspace's conflicts, or why there is none."""
    if not (every_conflict := conflicts(store)):
        return Suggestion(Ending(WhyEnded.NO_OPEN_CONFLICT))
    narrowing = Narrowing(Results(store))
    still_open = [conflict for conflict in every_conflict if conflict.is_open]
    needs_another = still_open or any(conflict.is_interaction for conflict in every_conflict)
    step = (
        _experiment_unless_flaky(store, narrowing, every_conflict)
        or (_recombination(store, narrowing, Scope()) if needs_another else None)
        or _ending(narrowing, still_open)
    )
    return Suggestion(step, next(iter(narrowing.results.contradictions()), None))


def _experiment_unless_flaky(
    store: Store, narrowing: Narrowing, among: Sequence[Conflict]
) -> Experiment | Ending | None:
    """The best experiment, or a repeat of a surprising pass. A flaky failure is left alone."""
    if not (found := _experiments(store, narrowing, among)):
        return None
    best, results = found[0], narrowing.results
    [members] = (each.members for each in among if each.source == best.failure_id)
    answers = {*members, *store.beliefs.rivals(members)}
    # The oldest failure on these questions. The later ones are experiments that were made for it.
    bad = next((run for run in results.failed_combinations if run.members & answers), None)
    if not bad:
        return best
    surprises = Surprises(results, bad.members)
    if surprises.show_flakiness:
        unrelated = [each for each in among if answers.isdisjoint(each.members)]
        step = _experiment_unless_flaky(store, narrowing, unrelated)
        return step or Ending(WhyEnded.LOOKS_FLAKY, [cause.members for cause in narrowing.causes])
    if run := surprises.next_to_repeat():
        again = tuple(sorted(run.members))
        return Experiment(Aim.REPEAT, again, run.depth, suspects=best.suspects, repeats=run.node_id)
    return best


def _experiments(store: Store, narrowing: Narrowing, among: Sequence[Conflict]) -> list[Experiment]:
    """The best variation of a failed combination, or else the suspects to test alone."""
    results, possible = narrowing.results, Possibilities(store, narrowing)
    conflict_in = {conflict.source: conflict for conflict in among}
    investigations = [
        each
        for each in narrowing.investigations
        if each.failure.node_id in conflict_in
        and results.ruled_out.isdisjoint(each.failure.members)
    ]
    investigations.sort(key=lambda each: not conflict_in[each.failure.node_id].is_unresolved)
    if not results.worked.all and len(results.failures) >= _MOST_FAILURES_IN_VAIN:
        investigations = investigations[:1]
    for investigation in investigations:
        conflict = conflict_in[investigation.failure.node_id]
        chooser = ExperimentChooser(narrowing, possible, investigation)
        if conflict.is_unresolved and chooser.prefers_single_swaps(conflict.suspects):
            if swap := chooser.best_single_swap(conflict.suspects):
                return [swap]
            if retests := _last_resorts(store, [conflict]):
                return retests
        if experiment := chooser.best():
            return [experiment]
        # A cause can be known while the rules still lack the swap that would settle its members.
        if conflict.is_unresolved and (swap := chooser.best_single_swap(conflict.suspects)):
            return [swap]
    unexplained = [each for each in among if each.is_open]
    return _last_resorts(store, among) or _offered_suspects(store, unexplained)


def _last_resorts(store: Store, among: Sequence[Conflict]) -> list[Experiment]:
    """Tests alone of the suspects that the rules hold back until swaps have run out."""
    suspects = {suspect for conflict in among for suspect in conflict.suspects}
    found = store.beliefs.findings("last_resort", about=suspects)
    # Sorted, so that the deepest of a suspect's failures sets its depth.
    return _retests(among, dict(sorted((str(a.args[0]), int(a.args[1])) for a in found)))


def _offered_suspects(store: Store, among: Sequence[Conflict]) -> list[Experiment]:
    """Tests alone of the suspects that are on the frontier anyway."""
    beliefs = store.beliefs.of({suspect for conflict in among for suspect in conflict.suspects})
    depths = {i: b.offered_depth for i, b in beliefs.items() if b.offered_depth is not None}
    return _retests(among, depths)


def _retests(among: Sequence[Conflict], depths: Mapping[str, int]) -> list[Experiment]:
    """A test alone of each suspect in `depths`, for the oldest conflict that suspects it."""
    retests: dict[str, Experiment] = {}
    for conflict in among:
        for suspect in conflict.suspects:
            if suspect in depths and suspect not in retests:
                depth, in_doubt = max(depths[suspect], conflict.depth), len(conflict.suspects)
                retests[suspect] = Experiment(
                    Aim.RETEST, (suspect,), depth, conflict.source, suspects=in_doubt
                )
    return list(retests.values())


def _one_for_each_free_question(
    store: Store, alone: Sequence[Experiment], leased: Collection[str]
) -> list[Experiment]:
    """Two answers to one question are never out for testing at the same time."""
    beliefs = store.beliefs.of([*leased, *(experiment.members[0] for experiment in alone)])
    question_of = {node_id: belief.question or node_id for node_id, belief in beliefs.items()}
    busy = {question_of[node_id] for node_id in leased}
    free = []
    for experiment in alone:
        if (question := question_of[experiment.members[0]]) not in busy:
            busy.add(question)
            free.append(experiment)
    return free


def _recombination(store: Store, narrowing: Narrowing, scope: Scope) -> Experiment | None:
    """Confirmed answers that have not been tried together, unless they hold a known cause."""
    if not (found := next_composition(store, narrowing.results.trials, scope)):
        return None
    members, depth = found
    return Experiment(Aim.RECOMBINE, members, depth)


def _ending(narrowing: Narrowing, still_open: Sequence[Conflict]) -> Ending:
    causes = [cause.members for cause in narrowing.causes]
    suspected = {member for run in narrowing.results.failed_combinations for member in run.members}
    if not causes and any(run.members & suspected for run in narrowing.results.contested):
        return Ending(WhyEnded.LOOKS_FLAKY)
    return Ending(WhyEnded.CANNOT_NARROW if still_open else WhyEnded.NO_OPEN_CONFLICT, causes)
