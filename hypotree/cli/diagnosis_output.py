"""Words what `hypotree run --diagnose` found."""

from dataclasses import asdict

from hypotree.cli.steps import answers_in_words
from hypotree.model.text import count_of
from hypotree.runner.diagnosis import DiagnosisFindings
from hypotree.runner.reports import RunEnding, StopReason
from hypotree.views.bounds import Json


def ending_in_words(ending: RunEnding, findings: DiagnosisFindings) -> str:
    if end := ending.end:
        answers, verb = (findings.bad, "works") if end == "bad" else (findings.good, "fails")
        name = f"The {end} configuration, {answers_in_words(answers)},"
        if ending.reason is StopReason.WRONG_END:
            return f"{name} {verb}. Give another with --{end}."
        if ending.problem:
            return f"{name} gave no result: {ending.problem}."
        return f"{name} has opposite results. Try --repeat."
    if ending.reason is StopReason.SAME_CONFIGURATION:
        return "--bad and --good are the same. Change one."
    if ending.reason is StopReason.NOT_NARROWED:
        suspects = answers_in_words(findings.suspects)
        return f"No run that is left can narrow it. The suspects are {suspects}."
    if len(causes := findings.causes) > 1:
        return f"Found {len(causes)} causes. Each is enough, and has nothing to spare."
    if len(causes[0].answers) > 1:
        return "Found the cause. These fail together, and work without any one of them."
    return "Found the cause. This one answer is enough to make it fail."


def rows(findings: DiagnosisFindings) -> list[tuple[str, str]]:
    rows = []
    for cause in findings.causes:
        rows += [("Cause", answers_in_words(cause.answers)), ("Command", cause.command)]
    shared = {q: answer for q, answer in findings.bad.items() if findings.good[q] == answer}
    if rows and shared:
        rows.append(("Never varied", answers_in_words(shared)))
    return rows


def fields(findings: DiagnosisFindings) -> Json:
    causes = [asdict(cause) for cause in findings.causes]
    return {"bad": findings.bad, "good": findings.good, "causes": causes}


def standing(findings: DiagnosisFindings) -> str:
    left = findings.suspects_left
    return "checking both configurations" if left is None else count_of(left, "suspect")
