import sqlite3
from contextlib import closing

import pytest
from lab import Lab

from hypotree import Refusal, StoreError, requests
from hypotree.store import schema

CREATE = {"hypotheses": [{"node_id": "new", "statement": "a claim"}]}


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def errors(lab):
    """From a read and from a write."""
    calls = [("list_nodes", {}), ("create_hypotheses", CREATE)]
    return [lab.toolset.call_full(*call)["result"]["error"] for call in calls]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def saved(store_file, tmp_path):
    """A closed store, in which `a` has passed."""
    with Lab(store_file, project=tmp_path) as lab:
        lab.create("a")
        lab.record(a=1)
    return store_file


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET author = 'someone else'",
        "DELETE FROM events",
        "DELETE FROM events WHERE seq = (SELECT max(seq) FROM events)",
        "INSERT OR REPLACE INTO events SELECT * FROM events WHERE seq = 2",
        "INSERT INTO events VALUES (0, 0, '', '', '', 1, '')",
    ],
)
def test_the_database_itself_keeps_the_log_append_only(saved, statement):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(saved, statement)


def test_a_commit_is_synced_to_a_write_ahead_log(open_lab, store_file):
    with open_lab().store(write=True) as store:
        pragmas = [store.db.value(f"PRAGMA {name}") for name in ("journal_mode", "synchronous")]
    assert pragmas == ["wal", 2]


def test_a_read_does_not_wait_for_a_writer_or_see_its_work(saved, open_lab):
    with open_lab().store(write=True) as store:
        store.db.run("UPDATE beliefs SET status = 'PRUNED'")
        assert open_lab().statuses() == {"a": "VERIFIED"}


def test_a_later_release_migrates_a_store_once(saved, open_lab, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ("CREATE TABLE added (x)",)))
    assert open_lab(read_only=True).statuses() == {"a": "VERIFIED"}
    assert not sql(saved, "SELECT * FROM sqlite_master WHERE name = 'added'")
    assert open_lab().statuses() == open_lab().statuses() == {"a": "VERIFIED"}
    assert sql(saved, "SELECT * FROM added") == []


def test_a_failed_migration_leaves_the_old_format(saved, open_lab, monkeypatch):
    broken = ("CREATE TABLE added (x)", "DROP TABLE missing")
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, broken))
        with pytest.raises(sqlite3.OperationalError, match="missing"):
            open_lab().statuses()
    assert sql(saved, "SELECT * FROM sqlite_master WHERE name = 'added'") == []
    assert open_lab().statuses() == {"a": "VERIFIED"}


def from_a_newer_release(path):
    sql(path, "INSERT INTO hypotree_format VALUES (999)")


def from_another_program(path):
    path.unlink()
    sql(path, "CREATE TABLE nodes (id TEXT)")


def not_a_database(path):
    path.write_text("Monday: the kiln would not light.\n" * 100)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:5000])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (from_a_newer_release, "newer hypotree"),
        (from_another_program, "not a hypotree store"),
        (not_a_database, "not a database"),
        (cut_short, "damaged"),
    ],
)
def test_a_file_that_is_not_ours_to_use_is_named_and_untouched(saved, open_lab, spoil, cause):
    spoil(saved)
    before = contents(saved.parent)
    assert all(cause in message and str(saved) in message for message in errors(open_lab()))
    assert contents(saved.parent) == before


def test_a_running_process_notices_an_upgrade_by_another(saved, open_lab):
    lab = open_lab()
    assert lab.status("a") == "VERIFIED"
    from_a_newer_release(saved)
    assert all("newer hypotree" in message for message in errors(lab))


@pytest.mark.parametrize(("kind", "version"), [("node_split", 1), ("node_declared", 99)])
def test_an_event_from_a_newer_release_is_not_misread(saved, open_lab, kind, version):
    sql(saved, f"INSERT INTO events VALUES (99, 99, '', '', '{kind}', {version}, '{{}}')")
    with pytest.raises(StoreError, match="Event 99"), open_lab().store() as store:
        list(store.log.events())


def test_a_path_that_cannot_hold_a_store_is_named(tmp_path):
    (tmp_path / "file").touch()
    with Lab(tmp_path) as folder, Lab(tmp_path / "file" / "beliefs.db") as under_a_file:
        assert "cannot be opened" in errors(folder)[1]
        assert "Cannot make the folder" in under_a_file.refusal("create_hypotheses", **CREATE)


@pytest.mark.parametrize("name", ["my lab", "my%20lab", "what?mode=ro#1", "触媒"])
def test_the_store_is_made_at_exactly_the_path_given(tmp_path, name):
    with Lab(tmp_path / name / "beliefs.db") as lab:
        lab.create("a")
    assert [path.relative_to(tmp_path).parts for path in tmp_path.rglob("*.db")] == [
        (name, "beliefs.db")
    ]


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = 1", "read-only")]
)
def test_a_write_that_cannot_be_stored_is_an_error(saved, open_lab, pragma, cause):
    lab = open_lab()
    with lab.store() as store:
        store.db.rows(f"PRAGMA {pragma}")
    result = {"node_id": "a", "success": 0.5, "notes": "x" * 100_000}
    assert cause in lab.refusal("record_evidence", results=[result])
    assert open_lab().statuses() == {"a": "VERIFIED"}


def test_read_only_serves_reads_and_changes_nothing(saved, open_lab):
    before, lab = saved.read_bytes(), open_lab(read_only=True)
    assert lab.call("explain", node_id="a")["status"] == "VERIFIED"
    assert lab.toolset.mutating_tool_names == frozenset()
    assert "switched off" in lab.refusal("create_hypotheses", **CREATE)
    with pytest.raises(Refusal, match="read-only"):
        lab.toolset.run(requests.CreateHypotheses(**CREATE))
    assert saved.read_bytes() == before


def test_read_only_makes_no_store_and_follows_one_that_appears(open_lab, store_file):
    reader = open_lab(read_only=True)
    assert (reader.statuses(), store_file.parent.exists()) == ({}, False)
    open_lab().create("a")
    assert reader.statuses() == {"a": "UNTESTED"}


def test_read_only_outlasts_a_store_that_is_still_being_made(open_lab, store_file):
    store_file.parent.mkdir()
    store_file.touch()
    reader = open_lab(read_only=True)
    assert "still empty" in errors(reader)[0]
    open_lab().create("a")
    assert reader.statuses() == {"a": "UNTESTED"}
