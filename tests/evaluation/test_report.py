import os

import pytest

from eval.plots import save_bar_chart
from eval.report import mean_and_margin, run_all


def test_a_mean_comes_with_its_margin():
    assert mean_and_margin([10, 12, 14]) == "12.0 ± 2.3"
    assert mean_and_margin([10]) == "10.0 ± 0.0"


def test_only_workers_are_held_to_one_blas_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    assert run_all("Reading", os.getenv, ["OPENBLAS_NUM_THREADS"], jobs=2) == ["1"]
    assert os.environ["OPENBLAS_NUM_THREADS"] == "8"


def test_a_chart_may_lack_some_bars(tmp_path):
    pytest.importorskip("matplotlib")
    path = tmp_path / "charts" / "bars.svg"
    samples = {"small": {"ours": [1, 2], "theirs": [3]}, "large": {"ours": [4, 6]}}
    save_bar_chart(path, "Title", "Experiments", samples)
    assert "theirs" in path.read_text(encoding="utf-8")
