import pytest
from lab import answers, at, goal, on

from hypotree.model import times

CRASH = {"evidence_kind": "infra", "error_type": "OutOfMemory"}


def history(lab, node_id, **paging):
    return lab.call("get_evidence_history", node_id=node_id, **paging)


def test_a_result_reports_what_followed_with_the_measured_node_first(lab):
    lab.create(child=on("zip"), **answers("codec", "xz", "zip"))
    assert lab.full("record_evidence", node_id="zip", success=0)["changes"] == [
        {"node_id": "zip", "from": "UNTESTED", "to": "INVALIDATED", "why": "failed"},
        {"node_id": "child", "from": "UNTESTED", "to": "PRUNED", "why": "premise_is_dead"},
        {"node_id": "xz", "from": "UNTESTED", "to": "VERIFIED", "why": "last_answer_standing"},
    ]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"node_id": "G", "success": 1}, "'G' is a goal"),
        ({"node_id": "cashe", "success": 1}, "Did you mean 'cache'?"),
        ({"node_id": "cache"}, "success is missing"),
        ({"success": 1}, "node_id"),
        ({"node_id": "cache", "parent_ids": ["x", "cache"], "success": 1}, "either"),
        ({"parent_ids": ["x", "G"], "success": 1}, "'G' is a goal"),
        ({"parent_ids": ["x", "cache"], "success": 1, "claim_id": "c"}, "no claim 'c'"),
        ({"node_id": "x", "results": [{"node_id": "y", "success": 1}]}, "inside each one"),
    ],
)
def test_refusals(lab, arguments, named):
    lab.create("cache", G=goal("cache"), **answers("q", "x", "y"))
    assert named in lab.refusal("record_evidence", **arguments)


def test_a_batch_keeps_its_good_results(lab):
    lab.create("a", "b")
    results = [
        {"node_id": "b", "success": 2},
        "nonsense",
        {"node_id": "a", "success": 1},
        {"node_id": "gone", "success": 1},
    ]
    reply = lab.call("record_evidence", results=results)
    assert [(r["node"]["id"], r["evidence_id"]) for r in reply["recorded"]] == [("a", 1)]
    assert [failure["node_id"] for failure in reply["failed"]] == ["b", None, "gone"]
    assert lab.statuses() == {"a": "VERIFIED", "b": "UNTESTED"}


def test_a_batch_is_applied_in_order_and_shares_the_outer_fields(lab):
    lab.create("a")
    results = [{"node_id": "a", "success": 1, "depth": 3}, {"node_id": "a", "success": 0.5}]
    reply = lab.full("record_evidence", results=results, depth=1)
    assert [(c["from"], c["to"]) for c in reply["changes"]] == [("UNTESTED", "EXHAUSTED")]
    assert [entry["depth"] for entry in history(lab, "a")] == [1, 3]


def test_the_same_members_in_any_order_are_one_combination(lab):
    lab.create("a", "b")
    assert lab.combine("b", "a", success=1) == lab.combine("a", "b", "a", success=1) == "a+b"
    assert len(history(lab, "a+b")) == 2


def test_one_batch_makes_a_combination_once(lab):
    lab.create("a", "b")
    lab.call("record_evidence", results=[{"parent_ids": ["a", "b"], "success": 1}] * 2)
    assert set(lab.nodes()) == {"a", "b", "a+b"}


def test_parent_ids_find_a_declared_combination_but_not_a_claim_of_its_own(lab):
    lab.create(**answers("q", "a", "b"), **answers("r", "x", "y"))
    lab.create(pair=on("a", "x"), idea=on("b", "y", own_claim=True))
    assert lab.combine("x", "a", success=1) == "pair"
    assert lab.combine("b", "y", success=1) == "b+y"


def test_a_combination_never_takes_over_another_nodes_id(lab):
    lab.create("a", "b", "a+b")
    assert lab.combine("a", "b", success=0) != "a+b"
    assert lab.status("a+b") == "UNTESTED"


