"""Reads which results count, from what the rules last discounted."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias

from hypotree.model.atoms import Atom
from hypotree.model.evidence import LoggedEvidence, Override
from hypotree.store.store import Store

Discounts: TypeAlias = Mapping[str, Mapping[int, tuple[str, ...]]]
"""For each node, the ids of its results that do not count, each with the rules' reasons."""


def stored_discounts(store: Store, ids: Collection[str] | None) -> Discounts:
    """What the rules last discounted, on these nodes or on all."""
    return discounts_in(store.beliefs.findings("discounted", about=ids))


def discounts_in(atoms: Iterable[Atom]) -> Discounts:
    found: dict[str, dict[int, tuple[str, ...]]] = defaultdict(dict)
    for _, (node_id, number, why) in sorted(atoms, key=repr):
        reasons = found[str(node_id)]
        reasons[int(number)] = (*reasons.get(int(number), ()), str(why))
    return dict(found)


def counted_records(
    store: Store, ids: Collection[str]
) -> dict[str, Sequence[LoggedEvidence | Override]]:
    """Each node's overrides, and its results that are neither retracted nor discounted."""
    records = store.records.live(ids)
    discounts = stored_discounts(store, records) if records else {}
    return {i: without_discounted(record, discounts.get(i, ())) for i, record in records.items()}


def without_discounted(
    record: Sequence[LoggedEvidence | Override], discounted: Collection[int]
) -> Sequence[LoggedEvidence | Override]:
    if not discounted:
        return record
    return [e for e in record if isinstance(e, Override) or e.evidence.id not in discounted]
