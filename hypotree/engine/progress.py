"""Reads what the rules concluded about a goal's changes: which is the best, and by how much."""

from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from hypotree.engine.improving import Campaign
from hypotree.model.beliefs import Belief
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.nodes import SETTLED, Status
from hypotree.store.store import Store


class Progress:
    def __init__(self, store: Store, campaign: Campaign) -> None:
        self._store, self.campaign = store, campaign
        self.beliefs = store.beliefs.of([campaign.baseline, *campaign.change_ids])
        self.changes = [self.beliefs[node_id] for node_id in campaign.change_ids]
        self.kept = [each.node_id for each in self.changes if each.status is Status.VERIFIED]

    @cached_property
    def best_id(self) -> str | None:
        """The kept change that gained most, or else the baseline unless it breaks a constraint."""
        baseline = self.campaign.baseline
        standing = [baseline] if self.beliefs[baseline].status is Status.VERIFIED else []
        broken = self._store.beliefs.findings("breaks", about=[*standing, *self.kept])
        out = {atom.args[0] for atom in broken if atom.args[1] == self.campaign.goal.id}
        running = (i for i in (*standing, *self.kept) if i not in out and self.value(i) is not None)
        return max(running, key=self.total_gain, default=None)

    @property
    def budget_left(self) -> int | None:
        budget = self.campaign.goal.budget
        return max(budget - sum(bool(b.readings) for b in self.changes), 0) if budget else None

    @property
    def fruitless_streak(self) -> int:
        """How many changes were discarded or rejected since the last one was kept."""
        judged = [each for each in self.changes if each.status in SETTLED and each.readings]
        return len(list(takewhile(lambda each: each.status is not Status.VERIFIED, judged[::-1])))

    def waiting(self) -> list[Belief]:
        """The changes that have results, and no verdict yet."""
        return [each for each in self.changes if each.status not in SETTLED and each.readings]

    def results(self, node_id: str) -> Sequence[LoggedEvidence]:
        if node_id not in self._results:
            self._results.update(self.campaign.results([node_id]))
        return self._results[node_id]

    def value(self, node_id: str) -> float | None:
        return self.campaign.value(self.results(node_id))

    def code_commit(self, node_id: str) -> str | None:
        named = (logged.evidence.code_commit for logged in reversed(self.results(node_id)))
        return next(filter(None, named), None)

    def reference(self, change_id: str) -> str | None:
        """What a change is compared with."""
        return self._references.get(change_id)

    def gain(self, change_id: str) -> float | None:
        """On its reference. With noise, it is from the rounds that were taken in turn."""
        reference, as_score = self.reference(change_id), self.campaign.metric.as_score
        if (found := self._gains.get((change_id, reference))) is not None:
            return found
        value, other = self.value(change_id), self.value(reference) if reference else None
        return None if value is None or other is None else as_score(value) - as_score(other)

    def total_gain(self, node_id: str) -> float:
        """On the baseline. It adds up the steps, as values from different times may drift."""
        return sum(self.gain(change_id) or 0 for change_id in self.chain_to(node_id))

    def chain_to(self, node_id: str) -> list[str]:
        """The kept changes that lead from the baseline to this one, which is the last."""
        chain = []
        while node_id in self._references:
            chain.append(node_id)
            node_id = self._references[node_id]
        return chain[::-1]

    @cached_property
    def _results(self) -> dict[str, Sequence[LoggedEvidence]]:
        return self.campaign.results([self.campaign.baseline, *self.kept])

    @cached_property
    def _references(self) -> dict[str, str]:
        found = self._store.beliefs.findings("reference", about=self.campaign.change_ids)
        return {str(change): str(other) for _, (change, other) in found}

    @cached_property
    def _gains(self) -> dict[tuple[str, str | None], float]:
        found = self._store.beliefs.findings("gained", about=self.campaign.change_ids)
        return {(str(change), str(other)): float(gain) for _, (change, other, gain) in found}
