"""What users stored with a release opens, whole, in every later one."""

import json
import sqlite3
from contextlib import closing
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args

import pytest
from lab import Lab

from hypotree.asp.ruleset import builtin_rules
from hypotree.commands.tokens import bearer_of
from hypotree.model import codec
from hypotree.model.events import PAYLOAD_TYPES, Payload
from hypotree.model.version import VERSION
from hypotree.store import schema
from hypotree.store.locations import PostgresUrl, open_database
from hypotree.tools.context import RequestContext
from hypotree.transfer import doctor, exports
from hypotree.transfer.log_import import import_log

pytestmark = pytest.mark.on_both_databases

# For each new format, add a store that its release wrote.
STORES = sorted(Path(__file__).parent.glob("store_v*.sql"))
# Clients of one release with different rules would take turns to adopt them.
RULES_OF_RELEASE = {"1.0.0": "a57ffee8474e25a2", "1.1.0": "2a6672d4ab27eed4"}
IS_RELEASED = ".dev" not in VERSION
EVENTS = "SELECT seq, batch, recorded_at, author, type, version, payload FROM events ORDER BY seq"
INTERVALS = "SELECT node_id, from_seq, from_time, status, reason, previous, rules FROM history"


def loaded(dump, path=":memory:"):
    connection = sqlite3.connect(path)
    connection.executescript(dump.read_text(encoding="utf-8"))
    return closing(connection)


@pytest.fixture(params=STORES, ids=lambda path: path.stem)
def dump(request):
    return request.param


@pytest.fixture
def as_written(dump):
    with loaded(dump) as connection:
        yield connection


@pytest.fixture
def migrations_then(as_written):
    [(version,)] = as_written.execute("SELECT max(version) FROM hypotree_format")
    return schema.MIGRATIONS[:version]


@pytest.fixture
def lab(dump, as_written, migrations_then, shared_store, open_lab, monkeypatch):
    """This release, on the store as that one left it."""
    if isinstance(shared_store, Path):
        shared_store.parent.mkdir()
        with loaded(dump, shared_store) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
    else:
        with monkeypatch.context() as patch:
            patch.setattr(schema, "MIGRATIONS", migrations_then)
            copy_to_postgres(as_written, shared_store)
    return open_lab("experimenter", preset="team,lab")


def copy_to_postgres(source, url):
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'hypotree_format'"
    db = open_database(PostgresUrl.parse(url), read_only=False)
    with closing(db), db.transaction(write=True):
        for (table,) in source.execute(tables).fetchall():
            rows = source.execute(f"SELECT * FROM {table}")
            db.run_many(
                f"INSERT INTO {table} VALUES ({','.join('?' * len(rows.description))})", rows
            )


def history_of(lab, until):
    with lab.store() as store:
        return sorted(store.db.rows(f"{INTERVALS} WHERE from_seq <= ?", until))


def statuses_of(lab, **when):
    nodes = lab.nodes(**when) | lab.nodes(view="checks", **when)
    return {node_id: node["status"] for node_id, node in nodes.items()}


def export_of(lab):
    with lab.store() as store:
        return list(exports.lines_of(store))


def fields_of(kind):
    """Those of a type and of all within it, as `Class.field`."""
    for part in get_args(kind):
        yield from fields_of(part)
    for field in fields(kind) if is_dataclass(kind) else ():
        yield f"{kind.__name__}.{field.name}"
        yield from fields_of(field.type)


