"""What `init` adds to users' files: a server entry, and instructions for agents.

Each can be printed, or merged into its file without changing anything else there.
"""

import json
import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from operator import getitem
from pathlib import Path
from typing import Any, Protocol

from hypotree.cli.setup import insertions
from hypotree.cli.setup.insertions import Keys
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
- Pick the job: find a cause, improve on a baseline, tune settings, or test ideas. Set it up with
  one `create_hypotheses` call before you test anything. hypotree://guide has a recipe for each.
- Then loop: `get_next_targets`, run the test, `record_evidence`. Record failures too.
- Report from `get_goal_status`, and claim no more than it does.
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

    def import_line(self, other: Path) -> str:
        """The line with which the instructions in `other` would include these."""
        return f"@{Path(os.path.relpath(self.path, other.parent)).as_posix()}"

    def is_reached_from(self, other: Path) -> bool:
        """Whether `other` is a link to this file, imports it, or has the block itself."""
        if os.path.realpath(other) == os.path.realpath(self.path):
            return True
        try:
            text = UserFile(other).text
        except Refusal:
            return False
        return _BLOCK_START in text or self.import_line(other) in text.replace("@./", "@").split()


@dataclass(frozen=True)
class ServerEntry:
    """Our entry in an MCP client's JSON or TOML file, whose `section` lists servers by name."""

    path: Path
    section: str
    entry: dict[str, Any]
    other_settings: Mapping[str, Any] = field(default_factory=dict)
    """What the client needs elsewhere in the same file."""

    @property
    def _is_toml(self) -> bool:
        return self.path.suffix == ".toml"

    @property
    def _wanted(self) -> dict[str, Any]:
        return {self.section: {_SERVER: self.entry}, **self.other_settings}

    def snippet(self) -> str:
        return (insertions.as_toml if self._is_toml else insertions.as_json)(self._wanted)

    def merge(self) -> bool:
        """Add what the file lacks, also within an entry that is there. What it has is kept."""
        file = UserFile(self.path)
        parse: Callable[[str], Any] = tomllib.loads if self._is_toml else json.loads
        with_member = insertions.with_toml_member if self._is_toml else insertions.with_json_member
        try:
            settings = parse(file.text) if file.text.strip() else {}
        except (ValueError, RecursionError) as error:
            kind = "TOML" if self._is_toml else "plain JSON, without comments or trailing commas"
            raise Refusal(f"{self.path} is not {kind} ({error}).") from None
        servers = settings.get(self.section, {}) if isinstance(settings, dict) else None
        if not isinstance(servers, dict):
            raise Refusal(f"{self.path} does not hold servers by name under {self.section}.")
        if _SERVER in servers and not self._is_ours(servers[_SERVER]):
            raise Refusal(f"{self.path} already has a different {_SERVER} entry.")
        gaps = list(self._gaps(settings, self._wanted))
        for keys, value in gaps:
            table = reduce(getitem, keys[:-1], settings)
            if keys[-1] in table:
                drafts = insertions.with_items(file, keys, value)
                table[keys[-1]] = value + table[keys[-1]]
            else:
                drafts = with_member(file, keys, value)
                table[keys[-1]] = value
            file.take_first_right(drafts, parse, settings)
        if gaps:
            file.save(file.text)
        return bool(gaps)

    def _is_ours(self, entry: object) -> bool:
        """Whether it starts the same program, for the same project if we name one."""
        if not isinstance(entry, dict) or entry.get("command") != self.entry["command"]:
            return False
        project = _options(self.entry["args"]).get("--project")
        arguments = entry.get("args", [])
        return isinstance(arguments, list) and project in (
            None,
            _options(arguments).get("--project"),
        )

    def _gaps(
        self, found: dict[str, Any], wanted: dict[str, Any], keys: Keys = ()
    ) -> Iterator[tuple[Keys, Any]]:
        """Yield each setting that `found` lacks, and for a list that it has, the missing items."""
        for key, value in wanted.items():
            here = (*keys, key)
            if key not in found:
                yield here, value
            elif not isinstance(found[key], type(value)):
                raise Refusal(f"{self.path} has an unexpected kind of value at {'.'.join(here)}.")
            elif isinstance(value, dict):
                yield from self._gaps(found[key], value, here)
            elif isinstance(value, list) and (items := _missing_items(key, found[key], value)):
                yield here, items


def _missing_items(key: str, found: list[Any], wanted: list[str]) -> list[str]:
    if key != "args":
        return [item for item in wanted if item not in found]
    chosen = _options(found)
    if "--connect" in chosen:  # The server at the other end chooses the tools and the replies.
        return []
    return [word for pair in _options(wanted).items() if pair[0] not in chosen for word in pair]


def _options(arguments: list[Any]) -> dict[str, str]:
    """Map each `--option` to the word after it, or after its equals sign."""
    words = [*map(str, arguments), ""]
    return {
        word.partition("=")[0]: word.partition("=")[2] or following
        for word, following in pairwise(words)
        if word.startswith("--")
    }
