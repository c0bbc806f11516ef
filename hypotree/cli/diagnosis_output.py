"""Words what `hypotree run --diagnose` found."""

from dataclasses import asdict

from hypotree.cli.steps import answers_in_words
from hypotree.model.text import count_of, quoted
from hypotree.planning.diagnosis.progress import Outcome
from hypotree.runner.diagnosis import DiagnosisFindings
from hypotree.runner.flaky import FlakyFindings
from hypotree.runner.reports import Configuration, RunEnding, StopReason
from hypotree.views.bounds import Json
from hypotree.views.causes import (
    FIRST_ASSUMES,
    JUST_AS_FLAKY,
    ODDS_ASSUME,
    cause_view,
    chance_in_words,
    describe_counts,
    rates_view,
)

_MOST_ODDS_SHOWN = 3
_LEAST_ODDS_SHOWN = 0.01


def ending_in_words(ending: RunEnding, findings: DiagnosisFindings | FlakyFindings) -> str:
    if end := ending.end:
        answers, verb = (findings.bad, "works") if end == "bad" else (findings.good, "fails")
        name = f"The {end} configuration, {answers_in_words(answers)},"
        if ending.reason is StopReason.WRONG_END:
            or_repeat = ", or add --flaky if it fails only sometimes" * (end == "bad")
            return f"{name} {verb}. Give another with --{end}{or_repeat}."
        return f"{name} gave no result: {ending.problem}."
    if ending.reason is StopReason.BUDGET_SPENT:
        return f"The budget is spent, after {count_of(findings.progress.runs, 'run')}."
    if isinstance(findings, FlakyFindings):
        return _flaky_ending(ending, findings)
    return _steady_ending(ending, findings)


def _flaky_ending(ending: RunEnding, findings: FlakyFindings) -> str:
    progress = findings.progress
    if ending.reason is StopReason.NEVER_FAILED:
        return "The bad configuration never failed, so there is no cause to find."
    if ending.reason is StopReason.NOT_NARROWED:
        suspects = f" The suspects are {quoted(progress.about)}." if progress.about else ""
        return f"No cause is established, and no run that is left would help.{suspects}"
    chance = chance_in_words(progress.causes[0].probability)
    if ending.reason is StopReason.JUST_AS_FLAKY:
        return f"Found no cause. It is likely ({chance}) that {JUST_AS_FLAKY}."
    return f"Found a likely cause ({chance})."


def _steady_ending(ending: RunEnding, findings: DiagnosisFindings) -> str:
    if ending.reason is StopReason.NEVER_FAILED:
        untried = findings.untried_pairs
        but = f", but for {untried} that gave no result" if untried else ""
        return (
            f"Found no failure. Every pair of answers was in a run that worked{but}. A failure "
            "that needs three or more, or that comes and goes, may remain."
        )
    if ending.reason is StopReason.FLAKY:
        return (
            f"The failure looks flaky, so no cause is named: {answers_in_words(findings.flaky)} "
            "both passed and failed. Add --flaky, or raise --repeat until a pass can be trusted."
        )
    if ending.reason is StopReason.SAME_CONFIGURATION:
        return "--bad and --good are the same. Change one."
    if ending.reason is StopReason.NOT_NARROWED:
        suspects = quoted(findings.progress.about, 20)
        return f"No further run can narrow the cause down. The suspects are {suspects}."
    if len(causes := findings.causes) > 1:
        return (
            f"Found {len(causes)} causes. "
            "A run failed with each, and worked with any one of its answers undone."
        )
    if len(causes[0].answers) > 1:
        return "Found a cause. A run failed with these, and worked with any one of them undone."
    return "Found a cause. A run failed with this one answer, and worked without it."


def rows(findings: DiagnosisFindings | FlakyFindings) -> list[tuple[str, str]]:
    rows = odds_rows(findings) if isinstance(findings, FlakyFindings) else _steady_rows(findings)
    if findings.causes and (shared := _never_varied(findings)):
        rows.append(("Never varied", answers_in_words(shared)))
    return rows


