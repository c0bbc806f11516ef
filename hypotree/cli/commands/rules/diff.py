from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import MOST_LISTED, show_changes, show_rest
from hypotree.cli.rule_places import DraftPath
from hypotree.cli.rule_problems import problems_as_json, stop_for_errors
from hypotree.cli.terminal import Part, show, show_columns, show_json
from hypotree.model.atoms import Atom
from hypotree.model.errors import Refusal
from hypotree.model.text import count_of
from hypotree.ruletest.cases import atom_text
from hypotree.ruletest.drafts import Effects, own_paths, read_draft, try_out
from hypotree.tools.reply import Reply, net_changes

_GAINED, _LOST = ("+", "green"), ("−", "red")


def run(client: Client, path: DraftPath = None, as_json: AsJson = False) -> None:
    """Show the beliefs that a draft would change. Nothing is adopted."""
    if not path and not own_paths(client.project):
        raise Refusal("This project has no rules folder. Give the PATH of a draft.")
    draft = read_draft(client.project, path)
    trial = try_out(client.workspace, draft)
    if trial.report.errors:
        stop_for_errors(trial.report, draft, as_json=as_json)
    effects = trial.effects
    if as_json:
        show_json(problems_as_json(trial.report, draft) | _as_json(effects))
        return
    if effects.changes:
        show(f"These rules would move {count_of(len(effects.changes), 'belief')}:")
        show_changes(Reply(None, net_changes(effects.changes)))
    else:
        show(f"These rules would change no status, among {count_of(trial.nodes, 'node')}.")
    if rows := _steering_rows(effects):
        show("They would steer the work differently:")
        show_columns(rows[:MOST_LISTED], indent=2)
        show_rest(rows)


def _steering_rows(effects: Effects) -> list[tuple[Part, str]]:
    return [
        *((_GAINED, atom_text(atom)) for atom in effects.steering_added),
        *((_LOST, atom_text(atom)) for atom in effects.steering_removed),
        *((_GAINED, f"{node_id} is offered") for node_id in effects.now_offered),
        *((_LOST, f"{node_id} is no longer offered") for node_id in effects.no_longer_offered),
    ]


def _as_json(effects: Effects) -> dict[str, object]:
    return {
        "changes": net_changes(effects.changes),
        "now_offered": effects.now_offered,
        "no_longer_offered": effects.no_longer_offered,
        "steering_added": list(map(Atom._asdict, effects.steering_added)),
        "steering_removed": list(map(Atom._asdict, effects.steering_removed)),
    }
