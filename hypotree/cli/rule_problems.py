"""What is wrong with rule files, shown as a compiler would: place, cause, source line and fix."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NoReturn

from typer import Exit

from hypotree.cli.options import ExitCode
from hypotree.cli.rule_places import shown_path
from hypotree.cli.terminal import show, show_json
from hypotree.model.rule_problems import CheckReport, RuleProblem
from hypotree.model.text import count_of
from hypotree.ruletest.drafts import Draft
from hypotree.views.bounds import Json


def problems_as_json(report: CheckReport, draft: Draft) -> Json:
    def listed(problems: Sequence[RuleProblem]) -> list[Json]:
        return [asdict(problem) | {"path": _path(problem, draft)} for problem in problems]

    return {"ok": not report.errors, "errors": listed(report.errors), "notes": listed(report.notes)}


def show_problems(report: CheckReport, draft: Draft) -> None:
    kinds = (("error", "bold red"), report.errors), (("note", "yellow"), report.notes)
    for label, problems in kinds:
        for problem in problems:
            place = f"{_path(problem, draft)}:{problem.line}"
            show((place, "bold"), ": ", label, ": ", problem.message)
            if problem.source_line:
                show(problem.source_line, lead=(f"{problem.line:>5} │ ", "dim"))
            show((problem.fix, "green"), lead=" " * 8)
            show()


def stop_for_errors(report: CheckReport, draft: Draft, *, as_json: bool) -> NoReturn:
    if as_json:
        show_json(problems_as_json(report, draft))
    else:
        show_problems(report, draft)
        show(("✗ ", "red"), f"{count_of(len(report.errors), 'error')}. These rules cannot be used.")
    raise Exit(ExitCode.REFUSED)


def _path(problem: RuleProblem, draft: Draft) -> str:
    path = draft.paths.get(problem.file)
    return shown_path(path) if path else problem.file
