"""Finds cells that a spreadsheet's reader would take for numbers, and rows that are no data.

Text among numbers is an error where a rule computes with the column, as that rule would skip the
row. Elsewhere it is a note: `316L` may well stand among `304` and `316`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hypotree.asp.checking.project import CheckedRules, Complaint
from hypotree.asp.lexer import tokenize
from hypotree.asp.numbers import QUERY_FILE
from hypotree.asp.parsing import Rule
from hypotree.asp.terms import number_in, signature, split, value, variables
from hypotree.model.atoms import Signature
from hypotree.model.rule_problems import RuleProblem
from hypotree.model.text import clip

_MOST_CITED = 5
_ARITHMETIC = {"<", "<=", ">", ">=", "+", "-", "*", "/", "**", "\\"}
_WITH_UNIT = re.compile(r"[$€£¥]\s*[\d.,]+|[-+−]?\d[\d.,]*(?:\s*[%‰°$€£¥]\w?|\s+[^\W\d]\S{0,7})")
_VERSION = re.compile(r"\d+(?:\.\d+){2}\w*")
_TOTAL = re.compile(r"(?:(?:grand |sub-?)?totals?|sum|average|avg|mean)\W*", re.IGNORECASE)


class _Cell(NamedTuple):
    line: int
    text: str

    @property
    def is_number(self) -> bool:
        return number_in(self.text) is not None


class Finding(NamedTuple):
    problem: RuleProblem
    is_error: bool


def table_findings(project: CheckedRules) -> Iterator[Finding]:
    rules = [rule for rule in project.own_rules if rule.file != QUERY_FILE]
    for table, file in project.rules.table_predicates.items():
        rows = [
            [_Cell(line, str(value(term))) for term in split(fact.removesuffix("."))[1]]
            for line, fact in enumerate(project.rules.project[file].split("\n")[1:], 2)
            if fact
        ]
        columns = [[cell for cell in column if cell.text] for column in zip(*rows, strict=False)]
        yield from _totals(file, rows, columns)
        for position, cells in enumerate(columns):
            user = next((r for r in rules if _computes(r, table, position)), None)
            if odd := _texts_among_numbers(cells, is_computed_with=bool(user)):
                complaint = _about_text(odd, position, user, is_first=odd[0] in rows[0])
                yield Finding(RuleProblem(file, odd[0].line, *complaint, ""), is_error=bool(user))


def _texts_among_numbers(cells: Sequence[_Cell], *, is_computed_with: bool) -> list[_Cell]:
    texts = [cell for cell in cells if not cell.is_number]
    amounts = len(cells) - sum(not _WITH_UNIT.fullmatch(cell.text) for cell in texts)
    if is_computed_with:
        return texts if amounts else []
    is_numeric = amounts * 2 > len(cells)
    return [cell for cell in texts if is_numeric and not _VERSION.fullmatch(cell.text)]


def _about_text(
    odd: Sequence[_Cell], position: int, user: Rule | None, *, is_first: bool
) -> Complaint:
    clash = f"{user.location} computes with it" if user else "the column holds numbers"
    message = f"{clip(odd[0].text)!r} in column {position + 1} is text, but {clash}."
    if others := [str(cell.line) for cell in odd[1:]]:
        more = f" and {len(others) - _MOST_CITED:,} more" if others[_MOST_CITED:] else ""
        message += f" So is the cell on line {', '.join(others[:_MOST_CITED])}{more}."
    if is_first and not any(map(str.isdigit, odd[0].text[:2])):
        return Complaint(message, "If this is a row of units, move them into the header.")
    return Complaint(message, "Write the number alone, or nothing. A unit goes in the header.")


def _totals(
    file: str, rows: Sequence[Sequence[_Cell]], columns: Sequence[Sequence[_Cell]]
) -> Iterator[Finding]:
    """A row of totals is an error if it does add up. A pooling method may be called `sum`."""
    for line, word in [row[0] for row in rows[1:] if _TOTAL.fullmatch(row[0].text)][-_MOST_CITED:]:
        is_sure = any(_adds_up(cells, line) for cells in columns)
        if is_sure or "total" in word.lower() or line == rows[-1][0].line:
            message = f"{word!r} looks like a row of totals, but rules read it as one more fact."
            yield Finding(RuleProblem(file, line, message, "Remove the row.", ""), is_sure)
        if is_sure:
            return


def _adds_up(cells: Sequence[_Cell], line: int) -> bool:
    above = [number_in(cell.text) or 0 for cell in cells if cell.line < line and cell.is_number]
    total = next((number_in(cell.text) for cell in cells if cell.line == line), None)
    return len(set(above) - {0}) > 1 and total == sum(above)


def _computes(rule: Rule, table: Signature, position: int) -> bool:
    """Whether the rule orders the column's cells, or does arithmetic on them."""
    names = {
        name
        for clause in rule.clauses
        for atom in clause.atoms_read
        if signature(atom) == table
        for name in variables(split(atom)[1][position])
    }
    words = ["", "", *(token.text for token in tokenize(rule.source)), ""] if names else []
    return any(
        word in names and (_ARITHMETIC & {before, after} or (first, before) == ("#sum", "{"))
        for first, before, word, after in zip(*(words[at:] for at in range(4)), strict=False)
    )
