"""Scripts rely on these keys. A reply may gain keys, but must never lose one."""

import pytest
from lab import answers, at, goal, on

from dev.walking import all_tools

SUMMARY = """id statement status parent_ids evidence_regime is_parametric is_goal exclusion_closed
    alpha beta evidence_count infra_retry_count"""
DETAIL = f"""{SUMMARY} title param_config target_metric exclusion_group estimated_cost
    confirmed_depth active_claim_id claimed_at created_at updated_at first_dispatched_at
    first_evidence_at verified_at invalidated_at pruned_at"""
TARGET = """status node_id statement claim_id rationale reason credible_interval min_depth
    same_question_withheld"""
CHECKPOINT = "checkpoint_id author recorded_at is_head scope notes open_loops parent_ids"

# For each call, the keys at each path. A list stands for its first item.
REPLIES = [
    (
        "create_hypotheses",
        {"hypotheses": [{"statement": "s"}]},
        {"": "node created reason", "node": SUMMARY},
    ),
    ("add_edges", {"edges": [{"src": "x", "dst": "y"}]}, {"": "src dst type created"}),
    ("get_next_targets", {}, {"": TARGET}),
    ("get_next_targets", {"goal_id": "G"}, {"": f"{TARGET} parent_ids"}),
    (
        "record_evidence",
        {"node_id": "x", "success": 1},
        {"": "node evidence_id next_targets redundant", "node": DETAIL},
    ),
    (
        "record_evidence",
        {"results": [{"node_id": "x", "success": 1}, {"node_id": "gone"}]},
        {
            "": "recorded failed next_targets",
            "recorded": "node next_targets redundant",
            "recorded.node": SUMMARY,
            "failed": "node_id error",
        },
    ),
    ("release_claims", {}, {"": "released_node_ids"}),
    ("get_active_claims", {}, {"": "node_id claim_id claimed_at expires_in_s owner"}),
    (
        "update_status",
        {"node_ids": ["x"], "new_status": "VERIFIED"},
        {"": "node old_status transition", "node": DETAIL},
    ),
    ("invalidate_upstream", {"leaf_id": "x"}, {"": "affected_ids"}),
    ("verify_upstream", {"child_id": "x"}, {"": "affected_ids"}),
    (
        "get_goal_status",
        {},
        {
            "": """goals all_met goals_met_count goals_total_count frontier_size total_nodes
                status_breakdown stale_beliefs unwired_confirmations ceiling_settled""",
            "goals": """node_id statement status target_metric met posterior_mean parents_total
                parents_verified pending_parent_ids blocked_reason""",
        },
    ),
    (
        "get_conflicts",
        {},
        {
            "conflicts": """id source_node_id member_ids conflict_depth cleared_ids members
                remaining_suspects resolved_culprit_id resolve_by probe_index recorded_at
                resolved_at reopened_at""",
            "conflicts.members": """node_id statement confirmed_depth exonerated
                cleared_by_substitution skipped_no_substitute""",
        },
    ),
    (
        "suggest_discriminating_experiment",
        {},
        {
            "": """status action node_id statement replace_with replacement_statement parent_ids
                min_depth rationale remaining_suspects"""
        },
    ),
    (
        "what_would_change_my_mind",
        {},
        {
            "": "beliefs note",
            "beliefs": """node_id statement current_belief weakest_link fragility experiment
                estimated_cost what_it_would_flip""",
        },
    ),
    (
        "get_dag_context",
        {"max_children": 0},
        {
            "": "nodes elisions max_depth max_children",
            "nodes": """id statement status posterior_mean credible_interval parent_ids is_goal
                target_metric""",
            "elisions": "kind parent_id hidden_count drill_id",
        },
    ),
    ("render_dag_map", {}, {"": "mermaid"}),
    ("list_nodes", {}, {"": "table"}),
    ("list_nodes", {"format": "json"}, {"": "nodes total", "nodes": "id status statement"}),
    (
        "get_evidence_history",
        {"node_id": "pair"},
        {
            "": """id kind success metrics delta_success monotonicity context_hash git_branch depth
                source_ref attestation_id verified_by attestation_context_mismatch artifacts notes
                recorded_at"""
        },
    ),
    (
        "generate_learning_path",
        {},
        {
            "": """markdown steps probes_spent conclusions conclusions_without_a_probe since
                open_questions open_conflicts goals_met goals_total settled_in_window
                withdrawn_in_window probes_in_window""",
            "steps": "node_id statement status at origin how cost_a_probe",
        },
    ),
    (
        "get_workspace_info",
        {},
        {
            "": """workspace_id resolved_from resolved_detail project_path data_home store_root
                database database_exists platform diagnostic_log warnings dashboard_url"""
        },
    ),
    ("retract_evidence", {"evidence_ids": [1]}, {"": "changes"}),
    ("revise_graph", {"archive": ["x"]}, {"": "changes"}),
    ("explain", {"node_id": "a"}, {"": "status text proof evidence_ids"}),
    ("resume", {}, {"": "markdown"}),
    ("what_if", {"retract": [1]}, {"changes": "node_id from to why"}),
    (
        "observe",
        {"statement": "s", "supports": ["a"]},
        {"": "evidence_id odds", "odds": "question hypotheses"},
    ),
    (
        "weigh",
        {"question": "q"},
        {
            "": """question hypotheses unlisted best next_checks unexplained alike hinges_on exact
                exclusive""",
            "hypotheses": "node_id probability status for against",
            "best": "node_ids probability",
        },
    ),
    ("query_beliefs", {"query": "node(X)"}, {"": "columns rows total"}),
]
PROTOCOL = {"data": "d", "baseline": "b", "metric": "m", "passes_at": 1, "fails_at": 0}
# Each call builds on those before it.
OPTIONAL_TOOLS = [
    ("checkpoint", {"notes": "n"}, "checkpoint_id scope head_ids"),
    ("get_checkpoints", {}, CHECKPOINT),
    ("send_message", {"recipient": "ada", "text": "t", "node_id": "a"}, "message_id"),
    ("read_inbox", {}, "message_id sender text node_id sent_at"),
    ("acknowledge_messages", {"message_ids": [1]}, "unread"),
    ("register_protocol", {"node_id": "a", **PROTOCOL}, "protocol_id version criteria"),
    ("get_protocols", {"node_id": "a"}, f"protocol_id version {' '.join(PROTOCOL)}"),
    ("review_evidence", {"evidence_id": 1, "judgement": "approved"}, "evidence_id judgement"),
    (
        "attach_source",
        {"evidence_id": 1, "location": "l", "sha256": "0" * 64},
        "evidence_id location sha256",
    ),
    ("steer", {"node_id": "a", "mode": "pinned"}, "node_id mode"),
    ("create_hypotheses", {"hypotheses": {"node_id": "G", "statement": "G", "is_goal": True}}, ""),
    (
        "delegate",
        {"goal_id": "S", "statement": "S", "parent_goal_id": "G", "agent": "bob", "budget": 1},
        "goal_id parent_goal_id level agent state budget spent leased handed_out parent",
    ),
]


