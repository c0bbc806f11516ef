"""why_not, what_if and query_beliefs."""

import random

import pytest
from lab import Lab, answers, goal, on


@pytest.fixture
def lab(lab):
    lab.create(**answers("q", "alpha", "beta", "gamma"), built=on("beta", tags=["gpu"]))
    lab.record(alpha=0)
    return lab


def why_not(lab, node_id, wanted):
    return lab.call("explain", node_id=node_id, why_not=wanted)["text"]


@pytest.mark.slow
def test_why_not_names_what_is_missing(lab):
    assert "beta is not refuted" in why_not(lab, "gamma", "verified")
    assert "built waits for beta" in why_not(lab, "built", "offered")
    assert "offered" in lab.refusal("explain", node_id="beta", why_not="done")


def test_why_not_of_something_that_holds_says_why_it_does(lab):
    assert why_not(lab, "alpha", "INVALIDATED").startswith("alpha is INVALIDATED")
    assert why_not(lab, "beta", "offered").startswith("beta is offered")


def test_a_query_reads_inputs_that_no_rule_does(lab):
    reply = lab.call("query_beliefs", query='tag(X, "gpu"), depends(X, P), not dead(P)')
    assert reply == {"columns": ["X", "P"], "rows": [["built", "beta"]], "total": 1}


def test_a_query_is_paged(lab):
    reply = lab.full("query_beliefs", query="node(X)", limit=2, offset=1)
    assert (reply["result"]["rows"], reply["more"][:6]) == ([["beta"], ["built"]], "1 more")


@pytest.mark.slow
def test_a_query_that_runs_away_is_stopped(open_lab, tmp_path):
    (tmp_path / "hypotree.yaml").write_text("rule_seconds: 2")
    lab = open_lab()
    lab.create("a")
    endless = "X = 1..100000, Y = 1..100000, X * Y = -1"
    assert "more than 2 s" in lab.refusal("query_beliefs", query=endless)
    assert lab.call("query_beliefs", query="node(X)")["total"] == 1


def test_what_if_works_on_a_read_only_store(open_lab):
    open_lab().create("a", b=on("a"))
    changes = open_lab(read_only=True).call("what_if", results={"node_id": "a", "success": 0})
    assert [change["to"] for change in changes["changes"]] == ["INVALIDATED", "PRUNED"]


def random_graph(rng):
    nodes = {**answers("p", "p0", "p1", "p2"), **answers("r", "r0", "r1")}
    for index in range(5):
        kind = rng.choice(["DEPENDENCY", "DEPENDENCY", "ALTERNATIVE", "REFINEMENT"])
        parents = rng.sample(list(nodes), rng.randint(1, 2))
        nodes[f"n{index}"] = on(*parents, edge_type=kind, tags=rng.choice([[], ["gpu"]]))
    return nodes


@pytest.mark.parametrize("rules", ["", 'prune(N, no_gpu) :- tag(N, "gpu"), dead("p0").'])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_what_if_equals_doing_it(seed, rules, tmp_path, store_file):
    (tmp_path / ".hypotree" / "rules").mkdir(parents=True)
    (tmp_path / ".hypotree" / "rules" / "local.lp").write_text(rules)
    rng = random.Random(seed)
    nodes = random_graph(rng)
    with Lab(store_file, project=tmp_path) as lab:
        lab.create(**nodes, G=goal("n4"))
        live = []
        for _ in range(12):
            if live and rng.random() < 0.3:
                ids = [live.pop(rng.randrange(len(live)))]
                supposed, tool, real = {"retract": ids}, "retract_evidence", {"evidence_ids": ids}
            else:
                result = {"node_id": rng.choice(list(nodes)), "success": rng.choice([0, 0.5, 1])}
                supposed, tool, real = {"results": [result]}, "record_evidence", result
            before = lab.log_length()
            imagined = lab.full("what_if", **supposed)["changes"]
            assert lab.log_length() == before
            done = lab.full(tool, **real)
            assert sorted(imagined, key=str) == sorted(done["changes"], key=str)
            live += filter(None, [done["result"].get("evidence_id")])
