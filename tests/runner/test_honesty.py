"""A run states nothing false, and loses nothing that it measured."""

import json
import os
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from project.git_repos import make_repo
from runner.test_running import FASTEST, GRID, arguments, eventually, results, run

from hypotree.cli.run_progress import ProgressPrinter
from hypotree.model.errors import StoreError
from hypotree.project.identity import identify
from hypotree.runner import loop, session

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are shell scripts")


@pytest.mark.parametrize("name", ["KILL", "TERM"])
def test_a_kill_inside_a_wrapper_script_is_tried_again(cli, name):
    kill = f"touch evicted; sh -c 'kill -{name} $$'; exit $?"
    script = f"if [ $1$2 = 11 ] && [ ! -e evicted ]; then {kill}; fi; echo ms: $1$2"
    report = run(cli, GRID + FASTEST, script)
    assert (report["best"]["value"], report["infra_errors"]) == (11, 1)


@pytest.mark.parametrize("kill", ["exit 137", "kill -KILL $$"])
def test_a_kill_can_count_as_the_failure_to_diagnose(cli, kill):
    report = run(cli, GRID, f"[ $2 = 1 ] || {kill}", "--diagnose", "--kill-fails")
    assert [cause["answers"] for cause in report["causes"]] == [{"b": "2"}]


def test_a_run_is_attested_even_if_git_fails(cli, monkeypatch):
    make_repo(Path.cwd())
    cli.load("hypotheses: [built]")
    monkeypatch.setenv("PATH", "")
    cli("run", "--node", "built", "--", "/bin/sh", "-c", ":")
    [result] = cli.json("call", "get_evidence_history", '{"node_id": "built"}')
    assert result["verified_by"] == "attested"
    assert "+unknown-" in result["context_hash"]


def test_a_run_measures_one_of_two_goals(cli):
    plan = GRID + (
        "goals:\n"
        "  fast: {metric: {name: ms, direction: min, target: 11}}\n"
        "  small: {metric: {name: kb, direction: min, target: 50}}\n"
    )
    assert run(cli, plan, "echo ms: $1$2", "--goal", "fast")["met"]
    assert {each["metric_name"] for each in results(cli)} == {"ms"}
    assert cli.statuses()["small"] != "VERIFIED"


def recording_commands(output):
    return [shlex.split(line)[1:] for line in output.splitlines() if "record_evidence" in line]


@pytest.mark.parametrize("other", ["", "goals: {small: {metric: {name: kb, direction: min}}}"])
@pytest.mark.slow
def test_results_that_cannot_be_stored_are_printed_as_commands(cli, monkeypatch, other):
    def on_a_full_disk(*_):
        eventually(lambda: all(future.done() for future in futures))
        raise StoreError("The disk is full.")

    futures, submit = [], loop.ThreadPoolExecutor.submit
    plan, script = GRID + FASTEST + other, 'echo "it\'s" ms: $1$2'
    with monkeypatch.context() as broken:
        broken.setattr(session.RecordRun, "run", on_a_full_disk)
        broken.setattr(
            loop.ThreadPoolExecutor, "submit", lambda *a: futures.append(submit(*a)) or futures[-1]
        )
        options = ("--goal", "goal", "--jobs", "4", "--repeat", "2")
        shown = cli.run(*arguments(plan, script, *options), exits=1).stderr
    assert "The disk is full." in shown
    for command in recording_commands(shown) * 2:
        cli(*command)
    assert len(results(cli)) == len(futures) == 4
    assert (
        cli.json("call", "get_goal_status", '{"goal_id": "goal"}')["goals"][0]["best"]["value"]
        == 11
    )


