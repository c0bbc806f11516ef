"""Finds values that do not stand right after their name: in nested JSON, and in table columns."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from hypotree.model.units import read_quantity, read_unit

_JSON_START = re.compile(r'^[^\n{"]{0,200}?(\{\s*"|\[\s*\{\s*")', re.MULTILINE)
# Each failure costs a pass over the output.
_MOST_BROKEN_OBJECTS = 1000
_NAMING_KEYS = ("name", "metric", "command")
_RULE = re.compile(r"[-=+:|\s\u2500-\u257f]*")
_BAR = re.compile(r"[|│┃║]")
_SEPARATORS = [_BAR, *map(re.compile, (r"\t", r";", r",", r"\s{2,}", r"\s+"))]


def with_json_as_lines(output: str) -> str:
    """The output, with each JSON object rewritten as lines such as `eval.loss: 0.3`."""
    pieces, done = [], 0
    tries_left = _MOST_BROKEN_OBJECTS
    for start in (found.start(1) for found in _JSON_START.finditer(output)):
        if start >= done and tries_left:
            try:
                value, end = json.JSONDecoder().raw_decode(output, start)
                pieces += [output[done:start], *_leaves(value, ())]
                done = end
            except (ValueError, RecursionError):
                tries_left -= 1
    return "\n".join([*pieces, output[done:]])


def _leaves(value: object, path: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, dict):
        name = next((value[key] for key in _NAMING_KEYS if isinstance(value.get(key), str)), None)
        if "value" in value and (name or path):  # As in {"name": "p99", "value": 3, "unit": "ms"}.
            label = ".".join([*path, name] if name else path)
            yield f"{label}: {value['value']} {value.get('unit') or ''}"
        for key, each in value.items():
            yield from _leaves(each, (*path, name, key) if name and path else (*path, key))
    elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
        for each in value:
            yield from _leaves(each, path)
    else:
        yield f"{'.'.join(path)}: {value}"


@dataclass(frozen=True)
class Column:
    heading: str
    rows: list[tuple[str, str]]
    """The first cell of each row, and its cell in this column."""


def columns_headed(heading: re.Pattern[str], output: str) -> Iterator[Column]:
    """The columns of numbers whose heading ends in a match, in tables of any common style."""
    lines = output.split("\n")
    for index, line in enumerate(lines):
        if len(line) < 1000 and heading.search(line):
            for separator in _SEPARATORS:
                if columns := _columns(lines, index, separator):
                    for title, rows in columns:
                        found = list(heading.finditer(title))
                        if found and not title[found[-1].end() :].strip(": "):
                            yield Column(title, rows)
                    break


def _columns(
    lines: list[str], index: int, separator: re.Pattern[str]
) -> list[tuple[str, list[tuple[str, str]]]]:
    headings = _cells(lines[index], separator)
    if any(read_quantity(each) for each in headings) or (
        not headings[1:] and separator is not _SEPARATORS[-1]
    ):
        return []
    rows: list[list[str]] = []
    for below in range(index + 1, len(lines)):
        if lines[below].strip() and _RULE.fullmatch(lines[below]):
            continue
        cells = _cells(lines[below], separator)
        # pandas gives the column of row labels no heading.
        has_label = len(cells) == len(headings) + 1 and headings[1:]
        if len(cells) != len(headings) and not has_label:
            break
        numbers = sum(bool(read_quantity(cell)) for cell in cells)
        is_prose = separator is _SEPARATORS[-1] and numbers * 2 < len(cells)
        if is_prose or not (numbers or (rows and cells[1:] and separator is _BAR)):
            break
        rows.append(cells)
    count = len(headings)
    return [
        (title, [(cells[0], cells[place - count]) for cells in rows])
        for place, title in enumerate(headings)
        if rows
    ]


def _cells(line: str, separator: re.Pattern[str]) -> list[str]:
    cells: list[str] = []
    for cell in (each.strip(' "') for each in separator.split(line.strip(" |│┃║"))):
        is_unit = cell.startswith(("(", "[")) or (
            cells and read_unit(cell) and read_quantity(f"{cells[-1]} {cell}")
        )
        if cells and is_unit and separator is _SEPARATORS[-1]:
            cells[-1] += f" {cell}"
        else:
            cells.append(cell)
    return cells
