"""The documents that the server offers under `hypotree://`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hypotree.views.briefing import Options
from hypotree.workspace.adoption import rules_in_force
from hypotree.workspace.briefing import brief
from hypotree.workspace.call import Call


@dataclass(frozen=True)
class Resource:
    description: str
    read: Callable[[Call], str]
    mime_type: str = "text/markdown"


def _guide(_: Call) -> str:
    return Path(__file__).with_name("guide.md").read_text(encoding="utf-8")


def _state(call: Call) -> str:
    with call.read() as store:
        return brief(store, Options())


def _rules(call: Call) -> str:
    with call.read() as store:
        files = rules_in_force(store).files
    return "\n".join(f"% ===== {name} =====\n{text}" for name, text in files.items())


RESOURCES = {
    "hypotree://guide": Resource("How to run an investigation with these tools.", _guide),
    "hypotree://state": Resource("What is known now, and what is open.", _state),
    "hypotree://rules": Resource("The rules that decide every status.", _rules, "text/plain"),
}
