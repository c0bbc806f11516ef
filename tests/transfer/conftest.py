import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from lab import Lab, answers, at, goal, on

from hypotree.project.identity import identify


class StoreFile:
    """A store as another program, or a failing disk, gets at it."""

    def __init__(self, path):
        self.path = path

    def open(self):
        return Lab(self.path, project=Path.cwd())

    def sql(self, script):
        with closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
            connection.executescript(script)

    def rows(self, query):
        with closing(sqlite3.connect(self.path)) as connection:
            return connection.execute(query).fetchall()

    def edit_log(self, script):
        self.sql(f"DROP TRIGGER events_keep_their_content; DROP TRIGGER events_stay; {script}")

    def scribble(self, offset):
        with self.path.open("r+b") as file:
            file.seek(offset)
            file.write(b"\xa5" * 100)

    def scribble_on(self, table):
        [(page,)] = self.rows(f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
        [(size,)] = self.rows("PRAGMA page_size")
        self.scribble((page - 1) * size)


@pytest.fixture
def store(cli):
    """The project's store, which does not exist yet."""
    return StoreFile(identify().database)


@pytest.fixture(scope="session")
def used_bytes(tmp_path_factory):
    project = tmp_path_factory.mktemp("used")
    with Lab(project / "beliefs.db", project=project) as lab:
        lab.create(
            "spare",
            "gone",
            kiln={
                "statement": "Đ 触媒 → 90°C\u2028\x1b[1m",
                "param_config": {"heat": [1e-3, None]},
            },
            glaze=on("kiln"),
            **answers("clay", "red", "white"),
            done=goal("glaze", "white"),
        )
        lab.retract(lab.record(kiln=0))
        lab.record(kiln=at(2, 1), red=0)
        lab.combine("white", "kiln", success=1)
        lab.override("spare", "BLOCKED")
        lab.call(
            "revise_graph",
            amend=[{"node_id": "glaze", "title": "Glaze"}],
            remove_edges=[{"src": "white", "dst": "done"}],
            archive=["gone"],
        )
        assert lab.next()["node_id"] == "glaze"
    return (project / "beliefs.db").read_bytes()


@pytest.fixture
def used(store, used_bytes):
    """The project's store, closed after work of every kind, with one lease out."""
    store.path.parent.mkdir(parents=True)
    store.path.write_bytes(used_bytes)
    return store
