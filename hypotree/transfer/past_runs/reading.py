"""Reads a table's cells into rows, once the role of each column is known."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from hypotree.model.errors import did_you_mean
from hypotree.model.ranges import Values
from hypotree.model.text import count_of, pasteable, quoted
from hypotree.model.units import Quantity
from hypotree.project.tables import Cell, Table
from hypotree.transfer.past_runs.answers import ColumnAnswers
from hypotree.transfer.past_runs.cells import has_no_number, in_one_unit, read_quantities
from hypotree.transfer.past_runs.columns import Columns, Role
from hypotree.transfer.past_runs.known import Known, settings_of
from hypotree.transfer.past_runs.outcomes import Outcomes
from hypotree.transfer.past_runs.problems import Problems
from hypotree.transfer.past_runs.rows import Row
from hypotree.transfer.past_runs.statuses import BROKEN, NOT_YET, STOPPED_EARLY, status_word
from hypotree.views.bounds import Json

# pandas writes whole numbers so in a column that has blanks.
_WHOLE = re.compile(r"-?\d+\.0")
_NONE = ("None", "none", "null")


class Reading:
    """The rows of a table. What cannot be read is noted in `problems`, and left out."""

    def __init__(
        self, table: Table, columns: Columns, known: Known, outcomes: Outcomes, problems: Problems
    ) -> None:
        self._table, self._columns, self._known, self._problems = table, columns, known, problems
        self._lines = [cell.line for cell in next(iter(table.columns.values()))]
        self.units: dict[str, str | None] = {}
        """By column, the unit that its numbers were converted to."""
        self.answers = {
            column: ColumnAnswers(
                table,
                column,
                question,
                known.answers(question),
                testable=len(columns.settings) == 1,
                is_planned=question in known.planned,
            )
            for column, question in columns.named(Role.QUESTION).items()
        }
        self._nodes = self._read_nodes()
        self._outcomes = self._read_outcomes(outcomes)
        self._metrics = self._read_metrics()
        # A row with no result has still been run if it has another of a goal's numbers.
        for row, metrics in self._metrics.items():
            if self._outcomes[row] is None:
                self._outcomes[row] = {"metrics": metrics}
        run = [row for row, outcome in self._outcomes.items() if outcome is not None]
        self._values = self._read_numbers(columns.named(Role.RANGE), run)
        self._seconds = self._read_durations(run)
        self.not_run = sum(outcome is None for outcome in self._outcomes.values())
        self._left_out: dict[str, list[int]] = {}
        self._read_as_none: dict[str, str] = {}
        self.rows = [self._row(row) for row in range(len(self._lines))]

    def text(self, role: Role, row: int) -> str:
        column = self._columns.first(role)
        return self._text(column, row) if column else ""

    def _text(self, column: str, row: int) -> str:
        text = self._table.columns[column][row].text
        return "" if self._columns.is_export and text == "-" else text

    def _read_nodes(self) -> dict[int, bool]:
        """The rows that name their node, and whether it is a check."""
        graph, found = self._known.store.graph, {}
        for row, line in enumerate(self._lines):
            if node_id := self.text(Role.NODE, row):
                if not (node := graph.find(node_id)):
                    hint = did_you_mean(node_id, graph.ids())
                    self._problems.add(f"Line {line}: There is no node {node_id!r}.{hint}", "node")
                found[row] = bool(node and node.is_check)
        return found

    def _read_outcomes(self, outcomes: Outcomes) -> dict[int, Json | None]:
        every = range(len(self._lines))
        if not (result := self._columns.result):
            return {row: {} for row in every}
        found: dict[int, Json | None] = {}
        for row in (row for row, is_check in self._nodes.items() if is_check):
            seen = self.text(Role.VERDICT, row) or self.text(Role.RESULT, row)
            found[row] = {"outcome": seen} if seen and status_word(seen) not in NOT_YET else None
        if verdicts := self._columns.first(Role.VERDICT):
            unmeasured = [r for r in every if r not in found and not self.text(Role.RESULT, r)]
            found |= outcomes.read(verdicts, [r for r in unmeasured if self._text(verdicts, r)])
        found |= outcomes.read(result, [row for row in every if row not in found])
        self.units[result] = outcomes.unit
        return found

    def _read_numbers(
        self, names: dict[str, str], rows: Collection[int]
    ) -> dict[int, dict[str, float]]:
        found: dict[int, dict[str, float]] = {row: {} for row in rows}
        for column, name in names.items():
            cells = {row: self._table.columns[column][row] for row in rows}
            problems, written = self._problems, self._columns.unit(column)
            if self._columns.roles[column] is Role.METRIC and name not in self._known.judged:
                problems = Problems()  # Nothing judges it, so a doubtful cell is only left out.
            quantities = read_quantities(self._table, column, cells.values(), problems)
            wanted = self._known.unit_of(name)
            if name in self._known.ranges or name in self._known.judged:
                self._check_unit_is_known(column, name, quantities, wanted or written)
            numbers, self.units[column] = in_one_unit(column, quantities, written, wanted, problems)
            for row, cell in cells.items():
                found[row] |= {name: numbers[cell]} if cell in numbers else {}
        return found

    def _check_unit_is_known(
        self, column: str, name: str, quantities: dict[Cell, Quantity], unit: str | None
    ) -> None:
        """The plan's limits are bare numbers, which mean nothing beside several units."""
        units = {quantity.unit for quantity in quantities.values() if quantity.unit}
        if len(units) > 1 and not unit:
            self._problems.add(
                f"{column!r} has numbers in {quoted(sorted(units))}, and the plan does not say "
                f"which {name!r} is in. Put that unit in the heading, in brackets."
            )

    def _read_metrics(self) -> dict[int, dict[str, float]]:
        """The numbers beside the result. A run that broke off has only placeholders there."""
        status = self._columns.status
        rows = [
            row
            for row in self._outcomes
            if not status
            or (word := self._columns.status_in(status, row)) not in NOT_YET | BROKEN
            or (word in BROKEN and "value" in (self._outcomes[row] or {}))
        ]
        rows = [row for row in rows if "evidence_kind" not in (self._outcomes[row] or {})]
        names = self._columns.named(Role.METRIC)
        waiting = {
            row
            for row in rows
            if self._outcomes[row] is None
            and all(
                has_no_number(cell := self._table.columns[column][row])
                or status_word(cell.text) in NOT_YET
                for column, name in names.items()
                if name in self._known.judged
            )
        }
        return self._read_numbers(names, [row for row in rows if row not in waiting])

    def _read_durations(self, rows: Collection[int]) -> dict[int, float]:
        if not (column := self._columns.first(Role.DURATION)):
            return {}
        cells = {row: self._table.columns[column][row] for row in rows}
        problems = Problems() if self._columns.is_export else self._problems
        found = read_quantities(self._table, column, cells.values(), problems)
        seconds, _ = in_one_unit(column, found, self._columns.unit(column), "s", problems)
        return {row: seconds[cell] for row, cell in cells.items() if cell in seconds}

    def _row(self, row: int) -> Row:
        line, outcome = self._lines[row], self._outcomes[row]
        own_id = self.text(Role.ID, row) or None
        if row in self._nodes or self._columns.is_change_log:
            node_id = self.text(Role.NODE, row) or None
            return Row(line, own_id, [], {}, outcome, self._details(row), node_id)
        if outcome is None:
            cells = ((answers, self._cell(column, row)) for column, answers in self.answers.items())
            ids = (answers.known_id(cell) for answers, cell in cells)
            return Row(line, own_id, list(filter(None, ids)), {}, None)
        members, values = self._settings(row)
        if not (members or values) and self._columns.is_export:
            self._left_out.setdefault("with no settings", []).append(line)
            outcome = None
        elif values and outcome.get("error_type") in STOPPED_EARLY:
            # If it were recorded, the search would offer that very point again.
            self._left_out.setdefault("as pruned", []).append(line)
            outcome = None
        return Row(line, own_id, members, values, outcome, self._details(row))

    def _cell(self, column: str, row: int) -> Cell:
        cell = self._table.columns[column][row]._replace(text=self._text(column, row))
        is_whole = self._columns.is_export and _WHOLE.fullmatch(cell.text)
        if is_whole and not self.answers[column].known_id(cell):
            return cell._replace(text=cell.text.removesuffix(".0"))
        return cell

    def _settings(self, row: int) -> tuple[list[str], Values]:
        columns = self._columns
        answers: dict[str, str] = {}
        cells = {column: self._cell(column, row) for column in self.answers}
        conditional = {name for goal in self._known.goals for name in goal.conditions}
        has_settings = self._values[row] or any(cell.text for cell in cells.values())
        # Those that may be switched off come last, as their cells may then hold anything.
        for column in sorted(cells, key=lambda each: columns.names[each] in conditional):
            cell, question = cells[column], columns.names[column]
            if self._is_switched_off(question, answers):
                continue
            if has_settings and not cell.text and (word := self._word_for_blank(column)):
                cell = cell._replace(text=word)
                self._read_as_none[column] = word
            if cell.text:
                with self._problems.noting(column):
                    answers[question] = self.answers[column].id_of(cell)
            elif columns.result and not columns.is_export:
                self._problems.add(
                    f"Line {cell.line} has no {column!r}. Fill it in, with a word such as `none` "
                    "if it did not apply, or leave the column out with --ignore.",
                    column,
                )
        values = {
            name: self._typed(name, number)
            for name, number in self._values[row].items()
            if not self._is_switched_off(name, answers)
        }
        return list(answers.values()), values

    def _word_for_blank(self, column: str) -> str | None:
        """An export has a blank for the value None, and for a setting that did not apply."""
        if not self._columns.is_export:
            return None
        if column in self._read_as_none:
            return self._read_as_none[column]
        if self._columns.names[column] in self._known.planned:
            cells = (Cell(0, word) for word in _NONE)
            return next((cell.text for cell in cells if self.answers[column].known_id(cell)), None)
        return None if column in self._conditional else _NONE[0]

    @cached_property
    def _conditional(self) -> set[str]:
        """The columns that are blank under some answers to another question, and only then."""
        run = [row for row, outcome in self._outcomes.items() if "value" in (outcome or {})]
        run = [row for row in run if any(self._text(column, row) for column in self.answers)]
        texts = {column: [self._text(column, row) for row in run] for column in self.answers}
        return {
            column
            for column, cells in texts.items()
            for other in filter(all, texts.values())
            if len({*zip(other, map(bool, cells), strict=True)}) == len({*other})
        }

    def _is_switched_off(self, name: str, answers: dict[str, str]) -> bool:
        goals = [goal for goal in self._known.goals if name in settings_of(goal)]
        return bool(goals) and all(
            name in goal.conditions and name not in goal.switched_on(answers) for goal in goals
        )

    def _typed(self, name: str, number: float) -> int | float:
        if span := self._known.ranges.get(name):
            return span.typed(number)
        return number if number % 1 else int(number)

    def _details(self, row: int) -> Json:
        labels = (
            f"{name}: {text}"
            for column, name in self._columns.named(Role.LABEL).items()
            if (text := self._text(column, row))
        )
        return {
            "metrics": self._metrics.get(row) or None,
            "notes": "; ".join(filter(None, [self.text(Role.NOTES, row), *labels])) or None,
            "duration_s": self._seconds.get(row),
        }

    def warnings(self) -> Iterator[str]:
        for reason, lines in self._left_out.items():
            yield f"{count_of(len(lines), 'row')} left out, {reason}: line {quoted(lines)}."
        for column, word in self._read_as_none.items():
            yield f"A blank under {column!r} is read as the answer {word!r}."
        for column, answers in self.answers.items():
            for text, node_id in answers.respelt.items():
                yield f"{text!r} is read as {node_id!r}. To keep them apart, list both in a plan."
            for new, other in answers.look_alikes.items():
                yield f"{new!r} was added beside {other!r}. If that is a typo, retract its runs."
            if answers.new and self._columns.names[column] in self._known.planned:
                added = quoted([str(each.node_id) for each in answers.new], 20)
                yield f"{column!r} has answers that the plan lacked, which were added: {added}."
        for column in filter(self._columns.is_setting_by_name, self._columns.having(Role.LABEL)):
            if self._tells_repeats_apart(column):
                yield (
                    f"Runs that differ only in {column!r} count as repeats, as it is not a "
                    "question. To tell them apart, add it to the plan, or use "
                    f"{pasteable(['--question', column])}."
                )

    def _tells_repeats_apart(self, column: str) -> bool:
        seen: dict[object, str] = {}
        return any(
            seen.setdefault((*row.members, *row.values.items()), cell.text) != cell.text
            for row, cell in zip(self.rows, self._table.columns[column], strict=True)
            if row.outcome
        )
