"""Reads YAML so that a value stays the text that was typed.

PyYAML's usual loaders turn `no` into False and `3.10` into 3.1. Its `BaseLoader` does not, so we
build on that. This module adds nulls, merge keys and numbers under chosen keys. It refuses what
PyYAML lets through: a repeated key, a tag, and unbounded nesting or aliases.
"""

import re
from collections.abc import Collection
from typing import Any

import yaml

from hypotree.model.errors import Refusal

MAX_DEPTH = 100
# What aliases may add to a document, where a value weighs its characters and a fixed overhead.
MAX_ALIASED_WEIGHT = 32_000_000
_VALUE_WEIGHT = 32

_PARSER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_TEXT_TAG = "tag:yaml.org,2002:str"
_UNQUOTED_TAG = "unquoted"
_NULLS = frozenset({"", "null", "~"})
_BOOLEAN = re.compile(r"true|True|TRUE|false|False|FALSE")
_DECIMAL = re.compile(r"[-+]?[0-9]+")
_OCTAL_OR_HEX = re.compile(r"0o[0-7]+|0x[0-9a-fA-F]+")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
# A line's indent, dash and key, with the space after it.
_LAYOUT = re.compile(r"^[ \xa0-]*(?:[\w.=-]+:\xa0+)?", re.MULTILINE)
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")


class _BadLine(Exception):
    def __init__(self, place: yaml.Event | yaml.Node, problem: str) -> None:
        super().__init__(f"line {_line(place.start_mark)}: {problem}")


def parse_yaml(text: str, source: str, typed_keys: Collection[str] = ()) -> object:
    """Parse the one document in `text`. A refusal names `source` and the line."""
    if "\xa0" in text:  # Copied from a web page, where no-break spaces hold the layout.
        text = _LAYOUT.sub(lambda layout: layout[0].replace("\xa0", " "), text)
    if control := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, control.start()) + 1
        problem = f"remove the control character U+{ord(control[0]):04X}."
        raise Refusal(f"{source}, line {line}: {problem}")
    try:
        root = _Composer(text).get_single_node()
        return None if root is None else _value(root, typed_keys, typed=False, depth=0)
    except _BadLine as error:
        raise Refusal(f"{source}, {error}") from None
    except yaml.MarkedYAMLError as error:
        raise Refusal(f"{source}, {_explain(error, text)}") from None


def _explain(error: yaml.MarkedYAMLError, text: str) -> str:
    line = _line(error.problem_mark)
    if isinstance(error, yaml.composer.ComposerError):  # `_Composer` forestalls its other causes
        return f"line {line}: a second document starts here. Remove the '---'."
    problem = f"not valid YAML: {error.problem}"
    if error.context and error.context_mark:
        problem += f" ({error.context} from line {_line(error.context_mark)})"
    return f"line {line}: {problem}. {_advice(text, line)}"


def _advice(text: str, line: int) -> str:
    content = "".join(text.split("\n")[line - 1 : line]).lstrip(" ")
    if content.startswith("```"):
        return "Remove the ``` lines, which are Markdown."
    if content.startswith("\t"):
        return "Indent with spaces, not tabs."
    return "Indent with spaces, and quote text that holds ': ' or starts with punctuation."


