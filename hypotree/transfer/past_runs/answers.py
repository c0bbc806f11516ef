"""Matches the cells of a question's column to its known answers, and drafts the new ones."""

import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from unicodedata import normalize

from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.nodes import Node
from hypotree.project.tables import Cell, NumberReader, Table, has_decimal_commas
from hypotree.tools.graph import Hypothesis
from hypotree.transfer.plans import answer_fields, answer_text

# `010` is a code rather than ten.
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?", re.ASCII)
_SWITCH_WORDS = ("true", "false", "on", "off", "yes", "no")


class ColumnAnswers:
    """The answers in one column. `ids` has a node id for each row, and `new` the nodes to add."""

    def __init__(
        self, table: Table, column: str, question: str, known: Iterable[Node], *, testable: bool
    ) -> None:
        self._question, self._testable = question, testable
        self._by_text = {answer_text(node): node.id for node in known}
        self._by_meaning: dict[object, list[str]] = {}
        for text, node_id in self._by_text.items():
            self._by_meaning.setdefault(_meaning(text), []).append(node_id)
        self._by_appearance = {
            _appearance(text): node_id for text, node_id in self._by_text.items()
        }
        self.look_alikes: dict[str, str] = {}
        """Each new answer that may be a slip for another."""
        self.new: list[Hypothesis] = []
        self.respelt: dict[str, str] = {}
        """The ids of the answers that a cell spells in another way, by that spelling."""
        cells = table.columns[column]
        self._numbers = NumberReader(table, cells)
        # Between commas, a quoted `0,1` may as well be a list, unless other columns have such.
        others = (cell for name, each in table.columns.items() if name != column for cell in each)
        self._trusts_commas = table.delimiter != "," or has_decimal_commas(others)
        self.ids = [self._id_of(cell, column) for cell in cells]

    def _id_of(self, cell: Cell, column: str) -> str:
        if not cell.text:
            raise Refusal(
                f"Line {cell.line} has no {column!r}. Fill it in, with a word such as `none` if "
                "it did not apply, or leave the column out with --ignore."
            )
        if cell.text not in self._by_text:
            self._by_text[cell.text] = self._resolve(cell)
        return self._by_text[cell.text]

    def _resolve(self, cell: Cell) -> str:
        text = self._without_local_spelling(cell)
        if text in self._by_text:
            return self._by_text[text]
        match self._by_meaning.get(_meaning(text), []):
            case [node_id]:
                self.respelt[text] = node_id
                return node_id
            case [first, second, *_]:
                raise Refusal(f"Line {cell.line}: {text!r} may be {first!r} or {second!r}.")
        fields = answer_fields(self._question, text)
        with refusals_at(f"Line {cell.line}"):
            self.new.append(
                Hypothesis.parse(
                    fields | {"statement": fields["node_id"], "testable": self._testable}
                )
            )
        node_id = self._by_text[text] = str(fields["node_id"])
        if (twin := self._by_appearance.setdefault(_appearance(text), node_id)) != node_id:
            self.look_alikes[node_id] = twin
        self._by_meaning[_meaning(text)] = [node_id]
        return node_id

    def _without_local_spelling(self, cell: Cell) -> str:
        if self._trusts_commas:
            return self._numbers.plain(cell) or cell.text
        with suppress(Refusal):
            if (plain := self._numbers.plain(cell)) and _meaning(plain) in self._by_meaning:
                return plain
        return cell.text


def _meaning(text: str) -> object:
    """A key that is equal for two spellings of one answer.

    Spreadsheets write `0.10` for 0.1 and `TRUE` for true. Otherwise case matters: `Co`, `CO`.
    """
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    return text.lower() if text.lower() in _SWITCH_WORDS else normalize("NFC", text)


def _appearance(text: str) -> str:
    return normalize("NFKC", text).casefold().rstrip(".")
