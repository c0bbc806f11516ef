"""Works out which causes the results prove, and which members of each failure are still suspect.

Suppose that A+B+C failed, and that A+B+c failed too, where c has worked elsewhere. Then {A, B}
is enough to fail. If A and B have each worked without the other, it has no member to spare, and
is a minimal cause. This module only reads results. It chooses no experiment.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from hypotree.planning.conflicts import Conflict
from hypotree.planning.diagnosis.results import Members, Results, Run

# Each investigation is compared with every failure, so this bounds the time.
_MOST_INVESTIGATIONS = 100


@dataclass(frozen=True)
class FailingSet:
    """Members of a failure that are enough to fail.

    In the run `shown_by`, they failed with the other members dropped, or swapped for rivals that
    have worked together. That run and the failure may differ in depth: `fails_from` is the
    shallower, and a pass must reach the deeper, `check_depth`, to clear anything.
    """

    members: Members
    shown_by: Run
    fails_from: int
    check_depth: int

    def explains(self, members: Members, depth: int) -> bool:
        return self.members <= members and self.fails_from <= depth


@dataclass(frozen=True)
class Investigation:
    """A failure, and how far later results have narrowed it.

    `suspect_sets` are its failing sets that hold no known cause, smallest first.
    `distrusted_rivals` may share its fault, so they should not be swapped in.
    """

    failure: Run
    suspect_sets: list[FailingSet]
    distrusted_rivals: Members


class Narrowing:
    """The minimal `causes` that the results prove, and the `investigations` of the failures.

    Failures are taken oldest first. A later failure that narrows an earlier one belongs to the
    earlier one's investigation, so the experiments of a diagnosis do not each start another.
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        self.causes: list[FailingSet] = []
        sets_in: dict[Run, list[FailingSet]] = {}
        distrusted: dict[Run, Members] = {}
        follow_ups: set[Run] = set()
        for failure in results.failed_combinations:
            if len(sets_in) == _MOST_INVESTIGATIONS:
                break
            if failure in follow_ups or self.cause_of(failure.members, failure.depth):
                continue
            distrusted[failure] = self._distrusted_rivals(failure)
            # A failure that is investigated already shows nothing: it may have its own cause.
            found = [
                each
                for each in self._failing_sets(failure)
                if each.shown_by not in sets_in
                and each.shown_by.members.isdisjoint(distrusted[failure])
            ]
            found.sort(key=lambda each: len(each.members))
            for each in found:
                if not self._is_explained(each) and self._needs_every_member(each):
                    self.causes.append(each)
            sets_in[failure] = found
            follow_ups.update(each.shown_by for each in found)
        self.investigations = [
            Investigation(run, [s for s in found if not self._is_explained(s)], distrusted[run])
            for run, found in sets_in.items()
            if found
        ]

    def cause_of(self, members: Members, depth: int) -> FailingSet | None:
        """The first minimal cause that accounts for a failure of these members."""
        return next((cause for cause in self.causes if cause.explains(members, depth)), None)

    def minimal_ids(self, conflict: Conflict) -> list[str]:
        """The members of a conflict's minimal cause, or none until results have shown it.

        A node with a claim of its own has none, as that claim may be what failed.
        """
        cause = self.cause_of(frozenset(conflict.members), conflict.depth)
        if not (cause and conflict.is_combination):
            return []
        return [member for member in conflict.members if member in cause.members]

    def _failing_sets(self, failure: Run) -> Iterator[FailingSet]:
        """What this failure shares with each failure whose other members have worked."""
        has_worked = self.results.has_worked
        for other in self.results.failures:
            if not (shared := failure.members & other.members):
                continue
            shallower, deeper = sorted((failure.depth, other.depth))
            if (
                not has_worked(shared, shallower)
                and has_worked(other.members - shared, deeper)
                and not self.cause_of(other.members, other.depth)
            ):
                yield FailingSet(shared, other, shallower, deeper)

    def _distrusted_rivals(self, failure: Run) -> Members:
        """Rivals that failed beside some of these members, where another rival worked.

        They may share the fault of the member they replace, so a failure with them shows nothing.
        """
        worked, beliefs = self.results.worked, self.results.beliefs
        doubted: set[str] = set()
        trusted: set[str] = set()
        for other in self.results.failed_combinations:
            shared = failure.members & other.members
            if shared and (mask := worked.holding(shared, other.depth)):
                better = worked.deepest(mask).members - failure.members
                questions = {beliefs[rival].question for rival in better} - {None}
                doubted.update(
                    m for m in other.members - shared if beliefs[m].question in questions
                )
                trusted.update(better)
        return frozenset(doubted - trusted)

    def _needs_every_member(self, failing: FailingSet) -> bool:
        return all(
            self.results.has_worked(failing.members - {member}, failing.check_depth)
            for member in failing.members
        )

    def _is_explained(self, failing: FailingSet) -> bool:
        return self.cause_of(failing.shown_by.members, failing.shown_by.depth) is not None
