"""Reads a CSV file or a workbook as named columns and numbers, however it was saved. Writes CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.text import clip, one_line
from hypotree.project.files import MAX_FILE_BYTES, beginning_of, read_bytes, read_text

# Of two that fit equally well, the first is less likely to be part of a cell.
_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.MULTILINE)
# A spreadsheet runs a cell that starts like this, unless it is a plain number.
_FORMULA = re.compile(r"(?![-+]?\d*\.?\d+(?:[eE][-+]?\d+)?$)'*\s*[-=+@\uff1d\uff0b\uff0d\uff20]")
_SUMMARY = re.compile(
    r"((?i:(grand |sub)?totals?)|Sum|Average|Mean|SUM|AVERAGE|MEAN"
    r"|Summe|Gesamt|Mittelwert|Somme|Moyenne|Suma|Promedio):?$"
)
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

MOST_ROWS = 10_000

_GAPS = " '’\xa0\u202f"


class Cell(NamedTuple):
    line: int
    text: str


@dataclass(frozen=True)
class Table:
    """A file by column. `skipped_lines` are a title above the header, or totals below."""

    path: Path
    delimiter: str
    columns: dict[str, list[Cell]]
    skipped_lines: list[int]
    sheet: str | None = None
    """Its name in a workbook."""


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_table(path: Path, sheet: str | None = None) -> Table:
    """Read a CSV file, or a workbook's only filled sheet or the one that is named."""
    content = read_content(path)
    if sheet is not None and isinstance(content, str):
        raise Refusal(f"{path} is not a workbook, so it has no sheet {clip(sheet)!r}.")
    return parse_table(path, content, sheet)


def read_content(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str | bytes:
    """A workbook's bytes, or any other file's text, whatever the file is called."""
    start = beginning_of(path, 4)
    if start == _OLD_OFFICE:
        raise Refusal(f"{path} is an .xls file, or has a password. Save it as plain .xlsx or CSV.")
    return read_bytes(path, max_bytes) if start == _ZIP else read_text(path, max_bytes)


def parse_table(
    path: Path, content: str | bytes, sheet: str | None = None, *, is_for_rules: bool = False
) -> Table:
    """A table for rules may have one column, or no rows yet."""
    with refusals_at(clip(str(path))):
        if isinstance(content, bytes):
            from hypotree.project.workbooks import read_sheet  # openpyxl is slow to import

            advice = "Keep only one." if is_for_rules else "Choose one with --sheet."
            sheet, grid = read_sheet(content, sheet, advice)
            delimiter, rows = ",", [_row(line, cells) for line, cells in grid.items()]
        else:
            delimiter, rows = _delimited(content)
        is_list = is_for_rules and rows and all(row.filled == 1 for row in rows)
        start = 0 if is_list else _header_position(rows)
        header = rows[start]
        # Files that were joined end to end repeat their header.
        body = [row for row in rows[start + 1 :] if row.cells != header.cells]
        body, summaries = _without_summaries(body)
        if not (body or is_for_rules):
            raise Refusal("It has a header, but no runs.")
        if is_for_rules:
            _refuse_shifted_facts(header, body)
        if len(body) > MOST_ROWS:
            raise Refusal(
                f"From line {body[MOST_ROWS].line} on, it has more than {MOST_ROWS:,} rows. "
                "Split it into smaller files."
            )
        skipped_lines = [row.line for row in (*rows[:start], *summaries)]
        return Table(path, delimiter, _columns(header, body), skipped_lines, sheet)


def as_csv(rows: Iterable[Iterable[str]]) -> str:
    """Write rows so that a spreadsheet runs no cell. Reading takes the added apostrophes off."""
    output = io.StringIO()
    lines = ([f"'{c}" if _FORMULA.match(c) else c for c in map(one_line, row)] for row in rows)
    csv.writer(output, lineterminator="\n").writerows(lines)
    return output.getvalue().removesuffix("\n")


def _row(line: int, cells: Iterable[str]) -> _Row:
    texts = (cell.strip().strip("\ufeff\u200b") for cell in cells)
    return _Row(line, [t.removeprefix("'") if _FORMULA.match(t) else t for t in texts])


def _delimited(text: str) -> tuple[str, list[_Row]]:
    if hint := _EXCEL_HINT.match(text):
        return hint[1], _rows(text[hint.end() :], hint[1])
    delimiter = max(_DELIMITERS, key=lambda each: _rows_of_equal_width(text, each))
    return delimiter, _rows(text, delimiter)


def _without_summaries(body: list[_Row]) -> tuple[list[_Row], list[_Row]]:
    """Split off last rows such as `Total,,,210`. Their gaps tell them from an answer `Mean`."""

    def is_summary(row: _Row) -> bool:
        filled = [position for position, cell in enumerate(row.cells) if cell]
        if not (filled and _SUMMARY.match(row.cells[filled[0]])):
            return False
        return any(cell and not row.cells[i] for i, cell in enumerate(body[0].cells[: filled[-1]]))

    end = len(body) - len(list(takewhile(is_summary, reversed(body))))
    return body[:end], body[end:]


def _refuse_shifted_facts(header: _Row, body: list[_Row]) -> None:
    """Rules read cells by position, so a lost row or cell would go unnoticed."""
    if number := next(filter(number_readings, header.cells), None):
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
            row = _row(line, cells)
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

    def __init__(self, table: Table, cells: Collection[Cell]) -> None:
        everywhere = (cell for column in table.columns.values() for cell in column)
        self._marks = _marks_shown(cells) or _marks_shown(everywhere)
        # Where semicolons separate, `1.540` beside `990` or `4,2` may well be in the thousands.
        self._may_group_with_points = (
            table.delimiter == ";"
            and not _marks_shown(cells)
            and ("," in self._marks or any(re.fullmatch(r"[1-9]\d\d", cell.text) for cell in cells))
        )
        if table.sheet:  # Its true numbers have a point, whatever those typed as text have.
            self._marks = set(_SPELLINGS)
        self._delimiter = table.delimiter

    def plain(self, cell: Cell) -> str | None:
        """The cell's number as Python would spell it, or None if it holds none."""
        readings = number_readings(cell.text)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), None)
        if self._marks == {","}:
            return readings[","]
        if "." in cell.text and not self._may_group_with_points:
            return readings["."]
        if "," in cell.text and self._marks == {"."}:
            return readings["."]
        if "," in cell.text and self._delimiter == ";" and not self._marks:
            return readings[","]
        raise Refusal(
            f"Line {cell.line}: {cell.text!r} may be {readings[',']} or {readings['.']}. "
            "Write the one that you mean."
        )


def has_decimal_commas(cells: Iterable[Cell]) -> bool:
    return _marks_shown(cells) == {","}


def number_readings(text: str) -> dict[str, str]:
    """The numbers that the text may mean, by the decimal mark that each reading assumes."""
    return {
        mark: re.sub(rf"[^-+\deE{mark}]", "", text.replace("−", "-")).replace(mark, ".")
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }


def _marks_shown(cells: Iterable[Cell]) -> set[str]:
    readings = map(number_readings, {cell.text for cell in cells})
    return {mark for each in readings if len(each) == 1 for mark in each}
