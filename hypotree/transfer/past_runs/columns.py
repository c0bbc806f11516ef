"""Decides which columns are questions and which is the result, and reads the results."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.text import clip, quoted
from hypotree.project.tables import Cell, NumberReader, Table
from hypotree.views.bounds import Json

SUCCESS_NAMES = ("success", "result", "outcome", "verdict", "passed", "pass", "ok", "score")
_OTHER_RESULT_NAMES = ("value", "yield", "status")
_PLAIN_RESULT_NAMES = (*SUCCESS_NAMES, "value")
_DURATION_NAMES = ("durations", "duration")
_NOTES_NAMES = ("notes", "note", "comments", "comment", "remarks")
_LABEL_NAMES = ("", "id", "run", "runid", "entry", "row", "trial", "date", "timestamp", "unnamed0")
# With so many rows, a column in which no two agree is a label or a measurement.
_ROWS_TO_TELL = 20

_PASS: Json = {"success": 1}
_FAIL: Json = {"success": 0}
_WORDS: dict[str, Json] = {
    **dict.fromkeys(("pass", "passed", "ok", "success", "succeeded", "good"), _PASS),
    **dict.fromkeys(("fail", "failed", "ko", "failure", "bad"), _FAIL),
    **{
        word: {"evidence_kind": "infra", "error_type": word}
        for word in ("infra", "timeout", "skipped", "cancelled")
    },
}
_YES_OR_NO = {"true": _PASS, "yes": _PASS, "false": _FAIL, "no": _FAIL}
# In a column with such a name, `yes` is no pass.
_BAD_NEWS = re.compile("fail|error|crash|broke", re.IGNORECASE)


@dataclass(frozen=True)
class ColumnRoles:
    result: str
    questions: dict[str, str]
    """By column, the question as the workspace spells it."""
    duration: str | None
    notes: str | None
    ignored: list[str]
    metric: str | None
    """The metric that the result column's values measure. None leaves it to a later goal."""
    ranges: dict[str, str]
    """By column, the range that it gives a value."""
    amounts: dict[str, str]
    """By column, the constraint or further objective that it measures."""

    @property
    def metric_is_assumed(self) -> bool:
        """Whether the column is named for something else than its metric."""
        return not _match(self.result, (self.metric or "", *_PLAIN_RESULT_NAMES))


def assign_roles(
    table: Table,
    known_questions: Collection[str],
    metrics: Collection[str],
    result: str | None,
    ignore: Sequence[str],
    known_ranges: Collection[str] = (),
    known_amounts: Collection[str] = (),
) -> ColumnRoles:
    lists = ([each] if each in table.columns else each.split(",") for each in ignore)
    ignored = [_column(table, name.strip()) for names in lists for name in names]
    left = [name for name in table.columns if name not in ignored]
    asked = {name: q for name in left if (q := _match(name, [*known_ranges, *known_questions]))}
    result = _column(table, result) if result else _guess_result(left, asked, metrics)
    spare = [name for name in left if name != result and name not in asked]
    amounts = {name: found for name in spare if (found := _match(name, known_amounts))}
    duration, notes = (_first_of(spare, names) for names in (_DURATION_NAMES, _NOTES_NAMES))
    ignored += [
        name for name in spare if _loose_name(name) in _LABEL_NAMES or _match(name, metrics)
    ]
    ignored = [name for name in ignored if name not in amounts]
    others = {result, duration, notes, *ignored, *amounts}
    questions = {name: asked.get(name, name) for name in left if name not in others}
    if not questions:
        raise Refusal(f"No column is left to be a question, beside the result {result!r}.")
    if len(set(questions.values())) < len(questions):
        raise Refusal(f"Two of {quoted(asked)} name one question. Leave one out with --ignore.")
    for name in questions:
        cells = table.columns[name]
        is_unique = len({cell.text for cell in cells}) == len(cells) >= _ROWS_TO_TELL
        if is_unique and name not in asked and len(questions) > 1:
            raise Refusal(
                f"{name!r} is different in every row, like a label or a measurement. Leave it out "
                "with --ignore. If it is a question, first load a plan that has it."
            )
    ranges = {name: questions.pop(name) for name, q in list(questions.items()) if q in known_ranges}
    metric = _metric_of(result, metrics)
    return ColumnRoles(result, questions, duration, notes, ignored, metric, ranges, amounts)


def read_numbers(table: Table, names: Mapping[str, str], rows: int) -> list[dict[str, float]]:
    """Each row's numbers in some columns, under the names given. A blank cell is left out."""
    found: list[dict[str, float]] = [{} for _ in range(rows)]
    for column, name in names.items():
        reader = NumberReader(table, table.columns[column])
        for numbers, cell in zip(found, table.columns[column], strict=True):
            if plain := reader.plain(cell):
                numbers[name] = float(plain)
            elif cell.text:
                raise Refusal(f"Line {cell.line}: {column!r} is {clip(cell.text)!r}, not a number.")
    return found


