"""The role of each column of a table: a question, the result, a label and so on."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from hypotree.model.nodes import Direction
from hypotree.project.tables import Table
from hypotree.transfer.past_runs import headings
from hypotree.transfer.past_runs.headings import Heading, Prefix, loose
from hypotree.transfer.past_runs.statuses import coded_status, status_word


class Role(StrEnum):
    RESULT = "result"
    QUESTION = "question"
    RANGE = "range"
    METRIC = "metric"
    LABEL = "label"
    STATUS = "status"
    VERDICT = "verdict"
    """Words such as pass and fail, for the rows that have no value in the result column."""
    ID = "id"
    NODE = "node"
    DESCRIPTION = "description"
    """What a change was. A table with such a column is a log of changes."""
    DURATION = "duration"
    NOTES = "notes"
    BOOKKEEPING = "bookkeeping"
    EMPTY = "empty"
    IGNORED = "ignored"


SET_ASIDE = (Role.ID, Role.BOOKKEEPING, Role.EMPTY, Role.IGNORED)


class Columns:
    """A table's columns. At first all are `left`, and each step of `assign_roles` takes some."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.is_export = headings.is_export(table.columns)
        self.is_timing = headings.is_timing(table.columns)
        self.headings = {column: Heading.read(column) for column in table.columns}
        self.roles: dict[str, Role] = {}
        self.names: dict[str, str] = {}
        """By column, the question, range or metric as the workspace spells it."""
        self.directions: dict[str, Direction] = {}
        """By column, what --min and --max say."""
        self.status: str | None = None
        """The column of statuses. It may be a question too, if an earlier import made it one."""
        self.guesses: list[str] = []
        """Sentences on what was read in a way that the file does not settle."""

    @property
    def result(self) -> str | None:
        return self.first(Role.RESULT)

    @property
    def metric(self) -> str | None:
        """What the result column's values measure. None leaves it to a later goal."""
        return self.names.get(self.result or "")

    @property
    def metric_is_assumed(self) -> bool:
        """Whether the result column is named for something else than its metric."""
        heading = self.headings[self.result or ""]
        is_named = heading.distance_to(self.metric or "", is_setting=False) is not None
        return not (is_named or loose(heading.text) in headings.PLAIN_RESULT_NAMES)

    @property
    def settings(self) -> dict[str, str]:
        return self.named(Role.QUESTION) | self.named(Role.RANGE)

    @property
    def is_change_log(self) -> bool:
        return Role.DESCRIPTION in self.roles.values()

    def having(self, *roles: Role) -> list[str]:
        return [column for column in self.table.columns if self.roles.get(column) in roles]

    def first(self, role: Role) -> str | None:
        return next(iter(self.having(role)), None)

    def named(self, role: Role) -> dict[str, str]:
        return {column: self.names[column] for column in self.having(role)}

    def take(self, columns: Iterable[str], role: Role) -> None:
        """Give the role to those of the columns that have none yet."""
        for column in columns:
            self.roles.setdefault(column, role)

    def left(self) -> list[str]:
        return [column for column in self.table.columns if column not in self.roles]

    def called(self, names: Sequence[str]) -> list[str]:
        """The columns left that have one of these loose names, in the order of the names."""
        left = {column: loose(self.headings[column].text) for column in self.left()}
        return [column for name in names for column, its in left.items() if its == name]

    def texts(self, column: str | None) -> list[str]:
        return [cell.text for cell in self.table.columns.get(column or "", ()) if cell.text]

    def status_in(self, column: str, row: int) -> str:
        text = self.table.columns[column][row].text
        if self.roles.get(column) is Role.VERDICT:
            return {"1": "pass", "0": "fail"}.get(text) or status_word(text)
        return coded_status(loose(column), text) or status_word(text)

    def unit(self, column: str) -> str | None:
        """The unit of the column's bare numbers."""
        return "s" if self.is_timed(column) else Heading.read(column).unit

    def own_name(self, column: str) -> str:
        """A table made by hand keeps a name such as `param_a` whole."""
        heading = self.headings[column]
        return heading.name if self.is_export else heading.text

    def is_timed(self, column: str) -> bool:
        return self.is_timing and column in headings.TIMING_NAMES

    def is_setting_by_name(self, column: str) -> bool:
        is_command = self.is_timing and column == "command"
        return is_command or self.headings[column].prefix is Prefix.SETTING

    def is_bookkeeping(self, column: str) -> bool:
        heading = self.headings[column]
        is_so = (
            heading.prefix is Prefix.INTERNAL or loose(heading.text) in headings.BOOKKEEPING_NAMES
        )
        return self.is_export and is_so and not self.is_timed(column)
