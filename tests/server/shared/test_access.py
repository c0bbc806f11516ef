"""Every tool, prompt, resource and route, tried by every kind of caller."""

import sqlite3
from contextlib import closing, contextmanager, nullcontext
from types import SimpleNamespace

import pytest
from server.shared.servers import EVERY_TOOL, Agent, rpc_body
from starlette.routing import Mount

from hypotree.server.dashboard.app import read_assets

NOT_LET_IN = {
    "none": "This server needs a token, as `Authorization: Bearer TOKEN`.",
    "unknown": "This workspace has no such token. It may have been rotated.",
    "revoked": "The token of '{}' was revoked. Ask for a new one.",
}
READ_ONLY = "The token of {} may only read. Ask for a write token."
CRITERIA = {"data": "d", "baseline": "b", "metric": "m", "passes_at": 0.9, "fails_at": 0.1}

# `s` is the scene. Its agent is the caller, if that may write.
READING_TOOLS = {
    "explain": lambda s: {"node_id": s.node},
    "generate_learning_path": lambda s: {},
    "get_active_claims": lambda s: {},
    "get_checkpoints": lambda s: {},
    "get_conflicts": lambda s: {},
    "get_dag_context": lambda s: {},
    "get_evidence_history": lambda s: {"node_id": s.node},
    "get_goal_status": lambda s: {},
    "get_protocols": lambda s: {"node_id": s.node},
    "get_workspace_info": lambda s: {},
    "list_nodes": lambda s: {},
    "query_beliefs": lambda s: {"query": "node(X)"},
    "read_inbox": lambda s: {},
    "render_dag_map": lambda s: {},
    "resume": lambda s: {},
    "suggest_discriminating_experiment": lambda s: {},
    "weigh": lambda s: {"question": "q"},
    "what_if": lambda s: {"results": [{"node_id": s.node, "success": 0}]},
    "what_would_change_my_mind": lambda s: {},
}
WRITING_TOOLS = {
    "acknowledge_messages": lambda s: {"message_ids": [s.message]},
    "add_edges": lambda s: {"edges": [{"src": s.node, "dst": s.spare}]},
    "attach_source": lambda s: {"evidence_id": s.foreign, "location": "a", "sha256": "0" * 64},
    "checkpoint": lambda s: {"notes": "So far"},
    "create_hypotheses": lambda s: {"hypotheses": [{"statement": "New"}]},
    "delegate": lambda s: {
        "goal_id": f"part of {s.goal}",
        "statement": "A part",
        "parent_goal_id": s.goal,
        "agent": s.other,
        "budget": 1,
    },
    "get_next_targets": lambda s: {},
    "invalidate_upstream": lambda s: {"leaf_id": s.node},
    "observe": lambda s: {"statement": "Seen", "supports": [s.node]},
    "record_evidence": lambda s: {"node_id": s.node, "success": 1},
    "register_protocol": lambda s: {"node_id": s.spare, **CRITERIA},
    "release_claims": lambda s: {"claim_ids": [s.claims[0]]},
    "renew_claim": lambda s: {"claim_id": s.claims[1]},
    "retract_evidence": lambda s: {"evidence_ids": [s.own]},
    "review_evidence": lambda s: {"evidence_id": s.foreign, "judgement": "approved"},
    "revise_graph": lambda s: {"amend": [{"node_id": s.spare, "title": "Spare"}]},
    "send_message": lambda s: {"recipient": s.agent.name, "text": "Hello"},
    "steer": lambda s: {"node_id": s.spare, "mode": "paused"},
    "update_status": lambda s: {"node_ids": [s.spare], "new_status": "BLOCKED", "reason": "r"},
    "verify_upstream": lambda s: {"child_id": s.node},
}
PROMPTS = ["hypotree-init", "hypotree-next", "hypotree-status", "hypotree-update"]
RESOURCES = [f"hypotree://{name}" for name in ("dashboard", "guide", "rules", "state")]
CLIENT = {"name": "test", "version": "1"}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT}
READING_METHODS = [
    ("initialize", HELLO),
    *((method, {}) for method in ("ping", "tools/list", "prompts/list", "resources/list")),
    *(("prompts/get", {"name": name}) for name in PROMPTS),
    *(("resources/read", {"uri": uri}) for uri in RESOURCES),
]
# The least scope that each needs, and what to send.
ROUTES = {
    "GET /": (None, lambda s: {}),
    "GET /{name}": (None, lambda s: {}),
    "GET /ready": (None, lambda s: {}),
    "POST /mcp": ("read", lambda s: {"json": rpc_body("ping")}),
    "GET /api/revision": ("read", lambda s: {}),
    "GET /api/graph": ("read", lambda s: {}),
    "GET /api/answers": ("read", lambda s: {}),
    "GET /api/odds": ("read", lambda s: {}),
    "GET /api/node": ("read", lambda s: {"params": {"node_id": s.node}}),
    "POST /api/what-if": ("read", lambda s: {"json": READING_TOOLS["what_if"](s)}),
    "POST /api/steer": ("write", lambda s: {"json": {"node_id": s.node, "mode": "pinned"}}),
}


