import pytest
from lab import answers

# Over before the next call can begin, so no test has to wait.
AN_INSTANT = 1e-9


def held(lab):
    return {lease["node_id"]: lease["owner"] for lease in lab.call("get_active_claims")}


def test_a_lease_shows_as_in_progress_but_is_no_part_of_the_log(lab):
    lab.create("a")
    before = lab.log_length()
    lab.next()
    assert lab.statuses() == {"a": "IN_PROGRESS"}
    assert set(lab.nodes(status_filter="IN_PROGRESS")) == {"a"}
    assert lab.call("get_goal_status")["status_breakdown"] == {"IN_PROGRESS": 1}
    assert lab.log_length() == before


def test_a_dry_run_leases_nothing(lab):
    lab.create("a")
    target = lab.next(dry_run=True)
    assert (target["node_id"], target["claim_id"], held(lab)) == ("a", None, {})


def test_only_one_answer_to_a_question_is_out_across_agents(open_lab):
    ada, bob = open_lab("ada"), open_lab("bob")
    ada.create(**answers("q", "a", "b", "c"))
    [target] = ada.call("get_next_targets", count=3)
    assert target["same_question_withheld"] == 2
    assert bob.next()["status"] == "DONE"
    assert held(bob) == {target["node_id"]: "ada"}


def test_an_expired_lease_frees_its_node_and_cannot_be_renewed(lab):
    lab.create("a")
    claim_id = lab.next(lease_ttl_s=AN_INSTANT)["claim_id"]
    assert (held(lab), lab.status("a")) == ({}, "UNTESTED")
    assert "has expired" in lab.refusal("renew_claim", claim_id=claim_id)
    assert lab.next()["node_id"] == "a"


def test_renewing_sets_the_time_left(lab):
    lab.create("a")
    claim_id = lab.next()["claim_id"]
    assert lab.call("renew_claim", claim_id=claim_id, lease_ttl_s=86400)["expires_in_s"] == 86400
    assert lab.call("get_active_claims")[0]["expires_in_s"] > 900


def test_a_late_result_is_kept_and_leaves_the_new_holders_lease(open_lab):
    ada, bob = open_lab("ada"), open_lab("bob")
    ada.create(a={"evidence_regime": "stochastic"})
    claim_id = ada.next(lease_ttl_s=AN_INSTANT)["claim_id"]
    bob.next()
    reply = ada.full("record_evidence", node_id="a", success=1, claim_id=claim_id)
    assert "had expired" in reply["warnings"][0]
    assert (reply["result"]["node"]["evidence_count"], held(ada)) == (1, {"a": "bob"})


def test_a_result_on_a_released_claim_is_kept(lab):
    lab.create("a")
    claim_id = lab.next()["claim_id"]
    lab.call("release_claims")
    reply = lab.full("record_evidence", node_id="a", success=1, claim_id=claim_id)
    assert "was released" in reply["warnings"][0]
    assert lab.status("a") == "VERIFIED"


def test_a_claim_serves_one_result_on_its_own_node(lab):
    lab.create("a")
    claim = {"claim_id": lab.next()["claim_id"], "success": 1}
    lab.create("b")
    assert "is for 'a', not 'b'" in lab.refusal("record_evidence", node_id="b", **claim)
    assert lab.full("record_evidence", node_id="a", **claim)["warnings"] == []
    assert "already used" in lab.refusal("record_evidence", node_id="a", **claim)
    assert "was used" in lab.refusal("renew_claim", claim_id=claim["claim_id"])


def test_an_agent_releases_its_own_leases_unless_it_names_others_or_says_all(open_lab):
    ada, bob = open_lab("ada"), open_lab("bob")
    ada.create("a", "b", "c")
    own, (named, other) = ada.next(), bob.call("get_next_targets", count=2)
    for arguments, freed in [
        ({"claim_ids": []}, []),
        ({}, [own["node_id"]]),
        ({"claim_ids": [named["claim_id"], own["claim_id"]]}, [named["node_id"]]),
        ({"all": True}, [other["node_id"]]),
    ]:
        assert ada.call("release_claims", **arguments) == {"released_node_ids": freed}


def test_an_unknown_claim_releases_nothing(lab):
    lab.create("a")
    claim_ids = [lab.next()["claim_id"], "typo"]
    assert "no claim 'typo'" in lab.refusal("release_claims", claim_ids=claim_ids)
    assert set(held(lab)) == {"a"}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("record_evidence", {"node_id": "a", "success": 1}),
        ("record_evidence", {"node_id": "a", "evidence_kind": "infra"}),
        ("update_status", {"node_ids": "a", "new_status": "UNTESTED"}),
        ("revise_graph", {"archive": "a"}),
        ("revise_graph", {"amend": {"node_id": "a", "is_goal": True}}),
        (
            "create_hypotheses",
            {"hypotheses": {"node_id": "a", "statement": "s", "if_exists": "overwrite"}},
        ),
    ],
)
def test_a_lease_ends_with_the_work_that_it_was_for(lab, tool, arguments):
    lab.create("a")
    lab.next()
    lab.call(tool, **arguments)
    assert held(lab) == {}
