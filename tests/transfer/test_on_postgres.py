from pathlib import Path

import psycopg
import pytest

from hypotree.store.locations import PostgresUrl
from hypotree.transfer import doctor


@pytest.fixture
def shared(cli, used, postgres_url):
    """The flags for a copy of `used` on PostgreSQL."""
    cli("--db", postgres_url, "import", "-", stdin=cli("export"))
    return ("--db", postgres_url)


def tamper(url, statement):
    location = PostgresUrl.parse(url)
    with psycopg.connect(location.for_libpq) as connection:
        connection.execute(f"SET search_path = {location.schema}; {statement}")


def test_a_workspace_moves_there_and_back_whole(cli, shared):
    cli("--db", "back.db", "import", "-", stdin=cli(*shared, "export"))
    assert cli("--db", "back.db", "export") == cli("export")
    for look in (["why", "white"], ["what-if", "kiln", "fail"], ["search", "触媒"]):
        assert cli(*shared, *look) == cli(*look)
    assert cli.json(*shared, "doctor", "--full")["ok"]


@pytest.mark.parametrize(
    "damage", ["UPDATE beliefs SET status = 'PRUNED'", "DROP TABLE edges", "DROP INDEX frontier"]
)
def test_the_doctor_finds_damage_and_mends_it(cli, shared, damage):
    tamper(shared[1], damage)
    assert cli.json(*shared, "doctor", exits=1)["faults"]["projections"]
    assert cli.json(*shared, "doctor", "--rebuild", "--full")["ok"]


def test_the_doctor_does_not_take_a_dropped_connection_for_damage(cli, shared, monkeypatch):
    replay = doctor._replay

    def drop_and_replay(store, into, **options):
        backend = store.db.value("SELECT pg_backend_pid()")
        tamper(shared[1], f"SELECT pg_terminate_backend({backend}, 5000)")
        replay(store, into, **options)

    monkeypatch.setattr(doctor, "_replay", drop_and_replay)
    assert "dropped" in cli.error(*shared, "doctor")


def test_a_restore_keeps_what_it_replaces_and_leaves_tokens_as_they_are(cli, shared):
    cli(*shared, "token", "issue", "bob")
    before = cli(*shared, "export")
    cli(*shared, "backup", "monday.db")
    cli(*shared, "record", "spare", "pass")
    cli(*shared, "token", "revoke", "bob")
    after = cli(*shared, "export")

    assert "--force" in cli.error(*shared, "restore", "monday.db")
    kept = cli.json(*shared, "restore", "monday.db", "--force")["kept"]

    assert (cli(*shared, "export"), cli("--db", kept, "export")) == (before, after)
    assert Path(kept).parent == Path()
    assert cli.json(*shared, "token", "list")[0]["revoked_at"]
    assert cli.json("--db", "monday.db", "token", "list") == []


def test_a_command_to_paste_has_no_password(cli, postgres_url):
    hint = cli("--db", postgres_url.replace("postgres@", "postgres:hunter2@"), "token", "list")
    assert postgres_url in hint
    assert "hunter2" not in hint
