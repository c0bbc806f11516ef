"""Beliefs are a function of the log: any store, at any moment, can be made again from it."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby, islice, takewhile

from hypotree.engine.adoption import rules_in_force
from hypotree.engine.inputs import load_measured
from hypotree.engine.settling import settle
from hypotree.engine.value_names import name_values
from hypotree.model.events import (
    Event,
    NodeAmended,
    NodeDeclared,
    ValuesNamed,
)
from hypotree.store import tables
from hypotree.store.sqlite import Sqlite
from hypotree.store.store import Store

_EVENTS_A_PORTION = 2000


def replay(events: Iterable[Event], into: Store) -> None:
    """Append `events` and settle after each batch, which gives the same history too."""
    for _, batch in groupby(events, key=lambda event: event.batch):
        replay_at_once(batch, into)


def replay_at_once(events: Iterable[Event], into: Store) -> None:
    """Beliefs do not depend on the way to them, so one solve gives all but their history.

    Each event is projected before the next is asked for.
    """
    _replay_portions(([event] for event in events), into)


def _replay_portions(portions: Iterable[list[Event]], into: Store) -> None:
    touched: dict[str, None] = {}
    last = None
    for portion in portions:
        into.log.append(*portion)
        touched.update(dict.fromkeys(into.project(*portion)))
        last = portion[-1]
    if last and touched:
        settle(into, rules_in_force(into), touched, last)


@contextmanager
def scratch_store(*, write: bool = True) -> Iterator[Store]:
    with closing(Sqlite()) as db, db.transaction(write=write):
        yield Store(db)


@contextmanager
def as_of(store: Store, time: str | None) -> Iterator[Store]:
    """The beliefs of that time, under the rules of that time. With no time, `store` itself."""
    if time is None or time >= store.log.end()[1]:
        yield store
        return
    with scratch_store() as past:
        rebuild_past(store, time, into=past)
        yield past


def moments(store: Store, times: Iterable[str]) -> Generator[tuple[str, Store], None, None]:
    """The beliefs at each of these rising times, in one pass. Each is gone when the next comes."""
    with scratch_store() as past:
        for time in times:
            rebuild_past(store, time, into=past)
            yield time, past


@contextmanager
def copy_of(store: Store) -> Iterator[Store]:
    with closing(Sqlite()) as db:
        tables.copy_all(store.db, db)
        with db.transaction(write=True):
            yield Store(db)


def rebuild_past(store: Store, time: str, into: Store) -> None:
    """`into` is empty, or holds an earlier time."""
    until = store.log.last_seq_by(time)
    events = takewhile(lambda event: event.seq <= until, store.log.events(after=into.log.end()[0]))
    _replay_portions(iter(lambda: list(islice(events, _EVENTS_A_PORTION)), []), into)
    into.history.replace_with(store.history, until_seq=until)


def names_at_the_time(store: Store) -> list[ValuesNamed]:
    """For a log of release 1.0: the metric that its goal had when each value was recorded."""
    stated = (e.payload for e in store.log.events())
    nodes = (each.node for each in stated if isinstance(each, NodeDeclared | NodeAmended))
    if len({node.metric.name for node in nodes if node.metric}) < 2:
        return []  # Every value is of the one metric, and is named when it is next judged.
    by_name: dict[str, list[int]] = defaultdict(list)
    with scratch_store() as past:
        for _, batch in groupby(store.log.events(), key=lambda event: event.batch):
            touched = {node_id for event in batch for node_id in past.project(event)}
            for named in name_values(load_measured(past, touched)):
                past.records.name_values(named.evidence_ids, named.metric_name)
                by_name[named.metric_name] += named.evidence_ids
    return [ValuesNamed(tuple(sorted(ids)), name) for name, ids in sorted(by_name.items())]
