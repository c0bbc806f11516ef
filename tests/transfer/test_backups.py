from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from lab import Lab


def files_here():
    return {path.name for path in Path.cwd().iterdir()} - {"hypotree.yaml"}


def statuses_in(path):
    with Lab(path, project=Path.cwd()) as lab:
        return lab.statuses()


@pytest.fixture
def backup(cli, used):
    cli("backup", "saved.db")
    return Path("saved.db")


def test_a_backup_has_what_is_committed_and_waits_for_no_writer(cli, used):
    with used.open() as agent:
        agent.create("late")
        with agent.store(write=True) as store:
            store.db.run("DELETE FROM leases")
            cli("backup", "saved.db")
    assert files_here() == {"saved.db"}
    assert statuses_in("saved.db").items() >= {("late", "UNTESTED"), ("glaze", "IN_PROGRESS")}


def test_a_backup_overwrites_only_when_forced(cli, used):
    Path("notes").write_text("mine")
    assert "--force" in cli.error("backup", "notes")
    assert Path("notes").read_text() == "mine"
    assert cli.json("backup", "notes", "--force")["events"] == cli.json("doctor")["events"]


def test_places_that_cannot_take_a_backup_are_named(cli, used):
    assert "the store itself" in cli.error("backup", str(used.path), "--force")
    assert "Cannot write" in cli.error("backup", "missing/saved.db")
    assert "nothing to back up" in cli.error("backup", "saved.db", "--db-path", "none.db")
    with Lab("other.db") as other:
        other.create("a")
        assert "in use" in cli.error("backup", "other.db", "--force")


def test_a_damaged_store_does_not_replace_a_good_backup(cli, used, backup):
    good = backup.read_bytes()
    used.edit_log("UPDATE events SET payload = '' WHERE seq = 3")
    assert "No backup was made" in cli.error("backup", "saved.db", "--force")
    assert (backup.read_bytes(), files_here()) == (good, {"saved.db"})


def test_an_empty_workspace_is_restored_without_force(cli, backup):
    before = backup.read_bytes()
    assert cli.json("restore", "saved.db", "--db-path", "new/a.db")["kept"] is None
    assert cli("export", "--db-path", "new/a.db") == cli("export")
    assert cli.json("doctor", "--full", "--db-path", "new/a.db")["ok"]
    assert (backup.read_bytes(), files_here()) == (before, {"saved.db", "new"})


def test_work_is_replaced_only_when_forced_and_is_kept(cli, used, backup):
    with used.open() as agent:
        agent.create("late")
        assert "add --force" in cli.error("restore", "saved.db")
        assert "read-only" in cli.error("restore", "saved.db", "--force", "--read-only")
        kept = cli.json("restore", "saved.db", "--force")["kept"]
        assert "late" not in agent.statuses()
        agent.create("later")
    assert "later" in cli.statuses()
    assert "late" in statuses_in(kept)
    assert cli.json("doctor", "--full")["ok"]


def test_no_write_is_lost_around_a_restore(cli, used, backup):
    ids = {f"n{number}" for number in range(30)}
    with used.open() as agent, ThreadPoolExecutor(1) as pool:
        writes = [pool.submit(agent.create, node_id) for node_id in ids]
        kept = cli.json("restore", "saved.db", "--force")["kept"]
        assert all(write.result() for write in writes)
    assert ids <= cli.statuses().keys() | statuses_in(kept).keys()


@pytest.mark.parametrize(
    "spoil", [lambda store: store.scribble(0), lambda store: store.scribble_on("events")]
)
def test_a_damaged_store_is_replaced_under_a_running_agent(cli, used, backup, spoil):
    with used.open() as agent:
        statuses = agent.statuses()
        spoil(used)
        damaged = used.path.read_bytes()
        assert "add --force" in cli.error("restore", "saved.db")
        assert Path(cli.json("restore", "saved.db", "--force")["kept"]).read_bytes() == damaged
        agent.create("later")
    assert cli.statuses() == statuses | {"later": "UNTESTED"}
    assert cli.json("doctor")["ok"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: content.replace(b'{"node":', b'{"nope":'), "cannot be decoded"),
        (lambda content: b"", "empty"),
        (lambda content: b'{"format": "hypotree-log"}\n' * 50, "use `hypotree import`"),
    ],
)
def test_a_bad_backup_changes_nothing(cli, used, backup, spoil, cause):
    before = used.path.read_bytes()
    backup.write_bytes(spoil(backup.read_bytes()))
    message = cli.error("restore", "saved.db", "--force")
    assert "saved.db cannot be restored" in message
    assert cause in message
    assert [path.read_bytes() for path in used.path.parent.iterdir()] == [before]


def test_another_programs_database_is_neither_restored_nor_replaced(cli, store, backup):
    store.sql("DROP TABLE hypotree_format")
    assert "not a hypotree store" in cli.error("restore", "saved.db", "--force")
    assert f"{store.path} is a database" in cli.error("restore", str(store.path), "--db-path", "a")
    assert "Cannot read" in cli.error("restore", "missing.db")
