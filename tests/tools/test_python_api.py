import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from lab import Lab

import hypotree
from hypotree import HypoTreeToolset, Refusal, Status, requests
from hypotree.tools.dispatch import PRESETS

CREATE = {"hypotheses": [{"node_id": "a", "statement": "a claim"}]}


def test_a_toolset_keeps_its_store_between_uses(store_file):
    with HypoTreeToolset(str(store_file)) as toolset:
        assert json.loads(toolset.call("create_hypotheses", json.dumps(CREATE)))[0]["created"]
    with Lab(store_file) as lab:
        assert lab.statuses() == {"a": "UNTESTED"}


def test_with_no_path_the_store_is_the_projects_and_only_a_write_makes_it(tmp_path, data_home):
    (tmp_path / "hypotree.yaml").write_text("workspace_id: kiln\n")
    database = data_home / "mcp_hypotree" / "kiln" / "beliefs.db"
    with Lab(None, project=tmp_path) as lab:
        info = lab.call("get_workspace_info")
        assert (info["resolved_from"], info["database"]) == ("config", str(database))
        assert (lab.statuses(), info["database_exists"], data_home.exists()) == ({}, False, False)
        lab.create("a")
        assert lab.call("get_workspace_info")["database_exists"]
    assert database.exists()


def test_call_gives_compact_json_and_a_refusal_as_an_error(lab):
    assert lab.toolset.call("release_claims") == '{"released_node_ids":[]}'
    refusal = json.loads(lab.toolset.call("get_evidence_history", {}))
    assert refusal == {"error": "node_id: Field required."}


def test_call_full_carries_what_a_list_reply_has_no_room_for(lab):
    lab.create("a")
    reply = lab.override("a", "VERIFIED")
    assert reply.keys() == {"result", "changes", "warnings", "more"}
    assert [change["to"] for change in reply["changes"]] == ["VERIFIED"]


def test_typed_requests_return_data_and_raise_refusals(lab):
    run = lab.toolset.run
    run(requests.CreateHypotheses(hypotheses=[requests.Hypothesis(node_id="a", statement="s")]))
    reply = run(requests.RecordEvidence(results=[requests.Result(node_id="a", success=1)]))
    assert reply.changes[0]["to"] is Status.VERIFIED
    with pytest.raises(Refusal, match="no node 'b'"):
        run(requests.Explain(node_id="b"))


def test_every_tool_has_a_public_request_class():
    classes = [getattr(requests, name) for name in requests.__all__]
    assert all(issubclass(tool, tuple(classes)) for preset in PRESETS.values() for tool in preset)
    assert all(getattr(hypotree, name) for name in hypotree.__all__)


def test_function_schemas_are_the_callers_to_change(lab):
    tools = lab.toolset.tools()
    assert [tool["function"]["name"] for tool in tools] == list(lab.toolset.tool_names)
    tools[0]["function"]["parameters"]["properties"].clear()
    assert "hypotheses" in lab.toolset.tools()[0]["function"]["parameters"]["properties"]


def test_the_essential_preset_switches_off_the_rest():
    with Lab(preset="essential") as lab:
        assert set(lab.toolset.tool_names) == {
            *("create_hypotheses", "add_edges", "get_next_targets", "record_evidence"),
            *("get_goal_status", "generate_learning_path"),
        }
        assert "switched off" in lab.refusal("list_nodes")
    with pytest.raises(Refusal, match="Did you mean 'essential'"):
        HypoTreeToolset(":memory:", preset="esential")


def test_a_seed_repeats_the_order_of_targets():
    def order(seed):
        with Lab(seed=seed) as lab:
            lab.create(*"abcdefghij")
            return [target["node_id"] for target in lab.call("get_next_targets", count=10)]

    assert order(1) == order(1) != order(2)


def test_threads_can_share_a_toolset(lab):
    lab.create(a={"evidence_regime": "stochastic"})
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda _: lab.record(a=1), range(20))) == list(range(1, 21))
