"""Small runs of the stress checks, and proof that each can fail."""

import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

if not hasattr(os, "fork"):
    pytest.skip("the checks fork", allow_module_level=True)

from eval.speed import workloads
from eval.stress import crowd, disks, kills
from eval.stress.processes import ChildFailed, all_at_once
from eval.stress.scenarios import SCENARIOS
from eval.stress.stores import scratch_project
from hypotree.store.sqlite import Sqlite

pytestmark = pytest.mark.slow

GRAPH = workloads.questions(5)


@pytest.fixture
def project():
    with scratch_project() as project:
        with project.open() as call:
            workloads.create(call, GRAPH)
        yield project


def test_a_crowd_loses_nothing():
    outcomes = crowd.check_crowd(processes=4, questions=8, seed=0)
    assert [fault for outcome in outcomes for fault in outcome.faults] == []


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_a_kill_loses_nothing(scenario):
    assert kills.check_kills(scenario, kills=2, seed=0).faults == []


def test_a_full_disk_is_a_clear_error():
    assert disks.check_full_disk(trials=3, seed=0).faults == []


def test_a_read_only_store_is_a_clear_error():
    assert disks.check_read_only().faults == []


def test_a_damaged_store_is_a_clear_error():
    assert disks.check_damage(pages=5, seed=0).faults == []


def test_each_fault_of_a_crowd_is_noticed(project):
    diary = crowd.Diary(["n0", "n0"], [["n0", "n1"]], [(1, "n0")], ["database is locked"])
    assert [outcome.faults for outcome in crowd.judge(project, GRAPH, {"n0"}, [diary])] == [
        ["database is locked"],
        ["n0 was leased twice."],
        ["Two answers to q0 were out at once."],
        ["Result (1, 'n0') is lost."],
        ["n0 was not found right."],
    ]


def test_a_lost_or_half_applied_write_is_noticed(project):
    stored = project.contents()
    other = replace(stored, statuses={})
    assert kills.audit(project, [other, stored], acknowledged=0) == []
    assert kills.audit(project, [stored, other], acknowledged=1) == [
        "An acknowledged write is lost."
    ]
    assert kills.audit(project, [other, other], acknowledged=0) == ["A write is half applied."]


def test_a_table_that_the_log_does_not_explain_is_noticed(project):
    with closing(sqlite3.connect(project.database, isolation_level=None)) as connection:
        connection.execute("DELETE FROM history")
    assert project.inconsistencies() == ["The table history differs from a replay."]


@pytest.mark.parametrize("write", [False, True])
def test_only_a_writer_counts_as_inside_a_write(project, write):
    with closing(Sqlite(project.database)) as db, db.transaction(write=write):
        assert all_at_once([lambda: kills.is_being_written(project)]) == [write]


def test_a_failure_in_a_process_reaches_the_parent():
    with pytest.raises(ChildFailed, match="ZeroDivisionError"):
        all_at_once([lambda: 1 / 0])
    with pytest.raises(ChildFailed, match="ended without a result"):
        all_at_once([lambda: os._exit(1)])
