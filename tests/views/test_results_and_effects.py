import csv
import io
import json
from itertools import product
from random import Random

import numpy as np
import pytest
from lab import answers, goal

from hypotree.evidence.effects import Factor, draw_effects

LOSS = {"name": "loss", "direction": "min"}
GRID = {"lr": ("1", "2", "4"), "opt": ("sgd", "adam"), "seed": ("a", "b", "c")}


def search(lab, measure, count=18, **fields):
    nodes = {}
    for question, texts in GRID.items():
        nodes |= answers(question, *(f"{question}={text}" for text in texts), testable=False)
    lab.create(**nodes, G=goal(questions=list(GRID), metric=LOSS, **fields))
    results = [
        {"parent_ids": [f"{q}={text}" for q, text in zip(GRID, texts, strict=True)]}
        | measure(*texts)
        for texts in list(product(*GRID.values()))[:count]
    ]
    lab.call("record_evidence", results=results)
    return lab.call("get_goal_status")["goals"][0]["effects"]


def test_effects_are_ranked_and_briefed(lab):
    rng = Random(1)
    effects = search(
        lab, lambda lr, opt, _: {"value": 3 * (lr != "2") + (opt == "sgd") + rng.gauss(0, 0.1)}
    )
    lr, opt = effects["questions"]
    assert [(e["name"], e["best"]["answer"]) for e in (lr, opt)] == [("lr", "2"), ("opt", "adam")]
    assert lr["share"] == pytest.approx(2 / 2.26, abs=0.03)
    assert lr["best"]["interval"][0] < 0.5 < lr["best"]["interval"][1]
    assert effects["unclear"] == ["seed"]
    questions = lab.call("resume")["markdown"].partition("## Questions")[2].partition("##")[0]
    assert "UNTESTED" not in questions
    assert "lr=2 (in 6 configurations; loss about 0." in questions
    assert "seed (searched: no clear effect yet)" in questions


@pytest.mark.parametrize(
    ("count", "spread", "note"),
    [(7, 1, "it takes 8 or more"), (18, 1, "no effect stands out"), (18, 0, "scored the same")],
)
def test_it_says_when_it_cannot_tell(lab, count, spread, note):
    rng = Random(2)
    effects = search(lab, lambda *_: {"value": rng.gauss(5, spread)}, count)
    assert note in effects["note"]
    assert "questions" not in effects


def test_failures_are_counted_and_a_long_tail_is_tamed(lab):
    def measure(lr, opt, seed):
        if (lr, opt, seed) == ("1", "sgd", "a"):
            return {"success": 0}
        return {"value": (1e6 if (lr, seed) == ("4", "c") else 1) * (2 if opt == "sgd" else 1)}

    effects = search(lab, measure)
    assert (effects["runs"], effects["failed"], effects["scale"]) == (17, 1, "log")


def test_settings_that_always_changed_together_share_the_doubt():
    same = Factor(np.eye(2)[np.arange(30) % 2], is_ordered=False)
    scores = np.arange(30) % 2 + np.random.default_rng(0).normal(0, 0.1, 30)
    draws = draw_effects([same, same], scores)
    assert (np.quantile(draws.shares, 0.05, axis=0) < 0.1).all()


def test_what_two_settings_do_only_together_counts_for_both():
    rng = np.random.default_rng(0)
    chosen = rng.integers(2, size=(3, 30))
    scores = (chosen[0] ^ chosen[1]) + rng.normal(0, 0.05, 30)
    draws = draw_effects([Factor(np.eye(2)[each], is_ordered=False) for each in chosen], scores)
    assert draws.shares.mean(axis=0) == pytest.approx([0.5, 0.5, 0], abs=0.03)


