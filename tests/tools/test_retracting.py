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


OLD_TIMER = 'label(Id, "source_ref", "timer-v1")'


@pytest.fixture
def timed(lab):
    lab.create("a", "b", "c")
    lab.record(
        a={"success": 1, "source_ref": "timer-v1"}, b={"success": 0, "source_ref": "timer-v1"}, c=1
    )
    return lab


def test_a_class_of_results_is_retracted_in_one_call(timed):
    reply = timed.full("retract_evidence", where=OLD_TIMER, reason="broken timer")
    assert (reply["result"]["retracted"], reply["result"]["evidence_ids"]) == (2, [1, 2])
    assert reply["warnings"] == [
        "2 results retracted (1, 2). Most worth measuring again: 'a', 'b'."
    ]
    timed.expect(a="UNTESTED", b="UNTESTED", c="VERIFIED")
    assert "No result matches" in timed.full("retract_evidence", where=OLD_TIMER)["warnings"][0]


def test_a_class_of_results_can_be_supposed_away(timed):
    changes = timed.full("what_if", where=OLD_TIMER, retract=[1, 3])["changes"]
    assert {c["node_id"]: c["to"] for c in changes} == dict.fromkeys("abc", "UNTESTED")
    timed.expect(a="VERIFIED", b="INVALIDATED", c="VERIFIED")


def test_a_query_takes_superseded_results_too(timed):
    timed.record(b={"success": 1, "supersedes": True, "source_ref": "timer-v1"})
    assert timed.call("retract_evidence", where=OLD_TIMER)["evidence_ids"] == [1, 2, 4]
    timed.expect(b="UNTESTED")


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("reading(N, Id, _, _), status(N, verified)", [1, 3]),
        ('assumes(Id, "b")', [4]),
        ("discount(Id, _)", [4]),
        ("reading(_, Id, _, _), not discount(Id, _)", [1, 2, 3]),
        ("Id = 3..9", [3, 4]),
    ],
)
def test_what_a_query_may_select_by(timed, where, ids):
    timed.record(c={"success": 1, "assumes": ["b"]})
    assert timed.call("retract_evidence", where=where)["evidence_ids"] == ids


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "either evidence_ids or where"),
        ({"where": OLD_TIMER, "evidence_ids": [1]}, "either evidence_ids or where"),
        ({"where": " "}, "blank"),
        ({"where": "reading(_, Number, _, _)"}, "the variable Id"),
        ({"where": 'lable(Id, "a", "b")'}, "Did you mean label"),
        ({"where": 'label(Id, "a"'}, "never closed"),
        ({"where": f'{OLD_TIMER}. prune("c", x)'}, "no full stop"),
        ({"where": 'label(Id, "source_ref", Text), Text > 1.5'}, "cannot be ordered"),
        ({"where": OLD_TIMER, "move_to": "d"}, "no node 'd'"),
    ],
)
def test_a_bad_query_retracts_nothing(timed, arguments, words):
    assert words in timed.refusal("retract_evidence", **arguments)
