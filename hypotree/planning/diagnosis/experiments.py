"""Chooses the next experiment for one failed combination.

An experiment repeats the failure with some members kept. Each of the others is swapped for a
rival answer, or dropped if it has none. If that fails too, the cause is among the members that
were kept, but only if the rivals are known to work. So the choice depends on the rivals:

- When they have worked together, keep the members that split the explanations most evenly.
  With many suspects, that is about half of them.
- When they are untried and the suspects are few, swap one member at a time. That risks only one
  bad rival, and a swap that works is enough for the rules to convict.
- When they are untried and the suspects are many, split anyway. If that fails, look for rivals
  that work before going on.

When no split is left, each remaining suspect is taken out alone, as the rules name a cause only
after that. Then each smallest change that would undo the known causes is tried on the failure.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice
from random import Random

from hypotree.asp.hitting_sets import diagnoses
from hypotree.evidence.span import Members
from hypotree.model.nodes import DEAD, UNSETTLED, Status
from hypotree.model.readings import Verdict
from hypotree.planning.conflicts import Cause
from hypotree.planning.diagnosis.causes import FailingSet, Investigation, Narrowing
from hypotree.planning.diagnosis.results import Run
from hypotree.planning.diagnosis.splitting import best_splits
from hypotree.store.store import Store

# Up to this many suspects with untried rivals are swapped one at a time.
_FEW_SUSPECTS = 8
# Bounds on the experiments spent on finding rivals that work, and on challenging a cause.
_MOST_RIVALS_TRIED = 4
_RANDOM_HALVES = 8
# Bounds on the time spent on suspects that no experiment can narrow.
_MOST_SUSPECT_SETS = 3
_MOST_SPLITS = 64
# Changes that undo the known causes multiply with each cause.
_MOST_FIXES = 16


class Aim(Enum):
    """What an experiment is meant to show."""

    NARROW = auto()
    FIND_WORKING_RIVALS = auto()
    CHECK_MEMBER = auto()
    CHALLENGE_CAUSE = auto()
    FIND_ANOTHER_CAUSE = auto()
    RETEST = auto()
    REPEAT = auto()
    RECOMBINE = auto()


@dataclass(frozen=True)
class Experiment:
    """Test `members` together at `depth`. With one member, that node is tested alone.

    `changes` says how it differs from the failure that it investigates: each member that was
    taken out, with the rival in its place, or None. `suspects` counts the members in doubt.
    """

    aim: Aim
    members: tuple[str, ...]
    depth: int
    failure_id: str | None = None
    changes: Mapping[str, str | None] = field(default_factory=dict)
    suspects: int = 0
    repeats: str | None = None
    """The later failure that `changes` applies to, if it is not the one under investigation.
    With the aim `REPEAT`, it is the run that passed, and is to be run again."""


class Possibilities:
    """What an experiment may use: the rivals of each member, and the sets that can be tested."""

    def __init__(self, store: Store, narrowing: Narrowing) -> None:
        self._store = store
        self._causes = narrowing.leads
        self._results = results = narrowing.results
        self._withheld = set(store.beliefs.marked("withhold"))
        broken = {m for cause in self._causes if len(cause.members) == 1 for m in cause.members}
        unusable = self._withheld | results.ruled_out | broken
        self._answers: dict[str | None, list[str]] = defaultdict(list)
        for node_id in sorted(results.beliefs, key=self._likeliest_to_work_first):
            belief = results.beliefs[node_id]
            if belief.question and node_id not in unusable and belief.status is not Status.BLOCKED:
                self._answers[belief.question].append(node_id)

    def rivals_of(self, member: str, besides: Members) -> list[str]:
        """The answers that could replace a member, the likeliest to work first."""
        question = self._results.beliefs[member].question
        return [rival for rival in self._answers[question] if rival not in besides]

    def can_test(self, members: Members, depth: int) -> bool:
        """Whether a set has no result yet, and nothing forbids it."""
        return not (
            not members
            or self._results.was_run(members, depth)
            or any(pair <= members for pair in self._results.trials.incompatible)
            or self._is_unavailable(members)
        )

    def worth_testing(self, experiment: Experiment, doubted: Cause | None) -> bool:
        """Whether a set can be tested, and earlier results do not predict its result.

        `doubted` is a cause that is being checked, so it predicts nothing. A check is run even if
        a larger set has worked, because another member may have masked the failure there.
        """
        wanted, depth, results = frozenset(experiment.members), experiment.depth, self._results
        is_check = experiment.aim in (Aim.CHECK_MEMBER, Aim.FIND_ANOTHER_CAUSE)
        return not (
            (not is_check and results.has_worked(wanted, depth))
            or any(cause.explains(wanted, depth) for cause in self._causes if cause != doubted)
            or any(run.members < wanted and run.depth <= depth for run in results.failures)
        ) and self.can_test(wanted, depth)

    def _is_unavailable(self, members: Members) -> bool:
        belief = self._results.trials.node_for(members)
        if len(members) == 1:
            [alone] = members
            belief = self._results.beliefs[alone]
            if not self._store.graph.node(alone).testable:
                return True
        elif belief and not belief.verdict and belief.status not in {*UNSETTLED, Status.PRUNED}:
            return True  # It was settled without a result, as by an override.
        return belief is not None and (
            belief.node_id in self._withheld
            or belief.status is Status.BLOCKED
            or belief.verdict is Verdict.CONTESTED
        )

    def _likeliest_to_work_first(self, node_id: str) -> tuple[bool, bool, bool, float]:
        belief = self._results.beliefs[node_id]
        has_worked = self._results.has_worked(frozenset([node_id]), 0)
        is_short = belief.verdict is Verdict.SHORT
        return belief.status in DEAD, is_short, not has_worked, -(belief.prior or 0)


class ExperimentChooser:
    """Lists the variations of one failure from the most useful, and takes the first new one."""

    def __init__(
        self, narrowing: Narrowing, possible: Possibilities, investigation: Investigation
    ) -> None:
        self._results, self._possible = narrowing.results, possible
        self._failure = failure = investigation.failure
        self._suspect_sets = investigation.suspect_sets[:_MOST_SUSPECT_SETS]
        self._causes = [c for c in narrowing.leads if c.explains(failure.members, failure.depth)]
        self._shown = {cause.members for cause in narrowing.causes}
        self._depth = max((each.check_depth for each in self._suspect_sets), default=failure.depth)
        self._members = [member for member in self._results.beliefs if member in failure.members]
        avoided = failure.members | investigation.distrusted_rivals
        self._rivals = {member: possible.rivals_of(member, avoided) for member in self._members}
        self._safe_swaps = self._swaps_that_worked_together()
        # The members that have rivals, of which none is known to work.
        self._risky = [m for m in self._members if self._rivals[m] and m not in self._safe_swaps]

    def prefers_single_swaps(self, uncleared: Collection[str]) -> bool:
        """Whether the suspects are few, and one of them has no rival that is known to work.

        `uncleared` are the members that have not worked in another combination.
        """
        suspects = self._still_suspect(uncleared)
        is_few = len(suspects) <= _FEW_SUSPECTS
        return is_few and not self._causes and not self._safe_swaps.keys() >= suspects

    def best_single_swap(self, uncleared: Collection[str]) -> Experiment | None:
        suspects = self._still_suspect(uncleared)
        return self._first_useful(self._single_swaps(suspects)) if suspects else None

    def best(self) -> Experiment | None:
        for cause in self._causes:
            if challenge := self._first_useful(self._challenges(cause), doubted=cause):
                return challenge
        return self._first_useful(self._candidates())

    def _still_suspect(self, uncleared: Collection[str]) -> Members:
        smallest = self._suspect_sets[0] if self._suspect_sets else self._failure
        return smallest.members.intersection(uncleared)

    def _first_useful(
        self, candidates: Iterable[Experiment], doubted: Cause | None = None
    ) -> Experiment | None:
        worth_testing = self._possible.worth_testing
        return next((e for e in candidates if worth_testing(e, doubted)), None)

    def _candidates(self) -> Iterator[Experiment]:
        hopeful_swaps = self._swaps_for(self._risky)
        for failing in self._suspect_sets:
            suspects = failing.members
            yield from self._checks(failing)
            if self._risky:
                if not self._untried_rivals_have_failed():
                    yield from self._splits(suspects, hopeful_swaps)
                yield from self._tests_of_rivals(suspects)
                yield from self._single_swaps(suspects)
            yield from self._splits(suspects, self._safe_swaps)
        for kept in self._without(self._causes):
            yield self._keeping(kept, hopeful_swaps, Aim.FIND_ANOTHER_CAUSE, kept)
        for lead in self._causes:
            if lead.members not in self._shown:
                yield from self._checks_among_other_members(lead)
        if not self._causes:
            yield from self._checks_of_the_failure()

    def _without(self, causes: Sequence[Cause], sparing: Members = frozenset()) -> list[Members]:
        """The failure less each smallest set of members that undoes all these causes."""
        undoing = diagnoses([sorted(cause.members - sparing) for cause in causes], _MOST_FIXES)
        return [self._failure.members.difference(each) for each in undoing if each]

    def _checks(self, failing: FailingSet) -> Iterator[Experiment]:
        """The run that shows a set, with each member taken out, once none seems to be spare."""
        suspects, run, results = failing.members, failing.shown_by, self._results
        if not all(results.has_worked(suspects - {m}, self._depth) for m in suspects):
            return
        for member in self._members:
            if member in suspects:
                yield from self._taking_out(member, run, len(suspects))

    def _checks_among_other_members(self, lead: Cause) -> Iterator[Experiment]:
        """The failure that is least like the run behind a lead, with a member of it taken out."""
        failures = self._results.failures
        [shown_by] = (run for run in failures if run.node_id == lead.shown_by)
        others = [other for other in self._results.leads if other != lead]
        witnesses = (
            run
            for run in failures
            if lead.members <= run.members
            and not any(other.members <= run.members for other in others)
        )
        for run in sorted(witnesses, key=lambda run: len(run.members & shown_by.members))[:1]:
            for member in sorted(lead.members):
                yield from self._taking_out(member, run, len(lead.members))

    def _checks_of_the_failure(self) -> Iterator[Experiment]:
        """The failure itself with each suspect taken out, for when smaller sets show another fault.

        They do if a member that was swapped out had masked one.
        """
        suspects = frozenset().union(*(failing.members for failing in self._suspect_sets))
        for member in self._members:
            if member in suspects:
                yield from self._taking_out(member, self._failure, len(suspects))

    def _taking_out(self, member: str, run: Run, suspects: int) -> Iterator[Experiment]:
        """A failure with one member swapped for each rival in turn, until that has worked."""
        rest = run.members - {member}
        rivals = sorted(self._rivals[member], key=lambda r: r != self._safe_swaps.get(member))
        options = [rest, *(rest | {rival} for rival in rivals)]
        if any(w.members in options and w.depth >= run.depth for w in self._results.worked.all):
            return
        depth, failure_id = max(self._depth, run.depth), self._failure.node_id
        replacements: Sequence[str | None] = rivals[:_MOST_RIVALS_TRIED]
        for rival in replacements or [None]:
            members = tuple(sorted(rest | {rival} if rival else rest))
            yield Experiment(
                Aim.CHECK_MEMBER, members, depth, failure_id, {member: rival}, suspects, run.node_id
            )

    def _splits(self, suspects: Members, swaps: Mapping[str, str]) -> Iterator[Experiment]:
        for kept in islice(self._ranked_splits(suspects), _MOST_SPLITS):
            yield self._keeping(kept, swaps, Aim.NARROW, suspects)

    def _single_swaps(self, suspects: Members) -> Iterator[Experiment]:
        """The splits that take out one suspect: each with its first rival, then its second..."""
        splits = self._ranked_splits(suspects)
        order = [m for kept in splits if len(kept) == len(suspects) - 1 for m in suspects - kept]
        # These show nothing new about the cause, but the rules need one to clear or convict.
        order += self._likeliest_culprit_first(suspects.difference(order))
        beliefs = self._results.beliefs
        living = {m: [r for r in self._rivals[m] if beliefs[r].status not in DEAD] for m in order}
        for rank in range(max(map(len, living.values()), default=0)):
            for member, rivals in living.items():
                if rank < len(rivals):
                    kept = self._failure.members - {member}
                    swap = self._keeping(kept, {member: rivals[rank]}, Aim.NARROW, suspects)
                    if self._results.trials.worth_trying(swap.members, swap.depth):
                        yield swap

    def _ranked_splits(self, suspects: Members) -> Iterator[Members]:
        worked = (run.members for run in self._results.worked.all if run.depth >= self._depth)
        return best_splits(self._likeliest_culprit_first(suspects), worked, len(self._members))

    def _likeliest_culprit_first(self, suspects: Members) -> list[str]:
        """The order that breaks ties: the member with the most unmeasured rivals comes first.

        A member whose pass stopped the search of its question early is the likeliest to have
        passed by mistake.
        """

        def unmeasured_rivals(member: str) -> int:
            return sum(self._results.beliefs[r].verdict is None for r in self._rivals[member])

        in_order = [member for member in self._members if member in suspects]
        return sorted(in_order, key=unmeasured_rivals, reverse=True)

    def _tests_of_rivals(self, suspects: Members) -> Iterator[Experiment]:
        """Attempts at a run that works: all the untried rivals at once, then random halves."""
        rng = Random(0)  # The same halves on every call.
        half = (len(self._risky) + 1) // 2
        for group in (self._risky, *(rng.sample(self._risky, half) for _ in range(_RANDOM_HALVES))):
            kept = frozenset(self._risky).difference(group)
            for rank in range(_MOST_RIVALS_TRIED):
                swaps = self._swaps_for(group, rank)
                yield self._keeping(kept, swaps, Aim.FIND_WORKING_RIVALS, suspects)

    def _challenges(self, cause: Cause) -> Iterator[Experiment]:
        """Try a cause beside new rivals, as those it has met may be part of the fault.

        If "crypto on" failed with page sizes 8K and 16K, it may still work with 1K. And
        where the failure holds other causes, those may be all that made it fail.
        """
        if any(run.members == cause.members for run in self._results.failures):
            return
        others = [other for other in self._causes if other != cause]
        for kept in self._without(others, sparing=cause.members)[:1]:
            swaps = self._swaps_for(self._risky)
            yield self._keeping(kept, swaps, Aim.CHALLENGE_CAUSE, cause.members)
        failures = (run.members for run in self._results.failures if cause.members <= run.members)
        met = cause.members.union(*failures)
        fresh = {}
        for member in self._failure.members - cause.members:
            unmet = [rival for rival in self._rivals[member] if rival not in met]
            if unmet and len(self._rivals[member]) - len(unmet) < _MOST_RIVALS_TRIED:
                fresh[member] = unmet[0]
        if fresh:
            swaps = self._swaps_for(self._risky) | fresh
            yield self._keeping(cause.members, swaps, Aim.CHALLENGE_CAUSE, cause.members)

    def _swaps_that_worked_together(self) -> dict[str, str]:
        """A rival for as many members as possible, all taken from one run that worked."""
        replaces = {rival: member for member, rivals in self._rivals.items() for rival in rivals}
        swaps = (
            {replaces[rival]: rival for rival in sorted(run.members & replaces.keys())}
            for run in self._results.worked.all
            if run.depth >= self._depth
        )
        return max(swaps, key=len, default={})

    def _untried_rivals_have_failed(self) -> bool:
        rivals = {rival for each in self._rivals.values() for rival in each}
        return any(
            not self._results.has_worked(run.members & rivals, self._depth)
            for run in self._results.failed_combinations
        )

    def _swaps_for(self, risky: Sequence[str], rank: int = 0) -> dict[str, str]:
        """The safe swaps, and for each of these members its untried rival of this rank."""
        rivals = self._rivals
        return self._safe_swaps | {m: rivals[m][rank % len(rivals[m])] for m in risky}

    def _keeping(
        self, kept: Members, swaps: Mapping[str, str], aim: Aim, suspects: Members
    ) -> Experiment:
        """The failure with only these members kept, and the others swapped or else dropped."""
        changes = {member: swaps.get(member) for member in self._members if member not in kept}
        members = dict.fromkeys(filter(None, (changes.get(m, m) for m in self._members)))
        failure_id = self._failure.node_id
        return Experiment(aim, tuple(members), self._depth, failure_id, changes, len(suspects))
