from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from numpy.random import default_rng

from hypotree.planning.search.kernel import Kernel, gaps_to
from hypotree.planning.search.optimiser import assess, propose
from hypotree.planning.search.space import Scores, Space

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def space_of(*sizes, **fields):
    usable = np.arange(max(sizes)) < np.array(sizes)[:, None]
    prior = usable / usable.sum(axis=1, keepdims=True)
    return replace(Space(usable, prior, np.full(usable.shape, np.nan)), **fields)


def measured(space, scores, count=1, variance=0.0):
    """The space with these rows closed, and their results."""
    rows = np.array(list(scores), dtype=np.intp).reshape(-1, len(space.questions))
    values = np.array(list(scores.values()), dtype=float)
    results = Scores(rows, values, np.full(len(rows), count), np.full(len(rows), variance))
    return replace(space, closed=frozenset(scores)), results


def proposed(space, results, count=1, seed=0):
    return [tuple(row) for row in propose(space, results, count, default_rng(seed)).tolist()]


def search(space, score, seed=0):
    """The scores so far, after each experiment."""
    scores = {}
    while rows := proposed(*measured(space, scores), seed=(seed, len(scores))):
        scores[rows[0]] = score(rows[0])
        yield scores


def steps_to(goal, space, score, seed=0):
    return next(len(scores) for scores in search(space, score, seed) if goal in scores)


def nearness(row):
    return -sum(abs(answer - 1) * weight for weight, answer in enumerate(row, 3))


def test_it_finds_the_best_of_a_thousand_in_a_few_dozen_experiments():
    assert steps_to((1,) * 5, space_of(4, 4, 4, 4, 4), nearness) <= 30


def test_only_the_order_of_scores_matters():
    def skewed(row):
        return -np.exp(-nearness(row))

    space, goal = space_of(4, 4, 4), (1, 1, 1)
    assert steps_to(goal, space, skewed) == steps_to(goal, space, nearness)


def test_numeric_answers_are_ordered_however_they_are_listed_and_spaced():
    exponents = default_rng(0).permutation(40)
    space = space_of(40, numbers=2.0 ** exponents[None])
    goal = (exponents.tolist().index(27),)
    for seed in range(3):
        assert steps_to(goal, space, lambda row: -abs(exponents[row[0]] - 27), seed) <= 12


def test_it_learns_to_avoid_an_answer_that_fails():
    scores = {row: np.nan if row[0] else sum(row) for row in product(range(2), range(3), range(2))}
    assert proposed(*measured(space_of(2, 4, 4), scores))[0][0] == 0


@pytest.mark.parametrize("score", [0.0, 1e300, np.nan])
def test_scores_that_say_nothing_lead_through_every_open_combination(score):
    space = space_of(3, 4, 1, clashes=(((0, 0), (1, 0)),))
    *_, scores = search(space, lambda _: score)
    assert set(scores) == set(product(range(3), range(4), [0])) - {(0, 0, 0)}


def test_a_batch_is_short_only_when_nothing_else_is_open():
    clashes = tuple(((q, a),) for q in range(7) for a in range(1, 5))
    space, results = measured(space_of(*[5] * 8, clashes=clashes), {})
    assert sorted(proposed(space, results, 10)) == [(0,) * 7 + (a,) for a in range(5)]


def test_a_question_with_no_usable_answer_leaves_nothing():
    space = space_of(2, 2, usable=np.array([[True, True], [False, False]]))
    assert proposed(*measured(space, {})) == []


def test_a_first_batch_is_spread_out():
    batch = proposed(*measured(space_of(*[4] * 6), {}), count=4)
    assert all(np.not_equal(a, b).sum() >= 4 for a, b in combinations(batch, 2))


def test_it_keeps_away_from_what_is_running():
    space, results = measured(space_of(3, 3, 3), {})
    running = np.array([[0, 0, 0], [1, 1, 1]])
    assert proposed(space, replace(results, running=running)) == [(2, 2, 2)]


def test_it_starts_with_the_likeliest_answers():
    space = space_of(3, 3, prior=np.array([[0.1, 0.8, 0.1], [0.0, 0.2, 0.8]]))
    assert proposed(*measured(space, {})) == [(1, 2)]


def test_it_starts_with_the_cheapest_answers():
    space = space_of(3, 3, added_cost=np.array([[9.0, 9, 0], [0, 9, 9]]))
    assert proposed(*measured(space, {})) == [(2, 0)]


