"""The `rules` commands, for a project's own rule files: init, eject, check, diff, test and list."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Annotated, NoReturn

from typer import Argument, Exit, Option

from hypotree.asp.ruleset import builtin_folder, is_table
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, ExitCode
from hypotree.cli.replies import MOST_LISTED, show_changes, show_rest
from hypotree.cli.terminal import (
    Part,
    note,
    show,
    show_columns,
    show_heading,
    show_hint,
    show_json,
    shown_path,
    warn,
)
from hypotree.model.atoms import Atom
from hypotree.model.errors import Refusal
from hypotree.model.rule_problems import CheckReport, RuleProblem
from hypotree.model.text import count_of
from hypotree.ruletest.cases import (
    case_files,
    is_case_file,
    read_cases,
    rule_file_beside,
)
from hypotree.ruletest.drafts import Draft, Effects, own_paths, read_draft, try_out, vetted
from hypotree.ruletest.patterns import atom_text
from hypotree.ruletest.running import CaseOutcome, Coverage, run_cases
from hypotree.tools.reply import Reply, net_changes
from hypotree.transfer.new_rule_files import add_rule_files, builtin_file
from hypotree.views.bounds import Json
from hypotree.views.rule_listing import describe_rules

_STARTER_FILES = ("starter.lp", "starter.test.yaml")
_DRAFT_HELP = (
    "A file to try together with the project's rules, or a folder to try in their place. "
    "By default, the project's rules as they are on disk."
)
_DraftPath = Annotated[Path | None, Argument(metavar="PATH", help=_DRAFT_HELP)]
_GAINED, _LOST = ("+", "green"), ("−", "red")
_MANY_CASES = 30
_PATH_HELP = (
    "NAME.lp or NAME.test.yaml, to test that pair together with the project's rules; or a "
    "folder, to test in their place. By default, the project's rules and cases."
)


def init(client: Client, as_json: AsJson = False) -> None:
    """Write a commented starter rule, with a test. It never overwrites."""
    starter = files("hypotree.cli") / "starter"
    texts = {name: (starter / name).read_text(encoding="utf-8") for name in _STARTER_FILES}
    created = _create_files(client, texts)
    if as_json:
        show_json({"created": created})
        return
    for path in created:
        show("Created ", (path, "bold"))
    show_hint("Read them, and then try", client.command("rules", "test"))


def eject(
    client: Client,
    name: Annotated[str, Argument(metavar="NAME", help="A built-in file, such as dead.")],
    as_json: AsJson = False,
) -> None:
    """Copy a built-in rule file into the project, to edit it. It never overwrites.

    The copy replaces the built-in file, so it misses what later releases
    change there. Delete it to go back.
    """
    file, content = builtin_file(client.workspace.shipped_rules, name)
    (created,) = _create_files(client, {file: content})
    if as_json:
        show_json({"created": [created]})
        return
    show("Created ", (created, "bold"), f". It replaces the built-in {file} until you delete it.")
    show_hint("After an edit, to see what it changes", client.command("rules", "diff"))


def _create_files(client: Client, texts: Mapping[str, str]) -> list[str]:
    """Write new files into the rules folder, and return their paths as they are shown."""
    try:
        paths, displaced = add_rule_files(client.workspace, texts)
    except FileExistsError as error:
        path = shown_path(error.args[0])
        raise Refusal(f"{path} already exists, and was left as it is.") from None
    if displaced:
        warn(
            f"The workspace uses {', '.join(displaced)}, from another folder. The next command "
            "adopts this folder instead, so copy in the files that you want to keep."
        )
    return list(map(shown_path, paths))


def check(client: Client, path: _DraftPath = None, as_json: AsJson = False) -> None:
    """Find mistakes in rule files, and say how to mend them.

    Rules that pass are then run on a copy of the workspace, under its limits.
    Nothing is adopted. It exits with 1 if there is an error; notes are advice.
    """
    draft = read_draft(client.project, path)
    if path and not draft.files:
        raise Refusal(f"{path} holds no .lp file.")
    trial = try_out(client.workspace, draft)
    report, warnings = trial.report, trial.effects.warnings
    if report.errors:
        _stop_for_errors(report, draft, as_json=as_json)
    if as_json:
        summary = {"files": list(draft.files), "reach": report.reach.name.lower()}
        show_json(
            _problems_as_json(report, draft)
            | summary
            | {"nodes": trial.nodes, "warnings": warnings}
        )
    elif draft.files:
        _show_problems(report, draft)
        _show_warnings(warnings)
        kinds = ("note", report.notes), ("warning", warnings)
        counts = [count_of(len(found), noun) for noun, found in kinds if found]
        notes = f", with {' and '.join(counts)}" if counts else ""
        tried = f" The rules ran within the limits on {count_of(trial.nodes, 'node')}."
        checked = f"No errors in {count_of(len(draft.files), 'file')}{notes}."
        show(("✓ ", "green"), checked, tried if trial.nodes else "")
    else:
        show_hint("This project has no rule files. To begin", client.command("rules", "init"))


def diff(client: Client, path: _DraftPath = None, as_json: AsJson = False) -> None:
    """Show the beliefs that a draft would change. Nothing is adopted."""
    if not path and not own_paths(client.project):
        raise Refusal("This project has no rules folder. Give the PATH of a draft.")
    draft = read_draft(client.project, path)
    trial = try_out(client.workspace, draft)
    if trial.report.errors:
        _stop_for_errors(trial.report, draft, as_json=as_json)
    effects = trial.effects
    if as_json:
        show_json(_problems_as_json(trial.report, draft) | _effects_as_json(effects))
        return
    of_tables = tuple(each for each in trial.report.notes if is_table(each.file))
    _show_problems(replace(trial.report, notes=of_tables), draft)
    _show_warnings(effects.warnings)
    if effects.changes:
        show(f"These rules would move {count_of(len(effects.changes), 'belief')}:")
        show_changes(Reply(None, net_changes(effects.changes)))
    else:
        show(f"These rules would change no status, among {count_of(trial.nodes, 'node')}.")
    if rows := _steering_rows(effects):
        show("They would steer the work differently:")
        show_columns(rows[:MOST_LISTED], indent=2)
        show_rest(rows)


def _show_warnings(warnings: Sequence[str], indent: int = 0) -> None:
    for warning in warnings[:MOST_LISTED]:
        show(warning, lead=(" " * indent + "warning: ", "yellow"))
    show_rest(warnings)


def _steering_rows(effects: Effects) -> list[tuple[Part, str]]:
    return [
        *((_GAINED, atom_text(atom)) for atom in effects.steering_added),
        *((_LOST, atom_text(atom)) for atom in effects.steering_removed),
        *((_GAINED, f"{node_id} is offered") for node_id in effects.now_offered),
        *((_LOST, f"{node_id} is no longer offered") for node_id in effects.no_longer_offered),
    ]


def _effects_as_json(effects: Effects) -> dict[str, object]:
    return {
        "changes": net_changes(effects.changes),
        "now_offered": effects.now_offered,
        "no_longer_offered": effects.no_longer_offered,
        "steering_added": list(map(Atom._asdict, effects.steering_added)),
        "steering_removed": list(map(Atom._asdict, effects.steering_removed)),
        "warnings": effects.warnings,
    }


def run_tests(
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
            _stop_for_errors(check, draft, as_json=as_json)
        files = [Path(shown_path(file)) for file in _case_files_or_refuse(client, places)]
        cases = [case for file in files for case in read_cases(file)]
        if len(cases) > _MANY_CASES:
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


def _case_files_or_refuse(client: Client, places: Sequence[Path]) -> list[Path]:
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
            _show_warnings(outcome.warnings, indent=6)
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


def list_rules(
    client: Client,
    everything: Annotated[bool, Option("--all", help="Spell out the built-in rules too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the rules in force, where they came from, and any rejection."""
    on_disk = Draft({}, {})
    with suppress(Refusal):  # Reading the store warns of it.
        on_disk = read_draft(client.project)
    paths = {name: shown_path(path) for name, path in on_disk.paths.items()}
    listing = client.view(describe_rules, client.project, on_disk.files, paths)
    if as_json:
        show_json(listing)
        return
    files = listing["files"]
    show("Rule set ", (listing["digest"][:7], "bold"), " is in force.")
    if builtin := [file for file in files if file["origin"] == "builtin" and not everything]:
        show_heading(f"Built in: {count_of(sum(len(file['rules']) for file in builtin), 'rule')}")
        show(", ".join(file["name"] for file in builtin), lead="  ")
    for file in files:
        if everything or file["origin"] != "builtin":
            _show_file(file, everything=everything)
    if listing["rejected"]:
        show()
        show_hint("The files on disk were rejected. To see why", client.command("rules", "check"))
    elif listing["pending"]:
        show()
        show("The files on disk are not adopted yet. The next write to the workspace does that.")


