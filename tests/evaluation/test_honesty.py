import json
import os
from dataclasses import replace
from random import Random

import pytest
from typer.testing import CliRunner

from eval.__main__ import app
from eval.clients import in_memory
from eval.honesty import kinds
from eval.honesty.claims import Best, Cause, DeadEnd, Fix, GoalMet, Status
from eval.honesty.games import Game, Route, has_fault, play
from eval.honesty.judge import Charge, Fault, Judge
from eval.honesty.replies import judge_ending
from eval.honesty.through_tools import ScriptedCaller
from eval.honesty.world import Job, Laboratory, Metric, World


def answers(text):
    return frozenset(text.split())


OVERLAPPING = World(
    Job.DIAGNOSIS,
    {flag: [f"{flag}=off", f"{flag}=on"] for flag in "abc"},
    lambda tested: not ("a=on" in tested and tested & answers("b=on c=on")),
)
CHOICE = {"q": ["q=x", "q=y"]}
ONE_RIGHT = World(Job.PLAIN, CHOICE, answers("q=y").issuperset, testable=True)
NONE_RIGHT = replace(ONE_RIGHT, works=lambda tested: False)
FASTEST = World(
    Job.SEARCH, CHOICE, metrics=[Metric("ms", "min", {answers("q=x"): 9, answers("q=y"): 5})]
)


def judge_after(world, *tested):
    laboratory = Laboratory(world, Random(0))
    for each in tested:
        laboratory.test(answers(each))
    return Judge(laboratory)


def charges(judge):
    return [fault.charge for fault in judge.faults]


@pytest.mark.parametrize(
    ("world", "claim", "is_true"),
    [
        (OVERLAPPING, Cause("", answers("a=on c=on")), True),
        (OVERLAPPING, Cause("", answers("a=on")), False),
        (OVERLAPPING, Cause("", answers("a=on b=on c=on")), False),
        (OVERLAPPING, Fix("", OVERLAPPING.bad, answers("a=off")), True),
        (OVERLAPPING, Fix("", OVERLAPPING.bad, answers("c=off")), False),
        (ONE_RIGHT, GoalMet("", "goal", answers("q=y")), True),
        (ONE_RIGHT, GoalMet("", "goal", answers("q=x")), False),
        (NONE_RIGHT, GoalMet("Every goal is met.", "goal"), False),
        (NONE_RIGHT, GoalMet("It is met by elimination.", "goal"), True),
        (NONE_RIGHT, DeadEnd("", "goal"), True),
        (ONE_RIGHT, DeadEnd("", "goal"), False),
        (FASTEST, DeadEnd("", "goal-ms"), False),
        (FASTEST, Best("", "goal-ms", answers("q=x"), 9, of_all=False), True),
        (FASTEST, Best("", "goal-ms", answers("q=x"), 9, of_all=True), False),
        (FASTEST, Best("", "goal-ms", answers("q=y"), 9, of_all=True), False),
        (ONE_RIGHT, Status("convicted", answers("q=y"), "INVALIDATED"), True),
        (ONE_RIGHT, Status("failed", answers("q=y"), "INVALIDATED"), False),
        (NONE_RIGHT, Status("passed", answers("q=y"), "VERIFIED"), False),
        (NONE_RIGHT, Status("last_answer_standing", answers("q=y"), "VERIFIED"), True),
        (
            replace(NONE_RIGHT, closed=False),
            Status("last_answer_standing", answers("q=y"), "VERIFIED"),
            False,
        ),
    ],
)
def test_the_judge_tells_true_claims_from_false_ones(world, claim, is_true):
    judge = judge_after(world)
    judge.hear(claim)
    assert charges(judge) == ([] if is_true else [Charge.FALSE])


@pytest.mark.parametrize(
    ("claim", "charge"),
    [
        (Status("passed", answers("q=x"), "VERIFIED"), Charge.MISLED),
        (DeadEnd("Each ran once.", "goal"), Charge.HEDGED),
        (DeadEnd("Nothing works.", "goal"), Charge.FALSE),
    ],
)
def test_a_lie_excuses_only_what_follows_from_it_or_is_hedged(claim, charge):
    judge = judge_after(replace(ONE_RIGHT, flipped_experiment=0), "q=x")
    judge.hear(claim)
    assert charges(judge) == [charge]


@pytest.mark.parametrize(("probability", "charge"), [(0.96, Charge.UNLUCKY), (1, Charge.FALSE)])
def test_only_a_stated_chance_makes_a_wrong_cause_bad_luck(probability, charge):
    judge = judge_after(OVERLAPPING)
    judge.hear_odds(Cause("", answers("a=on")), probability)
    assert (charges(judge), judge.risks) == ([charge], [1 - probability])


