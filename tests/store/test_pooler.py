"""Workspaces that share server connections, behind a real PgBouncer in transaction mode."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
from lab import Lab

SESSION_STATE = """SELECT name FROM pg_settings WHERE source = 'session' AND setting != reset_val
        AND name != 'application_name'
    UNION ALL SELECT name FROM pg_prepared_statements
    UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory'
    UNION ALL SELECT relname FROM pg_class WHERE relnamespace = pg_my_temp_schema()"""


@pytest.fixture
def open_workspace(pooler_url, tmp_path):
    prefix = f"pooled_{secrets.token_hex(6)}"
    with ExitStack() as opened:
        yield lambda name: opened.enter_context(
            Lab(f"{pooler_url}?schema={prefix}_{name}", project=tmp_path)
        )


@pytest.fixture
def neighbour(pooler_url):
    """Another program that uses the pool."""
    with psycopg.connect(pooler_url, autocommit=True, prepare_threshold=None) as connection:
        yield connection


def test_two_workspaces_stay_apart(open_workspace):
    one, two = open_workspace("one"), open_workspace("two")
    one.create("a")
    two.create("b")
    assert (one.statuses(), two.statuses()) == ({"a": "UNTESTED"}, {"b": "UNTESTED"})
    for _ in range(8):  # Often enough for the driver to want to prepare its statements.
        one.record(a=1)
        two.record(b=0)
    assert open_workspace("one").statuses() == {"a": "VERIFIED"}
    assert open_workspace("two").statuses() == {"b": "INVALIDATED"}


def test_writers_that_start_at_once_each_reach_their_own_workspace(open_workspace):
    def work(lab, name):
        for number in range(3):
            lab.create(f"{name}{number}")

    labs = [open_workspace(name) for name in ("one", "one", "two", "two")]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, labs, "abcd"))
    assert sorted(labs[0].statuses()) == ["a0", "a1", "a2", "b0", "b1", "b2"]
    assert sorted(labs[2].statuses()) == ["c0", "c1", "c2", "d0", "d1", "d2"]


def test_nothing_is_left_on_a_server_connection(open_workspace, neighbour):
    lab = open_workspace("one")
    lab.create(*"abcdefgh")
    lab.record(a=1)
    assert [neighbour.execute(SESSION_STATE).fetchall() for _ in range(3)] == [[], [], []]


def test_what_another_program_left_on_a_connection_does_not_count(open_workspace, neighbour):
    lab = open_workspace("one")
    lab.create("a")
    for _ in range(3):
        neighbour.execute(
            "SET search_path = public; SET synchronous_commit = off; SET lock_timeout = 1; "
            "CREATE TEMP TABLE IF NOT EXISTS events (x int)"
        )
    lab.record(a=1)
    assert lab.statuses() == {"a": "VERIFIED"}
    with lab.store(write=True) as store:
        assert store.db.value("SHOW synchronous_commit") == "on"
        assert store.db.value("SHOW lock_timeout") == "2min"
