from itertools import permutations

import pytest
from lab import answers, goal, on


def node(node_id, **fields):
    return {"node_id": node_id, "statement": node_id, **fields}


def parents(lab):
    nodes = lab.call("get_dag_context", max_depth=10)["nodes"]
    return {entry["id"]: set(entry["parent_ids"]) for entry in nodes}


def revise(lab, node_id, **fields):
    return lab.call("revise_graph", amend=[{"node_id": node_id, **fields}])


def test_a_child_may_come_before_its_parent(lab):
    reply = lab.create(child=on("parent"), parent={})
    assert [(e["node"]["id"], e["created"]) for e in reply] == [("child", True), ("parent", True)]
    assert lab.frontier() == {"parent"}


def test_a_made_up_id_avoids_those_in_use(lab):
    lab.create("h2")
    hypotheses = [{"statement": "one"}, {"statement": "two"}, node("h3")]
    reply = lab.call("create_hypotheses", hypotheses=hypotheses)
    assert [entry["node"]["id"] for entry in reply] == ["h4", "h5", "h3"]


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        (node("cache"), "'cache' already exists"),
        (node("fine"), "'fine' already exists"),
        (node("x", parent_ids=["Cache"]), "Did you mean 'cache'?"),
        (node("x", parent_ids=["x"]), "Cycle: 'x' -> 'x'"),
        (node("x", parent_ids=["G"]), "cannot depend on the goal 'G'"),
        (node("x", is_goal=True, exclusion_group="q"), "cannot be an answer"),
        (node("cache", if_exists="overwrite", is_goal=True), "cannot depend on the goal"),
        (node("cache", if_exists="overwrite", parent_ids=["gone"]), "no node 'gone'"),
    ],
)
def test_one_bad_hypothesis_refuses_them_all(lab, bad, named):
    lab.create("cache", G=goal("cache"))
    lab.record(cache=1)
    assert named in lab.refusal("create_hypotheses", hypotheses=[node("fine"), bad])
    assert lab.statuses() == {"cache": "VERIFIED", "G": "VERIFIED"}


def test_skip_leaves_a_node_as_it_is(lab):
    lab.create("a", "b")
    [entry] = lab.create(a=on("b", statement="other", if_exists="skip"))
    assert (entry["created"], entry["node"]["statement"]) == (False, "a")
    assert parents(lab)["a"] == set()


def test_overwrite_starts_afresh_but_keeps_children_and_the_old_results(lab):
    lab.create("old", "new", a=on("old"), child=on("a"))
    lab.record(a=0)
    lab.create(a=on("new", if_exists="overwrite"))
    lab.expect(a="UNTESTED", child="UNTESTED")
    assert (parents(lab)["a"], parents(lab)["child"]) == ({"new"}, {"a"})
    assert lab.call("get_evidence_history", node_id="a")[0]["overwritten"]


def test_a_late_child_of_a_refuted_node_is_born_pruned(lab):
    lab.create("a", "other")
    lab.record(a=0)
    assert lab.create(child=on("a"))[0]["node"]["status"] == "PRUNED"
    lab.link("child", "other")
    assert lab.status("other") == "PRUNED"


@pytest.mark.parametrize(("success", "status"), [(0, "UNTESTED"), (1, "EXHAUSTED")])
def test_a_late_answer_is_treated_as_if_it_had_been_there(lab, success, status):
    lab.create(**answers("q", "a", "b"))
    lab.record(a=success)
    lab.create(**answers("q", "late"))
    lab.expect(b=status, late=status)


def test_a_result_is_read_again_whenever_its_bar_moves(lab):
    lab.create("a")
    lab.record(a=0.7)
    assert lab.status("a") == "EXHAUSTED"
    lab.create(G=goal("a", target_metric=0.7))
    lab.expect(a="VERIFIED", G="VERIFIED")
    revise(lab, "G", target_metric=0.75)
    lab.expect(a="EXHAUSTED", G="UNTESTED")
    revise(lab, "a", target_metric=0.5)
    assert lab.status("a") == "VERIFIED"
    revise(lab, "a", unset=["target_metric"])
    assert lab.status("a") == "EXHAUSTED"


def test_an_archived_goal_takes_its_bar_with_it(lab):
    lab.create("a", G=goal("a", target_metric=0.95))
    lab.record(a=0.9)
    lab.call("revise_graph", archive=["G"])
    assert lab.statuses() == {"a": "VERIFIED"}


@pytest.mark.parametrize("edges", list(permutations(["ab", "ac", "bc"])), ids="-".join)
def test_an_edge_is_kept_even_when_a_longer_path_implies_it(lab, edges):
    lab.create("a", "b", "c")
    for src, dst in edges:
        lab.link(src, dst)
    assert parents(lab) == {"a": set(), "b": {"a"}, "c": {"a", "b"}}