def scene_for(team, agent):
    other, node = team.agent("other"), agent.create()
    return SimpleNamespace(
        agent=agent,
        other=other.name,
        goal=agent.create(is_goal=True),
        node=node,
        spare=agent.create(exclusion_group="q"),
        claims=[agent.lease(agent.create()) for _ in range(2)],
        own=agent.record(node),
        foreign=other.record(node),
        message=other.call("send_message", recipient=agent.name, text="Hi")["message_id"],
    )


@pytest.fixture(scope="module")
def shared_scene(team):
    return scene_for(team, team.agent("author"))


@pytest.fixture(scope="module", params=[*NOT_LET_IN, "read", "write", "admin"])
def standing(request):
    return request.param


@pytest.fixture(scope="module")
def caller(team, standing):
    if standing in ("none", "unknown"):
        return Agent(team.url, "", None if standing == "none" else f"hypotree_{'0' * 64}")
    agent = team.agent(standing, "admin" if standing == "revoked" else standing)
    if standing == "revoked":
        team.run("token", "revoke", agent.name)
    return agent


@pytest.fixture(scope="module")
def scene(team, standing, caller, shared_scene):
    return scene_for(team, caller) if standing in ("write", "admin") else shared_scene


@pytest.fixture(scope="module")
def changing_nothing(team):
    """Any commit moves `data_version`, so this covers leases and messages as well as the log."""
    with closing(sqlite3.connect(team.db)) as db:

        @contextmanager
        def check(label):
            before = db.execute("PRAGMA data_version").fetchone()
            yield
            assert db.execute("PRAGMA data_version").fetchone() == before, label

        yield check


def outcome(response):
    body = response.json() if "json" in response.headers["content-type"] else {}
    problem = body.get("error")
    if body.get("result", {}).get("isError"):
        problem = body["result"]["content"][0]["text"]
    assert ("www-authenticate" in response.headers) == (response.status_code == 401)
    return response.status_code, problem["message"] if isinstance(problem, dict) else problem


def expected(standing, caller, needs, forbidden=200):
    if needs and standing in NOT_LET_IN:
        return 401, NOT_LET_IN[standing].format(caller.name)
    if (needs, standing) == ("write", "read"):
        return forbidden, READ_ONLY.format(caller.name)
    return 200, None


def test_reading_tools(standing, caller, scene, changing_nothing):
    for name, arguments in READING_TOOLS.items():
        with changing_nothing(name):
            response = caller.rpc("tools/call", name=name, arguments=arguments(scene))
        assert outcome(response) == expected(standing, caller, "read"), name


def test_writing_tools(standing, caller, scene, changing_nothing):
    wanted = expected(standing, caller, "write")
    for name, arguments in WRITING_TOOLS.items():
        with changing_nothing(name) if wanted[1] else nullcontext():
            response = caller.rpc("tools/call", name=name, arguments=arguments(scene))
        assert outcome(response) == wanted, name


def test_prompts_resources_and_lists(standing, caller, scene, changing_nothing):
    for method, params in READING_METHODS:
        with changing_nothing(method):
            response = caller.rpc(method, **params)
        assert outcome(response) == expected(standing, caller, "read"), (method, params)


def test_routes(standing, caller, scene, changing_nothing):
    for route, (needs, options) in ROUTES.items():
        method, path = route.format(name=min(read_assets())).split()
        wanted = expected(standing, caller, needs, forbidden=403)
        with changing_nothing(route) if wanted[1] or needs != "write" else nullcontext():
            assert outcome(caller.request(method, path, **options(scene))) == wanted, route


def listed(agent, kind, key="name"):
    return sorted(each[key] for each in agent.rpc(f"{kind}/list").json()["result"][kind])


def test_every_tool_prompt_and_resource_has_a_row(team, ada):
    assert listed(ada, "tools") == sorted(EVERY_TOOL) == sorted(READING_TOOLS | WRITING_TOOLS)
    assert listed(team.agent("reader", "read"), "tools") == sorted(READING_TOOLS)
    assert listed(ada, "prompts") == PROMPTS
    assert listed(ada, "resources", "uri") == RESOURCES


def routes_in(routes, prefix=""):
    for route in routes:
        if isinstance(route, Mount):
            assert route.routes, f"{route.path} hides its routes"
            yield from routes_in(route.routes, prefix + route.path)
        else:
            for method in (route.methods or {"POST"}) - {"HEAD"}:
                yield f"{method} {prefix}{route.path}"


def test_every_route_has_a_row(team):
    assert sorted(routes_in(team.app.routes)) == sorted(ROUTES)


@pytest.mark.parametrize("method", ["GET", "DELETE"])
@pytest.mark.parametrize("version", ["2025-03-26", "2025-11-25"])
def test_there_is_no_stream_to_hold_open_and_none_to_end(ada, method, version):
    headers = {"MCP-Protocol-Version": version}
    assert ada.request(method, "/mcp", headers, timeout=10).status_code == 405
    assert Agent(ada.url, "", None).request(method, "/mcp", headers).status_code == 401
