"""Goals over questions, through the tools."""

import pytest
from lab import answers, at, goal
from properties.invariants import check_against_replay, check_against_whole_solve

MS = {"name": "ms", "direction": "min"}


def grid(lab, questions, size, *, testable=False, **goal_fields):
    nodes = {}
    for question in questions:
        nodes |= answers(question, *(f"{question}={i}" for i in range(size)), testable=testable)
    lab.create(**nodes, G=goal(questions=list(questions), **goal_fields))


def numbers(step):
    return [int(answer.split("=")[1]) for answer in step["parent_ids"]]


def run(lab, measure):
    """Do as told until DONE. Returns that reply, and what was tried."""
    tried = []
    while (step := lab.next())["status"] == "SELECTED":
        tried.append(step)
        result = {"depth": step["min_depth"], **measure(step)}
        lab.call("record_evidence", node_id=step["node_id"], claim_id=step["claim_id"], **result)
        assert len(tried) < 100
    return step, tried


@pytest.fixture
def lab(lab):
    yield lab
    with lab.store() as store:
        check_against_whole_solve(store)
        check_against_replay(store)


def test_a_combination_is_built_leased_and_described(lab):
    lab.create(
        fast={"exclusion_group": "mode", "testable": False, "param_config": {"jobs": 8}},
        lz4={"exclusion_group": "codec", "testable": False},
        G=goal(questions=["mode", "codec"], min_depth=2),
    )
    assert lab.next(dry_run=True)["node_id"] not in lab.statuses()
    step = lab.next()
    assert step["assignment"] == {"mode": "fast", "codec": "lz4"}
    assert (step["parent_ids"], step["config"], step["min_depth"]) == (
        ["fast", "lz4"],
        {"jobs": 8},
        2,
    )
    assert lab.status(step["node_id"]) == "IN_PROGRESS"
    assert lab.next()["reason"] == "awaiting_evidence"
    lab.call("release_claims")
    assert lab.next()["node_id"] == step["node_id"]


def test_graded_scores_lead_to_the_right_answers(lab):
    grid(lab, "abcd", 4, testable=True, target_metric=0.9)

    def measure(step):
        members = step.get("parent_ids")
        if not members:
            return {"success": float(step["node_id"].endswith("=2"))}
        return {"success": 0.1 + 0.22 * numbers(step).count(2)}

    end, tried = run(lab, measure)
    assert end["reason"] == "all_goals_met"
    assert len(tried) <= 14
    assert "passed at depth" in lab.call("explain", node_id="G")["text"]


def test_a_dear_combination_waits_for_cheap_tests(lab):
    grid(lab, "abc", 4, testable=True, estimated_cost=100)
    lab.call("revise_graph", amend={"node_id": "a=0", "estimated_cost": 1})
    assert "parent_ids" not in lab.next()


def test_nothing_dead_failed_or_running_is_offered(lab):
    grid(lab, "abc", 2, metric=MS)
    lab.record(**{"c=1": 0})
    lab.combine("a=0", "b=0", success=0)
    lab.combine("a=1", "b=1", "c=0", value=3)
    batch = lab.call("get_next_targets", count=10)
    assert sorted(map(numbers, batch)) == [[0, 1, 0], [1, 0, 0]]
    assert lab.next()["reason"] == "awaiting_evidence"


def test_an_incompatible_pair_is_never_offered(open_lab, tmp_path):
    (tmp_path / ".hypotree" / "rules").mkdir(parents=True)
    (tmp_path / ".hypotree" / "rules" / "x.lp").write_text('incompatible("a=0", "b=0", no).')
    lab = open_lab()
    grid(lab, "ab", 2)
    offered = sorted(map(numbers, lab.call("get_next_targets", count=4)))
    assert offered == [[0, 1], [1, 0], [1, 1]]


def test_a_batch_is_diverse(lab):
    grid(lab, "abcde", 5)
    rows = [numbers(step) for step in lab.call("get_next_targets", count=4)]
    shared = [sum(a == b for a, b in zip(x, y, strict=True)) for x in rows for y in rows if x < y]
    assert len(rows) == 4
    assert max(shared) <= 2


def test_with_no_target_the_best_is_found_and_reported(lab):
    grid(lab, "ab", 6, metric=MS)
    end, tried = run(lab, lambda s: {"value": (numbers(s)[0] - 4) ** 2 + (numbers(s)[1] - 1) ** 2})
    assert end["best"]["assignment"] == {"a": "a=4", "b": "b=1"}
    assert end["best"]["value"] == 0
    assert len(tried) < 36
    assert "sure that none is much better, among the listed answers" in end["rationale"]
    assert lab.call("get_goal_status")["goals"][0]["best"] == end["best"]


def test_the_budget_counts_results_that_users_bring_and_work_that_is_out(lab):
    grid(lab, "ab", 5, metric=MS | {"target": 0}, budget=3)
    lab.combine("a=0", "b=0", samples=[4, 6])
    assert len(lab.call("get_next_targets", count=5)) == 2
    assert lab.next()["reason"] == "awaiting_evidence"
    for claim in lab.call("get_active_claims"):
        lab.record(**{claim["node_id"]: {"value": 9}})
    end = lab.next()
    assert (end["reason"], end["best"]["value"]) == ("budget_spent", 5)


