import pytest
from lab import answers, goal, on

from hypotree import Status


@pytest.mark.parametrize("status", Status)
def test_any_status_can_be_set_over_a_result(lab, status):
    lab.create("a")
    lab.record(a=0.5)
    [entry] = lab.override("a", status)["result"]
    assert (entry["old_status"], entry["node"]["status"]) == ("EXHAUSTED", status)
    assert entry["transition"] == f"EXHAUSTED → {status}"


def test_an_override_has_the_consequences_of_its_status(lab):
    lab.create(child=on("a"), **answers("q", "a", "b"))
    lab.override("a", "INVALIDATED")
    lab.expect(child="PRUNED", b="VERIFIED")
    lab.override("a", "VERIFIED")
    lab.expect(child="UNTESTED", b="EXHAUSTED")


def test_a_newer_result_ends_an_override_and_an_older_one_does_not(lab):
    lab.create("a")
    lab.override("a", "INVALIDATED")
    lab.record(a={"success": 1, "observed_at": "1d"})
    assert lab.status("a") == "INVALIDATED"
    lab.record(a=1)
    assert lab.status("a") == "VERIFIED"


@pytest.mark.parametrize("rival_result", [0, 1])
def test_a_reopened_answer_is_neither_deduced_nor_retired(lab, rival_result):
    lab.create(**answers("q", "a", "b"))
    lab.record(a=rival_result)
    lab.override("b", "UNTESTED")
    assert (lab.status("b"), lab.frontier()) == ("UNTESTED", {"b"})


def test_reopening_unblocks_a_node(lab):
    lab.create("a")
    lab.call("record_evidence", results=[{"node_id": "a", "evidence_kind": "infra"}] * 3)
    lab.override("a", "UNTESTED")
    assert lab.frontier() == {"a"}


def test_an_override_that_the_rules_outrank_warns_and_waits(lab):
    lab.create("a", child=on("a"))
    failure = lab.record(a=0)
    assert "'child' is PRUNED all the same" in lab.override("child", "VERIFIED")["warnings"][0]
    lab.retract(failure)
    assert lab.status("child") == "VERIFIED"


def test_the_reason_is_cited(lab):
    lab.create("a", child=on("a"))
    lab.override("a", "INVALIDATED", "out of stock")
    assert "out of stock" in lab.call("explain", node_id="child")["text"]


def test_one_unknown_node_refuses_them_all(lab):
    lab.create("a")
    assert "'gone'" in lab.refusal("update_status", node_ids=["a", "gone"], new_status="VERIFIED")
    assert "'gone'" in lab.refusal("invalidate_upstream", leaf_id="gone")
    assert "'gone'" in lab.refusal("verify_upstream", child_id="gone")
    assert lab.status("a") == "UNTESTED"


def test_invalidate_upstream_doubts_every_verified_premise_and_nothing_else(lab):
    lab.create("root", "base", untested=on("root"), near=on("untested"), leaf=on("near"))
    lab.link("base", "leaf", "REFINEMENT")
    lab.create(G=goal("root"))
    lab.record(root=1, base=1, near=1)
    assert lab.call("invalidate_upstream", leaf_id="leaf") == {"affected_ids": ["root", "near"]}
    lab.expect(root="NEEDS_REVISION", near="NEEDS_REVISION", base="VERIFIED", G="UNTESTED")
    assert lab.call("invalidate_upstream", leaf_id="leaf") == {"affected_ids": []}


def test_verify_upstream_follows_refinements_for_a_hundred_levels(lab):
    chain = {f"n{i}": on(f"n{i + 1}", edge_type="REFINEMENT") for i in range(101)}
    lab.create("n101", "premise", **chain)
    lab.link("premise", "n0")
    started = ["n1", "n100", "n101", "premise"]
    lab.call("update_status", node_ids=started, new_status="IN_PROGRESS")
    assert lab.call("verify_upstream", child_id="n0") == {"affected_ids": ["n1", "n100"]}
    lab.expect(n1="VERIFIED", n2="UNTESTED", n101="IN_PROGRESS", premise="IN_PROGRESS")
