"""Notices that a failure may be flaky, from runs that passed where they should have failed.

A run is a surprise if it passed with every suspect of a run that failed. A member that masks a
cause explains a few. Many suggest a flaky failure, whose diagnosis would go on until it had tried
everything. So some of them are run again: if one then fails, the failure is flaky.
"""

from hypotree.evidence.span import Members
from hypotree.planning.diagnosis.results import Results, Run, Runs

_MANY_SURPRISES = 5
# Once this many have passed a second time, the failure is taken to be steady.
_MOST_REPEATS = 6


class Surprises:
    """Among the runs between `bad` and the working combination that differs most from it."""

    def __init__(self, results: Results, bad: Members) -> None:
        self._results = results
        as_large = (run.members for run in results.worked.all if len(run.members) == len(bad))
        good = max(as_large, key=lambda members: len(members - bad), default=bad)
        self._bad, self._suspects, self._compared = bad, bad - good, bad | good
        self._passed = self._among(results.worked)
        self._passed_and_failed = self._among(Runs(results.contested))

    @property
    def show_flakiness(self) -> bool:
        return self._are_many and bool(self._passed_and_failed)

    def next_to_repeat(self) -> Run | None:
        once = [run for run in self._passed if self._ran_once(run)]
        repeated = len(self._passed) - len(once)
        return once[0] if once and self._are_many and repeated < _MOST_REPEATS else None

    @property
    def _are_many(self) -> bool:
        return len(self._passed) + len(self._passed_and_failed) >= _MANY_SURPRISES

    def _ran_once(self, run: Run) -> bool:
        combination = self._results.trials.node_for(run.members)
        return combination is not None and combination.readings == 1

    def _among(self, runs: Runs) -> list[Run]:
        """Those that hold all that some failure has of `bad`, with at least one suspect."""
        mask = 0
        for failure in self._results.failures:
            if failure.members <= self._compared and failure.members & self._suspects:
                mask |= runs.holding(failure.members & self._bad, failure.depth)
        return [run for run in runs.selected(mask) if run.members <= self._compared]
