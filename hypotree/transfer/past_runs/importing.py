"""Records each row of a table of past runs as a result."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pydantic import InstanceOf

from hypotree.commands import editing
from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.nodes import Node
from hypotree.model.text import clip, count_of, quoted
from hypotree.project.tables import NumberReader, Table
from hypotree.store.store import Store
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.transfer.batch_sheets import as_issued
from hypotree.transfer.past_runs.answers import ColumnAnswers
from hypotree.transfer.past_runs.columns import (
    ColumnRoles,
    assign_roles,
    read_numbers,
    read_outcomes,
)
from hypotree.transfer.past_runs.recording import record_rows
from hypotree.transfer.past_runs.rows import Row
from hypotree.views.bounds import Json


class ImportRuns(Tool):
    """Record each row as a combination, all or nothing. A row that was imported before counts
    once. It is in no preset, because a table is a local file.
    """

    name = "import_runs"
    writes = True
    idempotent = True

    table: InstanceOf[Table]
    result: str | None = None
    ignore: Sequence[str] = ()
    pass_if: Sequence[str] = ()
    fail_if: Sequence[str] = ()

    def run(self, context: RequestContext) -> Json:
        table = self.table
        with context.write() as transaction, refusals_at(clip(str(table.path))):
            store, table = transaction.store, as_issued(transaction, table)
            goals = store.graph.nodes([goal.node_id for goal in store.beliefs.goals()]).values()
            metrics = _first_metrics(goals)
            questions = set(store.beliefs.questions_of(store.graph.ids()).values())
            questions.update(question for goal in goals for question in goal.questions)
            ranges = {name: span for goal in goals for name, span in (goal.ranges or {}).items()}
            amounts = {c.name for goal in goals for c in goal.constraints}
            amounts.update(metric.name for goal in goals for metric in goal.objectives)
            roles = assign_roles(
                table, questions, metrics, self.result, self.ignore, ranges, amounts
            )
            outcomes = read_outcomes(table, roles.result, metrics, self.pass_if, self.fail_if)
            if metrics and not roles.metric and any("value" in each for each in outcomes):
                raise Refusal(
                    f"{roles.result!r} may measure any of {quoted(metrics)}. Rename it to one."
                )
            columns = [self._answers(store, table, roles, column) for column in roles.questions]
            new = [answer for column in columns for answer in column.new]
            editing.declare(transaction, [answer.declaration() for answer in new])
            numbers = read_numbers(table, roles.ranges, len(outcomes))
            id_column = next((c for c in table.columns if c.casefold() in ("id", "run")), None)
            rows = [
                Row(
                    line,
                    (table.columns[id_column][row].text or None) if id_column else None,
                    [column.ids[row] for column in columns],
                    {name: ranges[name].typed(number) for name, number in numbers[row].items()},
                    outcomes[row],
                    details,
                )
                for row, (line, details) in enumerate(self._details(roles))
            ]
            recorded = record_rows(transaction, table, rows, roles.metric)
            transaction.warnings += (
                f"{count_of(count, 'run')} left out of the search, with {name!r} beyond its range."
                for name, span in ranges.items()
                if (count := sum(name in r.values and not span.holds(r.values[name]) for r in rows))
            )
            transaction.warnings += _warnings(list(goals), roles, outcomes, columns)
        return {
            "rows": len(rows),
            **recorded,
            "result_column": roles.result,
            "outcomes": Counter(map(_kind, outcomes)),
            "questions": [*roles.questions.values(), *roles.ranges.values()],
            "added": [answer.node_id for answer in new],
            "ignored_columns": roles.ignored,
            "skipped_lines": table.skipped_lines,
        }

    def _answers(
        self, store: Store, table: Table, roles: ColumnRoles, column: str
    ) -> ColumnAnswers:
        question = roles.questions[column]
        ids = [belief.node_id for belief in store.beliefs.answers([question])[question]]
        known, alone = store.graph.nodes(ids).values(), len(roles.questions | roles.ranges) == 1
        return ColumnAnswers(table, column, question, known, testable=alone)

    def _details(self, roles: ColumnRoles) -> Iterator[tuple[int, Json]]:
        columns = self.table.columns
        seconds = NumberReader(self.table, columns[roles.duration]) if roles.duration else None
        amounts = read_numbers(self.table, roles.amounts, len(columns[roles.result]))
        for row, (line, _) in enumerate(columns[roles.result]):
            details: Json = {"metrics": amounts[row] or None}
            if roles.notes:
                details["notes"] = columns[roles.notes][row].text or None
            if roles.duration and seconds:
                cell = columns[roles.duration][row]
                details["duration_s"] = seconds.plain(cell) or cell.text or None
            yield line, details


def _first_metrics(goals: Iterable[Node]) -> set[str]:
    return {goal.metrics[0].name for goal in goals if goal.metrics}


def _kind(outcome: Json) -> str:
    if "success" in outcome:
        return {1: "passed", 0: "failed"}.get(outcome["success"], "scored")
    return "measured" if "value" in outcome else "infra"


def _metric_warnings(metrics: set[str], roles: ColumnRoles) -> Iterator[str]:
    if roles.metric not in metrics:
        wanted = f"the metric {roles.metric!r}" if roles.metric else "one"
        yield f"No goal has a metric to judge {roles.result!r} by. Load a plan with {wanted}."
    elif roles.metric_is_assumed:
        yield f"{roles.result!r} is read as the metric {roles.metric!r}. If it is not, undo these."


def _warnings(
    goals: Sequence[Node],
    roles: ColumnRoles,
    outcomes: Sequence[Json],
    columns: Sequence[ColumnAnswers],
) -> Iterator[str]:
    for goal in goals:
        missing = [q for q in goal.settings if q not in (roles.questions | roles.ranges).values()]
        if 0 < len(missing) < len(goal.settings):
            questions = quoted(missing)
            yield f"These runs do not count for {goal.id!r}, as no column answers {questions}."
    if any("value" in each for each in outcomes):
        yield from _metric_warnings(_first_metrics(goals), roles)
    for column in columns:
        for text, node_id in column.respelt.items():
            yield f"{text!r} is read as {node_id!r}. To keep them apart, list both in a plan."
        for new, other in column.look_alikes.items():
            yield f"{new!r} was added beside {other!r}. If that is a slip, undo its runs."
