import pytest
from lab import answers, at, goal, on


@pytest.fixture
def failed_pair(lab):
    """a0 and b0 pass alone and fail together. b has the more rivals."""
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1", "b2"))
    lab.record(a0=at(1, 1), b0=at(1, 1))
    lab.combine("a0", "b0", **at(2, 0))
    return lab


def test_confirmed_answers_are_tried_together_once(lab):
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1"))
    lab.record(a0=1, b1=0)
    step = lab.next()
    assert (step["reason"], step["parent_ids"]) == ("awaiting_composition", ["a0", "b0"])
    assert "parent_ids=['a0', 'b0']" in step["rationale"]
    lab.combine("a0", "b0", success=1)
    assert lab.next()["reason"] == "empty_frontier"


def test_composition_waits_for_a_question_that_is_being_tested(lab):
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1"), **answers("c", "c0", "c1"))
    lab.record(a0=1, b0=1)
    assert lab.next()["status"] == "SELECTED"
    assert lab.next()["reason"] == "awaiting_evidence"


def test_swaps_start_with_the_member_that_has_most_unmeasured_rivals(failed_pair):
    step = failed_pair.next()
    assert (step["reason"], step["min_depth"]) == ("awaiting_substitution", 2)
    assert step["parent_ids"] == ["a0", "b1"]


def test_a_swap_that_fails_moves_on_to_another_member(failed_pair):
    failed_pair.combine("a0", "b1", **at(2, 0))
    assert failed_pair.next()["parent_ids"] == ["a1", "b0"]


def test_a_swap_that_the_caller_created_is_handed_out(failed_pair):
    failed_pair.create(swap=on("a0", "b1"))
    step = failed_pair.next()
    assert (step["node_id"], step["min_depth"]) == ("swap", 2)
    assert failed_pair.next()["reason"] == "awaiting_evidence"


def test_suspects_are_retested_only_when_no_swap_is_left(failed_pair):
    tried = []
    while (step := failed_pair.next())["status"] == "DONE":
        tried.append(step["parent_ids"])
        failed_pair.combine(*step["parent_ids"], **at(2, 0))
    assert sorted(tried) == [["a0", "b1"], ["a0", "b2"], ["a1", "b0"]]
    assert (step["node_id"], step["min_depth"]) == ("a0", 2)


def test_a_conflict_that_nothing_can_narrow_does_not_stall_the_loop(lab):
    lab.create("x", "y")
    lab.record(x=1, y=1)
    lab.combine("x", "y", success=0)
    for suspect in "xy":
        assert lab.next()["node_id"] == suspect
        lab.record(**{suspect: 1})
    step = lab.next()
    assert step["reason"] == "blocked_frontier"
    assert "Create a rival" in step["rationale"]
    suggestion = lab.call("suggest_discriminating_experiment")
    assert "Found 1 minimal cause: 'x', 'y' together" in suggestion["reason"]


def test_answers_that_clash_are_recombined(lab):
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1"))
    lab.record(a0=1, b0=1)
    lab.combine("a0", "b0", success=0.5)
    assert lab.frontier() == {"a1", "b1"}
    lab.record(a1=1, b1=0)
    assert lab.next()["parent_ids"] == ["a1", "b0"]


@pytest.mark.parametrize(
    ("nodes", "results", "reason", "named"),
    [
        (answers("q", "a", "b"), {"a": 0, "b": 0.5}, "dead_question", "'q'"),
        ({"a": {}, "b": on("a")}, {"a": 0.5}, "blocked_frontier", "'b'"),
        ({"a": {"testable": False}}, {}, "blocked_frontier", "'a'"),
        ({**answers("q", "a", "b"), "G": goal("a")}, {"b": 1}, "blocked_frontier", "'a'"),
        ({"a": {}, "G": goal("a")}, {"a": 0}, "unreachable_goal", "'G'"),
        ({"a": {}, "G": goal()}, {"a": 1}, "goal_scope_empty", "'G'"),
        ({"a": {}, "b": {}, "G": goal("a")}, {"a": 1}, "all_goals_met", "goal"),
        ({"p": {}, **answers("q", "a", "b", **on("p"))}, {"p": 0}, "empty_frontier", "Nothing"),
    ],
)
def test_a_dead_end_says_what_it_is(lab, nodes, results, reason, named):
    lab.create(**nodes)
    for node_id, success in results.items():
        lab.record(**{node_id: success})
    step = lab.next()
    assert step["reason"] == reason
    assert named in step["rationale"]


def test_a_goal_with_no_parents_asks_to_be_wired(lab):
    lab.create("a", G=goal())
    assert lab.next(goal_id="G")["reason"] == "goal_scope_empty"


def test_a_failure_that_nothing_explains_is_not_the_end(lab):
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1"))
    lab.record(a0=at(2, 1), b0=0, b1=at(2, 1))
    lab.combine("a0", "b1", **at(2, 0))
    lab.combine("a1", "b1", **at(2, 0))
    assert lab.next()["node_id"] == "a1"
    lab.record(a1=at(2, 1))
    assert lab.next()["reason"] == "blocked_frontier"


def test_a_combination_that_cannot_run_is_not_the_end(lab):
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1"))
    lab.record(a0=1, b0=1)
    for _ in range(3):
        lab.combine("a0", "b0", success=None, evidence_kind="infra")
    assert lab.next()["reason"] == "blocked_frontier"


def test_a_question_under_a_dead_premise_needs_no_new_answer(lab):
    lab.create("p", **answers("q", "a", "b", **on("p")))
    lab.record(a=0, p=0)
    assert lab.next()["reason"] == "empty_frontier"
