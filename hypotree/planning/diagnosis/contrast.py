"""Diagnoses one failing configuration against one that works, as `run --diagnose` does.

A real command needs an answer to every question. So the answers that the two share stay fixed,
and any other member is only ever swapped for the working configuration's answer, never dropped.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

from hypotree.engine.diagnosing import CausesBetween
from hypotree.evidence.span import Members
from hypotree.model.readings import Verdict
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.planning.diagnosis.experiments import Experiment, ExperimentChooser, Possibilities
from hypotree.planning.diagnosis.results import Results, Run
from hypotree.store.store import Store


class Contrast:
    """What makes `bad` fail where `good` works, going by `verdicts` and by no other result.

    The workspace may hold results of other tests on the same configurations, so the rules are
    asked about these alone. No configuration in `avoid` is proposed.
    """

    def __init__(
        self,
        store: Store,
        bad: Members,
        good: Members,
        verdicts: Mapping[Members, Verdict],
        avoid: Collection[Members] = (),
    ) -> None:
        self._fixed, self._varied = bad & good, bad - good
        between = CausesBetween(store, bad, good, verdicts)
        self.causes = between.causes
        """Each minimal cause in the failure, with the whole configuration that shows it."""
        self._results = _ResultsBetween(store, between)
        self._narrowing = Narrowing(self._results)
        self._possible = _WholeConfigurations(store, self._narrowing, good, self._fixed, avoid)
        self._investigation = next(
            (i for i in self._narrowing.investigations if i.failure.members == self._varied), None
        )

    @property
    def suspects(self) -> Members:
        """The smallest set of members that was seen to fail, and holds no cause found so far."""
        found = self._investigation.suspect_sets if self._investigation else []
        return found[0].members if found else self._varied

    @property
    def nearest_that_worked(self) -> Members | None:
        run = self._results.nearest_that_worked(self._varied, 0)
        return run and run.members | self._fixed

    def surprising_passes(self) -> list[Members]:
        """Configurations that worked, yet hold every change to `good` that another failed with."""
        worked = self._results.worked
        masks = (worked.holding(run.members & self._varied) for run in self._results.failures)
        return [worked.deepest(mask).members | self._fixed for mask in masks if mask]

    def next_experiment(self) -> Experiment | None:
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
        beliefs = self._results.beliefs
        self._good_answer = {beliefs[member].question: member for member in good}

    def rivals_of(self, member: str, besides: Members) -> list[str]:
        rival = self._good_answer[self._results.beliefs[member].question]
        return [] if rival in besides or rival in self._withheld else [rival]

    def can_test(self, members: Members, depth: int) -> bool:
        whole, trials = self._fixed | members, self._results.trials
        existing = trials.node_for(whole)
        return (
            len(whole) == len(self._good)
            and whole not in self._avoid
            and not self._results.was_run(members, depth)
            and not any(pair <= whole for pair in trials.incompatible)
            and not (existing and existing.node_id in self._withheld)
        )


class _ResultsBetween(Results):
    """The given results that lie between the two ends, without the fixed members."""

    def __init__(self, store: Store, between: CausesBetween) -> None:
        super().__init__(store)
        self.beliefs = between.answers
        self._index(
            [(v, Run(name, members, 0)) for v, name, members in between.runs], between.findings
        )
