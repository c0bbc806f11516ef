"""What has happened in a workspace: its events, its results, and how its beliefs have moved."""

from collections.abc import Iterable
from typing import NamedTuple

from hypotree.model import times
from hypotree.model.beliefs import Change
from hypotree.model.events import Event
from hypotree.model.evidence import Evidence
from hypotree.model.nodes import Status
from hypotree.store.store import Store


class BeliefDifference(NamedTuple):
    """`changes` has every node of the later moment, even if its status stayed the same."""

    changes: list[Change]
    added: list[str]
    removed: list[str]


def newest_events(store: Store, limit: int, offset: int) -> tuple[list[Event], int]:
    """Return a page from the end of the log, oldest first, and the length of the whole log."""
    length, _ = store.log.end()
    return store.log.newest(min(limit, length), min(offset, length))[::-1], length


def has_events_by(store: Store, time: str) -> bool:
    return bool(store.log.last_seq_by(time))


def compare_beliefs(store: Store, since: str, until: str | None) -> BeliefDifference:
    """Compare two moments. A new node counts as having been UNTESTED, as in every reply."""
    before = {node_id: held.status for node_id, held in store.history.held_at(since).items()}
    after = store.history.held_at(until or times.END_OF_TIME)
    changes = [
        Change(node_id, before.get(node_id, Status.UNTESTED), held.status, held.reason)
        for node_id, held in after.items()
    ]
    return BeliefDifference(changes, sorted(after.keys() - before), sorted(before.keys() - after))


def results_by_id(store: Store, evidence_ids: Iterable[int]) -> dict[int, Evidence]:
    """Look up results, in the order they were recorded. An unknown id is left out."""
    last = store.records.last_id()
    return {n: store.records.get(n).evidence for n in sorted(evidence_ids) if 1 <= n <= last}


def newest_result(store: Store, author: str) -> Evidence | None:
    """Find the author's newest result that has not been retracted."""
    newest = store.records.newest_live(author)
    return newest.evidence if newest else None
