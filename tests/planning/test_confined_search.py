"""Answers that a search may neither run nor name as its best."""

import pytest
from lab import answers, goal

from hypotree.tools import dispatch
from hypotree.tools.targets import SearchStanding, TakeNextStep

MS = {"name": "ms", "direction": "min"}
WANTED = ["a1", "a2", "b1", "b2"]


def run(lab, request):
    return dispatch.run(lab.toolset._workspace, lab.toolset._caller, request).result


def create(lab, metric):
    lab.create(
        **answers("a", "a1", "a2", "a64", testable=False),
        **answers("b", "b1", "b2", testable=False),
        G=goal(questions=["a", "b"], metric=metric),
    )
    lab.combine("a64", "b1", value=1)


@pytest.mark.parametrize("metric", [MS, MS | {"target": 2}])
def test_a_confined_search_runs_and_ranks_only_its_answers(lab, metric):
    create(lab, metric)
    request = TakeNextStep(goal_id="G", answer_ids=WANTED)
    tried = []
    while (step := run(lab, request).entries[0])["status"] == "SELECTED":
        tried.append(step["node_id"])
        lab.record(**{step["node_id"]: {"value": 10 + len(tried)}})
    assert sorted(tried) == ["a1+b1", "a1+b2", "a2+b1", "a2+b2"]
    standing = run(lab, SearchStanding(goal_id="G", answer_ids=WANTED))
    assert (standing["met"], standing["best"]["value"]) == (False, 11)
    assert step["best"] == standing["best"]
    assert lab.call("get_goal_status")["goals"][0]["best"]["value"] == 1


def test_a_blocked_answer_is_neither_run_nor_best(lab):
    create(lab, MS)
    lab.combine("a1", "b1", value=5)
    lab.override("a64", "BLOCKED")
    assert lab.call("get_goal_status")["goals"][0]["best"]["node_id"] == "a1+b1"
    assert not [s for s in lab.call("get_next_targets", count=6) if "a64" in s["parent_ids"]]
