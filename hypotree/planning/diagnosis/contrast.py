"""The diagnosis of one failure against one combination that works.

It suits a test that needs an answer to every question: what the two share is held fixed, and
each other member has a rival that has worked, so none is ever dropped.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from hypotree.planning.diagnosis.causes import Core, Narrowing
from hypotree.planning.diagnosis.probes import Probe, Prober
from hypotree.planning.diagnosis.results import Members, Results, Run, Runs
from hypotree.planning.diagnosis.rivals import Rivals
from hypotree.store.store import Store


class Contrast:
    """Both must have their result. Nothing in `avoid` is proposed."""

    def __init__(
        self, store: Store, bad: Members, good: Members, avoid: Collection[Members] = ()
    ) -> None:
        self._fixed, self._varied = bad & good, bad - good
        self._narrowing = Narrowing(_results_between(store, bad, good))
        self._rivals = _Rivals(store, self._narrowing, good, self._fixed, avoid)
        cases = self._narrowing.cases
        self._case = next((case for case in cases if case.failure.members == self._varied), None)

    @property
    def causes(self) -> list[Members]:
        """The minimal sets of the failure's members that break the working combination."""
        if len(self._varied) == 1:
            return [self._varied]
        return [cause.members for cause in self._narrowing.causes if cause.members <= self._varied]

    @property
    def suspects(self) -> Members:
        cores = self._case.open_cores if self._case else []
        return cores[0].members if cores else self._varied

    def next_probe(self) -> Probe | None:
        if not self._case:
            return None
        probe = Prober(self._narrowing, self._rivals, self._case).next_probe()
        return probe and replace(probe, members=(*probe.members, *self._fixed))


class _Rivals(Rivals):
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

    def of(self, member: str, besides: Members) -> list[str]:
        return [rival for rival in super().of(member, besides) if rival in self._good]

    def worth_testing(self, members: Collection[str], depth: int, doubted: Core | None) -> bool:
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
