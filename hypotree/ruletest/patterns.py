"""Reads the atoms of a test case, such as `suspect(mix, _)`, and matches them with conclusions."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from hypotree.asp import terms
from hypotree.asp.terms import ANONYMOUS, LARGEST_INTEGER, number_in, number_term, quote
from hypotree.model.atoms import Atom, Signature
from hypotree.model.errors import Refusal
from hypotree.model.predicates import PUBLIC, Kind

_NAME = r"_*[a-z][A-Za-z0-9_']*"
_ARGUMENT = r'"(?:[^"\\]|\\.)*"|[^\s",()]+'
_ATOM = re.compile(rf"({_NAME})\s*(?:\(\s*((?:{_ARGUMENT})(?:\s*,\s*(?:{_ARGUMENT}))*)\s*\))?")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,9}")
_CONSTANT = re.compile(rf"(?!not$){_NAME}")
_TEXTS = (Kind.NODE, Kind.HYPOTHESIS, Kind.QUESTION, Kind.TEXT)
_NUMBERS = (Kind.READING, Kind.NUMBER, Kind.DECIMAL)


@dataclass(frozen=True)
class Pattern:
    """An atom as a case writes it: as in a rule, except that an id needs no quotes."""

    predicate: str
    arguments: tuple[str, ...]
    given: frozenset[str] = frozenset()
    """The ids of the case's nodes. One that looks like a number, such as 3.10, is still text."""

    @classmethod
    def parse(cls, text: str) -> Self:
        if match := _ATOM.fullmatch(text.strip().removesuffix(".")):
            return cls(match[1], tuple(re.findall(_ARGUMENT, match[2] or "")))
        if text.count("(") > text.count(")"):
            raise ValueError(
                f"{text!r} has no closing bracket. Inside [ ], YAML splits an atom at its commas, "
                "so put each atom on a line of its own, after '- '."
            )
        raise ValueError(
            f"{text!r} is not an atom. Write a predicate with ids, words, numbers or _ as its "
            "arguments, as in suspect(mix, zinc)."
        )

    def __str__(self) -> str:
        return _written(self.predicate, self.arguments)

    @property
    def signature(self) -> Signature:
        return Signature(self.predicate, len(self.arguments))

    @property
    def words(self) -> list[str]:
        """The arguments that are neither numbers nor `_`."""
        texts = (a for a, kind in self._typed if a != ANONYMOUS and self._number(a, kind) is None)
        return [value for value in map(terms.value, texts) if isinstance(value, str)]

    def matches(self, atom: Atom) -> bool:
        return self.signature == (atom.predicate, len(atom.args)) and all(
            self._argument_matches(written, kind, str(actual))
            for (written, kind), actual in zip(self._typed, atom.args, strict=True)
        )

    def as_fact(self, node_ids: Collection[str]) -> str:
        if ANONYMOUS in self.arguments:
            raise Refusal(f"{self} cannot be taken as a fact. Put a value in place of _.")
        return _written(self.predicate, [_term(*each, node_ids) for each in self._typed]) + "."

    @property
    def _typed(self) -> list[tuple[str, Kind]]:
        public = PUBLIC.get(self.signature)
        kinds = public.kinds if public else [Kind.ANYTHING] * len(self.arguments)
        return list(zip(self.arguments, kinds, strict=True))

    def _number(self, written: str, kind: Kind) -> Fraction | None:
        is_text = kind in _TEXTS or (kind not in _NUMBERS and written in self.given)
        return None if is_text else number_in(written)

    def _argument_matches(self, written: str, kind: Kind, actual: str) -> bool:
        """A bare number matches by value, and anything else as it was typed."""
        if (number := self._number(written, kind)) is not None:
            return number == number_in(actual)
        return written == ANONYMOUS or _unquoted(written) == actual


def atom_text(atom: Atom) -> str:
    return _written(atom.predicate, [str(argument) for argument in atom.args])


def _written(predicate: str, arguments: Collection[str]) -> str:
    return f"{predicate}({', '.join(arguments)})" if arguments else predicate


def _unquoted(written: str) -> str:
    return str(terms.value(written)) if written.startswith('"') else written


def _term(written: str, kind: Kind, node_ids: Collection[str]) -> str:
    """Where text may stand, a decimal keeps its digits, as it does in a parameter or a table."""
    if kind in _NUMBERS and (number := number_in(written)) is not None:
        return number_term(number)
    is_small = _INTEGER.fullmatch(written) and abs(int(written)) <= LARGEST_INTEGER
    is_text = kind in _TEXTS or written in node_ids
    is_bare = not is_text and (is_small or _CONSTANT.fullmatch(written))
    return written if is_bare else quote(_unquoted(written))
