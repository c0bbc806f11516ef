"""Turns a table beside the rules into facts: `boils.csv` gives `boils(Solvent, Celsius)`.

The result is what the log holds. Its first line declares the predicate, and each fact stands on
the line of its row, so that a proof can cite it.
"""

import re
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from hypotree.asp.terms import integer_in, quote
from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.text import clip, one_line
from hypotree.project.tables import Cell, NumberReader, Table, has_decimal_commas, parse_table


def predicate_of(path: Path) -> str:
    """`Boiling points.csv` gives `boiling_points`."""
    return re.sub(r"\W+", "_", path.stem.lower(), flags=re.ASCII).strip("_")


@lru_cache(maxsize=8)
def table_as_facts(path: Path, content: str | bytes, max_bytes: int) -> str:
    table, name = parse_table(path, content, is_for_rules=True), predicate_of(path)
    parameters = [f"Column{number}" for number, _ in enumerate(table.columns, 1)]
    headings = (re.sub(r"[{}]", "", one_line(heading, 60)) for heading in table.columns)
    wording = ", ".join(f"{h} {{{p}}}" for h, p in zip(headings, parameters, strict=True))
    meaning = f"{name}({', '.join(parameters)}): the table {name} lists {wording}"
    lines = [f"#defined {name}/{len(parameters)}. %= {meaning}"]
    size = len(lines[0])
    with refusals_at(clip(str(path))):
        terms = [_terms(table, cells) for cells in table.columns.values()]
        for cell, *row in zip(next(iter(table.columns.values())), *terms, strict=True):
            lines += [""] * (cell.line - len(lines) - 1)
            lines.append(f"{name}({','.join(row)}).")
            if (size := size + len(lines[-1]) + 1) + cell.line > max_bytes:
                raise Refusal(f"At line {cell.line}, its facts pass {max_bytes:,} bytes. Trim it.")
    return "\n".join(lines)


def _terms(table: Table, cells: list[Cell]) -> list[str]:
    """A decimal keeps its digits as typed, so that the version 3.10 does not become 3.1."""
    reader = NumberReader(table, cells)
    # Between commas, a quoted `0,1` may as well be a list, unless it is how numbers are written.
    trusts_commas = (
        table.delimiter != ","
        or has_decimal_commas(cells)
        or all(reader.plain(cell) for cell in cells if cell.text)
    )
    texts = (
        (reader.plain(c) if trusts_commas or "," not in c.text else None) or c.text for c in cells
    )
    return [quote(normalize("NFC", t)) if (n := integer_in(t)) is None else str(n) for t in texts]
