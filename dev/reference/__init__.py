"""The reference pages, written from the code that they describe. Run `make docs`.

To add a page, write a function that yields its blocks of Markdown, and list it in `PAGES`.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

from dev.reference.commands import command_reference
from dev.reference.rules import rule_reference
from dev.reference.skill import skill
from dev.reference.tools import tool_reference

ROOT = Path(__file__).parents[2]
PAGES: dict[str, Callable[[], Iterable[str]]] = {
    "commands.md": command_reference,
    "rule-reference.md": rule_reference,
    "tools.md": tool_reference,
}
_NOTICE = "<!-- Written by dev/reference. Edit its sources, and run `make docs`. -->"


def written_files() -> dict[str, str]:
    """Each file's text, by its path in the checkout."""
    pages = {f"docs/reference/{page}": _render(page) for page in PAGES}
    return pages | {"plugin/skills/hypotree/SKILL.md": skill(_NOTICE)}


def _render(page: str) -> str:
    return "\n\n".join(filter(None, [_NOTICE, *PAGES[page]()])) + "\n"
