"""What depends on the file system: read-only folders, the write-ahead log and Windows' paths."""

import json
import subprocess
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest
from command_line import PROGRAM

from hypotree.model.errors import StoreError
from hypotree.project.identity import identify
from hypotree.store import copies, sqlite
from hypotree.store.sqlite import Sqlite, file_uri


def write(db, size=1):
    with db.transaction(write=True):
        db.run("CREATE TABLE IF NOT EXISTS filler (data)")
        db.run("INSERT INTO filler VALUES (zeroblob(?))", size)


def count(db):
    with db.transaction(write=False):
        return db.value("SELECT count(*) FROM filler")


def write_and_close(path, size=1):
    with closing(Sqlite(path)) as db:
        write(db, size)


def without_writing(folder, *command):
    """The command line that runs `command` with `folder` mounted read-only."""
    return ["bwrap", "--dev-bind", "/", "/", "--ro-bind", folder, folder, *command]


@pytest.mark.slow
@pytest.mark.needs("bwrap")
def test_commands_read_a_store_in_a_read_only_folder(cli):
    def run(*args):
        command = without_writing(identify().database.parent, *PROGRAM, *args)
        return subprocess.run(command, capture_output=True, text=True, check=False)

    cli("add", "a")
    assert [n["id"] for n in json.loads(run("--read-only", "list", "--json").stdout)["nodes"]] == [
        "a"
    ]
    assert run("doctor").returncode == 0
    assert "read-only" in run("add", "b").stderr
    Path(".hypotree/rules").mkdir(parents=True)
    Path(".hypotree/rules/mine.lp").write_text("mine(1).")
    behind = run("list")
    assert (behind.returncode, "as it was last written" in behind.stderr) == (0, True)


_COUNTING_READER = """
import sys
from pathlib import Path
from hypotree.store.sqlite import Sqlite
db = Sqlite(Path(sys.argv[1]))
for _ in sys.stdin:
    with db.transaction(write=False):
        print(db.value("SELECT count(*) FROM filler"), flush=True)
"""


@pytest.mark.slow
@pytest.mark.needs("bwrap")
def test_a_reader_in_a_read_only_folder_sees_every_write(store_file):
    write_and_close(store_file)
    command = without_writing(store_file.parent, PROGRAM[0], "-c", _COUNTING_READER, store_file)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:

        def seen():
            reader.stdin.write(b"\n")
            reader.stdin.flush()
            return int(reader.stdout.readline())

        assert seen() == 1
        write_and_close(store_file)
        assert seen() == 2
        with closing(Sqlite(store_file)) as writer:
            write(writer)
            assert seen() == 3
        write_and_close(store_file)
        assert seen() == 4


def test_a_snapshot_that_a_writer_overtakes_is_not_used(store_file, monkeypatch):
    write_and_close(store_file)
    connect = sqlite._connect

    def connect_during_a_write(path, options=""):
        if "immutable" in options:
            write_and_close(store_file, 100_000)
        return connect(path, options)

    reader = Sqlite(store_file)
    reader.close()
    monkeypatch.setattr(sqlite, "_connect", connect_during_a_write)
    assert not reader._open_snapshot()


def test_the_log_is_moved_into_the_file_only_under_the_write_lock(store_file, monkeypatch):
    monkeypatch.setattr(sqlite, "_LARGEST_WAL", 200_000)
    connect, locked = sqlite._connect, []

    def notice(statement):
        if "wal_checkpoint" in statement:
            locked.append(db._connection.in_transaction)

    def traced(*args):
        connection = connect(*args)
        connection.set_trace_callback(notice)
        return connection

    monkeypatch.setattr(sqlite, "_connect", traced)
    with closing(Sqlite(store_file)) as db:
        assert (db.value("PRAGMA wal_autocheckpoint"), db.value("PRAGMA fullfsync")) == (0, 1)
        for _ in range(10):
            write(db, 90_000)
        assert Path(f"{store_file}-wal").stat().st_size < 400_000
        assert count(db) == 10
    assert set(locked) == {True}


def test_a_windows_share_gets_a_uri_that_sqlite_accepts():
    uri = file_uri(PureWindowsPath(r"\\server\share\my lab\a.db"))
    assert uri == "file:////server/share/my%20lab/a.db"
    assert file_uri(PureWindowsPath(r"C:\a.db")) == "file:///C:/a.db"


def test_a_file_that_windows_will_not_replace_is_left_as_it_was(store_file, monkeypatch):
    write_and_close(store_file)
    Path(f"{store_file}-wal").write_bytes(b"log")
    before = {path: path.read_bytes() for path in store_file.parent.iterdir()}
    replace = Path.replace

    def held_open(path, target):
        if target == store_file.resolve():
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", held_open)
    with closing(Sqlite()) as source, pytest.raises(StoreError, match="Stop the agents"):
        copies.swap_in(source, store_file)
    assert {path: path.read_bytes() for path in store_file.parent.iterdir()} == before
