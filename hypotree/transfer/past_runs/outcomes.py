"""Reads each row's result from the result column, and from any status beside it."""

import re
from collections.abc import Collection, Mapping, Sequence

from hypotree.model.text import clip, quoted
from hypotree.model.units import Quantity
from hypotree.project.tables import Cell, Table
from hypotree.transfer.past_runs.cells import Quantities, check_no_error, has_no_number, in_one_unit
from hypotree.transfer.past_runs.columns import Columns, Role
from hypotree.transfer.past_runs.headings import SUCCESS_NAMES, loose
from hypotree.transfer.past_runs.known import Known
from hypotree.transfer.past_runs.problems import Problems
from hypotree.transfer.past_runs.statuses import BROKEN, FAILED, FINISHED, NOT_YET, status_word
from hypotree.views.bounds import Json


def _infra(word: str) -> Json:
    return {"evidence_kind": "infra", "error_type": word}


_PASS: Json = {"success": 1}
_FAIL: Json = {"success": 0}
_WORDS: dict[str, Json] = {
    **dict.fromkeys(("pass", "passed", "ok", "success", "succeeded", "good"), _PASS),
    **dict.fromkeys(FAILED, _FAIL),
    **{word: _infra(word) for word in ("infra", "timeout", "skipped", "cancelled")},
}
_YES_OR_NO = {"true": _PASS, "yes": _PASS, "false": _FAIL, "no": _FAIL}
# In a column with such a name, `yes` is no pass.
_BAD_NEWS = re.compile("fail|error|crash|broke", re.IGNORECASE)
_DIVERGED = re.compile(r"[-+]?(?:nan|inf|infinity)", re.IGNORECASE)


