"""Gives an atom a sentence, from the `%!` and `%=` comments in the rule files.

For an atom that does not hold, a simple wording is negated ("a is not dead"). Any other gets
"not the case:" in front.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from hypotree.asp.lowering import without_calls
from hypotree.asp.model import SolvedModel
from hypotree.asp.terms import ANONYMOUS, signature, split, value, variables, with_values
from hypotree.asp.wording import Meaning, fill, placeholders
from hypotree.model.atoms import Signature
from hypotree.model.predicates import PUBLIC, Kind, Origin

# In "is confirmed and alive", a "not" would seem to deny only the first half.
_COMPOUND = re.compile(r"[,;:]|\b(?:and|but|not|no|only|all|some)\b")
_SUBJECT = r"^(\{[\w']+\})"
_REWRITES = [
    (re.compile(rf"{_SUBJECT} (is|was|can) "), r"\1 \2 not "),
    (re.compile(rf"{_SUBJECT} has an? "), r"\1 has no "),
    (re.compile(rf"{_SUBJECT} (?:has )?([a-z]+[^e ]ed)\b(?!.* or )"), r"\1 has not \2"),
    (re.compile(rf"{_SUBJECT} has (?=[a-z]+ \{{)"), r"\1 does not have "),
    (re.compile(rf"{_SUBJECT} fell "), r"\1 has not fallen "),
    (re.compile(rf"{_SUBJECT} ([a-z]+[^aeiosu ])s\b(?!.* or )"), r"\1 does not \2"),
    (re.compile(r"^there is an? "), "there is no "),
    (re.compile(r"^every "), "not every "),
]


class Phrase(NamedTuple):
    sentence: str
    nodes: tuple[str, ...]
    """The ids of the nodes that it mentions."""


@dataclass(frozen=True)
class Phrasing:
    meanings: Mapping[Signature, Meaning]
    solution: SolvedModel

    def of_atom(self, atom: str) -> Phrase:
        """Words an atom by its predicate's `%=` meaning. With none, it is left as written."""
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
                return self.of_wording(opposite, terms | _statuses_in_capitals(meaning, terms))
        sentence, nodes = self.of_denied(atom)
        return Phrase(f"not the case: {sentence}", nodes)

    def of_denied(self, atom: str) -> Phrase:
        """Words an atom that does not hold, to follow "not the case".

        Rules are told nothing of a result that does not count, whatever it measured or says.
        """
        meaning, public = self.meanings.get(signature(atom)), PUBLIC.get(signature(atom))
        if not (meaning and public and public.origin is Origin.RESULT):
            return self.of_atom(atom)
        terms, wording = _arguments(meaning, atom), meaning.wording
        if "Id" not in terms:
            wording = re.sub(r"^result \{Id\}( on \S+)?", r"a result\1 that counts", wording)
        elif not self._is_told_of(terms["Id"]):
            wording = re.sub(r"^result \{Id\}( on \S+)?", r"\g<0> counts, and", wording)
        return self.of_wording(wording, terms)

    def _is_told_of(self, result: str) -> bool:
        atoms = ("reading(_,{},_,_)", "measured({},_,_)", "label({},_,_)", "age_days({},_)")
        return result.isdigit() and any(self.solution.holds([a.format(result)]) for a in atoms)

    def of_conclusion(self, atom: str, wording: str | None, terms: Mapping[str, str]) -> Phrase:
        """Words an atom by the `%!` wording of its rule, filled in with the rule's variables."""
        if wording:
            return self.of_wording(wording, terms)
        # "big is refuted" would hide the only reason that `refute("big",over_budget)` gives.
        meaning = self.meanings.get(signature(atom))
        if meaning and meaning.words_every_argument:
            return self.of_atom(atom)
        return self._as_written(atom)

    def of_wording(self, wording: str, terms: Mapping[str, str]) -> Phrase:
        mentioned = {name: terms[name] for name in placeholders(wording) if name in terms}
        shown = self.solution.functions.rounding.of_terms(mentioned, wording)
        sentence = fill(wording, {name: value(without_calls(t)) for name, t in shown.items()})
        return Phrase(sentence, self._nodes(mentioned.values()))

    def of_comparison(self, text: str, terms: Mapping[str, str]) -> str:
        used = {name: terms[name] for name in variables(text) if name in terms}
        return with_values(text, self.solution.functions.rounding.of_terms(used, text))

    def _as_written(self, atom: str) -> Phrase:
        shown = without_calls(self.solution.functions.rounding.of_text(atom))
        return Phrase(shown, self._nodes(split(atom)[1]))

    def _nodes(self, terms: Iterable[str]) -> tuple[str, ...]:
        nodes = self.solution.node_terms
        return tuple(str(value(term)) for term in dict.fromkeys(terms) if term in nodes)


def negated(wording: str, unknown: Collection[str]) -> str | None:
    """The opposite of `wording`, for any value of its `unknown` variables. None if unsure."""
    if _COMPOUND.search(wording):
        return None
    subject, _, rest = wording.partition(" ")
    if subject in {f"{{{name}}}" for name in unknown}:
        # Only the node's own part of the graph was looked at, so say no more than that.
        is_general = set(placeholders(wording)) <= set(unknown)
        nothing = "nothing connected to it" if is_general else "nothing"
        return _with_anything(f"{nothing} {rest}", unknown)
    rewritten = (pattern.sub(opposite, wording) for pattern, opposite in _REWRITES)
    opposite = next((text for text in rewritten if text != wording), None)
    return opposite and _with_anything(opposite, unknown)


def _with_anything(wording: str, unknown: Collection[str]) -> str:
    for name in unknown:
        placeholder, noun = re.escape(f"{{{name}}}"), re.escape(name.lower())
        wording = re.sub(rf"\b(?:the )?{noun} {placeholder}", f"any {name.lower()}", wording)
        wording = re.sub(rf" at {placeholder} \w+$", "", wording)  # An amount, and its unit.
        if name == "Number":
            wording = wording.replace(" at {Number}", "")
        wording = re.sub(placeholder, "anything", wording)
    return wording


def _arguments(meaning: Meaning, atom: str) -> dict[str, str]:
    terms = zip(meaning.parameters, split(atom)[1], strict=True)
    return {name: term for name, term in terms if term != ANONYMOUS}


def _statuses_in_capitals(meaning: Meaning, terms: Mapping[str, str]) -> dict[str, str]:
    """Rules write a status in lower case, but readers know it as `VERIFIED`."""
    public = PUBLIC.get(meaning.signature)
    kinds = dict(zip(meaning.parameters, public.kinds, strict=True)) if public else {}
    return {name: term.upper() for name, term in terms.items() if kinds.get(name) is Kind.STATUS}
