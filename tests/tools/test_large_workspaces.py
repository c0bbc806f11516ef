import json
import re

import pytest
from lab import Lab, goal, on

pytestmark = pytest.mark.slow

MOST_BYTES = 40_000
LONG_NOTE = "x" * 100_000
# Each of these characters grows when it is encoded or escaped.
WORDY = "触*|" * 150


@pytest.fixture(scope="module")
def large():
    """2,000 nodes that are large in every direction: wide, in conflict, and wordy."""
    with Lab() as lab:
        leaves = {f"leaf{i}": on("hub", statement=WORDY) for i in range(1100)}
        premises = {
            f"p{i}": {"statement": WORDY, "exclusion_group": f"{i}{WORDY[:99]}"} for i in range(300)
        }
        pairs = {f"pair{i}": on(f"p{i}", f"p{i + 1}") for i in range(299)}
        goals = {f"goal{i}": goal("hub", statement=WORDY) for i in range(150)}
        extras = {f"extra{i}": {"statement": WORDY} for i in range(149)}
        lab.create(**premises, hub={}, **leaves, **pairs, **goals, **extras, wide=goal(*premises))
        results = [{"node_id": i, "success": 0} for i in ("hub", *pairs)]
        results += [{"node_id": i, "success": 1} for i in (*premises, *extras)]
        results += [{"node_id": "hub", "success": 0, "notes": LONG_NOTE}] * 30
        lab.call("record_evidence", results=results)
        yield lab


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("list_nodes", {"limit": 10**6}),
        ("list_nodes", {"limit": 10**6, "format": "json"}),
        ("get_dag_context", {"max_depth": 100, "max_children": 10**6}),
        ("get_dag_context", {"node_id": "hub", "max_children": 10**6}),
        ("render_dag_map", {"max_depth": 100, "max_children": 10**6}),
        ("render_dag_map", {"node_id": "hub", "max_children": 10**6}),
        ("get_goal_status", {}),
        ("get_conflicts", {"open_only": False}),
        ("what_would_change_my_mind", {"limit": 10**6}),
        ("generate_learning_path", {}),
        ("get_evidence_history", {"node_id": "hub"}),
    ],
)
def test_a_read_is_bounded_and_says_how_to_get_the_rest(large, tool, arguments):
    assert len(large.toolset.call(tool, arguments).encode()) <= MOST_BYTES
    assert large.full(tool, **arguments)["more"]


def test_text_that_doubles_in_markdown_keeps_the_learning_path_bounded(lab):
    lab.create("root", **{f"c{i}": on("root", statement="*" * 200) for i in range(200)})
    lab.record(root=0)
    assert len(lab.toolset.call("generate_learning_path").encode()) <= MOST_BYTES


def pages(lab, tool, **arguments):
    """Follows each reply's own advice."""
    while True:
        reply = lab.full(tool, **arguments)
        yield reply["result"]
        if not reply["more"]:
            return
        arguments["offset"] = int(re.search(r"offset=(\d+)", reply["more"])[1])


def test_paging_reaches_every_item_once(large):
    listed = pages(large, "list_nodes", format="json", limit=1000)
    ids = [node["id"] for page in listed for node in page["nodes"]]
    assert len(ids) == len(set(ids)) == 2000
    listed = pages(large, "get_conflicts", open_only=False)
    found = [conflict["source_node_id"] for page in listed for conflict in page["conflicts"]]
    assert found == [f"pair{i}" for i in range(299)]
    results = [e["id"] for p in pages(large, "get_evidence_history", node_id="hub") for e in p]
    assert len(results) == len(set(results)) == 31


def test_paging_gets_past_steps_that_share_one_moment(lab):
    lab.create("root", **{f"c{i}": on("root") for i in range(9)})
    lab.record(root=0)
    paths = list(pages(lab, "generate_learning_path", limit=4))
    assert [step["node_id"] for path in paths[::-1] for step in path["steps"]] == list(lab.nodes())


def test_a_long_note_is_whole_when_asked_for_alone(large):
    assert large.call("get_evidence_history", node_id="hub")[0]["clipped"]
    assert large.call("get_evidence_history", node_id="hub", limit=1)[0]["notes"] == LONG_NOTE


def test_a_long_chain_falls_at_once_and_is_reported_in_brief(lab):
    lab.create("n0", **{f"n{i}": on(f"n{i - 1}") for i in range(1, 5000)})
    text = lab.toolset.call("record_evidence", {"node_id": "n0", "success": 0})
    reply = json.loads(text)
    assert len(reply["changes"]) + reply["more_changes"] == 5000
    assert len(text) < 6000


def test_a_proof_through_thirty_diamonds_is_bounded_and_reaches_the_result(lab):
    nodes = {}
    for i in range(30):
        nodes |= {f"l{i}": on(f"n{i}"), f"r{i}": on(f"n{i}"), f"n{i + 1}": on(f"l{i}", f"r{i}")}
    lab.create("n0", **nodes, G=goal("n30"))
    lab.call("record_evidence", results=[{"node_id": i, "success": 1} for i in ("n0", *nodes)])
    text = lab.toolset.call("explain", {"node_id": "G", "max_depth": 1000})
    assert len(text.encode()) <= MOST_BYTES
    assert len(json.loads(text)["evidence_ids"]) == 91
