"""YAML in which a value stays the text that was typed.

PyYAML's loaders turn `no` into False and `3.10` into 3.1, let a repeated key win silently, and
put no bound on nesting or aliases. So only its parser is used, and the values are built here.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import yaml

from hypotree.model.errors import Refusal

MAX_DEPTH = 100
# What aliases may add to a document, where a value weighs its characters and a fixed overhead.
MAX_ALIASED_WEIGHT = 32_000_000
_VALUE_WEIGHT = 32

_PARSER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_TEXT_TAG = "tag:yaml.org,2002:str"
_NULLS = frozenset({"", "null", "~"})
_BOOLEAN = re.compile(r"true|True|TRUE|false|False|FALSE")
_DECIMAL = re.compile(r"[-+]?[0-9]+")
_OCTAL_OR_HEX = re.compile(r"0o[0-7]+|0x[0-9a-fA-F]+")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
# A line's indent, dash and key, with the space after it.
_LAYOUT = re.compile(r"^[ \xa0-]*(?:[\w.=-]+:\xa0+)?", re.MULTILINE)
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")


class _BadLine(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


@dataclass(frozen=True, slots=True)
class _Node:
    """A value not yet interpreted: an alias may use the same one as text and as a number."""

    content: "str | list[_Node] | dict[str, _Node]"
    line: int
    weight: int
    unquoted: bool = False


def parse_yaml(text: str, source: str, typed_keys: Collection[str] = ()) -> object:
    """The one document in `text`. A refusal names `source` and the line."""
    if "\xa0" in text:  # Copied from a web page, where no-break spaces hold the layout.
        text = _LAYOUT.sub(lambda layout: layout[0].replace("\xa0", " "), text)
    try:
        root = _Composer(_events(text)).document()
        return None if root is None else _value(root, typed_keys, typed=False, depth=0)
    except _BadLine as error:
        raise Refusal(f"{source}, {error}") from None


def _events(text: str) -> Iterator[yaml.Event]:
    if control := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise _BadLine(line, f"remove the control character U+{ord(control[0]):04X}.")
    try:
        yield from yaml.parse(text, Loader=_PARSER)
    except yaml.MarkedYAMLError as error:
        problem = f"not valid YAML: {error.problem}"
        if error.context and error.context_mark:
            problem += f" ({error.context} from line {error.context_mark.line + 1})"
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _BadLine(line, f"{problem}. {_advice(text, line)}") from None


def _advice(text: str, line: int) -> str:
    content = "".join(text.split("\n")[line - 1 : line]).lstrip(" ")
    if content.startswith("```"):
        return "Remove the ``` lines, which are Markdown."
    if content.startswith("\t"):
        return "Indent with spaces, not tabs."
    return "Indent with spaces, and quote text that holds ': ' or starts with punctuation."


class _Composer:
    """Turns parser events into nodes, resolving aliases and merge keys."""

    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str, _Node] = {}
        self._aliased_weight = 0

    def document(self) -> _Node | None:
        root = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                if root is not None:
                    raise _BadLine(_line(event), "a second document starts here. Remove the '---'.")
                root = self._node(next(self._events), depth=0)
        return root

    def _node(self, event: yaml.Event, depth: int) -> _Node:
        line = _line(event)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", line)
        assert isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent)
        _check_depth(depth, line)
        if event.tag not in (None, _TEXT_TAG):
            raise _BadLine(line, "tags are not supported. Quote text that starts with '!'.")
        if isinstance(event, yaml.ScalarEvent):
            unquoted = not event.style and event.tag is None
            node = _Node(event.value, line, _VALUE_WEIGHT + len(event.value), unquoted)
        else:
            children = []
            while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
                children.append(self._node(child, depth + 1))
            content = _mapping(children) if isinstance(event, yaml.MappingStartEvent) else children
            node = _Node(content, line, _VALUE_WEIGHT + sum(child.weight for child in children))
        if event.anchor:
            # Known only once it is complete, so that no value can contain itself.
            self._anchors[event.anchor] = node
        return node

    def _alias(self, anchor: str, line: int) -> _Node:
        node = self._anchors.get(anchor)
        if node is None:
            problem = f"*{anchor} refers to no complete value marked &{anchor} above it"
            raise _BadLine(line, f"{problem}. Quote text that starts with '*'.")
        self._aliased_weight += node.weight
        if self._aliased_weight > MAX_ALIASED_WEIGHT:
            raise _BadLine(line, "the aliases expand to too much data. Use fewer of them.")
        return _Node(node.content, line, node.weight, node.unquoted)


def _mapping(keys_and_values: list[_Node]) -> dict[str, _Node]:
    first_lines: dict[str, int] = {}
    own: dict[str, _Node] = {}
    merged: dict[str, _Node] = {}
    for key, value in zip(keys_and_values[::2], keys_and_values[1::2], strict=True):
        name = key.content
        if not isinstance(name, str):
            raise _BadLine(key.line, "a key must be text. Quote text that starts with '[' or '{'.")
        if name in first_lines:
            problem = f"the key {name!r} is already on line {first_lines[name]}. Keep one of them."
            raise _BadLine(key.line, problem)
        first_lines[name] = key.line
        if name == "<<" and key.unquoted:
            merged = _merge(value)
        else:
            own[name] = value
    return merged | own


def _merge(sources: _Node) -> dict[str, _Node]:
    merged: dict[str, _Node] = {}
    for source in sources.content if isinstance(sources.content, list) else [sources]:
        if not isinstance(source.content, dict):
            raise _BadLine(source.line, "'<<' merges only a mapping or a list of mappings.")
        for name, value in source.content.items():
            merged.setdefault(name, value)
    return merged


def _value(node: _Node, typed_keys: Collection[str], *, typed: bool, depth: int) -> object:
    _check_depth(depth, node.line)  # again, because aliases nest values deeper than the text does
    if isinstance(node.content, list):
        return [_value(item, typed_keys, typed=typed, depth=depth + 1) for item in node.content]
    if isinstance(node.content, dict):
        return {
            name: _value(item, typed_keys, typed=typed or name in typed_keys, depth=depth + 1)
            for name, item in node.content.items()
        }
    if not node.unquoted:
        return node.content
    if node.content in _NULLS:
        return None
    try:
        return _core_scalar(node.content) if typed else node.content
    except ValueError:
        raise _BadLine(node.line, "this number has too many digits. Quote it.") from None


def _core_scalar(text: str) -> bool | int | float | str:
    """An unquoted value as YAML 1.2's core schema reads it."""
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


def _check_depth(depth: int, line: int) -> None:
    if depth > MAX_DEPTH:
        raise _BadLine(line, f"values are nested more than {MAX_DEPTH} levels deep. Flatten them.")


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1
