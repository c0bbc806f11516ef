"""Finds roles for the columns that neither the user nor the workspace names."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from hypotree.model.errors import Refusal
from hypotree.model.text import quoted
from hypotree.project.tables import Table
from hypotree.transfer.past_runs import headings
from hypotree.transfer.past_runs.cells import numbers_in
from hypotree.transfer.past_runs.columns import Columns, Role
from hypotree.transfer.past_runs.headings import Heading, Prefix, loose
from hypotree.transfer.past_runs.known import Known
from hypotree.transfer.past_runs.statuses import (
    DISCARDED,
    FINISHED,
    KEPT,
    coded_status,
    is_status_word,
    status_word,
)

# From this many rows on, a column whose cells all differ is not taken for a question.
_ROWS_TO_TELL = 20
_MOST_ANSWERS = 12
_LONGEST_ANSWER = 120
# A value with six significant decimals was drawn by a program, and not typed.
_SAMPLED = re.compile(r"\.0*[1-9]\d{5}")
_HELD_OUT = re.compile(r"(?<![a-z])(?:val|valid|validation|eval|test)(?![a-z])")
_NO_RESULTS = KEPT | DISCARDED | {"finished", "complete", "completed", "done"}


def with_commands_as_typed(table: Table) -> Table:
    """Put `{level}` back into the commands of a timing that had several for each parameter value.

    Otherwise each command would be an answer that holds a value of another question.
    """
    given = [h for h in map(Heading.read, table.columns) if h.prefix is Prefix.SETTING]
    if not (given and headings.is_timing(table.columns)):
        return table
    commands = list(table.columns["command"])
    values = [{h.name: table.columns[h.text][i].text for h in given} for i in range(len(commands))]
    rows_by_values: dict[tuple[str, ...], list[int]] = {}
    for row, each in enumerate(values):
        rows_by_values.setdefault(tuple(each.values()), []).append(row)
    if len(rows_by_values) == len(commands):
        return table
    # The commands are timed in the same order for each value.
    for rows in zip(*rows_by_values.values(), strict=False):
        typed = [_with_placeholders(commands[row].text, values[row]) for row in rows]
        for row in rows:
            commands[row] = commands[row]._replace(text=min(typed, key=lambda t: t.count("{")))
    return replace(table, columns=table.columns | {"command": commands})


def _with_placeholders(command: str, values: Mapping[str, str]) -> str:
    for name, value in values.items():
        pieces = re.split(rf"(?<![\d.]){re.escape(value)}(?![\d])", command) if value else [command]
        command = f"{{{name}}}".join(pieces)
    return command


def find_status(columns: Columns, questions: Collection[str]) -> str | None:
    """The column that says how far each run got. It is none of these `questions`."""
    for column, heading in columns.headings.items():
        name, words = loose(heading.text), set(map(status_word, columns.texts(column)))
        if name not in headings.STATUS_NAMES or column in questions:
            continue
        if columns.roles.get(column) is Role.QUESTION and not all(map(is_status_word, words)):
            continue
        # A `state` such as running or stopped may be that of the thing under test.
        is_plain = name == "state" and not columns.is_export
        is_status = words & FINISHED if is_plain else any(map(is_status_word, words))
        if is_status and columns.roles.get(column) in (None, Role.QUESTION):
            return column
    for column in columns.left():
        texts = columns.texts(column)
        if column not in questions and texts and all(coded_status(loose(column), t) for t in texts):
            return column
    return None


def take_changes(columns: Columns, known: Known) -> None:
    """A log of changes describes each in words, and answers no question."""
    has_baseline = any(goal.baseline for goal in known.goals) and not columns.is_export
    is_log = has_baseline or _statuses(columns) & (KEPT | DISCARDED)
    if is_log and not columns.settings and not columns.having(Role.NODE):
        columns.take(columns.called(headings.DESCRIPTION_NAMES)[:1], Role.DESCRIPTION)
    if columns.is_change_log:
        columns.take(columns.called(headings.COMMIT_NAMES)[:1], Role.ID)
        columns.take(columns.called(headings.COUNTER_NAMES), Role.BOOKKEEPING)


def _statuses(columns: Columns) -> set[str]:
    return set(map(status_word, columns.texts(columns.status)))


def take_result(columns: Columns, known: Known) -> None:
    found = columns.called(
        ["mean"] if columns.is_timing else [*headings.PLAIN_RESULT_NAMES, "yield"]
    )
    is_logged = columns.is_export or columns.is_change_log
    # A goal's metric is never taken from a column that is named for another.
    if not found and is_logged and not known.metrics:
        found = _measurements(columns)
        if found[1:]:
            columns.guesses.append(
                f"{found[0]!r} is taken for the result. The other measurements are kept with it. "
                "--result names another."
            )
        found = found[:1]
    # A status such as `finished` only says that there is a result elsewhere.
    elif not (columns.status and (found or is_logged or _statuses(columns) & _NO_RESULTS)):
        found += columns.called(["status"])
    if found[1:]:
        raise Refusal(f"The result may be any of {quoted(found)}. Name it with --result.")
    if not found:
        choices = [column for column in columns.left() if not columns.is_bookkeeping(column)]
        lack = f"No column is named for {quoted(known.metrics)}. " if known.metrics else ""
        raise Refusal(
            f"{lack}Name the column that holds the result, with --result: "
            f"{quoted(choices or columns.table.columns, 30)}."
        )
    columns.take(found, Role.RESULT)


def _measurements(columns: Columns) -> list[str]:
    """The columns left that seem to be measured, with the likeliest result first."""
    numeric = [
        column
        for column in columns.left()
        if numbers_in(columns.table, column)
        and not columns.is_bookkeeping(column)
        and loose(column) not in (*headings.LABEL_NAMES, "duration")
        and columns.headings[column].prefix not in (Prefix.SETTING, Prefix.LABEL)
    ]
    if columns.is_change_log:
        return numeric
    objectives = [column for column in numeric if re.match(r"values?[._]", column)]
    measured = objectives or [c for c in numeric if is_measured(columns, c)] or numeric[::-1]
    return sorted(
        measured, key=lambda c: (bool(re.search("epoch|step", c)), not _HELD_OUT.search(c))
    )


def is_measured(columns: Columns, column: str) -> bool:
    """Whether a column of numbers holds what came out of a run, rather than what went in."""
    heading, texts = columns.headings[column], columns.texts(column)
    if not columns.is_export:
        is_varied = len(set(texts)) == len(texts) > 2 and any("." in text for text in texts)
        # In a lab, a time is as often set as measured.
        return heading.names_a_measurement and is_varied and "time" not in loose(column)
    if _marks_its_settings(columns):
        return not columns.is_setting_by_name(column)
    return heading.prefix is not None or heading.names_a_measurement


def _marks_its_settings(columns: Columns) -> bool:
    return any(map(columns.is_setting_by_name, columns.table.columns))


def take_verdicts(columns: Columns) -> None:
    """Beside a metric, a column `result` is for rows that pass or fail, or is their status."""
    for column in columns.called(["result", "outcome", "verdict"])[:1]:
        texts = columns.texts(column)
        if columns.having(Role.NODE) or any(map(is_status_word, texts)) or {*texts} <= {"0", "1"}:
            columns.take([column], Role.VERDICT)


def take_bookkeeping(columns: Columns) -> None:
    columns.take(filter(None, [columns.status]), Role.STATUS)
    columns.take([column for column in columns.left() if not columns.texts(column)], Role.EMPTY)
    if not columns.having(Role.ID):
        ids = columns.called(headings.EXPORT_ID_NAMES if columns.is_export else headings.ID_NAMES)
        columns.take(ids[:1], Role.ID)
    timed = columns.called(["durations", "duration", *["runtime"] * columns.is_export])
    columns.take(timed[:1], Role.DURATION)
    columns.take(columns.called(headings.NOTES_NAMES)[:1], Role.NOTES)
    columns.take(columns.called(headings.LABEL_NAMES), Role.BOOKKEEPING)
    columns.take(filter(columns.is_bookkeeping, columns.left()), Role.BOOKKEEPING)


def role_beside_plan(columns: Columns, column: str) -> Role:
    is_numeric = numbers_in(columns.table, column) and not columns.is_setting_by_name(column)
    return Role.METRIC if is_numeric else Role.LABEL


def role_without_plan(columns: Columns, column: str) -> Role:
    texts, numbers = columns.texts(column), numbers_in(columns.table, column)
    if numbers and is_measured(columns, column):
        return Role.METRIC
    distinct = set() if any(each.unit for each in numbers) else {each.number for each in numbers}
    if not columns.is_export:
        has_others = len(columns.left()) + len(columns.having(Role.QUESTION, Role.RANGE)) > 1
        is_continuous = never_repeats(texts) and any(number % 1 for number in distinct)
        return Role.RANGE if is_continuous and has_others else Role.QUESTION
    if len(distinct) > _MOST_ANSWERS or (len(distinct) > 1 and any(map(_SAMPLED.search, texts))):
        return Role.METRIC if _follows_a_measurement(columns, column) else Role.RANGE
    return Role.LABEL if _is_label(columns, column) else Role.QUESTION


def never_repeats(texts: Collection[str]) -> bool:
    return len(set(texts)) == len(texts) >= _ROWS_TO_TELL


def _follows_a_measurement(columns: Columns, column: str) -> bool:
    """Trackers that use no prefixes put what was measured after what was set."""
    order = list(columns.table.columns)
    first = min(map(order.index, columns.having(Role.RESULT, Role.METRIC)), default=len(order))
    return first < order.index(column) and not _marks_its_settings(columns)


def _is_label(columns: Columns, column: str) -> bool:
    texts = columns.texts(column)
    if columns.is_timing and column == "command":  # Unless it alone tells two rows apart.
        given = [c for c in columns.table.columns if Heading.read(c).prefix is Prefix.SETTING]
        rows = zip(*(columns.table.columns[each] for each in given), strict=True)
        return len({tuple(cell.text for cell in row) for row in rows}) == len(texts)
    if max(map(len, texts)) > _LONGEST_ANSWER:
        return True
    if _marks_its_settings(columns):
        return not columns.is_setting_by_name(column)
    return never_repeats(texts) or columns.headings[column].prefix is not None
