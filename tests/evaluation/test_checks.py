import pytest

from eval import checks

TABLE = """% Two causes, and a finding that tells them apart.
@attribute rash {0,1}
@attribute age INTEGER
@attribute class {a,b}
@data
"""


def test_real_cases_are_diagnosed_from_counted_forecasts(tmp_path):
    (tmp_path / "cases.arff").write_text(TABLE + "0,30,a\n1,?,b\n" * 38)
    cases = checks.read_cases(tmp_path / "cases.arff")
    found = checks.diagnose(checks.counted(cases, cases), cases[1])
    assert found["hypotree"] == pytest.approx(found["Everything"]) == (1, True, 0.975)


@pytest.mark.slow
def test_looking_ahead_never_costs_more_than_the_greedy_choice():
    costs = [checks.compare_with_greedy(seed) for seed in range(3)]
    assert all(ours <= greedy + 1e-9 for ours, greedy in costs)
    assert any(ours < greedy * 0.99 for ours, greedy in costs)