class _Composer(yaml.composer.Composer, yaml.resolver.BaseResolver):
    """PyYAML's tree builder, with limits. The one in C cannot be given any, and can crash."""

    def __init__(self, text: str) -> None:
        yaml.composer.Composer.__init__(self)
        yaml.resolver.BaseResolver.__init__(self)
        parser: Any = _PARSER(text)
        self.check_event, self.get_event = parser.check_event, parser.get_event
        self.peek_event = parser.peek_event
        self._depth = self._weight = self._aliased_weight = 0
        self._anchor_weights: dict[str | None, int] = {}

    def resolve(self, kind: type[yaml.Node], value: str | None, implicit: Any) -> str:
        return _UNQUOTED_TAG if kind is yaml.ScalarNode and implicit[0] else _TEXT_TAG

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()
        if isinstance(event, yaml.AliasEvent):
            self._count_alias(event)
            return super().compose_node(parent, index)
        _check_depth(self._depth, event)
        if event.tag not in (None, _TEXT_TAG):
            raise _BadLine(event, "tags are not supported. Quote text that starts with '!'.")
        # An anchor may be used again. It has a weight only once its value is complete, so that
        # no value can contain itself.
        self.anchors.pop(event.anchor, None)
        self._anchor_weights.pop(event.anchor, None)
        weight_before = self._weight
        self._weight += _VALUE_WEIGHT + len(getattr(event, "value", ""))
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        self._anchor_weights[event.anchor] = self._weight - weight_before
        if isinstance(node, yaml.MappingNode):
            node.value = _entries(node)
        return node

    def _count_alias(self, alias: yaml.AliasEvent) -> None:
        if (weight := self._anchor_weights.get(alias.anchor)) is None:
            problem = f"*{alias.anchor} refers to no complete value marked &{alias.anchor} above it"
            raise _BadLine(alias, f"{problem}. Quote text that starts with '*'.")
        self._weight += weight
        self._aliased_weight += weight
        if self._aliased_weight > MAX_ALIASED_WEIGHT:
            raise _BadLine(alias, "the aliases expand to too much data. Use fewer of them.")


def _entries(mapping: yaml.MappingNode) -> dict[str, yaml.Node]:
    """Return a mapping's values by key, with those that `<<` merges in."""
    first_lines: dict[str, int] = {}
    own: dict[str, yaml.Node] = {}
    merged: dict[str, yaml.Node] = {}
    for key, value in mapping.value:
        if not isinstance(name := key.value, str):
            raise _BadLine(key, "a key must be text. Quote text that starts with '[' or '{'.")
        if name in first_lines:
            problem = f"the key {name!r} is already on line {first_lines[name]}. Keep one of them."
            raise _BadLine(key, problem)
        first_lines[name] = _line(key.start_mark)
        if (name, key.tag) != ("<<", _UNQUOTED_TAG):
            own[name] = value
            continue
        for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
            if not isinstance(source, yaml.MappingNode):
                raise _BadLine(key, "'<<' merges only a mapping or a list of mappings.")
            merged |= {name: item for name, item in source.value.items() if name not in merged}
    return merged | own


def _value(node: yaml.Node, typed_keys: Collection[str], *, typed: bool, depth: int) -> object:
    _check_depth(depth, node)  # again, because aliases nest values deeper than the text does
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, typed_keys, typed=typed, depth=depth + 1) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return {
            name: _value(item, typed_keys, typed=typed or name in typed_keys, depth=depth + 1)
            for name, item in node.value.items()
        }
    if node.tag != _UNQUOTED_TAG:
        return node.value
    if node.value in _NULLS:
        return None
    try:
        return _core_scalar(node.value) if typed else node.value
    except ValueError:
        raise _BadLine(node, "this number has too many digits. Quote it.") from None


def _core_scalar(text: str) -> bool | int | float | str:
    """Read an unquoted value by YAML 1.2's core schema. PyYAML knows only YAML 1.1."""
    if _BOOLEAN.fullmatch(text):
        return text.lower() == "true"
    if _DECIMAL.fullmatch(text):
        return int(text)
    if _OCTAL_OR_HEX.fullmatch(text):
        return int(text, base=0)
    if _FLOAT.fullmatch(text):
        return float(text)
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    return text


def _check_depth(depth: int, place: yaml.Event | yaml.Node) -> None:
    if depth > MAX_DEPTH:
        raise _BadLine(place, f"values are nested more than {MAX_DEPTH} levels deep. Flatten them.")


def _line(mark: Any) -> int:
    return int(mark.line) + 1 if mark else 1