def fields_given(value):
    """Those that were stored, as they do not have their default."""
    if is_dataclass(value):
        for name in json.loads(codec.encode(value)):
            yield f"{type(value).__name__}.{name}"
            yield from fields_given(getattr(value, name))
    elif isinstance(value, tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from fields_given(part)


def test_every_format_and_every_type_of_event_is_in_a_stored_example():
    if not IS_RELEASED:
        assert len(schema.MIGRATIONS) - len(STORES) in (0, 1)
        return
    assert len(STORES) == len(schema.MIGRATIONS)
    with loaded(STORES[-1]) as newest:
        assert {row[4] for row in newest.execute(EVENTS)} == PAYLOAD_TYPES.keys()


@pytest.mark.skipif(not IS_RELEASED, reason="the format may still change")
def test_every_field_of_an_event_is_in_the_newest_example():
    with loaded(STORES[-1]) as newest:
        payloads = [codec.decode(PAYLOAD_TYPES[row[4]], row[6]) for row in newest.execute(EVENTS)]
    assert set(fields_of(Payload)) - set(fields_given(tuple(payloads))) == set()


def test_a_released_migration_is_never_edited(as_written, migrations_then, monkeypatch):
    definitions = "SELECT name, sql FROM sqlite_master ORDER BY name"
    monkeypatch.setattr(schema, "MIGRATIONS", migrations_then)
    with closing(open_database(None, read_only=False)) as new:
        assert new.rows(definitions) == as_written.execute(definitions).fetchall()


def test_other_rules_make_another_release():
    digest = builtin_rules().digest if IS_RELEASED else None
    assert RULES_OF_RELEASE.get(VERSION) == digest, "Raise VERSION, and list it."


def test_a_reader_opens_it_without_changing_it(dump, as_written, tmp_path):
    with loaded(dump, tmp_path / "old.db"):
        before = (tmp_path / "old.db").read_bytes()
    with Lab(tmp_path / "old.db", project=tmp_path, read_only=True) as reader:
        stored = as_written.execute("SELECT node_id, status FROM beliefs")
        assert statuses_of(reader) == dict(stored)
        assert doctor.examine(reader.toolset._workspace, full=True).is_sound
        assert "burns gas" in reader.call("explain", node_id="gloss")["text"]
    assert (tmp_path / "old.db").read_bytes() == before


def test_the_log_reads_back_as_it_was_written(lab, as_written):
    written = [(*row[:-1], json.loads(row[-1])) for row in as_written.execute(EVENTS)]
    read = [tuple(json.loads(line).values()) for line in export_of(lab)[1:]]
    assert read[: len(written)] == written


@pytest.mark.slow
def test_the_history_stays_through_use_a_rebuild_and_an_import(lab, as_written, tmp_path):
    history = sorted(as_written.execute(INTERVALS))
    last = max(row[1] for row in history)
    lab.create("later")
    lab.record(later=1)
    assert history_of(lab, last) == history

    assert doctor.examine(lab.toolset._workspace, full=True).is_sound
    doctor.rebuild(lab.toolset._workspace)
    assert history_of(lab, last) == history

    with Lab(project=tmp_path) as copy:
        entries = exports.read("\n".join(export_of(lab)).encode(), "export")
        import_log(RequestContext(copy.toolset._workspace, copy.toolset._caller), entries)
        assert history_of(copy, last) == history


@pytest.mark.slow
def test_each_past_moment_is_believed_as_it_was(lab, as_written):
    held = (
        "SELECT node_id, status FROM history "
        "WHERE from_seq <= :seq AND coalesce(to_seq, :seq + 1) > :seq"
    )
    moments = "SELECT recorded_at, max(seq) FROM events GROUP BY recorded_at"
    for time, seq in as_written.execute(moments).fetchall():
        assert statuses_of(lab, as_of=time) == dict(as_written.execute(held, {"seq": seq})), time


def test_what_lies_beside_the_beliefs_is_still_there(lab):
    assert "burns gas  [local.lp:4]" in lab.call("explain", node_id="gloss")["text"]
    result = lab.call("get_evidence_history", node_id="kiln")[0]
    assert (result["verified_by"], result["reviews"][0]["judgement"]) == ("attested", "approved")
    assert lab.call("get_checkpoints")[0]["notes"] == "Glaze next"
    assert lab.call("read_inbox")[0]["text"] == "Mind the gas"
    with lab.store() as store:
        assert bearer_of(store, "not_a_secret").author == "reader"
        assert store.leases.first_granted("glaze")
