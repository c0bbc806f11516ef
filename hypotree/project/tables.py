"""Reads a CSV file as named columns and numbers, however a spreadsheet saved it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.text import clip
from hypotree.project.files import read_text

# Of two that fit equally well, the first is less likely to be part of a cell.
_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.MULTILINE)

MOST_ROWS = 10_000

_GAPS = " '’\xa0\u202f"


class Cell(NamedTuple):
    line: int
    text: str


@dataclass(frozen=True)
class Table:
    """A CSV file by column. `skipped_lines` are those above the header, such as a title."""

    path: Path
    delimiter: str
    columns: dict[str, list[Cell]]
    skipped_lines: list[int]


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_table(path: Path) -> Table:
    return parse_table(path, read_text(path))


def parse_table(path: Path, text: str, *, is_for_rules: bool = False) -> Table:
    """A table for rules may have one column, or no rows yet."""
    with refusals_at(clip(str(path))):
        if hint := _EXCEL_HINT.match(text):
            delimiter, text = hint[1], text[hint.end() :]
        else:
            delimiter = max(_DELIMITERS, key=lambda each: _rows_of_equal_width(text, each))
        rows = _rows(text, delimiter)
        is_list = is_for_rules and rows and all(row.filled == 1 for row in rows)
        start = 0 if is_list else _header_position(rows)
        header = rows[start]
        # Files that were joined end to end repeat their header.
        body = [row for row in rows[start + 1 :] if row.cells != header.cells]
        if not (body or is_for_rules):
            raise Refusal("It has a header, but no runs.")
        if is_for_rules:
            _refuse_shifted_facts(header, body)
        if len(body) > MOST_ROWS:
            raise Refusal(
                f"From line {body[MOST_ROWS].line} on, it has more than {MOST_ROWS:,} rows. "
                "Split it into smaller files."
            )
        return Table(path, delimiter, _columns(header, body), [row.line for row in rows[:start]])


def _refuse_shifted_facts(header: _Row, body: list[_Row]) -> None:
    """Rules read cells by position, so a lost row or cell would go unnoticed."""
    if number := next(filter(_readings, header.cells), None):
        raise Refusal(
            f"Line {header.line} must be a header, but holds the number {clip(number)}. "
            "Name the columns in a line above the first row."
        )
    if short := next((row for row in body if len(row.cells) < header.filled), None):
        raise Refusal(
            f"Line {short.line} has {len(short.cells)} of the header's {header.filled} cells. "
            "Write a separator for each empty one, and close any quote."
        )


def _rows(text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            row = _Row(line, [cell.strip().strip("\ufeff\u200b") for cell in cells])
            if row.filled and not row.cells[0].startswith("```"):
                rows.append(row)
            line = reader.line_num + 1
    except csv.Error as error:
        raise Refusal(f"Line {line} cannot be read: {error}. Check its quotes.") from None
    return rows


def _rows_of_equal_width(text: str, delimiter: str) -> int:
    """How many rows the delimiter splits into the same number of cells."""
    with suppress(Refusal):
        widths = Counter(len(row.cells) for row in _rows(text, delimiter))
        return max((count for width, count in widths.items() if width > 1), default=0)
    return 0


def _header_position(rows: list[_Row]) -> int:
    """Find the header. A title or remark above it fills at most half as many cells as a row."""
    usual = Counter(row.filled for row in rows[len(rows) // 2 :]).most_common(1)
    for position, row in enumerate(rows):
        is_remark = row.cells[0].startswith("#") and row.filled != usual[0][0]
        if row.filled > max(1, usual[0][0] // 2) and not is_remark:
            return position
    raise Refusal(
        "It holds no table. Give it a header, and then one row a line, with commas between cells."
    )


def _columns(header: _Row, body: list[_Row]) -> dict[str, list[Cell]]:
    width = len(header.cells)
    needed = max(position for position, name in enumerate(header.cells, 1) if name)
    for row in body:
        if any(row.cells[width:]):
            raise Refusal(
                f"Line {row.line} has {len(row.cells)} cells, but the header on line "
                f"{header.line} has {needed}. Quote any cell that holds the separator."
            )
        if any("\n" in cell for cell in row.cells[-1:]) and len(row.cells) < needed:
            raise Refusal(f"Line {row.line} opens a quote that is never closed.")
        row.cells.extend([""] * (width - len(row.cells)))
    columns: dict[str, list[Cell]] = {}
    for position, written in enumerate(header.cells):
        cells = [Cell(row.line, row.cells[position]) for row in body]
        if (name := " ".join(written.split())) in columns:
            raise Refusal(f"Line {header.line} names two columns {name!r}. Rename one.")
        if name:
            columns[name] = cells
        elif any(cell.text for cell in cells) and not (position == 0 and _counts_rows(cells)):
            raise Refusal(f"Column {position + 1} has no name on line {header.line}. Give it one.")
    return columns


def _counts_rows(cells: list[Cell]) -> bool:
    """Whether the cells are row numbers, which pandas and R write in a column with no name."""
    return all(cell.text.isdigit() for cell in cells) and len({c.text for c in cells}) == len(cells)


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}{_GAPS}]\d{{3}})+"
    digits = rf"(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+−]?(?:{digits})(?:[eE][-+]?\d+)?", re.ASCII)


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


class NumberReader:
    """Reads numbers with a decimal point or a decimal comma.

    `1,234` is read as the other numbers in its column are, or else as those in its table.
    """

    def __init__(self, table: Table, cells: Iterable[Cell]) -> None:
        everywhere = (cell for column in table.columns.values() for cell in column)
        self._marks = _marks_shown(cells) or _marks_shown(everywhere)
        self._delimiter = table.delimiter

    def plain(self, cell: Cell) -> str | None:
        """The cell's number as Python would spell it, or None if it holds none."""
        readings = _readings(cell.text)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), None)
        if len(self._marks) == 1:
            return readings[next(iter(self._marks))]
        if "." in cell.text:
            return readings["."]
        if self._delimiter == ";" and not self._marks:
            return readings[","]
        raise Refusal(
            f"Line {cell.line}: {cell.text!r} may be {readings[',']} or {readings['.']}. "
            "Write the one that you mean."
        )


def has_decimal_commas(cells: Iterable[Cell]) -> bool:
    return _marks_shown(cells) == {","}


def _readings(text: str) -> dict[str, str]:
    """The numbers that the text may mean, by the decimal mark that each reading assumes."""
    return {
        mark: re.sub(rf"[^-+\deE{mark}]", "", text.replace("−", "-")).replace(mark, ".")
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }


def _marks_shown(cells: Iterable[Cell]) -> set[str]:
    readings = map(_readings, {cell.text for cell in cells})
    return {mark for each in readings if len(each) == 1 for mark in each}
