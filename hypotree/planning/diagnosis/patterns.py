"""Finds likely causes in past runs: small sets that recur in failures and have never worked.

They are only leads. `rules/causes.lp` says what the results show.
"""

from collections.abc import Iterator
from heapq import nlargest

from hypotree.evidence.span import Members
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.planning.diagnosis.results import Runs

_LARGEST_PATTERN = 4
_BEAM_WIDTH = 30
_MOST_MEMBERS = 200


class Patterns:
    def __init__(self, narrowing: Narrowing) -> None:
        self._causes = narrowing.causes
        self._worked = narrowing.results.worked
        self._failed = Runs(narrowing.results.failed_combinations)

    def failures_explained_by(self, members: Members) -> int:
        return self._explained(members).bit_count()

    def recurring(self) -> Iterator[Members]:
        """Patterns in turn, each explaining the most failures (two at least) that are left."""
        if not self._worked.all:
            return
        left = self._failed.holding(())
        for cause in self._causes:
            left &= ~self._failed.holding(cause.members, cause.depth)
        while pattern := self._best(left):
            yield pattern
            left &= ~self._explained(pattern)

    def _explained(self, members: Members) -> int:
        """The failures that hold these members, and are deeper than any run they worked in."""
        worked = self._worked.holding(members)
        return self._failed.holding(
            members, self._worked.deepest(worked).depth + 1 if worked else 0
        )

    def _best(self, left: int) -> Members | None:
        """The set that explains most of the failures in `left`. Of equals, the smallest wins.

        This is a beam search that adds one member at a time.
        """

        def failures_with(members: Members) -> int:
            return (self._failed.holding(members) & left).bit_count()

        def promise(members: Members) -> float:
            failures = failures_with(members)
            return failures**2 / (failures + self._worked.holding(members).bit_count())

        ids = sorted({member for run in self._failed.all for member in run.members})
        singles = [single for i in ids if failures_with(single := frozenset([i])) > 1]
        singles = nlargest(_MOST_MEMBERS, singles, key=promise)
        best, most = None, 1
        beam: list[Members] = [frozenset()]
        for _ in range(_LARGEST_PATTERN):
            grown = dict.fromkeys(old | new for old in beam for new in singles if not new <= old)
            hopeful = [members for members in grown if failures_with(members) > most]
            for members in hopeful:
                if (count := (self._explained(members) & left).bit_count()) > most:
                    best, most = members, count
            hopeful = [members for members in hopeful if failures_with(members) > most]
            beam = nlargest(_BEAM_WIDTH, hopeful, key=promise)
        return best
