"""Puts the progress of a diagnosis between two configurations into words, and into replies.

Counts of runs are observed, a cause of a steady failure is deduced, and any other is likely.
"""

from math import floor

from hypotree.evidence.beta import quantile
from hypotree.evidence.span import Tally
from hypotree.model.text import count_of, quoted
from hypotree.planning.diagnosis.progress import (
    NextRun,
    Outcome,
    PossibleCause,
    Progress,
    Support,
)
from hypotree.views.bounds import Json, first_that_fit, without_empty
from hypotree.views.diagnosis import CAUSE_ASSUMES

JUST_AS_FLAKY = "it is just as flaky without any of these"
ODDS_ASSUME = "The odds assume independent runs, and one cause that at least doubles the rate."
FIRST_ASSUMES = "In a history, it assumes that the failure was not mended in between."

_ONE_FAILURE = "The suspects in one failure are {suspects}. Others may have another cause."
_ID_LIST_BUDGET = 1500
_ADVICE = {
    Outcome.JUST_AS_FLAKY: "Look for the cause in what the two configurations share.",
    Outcome.NEVER_FAILED: "Find a way to reproduce it first.",
    Outcome.WRONG_END: (
        "Amend the goal's diagnose: give another, or set flaky if the failure comes and goes."
    ),
    Outcome.NO_RESULT: "Mend it, and reopen it.",
    Outcome.LOOKS_FLAKY: "Set flaky in the goal's diagnose, or retract the result that is wrong.",
    Outcome.ENDS_MISFIT: "Give the goal its good and bad answers again.",
}


def chance_in_words(probability: float) -> str:
    """Rounded down, so that it is never shown as more than it is, or as certain."""
    return "under 1%" if probability < 0.01 else f"{min(99, floor(probability * 100 + 1e-9))}%"


def describe_run(run: NextRun) -> str:
    """Why a configuration is worth running, and how often."""
    if not run.most_runs:
        if run.end:
            return f"the {run.end} configuration, which must be seen to {_SHOULD[run.end]}"
        return "the configuration that best narrows down the cause"
    how = f"run it until it fails, at most {run.most_runs} times, and record runs and failures"
    which = f"the {run.end} configuration" if run.end else "the most informative configuration"
    return f"{which} for a flaky failure: {how if run.most_runs > 1 else 'run it once'}"


_SHOULD = {"bad": "fail", "good": "work"}


def describe_progress(progress: Progress, *, with_advice: bool = True) -> str:
    """What is known so far, and why the diagnosis has ended if it has."""
    advice = _ADVICE.get(progress.outcome, "") if with_advice and progress.outcome else ""
    expected = progress.runs_to_expect
    parts = [
        _outcome(progress),
        _causes(progress),
        describe_counts(progress),
        f"Expect roughly {count_of(expected, 'more run')}." if expected else "",
        advice,
    ]
    return " ".join(filter(None, parts))


def _outcome(progress: Progress) -> str:
    about, end = quoted(progress.about), progress.end
    match progress.outcome:
        case Outcome.WRONG_END:
            return f"The {end} configuration was seen to {'work' if end == 'bad' else 'fail'}."
        case Outcome.NO_RESULT:
            return f"The {end} configuration cannot be run."
        case Outcome.LOOKS_FLAKY:
            return f"{about} both passed and failed, so no cause is named."
        case Outcome.NOT_NARROWED:
            suspects = f" The suspects are {about}." if about else ""
            return f"No run that is left can narrow it.{suspects}"
        case Outcome.ENDS_MISFIT:
            return "An answer of good or bad has been archived, or moved to another question."
    return ""


