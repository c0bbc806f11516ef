"""What `init` adds to users' files: a server entry, and instructions for agents.

Each can be printed, or merged into its file without changing anything else there.
"""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any, Protocol

from hypotree.cli.setup.user_file import UserFile
from hypotree.model.errors import Refusal

_SERVER = "hypotree"
_BLOCK_START = "<!-- hypotree -->"
_BLOCK = f"""\
{_BLOCK_START}
## Investigations

This project keeps its hypotheses and results in hypotree, an MCP server. Use it when you debug,
tune or compare options over more than one experiment.

- Begin with `resume`, so that you repeat nothing that is settled.
- State the competing answers and the goal with `create_hypotheses` before you test any.
- Then loop: `get_next_targets`, run the test, `record_evidence`. Record failures too.
- `explain` proves a status, and `retract_evidence` takes back a wrong result.
- Without the MCP tools, use the shell: `hypotree brief`, `next`, `record` and `why`.
<!-- /hypotree -->
"""


class Addition(Protocol):
    @property
    def path(self) -> Path: ...

    def snippet(self) -> str: ...

    def merge(self) -> bool:
        """Add it to the file, and return whether that changed. A refusal leaves it as it was."""


@dataclass(frozen=True)
class Instructions:
    path: Path

    def snippet(self) -> str:
        return _BLOCK

    def merge(self) -> bool:
        file = UserFile(self.path)
        if _BLOCK_START in file.text:
            return False
        file.save(file.appended(_BLOCK))
        return True


@dataclass(frozen=True)
class ServerEntry:
    """Our entry in an MCP client's JSON or TOML file, whose `section` lists servers by name."""

    path: Path
    section: str
    entry: Mapping[str, object]

    @property
    def _is_toml(self) -> bool:
        return self.path.suffix == ".toml"

    def snippet(self) -> str:
        if self._is_toml:
            # An ASCII string, or a list of them, is written alike in JSON and TOML.
            lines = (f"{key} = {json.dumps(value)}\n" for key, value in self.entry.items())
            return f"[{self.section}.{_SERVER}]\n{''.join(lines)}"
        return json.dumps({self.section: {_SERVER: self.entry}}, indent=2) + "\n"

    def merge(self) -> bool:
        file = UserFile(self.path)
        parse: Callable[[str], Any] = tomllib.loads if self._is_toml else json.loads
        try:
            settings = parse(file.text) if file.text.strip() else {}
        except (ValueError, RecursionError) as error:
            kind = "TOML" if self._is_toml else "plain JSON, without comments or trailing commas"
            raise Refusal(f"{self.path} is not {kind} ({error}).") from None
        servers = settings.get(self.section, {}) if isinstance(settings, dict) else None
        if not isinstance(servers, dict):
            raise Refusal(f"{self.path} does not hold servers by name under {self.section}.")
        if servers.get(_SERVER) == self.entry:
            return False
        if _SERVER in servers:
            raise Refusal(f"{self.path} already has a different {_SERVER} entry.")
        merged = settings | {self.section: servers | {_SERVER: self.entry}}
        file.save_first_right(self._drafts(file), parse, merged)
        return True

    def _drafts(self, file: UserFile) -> Iterator[str]:
        if self._is_toml or not file.text.strip():
            yield file.appended(self.snippet())
            return
        for opening in re.finditer(rf'"{self.section}"\s*:\s*\{{', file.text):
            yield _with_member(file, opening.end(), {_SERVER: self.entry}, depth=1)
        whole_section = {self.section: {_SERVER: self.entry}}
        yield _with_member(file, file.text.index("{") + 1, whole_section, depth=0)


def _with_member(file: UserFile, start: int, member: Mapping[str, object], depth: int) -> str:
    """Return the text with `member` first in the JSON object whose content begins at `start`."""
    first_indent = re.search(r'[\r\n]([ \t]+)"', file.text)
    step = first_indent[1] if first_indent else "  "
    lines = indent(json.dumps(member, indent=step)[1:-2], step * depth)
    rest = file.text[start:].lstrip()
    if rest.startswith("}"):
        return file.spliced(start, len(file.text) - len(rest), f"{lines}\n{step * depth}")
    return file.spliced(start, start, f"{lines},")
