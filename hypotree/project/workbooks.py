"""Reads and writes the cells of an .xlsx workbook as text."""

import io
import re
import warnings
from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, time, timedelta
from decimal import Decimal
from itertools import islice, pairwise
from typing import Any, TypeAlias
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.text import clip, one_line, quoted

MOST_UNPACKED_BYTES = 64 * 1024 * 1024
_MOST_CELLS = 4_000_000
_LAST_ROW = 1_048_576
_SAVE_AS = "Save it as .xlsx or CSV."
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_NEVER_CALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_LITERALS = re.compile(r'"[^"]*"|[\\_*].')

Grid: TypeAlias = dict[int, list[str]]
"""The rows that hold anything, by their number. All are equally long."""


def read_sheet(content: bytes, name: str | None, advice: str) -> tuple[str, Grid]:
    """The named sheet, or the only one that is filled. `advice` says how to choose of several."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and charts, which we skip.
            return _read_sheet(content, name, advice)
    except Refusal:
        raise
    except Exception as error:  # Damage may surface anywhere in zipfile, XML or openpyxl.
        cause = clip(str(error) or type(error).__name__, 80)
        raise Refusal(f"It is damaged, or is no .xlsx workbook ({cause}). {_SAVE_AS}") from error


def _read_sheet(content: bytes, name: str | None, advice: str) -> tuple[str, Grid]:
    archive = ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise Refusal(f"It unpacks to over {MOST_UNPACKED_BYTES:,} bytes. Save the table alone.")
    if "content.xml" in archive.namelist():
        raise Refusal(f"It is an OpenDocument file, such as .ods. {_SAVE_AS}")
    if "xl/workbook.xml" not in archive.namelist():
        raise Refusal(f"It is an archive, but no .xlsx workbook. {_SAVE_AS}")
    values, formulas = (
        load_workbook(io.BytesIO(content), read_only=True, data_only=saved, keep_links=False)
        for saved in (True, False)
    )
    name = _choose({sheet.title: sheet for sheet in formulas.worksheets}, name, advice)
    # Programs that cannot calculate save nothing or 0, and ask the next reader to calculate.
    stand_ins = (None, 0) if _NEVER_CALCULATED.search(archive.read("xl/workbook.xml")) else (None,)
    unsaved = []
    texts: dict[tuple[int, int], str] = {}
    for saved, written in zip(_cells(values[name]), _cells(formulas[name]), strict=True):
        if written.data_type == "f" and saved.data_type == "n" and saved.value in stand_ins:
            unsaved.append(written.coordinate)
        elif saved.value is not None and (text := _text(saved.value, saved.number_format)).strip():
            texts[saved.row, saved.column] = text
    if unsaved:
        raise Refusal(
            f"No value is saved for the formula in {quoted(unsaved)}. Open the file in a "
            "spreadsheet program, let it calculate, and save it."
        )
    # Only a fully loaded sheet lists its merged cells, and loading makes an object of each.
    source = values[name]._get_source().read()  # type: ignore[attr-defined]
    return name, _grid(texts, [CellRange(found.decode()) for found in _MERGED.findall(source)])


def _choose(sheets: dict[str, Any], name: str | None, advice: str) -> str:
    if name is not None:
        if name not in sheets:
            hint = did_you_mean(name, sheets) or f" It has {quoted(list(sheets), 20)}."
            raise Refusal(f"It has no sheet {clip(name)!r}.{hint}")
        return name
    filled = [t for t, sheet in sheets.items() if any(c.value is not None for c in _cells(sheet))]
    if len(filled) > 1:
        raise Refusal(f"It has several filled sheets: {quoted(filled, 20)}. {advice}")
    return next(iter(filled or sheets))


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
    count = 0
    for row in islice(sheet.iter_rows(), _LAST_ROW):
        _check_size(count := count + len(row))
        yield from row


def _check_size(cells: int) -> None:
    if cells > _MOST_CELLS:
        raise Refusal(f"A sheet spans over {_MOST_CELLS:,} cells. Save the table alone.")


def _grid(texts: dict[tuple[int, int], str], merged: Sequence[CellRange]) -> Grid:
    """A cell that is merged downwards holds for each filled row beside it."""
    lines, width = sorted({line for line, _ in texts}), max((c for _, c in texts), default=0)
    _check_size(len(lines) * width)
    grid = {line: [texts.get((line, c), "") for c in range(1, width + 1)] for line in lines}
    for span in merged:
        if text := texts.get((span.min_row, span.min_col)):
            for line in lines[bisect(lines, span.min_row) : bisect(lines, span.max_row)]:
                grid[line][span.min_col - 1] = text
    # A heading that spans several columns is a title, if each of them has its own name below.
    for line, below in pairwise(lines):
        wide = [s for s in merged if s.min_row == line and s.max_col > s.min_col]
        names = [name for s in wide for name in grid[below][s.min_col - 1 : s.max_col]]
        if sum(map(bool, grid[line])) > 1:
            if not (names and all(any(map(str.isalpha, name)) for name in names)):
                break
            grid[line] = [" ".join(filter(None, grid[line])), *[""] * (width - 1)]
    return grid


def _text(value: object, number_format: str | None) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number_text(value, _LITERALS.sub("", number_format or ""))
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case timedelta():
            minutes, seconds = divmod(value.total_seconds(), 60)
            return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(value)


def _number_text(number: float, number_format: str) -> str:
    """The 15 digits that a spreadsheet keeps. A format may add zeros, but never rounds."""
    text = str(number) if isinstance(number, int) else f"{number:.15g}"
    if "%" in number_format:
        return f"{Decimal(text).scaleb(2):f}%"
    if zeros := re.fullmatch(r"0+(?:\.(0+))?", number_format):
        padded = f"{Decimal(text):0{len(number_format)}.{len(zeros[1] or '')}f}"
        return padded if Decimal(padded) == Decimal(text) else text
    return text


def workbook_of(rows: Sequence[Sequence[str]], text_columns: Collection[str]) -> bytes:
    """A workbook whose first row is a header. Its text stays text, also when it is typed over."""
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Runs", "A2"
    for column, texts in enumerate(zip(*rows, strict=True), 1):
        width = min(max(10, *map(len, texts)) + 2, 60)
        sheet.column_dimensions[get_column_letter(column)].width = width
        for line, text in enumerate(texts, 1):
            cell = sheet.cell(line, column, one_line(text) or None)
            if text:
                cell.data_type = "s"
            if texts[0] in text_columns:
                cell.number_format = "@"
        sheet.cell(1, column).font = Font(bold=True)
    book.save(output := io.BytesIO())
    return output.getvalue()
