"""Works out which members of each failure are still suspect, to guide the next experiment.

Suppose that A+B+C failed, and that A+B+c failed too, where c has worked elsewhere. Then {A, B}
is probably enough to fail. These sets only guide experiments: the rules name the causes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from hypotree.evidence.span import Members
from hypotree.planning.conflicts import Cause, Conflict
from hypotree.planning.diagnosis.results import Results, Run

# Each investigation is compared with every failure, so this bounds the time.
_MOST_INVESTIGATIONS = 100


@dataclass(frozen=True)
class FailingSet:
    """Members of a failure that seem to be enough to fail.

    In the run `shown_by`, they failed with the other members dropped, or swapped for rivals that
    have worked together. That run and the failure may differ in depth: a pass must reach
    the deeper, `check_depth`, to clear anything.
    """

    members: Members
    shown_by: Run
    check_depth: int


@dataclass(frozen=True)
class Investigation:
    """A failure, and how far later results have narrowed it.

    `suspect_sets` are its failing sets that hold no lead, smallest first.
    `distrusted_rivals` may share its fault, so they should not be swapped in.
    """

    failure: Run
    suspect_sets: list[FailingSet]
    distrusted_rivals: Members


class Narrowing:
    """The `causes` and `leads` that the rules found, and the `investigations` of the failures.

    Failures are taken oldest first. A later failure that narrows an earlier one belongs to the
    earlier one's investigation, so the experiments of a diagnosis do not each start another.
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        self.causes, self.leads = results.causes, results.leads

    @cached_property
    def investigations(self) -> list[Investigation]:
        investigations: list[Investigation] = []
        investigated: set[Run] = set()
        follow_ups: set[Run] = set()
        leads_met: set[Cause] = set()
        for failure in self.results.failed_combinations:
            if len(investigated) == _MOST_INVESTIGATIONS:
                break
            held = {c for c in self.leads if c.explains(failure.members, failure.depth)}
            if failure in follow_ups or held & leads_met:
                continue
            distrusted = self._distrusted_rivals(failure)
            # A failure that is investigated already shows nothing: it may have its own cause.
            found = [
                each
                for each in self._failing_sets(failure)
                if each.shown_by not in investigated
                and each.shown_by.members.isdisjoint(distrusted)
            ]
            found.sort(key=lambda each: len(each.members))
            if found or held:
                investigations.append(Investigation(failure, found, distrusted))
            investigated.add(failure)
            leads_met |= held
            follow_ups.update(each.shown_by for each in found)
        return investigations

    def minimal_ids(self, conflict: Conflict) -> list[str]:
        """The members of a conflict's minimal cause, or none until results have shown it.

        A node with a claim of its own has none, as that claim may be what failed.
        """
        cause = next((c for c in self.causes if c.shown_by in conflict.explained_by), None)
        if not cause:
            return []
        return [member for member in conflict.members if member in cause.members]

    def _failing_sets(self, failure: Run) -> Iterator[FailingSet]:
        """What this failure shares with each failure whose other members have worked."""
        has_worked, masked = self.results.has_worked, self._masked_faults(failure)
        for other in self.results.failures:
            if not (shared := failure.members & other.members):
                continue
            shallower, deeper = sorted((failure.depth, other.depth))
            if (
                not has_worked(shared, shallower)
                and (other == failure or not any(fault <= other.members for fault in masked))
                and has_worked(other.members - shared, deeper)
                and not any(lead.explains(other.members, other.depth) for lead in self.leads)
            ):
                yield FailingSet(shared, other, deeper)

    def _masked_faults(self, failure: Run) -> list[Members]:
        """Members that failed beside rivals, yet worked with more of this failure's own.

        Such a fault needs one of those rivals, so it is not what broke this failure.
        """
        worked, faults = self.results.worked, []
        for other in self.results.failed_combinations:
            shared = failure.members & other.members
            if shared and (mask := worked.holding(shared, other.depth)):
                faults.append(shared | (other.members - worked.deepest(mask).members))
        return faults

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
