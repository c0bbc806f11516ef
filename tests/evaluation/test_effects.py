from itertools import product
from statistics import fmean, pvariance

import pytest

from eval.effects import Landscape, Trial, play


def test_the_true_shares_are_those_of_the_whole_grid():
    landscape = Landscape(Trial(3, 0, is_searched=False))
    grid = [
        dict(zip(landscape.shapes, row, strict=True)) for row in product(*landscape.shapes.values())
    ]
    scores = [landscape.measure(answers) for answers in grid]
    third = sorted(landscape.shares, key=landscape.shares.get)[-3]
    means = [
        fmean(score for score, row in zip(scores, grid, strict=True) if row[third] == answer)
        for answer in landscape.shapes[third]
    ]
    assert pvariance(means) / pvariance(scores) == pytest.approx(landscape.shares[third], abs=0.02)


def test_known_effects_are_ranked_and_noise_has_none():
    marks = play(Trial(0, 40, is_searched=False))
    assert marks.first == [True]
    assert all(marks.ordered)
    assert play(Trial(0, 40, is_searched=False, signal=False)).invented == [False]
