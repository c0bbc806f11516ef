from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.rule_places import DraftPath
from hypotree.cli.rule_problems import problems_as_json, show_problems, stop_for_errors
from hypotree.cli.terminal import show, show_hint, show_json
from hypotree.model.errors import Refusal
from hypotree.model.text import count_of
from hypotree.ruletest.drafts import read_draft, try_out


def run(client: Client, path: DraftPath = None, as_json: AsJson = False) -> None:
    """Find mistakes in rule files, and say how to mend them.

    Rules that pass are then run on a copy of the workspace, under its limits.
    Nothing is adopted. It exits with 1 if there is an error; notes are advice.
    """
    draft = read_draft(client.project, path)
    if path and not draft.files:
        raise Refusal(f"{path} holds no .lp file.")
    trial = try_out(client.workspace, draft)
    report = trial.report
    if report.errors:
        stop_for_errors(report, draft, as_json=as_json)
    if as_json:
        summary = {"files": list(draft.files), "reach": report.reach.name.lower()}
        show_json(problems_as_json(report, draft) | summary | {"nodes": trial.nodes})
    elif draft.files:
        show_problems(report, draft)
        notes = f", with {count_of(len(report.notes), 'note')}" if report.notes else ""
        tried = f" The rules ran within the limits on {count_of(trial.nodes, 'node')}."
        checked = f"No errors in {count_of(len(draft.files), 'file')}{notes}."
        show(("✓ ", "green"), checked, tried if trial.nodes else "")
    else:
        show_hint("This project has no rule files. To begin", client.command("rules", "init"))
