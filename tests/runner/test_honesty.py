"""A run states nothing false, and loses nothing that it measured."""

import os
from pathlib import Path

import pytest
from project.git_repos import make_repo
from runner.test_running import FASTEST, GRID, results, run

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
