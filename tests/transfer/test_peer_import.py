import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

DUMP = Path(__file__).with_name("peer_store.sql").read_text(encoding="utf-8")
REPORTED = json.loads(Path(__file__).with_name("peer_statuses.json").read_text(encoding="utf-8"))
THEIRS = Path("theirs/state.db")


def their_files():
    return {path.name: path.read_bytes() for path in THEIRS.parent.iterdir()}


@pytest.fixture
def peer(cli):
    """A peer that still runs, with all of its data in its write-ahead log."""
    THEIRS.parent.mkdir()
    with closing(sqlite3.connect(THEIRS, isolation_level=None)) as connection:
        connection.executescript(f"PRAGMA journal_mode = WAL; {DUMP}")
        yield connection


def test_its_work_comes_over_and_each_difference_is_listed(cli, peer):
    moved = cli.json("import", str(THEIRS))
    ours = cli.statuses()
    listed = {each["node_id"]: (each["theirs"], each["ours"]) for each in moved["disagreements"]}
    assert listed == {i: (theirs, ours[i]) for i, theirs in REPORTED.items() if theirs != ours[i]}
    assert listed == {
        **dict.fromkeys(["glaze", "gloss", "either"], ("PRUNED", "UNTESTED")),
        "below": ("UNTESTED", "PRUNED"),
        "noisy": ("UNTESTED", "IN_PROGRESS"),
        "leased": ("IN_PROGRESS", "UNTESTED"),
        "rough": ("VERIFIED", "IN_PROGRESS"),
        "premise": ("NEEDS_REVISION", "VERIFIED"),
    }
    assert [each["node_id"] for each in moved["overrides"]] == (
        ["trusted", "shelved", "dropped", "reopened", "rough", "retested", "silent", "cut"]
    )
    assert (moved["nodes"], moved["edges"], moved["results"]) == (33, 15, 19)
    assert cli.json("doctor", "--full")["ok"]
    assert "not empty" in cli.error("import", str(THEIRS))


def test_fields_and_times_are_kept(cli, peer, store):
    assert "PRUNED → UNTESTED" in cli("import", str(THEIRS))
    kiln = cli.nodes()["kiln"]
    assert (kiln["statement"], kiln["param_config"]) == ("Đ 触媒 → 90°C", {"heat": 90})
    assert cli.nodes()["soda"]["exclusion_closed"] is False
    [(time,)] = peer.execute("SELECT recorded_at FROM evidence WHERE node_id = 'dns'")
    [(body,)] = store.rows("SELECT body FROM evidence WHERE node_id = 'dns'")
    expected = {"observed_at": time.replace("+00:00", "Z"), "metrics": {"ms": 12.5}, "depth": 1}
    assert json.loads(body).items() >= expected.items()


@pytest.mark.parametrize("is_running", [True, False])
def test_its_files_are_only_read(cli, peer, is_running):
    if not is_running:
        peer.close()
    before = their_files()
    assert cli.json("import", str(THEIRS))["nodes"] == len(REPORTED)
    assert their_files() == before


def test_what_has_no_meaning_here_is_left_out_and_named(cli, peer):
    peer.execute("UPDATE nodes SET is_goal = 1 WHERE id = 'soda'")
    peer.execute("DELETE FROM nodes WHERE id = 'half'")
    warnings = " ".join(cli.json("import", str(THEIRS))["warnings"])
    for omitted in ("exclusion_group of 'soda'", "'soda' to 'mix'", "on 'soda'", "on 'half'"):
        assert omitted in warnings


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("INSERT INTO edges SELECT dst, src, type, created_at FROM edges LIMIT 1", "a cycle"),
        (
            "UPDATE evidence SET success = 7 WHERE node_id = 'roof'",
            "'roof': evidence.success: Input should be less",
        ),
        ("UPDATE evidence SET metrics = '{'", "is damaged"),
        ("DROP TABLE edges", "not a store of either"),
        ("CREATE TABLE hypotree_format (version)", "hypotree restore"),
    ],
)
def test_it_is_all_or_nothing(cli, peer, store, change, message):
    peer.execute(change)
    assert message in cli.error("import", str(THEIRS))
    assert not store.path.exists()


def test_info_points_out_a_store_of_the_peer(cli, store):
    assert json.loads(cli("--info"))["warnings"] == []
    store.path.parent.mkdir(parents=True)
    theirs = store.path.with_name("state.db")
    theirs.touch()
    [warning] = json.loads(cli("--info"))["warnings"]
    assert f"hypotree import {theirs}" in warning
