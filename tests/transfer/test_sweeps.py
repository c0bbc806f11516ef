from pathlib import Path

import pytest

from hypotree.model.errors import Refusal
from hypotree.transfer.plans import read_plan


@pytest.fixture
def read(tmp_path):
    def read(question):
        path = tmp_path / "plan.yaml"
        path.write_text(f"questions:\n  q: {question}\ngoal: Best\n", encoding="utf-8")
        return [entry.hypothesis for entry in read_plan(path).entries]

    return read


@pytest.mark.parametrize(
    ("question", "settings"),
    [
        ("{value: 40}", {"q=40": 40}),
        ("{distribution: constant, value: [1, 2]}", {"q=[1,2]": [1, 2]}),
        ("{values: [1e-3, on]}", {"q=1e-3": "1e-3", "q=on": "on"}),
        ("{distribution: categorical, values: [a], probabilities: [0.4]}", {"q=a": "a"}),
        ("[[64, 64], [relu], 8]", {"q=[64,64]": [64, 64], "q=[relu]": ["relu"], "q=8": 8}),
        ("{min: The least, max: The most}", {"q=min": "min", "q=max": "max"}),
        ("{value: By value, name: By name}", {"q=value": "value", "q=name": "name"}),
    ],
)
def test_listed_values_are_answers(read, question, settings):
    assert {each.node_id: each.param_config["q"] for each in read(question)[:-1]} == settings


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("[Min: 1, Max: 5]", {"min": 1, "max": 5}),
        ("{distribution: int_uniform, min: 1, max: 5}", {"min": 1, "max": 5, "integer": True}),
        ("{type: float, low: 1, high: 5, log: true}", {"min": 1, "max": 5, "log": True}),
        ("{distribution: log_uniform_values, min: 1, max: 5}", {"min": 1, "max": 5, "log": True}),
        ("{distribution: log_uniform, min: 0, max: 1}", {"min": 1, "max": 2.71828, "log": True}),
        ("{distribution: q_uniform, min: 5, max: 64, q: 8}", {"min": 8, "max": 64, "step": 8}),
    ],
)
def test_ends_make_a_range(read, question, expected):
    [goal] = read(question)
    assert goal.ranges["q"].model_dump(exclude_defaults=True) == expected


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("{distribution: normal, mu: 0, sigma: 1}", "'normal' cannot be searched"),
        ("{min: 20 C, max: 80 C}", "min"),
        ("{values: 3}", "as a list"),
        ("{values: [a, b], probabilities: [1]}", "for each value"),
    ],
)
def test_what_cannot_be_searched_is_refused(read, question, cause):
    with pytest.raises(Refusal, match=cause):
        read(question)


def test_an_imported_list_finds_its_answer(cli):
    cli.load("questions: {layers: [[64, 64], [8]]}")
    Path("runs.csv").write_text('layers,result\n"[64, 64]",pass\n')
    cli("import", "runs.csv")
    assert cli.statuses()["layers=[64,64]"] == "VERIFIED"