def test_a_combination_that_became_a_goal_takes_no_evidence(lab):
    lab.create("a", "b")
    lab.combine("a", "b", success=1)
    lab.override("a+b", "UNTESTED")
    lab.retract(1)
    lab.call("revise_graph", amend={"node_id": "a+b", "is_goal": True})
    assert lab.combine("a", "b", success=0) != "a+b"


def test_a_resent_result_counts_once_even_with_its_used_claim(lab):
    lab.create(a={"evidence_regime": "stochastic"})
    result = {"node_id": "a", "success": 1, "request_id": "r", "claim_id": lab.next()["claim_id"]}
    first, again = lab.call("record_evidence", **result), lab.call("record_evidence", **result)
    assert (again["evidence_id"], again["node"]["evidence_count"]) == (first["evidence_id"], 1)
    assert "counts once" in again["redundant"]
    assert "request_id 'r'" in lab.refusal("record_evidence", **result | {"success": 0})


def test_a_repeat_is_redundant_unless_it_goes_deeper(lab):
    lab.create("a")
    replies = [lab.call("record_evidence", node_id="a", **at(depth, 1)) for depth in (0, 0, 1)]
    assert [bool(reply["redundant"]) for reply in replies] == [False, True, False]


def test_a_result_can_lease_the_target_that_it_unlocks(lab):
    lab.create("a", b=on("a"))
    reply = lab.call("record_evidence", node_id="a", success=1, count_next_targets=1)
    [target], [lease] = reply["next_targets"], lab.call("get_active_claims")
    assert (target["node_id"], target["claim_id"]) == ("b", lease["claim_id"])


def test_opposite_results_are_contested_until_one_more_decides(lab):
    lab.create("a", child=on("a"))
    lab.record(a=0)
    lab.record(a=1)
    lab.expect(a="NEEDS_REVISION", child="UNTESTED")
    assert [c["node_id"] for c in lab.call("get_conflicts")["contradictions"]] == ["a"]
    lab.record(a=0)
    lab.expect(a="INVALIDATED", child="PRUNED")
    assert "contradictions" not in lab.call("get_conflicts")


@pytest.mark.parametrize("changed", [{"context_hash": "patched"}, {"supersedes": True}])
def test_a_fix_revives_what_a_deep_failure_pruned(lab, changed):
    lab.create("a", child=on("a"))
    lab.record(child=1, a=at(3, 0))
    lab.record(a=1)
    lab.expect(a="INVALIDATED", child="PRUNED")
    lab.record(a={"success": 1, **changed})
    lab.expect(a="VERIFIED", child="VERIFIED")


def test_an_old_result_that_arrives_late_does_not_displace_a_newer_one(lab):
    lab.create("a")
    lab.record(a=1)
    lab.record(a={"success": 0.5, "observed_at": "2d"})
    assert lab.status("a") == "VERIFIED"
    assert history(lab, "a")[0]["observed_at"] < history(lab, "a")[1]["recorded_at"]


def test_a_result_from_the_future_cannot_outrank_later_ones(lab):
    lab.create("a")
    reply = lab.full("record_evidence", node_id="a", success=1, observed_at="2999-01-01")
    assert "future" in reply["warnings"][0]
    lab.record(a=0.5)
    assert lab.status("a") == "EXHAUSTED"


def test_a_noisy_node_is_offered_until_its_samples_settle_it(lab):
    lab.create(a={"evidence_regime": "stochastic"}, child=on("a"))
    lab.call("record_evidence", results=[{"node_id": "a", "success": 0}] * 12)
    assert (lab.status("a"), lab.frontier()) == ("IN_PROGRESS", {"a"})
    lab.record(a=0)
    lab.expect(a="INVALIDATED", child="PRUNED")


def test_a_node_settled_at_the_ceiling_is_flagged(lab):
    lab.create(a={"evidence_regime": "stochastic"})
    reply = lab.call("record_evidence", results=[{"node_id": "a", "success": 0.85}] * 50)
    assert reply["recorded"][-1]["node"]["ceiling_settled"]
    assert (lab.status("a"), lab.call("get_goal_status")["ceiling_settled"]) == ("VERIFIED", 1)


