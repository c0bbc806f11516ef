import pytest
from lab import answers, goal

from hypotree.planning.search.repeats import near_miss

METRIC = {"name": "ms", "direction": "min", "target": 100}


@pytest.fixture
def search(lab):
    def create(**fields):
        lab.create(
            **answers("cache", "off", "lru", "lfu", testable=False),
            **answers("batch", "small", "medium", "large", "huge", testable=False),
            fast=goal(questions=["cache", "batch"], **{"metric": METRIC} | fields),
        )
        return lab

    return create


def test_one_lucky_value_does_not_meet_a_noisy_goal(search):
    lab = search(evidence_regime="stochastic")
    lucky = lab.combine("off", "small", value=95)
    lab.expect(**{lucky: "IN_PROGRESS"}, fast="UNTESTED")
    assert lab.next()["node_id"] == lucky
    lab.record(**{lucky: {"value": 120}})
    lab.expect(**{lucky: "EXHAUSTED"}, fast="UNTESTED")


def test_a_mean_meets_it_only_by_a_margin_for_the_noise(search):
    lab = search(evidence_regime="stochastic")
    lab.combine("lru", "large", samples=[95, 103, 99])
    lab.expect(fast="UNTESTED")
    lab.combine("lru", "large", samples=[94, 95, 96, 95, 94, 96, 95, 94, 93, 95])
    lab.expect(fast="VERIFIED")


def test_a_near_miss_is_measured_again_only_in_a_noisy_search(search):
    lab = search(evidence_regime="stochastic")
    lab.combine("off", "small", samples=[140, 146])
    close = lab.combine("lru", "large", value=101)
    assert lab.next(dry_run=True)["node_id"] == close
    lab.call("revise_graph", amend=[{"node_id": "fast", "evidence_regime": "deterministic"}])
    assert lab.next(dry_run=True)["node_id"] != close


def test_a_spent_budget_says_when_the_best_is_one_measurement(search):
    lab = search(budget=1)
    lab.combine("lru", "large", value=101)
    assert "may be luck" in lab.next()["rationale"]


def test_a_combination_that_was_handed_out_outlives_its_retracted_result(search):
    lab = search()
    node_id = lab.next()["node_id"]
    lab.retract(lab.record(**{node_id: {"value": 18.3}}))
    lab.record(**{node_id: {"value": 183}})
    lab.expect(**{node_id: "EXHAUSTED"}, fast="UNTESTED")


def test_what_works_only_at_times_does_not_pass_and_is_not_tried_for_ever(search):
    lab = search(evidence_regime="stochastic")
    flaky = lab.combine("lru", "large", samples=[95, 96, 97])
    lab.record(**{flaky: 0})
    lab.expect(**{flaky: "EXHAUSTED"}, fast="UNTESTED")
    assert lab.next()["node_id"] != flaky


def test_declaring_the_noise_later_reads_the_results_again(search):
    lab = search()
    lab.combine("lru", "large", value=95)
    lab.expect(fast="VERIFIED")
    lab.call("revise_graph", amend=[{"node_id": "fast", "evidence_regime": "stochastic"}])
    lab.expect(fast="UNTESTED")


def test_with_no_target_the_search_ends_only_on_a_leader_that_held_up(search):
    lab = search(evidence_regime="stochastic", metric={"name": "ms", "direction": "min"})
    values = {("off", "small"): iter([10, 130, 130]), ("lru", "large"): iter([100, 101, 99])}
    while (step := lab.next())["status"] == "SELECTED":
        found = values.get((step["assignment"]["cache"], step["assignment"]["batch"]))
        lab.record(**{step["node_id"]: {"value": next(found) if found else 150}})
    assert lab.nodes()[step["best"]["node_id"]]["evidence_count"] == 3


def test_noise_without_a_metric_is_pointed_out(lab):
    lab.create(**answers("cache", "off", "on"))
    fields = goal(questions=["cache"], statement="s", evidence_regime="stochastic")
    assert "changes nothing" in lab.full("create_hypotheses", hypotheses=[fields])["warnings"][0]


@pytest.mark.parametrize(
    ("scores", "repeated"),
    [
        ({"noise_unknown": [9.9]}, None),
        ({"exact": [9.9, 9.9], "other": [9.8]}, None),
        ({"noisy": [1, 3], "far": [5]}, None),
        ({"noisy": [1, 3], "close": [9]}, "close"),
        ({"tried_enough": [8, 11, 8, 11]}, None),
    ],
)
def test_what_is_a_near_miss(scores, repeated):
    assert near_miss(scores, target=10) == repeated


def test_a_narrow_lead_takes_turns_with_untried_combinations(search):
    lab = search(evidence_regime="stochastic")
    for value in (95, 104, 97, 102, 99):
        narrow = lab.combine("lru", "large", value=value)
    lab.expect(**{narrow: "IN_PROGRESS"})
    assert lab.next()["node_id"] != narrow


def test_a_wider_miss_is_measured_again_before_the_search_gives_up(lab):
    fields = {"questions": ["q"], "metric": METRIC, "evidence_regime": "stochastic"}
    lab.create(**answers("q", "a", "b"), G=goal(**fields))
    lab.record(a={"samples": [140, 142, 141, 141, 140, 142]}, b={"value": 101.6})
    assert lab.next()["node_id"] == "b"
