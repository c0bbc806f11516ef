"""What a run found, for people and for programs."""

from collections.abc import Sequence

from hypotree.cli.running.bench import Outcome
from hypotree.cli.running.course import Ending, Summary
from hypotree.cli.running.progress import duration
from hypotree.cli.terminal import show, show_heading, show_json, show_unbroken
from hypotree.model.text import count_of

_LINES_OF_OUTPUT = 8


def show_report(
    ending: Ending, summary: Summary, outcomes: Sequence[Outcome], seconds: float
) -> None:
    if outcomes:
        show()
    show((ending.message, "bold yellow" if ending.exit_code else "bold green"))
    runs = f"{len(outcomes)} in {duration(seconds)}" if outcomes else "none were new"
    if faults := sum(bool(outcome.fault) for outcome in outcomes):
        runs += f", with {count_of(faults, 'infrastructure error')}"
    rows = [*summary.rows, ("Runs", runs)]
    width = max(len(label) for label, _ in rows)
    for label, value in rows:
        lead = (f"  {label:<{width}}  ", "dim")
        if label == "Command":
            show_unbroken(lead, (value, "cyan"))
        else:
            show(value, lead=lead)
    if outcomes and not any(outcome.worked for outcome in outcomes) and 0 < ending.exit_code < 128:
        _show_output(outcomes[-1])


def show_report_as_json(
    ending: Ending, summary: Summary, outcomes: Sequence[Outcome], seconds: float
) -> None:
    show_json(
        {"reason": ending.reason, "message": ending.message}
        | summary.fields
        | {
            "runs": len(outcomes),
            "infra_errors": sum(bool(outcome.fault) for outcome in outcomes),
            "duration_s": round(seconds, 3),
        }
    )


def _show_output(outcome: Outcome) -> None:
    """When nothing works, the command is a likelier culprit than any answer."""
    show_heading("No run worked. If the command is at fault, mend it and add --fresh. The last:")
    show_unbroken("  ", (outcome.command, "cyan"))
    for line in outcome.output.splitlines()[-_LINES_OF_OUTPUT:]:
        show((line.expandtabs(), "dim"), lead="  ")
