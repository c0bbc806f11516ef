"""Chooses the words for an atom."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import NamedTuple

from hypotree.logic.proving.negation import negated
from hypotree.logic.term_text import ANONYMOUS, Signature, signature, split, value
from hypotree.logic.wording import Meaning, fill, placeholders


class Phrase(NamedTuple):
    sentence: str
    nodes: tuple[str, ...]
    """The ids of the nodes that it mentions."""


@dataclass(frozen=True)
class Phrasing:
    meanings: Mapping[Signature, Meaning]
    node_terms: Set[str]

    def of_atom(self, atom: str) -> Phrase:
        """By the meaning of its predicate, or else as it is written."""
        meaning = self.meanings.get(signature(atom))
        if meaning is None:
            return self._as_written(atom)
        return self.of_wording(meaning.wording, _arguments(meaning, atom))

    def of_absence(self, atom: str) -> Phrase:
        """Says that `atom` does not hold."""
        if meaning := self.meanings.get(signature(atom)):
            terms = _arguments(meaning, atom)
            unknown = [name for name in meaning.parameters if name not in terms]
            if opposite := negated(meaning.wording, unknown):
                return self.of_wording(opposite, terms)
        sentence, nodes = self.of_atom(atom)
        return Phrase(f"not the case: {sentence}", nodes)

    def of_conclusion(self, atom: str, wording: str | None, terms: Mapping[str, str]) -> Phrase:
        """By the wording of the rule that concluded it, with that rule's variables."""
        if wording:
            return self.of_wording(wording, terms)
        # "big is refuted" would hide the only reason that `refute("big",over_budget)` gives.
        meaning = self.meanings.get(signature(atom))
        if meaning and meaning.words_every_argument:
            return self.of_atom(atom)
        return self._as_written(atom)

    def of_wording(self, wording: str, terms: Mapping[str, str]) -> Phrase:
        mentioned = {name: terms[name] for name in placeholders(wording) if name in terms}
        sentence = fill(wording, {name: value(term) for name, term in mentioned.items()})
        return Phrase(sentence, self._nodes(mentioned.values()))

    def _as_written(self, atom: str) -> Phrase:
        return Phrase(atom, self._nodes(split(atom)[1]))

    def _nodes(self, terms: Iterable[str]) -> tuple[str, ...]:
        return tuple(str(value(term)) for term in dict.fromkeys(terms) if term in self.node_terms)


def _arguments(meaning: Meaning, atom: str) -> dict[str, str]:
    terms = zip(meaning.parameters, split(atom)[1], strict=True)
    return {name: term for name, term in terms if term != ANONYMOUS}
