"""The arithmetic of a flaky diagnosis, against plain enumeration."""

from itertools import product
from math import log, prod
from random import Random

import pytest

from eval.flaky import Setting, play
from hypotree.evidence.cause_odds import CauseOdds
from hypotree.evidence.run_choice import choose_run
from hypotree.evidence.span import Tally


def points(lengths):
    return list(product(*(range(length + 1) for length in lengths)))


def is_in(cause, point):
    return all(needed <= at for needed, at in zip(cause, point, strict=True))


def some_tallies(lengths, seed):
    rng = Random(seed)
    tallies = {p: Tally(rng.randrange(5), rng.randrange(2)) for p in rng.sample(points(lengths), 4)}
    return tallies | {lengths: Tally(1, 2)}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("lengths", [(9,), (1, 1, 1, 1), (4, 1, 2)])
def test_the_odds_follow_bayes_rule(lengths, seed):
    tallies = some_tallies(lengths, seed)
    before, after = (CauseOdds(lengths, each, 0.6, 0.1) for each in ({}, tallies))
    assert sum(map(before.chance_of, points(lengths))) == pytest.approx(1)
    scales = []
    for cause in filter(any, points(lengths)):
        rates = {point: 0.6 if is_in(cause, point) else 0.1 for point in tallies}
        fit = prod(
            r ** tallies[p].failures * (1 - r) ** tallies[p].passes for p, r in rates.items()
        )
        scales.append(after.chance_of(cause) / (before.chance_of(cause) * fit))
    assert scales == pytest.approx([scales[0]] * len(scales))


def entropy(chance):
    return -chance * log(chance) - (1 - chance) * log(1 - chance)


@pytest.mark.parametrize("seed", range(10))
def test_the_revision_that_tells_most_is_chosen_unless_it_is_avoided(seed):
    odds = CauseOdds((12,), some_tallies((12,), seed))
    causes = list(zip(odds.likeliest(13), odds.rates_with, odds.rates_without, strict=True))

    def information(point):
        rates = [(p, bad if is_in(cause, point) else good) for (cause, p), bad, good in causes]
        return entropy(sum(p * r for p, r in rates)) - sum(p * entropy(r) for p, r in rates)

    best, second, *_ = sorted(points((12,)), key=information, reverse=True)
    assert choose_run(odds, 0.9999).point == best
    assert choose_run(odds, 0.9999, avoid=[best]).point == second


@pytest.mark.parametrize("seed", [0, 2])
def test_a_cause_too_large_to_be_listed_is_still_found(seed):
    game = play(Setting(0.8, flags=12, size=8), seed)
    assert game.named == game.cause


def test_a_rare_failure_takes_many_runs_but_few_steps():
    game = play(Setting(0.002, revisions=16), 0)
    assert game.named == game.cause
    assert len(game.forecasts) * 20 < game.runs
