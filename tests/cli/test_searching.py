import shlex

import pytest

QUESTIONS = "questions: {a: [1, 2], b: [1, 2]}\n"


@pytest.mark.parametrize(
    ("goal", "searched"),
    [
        ("It works", ["a", "b"]),
        ("{questions: all, budget: 3}", ["a", "b"]),
        ("{questions: b}", ["b"]),
        ("{parent_ids: a=1}", []),
        ("{parent_ids: []}", []),
    ],
)
def test_which_goals_search(cli, goal, searched):
    cli.load(f"{QUESTIONS}goal: {goal}")
    assert cli.nodes()["goal"]["questions"] == searched
    assert "nothing is new" in cli("load", "plan.yaml")


def test_a_search_by_hand(cli):
    cli.load(QUESTIONS)
    cli("add", "fast", "--search", "a", "--search", "b", "--min", "ms", "--budget", "5")
    assert "mean ms 1234567 of 2 samples" in cli(
        "record", "a=1", "b=1", "--samples", "1234566,1234568"
    )
    advice = cli("next")
    assert "together" in advice
    _, *command = shlex.split(advice.splitlines()[-1].replace("NUMBER", "-2.5"))
    assert "ms -2.5" in cli(*command)
    assert "ms -2.5" in cli("log")
    status = cli("status")
    assert "2 of 5 experiments" in status
    assert "ms -2.5" in status
    assert "Being tested" not in status


def test_a_value_in_place_of_a_result_is_pointed_to_its_option(cli):
    assert "--value" in cli.error("record", "a", "12.5", exits=2)


def test_a_raw_value_can_be_supposed_and_a_pause_is_named(cli):
    cli("add", "lru", "-q", "cache")
    cli("steer", "cache=lru", "paused")
    assert "is paused" in cli("next", exits=4)
    cli("add", "fast", "--search", "cache", "--min", "ms", "--target", "100")
    changes = cli.json("what-if", "cache=lru", "--value", "90")["changes"]
    assert {change["node_id"] for change in changes} == {"cache=lru", "fast"}
