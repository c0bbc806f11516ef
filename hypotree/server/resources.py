"""The documents that the server offers under `hypotree://`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from hypotree.engine.adoption import rules_in_force
from hypotree.model.errors import Refusal
from hypotree.tools.context import RequestContext
from hypotree.tools.reply import Reply
from hypotree.views.briefing import Options, brief

DASHBOARD_URI = "hypotree://dashboard"

FindUrl: TypeAlias = Callable[[], str]


@dataclass(frozen=True)
class Resource:
    description: str
    read: Callable[[RequestContext], str]
    mime_type: str = "text/markdown"


def _guide(_: RequestContext) -> str:
    return Path(__file__).with_name("guide.md").read_text(encoding="utf-8")


def _state(context: RequestContext) -> str:
    with context.read() as store:
        return brief(store, Options())


def _rules(context: RequestContext) -> str:
    with context.read() as store:
        files = rules_in_force(store).files
    return "\n".join(f"% ===== {name} =====\n{text}" for name, text in files.items())


RESOURCES = {
    "hypotree://guide": Resource("How to run an investigation with these tools.", _guide),
    "hypotree://state": Resource("What is known now, and what is open.", _state),
    "hypotree://rules": Resource("The rules that decide every status.", _rules, "text/plain"),
}


def dashboard_resource(find_url: FindUrl | None) -> Resource:
    def read(_: RequestContext) -> str:
        return find_url() if find_url else "The dashboard is off. `hypotree dashboard` starts one."

    return Resource("The address of the live dashboard, to give to the user.", read, "text/plain")


def with_dashboard_url(info: Reply, find_url: FindUrl) -> Reply:
    try:
        return replace(info, result=info.result | {"dashboard_url": find_url()})
    except Refusal as refusal:
        return replace(info, warnings=[*info.warnings, str(refusal)])
