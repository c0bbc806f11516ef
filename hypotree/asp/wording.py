"""Reads the comments that put rules and predicates into words, and fills in their variables.

%! name: wording with {Variable}        names and words the next rule
%= predicate(Argument): wording         says what a predicate means
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from hypotree.model.atoms import Signature

_LABEL = re.compile(r"%!\s*(?:(?P<name>[\w.-]+)\s*(?::|$))?(?P<wording>.*)")
_MEANING = re.compile(
    r"%=\s*(?P<predicate>-?[\w']+)\s*(?:\((?P<parameters>[^()]*)\))?\s*:\s*(?P<wording>.+)"
)
_PLACEHOLDER = re.compile(r"\{(?P<variable>[\w']+)\}")


@dataclass(frozen=True)
class Label:
    """What a `%!` comment says. It may leave out either part."""

    name: str | None = None
    wording: str | None = None


@dataclass(frozen=True)
class Meaning:
    """What a `%=` comment says."""

    predicate: str
    parameters: tuple[str, ...]
    wording: str

    @property
    def signature(self) -> Signature:
        return Signature(self.predicate, len(self.parameters))

    @property
    def words_every_argument(self) -> bool:
        return set(self.parameters) <= set(placeholders(self.wording))


def read_label(comment: str) -> Label | None:
    match = _LABEL.fullmatch(comment.strip())
    return Label(match["name"], match["wording"].strip() or None) if match else None


def read_meaning(comment: str) -> Meaning | None:
    match = _MEANING.fullmatch(comment.strip())
    if not match:
        return None
    parameters = (match["parameters"] or "").replace(",", " ").split()
    return Meaning(match["predicate"], tuple(parameters), match["wording"])


@lru_cache(maxsize=1024)
def placeholders(wording: str) -> Sequence[str]:
    """The variables that `wording` mentions, in order."""
    return tuple(match["variable"] for match in _PLACEHOLDER.finditer(wording))


def fill(wording: str, values: Mapping[str, str | int]) -> str:
    """`wording` as a sentence.

    A variable with no value reads "something", except that `depth {Depth}` reads "any depth".
    """
    sentence, *pieces = _PLACEHOLDER.split(wording)
    for variable, following in zip(pieces[::2], pieces[1::2], strict=True):
        noun = variable.lower()
        if variable in values:
            sentence += str(values[variable]) or '""'
        elif sentence.endswith(f" {noun} "):
            sentence = f"{sentence.removesuffix(f'{noun} ')}any {noun}"
        else:
            sentence += "something"
        sentence += following
    return sentence