def test_results_are_exact_and_paged(lab):
    extra = {"kb": 1234567.125, "status": 3, "note": "text"}
    search(lab, lambda lr, *_: {"value": 0.1 + 0.2 * int(lr), "metrics": extra}, count=7)
    page = lab.full("list_nodes", view="results", format="json", limit=1)
    assert page["result"]["total"] == 7
    assert "offset=1" in page["more"]
    [row] = page["result"]["nodes"]
    expected = {"lr": "1", "opt": "sgd", "loss": 0.1 + 0.2, "kb": 1234567.125, "metrics.status": 3}
    assert row.items() >= (expected | {"status": "EXHAUSTED"}).items()
    assert (
        "| 0.30000000000000004 | 1234567.125 |" in lab.call("list_nodes", view="results")["table"]
    )
    lab.create(H=goal(questions=["lr"], metric=LOSS))
    assert "'G', 'H'" in lab.refusal("list_nodes", view="results")
    rows = lab.call("list_nodes", view="results", goal_id="G", format="json")["nodes"]
    assert [row["loss"] for row in rows if row["best"]] == [0.1 + 0.2]


def test_csv_cells_stay_text(cli):
    cli.load("questions: {'@q': ['=1+1', '-2']}\ngoal: {metric: {name: ms, direction: min}}")
    cli("record", "@q==1+1", "--value", "-1e-07")
    cli("record", "@q=-2", "--value", "3")
    rows = csv.DictReader(io.StringIO(cli("results", "--csv")))
    assert [(row["node_id"], row["'@q"], row["ms"]) for row in rows] == [
        ("'@q==1+1", "'=1+1", "-1e-07"),
        ("'@q=-2", "-2", "3"),
    ]
    assert cli("results").splitlines()[1].endswith("best")
    assert "Too few runs to tell" in cli("effects")
    assert "No result of 'goal' has 'mss'" in cli.error("effects", "--metric", "mss")


def test_a_result_names_the_constraint_that_it_breaks(lab):
    lab.create(**answers("q", "a", "b"), G=goal(questions=["q"], metric=LOSS, constraints="kb<=5"))
    lab.record(a={"value": 1, "metrics": {"kb": 9}}, b={"value": 2, "metrics": {"kb": 3}})
    rows = lab.call("list_nodes", view="results", format="json")["nodes"]
    assert [(row["q"], row["breaks"], row["kb"]) for row in rows] == [
        ("a", "kb", 9),
        ("b", None, 3),
    ]


def test_a_value_that_always_broke_a_constraint_is_not_called_the_best(lab):
    def measure(lr, opt, seed):
        return {"value": int(lr) + ord(seed) / 100, "metrics": {"kb": 9 if lr == "1" else 1}}

    effects = search(lab, measure, constraints="kb <= 5")
    assert effects["questions"][0]["best"]["answer"] == "2"
    briefing = lab.call("resume")["markdown"]
    assert "each run broke a constraint" in briefing
    assert lab.call("get_goal_status")["goals"][0]["constraints"] == ["kb <= 5"]
    assert "Within: kb" in briefing


def test_a_range_is_estimated_only_where_it_was_tried(cli):
    cli.load(
        "questions: {x: {min: 0, max: 99}}\ngoal: {statement: G, metric: {name: y, direction: min}}"
    )
    tried = [*range(6), *range(94, 100)]
    results = [{"config": {"x": x}, "value": x + x % 3} for x in tried]
    cli("call", "record_evidence", json.dumps({"results": results}))
    [effect] = cli.json("effects")["questions"]
    assert [each["answer"] for each in effect["answers"]] == [0, 99]


def test_the_briefing_counts_what_it_leaves_out_of_a_front(lab):
    ids, both = [f"a{n}" for n in range(10)], [LOSS, LOSS | {"name": "kb"}]
    lab.create(**answers("q", *ids), G=goal(questions=["q"], objectives=both))
    lab.record(**{i: {"metrics": {"loss": n, "kb": -n}} for n, i in enumerate(ids)})
    assert "2 more on the front" in lab.call("resume")["markdown"]


def test_next_asks_for_the_value_of_a_baseline(cli):
    cli("add", "base")
    cli("add", "G", "--baseline", "base", "--min", "ms")
    assert "--value NUMBER base" in cli("next")
