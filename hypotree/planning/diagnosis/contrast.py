"""Diagnoses one failing configuration against one that works, as `run --diagnose` does.

A real command needs an answer to every question. So the answers that the two share stay fixed,
and any other member is only ever swapped for the working configuration's answer, never dropped.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from hypotree.planning.diagnosis.causes import FailingSet, Narrowing
from hypotree.planning.diagnosis.experiments import Experiment, ExperimentChooser, Possibilities
from hypotree.planning.diagnosis.results import Members, Results, Run, Runs
from hypotree.store.store import Store


class Contrast:
    """What makes `bad` fail where `good` works. Both must already have their result.

    No configuration in `avoid` is proposed.
    """

    def __init__(
        self, store: Store, bad: Members, good: Members, avoid: Collection[Members] = ()
    ) -> None:
        self._fixed, self._varied = bad & good, bad - good
        self._narrowing = Narrowing(_results_between(store, bad, good))
        self._possible = _WholeConfigurations(store, self._narrowing, good, self._fixed, avoid)
        self._investigation = next(
            (i for i in self._narrowing.investigations if i.failure.members == self._varied), None
        )

    @property
    def causes(self) -> list[Members]:
        """The minimal sets of the failure's members that break the working combination."""
        if len(self._varied) == 1:
            return [self._varied]
        return [cause.members for cause in self._narrowing.causes if cause.members <= self._varied]

    @property
    def suspects(self) -> Members:
        """The smallest set of members that is known to fail, and holds no cause found so far."""
        found = self._investigation.suspect_sets if self._investigation else []
        return found[0].members if found else self._varied

    def next_probe(self) -> Experiment | None:
        """The next whole configuration to run, or None when no run would show more."""
        if not self._investigation:
            return None
        best = ExperimentChooser(self._narrowing, self._possible, self._investigation).best()
        return best and replace(best, members=(*best.members, *self._fixed))


class _WholeConfigurations(Possibilities):
    """Allows only sets that answer every question, with answers from the two configurations."""

    def __init__(
        self,
        store: Store,
        narrowing: Narrowing,
        good: Members,
        fixed: Members,
        avoid: Collection[Members],
    ) -> None:
        super().__init__(store, narrowing)
        self._good, self._fixed, self._avoid = good, fixed, avoid

    def rivals_of(self, member: str, besides: Members) -> list[str]:
        return [rival for rival in super().rivals_of(member, besides) if rival in self._good]

    def worth_testing(
        self, members: Collection[str], depth: int, doubted: FailingSet | None
    ) -> bool:
        whole = self._fixed.union(members)
        return (
            len(whole) == len(self._good)
            and whole not in self._avoid
            and not any(pair <= whole for pair in self._results.trials.incompatible)
            and super().worth_testing(members, depth, doubted)
        )


def _results_between(store: Store, bad: Members, good: Members) -> Results:
    """The results that hold the fixed members, without those members, and `bad` first."""
    results, fixed = Results(store), bad & good

    def varied(runs: Iterable[Run]) -> list[Run]:
        return [run._replace(members=run.members - fixed) for run in runs if fixed < run.members]

    # A failure with any other member may be that member's fault.
    between = (run for run in results.failures if run.members <= bad | good)
    results.failures = varied(sorted(between, key=lambda run: run.members != bad))
    results.failed_combinations = [run for run in results.failures if len(run.members) > 1]
    results.worked = Runs(varied(results.worked.all))
    return results
