"""The experiments that would take one case further, the most useful first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from random import Random

from hypotree.planning.diagnosis.causes import Case, Core, Narrowing
from hypotree.planning.diagnosis.results import Members, Run
from hypotree.planning.diagnosis.rivals import Rivals
from hypotree.planning.diagnosis.splitting import splits

# Bounds on the experiments spent on finding rivals that work, and on challenging a cause.
_MOST_RIVALS_TRIED = 4
_RANDOM_HALVES = 8
_MOST_SINGLE_SWAPS = 16
# A bound on the time spent on cores that nothing can narrow.
_MOST_CORES = 3


class Purpose(Enum):
    NARROW = auto()
    FIND_WORKING_RIVALS = auto()
    CHALLENGE_CAUSE = auto()
    FIND_ANOTHER_CAUSE = auto()


@dataclass(frozen=True)
class Probe:
    """A failure to repeat with changes. A member that changes to None is dropped."""

    purpose: Purpose
    failure: Run
    changes: dict[str, str | None]
    members: tuple[str, ...]
    depth: int
    suspects: int


class Prober:
    def __init__(self, narrowing: Narrowing, rivals: Rivals, case: Case) -> None:
        self._results, self._rivals = narrowing.results, rivals
        self._failure = failure = case.failure
        self._cores = case.open_cores[:_MOST_CORES]
        self._causes = [c for c in narrowing.causes if c.explains(failure.members, failure.depth)]
        self._depth = max((c.check_depth for c in self._cores + self._causes), default=0)
        self._members = [member for member in self._results.beliefs if member in failure.members]
        avoided = failure.members | case.distrusted
        self._options = {member: rivals.of(member, avoided) for member in self._members}
        self._proven = rivals.proven(self._options, self._depth)
        self._unproven = [m for m in self._members if self._options[m] and m not in self._proven]

    def next_probe(self) -> Probe | None:
        for cause in self._causes:
            if challenge := self._first_useful(self._challenges(cause), doubted=cause):
                return challenge
        return self._first_useful(self._probes())

    def _first_useful(self, probes: Iterator[Probe], doubted: Core | None = None) -> Probe | None:
        worth_testing = self._rivals.worth_testing
        return next((p for p in probes if worth_testing(p.members, p.depth, doubted)), None)

    def _probes(self) -> Iterator[Probe]:
        hopeful = self._swaps(self._unproven)
        for core in self._cores:
            if self._unproven and not self._unproven_rivals_have_failed():
                yield from self._narrowings(core, hopeful)
            yield from self._controls(core)
            yield from self._narrowings(core, self._proven)
        if self._causes:
            rest = self._failure.members.difference(*(cause.members for cause in self._causes))
            if not self._results.has_worked(rest, self._depth):
                yield self._probe(Purpose.FIND_ANOTHER_CAUSE, rest, hopeful, rest)

    def _narrowings(self, core: Core, swaps: Mapping[str, str]) -> Iterator[Probe]:
        suspects = [member for member in self._members if member in core.members]
        worked = (run.members for run in self._results.worked.all if run.depth >= self._depth)
        for kept in splits(suspects, worked, len(self._members)):
            yield self._probe(Purpose.NARROW, kept, swaps, core.members)

    def _controls(self, core: Core) -> Iterator[Probe]:
        """Working runs ever further from the failure. Until there is one, a swap that fails
        may be the fault of the rival.
        """
        for group in _groups(self._unproven):
            kept = frozenset(self._unproven).difference(group)
            for rank in range(_MOST_RIVALS_TRIED):
                swaps = self._swaps(group, rank)
                yield self._probe(Purpose.FIND_WORKING_RIVALS, kept, swaps, core.members)

    def _challenges(self, cause: Core) -> Iterator[Probe]:
        """The cause beside rivals that it has not met: those it met may share its fault."""
        if cause.witness.members == cause.members:
            return
        failures = (run.members for run in self._results.failures if cause.members <= run.members)
        met = cause.members.union(*failures)
        fresh = {}
        for member in self._failure.members - cause.members:
            unmet = [rival for rival in self._options[member] if rival not in met]
            if unmet and len(self._options[member]) - len(unmet) < _MOST_RIVALS_TRIED:
                fresh[member] = unmet[0]
        if fresh:
            swaps = self._swaps(self._unproven) | fresh
            yield self._probe(Purpose.CHALLENGE_CAUSE, cause.members, swaps, cause.members)

    def _unproven_rivals_have_failed(self) -> bool:
        rivals = {rival for options in self._options.values() for rival in options}
        return any(
            not self._results.has_worked(run.members & rivals, self._depth)
            for run in self._results.failed_combinations
        )

    def _swaps(self, unproven: Sequence[str], rank: int = 0) -> dict[str, str]:
        options = self._options
        return self._proven | {m: options[m][rank % len(options[m])] for m in unproven}

    def _probe(
        self, purpose: Purpose, kept: Members, swaps: Mapping[str, str], suspects: Members
    ) -> Probe:
        changes = {member: swaps.get(member) for member in self._members if member not in kept}
        members = dict.fromkeys(filter(None, (changes.get(m, m) for m in self._members)))
        return Probe(purpose, self._failure, changes, tuple(members), self._depth, len(suspects))


def _groups(members: Sequence[str]) -> Iterator[Sequence[str]]:
    """All of them, then random halves that are the same on every call, then one at a time."""
    if not members:
        return
    yield members
    rng = Random(0)
    for _ in range(_RANDOM_HALVES):
        yield rng.sample(members, (len(members) + 1) // 2)
    for member in members[:_MOST_SINGLE_SWAPS]:
        yield [member]
