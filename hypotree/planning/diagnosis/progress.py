"""How far a diagnosis between a good and a bad configuration has come, and what to run next.

Goals with `diagnose`, `run --diagnose` and `bisect` all ask here. Each brings its own results.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import takewhile
from typing import TYPE_CHECKING, Literal, TypeAlias

from hypotree.engine.diagnosing import WORKED, failures_in, odds_in
from hypotree.evidence.halving import halve
from hypotree.evidence.span import Members, Point, Span, Tally, moved
from hypotree.model.nodes import Diagnose
from hypotree.model.readings import Verdict
from hypotree.planning.diagnosis.contrast import Contrast
from hypotree.store.store import Store

if TYPE_CHECKING:
    from hypotree.evidence.cause_odds import CauseOdds

End: TypeAlias = Literal["bad", "good"]

_MOST_CAUSES = 5
_LEAST_PROBABILITY = 0.001
# After this many passes, a failure rate above 1 in 3,000 is unlikely.
_MOST_RUNS_WITHOUT_FAILURE = 10_000
# A few dozen failures are enough to find one cause. This many mean that no single cause fits.
_MOST_FAILURES = 1000


class Outcome(StrEnum):
    """Why a diagnosis has nothing more to run."""

    CAUSE_FOUND = "cause_found"
    JUST_AS_FLAKY = "just_as_flaky"
    NEVER_FAILED = "never_failed"
    WRONG_END = "wrong_end"
    NO_RESULT = "no_result"
    LOOKS_FLAKY = "flaky"
    NOT_NARROWED = "not_narrowed"
    BUDGET_SPENT = "budget_spent"
    ENDS_MISFIT = "ends_misfit"


class Support(StrEnum):
    DEDUCED = "deduced"
    ODDS = "odds"


@dataclass(frozen=True)
class PossibleCause:
    """With no members, it stands for "it is just as flaky without any of these"."""

    members: tuple[str, ...]
    probability: float
    support: Support
    shown_by: Members
    """A whole configuration that has it."""


@dataclass(frozen=True)
class NextRun:
    """With `most_runs`, the configuration is run until it fails, or has passed that often."""

    members: Members
    end: End | None = None
    most_runs: int | None = None


@dataclass(frozen=True)
class Progress:
    """It has either a `next_run` or an `outcome`."""

    next_run: NextRun | None = None
    outcome: Outcome | None = None
    causes: tuple[PossibleCause, ...] = ()
    """The likeliest first."""
    about: tuple[str, ...] = ()
    """The suspects that are left, or the configuration that ended the diagnosis."""
    end: End | None = None
    runs: int = 0
    runs_to_expect: int | None = None
    counts: tuple[Tally, Tally] | None = None
    """For a flaky failure: the runs with the likeliest cause, and those without it."""
    has_history: bool = False
    contrast: Contrast | None = field(default=None, compare=False)

    def within(self, budget: int | None) -> "Progress":
        if budget is None or not (run := self.next_run):
            return self
        if self.runs >= budget:
            return replace(self, next_run=None, outcome=Outcome.BUDGET_SPENT)
        most_runs = run.most_runs and min(run.most_runs, budget - self.runs)
        return replace(self, next_run=replace(run, most_runs=most_runs))


def steady_progress(
    store: Store, span: Span, verdicts: Mapping[Members, Verdict], avoid: Collection[Members]
) -> Progress:
    """For a failure that never hides: check the ends, halve each history, then swap the rest."""
    verdicts = {members: v for members, v in verdicts.items() if span.point(members) is not None}
    progress = _at_the_ends(span, verdicts, avoid) or _between_the_ends(
        store, span, verdicts, avoid
    )
    return replace(progress, runs=len(verdicts), has_history=max(span.lengths) > 1)


def _at_the_ends(
    span: Span, verdicts: Mapping[Members, Verdict], avoid: Collection[Members]
) -> Progress | None:
    for members, verdict in verdicts.items():
        if verdict is Verdict.CONTESTED:
            return Progress(outcome=Outcome.LOOKS_FLAKY, about=span.in_order(members))
    ends: dict[End, Members] = {"bad": span.bad, "good": span.good}
    for end, members in ends.items():
        if members in verdicts and (verdicts[members] in WORKED) == (end == "bad"):
            return Progress(outcome=Outcome.WRONG_END, end=end)
        if members in avoid and members not in verdicts:
            return Progress(outcome=Outcome.NO_RESULT, end=end)
    return next((Progress(NextRun(m, end)) for end, m in ends.items() if m not in verdicts), None)


def _between_the_ends(
    store: Store, span: Span, verdicts: Mapping[Members, Verdict], avoid: Collection[Members]
) -> Progress:
    halving = halve(span.lengths, failures_in(span, verdicts), span.points(avoid))
    if suspects := [span.members(point) for point in halving.suspects]:
        revisions = span.in_order(frozenset().union(*suspects) - (suspects[0] & suspects[-1]))
        # Beside other questions, a revision may be only a part of the cause.
        alone = zip(revisions[:_MOST_CAUSES], suspects, strict=False) if not span.paths[1:] else ()
        likely = tuple(PossibleCause((r,), 1 / len(suspects), Support.ODDS, m) for r, m in alone)
        if halving.next_point is None:
            return Progress(outcome=Outcome.NOT_NARROWED, causes=likely, about=revisions)
        run, halvings = NextRun(span.members(halving.next_point)), (len(suspects) - 1).bit_length()
        return Progress(run, None, likely, revisions, runs_to_expect=halvings if likely else None)
    contrast = Contrast(store, span.members(halving.bad), span.good, verdicts, avoid)
    causes = tuple(
        PossibleCause(span.in_order(members), 1.0, Support.DEDUCED, shown_by)
        for members, shown_by in contrast.causes.items()
    )
    about = () if causes else span.in_order(contrast.suspects)
    if experiment := contrast.next_experiment():
        run = NextRun(frozenset(experiment.members))
        return Progress(run, None, causes, about, contrast=contrast)
    outcome = Outcome.CAUSE_FOUND if causes else Outcome.NOT_NARROWED
    return Progress(None, outcome, causes, about, contrast=contrast)


def flaky_progress(
    span: Span,
    tallies: Mapping[Members, Tally],
    diagnose: Diagnose,
    confidence: float,
    avoid: Collection[Members],
) -> Progress:
    """For a failure that comes and goes: weigh the causes, and choose the most informative run."""
    from hypotree.evidence.run_choice import choose_run, is_found  # numpy is slow to import.

    odds, avoided = odds_in(span, tallies, diagnose), set(span.points(avoid))
    likeliest, total = odds.likeliest(_MOST_CAUSES), Tally.total(odds.tallies.values())
    leader = likeliest[0][0]
    # Before anything has failed, the odds only repeat the priors.
    causes = tuple(
        PossibleCause(span.changes(point), chance, Support.ODDS, span.members(point))
        for point, chance in likeliest
        if total.failures and (chance >= _LEAST_PROBABILITY or point == leader)
    )
    counts = _counts(odds.tallies, leader) if causes else (total, Tally())
    so_far = Progress(causes=causes, runs=total.runs, counts=counts)
    if is_found(odds, confidence):
        return replace(
            so_far, outcome=Outcome.CAUSE_FOUND if any(leader) else Outcome.JUST_AS_FLAKY
        )
    if not total.failures and span.lengths in avoided:
        return replace(so_far, outcome=Outcome.NO_RESULT, end="bad")
    if (
        not total.failures
        and odds.tallies.get(span.lengths, Tally()).runs >= _MOST_RUNS_WITHOUT_FAILURE
    ):
        return replace(so_far, outcome=Outcome.NEVER_FAILED)
    if total.failures and (alike := _hidden_by_skips(span, odds, avoided, confidence)):
        return replace(so_far, outcome=Outcome.NOT_NARROWED, about=alike)
    if total.failures >= _MOST_FAILURES or not (choice := choose_run(odds, confidence, avoided)):
        return replace(so_far, outcome=Outcome.NOT_NARROWED)
    run = NextRun(span.members(choice.point), most_runs=choice.runs)
    ends: dict[Members, End] = {span.bad: "bad", span.good: "good"}
    run = replace(run, end=ends.get(run.members))
    return replace(so_far, next_run=run, runs_to_expect=choice.runs_to_expect)


def _counts(tallies: Mapping[Point, Tally], cause: Point) -> tuple[Tally, Tally]:
    """With no cause, the good configuration is set against all others."""
    with_it = {p for p in tallies if any(p) and all(a >= b for a, b in zip(p, cause, strict=True))}
    return (
        Tally.total(tallies[point] for point in with_it),
        Tally.total(tally for point, tally in tallies.items() if point not in with_it),
    )


def _hidden_by_skips(
    span: Span, odds: "CauseOdds", avoided: Collection[Point], confidence: float
) -> tuple[str, ...]:
    """Revisions that only skipped ones could tell apart, if the cause is surely among them."""
    [(leader, _)] = odds.likeliest(1)
    for question, at in enumerate(leader):

        def is_skipped(level: int, question: int = question) -> bool:
            return moved(leader, question, level) in avoided

        first = at - len([*takewhile(is_skipped, range(at - 1, 0, -1))])
        last = at + len([*takewhile(is_skipped, range(at, span.lengths[question]))])
        alike = (moved(leader, question, level) for level in range(first, last + 1))
        if at and first < last and sum(map(odds.chance_of, alike)) >= confidence:
            return span.paths[question][first : last + 1]
    return ()