class Outcomes:
    """Reads results as record_evidence takes them. A row that has not been run has None."""

    def __init__(
        self,
        table: Table,
        columns: Columns,
        known: Known,
        words: tuple[Sequence[str], Sequence[str]],
        problems: Problems,
    ) -> None:
        """`words` are those that the user said to pass, and to fail."""
        self._table, self._columns, self._known, self._problems = table, columns, known, problems
        self._passing, self._failing = map(_folded, words)
        if both := self._passing & self._failing:
            problems.add(f"{quoted(both)} cannot both pass and fail.")
        self.quantities: dict[Cell, Quantity] = {}
        """The values, as they are written."""
        self.unit: str | None = None
        """The unit that they were converted to."""

    def read(self, column: str, rows: Collection[int]) -> dict[int, Json | None]:
        cells = {row: self._table.columns[column][row] for row in rows}
        stopped = self._stopped(cells) if column == self._columns.result else {}
        stated = self._passing | self._failing
        for row, cell in cells.items():
            if row in stopped or cell.text.casefold() in stated:
                continue
            if _DIVERGED.fullmatch(cell.text):
                stopped[row] = _infra(cell.text.casefold())
            elif has_no_number(cell) or status_word(cell.text) in NOT_YET:
                stopped[row] = None
        found = self._results(column, [cell for row, cell in cells.items() if row not in stopped])
        # What could not be read counts as run, so that the rest of its row is checked too.
        return {row: stopped.get(row, found.get(cell, {})) for row, cell in cells.items()}

    def _stopped(self, cells: Mapping[int, Cell]) -> dict[int, Json | None]:
        """The rows whose status says that their number is a placeholder."""
        stopped: dict[int, Json | None] = {}
        if not (column := self._columns.status or self._columns.first(Role.VERDICT)):
            return stopped
        is_log = self._columns.is_change_log
        results = {cell.text.casefold() for cell in cells.values()}
        failures = FAILED | self._failing | {"false", "no"}
        for row, cell in cells.items():
            status = self._table.columns[column][row]
            word, text = self._columns.status_in(column, row), status.text.casefold()
            # If both columns have a code such as 1, --pass-if and --fail-if mean the result's.
            text = "" if text != word and text in results else text
            if text in self._passing or (text not in self._failing and word in FINISHED | {""}):
                continue
            if text in self._failing or word in BROKEN:
                # As with `try`, a change that crashes is rejected.
                is_failure = is_log or text in self._failing or cell.text.casefold() in failures
                is_zero = cell.text == "0" and loose(self._columns.result or "") in SUCCESS_NAMES
                stopped[row] = _FAIL if is_failure or (is_zero and word in FAILED) else _infra(word)
            elif word in NOT_YET:
                stopped[row] = None
            else:
                stopped[row] = {}
                self._problems.add(
                    f"Line {status.line}: {clip(status.text, 60)!r} in {column!r} is not a "
                    "known status. Write `invalid` if the run does not count. Otherwise correct "
                    "it, or name it with --pass-if or --fail-if. If the column is a question, say "
                    "so with --question.",
                    column,
                )
        return stopped

    def _results(self, column: str, cells: Sequence[Cell]) -> dict[Cell, Json]:
        passing, failing = self._passing, self._failing
        # Words that were given for the status say nothing of this column.
        if status := self._columns.status:
            statuses = {cell.text.casefold() for cell in self._table.columns[status]}
            own = {cell.text.casefold() for cell in cells}
            passing, failing = passing - (statuses - own), failing - (statuses - own)
        words = _vocabulary(column, passing, failing)
        rest = [cell for cell in cells if cell.text.casefold() not in words]
        reader, numbers, faulty = Quantities(self._table, rest), {}, set(rest)
        for cell in rest:
            with self._problems.noting(column):
                check_no_error(cell, column)
                if quantity := reader.of(cell):
                    numbers[cell] = quantity
                faulty.remove(cell)
        others = {cell.text.casefold() for cell in rest}
        if bool(passing) != bool(failing) and (len(rest) < len(cells) or (passing and numbers)):
            # A second unknown word may be a typing error. Many numbers may fail, as exit codes do.
            is_one_word = len(others) == 1 and {q.number for q in numbers.values()} <= {0, 1}
            if is_one_word or (passing and len(numbers) == len(rest)):
                words |= dict.fromkeys(others, _FAIL if passing else _PASS)
                rest, numbers = [], {}
        for cell in rest:
            if cell in numbers or cell in faulty:
                continue
            if status_word(cell.text) in BROKEN and (numbers or self._is_metric(column)):
                words[cell.text.casefold()] = _infra(status_word(cell.text))
            else:
                self._problems.add(
                    f"Line {cell.line}: {clip(cell.text, 60)!r} in {column!r} is no number, and is "
                    "not known to pass or to fail. Correct it, or use --pass-if or --fail-if.",
                    column,
                )
        said = {cell: words[text] for cell in cells if (text := cell.text.casefold()) in words}
        return said | self._numbers(column, numbers)

    def _numbers(self, column: str, found: dict[Cell, Quantity]) -> dict[Cell, Json]:
        if found and self._holds_scores(column, found.values()):
            return {cell: {"success": quantity.number} for cell, quantity in found.items()}
        metric = self._columns.metric
        wanted = self._known.unit_of(metric) if metric else None
        numbers, unit = in_one_unit(
            column, found, self._columns.unit(column), wanted, self._problems
        )
        if found:
            self.quantities, self.unit = found, unit
        return {cell: {"value": number} for cell, number in numbers.items()}

    def _is_metric(self, column: str) -> bool:
        columns, name = self._columns, loose(column)
        if name in map(loose, self._known.metrics) or column in columns.directions:
            return True
        is_named = columns.metric in self._known.metrics and not columns.metric_is_assumed
        is_measured = columns.is_export or is_named or columns.is_change_log
        return is_measured and name not in (*SUCCESS_NAMES, *["value"] * (not columns.is_export))

    def _holds_scores(self, column: str, found: Collection[Quantity]) -> bool:
        """Whether the numbers are successes rather than raw values, such as a loss of 0.3."""
        name, numbers = loose(column), {quantity.number for quantity in found}
        if column != self._columns.result:
            return True
        if self._is_metric(column) or any(quantity.unit for quantity in found):
            return False
        if numbers <= {0, 1}:
            if name not in SUCCESS_NAMES:
                self._problems.add(
                    f"{column!r} holds 0 and 1. Say which of them passes, with --pass-if."
                )
            return True
        is_score = name in SUCCESS_NAMES and not (self._known.metrics or self._columns.is_export)
        return (name == "success" or is_score) and all(0 <= number <= 1 for number in numbers)


def _vocabulary(column: str, passing: set[str], failing: set[str]) -> dict[str, Json]:
    stated = dict.fromkeys(passing, _PASS) | dict.fromkeys(failing, _FAIL)
    is_reversed = any(_YES_OR_NO.get(word, meaning) != meaning for word, meaning in stated.items())
    return _WORDS | ({} if is_reversed or _BAD_NEWS.search(column) else _YES_OR_NO) | stated


def _folded(words: Sequence[str]) -> set[str]:
    return {word.strip().casefold() for each in words for word in each.split(",")}
