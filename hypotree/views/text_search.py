"""Ranked search over what nodes state, what their results remark, and why a result
does not count.

A term matches as a literal substring, so punctuation needs no escaping, and scripts without
spaces need no word splitting.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from hypotree.model.errors import Refusal
from hypotree.model.text import clip
from hypotree.store.store import Store
from hypotree.views.bounds import Json
from hypotree.views.uncounted import uncounted_on

_TERM = re.compile(r'"([^"]+)"(?!\S)|(\S+)')
_MOST_TERMS = 32
_MOST_WITHOUT_A_NODE = 5
# BM25's k1 and b, at their usual values.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.75
_STATEMENT_WEIGHT = 3
_EXCERPT = 160
_BEFORE_MATCH = 40


class _Remark(NamedTuple):
    """Text that belongs to one result. `label` marks a result that does not count."""

    evidence_id: int
    text: str
    label: str = ""


class TextSearch:
    def __init__(self, store: Store, query: str) -> None:
        self._store = store
        self._terms = _terms(query)
        self._results: dict[str, list[_Remark]] = defaultdict(list)
        for evidence in store.texts.results_with_remarks():
            if self._terms_in(evidence.remarks):
                self._results[evidence.node_id].append(_Remark(evidence.id, evidence.remarks))
        self._uncounted = [each for each in uncounted_on(store) if self._terms_in(each.reason)]
        for each in self._uncounted:
            remark = _Remark(each.evidence.id, each.reason, f"{each.how}: ")
            self._results[each.evidence.node_id].append(remark)

    def without_a_node(self) -> list[str]:
        """A sentence for each uncounted result that holds every term, but whose node is gone."""
        whole = [e for e in self._uncounted if self._terms_in(e.reason) == len(self._terms)]
        present = self._store.beliefs.of({each.evidence.node_id for each in whole})
        gone = [each for each in whole if each.evidence.node_id not in present]
        return [f"On a node that is gone, {each.sentence}" for each in gone[:_MOST_WITHOUT_A_NODE]]

    def ranked(self) -> list[str]:
        """The nodes that hold every term, by BM25. Ties go to the oldest."""
        stated = self._store.texts.of_nodes(self._terms, self._results)
        if not stated:
            return []
        texts = {node_id: (text, self._remarks(node_id)) for node_id, text in stated.items()}
        holders = [
            {node_id for node_id, (said, noted) in texts.items() if term in said or term in noted}
            for term in self._terms
        ]
        holding_all = set.intersection(*holders)
        hits = {node_id: parts for node_id, parts in texts.items() if node_id in holding_all}
        frequencies = [self._frequencies(term, hits) for term in self._terms]
        lengths = {node_id: sum(map(len, parts)) for node_id, parts in texts.items()}
        usual_length, nodes = fmean(lengths.values()), self._store.graph.count()

        def score(node_id: str) -> float:
            bulk = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths[node_id] / usual_length
            return sum(
                _rarity(len(ids), nodes) * found[node_id] / (found[node_id] + _SATURATION * bulk)
                for ids, found in zip(holders, frequencies, strict=True)
            )

        return sorted(hits, key=score, reverse=True)

    def match_in(self, node_id: str) -> Json:
        """An excerpt of the statement or the result that holds the most terms."""
        node = self._store.graph.node(node_id)
        places = [_Remark(0, node.statement), _Remark(0, node.title or "")]
        places += self._results.get(node_id, ())
        best = max(places, key=lambda place: self._terms_in(place.text))
        origin = {"evidence_id": best.evidence_id} if best.evidence_id else {}
        return {"match": best.label + self._excerpt(best.text), **origin}

    def _remarks(self, node_id: str) -> str:
        remarks = self._results.get(node_id)
        return "\n".join(remark.text for remark in remarks).casefold() if remarks else ""

    def _terms_in(self, text: str) -> int:
        folded = text.casefold()
        return sum(term in folded for term in self._terms)

    def _frequencies(self, term: str, texts: Mapping[str, tuple[str, str]]) -> dict[str, int]:
        """A whole word counts twice, so that `rate` prefers itself to `nitrate`."""
        whole_word = re.compile(rf"(?<!\w){re.escape(term)}(?!\w)")

        def count(text: str) -> int:
            return text.count(term) + len(whole_word.findall(text)) if term in text else 0

        return {
            node_id: frequency
            for node_id, (stated, remarked) in texts.items()
            if (frequency := _STATEMENT_WEIGHT * count(stated) + count(remarked))
        }

    def _excerpt(self, text: str) -> str:
        found = re.search("|".join(map(re.escape, self._terms)), text, re.IGNORECASE)
        start = max(found.start() - _BEFORE_MATCH, 0) if found and len(text) > _EXCERPT else 0
        return clip(" ".join((f"…{text[start:]}" if start else text).split()), _EXCERPT)


def is_loose(query: str) -> bool:
    """Whether other words may do: it has no phrase in double quotes."""
    return not any(phrase for phrase, _ in _TERM.findall(query))


def _terms(query: str) -> Sequence[str]:
    """Words, and phrases in double quotes."""
    terms = {phrase or word: None for phrase, word in _TERM.findall(query.casefold())}
    if not 0 < len(terms) <= _MOST_TERMS:
        raise Refusal(f"A search takes 1 to {_MOST_TERMS} words. Give the most telling ones.")
    return list(terms)


def _rarity(holding: int, total: int) -> float:
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))
