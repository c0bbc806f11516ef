"""What is particular to PostgreSQL. The other store tests run on it too."""

import socket
import threading
import time
from contextlib import suppress

import psycopg
import pytest
from lab import Lab

from hypotree import Refusal, StoreError
from hypotree.store import postgres, schema
from hypotree.store.locations import PostgresUrl

RESULT = {"node_id": "a", "success": 1, "request_id": "run-1"}


def sql(url, statement):
    location = PostgresUrl.parse(url)
    options = f"-c search_path={location.schema}"
    with psycopg.connect(location.for_libpq, autocommit=True, options=options) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def error_of(lab, tool="list_nodes", **arguments):
    return lab.toolset.call_full(tool, arguments)["result"]["error"]


@pytest.fixture
def engine():
    return "postgres"


@pytest.fixture
def url(database, lab, postgres_url):
    lab.create("a")
    return database


class Wire:
    """A relay to the server, which can lose the answer to a statement and then hang up."""

    def __init__(self, port):
        self.cut_after = None
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self._accept, args=[port], daemon=True).start()

    def close(self):
        with suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                client, server = (
                    self.listener.accept()[0],
                    socket.create_connection(("127.0.0.1", port)),
                )
                for ends in ((client, server), (server, client)):
                    threading.Thread(target=self._relay, args=ends, daemon=True).start()

    def _relay(self, source, target):
        with source, suppress(OSError):
            while sent := source.recv(65536):
                if self.cut_after and self.cut_after in sent:
                    self.cut_after = None
                    source.shutdown(socket.SHUT_RDWR)
                target.sendall(sent)
            target.shutdown(socket.SHUT_WR)


@pytest.fixture
def wired(url, cluster, tmp_path):
    wire = Wire(cluster.port)
    with Lab(url.replace(f":{cluster.port}/", f":{wire.port}/"), project=tmp_path) as lab:
        lab.statuses()
        yield lab, wire
    wire.close()


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET author = 'someone else'",
        "DELETE FROM events",
        "TRUNCATE events",
        "INSERT INTO events VALUES (0, 0, '', '', '', 1, '')",
    ],
)
def test_the_database_itself_keeps_the_log_append_only(url, statement):
    with pytest.raises(psycopg.IntegrityError, match="append-only"):
        sql(url, statement)


def test_a_read_sees_one_snapshot_and_does_not_wait_for_a_writer(url, lab, open_lab):
    with lab.store() as reading:
        open_lab().record(a=1)
        assert reading.beliefs.get("a").status == "UNTESTED"
    with lab.store(write=True) as writing:
        writing.db.run("UPDATE beliefs SET status = 'PRUNED'")
        assert open_lab().statuses() == {"a": "VERIFIED"}


def test_the_databases_clock_times_leases_and_events(url, lab, monkeypatch):
    lab.next(lease_ttl_s=600)
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + 86400)
    monkeypatch.setattr("hypotree.model.times.now", lambda: "2999-01-01T00:00:00.000000Z")
    assert [claim["node_id"] for claim in lab.call("get_active_claims")] == ["a"]
    lab.record(a=1)
    assert sql(url, "SELECT max(recorded_at)::timestamptz <= now() FROM events") == [(True,)]


def test_a_commit_waits_for_the_disk_whatever_the_default(url, tmp_path):
    lax = f"{url}&options=-c%20synchronous_commit%3Doff"
    with Lab(lax, project=tmp_path) as lab, lab.store(write=True) as store:
        assert store.db.value("SHOW synchronous_commit") == "on"


def test_a_connection_that_dropped_between_calls_is_made_again(url, lab):
    with lab.store() as store:
        backend = store.db.value("SELECT pg_backend_pid()")
    sql(url, f"SELECT pg_terminate_backend({backend}, 5000)")
    lab.record(a=1)
    assert lab.nodes()["a"]["evidence_count"] == 1


