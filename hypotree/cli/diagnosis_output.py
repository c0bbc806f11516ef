"""Words what `hypotree run --diagnose` found."""

from dataclasses import asdict

from hypotree.cli.steps import answers_in_words
from hypotree.model.text import count_of
from hypotree.runner.diagnosis import DiagnosisFindings
from hypotree.runner.reports import Configuration, RunEnding, StopReason
from hypotree.views.bounds import Json


def ending_in_words(ending: RunEnding, findings: DiagnosisFindings) -> str:
    if end := ending.end:
        answers, verb = (findings.bad, "works") if end == "bad" else (findings.good, "fails")
        name = f"The {end} configuration, {answers_in_words(answers)},"
        if ending.reason is StopReason.WRONG_END:
            or_repeat = ", or raise --repeat if it fails only sometimes" * (end == "bad")
            return f"{name} {verb}. Give another with --{end}{or_repeat}."
        return f"{name} gave no result: {ending.problem}."
    if ending.reason is StopReason.FLAKY:
        return (
            f"The failure looks flaky, so no cause is named: {answers_in_words(findings.flaky)} "
            "both passed and failed. Raise --repeat until a pass can be trusted."
        )
    if ending.reason is StopReason.SAME_CONFIGURATION:
        return "--bad and --good are the same. Change one."
    if ending.reason is StopReason.NOT_NARROWED:
        suspects = answers_in_words(findings.suspects)
        return f"No run that is left can narrow it. The suspects are {suspects}."
    if len(causes := findings.causes) > 1:
        return (
            f"Found {len(causes)} causes. "
            "A run failed with each, and worked with any one of its answers undone."
        )
    if len(causes[0].answers) > 1:
        return "Found a cause. A run failed with these, and worked with any one of them undone."
    return "Found a cause. A run failed with this one answer, and worked without it."


def rows(findings: DiagnosisFindings) -> list[tuple[str, str]]:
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
    if rows and (shared := _never_varied(findings)):
        rows.append(("Never varied", answers_in_words(shared)))
    return rows


def fields(findings: DiagnosisFindings) -> Json:
    causes = [asdict(cause) for cause in findings.causes]
    fix = findings.fix and asdict(findings.fix)
    ends: Json = {"bad": findings.bad, "good": findings.good}
    limits = _limits(findings) if causes else None
    return ends | {"causes": causes, "fix": fix, "repeat": findings.repeat, "limits": limits}


def _never_varied(findings: DiagnosisFindings) -> Configuration:
    return {q: answer for q, answer in findings.bad.items() if findings.good[q] == answer}


def _limits(findings: DiagnosisFindings) -> str:
    limits = (
        "Only answers of the bad and good configurations were run. Other company may be a cure."
    )
    if _never_varied(findings):
        limits += (
            " The answers that were never varied may be part of a cause, so until they are, "
            "brief and status may show these failures as open conflicts."
        )
    return limits


def _evidence(repeat: int) -> str:
    if repeat == 1:
        return "Each set ran once, unless in doubt. If the failure comes and goes, raise --repeat."
    return f"{repeat} passes counted as working, and one failure as failing."


def standing(findings: DiagnosisFindings) -> str:
    left = findings.suspects_left
    return "checking both configurations" if left is None else count_of(left, "suspect")
