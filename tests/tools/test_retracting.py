import pytest
from lab import answers, at, goal, on


def test_a_pruned_subtree_comes_back_with_its_results(lab):
    lab.create("a", b=on("a"), G=goal("b"))
    lab.record(a=1, b=1)
    mistake = lab.record(a=at(1, 0))
    lab.expect(a="INVALIDATED", b="PRUNED", G="PRUNED")
    changes = lab.retract(mistake)["changes"]
    assert {c["node_id"]: c["to"] for c in changes} == dict.fromkeys("abG", "VERIFIED")


@pytest.mark.parametrize("success", [0, 1])
def test_a_deduction_or_a_retirement_goes_with_its_result(lab, success):
    lab.create(**answers("q", "a", "b"))
    lab.retract(lab.record(a=success))
    assert lab.statuses() == {"a": "UNTESTED", "b": "UNTESTED"}


def test_a_conviction_goes_with_the_swap_that_showed_it(lab):
    lab.create(**answers("q", "a", "b"), **answers("r", "x", "y"))
    lab.record(a=1, x=1)
    lab.combine("a", "x", success=0)
    lab.combine("b", "x", success=1)
    lab.expect(a="INVALIDATED", x="VERIFIED")
    lab.retract(4)
    lab.expect(a="NEEDS_REVISION", x="NEEDS_REVISION")


@pytest.mark.parametrize(("wrong", "status"), [(1, "INVALIDATED"), (2, "VERIFIED")])
def test_retracting_either_side_ends_a_contest(lab, wrong, status):
    lab.create("a")
    lab.record(a=1)
    lab.record(a=0)
    lab.retract(wrong)
    assert lab.status("a") == status


def test_what_a_result_had_superseded_or_ended_counts_again(lab):
    lab.create("a", "b")
    lab.record(a=0)
    lab.override("b", "BLOCKED")
    lab.retract(lab.record(a={"success": 1, "supersedes": True}), lab.record(b=1))
    lab.expect(a="INVALIDATED", b="BLOCKED")


def test_a_retracted_result_stays_in_the_history_and_is_no_probe(lab):
    lab.create("a")
    lab.retract(lab.record(a=1), reason="wrong build")
    [entry] = lab.call("get_evidence_history", node_id="a")
    assert (entry["retracted"], entry["retraction_reason"]) == (True, "wrong build")
    assert lab.call("generate_learning_path")["probes_spent"] == 0


def test_its_request_id_can_be_used_again(lab):
    lab.create("a")
    lab.retract(lab.record(a={"success": 1, "request_id": "r"}))
    lab.record(a={"success": 0, "request_id": "r"})
    assert lab.status("a") == "INVALIDATED"


def test_a_moved_result_keeps_its_details_and_its_place_in_time(lab):
    lab.create("meant", "typed")
    lab.retract(lab.record(typed={"success": 0, "depth": 2, "notes": "n"}), move_to="meant")
    lab.expect(meant="INVALIDATED", typed="UNTESTED")
    [moved] = lab.call("get_evidence_history", node_id="meant")
    assert (moved["id"], moved["depth"], moved["notes"]) == (2, 2, "n")
    older = lab.record(typed=0.5)
    lab.record(meant=at(3, 1))
    lab.retract(older, move_to="meant")
    assert lab.status("meant") == "VERIFIED"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"evidence_ids": [2, 9]}, "no result 9"),
        ({"evidence_ids": [1, 2]}, "1 is already retracted"),
        ({"evidence_ids": [2], "move_to": "G"}, "'G' is a goal"),
        ({"evidence_ids": [2], "move_to": "gone"}, "no node 'gone'"),
        ({"evidence_ids": []}, "evidence_ids"),
    ],
)
def test_refusals(lab, arguments, named):
    lab.create("a", G=goal("a"))
    lab.retract(lab.record(a=0))
    lab.record(a=1)
    assert named in lab.refusal("retract_evidence", **arguments)
    assert lab.status("a") == "VERIFIED"
