"""Reads what a goal with a baseline has measured, and writes the facts for keep or discard."""

import struct
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from math import copysign, sqrt
from statistics import fmean, stdev

from hypotree.asp.terms import quote
from hypotree.engine.counted import Discounts, stored_discounts, without_discounted
from hypotree.evidence.best import constraint_value
from hypotree.evidence.turns import Round, Rounds
from hypotree.model.evidence import Evidence, LiveRecord, LoggedEvidence, time_of
from hypotree.model.nodes import Node, Regime
from hypotree.store.store import Store


class Campaign:
    """A goal with a baseline, and the changes that were tried on it."""

    def __init__(self, store: Store, goal: Node, discounts: Discounts | None = None) -> None:
        assert goal.metric
        assert goal.metric.baseline
        self._store, self._discounts = store, discounts
        self.goal, self.metric, self.baseline = goal, goal.metric, goal.metric.baseline
        self.is_noisy = goal.evidence_regime is Regime.STOCHASTIC

    @cached_property
    def change_ids(self) -> list[str]:
        """Oldest first."""
        return [i for i in self._store.changes.of(self.goal.id) if i != self.baseline]

    def has(self, node: Node) -> bool:
        return node.id == self.baseline or bool(node.change and node.change.goal_id == self.goal.id)

    def results(self, ids: Collection[str]) -> dict[str, Sequence[LoggedEvidence]]:
        """The results that count on these nodes, oldest first."""
        records = self._store.records.live(ids)
        discounts = (
            stored_discounts(self._store, ids) if self._discounts is None else self._discounts
        )
        counted = ((i, without_discounted(records.get(i, ()), discounts.get(i, ()))) for i in ids)
        return {node_id: LiveRecord.of(record).results for node_id, record in counted}

    def value(self, results: Sequence[LoggedEvidence]) -> float | None:
        """The mean of a node's rounds, or without noise its newest."""
        means = self.rounds_of(results)
        return fmean(means if self.is_noisy else means[-1:]) if means else None

    def rounds_of(self, results: Sequence[LoggedEvidence]) -> list[float]:
        return [fmean(found) for each in results if (found := self._values(each.evidence))]

    @property
    def noise(self) -> float | None:
        """The standard deviation of a round, as the latest verdict takes it."""
        return self._rounds.noise(len(self._measurements))[0] or None if self.is_noisy else None

    @cached_property
    def baseline_values(self) -> Mapping[str, float]:
        """What the baseline measured of each quantity that has a constraint."""
        results = [logged.evidence for logged in self.results([self.baseline])[self.baseline]]
        found = {
            c.name: constraint_value(self.goal, c.name, results) for c in self.goal.constraints
        }
        return {name: value for name, value in found.items() if value is not None}

    def facts(self, node: Node, results: Sequence[LoggedEvidence]) -> Iterator[str]:
        me, goal, metric = quote(node.id), quote(self.goal.id), self.metric
        if node.id == self.baseline:
            yield f"baseline({me},{goal})"
        else:
            yield f"change({me},{goal},{quote(self._against(node))})"
            for each in self.goal.constraints:
                if each.is_relative and each.name not in self.baseline_values:
                    yield f"awaits_limit({me},{goal},{quote(each.name)},{quote(self.baseline)})"
        if (value := self.value(results)) is None:
            return
        score, needed = metric.as_score(value), metric.gain_needed(value)
        yield f"scored({me},{goal},{quote(metric.name)},{self._terms(score)})"
        yield f"to_beat({me},{goal},{self._terms(score + needed)})"
        margin = self._rounds.margin(node.id) if self.is_noisy else 0
        if metric.target is not None and margin is not None:
            target = self._terms(metric.as_score(metric.target))
            yield f"toward_target({me},{goal},{self._terms(score - margin)},{target})"
        if self.is_noisy:
            yield f"gain_needed({me},{goal},{_terms(needed)})"
            yield from self._looks(node) if node.id != self.baseline else ()

    def _looks(self, change: Node) -> Iterator[str]:
        """At the best of its time, and at each earlier one that was measured beside it."""
        rounds, other = self._rounds, self._against(change)
        first = other
        yield f"takes_turns({quote(change.id)})"
        while True:
            value = self.value(self._all_results[other])
            if value is not None and (other == first or rounds.follows(other, change.id)):
                pair, needed = f"{quote(change.id)},{quote(other)}", self.metric.gain_needed(value)
                looks = rounds.looks(change.id, other, needed, self._kept_from.get(change.id))
                for number, look in enumerate(looks, 1):
                    yield f"gain({pair},{number},{_terms(look.gain)})"
                    yield f"gain_worth_a_round({pair},{number},{_terms(look.floor)})"
                    if look.least is not None:
                        yield f"least_gain({pair},{number},{_terms(look.least)})"
                    if look.is_last:
                        yield f"last_round({pair},{number})"
                if rounds.is_due(change.id, other):
                    yield f"measured_after({pair})"
            if other == self.baseline:
                return
            other = self._against(self._changes[other])

    def _against(self, change: Node) -> str:
        """The best when a change was made. If that is gone or is no older, it is the baseline."""
        assert change.change
        other, places = change.change.against, self._places
        return other if places.get(other, len(places)) < places[change.id] else self.baseline

    @cached_property
    def _places(self) -> dict[str, int]:
        return {node_id: place for place, node_id in enumerate(self.change_ids)}

    @cached_property
    def _changes(self) -> dict[str, Node]:
        return self._store.graph.nodes(self.change_ids)

    @cached_property
    def _all_results(self) -> dict[str, Sequence[LoggedEvidence]]:
        return self.results([self.baseline, *self.change_ids])

    @cached_property
    def _measurements(self) -> list[LoggedEvidence]:
        found = (r for each in self._all_results.values() for r in each if self._values(r.evidence))
        return sorted(found, key=lambda logged: (time_of(logged), logged.seq))

    @cached_property
    def _rounds(self) -> Rounds:
        def as_round(result: Evidence) -> Round:
            values = self._values(result)
            error = stdev(values) / sqrt(len(values)) if values[1:] else 0.0
            return Round(result.node_id, self.metric.as_score(fmean(values)), error)

        return Rounds([as_round(logged.evidence) for logged in self._measurements])

    @cached_property
    def _kept_from(self) -> dict[str, int]:
        """For each node that was once the best, the first round of a change compared with it."""
        first: dict[str, int] = {}
        for time, logged in enumerate(self._measurements):
            if change := self._changes.get(logged.evidence.node_id):
                first.setdefault(self._against(change), time)
        return first

    def _values(self, result: Evidence) -> Sequence[float]:
        """A crashed run's number is a placeholder."""
        return () if result.success == 0 else result.values(self.metric.name)

    def _terms(self, score: float) -> str:
        return _terms(score, shown=self.metric.as_score(score))


def campaigns(store: Store, discounts: Discounts | None = None) -> list[Campaign]:
    goals = store.graph.nodes(ids := store.changes.goals())
    return [Campaign(store, goals[goal_id], discounts) for goal_id in ids]


def compared_with(store: Store, nodes: Collection[Node]) -> list[str]:
    """The nodes whose facts hold numbers that were measured on these."""
    found = []
    for each in campaigns(store) if nodes else ():
        if any(n.id == each.baseline or (each.is_noisy and each.has(n)) for n in nodes):
            found += [each.baseline, *each.change_ids]
    return found


def _terms(number: float, shown: float | None = None) -> str:
    """A number as text, and as a tuple that sorts as it does, since the rules have only integers.

    It is rounded, so that a gain of exactly 2% is not lost to the last binary digit.
    """
    [bits] = struct.unpack("q", struct.pack("d", abs(float(f"{number:.13g}"))))
    parts = (int(copysign(bits >> shift & 2**21 - 1, number)) for shift in (42, 21, 0))
    return f'"{(number if shown is None else shown) + 0.0:.6g}",({",".join(map(str, parts))})'
