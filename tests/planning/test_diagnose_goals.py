"""Goals with `diagnose`, through the tools."""

import json
from random import Random

import pytest

from eval.clients import ToolRefused, in_memory
from eval.flaky import Setting, play, play_through_tools

FLAGS = "abcd"


@pytest.fixture
def call():
    with in_memory(0) as tools:
        yield tools


def create(call, flags=FLAGS, revisions=0, goal=None, **diagnose):
    questions = {flag: ["off", "on"] for flag in flags}
    questions |= {"rev": range(revisions)} if revisions else {}
    answers = [
        {"node_id": f"{q}={a}", "statement": f"{q}={a}", "exclusion_group": q}
        for q, each in questions.items()
        for a in each
    ]
    ends = {"good": [f"{f}=off" for f in flags], "bad": [f"{f}=on" for f in flags]}
    ends |= {"ordered": ["rev"]} if revisions else {}
    node = {"node_id": "G", "statement": "Why?", "is_goal": True, "diagnose": ends | diagnose}
    call("create_hypotheses", hypotheses=[node | (goal or {}), *answers])


def revision(ids):
    return next(int(i.removeprefix("rev=")) for i in ids if i.startswith("rev="))


def follow(call, fails, most=400):
    """Run what is handed out. `fails` may return None for a run that gives no result."""
    for _ in range(most):
        [step] = call("get_next_targets")
        if step["status"] == "DONE":
            return step
        ids, runs = set(step["parent_ids"]), step.get("runs", 1)
        outcomes = [fails(ids) for _ in range(runs)]
        result = {"runs": runs, "failures": outcomes.count(True)}
        result = {"evidence_kind": "infra"} if None in outcomes else result
        call("record_evidence", node_id=step["node_id"], claim_id=step["claim_id"], **result)
    raise AssertionError("It does not end.")


def status(call):
    return call("get_goal_status", goal_id="G")["goals"][0]


def record(call, on, **result):
    ids = [f"{flag}={'on' if flag in on else 'off'}" for flag in FLAGS]
    return call("record_evidence", parent_ids=ids, **result)


def test_a_steady_cause_is_deduced_and_meets_the_goal(call):
    create(call)
    done = follow(call, lambda ids: {"b=on", "d=on"} <= ids)
    assert done["reason"] == "all_goals_met"
    assert "Deduced" in done["rationale"]
    cause = {"member_ids": ["b=on", "d=on"], "probability": 1, "support": "deduced"}
    assert status(call)["causes"] == [cause]
    assert "b=on + d=on" in json.dumps(call("explain", node_id="G"))


@pytest.mark.parametrize("first_bad", [1, 11, 15])
def test_a_history_is_halved(call, first_bad):
    create(call, flags="", revisions=16)
    follow(call, lambda ids: revision(ids) >= first_bad)
    goal = status(call)
    assert (goal["met"], goal["causes"][0]["member_ids"]) == (True, [f"rev={first_bad}"])
    assert goal["runs"] <= 6


@pytest.mark.parametrize(("first_bad", "cause"), [(5, ["b=on", "rev=5"]), (0, ["b=on"])])
def test_a_revision_may_need_a_setting_or_be_innocent(call, first_bad, cause):
    create(call, flags="ab", revisions=9)
    follow(call, lambda ids: "b=on" in ids and revision(ids) >= first_bad)
    assert [each["member_ids"] for each in status(call)["causes"]] == [cause]


@pytest.mark.parametrize("flaky", [False, True])
def test_revisions_that_cannot_be_run_leave_several_suspects(call, flaky):
    create(call, flags="", revisions=10, flaky=flaky)
    done = follow(call, lambda ids: None if revision(ids) in (4, 5) else revision(ids) >= 5)
    goal = status(call)
    assert (done["reason"], goal["met"]) == ("blocked_frontier", False)
    assert goal["suspect_ids"] == ["rev=4", "rev=5", "rev=6"]


def test_a_steady_diagnosis_stops_at_a_wrong_end_or_opposite_results(call):
    create(call)
    assert "bad configuration was seen to work" in follow(call, lambda ids: False)["rationale"]
    record(call, FLAGS, success=0)
    assert "Set flaky" in call("get_next_targets")[0]["rationale"]
    call("revise_graph", amend=[{"node_id": "G", "diagnose": flaky_ends()}])
    assert call("get_next_targets")[0]["runs"] >= 1


def flaky_ends():
    ends = {"good": [f"{f}=off" for f in FLAGS], "bad": [f"{f}=on" for f in FLAGS]}
    return ends | {"flaky": True}


@pytest.mark.slow
def test_a_flaky_cause_is_likely_and_has_its_rate(call):
    create(call, flaky=True)
    rng = Random(1)
    done = follow(call, lambda ids: "c=on" in ids and rng.random() < 0.007)
    goal = status(call)
    assert (done["reason"], goal["causes"][0]["member_ids"]) == ("all_goals_met", ["c=on"])
    assert goal["causes"][0]["support"] == "odds"
    assert 0.95 <= goal["causes"][0]["probability"] < 1
    low, high = goal["failure_rate"]["with"]["interval"]
    assert low < 0.007 < high < 0.03
    assert goal["failure_rate"]["without"]["failures"] == 0
    assert "likely to cause the flaky failure" in json.dumps(call("explain", node_id="G"))


