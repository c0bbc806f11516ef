"""Ways to insert one setting into the text of a JSON or TOML file, and leave the rest as it is.

Each function offers drafts for all the places where the setting may belong. `UserFile` parses
them, and takes the first that means what it should.
"""

import json
import re
from collections.abc import Iterator, Mapping
from textwrap import indent
from typing import Any

from hypotree.cli.setup.user_file import UserFile

Keys = tuple[str, ...]
"""The way to a value, from the top of the file."""


def as_json(settings: Mapping[str, Any]) -> str:
    return json.dumps(settings, indent=2) + "\n"


def as_toml(table: Mapping[str, Any], keys: Keys = ()) -> str:
    inner = [as_toml(each, (*keys, key)) for key, each in table.items() if isinstance(each, dict)]
    own = "".join(f"{_pair(k, each)}\n" for k, each in table.items() if not isinstance(each, dict))
    return "\n".join([f"[{'.'.join(keys)}]\n{own}", *inner] if own else inner)


def with_items(file: UserFile, keys: Keys, items: list[str]) -> Iterator[str]:
    """Put `items` first in the list at `keys`, in either format."""
    written = json.dumps(items, ensure_ascii=False)[1:-1]
    for opening in re.finditer(rf"""{keys[-1]}["']?\s*[:=]\s*\[""", file.text):
        yield file.spliced(opening.end(), opening.end(), f"{written}, ")
        yield file.spliced(opening.end(), opening.end(), written)


def with_json_member(file: UserFile, keys: Keys, value: object) -> Iterator[str]:
    *parents, key = keys
    if not file.text.strip():
        yield file.appended(as_json({key: value}))
    first_indent = re.search(r'[\r\n]([ \t]+)"', file.text)
    step = first_indent[1] if first_indent else "  "
    margin = step * len(parents)
    lines = indent(json.dumps({key: value}, indent=step)[1:-2], margin)
    for opening in re.finditer(rf'"{parents[-1]}"\s*:\s*\{{' if parents else r"^\s*\{", file.text):
        rest = file.text[opening.end() :].lstrip()
        if rest.startswith("}"):
            yield file.spliced(opening.end(), len(file.text) - len(rest), f"{lines}\n{margin}")
        else:
            yield file.spliced(opening.end(), opening.end(), f"{lines},")


def with_toml_member(file: UserFile, keys: Keys, value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield file.appended(as_toml(value, keys))
        return
    table, pair = keys[-2], _pair(keys[-1], value)
    for header in re.finditer(rf"""{table}["']?[ \t]*\][^\r\n]*""", file.text):
        yield file.spliced(header.end(), header.end(), f"\n{pair}")
    for inline in re.finditer(rf"""{table}["']?\s*=\s*\{{""", file.text):
        yield file.spliced(inline.end(), inline.end(), f" {pair},")


def _pair(key: str, value: object) -> str:
    # Strings, booleans and lists of them are written alike in JSON and TOML.
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"
