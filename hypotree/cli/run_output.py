"""Prints the report at the end of a run, on stdout."""

from collections.abc import Mapping
from dataclasses import replace

from hypotree.cli import diagnosis_output
from hypotree.cli.badges import measurement
from hypotree.cli.client import Client
from hypotree.cli.replies import show_as_json, show_effects
from hypotree.cli.steps import answers_in_words, best_in_words, record_command
from hypotree.cli.terminal import (
    show,
    show_heading,
    show_json,
    show_unbroken,
    warn,
)
from hypotree.model.lab import Naming
from hypotree.model.text import count_of
from hypotree.model.units import beside_name
from hypotree.planning.steps import DoneReason
from hypotree.runner.command import CommandResult
from hypotree.runner.diagnosis import DiagnosisFindings
from hypotree.runner.flaky import FlakyFindings
from hypotree.runner.reports import (
    NodeReport,
    RunConclusion,
    RunEnding,
    RunFindings,
    RunReport,
    SearchFindings,
    StopReason,
)
from hypotree.views.bounds import Json
from hypotree.views.results import number, provenance_lines
from hypotree.views.steps import ending_for_people

_LINES_OF_OUTPUT = 8


def excerpt_lines(result: CommandResult) -> list[str]:
    """Say which text each number was taken from."""
    return [
        f"{name} from {'the last number in ' if each.naming is Naming.NONE else ''}`{each.text}`"
        for name, each in result.excerpts.items()
    ]


def _excerpts_as_json(result: CommandResult) -> list[Json]:
    return [
        {
            "command": result.command,
            "name": name,
            "value": result.numbers.get(name),
            "unit": result.units.get(name),
            "text": each.text,
            "last_number": each.naming is Naming.NONE,
        }
        for name, each in result.excerpts.items()
    ]


def show_report(client: Client, report: RunReport) -> None:
    show_rows(report, headline(client, report), _rows(report.findings, report.units))


def show_rows(report: RunReport, heading: str, found: list[tuple[str, str]]) -> None:
    results, conclusion = report.results, report.ending.conclusion
    if results:
        show()
    style = "bold green" if conclusion is RunConclusion.FOUND else "bold yellow"
    show((heading, style))
    runs = f"{_runs(report)} in {duration_in_words(report.seconds)}" if results else "none were new"
    if faults := sum(bool(result.fault) for result in results):
        runs += f", with {count_of(faults, 'infrastructure error')}"
    rows = [*found, ("Runs", runs)]
    width = max(len(label) for label, _ in rows)
    for label, value in rows:
        lead = (f"  {label:<{width}}  ", "dim")
        if label in ("Command", "Other command", "Results"):
            show_unbroken(lead, (value, "cyan"))
        else:
            show(value, lead=lead)
    went_badly = conclusion not in (RunConclusion.FOUND, RunConclusion.INTERRUPTED)
    if (
        went_badly
        and results
        and not any(e.passed for r in results for e in r.executions if not r.fault)
    ):
        _show_output(results[-1])


def show_report_as_json(client: Client, report: RunReport) -> None:
    show_json(report_as_json(report, headline(client, report)))


def report_as_json(report: RunReport, message: str) -> Json:
    return (
        {"reason": report.ending.reason, "message": message}
        | {"caveats": _caveats(report)}
        | _fields(report.findings)
        | {
            "runs": _runs(report),
            "infra_errors": sum(bool(result.fault) for result in report.results),
            "duration_s": round(report.seconds, 3),
            "units": dict(report.units),
            "read_from": [each for result in report.results for each in _excerpts_as_json(result)],
        }
    )


def show_node_report(report: NodeReport, *, as_json: bool) -> None:
    reply, evidence, result = report.reply, report.evidence, report.result
    if as_json:
        more = {"verdict": report.verdict, "read_from": _excerpts_as_json(result)}
        show_as_json(replace(reply, result=reply.result | more))
    else:
        node = (evidence.node_id, "bold")
        unit = result.with_unit(result.metric_name, "")
        unit = f", in {unit.strip()}" if unit and evidence.samples else unit
        show(f"Recorded result #{evidence.id}: ", node, " ", measurement(evidence), unit)
        for line in [*excerpt_lines(result), *provenance_lines(evidence, report.provenance)]:
            show((line, "dim"), lead="  ")
        show_effects(replace(reply, warnings=[]))  # They were printed as they came.
    if result.fault:
        warn(f"The command gave no result: {result.problem}. {result.last_line}")


def _runs(report: RunReport) -> int:
    return sum(len(r.executions) or 1 if r.is_counted else 1 for r in report.results)


def headline(client: Client, report: RunReport, ending: str | None = None) -> str:
    """`ending` replaces the usual words for why the run ended."""
    caveats = _caveats(report)
    advice = ["If the command or the code has changed, add --fresh."] if caveats else []
    if report.unnamed:
        advice.append(f"The output does not name {report.unnamed}, so its last number was taken.")
    return " ".join([ending or _ending_in_words(client, report), *caveats, *advice])


