"""Searches with ranges, conditional settings, constraints and several objectives."""

import math

import pytest
from lab import answers, goal
from properties.invariants import check_against_replay, check_against_whole_solve

LOSS = {"name": "loss", "direction": "min"}
LR = {"min": 1e-6, "max": 1, "log": True}
UNIT = {"min": 0, "max": 1}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def settings(**listed):
    return {
        f"{q}={a}": {"exclusion_group": q, "testable": False, "param_config": {q: a}}
        for q, found in listed.items()
        for a in found
    }


def search(lab, measure, most=60):
    """The configurations that were tried, and the ending."""
    tried = []
    while (step := lab.next())["status"] == "SELECTED":
        tried.append(step["config"])
        assert len(tried) <= most
        lab.record(**{step["node_id"]: measure(**step["config"])})
    return tried, step


def standing(lab):
    return lab.call("get_goal_status")["goals"][0]


def tell(lab, value=None, **config):
    return lab.call("record_evidence", config=config, value=value)["node"]["id"]


def test_a_range_alone_is_searched_to_its_target(lab):
    lab.create(G=goal(ranges={"lr": LR}, metric=LOSS | {"target": 1e-3}, budget=15))
    tried, ending = search(lab, lambda lr: {"value": (math.log10(lr) + 3.3) ** 2})
    assert ending["reason"] == "all_goals_met"
    assert standing(lab)["best"]["values"] == tried[-1]


@pytest.mark.parametrize(
    ("span", "expected"),
    [
        ({"min": -1, "max": 2, "integer": True}, [-1, 0, 1, 2]),
        ({"min": 1, "max": 4, "integer": True, "log": True}, [1, 2, 3, 4]),
        ({"min": 0.1, "max": 0.45, "step": 0.1}, [0.1, 0.2, 0.3, 0.4]),
        ({"min": 16, "max": 64, "step": 16}, [16, 32, 48, 64]),
    ],
)
def test_a_range_with_steps_gives_each_value_once_and_then_ends(lab, span, expected):
    lab.create(G=goal(ranges={"x": span}, metric=LOSS, budget=9))
    tried, ending = search(lab, lambda x: {"value": x})
    assert repr(sorted(each["x"] for each in tried)) == repr(expected)
    assert ending["reason"] == "empty_frontier"
    assert "Every combination" not in ending["rationale"]


def test_a_search_of_ranges_claims_no_confidence(lab):
    lab.create(
        **settings(k="ab"), G=goal(questions="k", ranges={"x": UNIT}, metric=LOSS, budget=12)
    )
    _, ending = search(lab, lambda k, x: {"value": x + (k == "a")})
    assert "is spent. The best result is 'k=b+x=0.0', at 0." in ending["rationale"]
    assert ending["best"]["confidence"] is None


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"ranges": {"x": {"min": 2, "max": 1}}}, "'x' is reversed"),
        ({"ranges": {"x": {"min": 1, "max": 1}}}, "'x' is empty"),
        ({"ranges": {"x": UNIT | {"log": True}}}, "'x' has a log scale"),
        ({"ranges": {"x": UNIT | {"step": 2}}}, "'x' has a step"),
        ({"ranges": {"x": {"min": 0.2, "max": 0.8, "integer": True}}}, "'x' is of integers"),
        ({"ranges": {"x": {"min": 0}}}, "ranges.x.max"),
        ({"ranges": {"k": UNIT}}, "'k' is both"),
        ({"ranges": {"x": UNIT | {"when": "k=z"}}}, "'k=z', which is no answer"),
        ({"ranges": {"x": UNIT | {"when": ["k=a", "j=a"]}}}, "answers to one question"),
        ({"when": {"y": "k=a"}}, "when names 'y'"),
        ({"when": {"j": "k=a", "k": "j=a"}}, "an answer to itself"),
    ],
)
def test_a_bad_range_or_condition_is_refused_by_name(lab, fields, words):
    lab.create(**settings(k="ab", j="ab"))
    node = goal(statement="G", questions=["k", "j"], **fields)
    assert words in lab.refusal("create_hypotheses", hypotheses=[node])


def test_no_two_runs_differ_only_in_a_setting_that_is_switched_off(lab):
    lab.create(
        **settings(opt=["sgd", "adam", "lion"], fast="yn", extra="pq"),
        G=goal(
            questions=["opt", "fast", "extra"],
            ranges={"m": {"min": 0, "max": 1, "step": 1, "when": ["opt=sgd", "opt=lion"]}},
            when={"fast": "opt=sgd", "extra": "fast=y"},
            metric=LOSS | {"target": 0},
        ),
    )
    tried, _ = search(lab, lambda **config: {"value": len(config)})
    assert sorted(" ".join(map(str, each.values())) for each in tried) == [
        *("adam", "lion 0", "lion 1", "sgd n 0", "sgd n 1"),
        *("sgd y p 0", "sgd y p 1", "sgd y q 0", "sgd y q 1"),
    ]


def test_conditional_questions_are_counted_truly(lab):
    lab.create(
        **answers("opt", "sgd", "adam", testable=False),
        **answers("fast", "y", "n", testable=False),
        G=goal(questions=["opt", "fast"], when={"fast": "opt=sgd"}, metric=LOSS),
    )
    batch = lab.call("get_next_targets", count=9)
    assert sorted(each["node_id"] for each in batch) == ["adam", "n+sgd", "sgd+y"]
    lab.record(**{each["node_id"]: {"value": len(each["node_id"])} for each in batch})
    assert "Every combination of the listed answers has been tried" in lab.next()["rationale"]


