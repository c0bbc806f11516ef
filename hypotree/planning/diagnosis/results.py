"""Indexes the sets that have been tested, to answer "have these members worked together?"."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hypotree.evidence.span import Members
from hypotree.model.atoms import Atom
from hypotree.model.beliefs import CONVICTED
from hypotree.model.nodes import DEAD
from hypotree.model.readings import Verdict
from hypotree.planning.conflicts import CAUSE_FINDINGS, causes_in, leads_in
from hypotree.planning.trials import Trials
from hypotree.store.store import Store


class Run(NamedTuple):
    """A set of members that has a result, the node that holds it, and the depth of the test."""

    node_id: str
    members: Members
    depth: int


class Runs:
    """Runs from the shallowest to the deepest, indexed by member.

    A selection of them is a mask: an integer with one bit for each run.
    """

    def __init__(self, runs: Iterable[Run]) -> None:
        self.all = sorted(runs, key=lambda run: run.depth)
        self._depths = [run.depth for run in self.all]
        self._everything = (1 << len(self.all)) - 1
        self._with_member: dict[str, int] = defaultdict(int)
        for position, run in enumerate(self.all):
            for member in run.members:
                self._with_member[member] |= 1 << position

    def holding(self, members: Iterable[str], depth: int = 0) -> int:
        """The runs that hold all these members, and are at least this deep."""
        shallower = bisect_left(self._depths, depth)
        mask = self._everything >> shallower << shallower
        for member in members:
            if not (mask := mask & self._with_member.get(member, 0)):
                break
        return mask

    def deepest(self, mask: int) -> Run:
        return self.all[mask.bit_length() - 1]

    def selected(self, mask: int) -> list[Run]:
        return [run for position, run in enumerate(self.all) if mask >> position & 1]


class Results:
    """The runs that failed, and those that worked, which means passed or fell short.

    A node that was tested alone counts as a set of one. `beliefs` covers every member of a
    combination and its rivals, and `ruled_out` has those of them that are dead.
    """

    def __init__(self, store: Store) -> None:
        self.trials = Trials(store)
        ids = {member for members, _ in self.trials.all for member in members}
        self.beliefs = store.beliefs.of(ids.union(store.beliefs.rivals(ids)))
        # A conviction is left out: it is a conclusion that diagnosis has to check.
        self.ruled_out = {
            node_id
            for node_id, belief in self.beliefs.items()
            if belief.status in DEAD and belief.reason != CONVICTED
        }
        tested = self.trials.all + [(frozenset([i]), belief) for i, belief in self.beliefs.items()]
        runs = [(b.verdict, Run(b.node_id, members, b.depth)) for members, b in tested if members]
        self._index(runs, store.beliefs.findings("lead", *CAUSE_FINDINGS))

    def _index(self, runs: Sequence[tuple[Verdict | None, Run]], findings: list[Atom]) -> None:
        self.causes, self.leads = causes_in(findings), leads_in(findings)
        self.failures = [run for verdict, run in runs if verdict is Verdict.FAILED]
        self.failed_combinations = [run for run in self.failures if len(run.members) > 1]
        self.contested = [run for verdict, run in runs if verdict is Verdict.CONTESTED]
        self.worked = Runs(
            run for verdict, run in runs if verdict in (Verdict.PASSED, Verdict.SHORT)
        )
        self._passed = Runs(run for verdict, run in runs if verdict is Verdict.PASSED)

    def was_run(self, members: Members, depth: int) -> bool:
        """Whether exactly this set has failed, or has worked at least this deep."""
        return any(run.members == members for run in self.failures) or any(
            run.members == members and run.depth >= depth for run in self.worked.all
        )

    def nearest_that_worked(self, members: Members, depth: int) -> Run | None:
        """The run that worked this deep with the fewest changes to these members."""
        deep_enough = (run for run in self.worked.all if run.depth >= depth)
        return min(
            (run for run in deep_enough if run.members & members or len(run.members) > 1),
            key=lambda run: (len(members - run.members), len(run.members - members)),
            default=None,
        )

    def has_worked(self, members: Members, depth: int) -> bool:
        """Whether these members have worked together this deep, perhaps beside others."""
        return not members or bool(self.worked.holding(members, depth))

    def contradictions(self) -> list[tuple[Run, Run]]:
        """Each failure whose members all worked in a larger run, with that run."""
        in_conflict = {member for run in self.failed_combinations for member in run.members}
        found = []
        for failure in self.failures:
            # It is no surprise when a wrong answer only lowers the score of a combination.
            runs = self.worked if len(failure.members) > 1 else self._passed
            mask = runs.holding(failure.members, failure.depth)
            if mask and failure.members <= in_conflict:
                found.append((failure, runs.deepest(mask)))
        return found
