"""A batch of experiments as a sheet to fill in, and what its ids say when it comes back.

A row's id holds its claim, and the claim names the node that was handed out.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from hypotree.commands import recording
from hypotree.commands.transaction import Transaction
from hypotree.model.callers import Lease
from hypotree.model.errors import Refusal
from hypotree.model.nodes import EdgeType, Node
from hypotree.model.text import quoted
from hypotree.planning.steps import Done
from hypotree.project.files import BYTE_ORDER_MARK, replace_file
from hypotree.project.mangling import may_become
from hypotree.project.tables import Cell, Table, as_csv, number_readings
from hypotree.store.store import Store
from hypotree.tools.context import RequestContext
from hypotree.tools.targets import NextStep, TakeNextStep
from hypotree.transfer.plans import answer_text
from hypotree.views.bounds import Json
from hypotree.views.improving import improved_goal

SHEET_LEASE_S = 7 * 86400
# The letters keep a spreadsheet from reading a claim such as 1234e5 as a number.
_ID = re.compile(r"ht-(?P<claim>[0-9a-f]{16})(?:-d(?P<depth>\d{1,9}))?")


@dataclass(frozen=True)
class Batch(NextStep):
    sheet: list[list[str]]
    """The header, and a row for each experiment. Empty if there is none."""


class TakeBatch(TakeNextStep):
    """Lease the next experiments as a sheet. If `path` cannot be written, none is leased."""

    path: Path | None = None

    def run(self, context: RequestContext) -> Batch:
        if self.path and self.path.suffix.lower() not in (".csv", ".xlsx"):
            raise Refusal(f"{self.path} must end in .csv or .xlsx.")
        if self.path and self.path.exists():
            raise Refusal(f"{self.path} exists, and may hold results. Choose another name.")
        if self.dry_run:
            with context.read() as store:
                return self._batch(context, store, None)
        with context.write() as transaction:
            return self._batch(context, transaction.store, transaction)

    def _batch(
        self, context: RequestContext, store: Store, transaction: Transaction | None
    ) -> Batch:
        taken = self._plan(context, store, transaction)
        entries = taken.entries
        if isinstance(taken.step, Done):
            if not taken.step.request:
                return Batch(taken.step, entries, [])
            node, members = recording.combination_of(store, taken.step.request.members)
            entries = [entries[0] | {"node_id": node.id}]
            if transaction:  # A row needs a node and a claim, which a mere request lacks.
                if members:
                    recording.compose(transaction, node, members)
                lease = store.leases.grant(node.id, context.caller, self.lease_ttl_s)
                entries[0]["claim_id"] = lease.claim_id
        sheet, settings = _sheet(store, entries)
        if self.path:
            replace_file(self.path, _content(self.path, sheet, settings))
        return Batch(taken.step, entries, sheet)


def fully_booked_goal(store: Store, goal_id: str | None, unleased: int) -> Node | None:
    """A search whose budget is used up by its results, its leases and `unleased` more runs."""
    from hypotree.planning.search.state import SearchState  # NumPy is slow to import

    for goal in store.graph.nodes(store.graph.search_goals()).values():
        if goal.budget and goal_id in (None, goal.id):
            left = goal.budget - SearchState(store, goal, (), None).committed
            if left <= unleased:
                return goal
    return None


def _content(path: Path, sheet: list[list[str]], text_columns: Collection[str]) -> bytes:
    if path.suffix.lower() == ".csv":  # Without the mark, Excel does not read UTF-8.
        return f"{BYTE_ORDER_MARK}{as_csv(sheet)}\n".encode()
    from hypotree.project.workbooks import workbook_of  # openpyxl is slow to import

    return workbook_of(sheet, text_columns)


def _sheet(store: Store, entries: Sequence[Json]) -> tuple[list[list[str]], list[str]]:
    """The rows, and the columns among them that hold answers."""
    searches = list(store.graph.nodes(store.graph.search_goals()).values())
    subjects = [_subject(store, entry, searches) for entry in entries]
    given = dict.fromkeys(name for subject in subjects for name in subject)
    planned = [name for goal in searches for name in goal.settings if name in given]
    settings = list(dict.fromkeys([*planned, *given]))
    measures = [
        name
        for entry, subject in zip(entries, subjects, strict=True)
        for name in _measures(store, entry["node_id"], subject, searches)
    ]
    id_column = "run_id" if "id" in (*settings, *measures) else "id"
    header = list(dict.fromkeys([id_column, *settings, *measures, "notes"]))
    rows = [
        {id_column: _id_of(entry), "notes": _instructions(entry)} | subject
        for entry, subject in zip(entries, subjects, strict=True)
    ]
    ranges = {name for goal in searches for name in goal.ranges or ()}
    cells = [[row.get(name, "") for name in header] for row in rows]
    return [header, *cells], [name for name in settings if name not in ranges]


def _subject(store: Store, entry: Json, searches: Sequence[Node]) -> dict[str, str]:
    """The cells that say what to test: its answers and values, or else its node."""
    ranges = {name for goal in searches for name in goal.ranges or ()}
    values = {k: str(v) for k, v in entry.get("config", {}).items() if k in ranges}
    member_ids = entry.get("parent_ids") or [*entry.get("assignment", {}).values()]
    member_ids = member_ids or _members(store, entry["node_id"])
    answers = _answers(store, member_ids)
    says_it_all = len(answers) == len(member_ids) and (answers or values)
    return answers | values if says_it_all else {"node": entry["node_id"]}


def _members(store: Store, node_id: str) -> list[str]:
    node = store.graph.find(node_id)
    is_combination = node and node.composed and not node.own_claim
    return [*store.graph.parents([node_id], EdgeType.DEPENDENCY)[node_id]] if is_combination else []


def _answers(store: Store, node_ids: Collection[str]) -> dict[str, str]:
    nodes = store.graph.nodes(node_ids).values()
    return {node.exclusion_group: answer_text(node) for node in nodes if node.exclusion_group}


def _measures(
    store: Store, node_id: str, subject: Collection[str], searches: Sequence[Node]
) -> list[str]:
    goals = [goal for goal in searches if set(subject) <= set(goal.settings)]
    goals = goals or list(filter(None, [improved_goal(store, node_id)]))
    names = [name for goal in goals for name in [m.name for m in goal.metrics] or ["result"]]
    return [*(names or ["result"]), *(c.name for goal in goals for c in goal.constraints)]


def _id_of(entry: Json) -> str:
    depth = f"-d{entry['min_depth']}" if entry["min_depth"] else ""
    return f"ht-{entry['claim_id']}{depth}" if entry["claim_id"] else ""


def _instructions(entry: Json) -> str:
    if outcomes := entry.get("outcomes"):
        return f"The result is one of {quoted(outcomes, limit=20)}."
    return f"Test at depth {entry['min_depth']} or more." if entry["min_depth"] else ""


def is_issued(row_id: str | None) -> bool:
    return bool(_ID.fullmatch(row_id or ""))


def depth_of(row_id: str | None) -> int:
    """How demanding a test the row asked for."""
    return int(found["depth"] or 0) if (found := _ID.fullmatch(row_id or "")) else 0


def lease_of(store: Store, row_id: str | None) -> Lease | None:
    """None for a row of one's own, and after a move to another store, as exports hold no leases."""
    return store.leases.find(found["claim"]) if (found := _ID.fullmatch(row_id or "")) else None


