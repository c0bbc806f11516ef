import pytest

from eval.gate.analysis import compare
from eval.gate.thresholds import read_thresholds


def compare_lists(ours, theirs):
    return compare(dict(enumerate(ours)), dict(enumerate(theirs)))


def test_problems_are_paired_by_seed():
    comparison = compare({1: 5, 2: 40, 3: 9}, {2: 80, 1: 10})
    assert (comparison.reduction, comparison.interval) == (0.5, (0.5, 0.5))


def test_the_interval_spans_the_reduction():
    comparison = compare_lists([8, 12, 15, 9, 20, 11], [20, 14, 30, 18, 19, 25])
    low, high = comparison.interval
    assert 0 < low < comparison.reduction < high < 1


@pytest.mark.parametrize(
    ("ours", "p_value"),
    [([1] * 9 + [3], 22 / 1024), ([1] * 6 + [2] * 4, 2 / 64), ([2] * 10, 1), ([1, 3] * 5, 1)],
)
def test_the_sign_test_is_exact_and_leaves_out_ties(ours, p_value):
    assert compare_lists(ours, [2] * 10).p_value == p_value


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict"),
    [
        ([15] * 30, [20] * 30, "pass"),
        ([16] * 30, [20] * 30, "fail"),
        ([10] * 30, [10] * 27 + [100] * 3, "fail"),
        ([10] * 30, [9] * 27 + [100] * 3, "fail"),
        ([10] * 29, [20] * 29, "too few"),
    ],
)
def test_a_pass_needs_a_large_and_steady_gain(ours, theirs, verdict):
    assert compare_lists(ours, theirs).verdict(read_thresholds()) == verdict
