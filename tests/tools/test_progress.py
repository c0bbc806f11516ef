import pytest
from lab import answers, at, goal, on


def now(lab):
    """The time of the last write."""
    with lab.store() as store:
        return store.log.end()[1]


def steps(lab, **arguments):
    path = lab.call("generate_learning_path", **arguments)
    return [(step["node_id"], step["status"], step["origin"]) for step in path["steps"]]


def test_each_goal_says_what_it_waits_for(lab):
    lab.create("yes", "no", "weak", "open", "stray")
    lab.create(met=goal("yes"), waiting=goal("yes", "open"), lost=goal("no"), low=goal("weak"))
    lab.create(bare=goal())
    lab.record(yes=1, no=0, weak=0.5, stray=1)
    status = lab.call("get_goal_status")
    assert {
        g["node_id"]: (g["blocked_reason"], g["pending_parent_ids"]) for g in status["goals"]
    } == {
        "met": (None, []),
        "waiting": ("pending_dependencies", ["open"]),
        "lost": ("unreachable", ["no"]),
        "low": ("unreachable", ["weak"]),
        "bare": ("no_parents", []),
    }
    assert (status["all_met"], status["goals_met_count"], status["frontier_size"]) == (False, 1, 1)
    assert status["unwired_confirmations"] == ["stray"]
    scoped = lab.call("get_goal_status", goal_id="met")
    assert (scoped["all_met"], scoped["total_nodes"]) == (True, 2)


def test_a_workspace_without_goals_is_not_done(lab):
    assert lab.call("get_goal_status")["all_met"] is False


@pytest.mark.parametrize(
    "tool",
    ["get_goal_status", "get_next_targets", "what_would_change_my_mind", "generate_learning_path"],
)
def test_goal_id_must_name_a_goal(lab, tool):
    lab.create("a")
    assert "'a' is not a goal" in lab.refusal(tool, goal_id="a")


@pytest.mark.parametrize(
    "tool", ["get_dag_context", "render_dag_map", "get_evidence_history", "explain"]
)
def test_a_misspelt_node_is_refused_with_the_nearest(lab, tool):
    lab.create("cache")
    assert "Did you mean 'cache'?" in lab.refusal(tool, node_id="cahce")


def test_a_conflict_is_open_until_a_member_is_convicted(lab):
    lab.create(**answers("q", "a", "b"), **answers("r", "x", "y"))
    lab.combine("a", "x", success=0, depth=2)
    [conflict] = lab.call("get_conflicts")["conflicts"]
    assert (conflict["remaining_suspects"], conflict["conflict_depth"]) == (["a", "x"], 2)
    lab.combine("b", "x", success=1, depth=2)
    assert lab.call("get_conflicts")["conflicts"] == []
    [conflict] = lab.call("get_conflicts", open_only=False)["conflicts"]
    assert (conflict["cleared_ids"], conflict["resolved_culprit_id"]) == (["x"], "a")


def test_the_thinnest_beliefs_come_first(lab):
    lab.create("once", "solid", "shallow", user=on("shallow"), **answers("q", "wrong", "deduced"))
    lab.record(once=1, solid=1, shallow=1, user=at(2, 1), wrong=0)
    lab.record(solid=1, user=at(2, 1))
    found = lab.call("what_would_change_my_mind")["beliefs"]
    assert [belief["node_id"] for belief in found] == ["deduced", "shallow", "once"]
    assert "2 more" in lab.full("what_would_change_my_mind", limit=1)["more"]


def test_the_learning_path_tells_observed_from_inferred_and_reversed(lab):
    lab.create(G=goal("b"), **answers("q", "a", "b"))
    failure = lab.record(a=0)
    path = lab.call("generate_learning_path")
    totals = path["probes_spent"], path["conclusions"], path["conclusions_without_a_probe"]
    assert totals == (1, 2, 1)
    lab.retract(failure)
    assert steps(lab) == [
        ("a", "INVALIDATED", "observed"),
        ("b", "VERIFIED", "inferred"),
        ("a", "UNTESTED", "reversed"),
        ("b", "UNTESTED", "reversed"),
    ]


def test_the_learning_path_can_be_narrowed(lab):
    lab.create("a", "b", "c", G=goal("b"))
    times = {}
    for node_id in "abc":
        lab.record(**{node_id: 1})
        times[node_id] = now(lab)
    for arguments, expected in [
        ({"since": times["b"]}, "bc"),
        ({"as_of": times["b"]}, "ab"),
        ({"goal_id": "G"}, "b"),
        ({"limit": 1}, "c"),
    ]:
        assert "".join(step[0] for step in steps(lab, **arguments)) == expected


def test_a_proof_reaches_the_results_and_the_rules(lab):
    lab.create("unrelated", **answers("codec", "zip", "xz", "zstd"))
    lab.record(unrelated=1, zip={"success": 0, "source_ref": "job-8"}, xz=0)
    reply = lab.call("explain", node_id="zstd")
    assert (reply["status"], sorted(reply["evidence_ids"])) == ("VERIFIED", [2, 3])
    assert "job-8" in reply["text"]
    assert "confirmed.lp:" in reply["text"]


def test_the_past_is_explained_with_what_was_known_then(lab):
    lab.create("a", child=on("a"))
    failure = lab.record(a=0)
    then = now(lab)
    lab.retract(failure)
    lab.call("revise_graph", archive=["child"])
    before = lab.log_length()
    reply = lab.call("explain", node_id="child", as_of=then)
    assert (reply["status"], reply["evidence_ids"]) == ("PRUNED", [failure])
    assert lab.call("explain", node_id="a", as_of="2999-01-01")["status"] == "UNTESTED"
    assert lab.call("generate_learning_path", as_of=then)["probes_spent"] == 1
    assert lab.log_length() == before


def test_as_of_is_about_when_a_result_was_recorded(lab):
    lab.create("a")
    then = now(lab)
    lab.record(a={"success": 1, "observed_at": "2001-01-01"})
    assert lab.call("explain", node_id="a", as_of=then)["status"] == "UNTESTED"


def test_a_time_before_a_node_existed_says_so(lab):
    lab.create("a")
    assert "did not exist" in lab.refusal("explain", node_id="a", as_of="2001-01-01")


def test_the_past_has_its_own_open_conflicts(lab):
    lab.create("a", "b")
    before = now(lab)
    lab.combine("a", "b", success=0)
    during = now(lab)
    lab.retract(1)
    paths = [lab.call("generate_learning_path", as_of=time) for time in (before, during, None)]
    assert [path["open_conflicts"] for path in paths] == [0, 1, 0]


def test_met_goals_do_not_hide_that_other_work_is_open(lab):
    lab.create("a", "spare", done=goal("a", "spare", edge_type="ALTERNATIVE"))
    lab.record(a=1)
    assert lab.next()["rationale"] == "Every goal is met."
    lab.create("new")
    assert "No goal needs 'new'" in lab.next()["rationale"]


def test_an_answer_named_without_its_question_is_pointed_to(lab):
    lab.create("cause=disk")
    assert "Did you mean 'cause=disk'?" in lab.refusal("record_evidence", node_id="disk", success=0)
