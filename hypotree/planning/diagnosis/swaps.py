"""Narrowing a failed combination by swapping one member for a rival."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import DEAD, Status
from hypotree.model.readings import Verdict
from hypotree.planning.conflicts import Conflict
from hypotree.planning.trials import Trials
from hypotree.store.store import Store


@dataclass(frozen=True)
class Swap:
    conflict: Conflict
    member: str
    rival: str

    @property
    def members(self) -> tuple[str, ...]:
        return tuple(self.rival if m == self.member else m for m in self.conflict.members)


def first_failures(conflicts: Sequence[Conflict]) -> list[Conflict]:
    """The unresolved combinations, without those that are just a swap of an earlier one."""
    first: list[Conflict] = []
    for conflict in conflicts:
        repeats = any(len(set(earlier.members) - set(conflict.members)) == 1 for earlier in first)
        if conflict.is_unresolved and conflict.is_combination and not repeats:
            first.append(conflict)
    return first


def next_swap(store: Store, trials: Trials, conflicts: Sequence[Conflict]) -> Swap | None:
    for conflict in conflicts:
        for swap in _swaps(store, trials, conflict):
            if trials.worth_trying(swap.members, conflict.depth):
                return swap
    return None


def _swaps(store: Store, trials: Trials, conflict: Conflict) -> Iterator[Swap]:
    suspects = [b for b in store.beliefs.of(conflict.suspects).values() if b.question]
    answers = store.beliefs.answers({str(suspect.question) for suspect in suspects})
    unusable = set(conflict.members).union(store.beliefs.marked("withhold"))
    worked = {m for members, _ in trials.ending_in(Verdict.PASSED, Verdict.SHORT) for m in members}
    failed = [members for members, _ in trials.ending_in(Verdict.FAILED)]
    rivals = {
        suspect.node_id: [
            rival
            for rival in answers[str(suspect.question)]
            if rival.node_id not in unusable and rival.status not in DEAD | {Status.BLOCKED}
        ]
        for suspect in suspects
    }

    def urgency(member: str) -> tuple[int, int]:
        """A member that stopped a search early is the likeliest to be a false positive."""
        others = set(conflict.members) - {member}
        failures_without = sum(others <= members and member not in members for members in failed)
        return failures_without, -sum(rival.verdict is None for rival in rivals[member])

    def promise(rival: Belief) -> tuple[bool, bool, float]:
        has_worked = rival.verdict is Verdict.PASSED or rival.node_id in worked
        return not has_worked, rival.verdict is Verdict.SHORT, -(rival.prior or 0)

    for member in sorted(rivals, key=urgency):
        for rival in sorted(rivals[member], key=promise):
            yield Swap(conflict, member, rival.node_id)
