"""Records each row of a table of past runs as a result, and says how the table was read."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic import InstanceOf

from hypotree.commands import editing
from hypotree.commands.transaction import Transaction
from hypotree.model.errors import refusals_at
from hypotree.model.nodes import Direction
from hypotree.model.text import clip, pasteable, quoted
from hypotree.project.tables import Table
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.transfer.batch_sheets import as_issued
from hypotree.transfer.past_runs import goals
from hypotree.transfer.past_runs.assigning import Choices, assign_roles, extra_columns
from hypotree.transfer.past_runs.change_logs import ChangeLog
from hypotree.transfer.past_runs.columns import SET_ASIDE, Columns
from hypotree.transfer.past_runs.conventions import with_commands_as_typed
from hypotree.transfer.past_runs.known import Known
from hypotree.transfer.past_runs.outcomes import Outcomes
from hypotree.transfer.past_runs.problems import Problems
from hypotree.transfer.past_runs.reading import Reading
from hypotree.transfer.past_runs.recording import record_rows
from hypotree.transfer.past_runs.rows import Row
from hypotree.views.bounds import Json, without_empty


class ImportRuns(Tool):
    """Record each row as a combination, all or nothing. A row that was imported before counts
    once. It is in no preset, because a table is a local file.
    """

    name = "import_runs"
    writes = True
    idempotent = True

    table: InstanceOf[Table]
    result: str | None = None
    minimise: Sequence[str] = ()
    maximise: Sequence[str] = ()
    ignore: Sequence[str] = ()
    questions: Sequence[str] = ()
    renames: Sequence[str] = ()
    pass_if: Sequence[str] = ()
    fail_if: Sequence[str] = ()
    dry_run: bool = False

    def run(self, context: RequestContext) -> Json:
        writing = context.what_if() if self.dry_run else context.write()
        with writing as transaction, refusals_at(clip(str(self.table.path))):
            reply = self._import(transaction)
        if self.dry_run:
            context.warnings += transaction.warnings
        return reply | ({"dry_run": True} if self.dry_run else {})

    def _choices(self) -> Choices:
        directions = [(name, Direction.MIN) for name in self.minimise]
        directions += [(name, Direction.MAX) for name in self.maximise]
        return Choices(self.result, directions, self.ignore, self.questions, self.renames)

    def _import(self, transaction: Transaction) -> Json:
        table = with_commands_as_typed(as_issued(transaction, self.table))
        known, problems = Known(transaction.store), Problems()
        columns = assign_roles(table, known, self._choices(), problems)
        outcomes = Outcomes(table, columns, known, (self.pass_if, self.fail_if), problems)
        reading = Reading(table, columns, known, outcomes, problems)
        has_values = any("value" in (row.outcome or {}) for row in reading.rows)
        if has_values and known.metrics and not columns.metric:
            problems.add(
                f"{columns.result!r} may measure any of {quoted(known.metrics)}. Say which, as in "
                f"{pasteable(['--column', f'{columns.result}={min(known.metrics)}'])}."
            )
        asked = []
        with problems.noting():
            asked = goals.asked_metrics(columns, known, reading.units)
        if columns.result and columns.metric and outcomes.unit:
            units = [outcomes.unit, *(q.unit for q in outcomes.quantities.values() if q.unit)]
            with problems.noting():
                goals.settle_unit(transaction, known, columns.result, columns.metric, units)
        problems.refuse_if_any()

        new = [answer for column in reading.answers.values() for answer in column.new]
        editing.declare(transaction, [answer.declaration() for answer in new])
        transaction.warnings += [*columns.guesses, *reading.warnings()]
        if columns.is_change_log:
            log = ChangeLog(table, columns, Known(transaction.store), reading)
            rows = log.declare(transaction)
            recorded = record_rows(transaction, table, rows, columns.metric or "value")
            transaction.warnings += list(log.disagreements(transaction, rows))
        else:
            rows = reading.rows
            goals.widen_ranges(transaction, known.goals, rows)
            if asked:
                transaction.settle()
                goals.add_search(transaction, asked, columns, rows)
            recorded = record_rows(transaction, table, rows, columns.metric)
        transaction.settle()
        transaction.warnings += _warnings(Known(transaction.store), columns, rows, outcomes.unit)
        run = [row.outcome for row in rows if row.outcome is not None]
        return {
            "rows": len(run),
            **recorded,
            "not_run": reading.not_run,
            "result_column": columns.result,
            "outcomes": Counter(map(_kind, run)),
            "questions": list(columns.settings.values()),
            "added": [answer.node_id for answer in new],
            "columns": [_column_view(columns, reading, column) for column in table.columns],
            "extra_columns": extra_columns(columns, known),
            "ignored_columns": columns.having(*SET_ASIDE),
            "skipped_lines": table.skipped_lines,
        }


def _column_view(columns: Columns, reading: Reading, column: str) -> Json:
    role, unit, written = columns.roles[column], reading.units.get(column), columns.unit(column)
    view = {"column": column, "role": role, "name": columns.names.get(column), "unit": unit}
    return without_empty(view | {"converted_from": unit and written != unit and written})


def _kind(outcome: Json) -> str:
    if "success" in outcome:
        return {1: "passed", 0: "failed"}.get(outcome["success"], "scored")
    if "outcome" in outcome:
        return "observed"
    return "infra" if "evidence_kind" in outcome else "measured"


def _warnings(
    known: Known, columns: Columns, rows: Sequence[Row], unit: str | None
) -> Iterator[str]:
    yield from goals.left_out(known.store, known.goals, set(columns.settings.values()), rows)
    if not any("value" in (row.outcome or {}) for row in rows):
        return
    result, metric = str(columns.result), columns.metric
    if metric not in known.judged and not columns.is_change_log:
        wanted = f"the metric {metric!r}" if metric else "one"
        wanted += f" in {unit}" if unit else ""
        yield (
            f"No goal has a metric to judge {result!r} by, so no run is called the best. Load a "
            f"plan with {wanted}, or import again with {pasteable(['--min', result])} or "
            f"{pasteable(['--max', result])}."
        )
    elif columns.metric_is_assumed:
        yield f"{result!r} is read as the metric {metric!r}. If it is not, retract these results."