def test_an_existing_edge_logs_nothing(lab):
    lab.create("a", b=on("a"))
    before = lab.log_length()
    assert lab.link("a", "b") == [{"src": "a", "dst": "b", "type": "DEPENDENCY", "created": False}]
    assert lab.log_length() == before


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        ({"src": "b", "dst": "a", "type": "REFINEMENT"}, "Cycle"),
        ({"src": "G", "dst": "b"}, "the goal 'G'"),
        ({"src": "a", "dst": "gone"}, "no node 'gone'"),
        ({"src": "a", "dst": "b", "type": "CAUSES"}, "edges[1].type"),
    ],
)
def test_one_bad_edge_refuses_them_all(lab, bad, named):
    lab.create("a", "b", G=goal())
    assert named in lab.refusal("add_edges", edges=[{"src": "a", "dst": "b"}, bad])
    assert parents(lab)["b"] == set()


def test_a_long_cycle_is_named_in_brief(lab):
    lab.create("n0", **{f"n{i}": on(f"n{i - 1}") for i in range(1, 150)})
    message = lab.refusal("add_edges", edges={"src": "n149", "dst": "n0"})
    assert "'n0' -> 'n1'" in message
    assert len(message) < 400


def test_a_goal_can_be_moved_off_a_dead_end(lab):
    lab.create("dud", "good", G=goal("dud", "good"))
    lab.record(dud=0, good=1)
    reply = lab.call("revise_graph", remove_edges=[{"src": "dud", "dst": "G"}])
    assert reply["changes"] == [{"node_id": "G", "from": "PRUNED", "to": "VERIFIED", "why": "met"}]


def test_amending_keeps_the_evidence_and_the_other_fields(lab):
    lab.create(**answers("q", "a", "b"))
    lab.record(a=1)
    revise(lab, "a", statement="reworded")
    assert lab.nodes()["a"]["statement"] == "reworded"
    lab.expect(a="VERIFIED", b="EXHAUSTED")


def test_an_answer_moved_to_another_question_affects_both(lab):
    lab.create(**answers("q", "a", "b", "c"), **answers("r", "x", "y"))
    lab.record(a=1)
    revise(lab, "a", exclusion_group="r")
    lab.expect(b="UNTESTED", c="UNTESTED", x="EXHAUSTED", y="EXHAUSTED")


def test_a_goal_moves_once_when_one_parent_leaves_and_another_becomes_a_goal(lab):
    lab.create("dud", "way", G=goal("dud"))
    lab.link("way", "G", "ALTERNATIVE")
    lab.record(dud=0)
    lab.override("way", "VERIFIED")
    reply = lab.call("revise_graph", archive=["dud"], amend=[{"node_id": "way", "is_goal": True}])
    assert [(c["node_id"], c["to"]) for c in reply["changes"]] == [("G", "UNTESTED")]


def test_an_archived_node_stops_counting_and_its_id_is_free(lab):
    lab.create(child=on("a"), **answers("q", "a", "b"))
    lab.record(a=0)
    lab.call("revise_graph", archive=["a"])
    assert lab.statuses() == {"child": "UNTESTED", "b": "UNTESTED"}
    assert len(lab.call("get_evidence_history", node_id="a")) == 1
    lab.create("a")
    assert lab.status("a") == "UNTESTED"
    assert lab.call("generate_learning_path")["conclusions"] == 0


def test_a_member_of_a_measured_combination_leaves_only_with_it(lab):
    lab.create("a", "b")
    pair = lab.combine("a", "b", success=0)
    assert repr(pair) in lab.refusal("revise_graph", archive=["a"])
    lab.call("revise_graph", archive=["a", pair])
    assert lab.statuses() == {"b": "UNTESTED"}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({}, "at least one of"),
        ({"remove_edges": [{"src": "b", "dst": "a"}]}, "no such edge"),
        ({"remove_edges": [{"src": "a", "dst": "b", "type": "REFINEMENT"}]}, "no such edge"),
        ({"amend": [{"node_id": "b", "is_goal": True}]}, "'b' has evidence"),
        ({"amend": [{"node_id": "a", "is_goal": True}]}, "cannot depend on the goal"),
        ({"amend": [{"node_id": "a", "unset": ["statement"]}]}, "'statement'"),
        ({"remove_edges": [{"src": "a", "dst": "b"}], "archive": ["gone"]}, "no node 'gone'"),
    ],
)
def test_revising_is_all_or_nothing(lab, arguments, named):
    lab.create("a", b=on("a"))
    lab.record(b=1)
    assert named in lab.refusal("revise_graph", **arguments)
    assert parents(lab)["b"] == {"a"}