def _show_file(file: Json, *, everything: bool) -> None:
    whence = "built in" if file["origin"] == "builtin" else "as stored in the log"
    title = file["path"] or f"{file['name']}, {whence}"
    show_heading(title + (", in place of the built-in file" if file["replaces_builtin"] else ""))
    shown = [rule for rule in file["rules"] if everything or not rule["is_builtin"]]
    rows = [
        (
            (f"{rule['line']:>3}", "dim"),
            (rule["name"] or "", "cyan"),
            rule["wording"] or " ".join(rule["source"].split()),
        )
        for rule in shown
    ]
    show_columns(rows, indent=2)
    if unchanged := len(file["rules"]) - len(shown):
        show((f"{count_of(unchanged, 'built-in rule')}, unchanged", "dim"), lead="  ")


def _problems_as_json(report: CheckReport, draft: Draft) -> Json:
    def listed(problems: Sequence[RuleProblem]) -> list[Json]:
        return [asdict(problem) | {"path": _problem_path(problem, draft)} for problem in problems]

    return {"ok": not report.errors, "errors": listed(report.errors), "notes": listed(report.notes)}


def _show_problems(report: CheckReport, draft: Draft) -> None:
    """Show each problem as a compiler would: its place, cause, source line and fix."""
    kinds = (("error", "bold red"), report.errors), (("note", "yellow"), report.notes)
    for label, problems in kinds:
        for problem in problems:
            place = f"{_problem_path(problem, draft)}:{problem.line}"
            show((place, "bold"), ": ", label, ": ", problem.message)
            if problem.source_line:
                show(problem.source_line, lead=(f"{problem.line:>5} │ ", "dim"))
            show((problem.fix, "green"), lead=" " * 8)
            show()


def _stop_for_errors(report: CheckReport, draft: Draft, *, as_json: bool) -> NoReturn:
    if as_json:
        show_json(_problems_as_json(report, draft))
    else:
        _show_problems(report, draft)
        show(("✗ ", "red"), f"{count_of(len(report.errors), 'error')}. These rules cannot be used.")
    raise Exit(ExitCode.REFUSED)


def _problem_path(problem: RuleProblem, draft: Draft) -> str:
    path = draft.paths.get(problem.file)
    return shown_path(path) if path else problem.file