def test_thousands_of_results_in_a_vast_space_still_lead_uphill():
    rows = map(tuple, default_rng(0).integers(10, size=(3000, 30)).tolist())
    scores = {row: sum(row[:3]) for row in rows}
    space, results = measured(space_of(*[10] * 30), scores)
    batch = proposed(space, results, 3)
    assert len(set(batch) - scores.keys()) == 3
    assert sum(batch[0][:3]) >= 22
    assert results.scores[assess(space, results, default_rng(0)).index] == max(scores.values())


@pytest.mark.parametrize("ranges", [0, 2])
def test_the_likelihood_gradient_matches_finite_differences(ranges):
    rng, space = default_rng(0), space_of(4, 4, 4)
    rows, values, noise = rng.integers(4, size=(8, 3)), rng.normal(size=8), np.full(8, 0.1)
    gaps = gaps_to(space, rows)[space.questions[:, None], rows.T]
    places, size = rng.random((8, ranges)), 7 + (ranges and ranges + 1)
    logs = rng.normal(size=(1, size))

    def likelihoods(logs):
        kernel = Kernel(logs, ranges)
        distances = np.tensordot(kernel.relevance, gaps, 1)
        covariance = kernel.covariance(distances, kernel.separations(places, places))
        covariance += np.eye(8) * (noise + kernel.noise)[:, None]
        return -(np.linalg.inv(covariance) @ values @ values + np.linalg.slogdet(covariance)[1]) / 2

    slopes = (likelihoods(logs + 1e-6 * np.eye(size)) - likelihoods(logs)) / 1e-6
    gradient = Kernel(logs, ranges).likelihood_gradient(gaps, values, noise, places)
    assert gradient[0] == pytest.approx(slopes, abs=1e-4)


@pytest.mark.parametrize("scores", [{}, {(0, 0): np.nan}])
def test_there_is_no_best_without_a_score(scores):
    assert assess(*measured(space_of(2, 2), scores), default_rng(0)) is None


def test_a_failure_is_never_the_best():
    scores = {(0, 0): np.nan, (1, 1): -5.0}
    assert assess(*measured(space_of(2, 2), scores), default_rng(0)).index == 1


def test_the_best_becomes_clear_after_it_is_found_and_long_before_the_end():
    space = space_of(4, 4, 4, 4)
    for scores in search(space, nearness):
        best = assess(*measured(space, scores), default_rng(0))
        if best.is_clear:
            break
    assert list(scores)[best.index] == (1, 1, 1, 1)
    assert best.confidence >= 0.9
    assert len(scores) < 60


def test_a_plateau_is_not_a_clear_best():
    scores = dict.fromkeys(product(range(3), range(3), range(2)), 7.0)
    assert not assess(*measured(space_of(3, 3, 3), scores), default_rng(0)).is_clear


def test_the_best_is_not_clear_while_its_only_rival_is_running():
    space, results = measured(space_of(3), {(0,): 1.0, (1,): 2.0})
    space = replace(space, closed=space.closed | {(2,)})
    assert assess(space, results, default_rng(0)).is_clear
    assert not assess(space, replace(results, running=np.array([[2]])), default_rng(0)).is_clear


def test_noise_lowers_the_confidence():
    scores = {(0,): 10.0, (1,): 9.5, (2,): 5.0, (3,): 4.0}
    exact = assess(*measured(space_of(4), scores), default_rng(0))
    noisy = assess(*measured(space_of(4), scores, count=2, variance=9.0), default_rng(0))
    assert exact.confidence == 1
    assert noisy.confidence < 0.8


def test_a_lucky_noisy_result_loses_to_a_solid_one():
    scores = {row: 10.0 - 3 * sum(row) for row in product(range(3), repeat=2)} | {(2, 2): 10.5}
    space, results = measured(space_of(3, 3), scores, count=20, variance=0.01)
    results.counts[-1], results.variances[-1] = 2, 200.0
    assert assess(space, results, default_rng(0)).index == 0


def test_the_one_open_combination_is_found_among_many_that_clash():
    usable = np.ones((30, 2), dtype=bool)
    clashes = tuple(((q, 1), (29, last)) for q in range(29) for last in (0, 1))
    space = Space(usable, usable / 2, usable * np.nan, frozenset({(0,) * 29 + (1,)}), clashes)
    assert space.some_open(5).tolist() == [[0] * 30]
    assert not replace(space, closed=space.closed | {(0,) * 30}).has_open_row
