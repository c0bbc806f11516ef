from contextlib import suppress
from typing import Annotated

from typer import Option

from hypotree.asp.inventory import inventory
from hypotree.asp.ruleset import RuleSet
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.rule_places import shown_path
from hypotree.cli.terminal import show, show_columns, show_heading, show_hint, show_json
from hypotree.engine.adoption import has_changed, rules_in_force
from hypotree.model.errors import Refusal
from hypotree.model.text import count_of
from hypotree.ruletest.drafts import Draft, read_draft
from hypotree.store.store import Store
from hypotree.views.bounds import Json


def run(
    client: Client,
    everything: Annotated[bool, Option("--all", help="Spell out the built-in rules too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the rules in force, where they came from, and any rejection."""
    on_disk = Draft({}, {})
    with client.read() as store:
        with suppress(Refusal):  # Reading has just warned of it.
            on_disk = read_draft(client.project)
        rules = rules_in_force(store)
        files, folder = _files(rules, on_disk), _state_of_folder(client, store)
    if as_json:
        show_json({"digest": rules.digest, "files": files} | folder)
        return
    show("Rule set ", (rules.digest[:7], "bold"), " is in force.")
    if builtin := [file for file in files if file["origin"] == "builtin" and not everything]:
        show_heading(f"Built in: {count_of(sum(len(file['rules']) for file in builtin), 'rule')}")
        show(", ".join(file["name"] for file in builtin), lead="  ")
    for file in files:
        if everything or file["origin"] != "builtin":
            _show_file(file, everything=everything)
    if folder["rejected"]:
        show()
        show_hint("The files on disk were rejected. To see why", client.command("rules", "check"))
    elif folder["pending"]:
        show()
        show("The files on disk are not adopted yet. The next write to the workspace does that.")


def _files(rules: RuleSet, on_disk: Draft) -> list[Json]:
    entries = inventory(rules).rules
    return [
        {"name": name}
        | _origin(name, rules, on_disk)
        | {
            "rules": [
                {"line": r.line, "name": r.name, "wording": r.wording, "source": r.source}
                | {"is_builtin": r.is_builtin}
                for r in entries
                if r.file == name
            ]
        }
        for name in {**rules.builtin, **rules.project}
    ]


def _origin(name: str, rules: RuleSet, on_disk: Draft) -> Json:
    if name not in rules.project:
        return {"origin": "builtin", "path": None, "replaces_builtin": False}
    is_here = on_disk.files.get(name) == rules.project[name]
    return {
        "origin": "project" if is_here else "log",
        "path": shown_path(on_disk.paths[name]) if is_here else None,
        "replaces_builtin": name in rules.builtin,
    }


def _state_of_folder(client: Client, store: Store) -> Json:
    source = client.project.rule_source
    pending = source is not None and has_changed(store, source)
    rejected = store.log.last_seen(source.key)[1] if source and not pending else []
    return {"pending": pending, "rejected": rejected}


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
