from itertools import product

import pytest
from typer.testing import CliRunner

from eval.__main__ import app
from eval.baselines import random_search, tpe_search
from eval.table_search import hypotree_search
from eval.tables import RECIPES, BadTable, read_table, synthetic_table

SEARCHERS = [hypotree_search, tpe_search, random_search]


@pytest.fixture
def runs(tmp_path):
    """Twelve combinations, of which one is missing and only one takes under 2 seconds."""
    cells = list(product(["slow", "fast", ""], [8, 1, 4, 2]))[1:]
    lines = [
        f"{number},{mode},{threads},{(8 if mode == 'fast' else 40) / threads}"
        for number, (mode, threads) in enumerate(cells)
    ]
    path = tmp_path / "runs.csv"
    path.write_text("\n".join(["run,mode,threads,seconds", *lines]))
    return path


def test_columns_become_questions(runs):
    table = read_table(runs, "seconds", 1.5, "min", ["run"])
    assert table.questions == {"mode": ["slow", "fast", ""], "threads": [1, 4, 2, 8]}
    assert (table.size, len(table.values)) == (12, 11)
    assert [row for row in product(range(3), range(4)) if table.meets_target(row)] == [(1, 3)]


def test_repeats_are_averaged_and_blank_results_left_out(tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text("mode,score\na,1\na,3\nb,\nc,nan\n")
    assert read_table(path, "score", 2, "max").values == {(0,): 2}


@pytest.mark.parametrize(
    ("column", "target", "ignored", "complaint"),
    [
        ("time", 1, [], "no column 'time'"),
        ("seconds", 1, ["id"], "no column 'id'"),
        ("seconds", 1, ["run", "mode", "threads"], "no column left"),
        ("seconds", 0.5, [], "reaches 0.5"),
    ],
)
def test_a_table_that_cannot_be_searched_is_refused(runs, column, target, ignored, complaint):
    with pytest.raises(BadTable, match=complaint):
        read_table(runs, column, target, "min", ignored)


@pytest.mark.parametrize("name", RECIPES)
def test_a_synthetic_target_is_rare(name):
    table = synthetic_table(name, 0)
    assert 8 <= len(table.questions) <= 10
    winners = sum(map(table.meets_target, table.values))
    assert winners == pytest.approx(len(table.values) / 1000, abs=1)


def test_a_synthetic_table_depends_only_on_its_seed():
    first, again, other = (synthetic_table("paired", seed) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("search", SEARCHERS)
def test_searchers_count_distinct_combinations_up_to_the_budget(runs, search):
    table = read_table(runs, "seconds", 1.5, "min", ["run"])
    for seed in range(2):
        needed = search(table, seed, 50)
        assert 1 <= needed <= table.size
        assert search(table, seed, 2) == min(needed, 2)


def test_the_command_compares_and_plots(runs, tmp_path):
    plot = tmp_path / "runs.png"
    options = "--column seconds --target 1.5 --direction min --ignore run --seeds 2 --jobs 1"
    result = CliRunner().invoke(app, ["table", str(runs), *options.split(), "--plot", str(plot)])
    assert result.exit_code == 0, result.output
    assert "Geometric mean of hypotree ÷ TPE" in result.output
    assert plot.stat().st_size


def test_the_command_needs_a_table_and_its_target(runs):
    assert CliRunner().invoke(app, ["table"]).exit_code == 2
    assert CliRunner().invoke(app, ["table", str(runs)]).exit_code == 2