def test_flaky_runs_refute_nothing_while_the_goal_stands(call):
    create(call, flaky=True)
    for on, success in ((FLAGS, 0), (FLAGS, 1), ("a", 0), ("", 1), ("abc", 0), ("bc", 1)):
        record(call, on, success=success)
    assert set(call("get_goal_status")["status_breakdown"]) == {"UNTESTED", "IN_PROGRESS"}
    conflicts = call("get_conflicts")
    assert not conflicts["conflicts"]
    assert "contradictions" not in conflicts
    assert status(call)["runs_to_expect"] > 0
    call("revise_graph", archive=["G"])
    assert call("get_conflicts", open_only=False)["conflicts"]


def test_a_repeated_flaky_run_is_news_and_a_share_is_warned_of(call):
    create(call, flaky=True)
    record(call, "a", success=1)
    again = record(call, "a", success=1)
    assert again["redundant"] is None
    assert "neither refute nor confirm" in json.dumps(call("explain", node_id=again["node"]["id"]))
    assert "give runs and failures" in json.dumps(record(call, "a", success=0.7))


def test_pure_flakiness_is_called_that_and_meets_no_goal(call):
    create(call, flaky=True)
    rng = Random(0)
    done = follow(call, lambda ids: rng.random() < 0.6)
    goal = status(call)
    assert "just as flaky without any of these" in done["rationale"]
    assert (goal["met"], goal["causes"][0]["member_ids"]) == (False, [])


@pytest.mark.slow
def test_a_member_that_two_causes_share_is_not_named_alone(call):
    create(call, flaky=True)
    follow(call, lambda ids: "a=on" in ids and bool({"b=on", "c=on"} & ids))
    assert status(call)["causes"][0]["member_ids"] in (["a=on", "b=on"], ["a=on", "c=on"])


def test_a_failure_that_never_comes_ends_in_few_steps(call):
    create(call, flaky=True)
    done = follow(call, lambda ids: False, most=80)
    assert (done["reason"], status(call)["causes"]) == ("empty_frontier", [])
    assert "no failure in" in done["rationale"]


def test_a_budget_counts_runs(call):
    create(call, flaky=True, goal={"budget": 30})
    assert follow(call, lambda ids: False)["reason"] == "budget_spent"
    assert status(call)["runs"] == 30


def test_retracting_a_failure_unmeets_the_goal(call):
    create(call, flaky=True)
    for on in ("", "bcd"):
        record(call, on, runs=200, failures=0)
    failed = record(call, "a", runs=50, failures=20)
    assert status(call)["met"]
    call("retract_evidence", evidence_ids=[failed["evidence_id"]])
    assert not status(call)["met"]


@pytest.mark.parametrize("flaky", [False, True])
def test_the_suggested_experiment_is_the_next_target(call, flaky):
    create(call, flaky=flaky)
    for _ in range(4):
        suggested = call("suggest_discriminating_experiment")
        [step] = call("get_next_targets", dry_run=True)
        assert suggested["parent_ids"] == step["parent_ids"]
        success = int("a=on" not in step["parent_ids"])
        call("record_evidence", parent_ids=step["parent_ids"], success=success)


@pytest.mark.parametrize(("flaky", "handed_out"), [(False, 1), (True, 3)])
def test_only_flaky_runs_go_side_by_side(call, flaky, handed_out):
    create(call, flaky=flaky)
    record(call, FLAGS, success=0)
    steps = call("get_next_targets", count=3)
    assert len({step["node_id"] for step in steps}) == handed_out
    if not flaky:
        assert call("get_next_targets")[0]["reason"] == "awaiting_evidence"


@pytest.mark.parametrize("setting", [Setting(0.8, revisions=12), Setting(0.9, flags=5, size=2)])
def test_the_tools_ask_for_the_runs_that_the_benchmark_counts(call, setting):
    direct, through_tools = play(setting, 3), play_through_tools(call, setting, 3)
    assert (through_tools.tallies, through_tools.named) == (direct.tallies, direct.cause)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"bad": ["a=no"]}, "no node 'a=no'"),
        ({"bad": ["a=on"]}, "Only one of good and bad"),
        ({"bad": ["a=on", "a=off"]}, "two answers to 'a'"),
        ({"bad": ["G"]}, "is no answer"),
        ({"good": [], "bad": []}, "must differ"),
        ({"ordered": ["rv"]}, "'rv'"),
        ({"good": ["a=on"], "bad": ["a=off"], "ordered": ["a"]}, "created after"),
        ({"bad_rate": 0.5}, "Set flaky"),
        ({"flaky": True, "bad_rate": 0.1, "good_rate": 0.2}, "below 0.1"),
        ({"goal": {"questions": ["a"]}}, "takes no questions"),
        ({"goal": {"is_goal": False}}, "Only a goal"),
    ],
)
def test_a_mistaken_diagnose_is_refused_by_name(call, fields, named):
    with pytest.raises(ToolRefused, match=named):
        create(call, **fields)
    assert call("get_goal_status")["total_nodes"] == 0


@pytest.mark.parametrize(
    "result",
    [
        {"runs": 5},
        {"failures": 1},
        {"runs": 2, "failures": 3},
        {"runs": 2, "failures": 1, "success": 1},
    ],
)
def test_mistaken_counts_are_refused(call, result):
    create(call, flaky=True)
    with pytest.raises(ToolRefused, match="runs and failures"):
        record(call, "a", **result)


def test_an_archived_end_is_reported(call):
    create(call)
    call("revise_graph", archive=["a=on"])
    assert "archived" in call("get_next_targets")[0]["rationale"]


def test_weigh_points_to_the_goal_that_has_the_odds(call):
    create(call)
    with pytest.raises(ToolRefused, match="status of the goal 'G'"):
        call("weigh", question="a")
