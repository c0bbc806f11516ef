"""Reads runs from a JSON list, such as hyperfine's or Optuna's, as a table."""

import json
from collections.abc import Iterator
from pathlib import Path

from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.text import clip
from hypotree.project.files import read_text
from hypotree.project.tables import MOST_ROWS, Cell, Table
from hypotree.views.bounds import Json


def read_json_runs(path: Path) -> Table:
    """A run's place in the list stands for its line."""
    text = read_text(path)
    with refusals_at(clip(str(path))):
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise Refusal(f"It is not whole JSON: {error}.") from None
        runs = document.get("results") if isinstance(document, dict) else document
        if not (isinstance(runs, list) and runs and all(isinstance(r, dict) and r for r in runs)):
            raise Refusal("It holds no list of runs.")
        if len(runs) > MOST_ROWS:
            raise Refusal(f"It has more than {MOST_ROWS:,} runs. Split it into smaller files.")
    rows = [dict(_cells(run)) for run in runs]
    headings = dict.fromkeys(heading for row in rows for heading in row)
    columns = {h: [Cell(n, row.get(h, "")) for n, row in enumerate(rows, 1)] for h in headings}
    return Table(path, ",", columns, [])


def _cells(run: Json) -> Iterator[tuple[str, str]]:
    for key, value in run.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{name}", _text(each)) for name, each in value.items())
        elif key == "values":
            each = enumerate(value if isinstance(value, list) else [])
            yield from ((f"values_{number}", _text(one)) for number, one in each)
        elif key == "exit_codes" and isinstance(value, list):
            yield "status", "finished" if all(code == 0 for code in value) else "failed"
        else:
            yield key, _text(value)


def _text(value: object) -> str:
    return "" if value is None else str(value).strip()