def _causes(progress: Progress) -> str:
    if not progress.causes:
        is_narrowing = progress.about and progress.next_run and not progress.counts
        return _ONE_FAILURE.format(suspects=quoted(progress.about)) if is_narrowing else ""
    leader = progress.causes[0]
    if leader.support is Support.DEDUCED:
        named = "; ".join(map(_named, progress.causes))
        undone = "it" if len(leader.members) == len(progress.causes) == 1 else "any one answer"
        shown = f"Deduced cause: {named}. A run failed with that, and worked with {undone} undone."
        return f"{shown} {CAUSE_ASSUMES}" + f" {FIRST_ASSUMES}" * progress.has_history
    if not progress.counts:
        return "" if progress.outcome else f"{len(progress.about)} revisions are still suspect."
    chance = chance_in_words(leader.probability)
    if progress.outcome is Outcome.CAUSE_FOUND:
        return f"The cause is likely ({chance}) to be {_named(leader)}. {ODDS_ASSUME}"
    if progress.outcome is Outcome.JUST_AS_FLAKY:
        return f"It is likely ({chance}) that {JUST_AS_FLAKY}. {ODDS_ASSUME}"
    return f"No cause is established. The likeliest, at {chance}: {_named(leader)}."


def _named(cause: PossibleCause) -> str:
    return quoted(cause.members) + " together" * (len(cause.members) > 1) or JUST_AS_FLAKY


def describe_counts(progress: Progress) -> str:
    if not (progress.counts and progress.runs):
        return ""
    with_it, without = progress.counts
    if not progress.causes:
        return f"Observed: no failure in {count_of(progress.runs, 'run')}."
    if progress.causes[0].members:
        return f"Observed: {_share(with_it)} failed with it, and {_share(without)} without."
    good, others = _share(without), _share(with_it)
    return f"Observed: {good} failed at the good end, and {others} elsewhere."


def _share(tally: Tally) -> str:
    rate = f" ({float(f'{100 * tally.failures / tally.runs:.2g}'):g}%)" if tally.failures else ""
    return f"{tally.failures} of {count_of(tally.runs, 'run')}{rate}"


def cause_view(cause: PossibleCause) -> Json:
    is_deduced = cause.support is Support.DEDUCED
    return {
        "member_ids": list(cause.members),
        "probability": 1.0 if is_deduced else min(0.9999, floor(cause.probability * 1e4) / 1e4),
        "support": cause.support,
    }


def rates_view(progress: Progress) -> Json:
    """The observed failure rates with and without the likeliest cause, and the runs to expect."""
    rates = None
    if progress.counts and progress.causes:
        rates = dict(zip(("with", "without"), map(_rate_view, progress.counts), strict=True))
    return without_empty({"failure_rate": rates, "runs_to_expect": progress.runs_to_expect})


def _rate_view(tally: Tally) -> Json:
    """`interval` holds the true rate with a chance of about 95%."""
    if not tally.runs:
        return {"runs": 0, "failures": 0}
    low, high = (quantile(q, tally.failures + 0.5, tally.passes + 0.5, 24) for q in (0.025, 0.975))
    ends = (low if tally.failures else 0, high if tally.passes else 1)
    return {
        "runs": tally.runs,
        "failures": tally.failures,
        "rate": round(tally.failures / tally.runs, 5),
        "interval": [round(end, 5) for end in ends],
    }


def progress_view(progress: Progress) -> Json:
    """A goal's part in `get_goal_status`."""
    causes = first_that_fit(map(cause_view, progress.causes), 4 * _ID_LIST_BUDGET)
    is_open = progress.outcome in (None, Outcome.NOT_NARROWED, Outcome.BUDGET_SPENT)
    suspects = first_that_fit(progress.about, _ID_LIST_BUDGET) if is_open else None
    rest = {
        "suspect_ids": suspects,
        "ending": progress.outcome,
        "note": describe_progress(progress),
    }
    return {"causes": causes, "runs": progress.runs} | rates_view(progress) | without_empty(rest)


def suggested_run_view(progress: Progress, parent_ids: list[str], depth: int) -> Json:
    """The reply of `suggest_discriminating_experiment`, when a goal has `diagnose`."""
    known = describe_progress(progress)
    if not (run := progress.next_run):
        return {"status": "EXHAUSTED", "reason": known, "rationale": known}
    return {
        "status": "SUGGESTED",
        "rationale": f"Test exactly parent_ids, {describe_run(run)}. {known}".strip(),
        "action": "recombine",
        "node_id": None,
        "replace_with": None,
        "parent_ids": parent_ids,
        "min_depth": depth,
        "remaining_suspects": len(progress.about or progress.causes),
        "statement": None,
        "replacement_statement": None,
    } | without_empty({"runs": run.most_runs})
