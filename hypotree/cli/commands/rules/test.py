from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from hypotree.asp.ruleset import builtin_folder
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, ExitCode
from hypotree.cli.rule_places import shown_path
from hypotree.cli.rule_problems import stop_for_errors
from hypotree.cli.terminal import note, show, show_columns, show_json
from hypotree.model.errors import Refusal
from hypotree.model.text import count_of
from hypotree.ruletest.cases import case_files, is_case_file, read_cases, rule_file_beside
from hypotree.ruletest.drafts import Draft, own_paths, read_draft, vetted
from hypotree.ruletest.running import CaseOutcome, Coverage, run_cases

_QUICKLY_RUN = 30
_PATH_HELP = (
    "NAME.lp or NAME.test.yaml, to test that pair together with the project's rules; or a "
    "folder, to test in their place. By default, the project's rules and cases."
)


def run(
    client: Client,
    path: Annotated[Path | None, Argument(metavar="PATH", help=_PATH_HELP)] = None,
    builtin: Annotated[
        bool, Option("--builtin", help="Run the built-in cases instead, with your rules added.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run the .test.yaml cases beside the rules, and show their coverage.

    Each case has an empty workspace of its own, and nothing is adopted.
    It exits with 1 if a case fails.
    """
    rules_path = rule_file_beside(path) if path and is_case_file(path) else path
    draft = read_draft(client.project, rules_path)
    places = [builtin_folder()] if builtin else [path] if path else own_paths(client.project)
    with vetted(client.workspace, draft) as (rules, check):
        if check.errors:
            stop_for_errors(check, draft, as_json=as_json)
        files = [Path(shown_path(file)) for file in _some_case_files(client, places)]
        cases = [case for file in files for case in read_cases(file)]
        if len(cases) > _QUICKLY_RUN:
            note(f"Running {len(cases)} cases…")
        report = run_cases(rules, cases)

    only = rules_path.name if rules_path and rules_path.is_file() and not builtin else None
    coverage = [
        rule for rule in report.coverage if rule.is_builtin == builtin and only in (None, rule.file)
    ]
    if as_json:
        outcomes, covered = list(map(asdict, report.outcomes)), list(map(asdict, coverage))
        show_json({"ok": not report.failed, "cases": outcomes, "coverage": covered})
    else:
        _show_outcomes(report.outcomes, list_passes=not builtin)
        _show_coverage(coverage, draft)
    if report.failed:
        raise Exit(ExitCode.REFUSED)


def _some_case_files(client: Client, places: Sequence[Path]) -> list[Path]:
    if found := case_files(places):
        return found
    raise Refusal(
        "There are no cases to run. Those for NAME.lp go beside it, in NAME.test.yaml. "
        f"`{client.command('rules', 'init')}` writes an example."
    )


def _show_outcomes(outcomes: Sequence[CaseOutcome], *, list_passes: bool) -> None:
    listed = [outcome for outcome in outcomes if list_passes or outcome.failures]
    for file, in_file in groupby(listed, key=lambda outcome: outcome.file):
        show((file, "bold"))
        for outcome in in_file:
            show(outcome.case, lead=("  ✗ ", "red") if outcome.failures else ("  ✓ ", "green"))
            for failure in outcome.failures:
                show(failure, lead=" " * 6)
    if listed:
        show()
    failed = sum(bool(outcome.failures) for outcome in outcomes)
    passed = f"{count_of(len(outcomes) - failed, 'case')} passed"
    show((f"{passed}, {failed} failed.", "red") if failed else (f"{passed}.", "green"))


def _show_coverage(coverage: Sequence[Coverage], draft: Draft) -> None:
    if not coverage:
        return
    idle = [rule for rule in coverage if not rule.cases]
    fired = f"{len(coverage) - len(idle)} of {count_of(len(coverage), 'rule')} fired."
    show(fired, (" No case exercises:", "yellow") if idle else "")
    rows = [
        (f"{shown_path(draft.paths.get(rule.file, Path(rule.file)))}:{rule.line}", rule.name or "")
        for rule in idle
    ]
    show_columns(rows, indent=2)