def test_a_search_outlives_a_conditional_question(lab):
    lab.create(
        **settings(opt=["sgd", "adam"], fast="yn"),
        G=goal(questions=["opt", "fast"], when={"fast": "opt=sgd"}),
    )
    lab.record(**{"fast=y": 0, "fast=n": 0})
    tried, ending = search(lab, lambda opt: 1)
    assert (tried, ending["reason"]) == ([{"opt": "adam"}], "all_goals_met")


def test_a_caller_records_its_own_configuration(lab):
    ranges = {"x": UNIT, "m": UNIT | {"when": "k=a"}}
    lab.create(**settings(k="ab"), G=goal(questions="k", ranges=ranges, metric=LOSS, budget=5))
    assert tell(lab, 3, k="b", x="0.5", m=0.1) == tell(lab, 1, k="k=b", x=0.5) == "k=b+x=0.5"
    assert standing(lab)["best"]["value"] == 2
    for config, words in [
        ({"k": "b", "x": 2}, "'x' a number from 0 to 1"),
        ({"k": "a", "x": 0}, "'m' a number"),
        ({"k": "c", "x": 0}, "one answer to 'k'"),
        ({"k": "b", "x": 0, "y": 1}, "no setting 'y'"),
    ]:
        assert words in lab.refusal("record_evidence", config=config, value=1)


def test_a_trial_counts_only_while_it_is_within_the_range(lab):
    lab.create(G=goal(ranges={"x": UNIT}, metric=LOSS, budget=5))
    tell(lab, 1, x=0.9), tell(lab, 2, x=0.1)
    for top, best in [(0.5, "x=0.1"), (1, "x=0.9")]:
        lab.call("revise_graph", amend={"node_id": "G", "ranges": {"x": UNIT | {"max": top}}})
        assert standing(lab)["best"]["node_id"] == best
        with lab.store() as store:
            check_against_whole_solve(store)
            check_against_replay(store)


def test_a_released_trial_is_handed_out_again_within_its_own_goal(lab):
    lab.create("other", G=goal(ranges={"x": UNIT}, metric=LOSS, budget=3), H=goal("other"))
    first = lab.next(goal_id="G")
    lab.call("release_claims")
    assert [each["node_id"] for each in lab.call("get_next_targets", goal_id="H", count=5)] == [
        "other"
    ]
    batch = lab.call("get_next_targets", goal_id="G", count=5)
    assert batch[0]["config"] == first["config"]
    assert len({each["node_id"] for each in batch}) == len(batch) == 3


def test_the_search_learns_where_a_constraint_is_broken(lab):
    lab.create(G=goal(ranges={"x": UNIT}, metric=LOSS, constraints=["ms <= 30"], budget=14))
    tried, ending = search(lab, lambda x: {"value": -x, "metrics": {"ms": 100 * x}})
    assert 0.28 < ending["best"]["values"]["x"] <= 0.3
    assert sum(each["x"] < 0.4 for each in tried[5:]) >= 5


def test_a_missing_constraint_is_asked_for_once(lab):
    lab.create(G=goal(ranges={"x": UNIT}, metric=LOSS, constraints=["ms <= 30"], budget=9))
    tell(lab, 1, x=0.2)
    assert "best" not in standing(lab)
    step = lab.next()
    assert (step["node_id"], "'ms'" in step["rationale"]) == ("x=0.2", True)
    lab.record(**{"x=0.2": {"metrics": {"ms": 3}}})
    assert standing(lab)["best"]["node_id"] == "x=0.2"
    for _ in range(2):
        tell(lab, 0, x=0.4)
    assert lab.next()["node_id"] != "x=0.4"
    assert standing(lab)["best"]["node_id"] == "x=0.2"


def test_a_result_that_breaks_a_constraint_neither_leads_nor_meets_the_goal(lab):
    metric = LOSS | {"target": 1}
    lab.create(**settings(k="ab"), G=goal(questions="k", metric=metric, constraints=["ms <= 3"]))
    results = {"a": {"value": 0, "metrics": {"ms": 4}}, "b": {"value": 2, "metrics": {"ms": 3}}}
    _, ending = search(lab, lambda k: results[k])
    assert (ending["reason"], ending["best"]["node_id"]) == ("dead_question", "k=b")


def test_two_objectives_spread_the_trials_along_their_front(lab):
    objectives = [LOSS, {"name": "speed", "direction": "max"}]
    lab.create(G=goal(ranges={"x": UNIT, "waste": UNIT}, objectives=objectives, budget=16))
    _, ending = search(lab, lambda x, waste: {"metrics": {"loss": x + waste, "speed": x - waste}})
    front = [each["metrics"] for each in standing(lab)["front"]]
    ideal = [each["loss"] for each in front if each["loss"] - each["speed"] < 0.05]
    assert "best" not in ending
    assert len(ideal) >= 6
    assert max(ideal) - min(ideal) > 0.7


def test_patience_counts_from_the_last_new_point_on_the_front(lab):
    objectives = [LOSS, {"name": "speed", "direction": "max"}]
    lab.create(G=goal(ranges={"x": UNIT}, objectives=objectives, patience=2))
    steps = []
    for x, loss, speed in [(0, 1, 1), (0.1, 2, 1), (0.2, 3, 3), (0.3, 3, 3), (0.4, 4, 2)]:
        lab.call("record_evidence", config={"x": x}, metrics={"loss": loss, "speed": speed})
        steps.append(lab.next(dry_run=True)["status"])
    assert steps == ["SELECTED"] * 4 + ["DONE"]
