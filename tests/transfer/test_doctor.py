from pathlib import Path

import pytest


def test_a_sound_store_passes_and_is_left_as_it_was(cli, used):
    before = used.path.read_bytes()
    assert cli.json("doctor")["faults"] == {"file": [], "log": [], "projections": []}
    assert "history included" in cli("doctor", "--full", "--read-only")
    assert used.path.read_bytes() == before


def test_it_makes_no_store(cli, store):
    assert "nothing to check" in cli("doctor", "--rebuild")
    assert not store.path.exists()


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("UPDATE beliefs SET status = 'PRUNED' WHERE node_id = 'kiln'", "in 1 row: 'kiln'"),
        ("DELETE FROM edges", "table edges differs"),
        ("INSERT INTO findings SELECT * FROM findings", "table findings differs"),
        ("UPDATE nodes SET body = CAST(x'ff' AS TEXT)", "table nodes differs"),
        ("DROP TABLE evidence", "table evidence is missing"),
        ("DROP TRIGGER events_stay", "trigger events_stay is missing"),
    ],
)
def test_a_wrong_projection_is_found_and_rebuilt(cli, used, damage, fault):
    statuses, leases = cli.statuses(), used.rows("SELECT * FROM leases")
    used.sql(damage)
    report = cli("doctor", exits=1)
    assert fault in report
    assert "doctor --rebuild" in report
    assert cli.json("doctor", "--rebuild", "--full")["ok"]
    assert (cli.statuses(), used.rows("SELECT * FROM leases")) == (statuses, leases)


def test_only_a_full_check_compares_history_and_neither_compares_labels(cli, used):
    used.sql("UPDATE beliefs SET component = component + 1000")
    assert cli.json("doctor", "--full")["ok"]
    used.sql("DELETE FROM history WHERE to_seq IS NOT NULL")
    assert cli.json("doctor")["ok"]
    assert "table history differs" in cli("doctor", "--full", exits=1)


def test_a_broken_page_of_a_projection_is_mended_in_a_new_file(cli, used):
    statuses = cli.statuses()
    used.scribble_on("beliefs")
    damaged = used.path.read_bytes()
    assert "hypotree doctor" in cli.error("list")
    assert "doctor --rebuild" in cli("doctor", exits=1)
    assert "read-only" in cli.error("doctor", "--rebuild", "--read-only")
    assert Path(cli.json("doctor", "--rebuild")["kept"]).read_bytes() == damaged
    assert cli.statuses() == statuses


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("DELETE FROM events WHERE seq = 3", "lacks 1 event before event 4"),
        ("UPDATE events SET payload = '{\"no' WHERE seq = 3", "Event 3 cannot be decoded"),
        ("UPDATE events SET author = CAST(x'ff' AS TEXT) WHERE seq = 3", "Event 3 cannot be"),
        ("UPDATE events SET payload = replace(payload, 'dead', 'dear')", "match their digest"),
        (
            'UPDATE events SET payload = replace(payload, \'id":"gone","r\', \'id":"x","r\')',
            "replayed",
        ),
    ],
)
def test_a_damaged_log_is_named_and_nothing_is_built_on_it(cli, used, damage, fault):
    used.edit_log(damage)
    before = used.path.read_bytes()
    report = cli("doctor", exits=1)
    assert fault in report
    assert "restore BACKUP --force" in report
    assert fault in cli.error("doctor", "--rebuild")
    assert used.path.read_bytes() == before


def test_a_file_that_cannot_be_opened_is_a_fault(cli, used):
    used.scribble(0)
    faults = cli.json("doctor", exits=1)["faults"]
    assert "not a database" in faults["file"][0]
    assert faults["log"] is None
    assert "restore FILE --force" in cli.error("doctor", "--rebuild")


@pytest.mark.parametrize(
    ("damage", "command"),
    [
        ("UPDATE events SET payload = '[' WHERE seq = 3", "log"),
        ("UPDATE events SET payload = '[' WHERE seq = 3", "export"),
        ("DELETE FROM events WHERE seq = 3", "export"),
        ("UPDATE nodes SET body = '{}'", "list"),
        ("UPDATE evidence SET body = CAST(x'ff' AS TEXT)", "record kiln pass"),
        ("UPDATE findings SET args = '['", "status"),
        ("UPDATE beliefs SET facts = 'node('", "record kiln pass"),
        ("UPDATE overrides SET status = 'BLOKED'", "record spare pass"),
    ],
)
def test_any_command_that_meets_damage_says_what_to_do(cli, used, damage, command):
    used.edit_log(damage)
    assert "`hypotree doctor` says" in cli.run(*command.split(), exits=1).stderr


def test_a_tool_that_meets_damage_refuses(used):
    used.sql("UPDATE nodes SET body = '{}'")
    with used.open() as lab:
        assert "hypotree doctor" in lab.refusal("list_nodes")
