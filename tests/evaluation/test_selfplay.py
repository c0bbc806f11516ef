import pytest

from eval.clients import in_memory
from eval.problems import standard_problem
from eval.selfplay import play


def test_a_problem_scores_as_documented():
    problem = standard_problem(3)
    right = set(problem.right.values())
    fooled = right - {problem.right[problem.decoy[:2]]} | {problem.decoy}
    assert problem.score_alone(problem.decoy) == 1
    assert problem.score_together(right, 2) == problem.score_together(fooled, 1) == 0.93
    assert problem.score_together(fooled, 2) == 0
    assert problem.score_together([], 2) == 0.05


@pytest.mark.parametrize("seed", range(6))
def test_the_scripted_caller_is_led_to_the_answer(seed):
    with in_memory(seed) as call:
        game = play(call, standard_problem(seed))
    assert (game.solved, game.ending) == (True, "all_goals_met")