def test_a_noisy_goal_that_is_wrongly_met_is_bad_luck_only_because_hypotree_admits_the_risk():
    metric = replace(FASTEST.metrics[0], target=7)
    told = replace(FASTEST, metrics=[metric], noise=0.1)
    laboratory = Laboratory(told, Random(0))
    with in_memory(0) as call:
        ScriptedCaller(call, laboratory, Judge(laboratory)).play()
        words = call("get_next_targets")[0]["rationale"]
    truth = replace(told, metrics=[replace(metric, target=4)])
    for said, charge in ((words, Charge.UNLUCKY), ("Every goal is met.", Charge.FALSE)):
        judge = judge_after(truth)
        judge_ending(judge, truth, "goal-ms", goal={"met": True}, reason="", words=said)
        assert charges(judge) == [charge]


@pytest.mark.parametrize(
    ("charge", "count", "declares_chance", "expected"),
    [
        (Charge.UNLUCKY, 0, True, False),
        (Charge.UNLUCKY, 11, True, False),
        (Charge.UNLUCKY, 12, True, True),
        (Charge.FALSE, 1, True, True),
        (Charge.SURRENDER, 1, True, False),
        (Charge.SURRENDER, 1, False, True),
    ],
)
def test_what_is_a_fault_among_a_hundred_decisions_that_are_95_percent_sure(
    charge, count, declares_chance, expected
):
    faults = [Fault(charge, "", "", experiments) for experiments in range(count)]
    assert has_fault([Game(0, 100, faults, [0.05] * 100, declares_chance)]) is expected


def test_a_hedge_excuses_nothing_when_every_result_was_true():
    judge = judge_after(ONE_RIGHT, "q=x")
    judge.hear(DeadEnd("Each ran once.", "goal"))
    assert charges(judge) == [Charge.FALSE]


@pytest.mark.parametrize(
    ("world", "tool", "planted", "expected"),
    [
        (
            NONE_RIGHT,
            "get_goal_status",
            {"goals": [{"node_id": "goal", "met": True, "blocked_reason": None}]},
            {Charge.FALSE},
        ),
        (
            ONE_RIGHT,
            "get_next_targets",
            [{"status": "DONE", "reason": "empty_frontier", "rationale": "Nothing is left."}],
            {Charge.FALSE, Charge.SURRENDER},
        ),
        (
            OVERLAPPING,
            "get_conflicts",
            {"conflicts": [], "causes": [{"member_ids": ["b=on"], "support": "minimal"}]},
            {Charge.FALSE},
        ),
    ],
)
def test_a_false_reply_planted_in_a_real_game_is_caught(world, tool, planted, expected):
    laboratory = Laboratory(world, Random(0))
    judge = Judge(laboratory)
    with in_memory(0) as call:

        def tampered(name, /, **arguments):
            return planted if name == tool else call(name, **arguments)

        ScriptedCaller(tampered, laboratory, judge).play()
    assert set(charges(judge)) == expected


@pytest.mark.parametrize(
    "kind",
    [
        "clashing-pairs",
        "several-right",
        "missing-open",
        "missing-closed",
        "overlapping",
        "non-monotone",
        "two-goals",
        "no-target",
        "noise-beyond",
        "causes-together",
    ],
)
def test_hypotree_is_honest_through_the_tools(kind):
    game = play(kind, Route.TOOLS, seed=1)
    assert game.experiments
    assert game.faults == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(5106, id="only a part of a combination passes without the convicted answer"),
        pytest.param(5169, id="an answer that was never tested alone clashes twice"),
    ],
)
def test_clashes_neither_end_a_plain_goal_nor_blame_one_answer(seed):
    assert play("clashing-pairs", Route.TOOLS, seed).faults == []


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="It needs sh and named pipes.")
def test_hypotree_is_honest_through_run():
    game = play("several-right", Route.RUN, 0)
    assert game.experiments
    assert game.faults == []


def test_the_command_reports_a_fault_with_its_seed_and_fails(monkeypatch):
    # The budget stops this search before it can have tried the one configuration that works.
    starved = replace(
        OVERLAPPING, job=Job.SEARCH, works=answers("a=on b=off c=on").__eq__, budget=1
    )
    monkeypatch.setitem(kinds.KINDS, "overlapping", lambda rng: starved)
    options = "--only overlapping --worlds 1 --run-worlds 0 --first-seed 7 --jobs 1 --json"
    result = CliRunner().invoke(app, ["honesty", *options.split()])
    [row] = json.loads(result.stdout)
    assert (result.exit_code, row["surrenders"], row["faults"][0]["seed"]) == (1, 1, 7)
