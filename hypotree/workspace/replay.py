"""Beliefs are a function of the log: any store, at any moment, can be made again from it."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby, takewhile

from hypotree.model.events import Event
from hypotree.store.database import Database
from hypotree.store.store import Store
from hypotree.workspace.adoption import rules_in_force
from hypotree.workspace.settling import settle


def replay(events: Iterable[Event], into: Store) -> None:
    """Append `events` and settle after each batch, which gives the same history too."""
    for _, batch in groupby(events, key=lambda event: event.batch):
        _apply(batch, into)


@contextmanager
def scratch_store(*, write: bool = True) -> Iterator[Store]:
    with closing(Database(None)) as db, db.transaction(write=write):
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


@contextmanager
def copy_of(store: Store) -> Iterator[Store]:
    with closing(Database(None)) as db:
        store.db.copy_to(db)
        with db.transaction(write=True):
            yield Store(db)


def rebuild_past(store: Store, time: str, into: Store) -> None:
    """Beliefs do not depend on the way to them, so one solve at the end is enough."""
    last_batch = store.log.last_batch_by(time)
    _apply(takewhile(lambda event: event.batch <= last_batch, store.log.events()), into)
    into.history.replace_with(store.history, until_seq=into.log.end()[0])


def _apply(events: Iterable[Event], store: Store) -> None:
    touched: set[str] = set()
    last = None
    for last in events:
        store.log.append(last)
        touched.update(store.project(last))
    if last:
        settle(store, rules_in_force(store), touched, last)
