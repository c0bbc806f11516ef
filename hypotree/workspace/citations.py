"""What the log says behind each input fact of a proof."""

from collections.abc import Sequence
from functools import cache

from hypotree.logic.lab_facts import LAB_INPUTS
from hypotree.logic.situations import situations_of
from hypotree.model.atoms import Atom
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.proof import Citation
from hypotree.model.readings import Standing, Verdict
from hypotree.store.store import Store
from hypotree.views.bounds import clip
from hypotree.views.evidence import evidence_line
from hypotree.views.lab import dossier_lines
from hypotree.workspace.adoption import rules_in_force

_FROM_THE_READING = frozenset({*Verdict, "metric", "stale"})


class Citations:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._standing = cache(self._look_up)

    def __call__(self, fact: Atom) -> Sequence[Citation]:
        if fact.predicate == "override" and (override := self._standing(fact.args[0]).override):
            return [Citation(f"by {override.author}: {clip(override.reason, 200) or 'no reason'}")]
        results: Sequence[LoggedEvidence] = ()
        if fact.predicate in _FROM_THE_READING and (read := self._standing(fact.args[0]).reading):
            results = read.basis
        elif fact.predicate == "errors_in_a_row":
            results = self._standing(fact.args[0]).errors_in_a_row
        elif fact.predicate in ("reading", "basis"):
            results = (self._store.records.get(int(fact.args[1])),)
        elif fact.predicate in LAB_INPUTS:
            results = (self._store.records.get(int(fact.args[0])),)
        return self._cite(results) if results else []

    def _cite(self, results: Sequence[LoggedEvidence]) -> list[Citation]:
        dossiers = self._store.lab.dossiers(results)
        return [
            Citation(
                evidence_line(logged),
                logged.evidence.id,
                tuple(dossier_lines(logged.evidence, dossiers[logged.evidence.id])),
            )
            for logged in results
        ]

    def _look_up(self, node_id: str | int) -> Standing:
        thresholds = rules_in_force(self._store).thresholds
        found = situations_of(self._store, [str(node_id)], thresholds)
        return found[0].standing if found else Standing()
