"""`run --diagnose` with a history, a flaky failure, a metric, or no known failure."""

import os
from itertools import combinations
from pathlib import Path

import pytest
from runner.test_running import FLAGS, GRID, arguments, causes, diagnose, results, run

from hypotree.runner.pairwise import PairCoverage

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are shell scripts")

HISTORY = f"questions: {{a: {list(range(1, 17))}}}\nordered: [a]\n"
# Counts its calls, so that "sometimes" is the same in every test run.
COUNT = "echo $1$2 >> calls; n=$(wc -l < calls); "


def test_a_history_is_bisected(cli):
    report = run(cli, HISTORY, "[ $1 -lt 11 ]", "--diagnose", questions="a")
    assert (report["reason"], causes(report), report["runs"]) == ("cause_found", [["a=11"]], 6)
    assert report["causes"][0]["support"] == "deduced"


def test_a_revision_cannot_be_put_into_a_loaded_history(cli):
    cli.load("questions: {a: [1, 3]}\nordered: [a]")
    Path("plan.yaml").write_text("questions: {a: [1, 2, 3]}\nordered: [a]")
    assert "another order, from 'a=2' on" in cli.error("load", "plan.yaml")
    Path("plan.yaml").write_text("questions: {a: [1, 3]}\nordered: [b]")
    assert "no question 'b'" in cli.error("load", "plan.yaml")


def test_a_plan_with_a_diagnose_goal_needs_no_flag_and_loads_twice(cli):
    plan = HISTORY + "goal: {diagnose: {good: {a: 3}}}\n"
    report = run(cli, plan, "[ $1 -lt 11 -a $1 -gt 2 ]", questions="a")
    assert causes(report) == [["a=11"]]
    assert cli.statuses()["goal"] == "VERIFIED"
    assert cli.json("load", "plan.yaml")["amended"] == []


@pytest.mark.slow
def test_a_flaky_cause_is_found_and_the_workspace_agrees(cli):
    script = COUNT + "[ $2 = 1 -o $((n % 4)) != 0 ]"
    report = run(cli, GRID, script, "--flaky")
    [cause, *_] = report["causes"]
    assert (cause["answers"], cause["support"]) == ({"b": "2"}, "odds")
    assert report["runs"] == len(Path("calls").read_text().split())
    [goal] = cli.json("call", "get_goal_status")["goals"]
    assert (goal["met"], goal["causes"][0]["probability"]) == (True, cause["probability"])
    assert "INVALIDATED" not in cli.statuses().values()
    assert run(cli, GRID, script, "--flaky")["runs"] == 0


def test_pure_flakiness_names_no_cause(cli):
    report = run(cli, GRID, "exit 1", "--flaky", exits=3)
    assert (report["reason"], report["causes"][0]["member_ids"]) == ("just_as_flaky", [])


def test_many_runs_are_one_attested_result_and_a_fault_loses_none(cli):
    script = COUNT + "[ $n != 90 ] || exit 127"
    report = run(cli, GRID, script, "--flaky", "--budget", "100", exits=3)
    assert (report["reason"], report["infra_errors"]) == ("budget_spent", 1)
    assert sum(result.get("runs", 0) for result in results(cli)) == 100
    history = cli.json("call", "get_evidence_history", '{"node_id": "a=2+b=2", "limit": 100}')
    assert len(history) < 40
    assert {each["verified_by"] for each in history if "runs" in each} == {"attested"}


@pytest.mark.slow
def test_a_search_still_ends_beside_a_flaky_goal(cli):
    run(cli, GRID, "true", "--flaky", "--budget", "3", exits=3)
    assert run(cli, GRID, "[ $1$2 = 12 ]")["best"]["answers"] == {"a": "1", "b": "2"}


@pytest.mark.parametrize("options", [[], ["--flaky"]])
def test_a_regression_in_a_metric_is_diagnosed(cli, options):
    report = run(cli, GRID, "echo seconds: 1$2.5; echo 99", "--fail-if", "seconds > 12", *options)
    assert report["causes"][0]["answers"] == {"b": "2"}
    history = cli.json("call", "get_evidence_history", '{"node_id": "a=2+b=2"}')
    assert (history[0]["success"], history[0]["verified_by"]) == (0, "attested")


def test_results_under_another_condition_do_not_count(cli):
    script = "echo seconds: $1$2"
    assert causes(run(cli, GRID, script, "--fail-if", "seconds>20")) == [["a=2"]]
    assert causes(run(cli, GRID, script, "--fail-if", "seconds >= 22")) == [["a=2", "b=2"]]


def test_under_a_condition_a_crash_is_no_failure_and_a_long_hang_is(cli):
    crashed = run(cli, GRID, "exit 1", "--fail-if", "seconds > 1", exits=4)
    assert crashed["reason"] == "no_result"
    options = ["--fail-if", "duration_s > 0.2", "--timeout", "0.3", "--good", "a=2"]
    assert causes(run(cli, GRID, "[ $2 = 1 ] || sleep 60", *options)) == [["b=2"]]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--fail-if", "seconds"], "is not like"),
        (["--fail-if", "seconds > nan"], "is not like"),
        (["--confidence", "0.9"], "Add --flaky"),
        (["--flaky", "--confidence", "1"], "from 0.5 to 0.9999"),
        (["--flaky", "--repeat", "3"], "Leave out --repeat"),
        (["--flaky", "--bad-rate", "30"], "bad_rate"),
    ],
)
def test_a_mistaken_option_is_refused_before_anything_runs(cli, options, named):
    assert named in cli.run(*arguments(GRID, COUNT, *options), exits=1).output
    assert not Path("calls").exists()


def test_with_no_known_failure_every_pair_is_tried(cli):
    assert causes(diagnose(cli, "?1?0?")) == [["b=1"]]
    assert diagnose(cli, "none", exits=3)["reason"] == "never_failed"
    assert diagnose(cli, "none", "--bad", "a=1", plan=FLAGS, exits=4)["reason"] == "wrong_end"


@pytest.mark.parametrize(("sizes", "most"), [([2] * 20, 14), ([3] * 6, 18), ([4], 4), ([5, 1], 5)])
def test_few_configurations_cover_every_pair(sizes, most):
    questions = [[f"{q}={a}" for a in range(size)] for q, size in enumerate(sizes)]
    chosen = list(PairCoverage(questions, [], []).next_configurations())
    assert len(chosen) <= most
    assert not PairCoverage(questions, chosen, []).untried
    for one, other in combinations(questions, 2):
        assert all(any({a, b} <= each for each in chosen) for a in one for b in other)


def test_an_answer_that_never_runs_does_not_keep_the_search_going(cli):
    script = "case $1$2 in 01) exit 125;; esac"
    report = run(cli, FLAGS, script, "--diagnose", questions="abcde", exits=3)
    assert "but for 1 that gave no result" in report["message"]