def test_earlier_results_count_for_a_later_goal_and_follow_its_target(lab):
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1"))
    lab.combine("a0", "b1", value=4)
    lab.expect(**{"a0+b1": "EXHAUSTED"})
    lab.create(G=goal(questions=["a", "b"], metric=MS | {"target": 5}))
    lab.expect(G="VERIFIED")
    lab.call("revise_graph", amend={"node_id": "G", "metric": MS | {"target": 3}})
    lab.expect(G="UNTESTED", **{"a0+b1": "EXHAUSTED"})


def test_a_bare_success_does_not_reach_a_metric_but_a_named_metric_does(lab):
    grid(lab, "ab", 2, metric=MS | {"target": 5})
    lab.combine("a=0", "b=0", success=1)
    lab.expect(G="UNTESTED")
    lab.combine("a=0", "b=1", success=1, metrics={"ms": 4.5})
    lab.expect(G="VERIFIED")


def test_a_shallow_pass_is_repeated_at_depth(lab):
    grid(lab, "ab", 3, min_depth=2)
    node_id = lab.combine("a=1", "b=1", **at(0, 1))
    step = lab.next()
    assert (step["node_id"], step["min_depth"]) == (node_id, 2)


def test_one_question_can_be_searched(lab):
    grid(lab, "a", 6, metric=MS | {"target": 1})
    end, _ = run(lab, lambda step: {"value": abs(numbers(step)[0] - 3) * 2})
    assert (end["reason"], lab.status("a=3")) == ("all_goals_met", "VERIFIED")


def test_a_search_that_runs_out_says_so(lab):
    grid(lab, "ab", 2)
    end, tried = run(lab, lambda _: {"success": 0.4})
    assert (end["reason"], len(tried)) == ("unreachable_goal", 4)


def test_a_question_without_answers_is_named(lab):
    hypotheses = [{"node_id": "G", "statement": "G", "is_goal": True, "questions": ["size"]}]
    assert "'size'" in lab.full("create_hypotheses", hypotheses=hypotheses)["warnings"][0]
    assert lab.next()["reason"] == "goal_scope_empty"
    assert lab.call("get_goal_status")["all_met"] is False


def test_slow_answers_are_put_off(lab):
    grid(lab, "abc", 4, metric=MS)
    for a in range(2):
        for b in range(4):
            lab.combine(f"a={a}", f"b={b}", f"c={b}", value=1, duration_s=1000**a)
    assert all(numbers(step)[0] != 1 for step in lab.call("get_next_targets", count=3))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"questions": ["q"]}, "is_goal"),
        ({"is_goal": True, "min_depth": 3}, "questions"),
        ({"budget": 3}, "is_goal"),
        ({"is_goal": True, "metric": {"name": "ms"}}, "direction"),
        ({"is_goal": True, "metric": MS, "target_metric": 0.5}, "both"),
    ],
)
def test_refusals(lab, fields, named):
    lab.create("a")
    assert named in lab.refusal("create_hypotheses", hypotheses={"statement": "s", **fields})


def test_retracting_the_winner_reopens_the_search(lab):
    grid(lab, "ab", 2)
    lab.combine("a=0", "b=0", success=1)
    lab.expect(G="VERIFIED")
    lab.retract(1)
    lab.expect(G="UNTESTED")


def test_the_last_answer_of_a_lone_question_is_measured_too(lab):
    grid(lab, "a", 2, metric=MS | {"target": 1})
    lab.record(**{"a=0": {"value": 5}})
    assert lab.next()["node_id"] == "a=1"


def test_an_ending_owns_up_to_a_convicted_answer(lab):
    grid(lab, "ab", 2, testable=True, metric=MS, budget=3)
    lab.combine("a=0", "b=0", value=9)
    lab.combine("a=1", "b=0", success=0)
    end, _ = run(lab, lambda _: {"value": 9})
    assert "'a=1' is convicted" in end["rationale"]
    assert end["best"]["confidence"] < 0.9


def test_answers_that_wait_for_another_searched_question_get_their_premise(lab):
    lab.create(
        **answers("a", "a0", "a1"),
        **answers("b", "b0", "b1", parent_ids=["a0"]),
        G=goal(questions=["a", "b"]),
    )
    assert lab.next()["node_id"] == "a0"


def test_two_searches_share_what_they_spend(lab):
    grid(lab, "ab", 4, metric=MS, budget=2)
    lab.create(H=goal(questions=["a", "b"], metric=MS, budget=2))
    assert len(lab.call("get_next_targets", count=6)) == 2


def test_a_shallow_leader_is_repeated_at_depth(lab):
    grid(lab, "ab", 2, metric=MS, min_depth=2)
    node_id = lab.combine("a=0", "b=0", value=0)
    assert lab.next()["node_id"] == node_id
