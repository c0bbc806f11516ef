from itertools import product

import pytest

from eval.problems import Shape, make_problem, priced_problem, standard_problem


def wrong_scores(problem):
    right = tuple(problem.right.values())
    combinations = product(*problem.answers.values())
    return {problem.score_together(members, 2) for members in combinations if members != right}


def test_a_standard_problem_scores_as_documented():
    problem = standard_problem(3)
    right, [decoy] = list(problem.right.values()), problem.decoys
    fooled = [
        decoy if decoy in options else problem.right[question]
        for question, options in problem.answers.items()
    ]
    assert problem.score_alone(decoy) == 1
    assert problem.score_together(right, 2) == problem.score_together(fooled, 1) == 0.93
    assert problem.score_together(fooled, 2) == 0
    assert problem.score_together([], 2) == 0.05
    assert not problem.is_solved_by(fooled, 1)


@pytest.mark.parametrize(("shape", "scores"), [(Shape.FLAT, {0, 0.05}), (Shape.FLAT_ZERO, {0})])
def test_a_flat_problem_has_no_gradient(shape, scores):
    problem = make_problem(shape, 1)
    assert wrong_scores(problem) == scores
    assert problem.is_solved_by(problem.right.values(), 2)


def test_varied_problems_differ_and_only_the_right_combination_solves_one():
    problems = [make_problem(Shape.VARIED, seed) for seed in range(100)]
    assert {len(problem.answers) for problem in problems} == set(range(3, 9))
    assert {not problem.decoys for problem in problems} == {True, False}
    for problem in problems:
        right = set(problem.right.values())
        best_wrong = max(problem.score_together(right - {answer}, 2) for answer in right)
        assert best_wrong < problem.solving_score < best_wrong + 0.021
        assert problem.solving_score < problem.score_together(right, 2) <= 1


@pytest.mark.parametrize("shape", Shape)
def test_in_every_shape_one_wrong_answer_spoils_the_solution(shape):
    for seed in range(10):
        problem = make_problem(shape, seed)
        for question, options in problem.answers.items():
            for answer in options:
                members = (problem.right | {question: answer}).values()
                assert problem.is_solved_by(members, 2) == (answer == problem.right[question])


def test_each_question_has_every_cost_once():
    problem = priced_problem(2)
    for options in problem.answers.values():
        assert sorted(problem.costs[answer] for answer in options) == [0.5, 1, 2, 8, 40]