def test_a_wait_for_the_lock_is_announced_and_its_result_counts_once(cli, monkeypatch):
    cli.load("hypotheses: [built]")
    announce = ProgressPrinter.waiting_for_store

    def announce_and_unlock(printer, unstored):
        announce(printer, unstored)
        if unstored:
            other.rollback()

    monkeypatch.setattr(ProgressPrinter, "waiting_for_store", announce_and_unlock)
    monkeypatch.setattr(session, "_LONG_WAIT_S", 0.05)
    with closing(sqlite3.connect(identify(Path.cwd()).database, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        shown = cli.run("run", "--node", "built", "--", "true").stderr
    assert "Waiting for the store" in shown
    [command] = recording_commands(shown)
    cli(*command)
    assert [each["success"] for each in results(cli)] == [1]


@pytest.mark.parametrize("other", ["", ", b: [1, 2]"])
def test_an_answer_out_of_the_plan_is_not_best_until_it_is_put_back(cli, other):
    def best(answers):
        plan = f"questions: {{a: {answers}{other}}}\n{FASTEST}"
        return run(cli, plan, "echo ms: $1", questions="ab" if other else "a")["best"]["value"]

    assert [best([1, 2]), best([2, 3]), best([1, 3])] == [1, 2, 1]


@pytest.mark.parametrize("other", ["", ", b: [1, 2]"])
@pytest.mark.parametrize("goal", ["", "goal: {metric: {name: ms, direction: min, target: 9}}"])
@pytest.mark.slow
def test_a_goal_met_by_an_answer_out_of_the_plan_is_no_success(cli, goal, other):
    def search(answers, exits):
        plan, script = f"questions: {{a: {answers}{other}}}\n{goal}", "[ $1 != 2 ] && echo ms: $1"
        return run(cli, plan, script, questions="ab" if other else "a", exits=exits)

    assert search([1], 0)["met"]
    report = search([2], 3)
    assert (report["met"], report["best"]) == (False, None)
    assert report["message"].startswith("No configuration worked.")
    assert search([2, 3], 0)["best"]["answers"]["a"] == "3"


def test_a_diagnosis_takes_its_ends_from_the_plan(cli):
    cli.load("questions: {a: [0, 1, 2, 3], b: [1, 2]}")
    report = run(cli, GRID, "[ $1 = 1 ]", "--diagnose")
    assert (report["good"]["a"], report["bad"]["a"]) == ("1", "2")


@pytest.mark.parametrize(
    ("goal", "script", "repeat", "exits", "message"),
    [
        ("target: 99}", "echo 5", "1", 0, "The target is reached, by one measurement"),
        ("target: 99}", "echo 5", "3", 0, "The target is reached, by the mean of 3"),
        ("target: 1}", "echo 5", "1", 3, "The best misses the target."),
        ("}", "echo $1$2", "1", 0, "Found the best of the configurations that were measured."),
        ("}", "false", "1", 3, "No configuration worked."),
    ],
)
def test_the_ending_says_what_was_seen(cli, goal, script, repeat, exits, message):
    plan = GRID + "goal: {metric: {name: ms, direction: min, " + goal + "}"
    assert run(cli, plan, script, "--repeat", repeat, exits=exits)["message"].startswith(message)


def test_a_configuration_that_fell_short_is_not_said_to_have_failed(cli):
    cli.load(GRID)
    cli("record", "a=1", "b=1", "0.5")
    assert run(cli, GRID, "false", exits=3)["message"].startswith("No pass is confirmed.")


def test_a_number_that_is_labelled_as_an_earlier_metric_is_not_read_as_the_new_one(cli):
    run(cli, GRID + "goal: {metric: {name: kb, direction: min}, budget: 1}", "echo kb: 540")
    plan = GRID + "goal: {metric: {name: ms, direction: min}, budget: 9}"
    report = run(cli, plan, "echo kb: 540", exits=4)
    assert "gives kb, but not ms" in report["message"]
    assert report["best"] is None


def test_a_second_plan_with_another_metric_measures_again(cli):
    script = "echo kb: $((900 - $1$2)); echo took $1$2 ms"
    assert run(cli, GRID + FASTEST.replace("ms", "kb"), script)["best"]["value"] == 878
    second = cli.run(*arguments(GRID + FASTEST, script))
    assert json.loads(second.stdout)["best"]["value"] == 11
    assert "Going on from" not in second.stderr


def test_a_second_plan_uses_the_named_numbers_of_the_first(cli):
    script = "echo kb: $((900 - $1$2)); echo ms: $1$2"
    run(cli, GRID + FASTEST.replace("ms", "kb"), script)
    second = run(cli, GRID + FASTEST, script)
    assert (second["best"]["value"], second["runs"]) == (11, 0)


def test_a_plan_with_a_metric_points_out_what_only_passed_before(cli):
    run(cli, "questions: {a: [1], b: [1]}", "true $1$2")
    shown = cli.run(*arguments(GRID + FASTEST, "echo ms: $1$2")).stderr
    assert "'a=1+b=1' passed before with no value of 'ms'" in shown
    assert run(cli, GRID + FASTEST, "echo ms: $1$2", "--fresh")["best"]["value"] == 11
