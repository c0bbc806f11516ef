"""What a remote caller can neither read nor do."""

import pytest
from server.shared.servers import EVERY_TOOL


def test_a_message_reaches_its_recipient_and_no_one_else(team, ada, bob, admin):
    node = ada.create()
    sent = ada.call("send_message", recipient=bob.name, text="the zebrafish escaped", node_id=node)
    needed = {"node_id": node, "query": "node(X)", "include_acknowledged": True}
    ada.call("create_hypotheses", hypotheses={"statement": "s", "exclusion_group": "q"})
    needed["question"] = "q"
    needed["results"] = [{"node_id": node, "success": 1}]
    readers = {
        name: {key: value for key, value in needed.items() if key in tool.model_fields}
        for name, tool in EVERY_TOOL.items()
        if not tool.writes
    }
    seen = {name: admin.attempt(name, **arguments) for name, arguments in readers.items()}
    assert not [name for name, reply in seen.items() if reply["isError"]]
    for resource in admin.rpc("resources/list").json()["result"]["resources"]:
        seen[resource["uri"]] = admin.rpc("resources/read", uri=resource["uri"]).json()["result"]
    for path in ("/api/graph", "/api/answers", "/api/revision", f"/api/node?node_id={node}"):
        seen[path] = admin.request("GET", path).raise_for_status().text
    seen |= {command: team.run(command) for command in ("export", "log", "brief")}
    assert not [name for name, reply in seen.items() if "zebrafish" in str(reply)]
    for key in ("search", "query_filter"):
        assert admin.call("list_nodes", format="json", **{key: "zebrafish"})["total"] == 0
    assert "no message" in admin.refusal("acknowledge_messages", message_ids=[sent["message_id"]])
    assert [(m["sender"], m["text"]) for m in bob.call("read_inbox")] == [
        (ada.name, "the zebrafish escaped")
    ]


@pytest.mark.parametrize(
    "query",
    [
        '#include "{file}"',
        'node(X). #include "{file}"',
        'node(X) %* *% . #include "{file}".',
        '#script (python)\nopen("{file}", "w")\n#end',
        'node(X). #script (lua) io.open("{file}", "w") #end.',
        'X = @open("{file}", "w")',
        "node(X). refute(X, failed) :- node(X)",
        "refute(X, failed) :- node(X)",
    ],
)
def test_a_query_cannot_include_a_file_run_a_script_or_add_a_rule(admin, tmp_path, query):
    file = tmp_path / "private.lp"
    file.write_text('node("zebrafish").')
    rules = admin.rpc("resources/read", uri="hypotree://rules").json()["result"]
    assert "zebrafish" not in admin.refusal("query_beliefs", query=query.format(file=file))
    assert file.read_text() == 'node("zebrafish").'
    assert admin.rpc("resources/read", uri="hypotree://rules").json()["result"] == rules
