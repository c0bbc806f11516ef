from itertools import product

import pytest
from typer.testing import CliRunner

from eval.__main__ import app
from eval.tuning.search import choosing_times
from eval.tuning.tasks import functions, storm


@pytest.fixture
def table(tmp_path):
    rows = [f"{a},{b},{10 * a - b},{a + b}" for a, b in product(range(1, 4), repeat=2)]
    path = tmp_path / "storm.csv"
    path.write_text("\n".join(["a,b,throughput,latency", *rows]))
    return path


def test_regret_is_the_share_of_the_best_that_was_missed(table):
    capped, both = storm(table)
    assert capped.limits == {"latency": 3}
    results = [capped.measure({"a": a, "b": 1}) for a in (1, 3)]
    assert capped.regret(results) == pytest.approx(100 * (1 - 9 / 19))
    assert both.regret(results) == pytest.approx(100 * (1 - 2 * 9 / (2 * 9 + 10)))


def test_the_functions_have_their_least_at_zero():
    tasks = {task.name: task for task in functions()}
    for name, best in [
        ("Branin", [0.542773, 0.151667]),
        ("Hartmann 6", [0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573]),
        ("Rosenbrock 4", [0.75] * 4),
        ("Ackley 5", [0.2, 0.3625, 0.525, 0.6875, 0.85]),
        ("Fenced", [0.4 - 1e-9] * 4),
    ]:
        task = tasks[name]
        found = task.measure(dict(zip(task.ranges, best, strict=True)))
        assert task.regret([found]) == pytest.approx(0, abs=1e-4)


@pytest.mark.slow
def test_the_command_compares_and_keeps_the_searches_of_its_peer(table, tmp_path):
    pytest.importorskip("optuna")
    saved = tmp_path / "peers.jsonl"
    words = ["tune", "--storm", table, "--seeds", 1, "--trials", 3, "--peer-results", saved]
    first, second = (CliRunner().invoke(app, list(map(str, words))).output for _ in range(2))
    assert "TPESampler" in first
    assert first == second
    assert len(saved.read_text().splitlines()) == 2


def test_each_call_is_timed():
    assert len(choosing_times(results=3, ranges=2, calls=2)) == 2