def first(value):
    return value[0] if isinstance(value, list) else value


def expect_keys(reply, keys):
    for path, names in keys.items():
        part = first(reply)
        for key in filter(None, path.split(".")):
            part = first(part[key])
        assert set(names.split()) - part.keys() == set(), path


def goals(lab):
    return lab.call("get_goal_status")["goals"]


@pytest.mark.parametrize(("tool", "arguments", "keys"), REPLIES, ids=[row[0] for row in REPLIES])
def test_a_reply_keeps_its_keys(lab, tool, arguments, keys):
    lab.create("x", "y", "done", **answers("q", "a", "b"), **answers("r", "c", "d"))
    lab.create(pair=on("a", "c"), G=goal("a", "c"))
    lab.record(done=1, a=1, c=1, pair=at(2, 0))
    lab.next()
    expect_keys(lab.call(tool, **arguments), keys)


def test_a_renewal_keeps_its_keys(lab):
    lab.create("a")
    reply = lab.call("renew_claim", claim_id=lab.next()["claim_id"])
    assert reply.keys() >= {"node_id", "claim_id", "claimed_at", "expires_in_s"}


def test_the_optional_tools_keep_their_keys(open_lab):
    open_lab("bob").create("a")
    open_lab("bob").record(a=1)
    lab = open_lab("ada", preset="team,lab")
    for tool, arguments, keys in OPTIONAL_TOOLS:
        assert set(keys.split()) - first(lab.call(tool, **arguments)).keys() == set(), tool


