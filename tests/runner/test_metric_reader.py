import pytest

from hypotree.runner.metric_reader import MetricReader, NoNumber


@pytest.mark.parametrize(
    ("stdout", "value"),
    [
        ("ms: 12.5 over 3 runs", 12.5),
        ("ms=9\nms=7\ndone in 2", 7),
        ('{"items": 3, "MS": -1.5e-3, "n": 8}', -0.0015),
        ("ms (median) 1,234,567 of 9", 1234567),
        ("took 41ms on 8 cores", 41),
        ("items: 5\n17.\n", 17),
        ("42 with sha256 and v1.2.3", 42),
    ],
)
def test_the_number_by_the_name_or_else_the_last(stdout, value):
    assert MetricReader("ms").read(stdout, "warning on line 99") == value


@pytest.mark.parametrize("stdout", ["", "ms: nan after 3", "ms: n/a after 3", "3 inf", "ms 0,5"])
def test_what_is_no_number_never_falls_back_on_another(stdout):
    with pytest.raises(NoNumber):
        MetricReader("ms").read(stdout, "warning on line 99")


def test_a_name_or_a_pattern_is_found_in_stderr_too():
    assert MetricReader("real").read("7", "real 0.25") == 0.25
    assert MetricReader("ms", r"^p99 (\S+)").read("ms: 1", "p50 2\np99 3,5\np100 4") == 3.5


def test_an_unlabelled_last_number_is_read_even_after_another_metric():
    assert MetricReader("ms", others=["kb", "ms"]).read("kb: 540\n12\n", "") == 12
