"""What is done with a token is signed by it, and is safe from other writers."""

import pytest


def overwrite(node_id):
    return {"hypotheses": [{"node_id": node_id, "statement": "New", "if_exists": "overwrite"}]}


ENDING_A_LEASE = {
    "release": lambda node, claim: ("release_claims", {"claim_ids": [claim]}),
    "release all": lambda node, claim: ("release_claims", {"all": True}),
    "override": lambda node, claim: (
        "update_status",
        {"node_ids": [node], "new_status": "BLOCKED", "reason": "r"},
    ),
    "archive": lambda node, claim: ("revise_graph", {"archive": [node]}),
    "overwrite": lambda node, claim: ("create_hypotheses", overwrite(node)),
}
DISCARDING_A_RESULT = {
    "retract": lambda node, result, _: ("retract_evidence", {"evidence_ids": [result]}),
    "move": lambda node, result, other: (
        "retract_evidence",
        {"evidence_ids": [result], "move_to": other},
    ),
    "archive": lambda node, result, _: ("revise_graph", {"archive": [node]}),
    "overwrite": lambda node, result, _: ("create_hypotheses", overwrite(node)),
}


def log_length(team):
    with team.store() as store:
        return store.log.end()[0]


def test_the_token_names_the_author(team, ada, bob, monkeypatch):
    monkeypatch.setenv("HYPOTREE_AGENT", "the-servers-own")
    node = ada.create()
    start = log_length(team)
    claim = ada.lease(node)
    assert bob.holders()[node] == ada.name
    result = ada.record(node, claim_id=claim)
    bob.call("review_evidence", evidence_id=result, judgement="approved")
    bob.request("POST", "/api/steer", json={"node_id": node, "mode": "pinned"})

    [entry] = ada.call("get_evidence_history", node_id=node)
    assert (entry["author"], entry["reviews"][0]["reviewer"]) == (ada.name, bob.name)
    *by_ada, review, steering = [event["author"] for event in team.events()[start:]]
    assert (set(by_ada), review, steering) == ({ada.name}, bob.name, bob.name)
    assert "is not a field" in bob.refusal("record_evidence", node_id=node, author=ada.name)


@pytest.mark.parametrize("way", ENDING_A_LEASE)
def test_only_an_admin_ends_anothers_lease(team, ada, bob, admin, way):
    node = ada.create()
    tool, arguments = ENDING_A_LEASE[way](node, ada.lease(node))
    before = log_length(team)
    assert "Only an admin or ada" in bob.refusal(tool, **arguments)
    assert (ada.holders()[node], log_length(team)) == (ada.name, before)
    assert ada.call("read_inbox") == []

    admin.call(tool, **arguments)
    assert node not in ada.holders()
    [notice] = ada.call("read_inbox")
    assert notice["is_notice"]
    assert notice["text"].startswith(f"{admin.name} ended your claim")


def test_anothers_lease_is_not_renewed_used_up_or_released_in_passing(ada, bob, admin):
    node = ada.create(evidence_regime="stochastic")
    claim = ada.lease(node)
    assert f"Only an admin or {ada.name}" in bob.refusal("renew_claim", claim_id=claim)
    assert bob.call("release_claims") == {"released_node_ids": []}
    for other in (bob, admin):
        refusal = other.refusal("record_evidence", node_id=node, success=1, claim_id=claim)
        assert f"is {ada.name}'s" in refusal
    bob.record(node)
    admin.call("renew_claim", claim_id=claim)
    assert ada.holders()[node] == ada.name
    ada.record(node, claim_id=claim)
    assert node not in ada.holders()
    assert "result is stored" in ada.refusal(
        "record_evidence", node_id=node, success=1, claim_id=claim
    )


@pytest.mark.parametrize("way", DISCARDING_A_RESULT)
def test_only_its_author_or_an_admin_discards_a_result(team, ada, bob, admin, way):
    elsewhere = bob.create()
    for allowed in (ada, admin):
        node = bob.create()
        tool, arguments = DISCARDING_A_RESULT[way](node, ada.record(node), elsewhere)
        before = log_length(team)
        assert f"Only an admin or {ada.name} may take back" in bob.refusal(tool, **arguments)
        assert log_length(team) == before
        allowed.call(tool, **arguments)
        assert log_length(team) > before


def test_each_agent_has_its_own_request_ids(ada, bob):
    node = ada.create()
    first = ada.record(node, request_id="run-1")
    second = bob.record(node, request_id="run-1", success=0)
    assert first != second
    assert ada.record(node, request_id="run-1") == first
    assert bob.record(node, request_id="run-1", success=0) == second