def _metric_of(column: str, metrics: Collection[str]) -> str | None:
    """Choose the goals' metric of that name, or their only one, or else the column's own name."""
    if found := _match(column, metrics):
        return found
    if len(metrics) == 1:
        return next(iter(metrics))
    return None if _match(column, _PLAIN_RESULT_NAMES) else column


def _guess_result(columns: Sequence[str], asked: Collection[str], metrics: Collection[str]) -> str:
    free = [name for name in columns if name not in asked]
    for names in (metrics, (*SUCCESS_NAMES, *_OTHER_RESULT_NAMES)):
        found = [name for name in free if _match(name, names)]
        if len(found) == 1:
            return found[0]
        if found:
            raise Refusal(f"The result may be any of {quoted(found)}. Name it with --result.")
    raise Refusal(
        f"Name the column that holds the result, with --result: {quoted(free or columns, 30)}."
    )


def _loose_name(name: str) -> str:
    """A name without case or separators, the same for `Page size`, `page_size` and `page-size`."""
    return re.sub(r"[\s_:#()-]", "", name).casefold()


def _column(table: Table, name: str) -> str:
    if found := _match(name, table.columns):
        return found
    hint = did_you_mean(name, table.columns) or f" The columns are {quoted(table.columns, 30)}."
    raise Refusal(f"There is no column {name!r}.{hint}")


def _first_of(columns: Sequence[str], names: Collection[str]) -> str | None:
    return next((column for column in columns if _loose_name(column) in names), None)


def _match(name: str, known: Collection[str]) -> str | None:
    if name in known:
        return name
    found = [each for each in known if _loose_name(each) == _loose_name(name)]
    return found[0] if len(found) == 1 else None


def read_outcomes(
    table: Table,
    column: str,
    metrics: Collection[str],
    pass_if: Sequence[str],
    fail_if: Sequence[str],
) -> list[Json]:
    """For each row, its fields as record_evidence takes them."""
    cells = table.columns[column]
    if blank := next((cell for cell in cells if not cell.text), None):
        raise Refusal(f"Line {blank.line} has no {column!r}. Fill it in, or remove the row.")
    passing, failing = _folded(pass_if), _folded(fail_if)
    words = _vocabulary(column, passing, failing)
    rest = [cell for cell in cells if cell.text.casefold() not in words]
    numbers = _numbers(table, rest)
    others = {cell.text.casefold() for cell in rest}
    if bool(passing) != bool(failing) and (len(rest) < len(cells) or (passing and numbers)):
        # A second unknown word may be a typing error. Many numbers may fail, as exit codes do.
        is_one_word = len(others) == 1 and set(numbers.values()) <= {0, 1}
        if is_one_word or (passing and len(numbers) == len(rest)):
            words |= dict.fromkeys(others, _FAIL if passing else _PASS)
            rest, numbers = [], {}
    if unknown := next((cell for cell in rest if cell not in numbers), None):
        raise Refusal(
            f"Line {unknown.line}: {clip(unknown.text, 60)!r} in {column!r} is no number, and is "
            "not known to pass or to fail. Correct it, or use --pass-if or --fail-if."
        )
    field = "success" if numbers and _holds_scores(column, metrics, numbers.values()) else "value"
    return [words.get(cell.text.casefold()) or {field: numbers[cell]} for cell in cells]


def _vocabulary(column: str, passing: set[str], failing: set[str]) -> dict[str, Json]:
    if both := passing & failing:
        raise Refusal(f"{quoted(both)} cannot both pass and fail.")
    stated = dict.fromkeys(passing, _PASS) | dict.fromkeys(failing, _FAIL)
    is_reversed = any(_YES_OR_NO.get(word, meaning) != meaning for word, meaning in stated.items())
    return _WORDS | ({} if is_reversed or _BAD_NEWS.search(column) else _YES_OR_NO) | stated


def _numbers(table: Table, cells: Sequence[Cell]) -> dict[Cell, float]:
    """The cells that are numbers. A percent sign is taken as a unit, if every number has it."""
    bare = {cell: cell._replace(text=cell.text.removesuffix("%").rstrip()) for cell in cells}
    reader = NumberReader(table, bare.values())
    found = {cell: float(plain) for cell in cells if (plain := reader.plain(bare[cell]))}
    if len({cell.text.endswith("%") for cell in found}) > 1:
        odd = next(cell for cell in found if cell.text.endswith("%"))
        raise Refusal(f"Line {odd.line}: {odd.text!r} is a percentage, and other results are not.")
    return found


def _holds_scores(column: str, metrics: Collection[str], numbers: Collection[float]) -> bool:
    """Whether the numbers are successes rather than raw values, such as a loss of 0.3."""
    name = _loose_name(column)
    if name in map(_loose_name, metrics):
        return False
    if set(numbers) <= {0, 1}:
        if name in SUCCESS_NAMES:
            return True
        raise Refusal(f"{column!r} holds 0 and 1. Say which of them passes, with --pass-if.")
    claims_success = name == "success" or (name in SUCCESS_NAMES and not metrics)
    return claims_success and all(0 <= number <= 1 for number in numbers)


def _folded(words: Sequence[str]) -> set[str]:
    return {word.strip().casefold() for each in words for word in each.split(",")}
