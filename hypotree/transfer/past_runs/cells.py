"""Reads the numbers in a column, with any units, and tells other kinds of cell from them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.text import clip
from hypotree.model.units import Quantity, convert, read_quantity
from hypotree.project.tables import Cell, NumberReader, Table
from hypotree.transfer.past_runs.problems import Problems

_NO_NUMBER = frozenset({"", "-", "–", "—", "?", "n/a", "n.a.", "na", "nan", "none", "null"})
_ERROR = re.compile(r"#(?:[A-ZÄÖÜ/0_¡¿]+[!?]|N/[AVD]|NV|#+)|Err:\d{3}")
_LEADING_NUMBER = re.compile(r"[-+−]?[\d.,]*\d(?:[eE][-+]?\d+)?")


def has_no_number(cell: Cell) -> bool:
    """Whether it is blank, or holds what people and programs write for a blank."""
    return cell.text.casefold() in _NO_NUMBER


def check_no_error(cell: Cell, column: str) -> None:
    if _ERROR.fullmatch(cell.text):
        raise Refusal(
            f"Line {cell.line}: {column!r} holds the spreadsheet error {cell.text!r}. Correct it."
        )


class Quantities:
    """Reads cells such as `0,5`, `640 us`, `85%` and `1:07`."""

    def __init__(self, table: Table, cells: Sequence[Cell]) -> None:
        numbers = (Cell(c.line, n[0]) for c in cells if (n := _LEADING_NUMBER.match(c.text)))
        self._numbers = NumberReader(table, [*cells, *numbers])

    def of(self, cell: Cell) -> Quantity | None:
        if plain := self._numbers.plain(cell):
            return Quantity(float(plain))
        if not (number := _LEADING_NUMBER.match(cell.text)):
            return None
        plain = self._numbers.plain(Cell(cell.line, number[0]))
        return read_quantity(plain + cell.text[number.end() :]) if plain else None


def numbers_in(table: Table, column: str) -> list[Quantity]:
    """A column's numbers, if it holds nothing else."""
    cells = [cell for cell in table.columns[column] if not has_no_number(cell)]
    reader = Quantities(table, cells)
    with suppress(Refusal):
        found = [number for cell in cells if (number := reader.of(cell))]
        return found if len(found) == len(cells) else []
    return []


def read_quantities(
    table: Table, column: str, cells: Iterable[Cell], problems: Problems
) -> dict[Cell, Quantity]:
    """The numbers in cells that must hold one or be blank."""
    reader, found = Quantities(table, table.columns[column]), {}
    for cell in cells:
        with problems.noting(column):
            check_no_error(cell, column)
            if quantity := reader.of(cell):
                found[cell] = quantity
            elif not has_no_number(cell):
                raise Refusal(f"Line {cell.line}: {column!r} is {clip(cell.text)!r}, not a number.")
    return found


def in_one_unit(
    column: str,
    found: Mapping[Cell, Quantity],
    written: str | None,
    wanted: str | None,
    problems: Problems,
) -> tuple[dict[Cell, float], str | None]:
    """Convert to the `wanted` unit, or else to the heading's `written` one, or else to the first.

    Returns the numbers, and the unit that they are in.
    """
    first = next((cell for cell, quantity in found.items() if quantity.unit), None)
    unit = wanted or written or (found[first].unit if first else None)
    numbers = {}
    for cell, quantity in found.items():
        with problems.noting(column), refusals_at(f"Line {cell.line}, {column!r}"):
            if first and not (quantity.unit or written or wanted):
                raise Refusal(
                    f"{cell.text!r} has no unit, but {first.text!r} on line {first.line} has. "
                    "Write one in every cell, or in the heading."
                )
            if (written or wanted) == "h" and re.fullmatch(r"\d+:\d\d", cell.text):
                raise Refusal(
                    f"{cell.text!r} may be hours and minutes, or minutes and seconds. "
                    f"Write {cell.text}:00, or a number of hours."
                )
            if written and not quantity.unit:
                as_written = Quantity(convert(quantity, written), written)
                numbers[cell] = convert(as_written, unit or written)
            else:
                numbers[cell] = convert(quantity, unit) if unit else quantity.number
    return numbers, unit
