"""One planner serves both `get_next_targets` and `suggest_discriminating_experiment`."""

from random import Random

import pytest
from lab import answers, at, goal

SUGGEST = "suggest_discriminating_experiment"
# The reasons by which `get_next_targets` says that it has nothing to test.
NOTHING_TO_TEST = {"empty_frontier", "blocked_frontier", "dead_question", "goal_scope_empty"}


def members_of(step):
    return step.get("parent_ids") or [step["node_id"]]


def fail_confirmed_answers(lab, size):
    """`q0a`, `q1a`... pass alone and fail together. `q0b`, `q1b`... are their untried rivals."""
    for number in range(size):
        lab.create(**answers(f"q{number}", f"q{number}a", f"q{number}b"))
    members = [f"q{number}a" for number in range(size)]
    lab.record(**dict.fromkeys(members, at(1, 1)))
    lab.combine(*members, **at(2, 0))
    return set(members)


@pytest.mark.parametrize(("size", "swapped"), [(2, [1]), (5, [1]), (24, range(8, 19))])
def test_few_suspects_are_swapped_singly_and_many_are_halved(lab, size, swapped):
    members = fail_confirmed_answers(lab, size)
    step = lab.next()
    assert step["reason"] == "awaiting_substitution"
    assert len(members - set(step["parent_ids"])) in swapped
    assert step["parent_ids"] == lab.call(SUGGEST)["parent_ids"]


@pytest.mark.slow
def test_the_ordinary_loop_finds_one_bad_answer_among_many_by_halving(lab):
    fail_confirmed_answers(lab, 24)
    for _ in range(7):
        if lab.status("q17a") == "INVALIDATED":
            break
        members = lab.next()["parent_ids"]
        lab.combine(*members, **at(2, int("q17a" not in members)))
    lab.expect(q17a="INVALIDATED")


@pytest.mark.parametrize("passed_alone", [["a0", "b0"], ["a0", "b0", "a1", "b1"]])
def test_a_pair_that_passed_alone_as_deeply_as_it_failed_is_still_swapped(lab, passed_alone):
    lab.create(**answers("a", "a0", "a1"), **answers("b", "b0", "b1"))
    lab.record(**dict.fromkeys(passed_alone, 1))
    lab.combine("a0", "b0", success=0)
    step = lab.next()
    assert (step["reason"], step["parent_ids"]) == ("awaiting_substitution", ["a1", "b0"])
    assert lab.call(SUGGEST)["parent_ids"] == ["a1", "b0"]


def test_checking_a_conviction_waits_while_confirmed_answers_can_be_combined(lab):
    lab.create(**answers("a", "a0", "a1", "a2"), **answers("b", "b0", "b1"))
    lab.record(a0=at(1, 1), b0=at(1, 1))
    lab.combine("a0", "b0", **at(2, 0))
    lab.combine("a1", "b0", **at(2, 0.5))
    lab.record(a1=0, a2=1)
    lab.expect(a0="INVALIDATED")
    assert "a0" in lab.call(SUGGEST)["parent_ids"]
    step = lab.next()
    assert (step["reason"], step["parent_ids"]) == ("awaiting_composition", ["a2", "b0"])


def test_a_combination_that_was_ruled_out_by_hand_is_not_asked_for(lab):
    fail_confirmed_answers(lab, 2)
    first = lab.next()["parent_ids"]
    lab.create(swap={"parent_ids": first})
    lab.override("swap", "EXHAUSTED")
    assert lab.call(SUGGEST)["parent_ids"] != first


def test_a_suspect_that_is_out_for_a_retest_is_not_handed_out_again(lab):
    lab.create("x", "y")
    lab.record(x=at(1, 1), y=at(1, 1))
    lab.combine("x", "y", **at(2, 0))
    assert [lab.next().get("node_id") for _ in range(3)] == ["x", "y", None]


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 40))]
)
def test_both_tools_ask_for_the_same_experiment(lab, seed):
    rng = Random(seed)
    testable, depth = rng.random() < 0.5, rng.randint(0, 2)
    size = rng.choice([2, 3, 4, 5, 10])
    questions = [[f"q{q}a{a}" for a in range(rng.randint(1, 3))] for q in range(size)]
    for number, ids in enumerate(questions):
        lab.create(**answers(f"q{number}", *ids, testable=testable))
    if rng.random() < 0.5:
        lab.create(G=goal())
    failing = [ids[0] for ids in questions]
    causes = [set(rng.sample(failing, rng.randint(1, 2))), {rng.choice(rng.choice(questions))}]
    causes = causes[: rng.randint(1, 2)]

    def run(members, depth):
        success = int(not any(cause <= set(members) for cause in causes))
        if len(members) > 1:
            lab.combine(*members, **at(depth, success))
        else:
            lab.record(**{members[0]: at(depth, success)})

    if testable:
        lab.record(**dict.fromkeys(failing, at(0, 1)))
    if rng.random() < 0.5:
        run([ids[-1] for ids in questions], depth)
    run(failing, depth)

    for _ in range(100):
        suggestion, step = lab.call(SUGGEST), lab.next(dry_run=True)
        is_diagnostic = step.get("reason") == "awaiting_substitution" or (
            step["status"] == "SELECTED" and step["node_id"] not in lab.frontier()
        )
        if is_diagnostic:
            assert members_of(step) == suggestion["parent_ids"]
            assert (step.get("min_depth") or 0) == suggestion["min_depth"]
        if step["status"] == "DONE" and not step.get("parent_ids"):
            assert step["reason"] in NOTHING_TO_TEST
            assert suggestion["status"] != "SUGGESTED"
            return
        if step.get("reason") == "awaiting_composition" and suggestion["status"] != "SUGGESTED":
            return
        run(members_of(step), step.get("min_depth") or 0)
    pytest.fail("The loop did not end.")