def odds_rows(findings: FlakyFindings) -> list[tuple[str, str]]:
    progress, rows = findings.progress, []
    if progress.outcome is Outcome.CAUSE_FOUND:
        cause = findings.causes[0]
        rows += [("Cause", answers_in_words(cause.answers)), ("Command", cause.command)]
    elif progress.outcome is not Outcome.JUST_AS_FLAKY:
        odds = zip(progress.causes[:_MOST_ODDS_SHOWN], findings.causes, strict=False)
        rows += (
            (
                f"{chance_in_words(p.probability)} likely",
                answers_in_words(c.answers) or JUST_AS_FLAKY,
            )
            for p, c in odds
            if p.probability >= _LEAST_ODDS_SHOWN or c is findings.causes[0]
        )
    if counts := describe_counts(progress):
        rows.append(("Evidence", counts))
    if expected := progress.runs_to_expect:
        rows.append(("To go", f"roughly {count_of(expected, 'run')}"))
    return [*rows, ("Limits", ODDS_ASSUME)] if progress.causes else rows


def _steady_rows(findings: DiagnosisFindings) -> list[tuple[str, str]]:
    rows = []
    for cause in findings.causes:
        rows += [("Cause", answers_in_words(cause.answers)), ("Command", cause.command)]
    if fix := findings.fix:
        rows += [
            ("Fix", f"bad, but with {answers_in_words(fix.answers)}"),
            ("Command", fix.command),
        ]
    if findings.causes:
        rows.append(("Evidence", _evidence(findings.repeat)))
        rows.append(("Limits", _limits(findings)))
    return rows


def fields(findings: DiagnosisFindings | FlakyFindings) -> Json:
    progress = findings.progress
    pairs = zip(findings.causes, progress.causes, strict=False)
    causes = [cause_view(odds) | asdict(cause) for cause, odds in pairs]
    common: Json = {"bad": findings.bad, "good": findings.good, "causes": causes}
    if isinstance(findings, FlakyFindings):
        return common | rates_view(progress) | {"limits": ODDS_ASSUME if causes else None}
    fix = findings.fix and asdict(findings.fix)
    limits = _limits(findings) if causes else None
    return common | {"fix": fix, "repeat": findings.repeat, "limits": limits}


def _never_varied(findings: DiagnosisFindings | FlakyFindings) -> Configuration:
    return {q: answer for q, answer in findings.bad.items() if findings.good[q] == answer}


def _limits(findings: DiagnosisFindings) -> str:
    limits = (
        "Only answers of the bad and good configurations were run. With some other answer, the "
        "failure may go away."
    )
    if findings.progress.has_history:
        of_history = f"The cause is deduced. {FIRST_ASSUMES}"
        limits = f"{of_history} {limits}" if len(findings.bad) > 1 else of_history
    if _never_varied(findings):
        limits += (
            " The answers that were never varied may be part of a cause, so until they are, "
            "brief and status may show these failures as open conflicts."
        )
    return limits


def _evidence(repeat: int) -> str:
    if repeat == 1:
        return (
            "Each configuration ran once, unless its pass was surprising. If the failure comes "
            "and goes, add --flaky."
        )
    return f"A configuration had to pass {repeat} times to count as working."


def progress_in_words(findings: DiagnosisFindings | FlakyFindings) -> str:
    progress = findings.progress
    if isinstance(findings, FlakyFindings):
        if not progress.causes:
            return f"no failure in {count_of(progress.runs, 'run')}"
        chance = chance_in_words(progress.causes[0].probability)
        return f"the likeliest at {chance}, roughly {progress.runs_to_expect or 0} runs to go"
    if findings.untried_pairs is not None:
        return f"looking for a failure, {count_of(findings.untried_pairs, 'pair')} to go"
    if progress.causes and not progress.about:
        return "looking for another cause"
    return count_of(len(progress.about), "suspect") if progress.about else "checking both ends"