def _caveats(report: RunReport) -> list[str]:
    """Say where a report rests on results that may not hold for this command today."""
    ending, findings, caveats = report.ending, report.findings, []
    if isinstance(findings, SearchFindings):
        if not findings.best_is_own:
            caveats.append(
                "The configuration shown rests on results that this command did not give."
            )
        elif findings.other_command:
            caveats.append("Results of another command count in this.")
    is_unfinished = ending.conclusion in (RunConclusion.STUCK, RunConclusion.INTERRUPTED)
    if not report.results and (ending.reason is StopReason.WRONG_END or not is_unfinished):
        caveats.append("No run was new, so this rests on earlier results alone.")
    return caveats


def _ending_in_words(client: Client, report: RunReport) -> str:
    ending, findings = report.ending, report.findings
    if ending.reason is StopReason.INTERRUPTED:
        return "Stopped. Every finished run is recorded, and the same command goes on from here."
    if ending.reason is StopReason.NO_RESULT and not ending.end:
        return f"Gave up, as the command gave no result: {ending.problem}."
    if premise := ending.premise_id:
        return (
            f"The search rests on {premise!r}, which the command cannot test. "
            f"Settle it first: {record_command(client, [premise], 0)}"
        )
    if isinstance(findings, SearchFindings):
        return _search_ending(ending, findings)
    assert isinstance(findings, DiagnosisFindings | FlakyFindings)
    return diagnosis_output.ending_in_words(ending, findings)


def _search_ending(ending: RunEnding, findings: SearchFindings) -> str:
    if ending.reason is DoneReason.ALL_GOALS_MET:
        return _how_goal_is_met(findings)
    assert ending.done
    why = ending_for_people(ending.done, with_best=False)
    if findings.front and ending.conclusion is RunConclusion.FOUND:
        return f"Found the best trade-offs among the configurations that were measured. {why}"
    if ending.conclusion is RunConclusion.FOUND:
        return f"Found the best of the configurations that were measured. {why}"
    if ending.conclusion is RunConclusion.UNCONFIRMED:
        return f"The best is within the target, but is not confirmed. {why}"
    if ending.conclusion is RunConclusion.NOT_FOUND:
        return f"{_what_was_missed(findings)} {why}"
    return why


def _how_goal_is_met(findings: SearchFindings) -> str:
    if not findings.best:
        return (
            "The goal counts as met, but by no configuration that this plan may run. "
            "`hypotree why GOAL` shows what meets it."
        )
    if not findings.status.get("metric"):
        return "Found a configuration that passes."
    if findings.measurements == 1:
        return "The target is reached, by one measurement that was not repeated."
    return f"The target is reached, by the mean of {findings.measurements} measurements."


def _what_was_missed(findings: SearchFindings) -> str:
    if findings.best:
        has_metric = findings.status.get("metric")
        return "The best misses the target." if has_metric else "No pass is confirmed."
    if findings.worked and findings.has_constraints:
        return "Some runs worked, but none is shown to meet the goal's constraints."
    if findings.worked:
        return "Some runs worked, but none has a result that counts for this goal."
    return "No configuration worked." if findings.failed else "No configuration gave a result."


def _rows(findings: RunFindings, units: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the findings as labelled lines for a person."""
    if isinstance(findings, DiagnosisFindings | FlakyFindings):
        return diagnosis_output.rows(findings)
    assert isinstance(findings, SearchFindings)
    rows = []
    if best := findings.best:
        if findings.status["met"] and not findings.status.get("metric"):
            rows = [("Passes", answers_in_words(best.answers))]
        else:
            rows = [
                ("Best", answers_in_words(best.answers)),
                ("Result", best_in_words(findings.status)),
            ]
        rows.append(("Command", best.command))
    rows += (("Within", limit) for limit in findings.status.get("constraints", ()))
    for index, (each, entry) in enumerate(findings.front):
        measured = numbers_in_words(entry["metrics"], units)
        rows.append(("" if index else "Front", f"{measured}: {answers_in_words(each.answers)}"))
    if findings.other_command and findings.other_command != (best and best.command):
        rows.append(("Other command", findings.other_command))
    return rows


def _fields(findings: RunFindings) -> Json:
    """Return the findings as JSON fields for a program."""
    if isinstance(findings, DiagnosisFindings | FlakyFindings):
        return diagnosis_output.fields(findings)
    assert isinstance(findings, SearchFindings)
    status = findings.status
    fields = {key: status.get(key) for key in ("met", "metric", "experiments", "budget")}
    fields |= {"goal_id": findings.goal_id, "best": None, "other_command": findings.other_command}
    if best := findings.best:
        fields["best"] = status["best"] | {"answers": best.answers, "command": best.command}
    if "objectives" in status:
        fields["objectives"] = status["objectives"]
        fields["front"] = [
            e | {"answers": c.answers, "command": c.command} for c, e in findings.front
        ]
    return fields


def numbers_in_words(numbers: Mapping[str, float], units: Mapping[str, str]) -> str:
    return ", ".join(
        f"{name} {beside_name(name, number(value), units.get(name))}"
        for name, value in numbers.items()
    )


def _show_output(result: CommandResult) -> None:
    """Show a run's output: when nothing works, the command itself is probably broken."""
    show_heading("No new run worked. If the command is at fault, mend it and add --fresh. Last:")
    show_unbroken("  ", (result.command, "cyan"))
    for line in result.output.splitlines()[-_LINES_OF_OUTPUT:]:
        show((line.expandtabs(), "dim"), lead="  ")


def duration_in_words(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.{2 if seconds < 1 else 1}f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
