import numpy as np
import pytest
from lab import goal

from hypotree import Refusal, Study

PLAN = "questions: {a: [1, 2], b: [x, y]}\ngoal: {metric: {name: loss, direction: min}, budget: 4}"


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "plan.yaml").write_text(PLAN)
    return tmp_path / "plan.yaml"


def test_ask_tell_and_results(plan):
    with Study(plan, ":memory:", seed=0) as study:
        for trial in study:
            loss = np.float32(trial.params["a"] + 0.5 * (trial.params["b"] == "x"))
            study.tell(trial, loss, metrics={"kb": np.int64(7)})
        rows = study.results()
        assert "a=1+b=y" in study.ending
    assert sorted((row["a"], row["b"], row["loss"], row["kb"], row["best"]) for row in rows) == [
        (1, "x", 1.5, 7, False),
        (1, "y", 1, 7, True),
        (2, "x", 2.5, 7, False),
        (2, "y", 2, 7, False),
    ]


def test_a_second_study_goes_on_and_gets_what_was_never_told(plan, tmp_path):
    with Study(plan, tmp_path / "store.db", project=tmp_path) as study:
        study.tell(study.ask(), np.array([1.0, 2.0]))
        study.tell(study.ask(), success=0)
        study.tell(study.ask(), float("nan"))
        with pytest.raises(Refusal, match="is a number"):
            study.tell(study.ask(), {"loss": 1})
    with Study(plan, tmp_path / "store.db", project=tmp_path) as study:
        assert [row["loss"] for row in study.results()] == [1.5, None]
        assert len(list(study)) == 2


def test_numpy_is_accepted_wherever_numbers_are(lab):
    lab.create(
        a={"prior": np.float32(0.5), "param_config": {"n": np.int8(3), "on": np.True_}},
        G=goal("a", metric={"name": "ms", "direction": "min", "target": np.float32(2)}),
    )
    lab.call("create_hypotheses", hypotheses=[{"node_id": np.int64(7), "statement": "s"}])
    lab.record(a={"samples": np.arange(3), "depth": np.int32(1), "duration_s": np.float16(1)})
    lab.record(**{"7": {"success": np.True_, "metrics": {"curve": np.ones(2, np.float32)}}})
    lab.expect(a="VERIFIED", **{"7": "VERIFIED"})
    assert "NaN" in lab.refusal("record_evidence", node_id="a", metrics={"x": np.float32("nan")})


def test_several_objectives_are_told_in_order(plan):
    objectives = "[{name: ms, direction: min}, {name: acc, direction: max}]"
    plan.write_text(f"questions: {{a: [1, 2, 3]}}\ngoal: {{objectives: {objectives}}}")
    with Study(plan, ":memory:") as study:
        for trial in study:
            study.tell(trial, (trial.params["a"], min(trial.params["a"], 2)))
        rows = sorted((row["ms"], row["acc"], row["best"]) for row in study.results())
    assert rows == [(1, 1, True), (2, 2, True), (3, 2, False)]


@pytest.mark.slow
def test_ranges_and_settings_that_are_switched_off_have_results_and_effects(plan):
    plan.write_text(
        """
        questions:
          opt: [sgd, adam]
          lr: {min: 1e-6, max: 1, log: true}
          momentum: {min: 0, max: 1, when: opt=sgd}
        goal: {metric: {name: loss, direction: min, target: -99}, budget: 20}
        """
    )
    with Study(plan, ":memory:", seed=0) as study:
        for trial in study:
            study.tell(trial, (np.log10(trial.params["lr"]) + 3) ** 2 - 1)
        rows = study.results()
        [goal] = study.toolset.call_full("get_goal_status")["result"]["goals"]
        briefing = study.toolset.call("resume")
    assert {(row["opt"], row["momentum"] is None) for row in rows} == {
        ("sgd", False),
        ("adam", True),
    }
    [effect] = goal["effects"]["questions"]
    assert effect["name"] == "lr"
    assert 1e-4 < effect["best"]["answer"] < 1e-2
    assert "Likeliest best near 0.00" in briefing
