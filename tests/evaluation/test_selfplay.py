import pytest
from typer.testing import CliRunner

from eval.__main__ import app
from eval.contenders import Ours
from eval.problems import (
    BUDGET,
    Shape,
    make_problem,
    priced_problem,
    random_problem,
    standard_problem,
)
from eval.selfplay import play

NOTHING_LEFT = {"status": "DONE", "reason": "empty_frontier", "rationale": ""}


def scripted_engine(steps, suggestions=()):
    steps, suggestions = iter(steps), iter(suggestions)

    def call(tool, /, **_):
        if tool == "get_next_targets":
            return [next(steps, NOTHING_LEFT)]
        if tool == "suggest_discriminating_experiment":
            return next(suggestions, {"status": "NO_CONFLICTS"})
        return {}

    return call


def invoke(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


@pytest.mark.parametrize("shape", [Shape.VARIED, Shape.FLAT_ZERO])
def test_a_plain_goal_leads_the_scripted_caller_to_the_answer(shape):
    game = Ours(search=False).play(make_problem(shape, 2))
    assert (game.solved, game.ending) == (True, "all_goals_met")


def test_so_does_a_search_goal():
    game = Ours(search=True).play(random_problem(2, [3, 3, 3]))
    assert (game.solved, game.ending) == (True, "all_goals_met")


def test_a_combination_can_be_asked_for_in_prose_or_by_a_suggestion():
    problem = standard_problem(0)
    right = list(problem.right.values())
    in_prose = {"status": "DONE", "rationale": f"Try parent_ids={right} [soon]."}
    suggestion = {"status": "SUGGESTED", "parent_ids": right}
    assert play(scripted_engine([in_prose]), problem).experiments == 1
    assert play(scripted_engine([], [suggestion]), problem).experiments == 1


def test_an_engine_that_gives_up_is_charged_the_budget():
    problem = priced_problem(0)
    step = {"status": "SELECTED", "node_id": "q0a0", "claim_id": "claim"}
    game = play(scripted_engine([step]), problem)
    assert (game.solved, game.ending, game.experiments) == (False, "empty_frontier", BUDGET)
    assert game.cost == problem.costs["q0a0"] + 99 * 4


def test_an_engine_that_never_ends_is_stopped():
    step = {"status": "SELECTED", "node_id": "q0a0", "claim_id": "claim"}
    game = play(scripted_engine([step] * 2 * BUDGET), standard_problem(0))
    assert (game.alone, game.ending) == (BUDGET, "unfinished")


@pytest.mark.parametrize("command", ["selfplay", "cost"])
def test_a_contest_prints_a_row_an_engine(command):
    run = invoke(f"{command} --problems 1 --jobs 1 --only plain")
    assert run.exit_code == 0
    assert run.output.count("1 of 1") == 1


def test_the_peer_cannot_play_without_its_command():
    assert invoke("selfplay --only peer").exit_code == 2


def test_scale_times_both_kinds_of_result():
    run = invoke("scale --questions 4 --answers 3 --results 4")
    assert "Scores" in run.output
    assert "Raw values" in run.output
