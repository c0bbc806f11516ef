from typing import Annotated

from typer import Argument

from hypotree.asp.inventory import inventory
from hypotree.asp.ruleset import RuleSet
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.rule_places import add_to_rules_folder
from hypotree.cli.terminal import show, show_hint, show_json
from hypotree.model.errors import Refusal, did_you_mean


def run(
    client: Client,
    name: Annotated[str, Argument(metavar="NAME", help="A built-in file, such as dead.")],
    as_json: AsJson = False,
) -> None:
    """Copy a built-in rule file into the project, to edit it. It never overwrites.

    The copy replaces the built-in file, so it misses what later releases
    change there. Delete it to go back.
    """
    shipped, file = client.workspace.shipped_rules, f"{name.lower().removesuffix('.lp')}.lp"
    if file not in shipped.builtin:
        raise Refusal(f"There is no built-in file {name!r}.{_hint(shipped, name)}")
    (created,) = add_to_rules_folder(client, {file: shipped.builtin[file]})
    if as_json:
        show_json({"created": [created]})
        return
    show("Created ", (created, "bold"), f". It replaces the built-in {file} until you delete it.")
    show_hint("After an edit, to see what it changes", client.command("rules", "diff"))


def _hint(shipped: RuleSet, name: str) -> str:
    for rule in inventory(shipped).rules:
        if rule.name == name:
            return f" That rule is in {rule.file}, so eject that."
    names = [file.removesuffix(".lp") for file in shipped.builtin]
    return did_you_mean(name, names) or f" Choose from {', '.join(names)}."