@pytest.mark.parametrize(
    ("statement", "report"),
    [(b"INSERT INTO evidence", "nothing was changed"), (b"COMMIT\0", "may or may not be stored")],
)
def test_a_drop_within_a_write_is_reported_and_a_resend_counts_once(wired, statement, report):
    lab, wire = wired
    wire.cut_after = statement
    assert report in error_of(lab, "record_evidence", **RESULT)
    lab.call("record_evidence", **RESULT)
    assert lab.nodes()["a"]["evidence_count"] == 1


def test_a_server_that_stays_away_is_reported(wired, monkeypatch):
    lab, wire = wired
    monkeypatch.setattr(postgres, "_RECONNECT_S", 0)
    wire.close()
    wire.cut_after = b"BEGIN"
    assert "Cannot reach the store" in error_of(lab)


def test_a_later_release_migrates_once_and_an_earlier_one_is_told(url, lab, open_lab, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ("CREATE TABLE added (x TEXT)",)))
        assert open_lab(read_only=True).statuses() == {"a": "UNTESTED"}
        assert open_lab().statuses() == open_lab().statuses() == {"a": "UNTESTED"}
    assert "newer hypotree" in error_of(lab)


def test_another_programs_schema_is_left_alone(postgres_url, tmp_path):
    name = PostgresUrl.parse(postgres_url).schema
    sql(postgres_url, f"CREATE SCHEMA {name}; CREATE TABLE nodes (id TEXT)")
    with Lab(postgres_url, project=tmp_path) as lab:
        assert "not a hypotree store" in error_of(lab)


def test_looking_makes_no_schema(postgres_url, tmp_path):
    with Lab(postgres_url, project=tmp_path) as lab:
        assert (lab.statuses(), lab.call("get_workspace_info")["database_exists"]) == ({}, False)
        lab.create("a")
        assert lab.call("get_workspace_info")["database_exists"]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://127.0.0.1/lab?password=hunter2%x",
        "postgresql://127.0.0.1/lab?password=x&hunter2",
        "postgresql://ada:hunter2@[::1:5/lab",
        "postgresql://ada:hunter2%ff@127.0.0.1/lab",
    ],
)
def test_a_url_that_libpq_cannot_read_is_not_quoted(url, tmp_path):
    with Lab(url, project=tmp_path) as lab:
        error = error_of(lab)
    assert "not a valid URL" in error
    assert "hunter2" not in error


def test_a_role_without_rights_is_told_so(cluster, postgres_url, tmp_path):
    sql(postgres_url, "CREATE ROLE visitor LOGIN")
    with Lab(postgres_url.replace("postgres@", "visitor@"), project=tmp_path) as lab:
        assert "permission denied" in error_of(lab, "get_next_targets")


@pytest.mark.parametrize("form", ["ada:hunter2@{}/lab", "{}/lab?user=ada&password=hunter2"])
def test_a_password_is_never_shown(form, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unanswered.getsockname()[1]}"
        with Lab(f"postgresql://{form.format(place)}", project=tmp_path) as lab:
            with pytest.raises(StoreError, match="Cannot reach") as raised, lab.store():
                pass
            shown = f"{raised.value} {lab.call('get_workspace_info')}"
    assert place in shown
    assert "hunter2" not in shown


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mysql://ada:hunter2@db/lab", "not mysql://"),
        ("postgresql+psycopg://ada:hunter2@db/lab", "not postgresql[+]psycopg://"),
        ("postgresql://ada:hunter2/x@db/lab", "Percent-encode"),
        ("postgresql://ada:x@hunter2@db/lab", "Percent-encode"),
        ("postgresql://ada:hunter2%@db/lab", "Percent-encode"),
        ("postgresql://ada:hunter2?x@db/lab", "Percent-encode"),
        ("host=db password=hunter2", "Write a PostgreSQL store as"),
        ("postgresql:/ada:hunter2@db/lab", "Write a PostgreSQL store as"),
        ("jdbc:postgresql://db/lab?password=hunter2", "Write a PostgreSQL store as"),
        ('postgresql://db/lab?schema=a"b', "not a schema name"),
    ],
)
def test_a_url_that_would_be_misread_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause) as raised:
        PostgresUrl.parse(text)
    assert "hunter2" not in str(raised.value)
