"""Chooses the next step of a diagnosis: which failure to work on, and what to test for it.

`get_next_targets` and `suggest_discriminating_experiment` both ask here, so they agree. Only
the second repeats a pass, to see whether the failure is flaky.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from hypotree.planning.composition import next_composition
from hypotree.planning.conflicts import Conflict, conflicts
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.planning.diagnosis.experiments import (
    Aim,
    Experiment,
    ExperimentChooser,
    Possibilities,
)
from hypotree.planning.diagnosis.results import Members, Results, Run, Runs
from hypotree.planning.scope import Scope
from hypotree.store.store import Store

__all__ = ["Ending", "Experiment", "Suggestion", "WhyEnded", "next_experiments", "suggest"]

# Each experiment that fails can start an investigation of its own. If nothing at all has worked
# after this many, the test itself is probably broken, and only the first failure is pursued.
_MOST_FAILURES_IN_VAIN = 64
# One member that masks a cause can explain a few passes that should have failed. So many more
# suggest a flaky failure, which would keep a diagnosis going until it had tried everything.
_MANY_SURPRISES = 5
# If so many of them pass again, the failure is taken to be steady.
_MOST_REPEATS = 6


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
        _unless_flaky(narrowing.results, _experiments(store, narrowing, every_conflict))
        or (_recombination(store, narrowing, Scope()) if needs_another else None)
        or _ending(narrowing, still_open)
    )
    return Suggestion(step, next(iter(narrowing.results.contradictions()), None))


def _unless_flaky(results: Results, found: Sequence[Experiment]) -> Experiment | Ending | None:
    """The first experiment. But many surprising passes are repeated, and if one fails, it ends."""
    if not (found and results.failed_combinations):
        return next(iter(found), None)
    bad = results.failed_combinations[0]
    whole = (run.members for run in results.worked.all if len(run.members) == len(bad.members))
    good = max(whole, key=lambda members: len(members - bad.members), default=bad.members)
    changes, within = bad.members - good, bad.members | good
    passes = results.surprising(results.worked, changes, within)
    contested = results.surprising(Runs(results.contested), changes, within)
    if len(passes) + len(contested) < _MANY_SURPRISES:
        return found[0]
    if contested:
        return Ending(WhyEnded.LOOKS_FLAKY)
    once = [r for r in passes if (b := results.trials.node_for(r.members)) and b.readings == 1]
    if not once or len(passes) - len(once) >= _MOST_REPEATS:
        return found[0]
    run = once[0]
    return Experiment(Aim.REPEAT, tuple(sorted(run.members)), run.depth, repeats=run.node_id)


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
