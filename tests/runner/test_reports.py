"""A report says what it rests on, and the other commands agree with it."""

import os

import pytest
from runner.test_running import FASTEST, GRID, arguments, diagnose, run

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are shell scripts")

TARGET = "goal: {metric: {name: ms, direction: min, target: 30}}\n"


def printed(cli, *args):
    words = [word for word in arguments(*args) if word != "--json"]
    return " ".join(cli.run(*words).stdout.split())


@pytest.mark.slow
def test_the_best_is_shown_with_the_command_that_measured_it(cli):
    first = run(cli, GRID + TARGET, "echo ms: 10")
    assert (first["caveats"], first["other_command"]) == ([], None)
    second = run(cli, GRID + TARGET, "echo ms: 99")
    assert second["best"]["command"] == second["other_command"] == first["best"]["command"]
    assert "this command did not give" in second["caveats"][0]
    shown = printed(cli, GRID + TARGET, "echo ms: 99")
    assert "this command did not give" in shown
    assert "ms: 10" in shown
    assert "ms: 99" not in shown


def test_a_miss_says_that_another_command_gave_it(cli):
    run(cli, GRID, "exit 1", exits=3)
    report = run(cli, GRID, "exit 0", exits=3)
    assert "Results of another command count" in report["message"]
    assert "exit 1" in report["other_command"]


def test_a_diagnosis_gives_its_limits_and_says_when_no_run_was_new(cli):
    first = diagnose(cli, "11???")
    assert first["caveats"] == []
    assert "With some other answer, the failure may go away" in first["limits"]
    assert "earlier results alone" in diagnose(cli, "11???")["message"]


@pytest.mark.slow
def test_a_cause_is_briefed_as_observed_and_proved_when_asked(cli):
    diagnose(cli, "11???")
    briefing = cli("brief")
    assert "no untried setting fixes them" in briefing
    assert "A combination failed with a=1, b=1, and worked without any one of them" in briefing
    for proof in cli("why", "a=1", "b=1"), cli("why", "a=1"):
        assert "are a minimal cause" in " ".join(proof.split())
        assert "add up" not in proof
        assert "has the number" not in proof
    assert "minimal cause" not in cli("why", "a=1", "c=1")


def test_a_cause_beside_answers_that_were_never_varied_is_qualified_and_explained(cli):
    report = diagnose(cli, "1????", "--bad", "e=0")
    assert "open conflicts" in report["limits"]
    assert "which differs only in a=1, worked" in " ".join(cli("why", "a=1").split())


@pytest.mark.slow
def test_a_search_that_ends_within_its_budget_is_not_briefed_as_spent_or_searching(cli):
    plan = "questions: {a: [1, 2, 3, 4, 5, 6], b: [1, 2, 3, 4, 5, 6]}\n"
    report = run(cli, plan + FASTEST.replace("}}", "}, budget: 100}"), "echo ms: $1$2")
    assert report["reason"] == "budget_spent"
    briefing = cli("brief")
    assert "Search over: " in briefing
    assert "searching" not in briefing
