"""What is done with a token is signed by it, and is safe from other writers."""

from types import SimpleNamespace

import pytest
from server.shared.servers import unique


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


def override(node, status):
    return "update_status", {"node_ids": [node], "new_status": status}


def amend(node, **fields):
    return "revise_graph", {"amend": [{"node_id": node, **fields}]}


def edge(src, dst, **fields):
    return {"src": src, "dst": dst, **fields}


def protocol(node, passes_at):
    criteria = {"data": "d", "baseline": "b", "metric": "m", "fails_at": 0}
    return {"node_id": node, "passes_at": passes_at, **criteria}


@pytest.fixture
def work(ada, bob):
    """Ada's result on a node that rests on bob's premise, and feeds her goal."""
    premise = bob.create()
    node = ada.create(parent_ids=[premise])
    goal = ada.create(is_goal=True, parent_ids=[node])
    ada.record(node)
    return SimpleNamespace(premise=premise, node=node, goal=goal, spare=bob.create())


UNDOING_A_RESULT = {
    "supersede": lambda w: (
        "record_evidence",
        {"node_id": w.node, "success": 0, "supersedes": True},
    ),
    "reopen": lambda w: override(w.node, "UNTESTED"),
    "block": lambda w: override(w.node, "BLOCKED"),
    "refute": lambda w: override(w.node, "INVALIDATED"),
    "refute its premise": lambda w: override(w.premise, "INVALIDATED"),
    "doubt": lambda w: ("invalidate_upstream", {"leaf_id": w.goal}),
    "reword": lambda w: amend(w.node, statement="The opposite"),
    "reword its premise": lambda w: amend(w.premise, statement="The opposite"),
    "change its regime": lambda w: amend(w.node, evidence_regime="stochastic"),
    "move its bar": lambda w: amend(w.goal, target_metric=0.99),
    "add a premise": lambda w: ("add_edges", {"edges": [edge(w.spare, w.node)]}),
    "add one further up": lambda w: ("add_edges", {"edges": [edge(w.spare, w.premise)]}),
    "remove a premise": lambda w: ("revise_graph", {"remove_edges": [edge(w.premise, w.node)]}),
    "unwire": lambda w: ("revise_graph", {"remove_edges": [edge(w.node, w.goal)]}),
    "archive its premise": lambda w: ("revise_graph", {"archive": [w.premise]}),
    "archive its goal": lambda w: ("revise_graph", {"archive": [w.goal]}),
    "overwrite its premise": lambda w: ("create_hypotheses", overwrite(w.premise)),
}
TEAMWORK = {
    "contradict": lambda w: ("record_evidence", {"node_id": w.node, "success": 0}),
    "test its premise": lambda w: ("record_evidence", {"node_id": w.premise, "success": 0}),
    "label": lambda w: amend(w.node, title="Short", tags=["x"], estimated_cost=2),
    "build on it": lambda w: ("add_edges", {"edges": [edge(w.node, w.spare)]}),
    "feed its goal": lambda w: ("add_edges", {"edges": [edge(w.spare, w.goal)]}),
    "refine": lambda w: ("add_edges", {"edges": [edge(w.spare, w.node, type="REFINEMENT")]}),
    "block its premise": lambda w: override(w.premise, "BLOCKED"),
    "pause": lambda w: ("steer", {"node_id": w.node, "mode": "paused"}),
}


@pytest.mark.parametrize("way", UNDOING_A_RESULT)
@pytest.mark.parametrize("allowed", ["ada", "admin"])
def test_a_writer_does_not_undo_anothers_result(team, ada, bob, work, way, allowed, request):
    tool, arguments = UNDOING_A_RESULT[way](work)
    before = log_length(team)
    assert f"Only an admin or {ada.name} may" in bob.refusal(tool, **arguments)
    assert log_length(team) == before
    request.getfixturevalue(allowed).call(tool, **arguments)
    assert log_length(team) > before


def test_a_writer_does_not_call_anothers_result_flaky(ada, bob):
    question = unique("rev")
    _, new = (bob.create(exclusion_group=question) for _ in range(2))
    ada.record(new)
    goal = {
        "statement": "Why?",
        "is_goal": True,
        "diagnose": {"ordered": [question], "flaky": True},
    }
    assert f"Only an admin or {ada.name} may" in bob.refusal("create_hypotheses", hypotheses=[goal])
    ada.call("create_hypotheses", hypotheses=[goal])


@pytest.mark.parametrize("way", TEAMWORK)
def test_a_writer_adds_to_anothers_work(team, bob, work, way):
    tool, arguments = TEAMWORK[way](work)
    before = log_length(team)
    bob.call(tool, **arguments)
    assert log_length(team) > before


def test_a_result_that_supersedes_is_not_moved_onto_anothers(ada, bob, work):
    own = bob.record(work.spare, success=0, supersedes=True)
    refusal = bob.refusal("retract_evidence", evidence_ids=[own], move_to=work.node)
    assert f"Only an admin or {ada.name} may supersede" in refusal
    bob.call("retract_evidence", evidence_ids=[own], move_to=bob.create())


def test_only_whoever_set_a_search_changes_it_once_another_has_measured(ada, bob):
    question = unique("question")
    answer = ada.create(exclusion_group=question)
    goal = ada.create(is_goal=True, questions=[question])
    bob.record(answer)
    tool, arguments = amend(goal, min_depth=2)
    ada.record(answer)
    assert f"Only an admin or {ada.name}" in bob.refusal(tool, **arguments)
    ada.call(tool, **arguments)


def test_a_claim_is_not_changed_under_anothers_lease(ada, bob):
    node = bob.create()
    ada.lease(node)
    tool, arguments = amend(node, statement="The opposite")
    assert f"Only an admin or {ada.name}" in bob.refusal(tool, **arguments)
    ada.call(tool, **arguments)


def test_a_protocol_that_anothers_result_cites_is_not_replaced(ada, bob):
    node = ada.create()
    registered = bob.call("register_protocol", **protocol(node, 1))
    ada.record(node, value=2, protocol_id=registered["protocol_id"])
    assert "may replace the protocol" in bob.refusal("register_protocol", **protocol(node, 3))