def test_no_tool_is_left_out():
    assert {row[0] for row in REPLIES + OPTIONAL_TOOLS} | {"renew_claim"} == all_tools().keys()


def test_a_search_keeps_its_keys(lab):
    metric = {"name": "ms", "direction": "min"}
    lab.create(**answers("q", "a", "b", param_config={"x": 1}), **answers("r", "c", "d"))
    lab.create(G=goal(questions=["q", "r"], metric=metric, budget=1))
    target = lab.next()
    assert target.keys() >= {"parent_ids", "assignment", "config"}
    lab.record(**{target["node_id"]: {"value": 1}})
    assert lab.next()["best"].keys() >= {"node_id", "assignment", "value", "confidence"}
    assert lab.call("get_goal_status")["goals"][0].keys() >= {"best", "experiments", "budget"}


def test_a_diagnosis_keeps_its_keys(lab):
    lab.create(**answers("q", "a", "b"), **answers("r", "c", "d"))
    lab.combine("a", "c", success=0)
    assert "diagnoses" in lab.call("get_conflicts")
    for members in ("bd", "ad", "bc"):
        lab.combine(*members, success=1)
    found = lab.call("get_conflicts", open_only=False)
    assert "minimal_ids" in found["conflicts"][0]
    assert found["causes"][0].keys() >= {"member_ids", "explains", "support"}


def test_a_goal_that_explains_keeps_its_keys(lab):
    lab.create(**answers("q", "a", "b"), c={"predicts": {"a": 0.9, "b": 0.1}}, G=goal(explains="q"))
    expect_keys(lab.call("weigh"), {"best": "tied", "next_checks": "node_id statement bits"})
    explanation = "node_ids probability tied"
    expect_keys(goals(lab), {"": "explains confidence", "explanation": explanation})
    expect_keys(lab.next(), {"": "outcomes"})
    recorded = lab.call("record_evidence", node_id="c", outcome="yes")
    expect_keys(recorded, {"odds": "question", "odds.hypotheses": "node_id probability"})
    expect_keys(lab.call("weigh"), {"hypotheses.for": "evidence_id statement"})


def test_a_goal_that_diagnoses_keeps_its_keys(lab):
    lab.create(**answers("q", "a", "b"), **answers("r", "c", "d"))
    lab.create(G=goal(diagnose={"good": ["a", "c"], "bad": ["b", "d"], "flaky": True}))
    lab.combine("b", "d", runs=10, failures=5)
    keys = {
        "": "runs runs_to_expect note",
        "causes": "member_ids probability support",
        "failure_rate.with": "runs failures rate interval",
        "failure_rate.without": "runs failures",
    }
    expect_keys(goals(lab), keys)


def test_a_goal_with_a_baseline_keeps_its_keys(lab):
    lab.create("base", G=goal(metric={"name": "ms", "direction": "min", "baseline": "base"}))
    lab.record(base={"value": 10})
    best = "node_id value gain gain_percent"
    recorded = lab.call("record_evidence", goal_id="G", statement="s", value=5)
    expect_keys(recorded, {"": "node_id verdict why evidence_id", "best": best})
    kept = "node_id statement verdict value gain"
    keys = {"": "changes_tried", "baseline": "node_id value", "best": best, "kept": kept}
    expect_keys(goals(lab), keys)


def test_a_search_with_ranges_and_objectives_keeps_its_keys(lab):
    objectives = [{"name": name, "direction": "min"} for name in ("ms", "mb")]
    ranges = {"x": {"min": 0, "max": 1}}
    lab.create(G=goal(ranges=ranges, objectives=objectives, constraints=["mb <= 9"]))
    lab.record(**{lab.next()["node_id"]: {"metrics": {"ms": 1, "mb": 2}}})
    keys = {"": "constraints objectives ranges", "front": "node_id metrics", "effects": "metric"}
    expect_keys(goals(lab), keys)
    rows = lab.call("list_nodes", view="results", format="json")
    expect_keys(rows, {"nodes": "node_id status verdict best results x ms mb"})


def test_a_listed_node_leaves_out_nulls(lab):
    [entry] = lab.create("a")
    assert entry["node"].keys() == set(SUMMARY.split())
