from importlib.resources import files

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.rule_places import add_to_rules_folder
from hypotree.cli.terminal import show, show_hint, show_json

_STARTER_FILES = ("starter.lp", "starter.test.yaml")


def run(client: Client, as_json: AsJson = False) -> None:
    """Write a commented starter rule, with a test. It never overwrites."""
    starter = files("hypotree.cli") / "starter"
    texts = {name: (starter / name).read_text(encoding="utf-8") for name in _STARTER_FILES}
    created = add_to_rules_folder(client, texts)
    if as_json:
        show_json({"created": created})
        return
    for path in created:
        show("Created ", (path, "bold"))
    show_hint("Read them, and then try", client.command("rules", "test"))
