"""How far the results have narrowed each failure, and which causes they show to be minimal."""

from collections.abc import Iterator
from dataclasses import dataclass

from hypotree.planning.diagnosis.results import Members, Results, Run

# Each case is compared with every failure, so this bounds the time.
_MOST_CASES = 100


@dataclass(frozen=True)
class Core:
    """Members of a failure that failed again, with the others dropped or swapped for rivals
    that have worked together. The failure and that witness may differ in depth.
    """

    members: Members
    witness: Run
    fails_from: int
    check_depth: int

    def explains(self, members: Members, depth: int) -> bool:
        return self.members <= members and self.fails_from <= depth


@dataclass(frozen=True)
class Case:
    """A failure, its unexplained cores from the smallest, and the rivals not to swap in."""

    failure: Run
    open_cores: list[Core]
    distrusted: Members


class Narrowing:
    """Failures are taken oldest first. A later one that narrows an earlier one belongs to its
    case, so the experiments of a diagnosis do not each start another.
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        self.causes: list[Core] = []
        cores_of: dict[Run, list[Core]] = {}
        distrusted: dict[Run, Members] = {}
        witnesses: set[Run] = set()
        for failure in results.failed_combinations:
            if len(cores_of) == _MOST_CASES:
                break
            if failure in witnesses or self.cause_of(failure.members, failure.depth):
                continue
            distrusted[failure] = self._distrusted_rivals(failure)
            # An earlier case is no witness: it may have failed for a reason of its own.
            cores = [
                core
                for core in self._cores(failure)
                if core.witness not in cores_of
                and core.witness.members.isdisjoint(distrusted[failure])
            ]
            cores.sort(key=lambda core: len(core.members))
            for core in cores:
                if not self._is_explained(core) and self._needs_every_member(core):
                    self.causes.append(core)
            cores_of[failure] = cores
            witnesses.update(core.witness for core in cores)
        self.cases = [
            Case(failure, [c for c in cores if not self._is_explained(c)], distrusted[failure])
            for failure, cores in cores_of.items()
            if cores
        ]

    def cause_of(self, members: Members, depth: int) -> Core | None:
        """The first minimal cause that accounts for a failure of these members."""
        return next((cause for cause in self.causes if cause.explains(members, depth)), None)

    def _cores(self, failure: Run) -> Iterator[Core]:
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
                yield Core(shared, other, shallower, deeper)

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

    def _needs_every_member(self, core: Core) -> bool:
        return all(
            self.results.has_worked(core.members - {member}, core.check_depth)
            for member in core.members
        )

    def _is_explained(self, core: Core) -> bool:
        return self.cause_of(core.witness.members, core.witness.depth) is not None
