"""Opening an older store upgrades it, and the user is told so once."""

from contextlib import closing

import pytest

from hypotree.store import schema
from hypotree.store.locations import PostgresUrl, open_database


@pytest.fixture
def _older_store(shared_store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:1])
        location = PostgresUrl.parse(str(shared_store)) or shared_store
        with closing(open_database(location, read_only=False)):
            pass


def is_told(lab):
    return "upgraded from format 1" in str(lab.full("list_nodes"))


@pytest.mark.usefixtures("_older_store")
def test_the_first_reply_tells_and_a_read_only_look_upgrades_nothing(open_lab):
    assert not is_told(open_lab(read_only=True))
    lab = open_lab()
    assert "error" in lab.toolset.call_full("explain", {"node_id": "unknown"})["result"]
    assert [is_told(lab), is_told(lab), is_told(open_lab())] == [True, False, False]


@pytest.mark.usefixtures("_older_store")
def test_a_command_that_calls_no_tool_tells_too(cli, shared_store, caplog):
    for _ in range(2):
        cli("--db", str(shared_store), "export")
    assert caplog.text.count("upgraded from format 1") == 1


def test_a_new_store_is_no_upgrade(open_lab):
    assert "upgraded" not in str(open_lab().full("get_next_targets"))
