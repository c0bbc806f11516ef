import json

import pytest
from scripted_endpoint import calling, experiment, experiments_used

from eval.gate.arms import Arm
from eval.gate.endpoint import Turn
from eval.gate.episode import run_episode
from eval.problems import BUDGET, standard_problem

RIGHT = tuple(standard_problem(0).right.values())
PROBE = experiment("q0a0")
UP_TO_A_RESET = [calling(*[PROBE] * 10), calling(PROBE)]


def play(arm, turns):
    """The outcome of the scripted turns, and the messages that the model saw before each."""
    seen = []

    def scripted_model(messages, _tools):
        seen.append(list(messages))
        return Turn.model_validate(turns[len(seen) - 1])

    return run_episode(scripted_model, arm, seed=0, max_turns=len(turns)), seen


@pytest.mark.parametrize("at_once", [1, 7])
def test_the_context_is_reset_after_10_18_and_26_experiments(at_once):
    outcome, seen = play(Arm.TRANSCRIPT, [calling(*[PROBE] * at_once)] * 110)
    openings = [messages for messages in seen if len(messages) == 2]
    assert [experiments_used(messages) for messages in openings] == [0, 10, 18, 26]
    assert [messages[1]["content"].count('"score"') for messages in openings] == [0, 10, 18, 26]
    assert (outcome.ending, outcome.resets, len(outcome.results)) == ("budget", 3, BUDGET)


def test_only_the_scratchpad_is_kept_and_it_can_hold_the_last_result():
    ten, eleventh = UP_TO_A_RESET
    note = calling(("write_scratchpad", {"text": "# Ten tried"}))
    _, seen = play(Arm.SCRATCHPAD, [ten, note, eleventh, {}])
    _, opening = seen[-1]
    assert opening["content"].endswith("# Ten tried")
    assert '"score"' not in opening["content"]


def test_hypotree_keeps_its_nodes_and_frees_the_stranded_lease():
    create = ("create_hypotheses", {"hypotheses": [{"node_id": "kept", "statement": "Kept"}]})
    lease = ("get_next_targets", {})
    _, seen = play(Arm.HYPOTREE, [calling(create, lease), *UP_TO_A_RESET, calling(lease), {}])
    assert "kept" not in seen[-1][1]["content"].split()
    assert json.loads(seen[-1][-1]["content"])[0]["node_id"] == "kept"


def test_only_a_deep_combination_solves_and_nothing_counts_after_it():
    shallow, deep = experiment(*RIGHT, depth=1), experiment(*RIGHT, depth=2)
    outcome, _ = play(Arm.TRANSCRIPT, [calling(shallow), calling(deep, PROBE)])
    assert (outcome.ending, outcome.experiments) == ("solved", 2)


@pytest.mark.parametrize(
    "turn",
    [
        calling(experiment()),
        calling(experiment("unknown")),
        calling(experiment("q0a0", "q1a0")),
        calling(experiment(*RIGHT, "q0a0", depth=2)),
        calling(experiment("q0a0", depth=0)),
        calling(("write_scratchpad", [])),
        calling(("record_evidence", {})),
        {"tool_calls": [{"id": "1", "function": {"name": "run_experiment", "arguments": "{"}}]},
    ],
)
def test_a_bad_call_is_refused_and_costs_no_experiment(turn):
    outcome, seen = play(Arm.SCRATCHPAD, [turn, {}])
    assert "error" in json.loads(seen[-1][-1]["content"])
    assert outcome.results == []


def test_a_model_that_only_talks_is_nudged_then_charged_the_budget():
    outcome, seen = play(Arm.TRANSCRIPT, [{"content": "Done!"}] * 3)
    assert "not solved" in seen[-1][-1]["content"]
    assert (outcome.ending, outcome.turns, outcome.experiments) == ("turns", 3, BUDGET)