def test_three_crashes_in_a_row_block_a_node_until_a_result_arrives(lab):
    lab.create("a", child=on("a"))
    lab.call("record_evidence", results=[{"node_id": "a", **CRASH}] * 2)
    assert lab.frontier() == {"a"}
    lab.record(a=CRASH)
    assert (lab.statuses(), lab.frontier()) == ({"a": "BLOCKED", "child": "UNTESTED"}, set())
    lab.record(a=1)
    assert (lab.status("a"), lab.frontier()) == ("VERIFIED", {"child"})


def test_crashes_move_no_belief_even_when_sent_with_a_success_of_zero(lab):
    lab.create("a")
    lab.record(a=1)
    reply = lab.full("record_evidence", results=[{"node_id": "a", "success": 0, **CRASH}] * 3)
    assert reply["changes"] == []
    assert lab.call("generate_learning_path")["probes_spent"] == 1


def test_history_keeps_what_was_sent_newest_first(lab):
    lab.create("a")
    sent = {"metrics": {"ms": 1.5}, "artifacts": ["run.log"], "notes": "warm", "source_ref": "r7"}
    lab.record(a=0.25)
    lab.record(a={"success": 0.75, **sent})
    newest, oldest = history(lab, "a")
    assert newest.items() >= (sent | {"id": 2, "delta_success": 0.5, "monotonicity": "up"}).items()
    assert history(lab, "a", offset=1) == [oldest]


def test_a_deep_failure_holds_off_shallow_passes_after_a_shortfall(lab):
    lab.create("a")
    for result in (at(3, 0), 0.5, 1):
        lab.record(a=result)
    lab.expect(a="EXHAUSTED")
    lab.record(a=at(3, 1))
    lab.expect(a="VERIFIED")


def test_a_deep_sample_that_fails_does_not_deepen_a_pass(lab):
    lab.create(x={"evidence_regime": "stochastic"}, y=on("x"))
    lab.call("record_evidence", results=[{"node_id": "x", "success": 1}] * 30)
    lab.record(y=at(3, 0), x=at(3, 0))
    lab.expect(x="NEEDS_REVISION")


def test_a_result_dated_today_is_the_newest(lab):
    lab.create("x", y=on("x"))
    lab.record(x=1, y=0)
    lab.record(x={"success": 1, "observed_at": times.now()[:10]})
    lab.expect(x="VERIFIED")


def test_a_result_that_is_older_than_the_latest_says_so(lab):
    lab.create("x")
    lab.record(x=1)
    reply = lab.full("record_evidence", node_id="x", success=0.5, observed_at="2d")
    assert "does not replace" in reply["warnings"][0]


def test_a_batch_with_one_request_id_counts_each_result_once(lab):
    lab.create(x={"evidence_regime": "stochastic"})
    results = [{"node_id": "x", "success": success} for success in (1, 1, 0)]
    for _ in range(2):
        assert not lab.call("record_evidence", results=results, request_id="run")["failed"]
    assert lab.nodes()["x"]["evidence_count"] == 3


def test_a_combination_goes_with_its_only_result(lab):
    lab.create("a", "b")
    lab.combine("a", "b", success=0)
    lab.retract(1)
    assert list(lab.statuses()) == ["a", "b"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("add_edges", {"edges": {"src": "c", "dst": "a+b"}}),
        ("revise_graph", {"remove_edges": {"src": "a", "dst": "a+b"}}),
        (
            "create_hypotheses",
            {"hypotheses": {"node_id": "a", "statement": "new", "if_exists": "overwrite"}},
        ),
    ],
)
def test_changing_the_members_of_a_measured_combination_warns(lab, tool, arguments):
    lab.create("a", "b", "c")
    lab.combine("a", "b", success=1)
    assert "members of 'a+b' have changed" in lab.full(tool, **arguments)["warnings"][0]


def test_rival_answers_in_one_combination_are_recorded_with_a_warning(lab):
    lab.create(**answers("q", "x", "y"))
    reply = lab.full("record_evidence", parent_ids=["x", "y"], success=1)
    assert "both answer 'q'" in reply["warnings"][0]