def as_issued(transaction: Transaction, table: Table) -> Table:
    """Undo what a spreadsheet did to the answers and values in the rows that were handed out."""
    store = transaction.store
    ids = next((c for c in table.columns.values() if any(is_issued(cell.text) for cell in c)), [])
    columns = {name: list(cells) for name, cells in table.columns.items()}
    for row, row_id in enumerate(ids):
        lease = lease_of(store, row_id.text)
        if not (node := lease and store.graph.find(lease.node_id)):
            continue
        for name, issued in _answers(store, _members(store, node.id) or [node.id]).items():
            if name in columns:
                columns[name][row] = _restored_answer(transaction, name, issued, columns[name][row])
        for name, value in ((node.param_config or {}) if node.trial else {}).items():
            if name in columns:
                columns[name][row] = _restored_value(str(value), columns[name][row])
        if "node" in columns and may_become(node.id, (cell := columns["node"][row]).text):
            columns["node"][row] = cell if store.graph.find(cell.text) else Cell(cell.line, node.id)
    return replace(table, columns=columns)


def _restored_answer(transaction: Transaction, question: str, issued: str, cell: Cell) -> Cell:
    # A decimal comma stays, as it tells how to read the file's other numbers.
    if cell.text == issued or [*number_readings(cell.text).values()] == [issued]:
        return cell
    known = list(_answer_texts(transaction.store, question))
    if not may_become(issued, cell.text):
        meant = [text for text in known if may_become(text, cell.text)]
        is_clear = len(meant) == 1 and not number_readings(cell.text)
        return Cell(cell.line, meant[0]) if is_clear else cell
    if cell.text in known:
        if re.fullmatch(r"0\d+|.*\.\d*0|.*\de.*|true|false", cell.text):
            return cell  # Only a person writes 010, 3.10 or 1e-3.
        transaction.warnings.append(
            f"Line {cell.line}: {cell.text!r} is read as {issued!r}, which was handed out, since "
            f"spreadsheets rewrite it so. If you did run {cell.text!r}, clear the row's id."
        )
    return Cell(cell.line, issued)


def _answer_texts(store: Store, question: str) -> Iterator[str]:
    ids = [belief.node_id for belief in store.beliefs.answers([question])[question]]
    return map(answer_text, store.graph.nodes(ids).values())


def _restored_value(issued: str, cell: Cell) -> Cell:
    is_clear = {*map(float, number_readings(cell.text).values())} == {float(issued)}
    if is_clear or not may_become(issued, cell.text):
        return cell
    # As 37694e-3, which is the same number whichever decimal mark the file has.
    exponent = int(Decimal(issued).as_tuple().exponent)
    return Cell(cell.line, f"{Decimal(issued).scaleb(-exponent):f}e{exponent}")
