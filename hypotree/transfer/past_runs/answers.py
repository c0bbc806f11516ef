"""Matches the cells of a question's column to its known answers, and drafts the new ones."""

import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from difflib import SequenceMatcher
from unicodedata import normalize

from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.nodes import Node
from hypotree.model.text import clip
from hypotree.model.units import Quantity, read_quantity, unit_in_name
from hypotree.project.tables import Cell, NumberReader, Table, has_decimal_commas
from hypotree.tools.graph import Hypothesis
from hypotree.transfer.past_runs.cells import check_no_error
from hypotree.transfer.plans import answer_fields, answer_text

# `010` is a code rather than ten.
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?", re.ASCII)
_SWITCH_WORDS = ("true", "false", "on", "off", "yes", "no")
# `tolune` is this much like `toluene`, but `EtOH` is not so much like `MeOH`.
_ALIKE = 0.8


class ColumnAnswers:
    """The answers in one column. `new` has the nodes to add for the cells read so far."""

    def __init__(
        self,
        table: Table,
        column: str,
        question: str,
        known: Iterable[Node],
        *,
        testable: bool,
        is_planned: bool,
    ) -> None:
        self._column, self._question, self._testable = column, question, testable
        self._by_text = {answer_text(node): node.id for node in known}
        self._planned = list(self._by_text) if is_planned else []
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

    def known_id(self, cell: Cell) -> str | None:
        """The answer that the cell spells exactly. It adds none."""
        return self._by_text.get(cell.text)

    def id_of(self, cell: Cell) -> str:
        if cell.text not in self._by_text:
            self._by_text[cell.text] = self._resolve(cell)
        return self._by_text[cell.text]

    def _resolve(self, cell: Cell) -> str:
        text = self._without_local_spelling(cell)
        if text in self._by_text:
            return self._by_text[text]
        match self._by_meaning.get(_meaning(text), []):
            case [node_id]:
                if not node_id.endswith(f"={text.removesuffix('.0')}"):  # As pandas writes 2.
                    self.respelt[text] = node_id
                return node_id
            case [first, second, *_]:
                raise Refusal(f"Line {cell.line}: {text!r} may be {first!r} or {second!r}.")
        check_no_error(cell, self._column)
        if meant := self._with_unit_of_heading(text):
            return self._by_text[meant]
        self._check_no_slip(cell, text)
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

    def _with_unit_of_heading(self, text: str) -> str | None:
        """The answer `60 °C`, for the cell `60` under `Temp (C)`."""
        if not (_NUMBER.fullmatch(text) and (unit := unit_in_name(self._column))):
            return None
        return next(
            (a for a in self._planned if read_quantity(a) == Quantity(float(text), unit)), None
        )

    def _check_no_slip(self, cell: Cell, text: str) -> None:
        """A slip would become an answer of its own, and split the results of the true one."""
        said = f"Line {cell.line}: {clip(text, 60)!r} in {self._column!r}"
        advice = "Correct it, or add it to the plan if it is a new answer."
        if near := next((answer for answer in self._planned if _is_near(text, answer)), None):
            raise Refusal(f"{said} is not in the plan, but {near!r} is. {advice}")
        are_numbers = self._planned and all(map(_NUMBER.fullmatch, self._planned))
        if are_numbers and re.search(r"\d", text) and not _NUMBER.fullmatch(text):
            raise Refusal(f"{said} is no plain number, as the plan's answers are. {advice}")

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
    if text.startswith("[") and text.endswith("]"):  # A list, as in `[64, 64]` or `["a", "b"]`.
        return tuple(item.strip(" '\"") for item in text[1:-1].split(","))
    return text.lower() if text.lower() in _SWITCH_WORDS else normalize("NFC", text)


def _is_near(text: str, answer: str) -> bool:
    """Another number or letter is another answer, as in `resnet50` or `ligand C`."""
    if _NUMBER.fullmatch(text) and _NUMBER.fullmatch(answer):
        return False
    if (ours := read_quantity(text)) and (theirs := read_quantity(answer)):
        is_bare = not (ours.unit and theirs.unit)
        return ours == theirs or (is_bare and ours.number == theirs.number)
    (stem, letter), (its_stem, its_letter) = (_lettered(each) for each in (text, answer))
    if stem == its_stem and letter != its_letter:
        return False
    first, second = (re.sub(r"[\s_-]", "", _appearance(each)) for each in (text, answer))
    if re.findall(r"\d+", first) != re.findall(r"\d+", second):
        return False
    is_shuffled = len(first) > 2 and sorted(first) == sorted(second)
    return is_shuffled or SequenceMatcher(None, first, second).ratio() >= _ALIKE


def _lettered(text: str) -> tuple[str, str]:
    found = re.fullmatch(r"(.+)[\s_-](\w)", _appearance(text))
    return (found[1], found[2]) if found else (text, "")


def _appearance(text: str) -> str:
    return normalize("NFKC", text).casefold().rstrip(".")
