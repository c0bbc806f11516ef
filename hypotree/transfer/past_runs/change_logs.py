"""Turns a log of changes, each kept or discarded, into a baseline and the changes to it.

The log's own verdicts say what each change was built on. The rules conclude theirs anew.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hypotree.commands import editing
from hypotree.commands.transaction import Transaction
from hypotree.model.errors import Refusal
from hypotree.model.nodes import Direction, Metric, Node
from hypotree.model.text import clip, in_words, quoted
from hypotree.project.tables import Table
from hypotree.transfer.past_runs.columns import Columns, Role
from hypotree.transfer.past_runs.goals import new_goal
from hypotree.transfer.past_runs.headings import COMMIT_NAMES, is_lower_better, loose
from hypotree.transfer.past_runs.known import Known
from hypotree.transfer.past_runs.reading import Reading
from hypotree.transfer.past_runs.rows import Row
from hypotree.transfer.past_runs.statuses import DISCARDED, KEPT, status_word
from hypotree.views.improving import verdict_of, verdict_view


class ChangeLog:
    def __init__(self, table: Table, columns: Columns, known: Known, reading: Reading) -> None:
        self._table, self._columns, self._known = table, columns, known
        self._rows = reading.rows
        self._metric = columns.metric or "value"
        self._unit = reading.units.get(columns.result or "")
        every = list(enumerate(self._rows))
        self._statements = {row.line: reading.text(Role.DESCRIPTION, n) for n, row in every}
        self._said = {row.line: status_word(reading.text(Role.STATUS, n)) for n, row in every}
        self._measured = [row for row in self._rows if row.outcome and "value" in row.outcome]

    def declare(self, transaction: Transaction) -> list[Row]:
        """Add a node for each row, and the goal if none has a baseline. Returns rows to record."""
        if not self._measured:
            raise Refusal(f"No row has a value in {self._columns.result!r}, to be the baseline.")
        first, ids = self._measured[0], dict(self._node_ids())
        goal = next((g for g in self._goals() if g.baseline), None)
        if goal and goal.baseline and self._is_baseline(first, ids[first.line], goal.baseline):
            ids[first.line] = goal.baseline
        if early := [row.line for row in self._rows if row.outcome and row.line < first.line]:
            transaction.warnings.append(
                f"Rows before the first value are left out: line {quoted(early)}."
            )
        rows = [row for row in self._rows if row.outcome and row.line >= first.line]
        new = (row.line for row in rows if not transaction.store.graph.find(ids[row.line]))
        nodes = [Node(ids[line], self._statements[line] or ids[line]) for line in new]
        editing.declare(transaction, list(map(editing.Declaration, nodes)))
        goal = goal or self._add_goal(transaction, ids[first.line])
        linked, kept = [], None
        for row in rows:
            node_id = ids[row.line]
            change = None if node_id == goal.baseline else (goal.id, kept)
            linked.append(replace(row, own_id=node_id, node_id=node_id, change=change))
            kept = node_id if self._said[row.line] in KEPT else kept
        return linked

    def _goals(self) -> list[Node]:
        return [g for g in self._known.goals if g.metric and g.metric.name == self._metric]

    def _node_ids(self) -> Iterator[tuple[int, str]]:
        """By line. They are the same when the log is imported again, having grown."""
        seen: Counter[str] = Counter()
        has_commits = loose(self._columns.first(Role.ID) or "") in COMMIT_NAMES
        for row in self._rows:
            if has_commits and row.own_id and re.fullmatch(r"\w{6,}", row.own_id):
                name = row.own_id
            else:
                digest = hashlib.sha256(self._statements[row.line].encode()).hexdigest()
                name = f"change-{digest[:7]}"
            seen[name] += 1
            yield row.line, name if seen[name] == 1 else f"{name}-{seen[name]}"

    def _is_baseline(self, first: Row, node_id: str, baseline: str) -> bool:
        """Whether the log starts from the goal's baseline, rather than going on from elsewhere."""
        if self._known.store.graph.find(node_id):
            return node_id == baseline
        earlier = [each.evidence for each in self._known.store.records.history(baseline, 100, 0)]
        is_called_so = self._statements[first.line].casefold().startswith("baseline")
        return (
            is_called_so
            or not earlier
            or any(
                each.value == _value(first)
                or each.source_ref == f"{self._table.path.name}:{first.line}"
                for each in earlier
            )
        )

    def _add_goal(self, transaction: Transaction, baseline: str) -> Node:
        for goal in self._goals():
            if goal.metric and not goal.is_search:
                metric = replace(goal.metric, baseline=baseline)
                editing.amend(transaction, goal.id, {"metric": metric}, "a log was imported")
                return replace(goal, metric=metric)
        metric = Metric(
            self._metric, self._direction(transaction), baseline=baseline, unit=self._unit
        )
        goal = new_goal(transaction.store, [metric])
        editing.declare(transaction, [editing.Declaration(goal)])
        return goal

    def _direction(self, transaction: Transaction) -> Direction:
        stated = [
            *self._columns.directions.values(),
            *(g.metrics[0].direction for g in self._goals()),
        ]
        if stated:
            return stated[0]
        lower, higher = self._votes()
        is_named_so = is_lower_better(self._metric)
        if lower > 2 * higher or (higher > 2 * lower and not is_named_so):
            direction = Direction.MIN if lower > higher else Direction.MAX
            ground = "going by the log's verdicts"
        elif is_named_so and higher <= 2 * lower:
            direction, ground = Direction.MIN, "by its name"
        else:
            raise Refusal(
                f"The log does not show whether a lower {self._metric!r} is better. Give "
                f"--min or --max with {self._columns.result!r}."
            )
        transaction.warnings.append(
            f"A {'lower' if direction is Direction.MIN else 'higher'} {self._metric!r} is taken to "
            f"be better, {ground}. To be sure, give --min or --max."
        )
        return direction

    def _votes(self) -> tuple[int, int]:
        """How many of the log's verdicts fit if lower is better, and how many if higher is."""
        votes: Counter[bool] = Counter()
        best = _value(self._measured[0])
        for row in self._measured[1:]:
            said = self._said[row.line]
            if _value(row) != best and said in KEPT | DISCARDED:
                votes[(_value(row) < best) == (said in KEPT)] += 1
            best = _value(row) if said in KEPT else best
        return votes[True], votes[False]

    def disagreements(self, transaction: Transaction, rows: Sequence[Row]) -> Iterator[str]:
        transaction.settle()
        for row in rows:
            said = self._said[row.line]
            if not (row.change and row.node_id and said in KEPT | DISCARDED):
                continue
            verdict = verdict_of(transaction.store.beliefs.get(row.node_id))
            agrees = verdict in (("keep",) if said in KEPT else ("discard", "reject"))
            if not agrees and (view := verdict_view(transaction.store, row.node_id)):
                yield (
                    f"Line {row.line} says {said} for {clip(self._statements[row.line], 60)!r}, "
                    f"but the verdict on {row.node_id} is {in_words(verdict)} ({view['why']})."
                )


def _value(row: Row) -> float:
    return float((row.outcome or {})["value"])
