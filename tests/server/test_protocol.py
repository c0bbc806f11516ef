"""The server as the official MCP client sees it, in process."""

import json
import re
from contextlib import asynccontextmanager, closing

import pytest
from jsonschema import Draft202012Validator
from mcp import Client, MCPError, types

from hypotree.engine.workspace import Workspace
from hypotree.server.app import build_server
from hypotree.tools.dispatch import choose_tools

pytestmark = pytest.mark.anyio

PLAN = {
    "hypotheses": [
        {"node_id": "a", "statement": "Đ 触媒 → 90°C"},
        {"node_id": "b", "statement": "b", "parent_ids": ["a"]},
    ]
}
WRITERS = {
    *("create_hypotheses", "add_edges", "get_next_targets", "record_evidence", "revise_graph"),
    *("retract_evidence", "renew_claim", "release_claims", "update_status"),
    *("invalidate_upstream", "verify_upstream", "observe"),
}


@asynccontextmanager
async def connect(*, read_only=False, preset="full", **options):
    with closing(Workspace(read_only=read_only)) as workspace:
        server = build_server(workspace, choose_tools(preset, read_only=read_only))
        async with Client(server, **options) as client:
            yield client


@pytest.fixture
async def client():
    async with connect() as client:
        yield client


@pytest.fixture
async def tools(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


def blocks(result):
    return [json.loads(block.text) for block in result.content]


def schemas_in(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    for each in inner:
        yield from schemas_in(each)


async def read(client, name):
    return (await client.read_resource(f"hypotree://{name}")).contents[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_either_handshake_gives_the_instructions_and_names_the_owner(mode):
    async with connect(mode=mode, client_info=types.Implementation(name="ada", version="1")) as c:
        assert re.findall(r"(?m)^\d", c.instructions) == ["1", "2", "3", "4"]
        await c.call_tool("create_hypotheses", PLAN)
        await c.call_tool("get_next_targets")
        [[lease]] = blocks(await c.call_tool("get_active_claims"))
    assert re.fullmatch(r"ada:\d+", lease["owner"])


async def test_schemas_keep_to_what_every_client_accepts(tools):
    for name, tool in tools.items():
        Draft202012Validator.check_schema(tool.input_schema)
        assert (tool.input_schema["type"], bool(tool.description)) == ("object", True)
        assert not re.search(r'"(\$ref|\$defs|anyOf|oneOf|allOf)"', json.dumps(tool.input_schema))
        for schema in schemas_in(tool.input_schema):
            assert isinstance(schema["type"], str), name
            assert (schema["type"] == "array") == ("items" in schema), name


async def test_a_field_called_title_survives_in_its_schema(tools):
    hypothesis = tools["create_hypotheses"].input_schema["properties"]["hypotheses"]["items"]
    assert (hypothesis["properties"]["title"], hypothesis["required"]) == (
        {"type": "string"},
        ["statement"],
    )


@pytest.mark.parametrize(("preset", "most_bytes"), [("full", 21_000), ("small", 9000)])
async def test_the_listing_is_small(preset, most_bytes):
    async with connect(preset=preset) as client:
        listing = (await client.list_tools()).model_dump_json(by_alias=True, exclude_none=True)
        assert len(client.instructions) < 2048
    assert len(listing.encode()) < most_bytes


async def test_hosts_find_nothing_to_ask_about_or_refuse():
    async with connect(preset="team,lab") as client:
        listed = (await client.list_tools()).tools
        assert (await client.list_resource_templates()).resource_templates == []
        refusal = await client.call_tool("get_next_targets", {"lease_ttl_s": 0})
    for tool in listed:
        hints = tool.annotations
        assert hints.open_world_hint is False
        assert hints.read_only_hint or hints.destructive_hint is False
        assert "exclusiveM" not in json.dumps(tool.input_schema)
    assert "greater than 0" in refusal.content[0].text


async def test_annotations_tell_reads_from_writes(tools):
    assert {name for name, t in tools.items() if not t.annotations.read_only_hint} == WRITERS
    unrepeatable = {name for name, t in tools.items() if not t.annotations.idempotent_hint}
    assert {"record_evidence", "get_next_targets"} <= unrepeatable <= WRITERS - {"add_edges"}


async def test_read_only_lists_and_runs_no_writer(tools):
    async with connect(read_only=True) as client:
        listed = {tool.name for tool in (await client.list_tools()).tools}
        assert (await client.call_tool("create_hypotheses", PLAN)).is_error
    assert listed == tools.keys() - WRITERS


async def test_an_object_reply_carries_its_changes_and_a_list_is_followed_by_them(client):
    [created] = blocks(await client.call_tool("create_hypotheses", PLAN))
    assert len(created) == 2
    [reply] = blocks(await client.call_tool("record_evidence", {"node_id": "a", "success": 0}))
    assert [change["to"] for change in reply["changes"]] == ["INVALIDATED", "PRUNED"]
    reopen = {"node_ids": ["a"], "new_status": "UNTESTED"}
    [entry], notes = blocks(await client.call_tool("update_status", reopen))
    assert entry["old_status"] == "INVALIDATED"
    assert {change["node_id"] for change in notes["changes"]} == {"a", "b"}


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("record_evidence", {"node_id": "gone", "success": 1}, "no node 'gone'"),
        ("get_next_targets", {"dryrun": True}, "'dry_run'"),
        ("explain", None, "node_id"),
        ("explian", {}, "'explain'"),
    ],
)
async def test_a_refusal_is_a_tool_error_that_a_model_can_read(client, tool, arguments, named):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    assert named in result.content[0].text


async def test_prompts(client):
    prompts = {p.name: [a.name for a in p.arguments] for p in (await client.list_prompts()).prompts}
    assert prompts == {
        "hypotree-init": ["task"],
        "hypotree-next": [],
        "hypotree-update": ["observation"],
        "hypotree-status": [],
    }
    for name in prompts:
        assert (await client.get_prompt(name)).messages[0].content.text
    filled = await client.get_prompt("hypotree-init", {"task": "Shrink {the} logs"})
    assert filled.messages[0].content.text.endswith("Shrink {the} logs")
    with pytest.raises(MCPError, match="hypotree-next"):
        await client.get_prompt("hypotree-nxt")


async def test_resources(client):
    names = {resource.name for resource in (await client.list_resources()).resources}
    assert names >= {"guide", "state", "rules"}
    assert "%! premise_is_dead" in await read(client, "rules")
    assert "Nothing is recorded yet" in await read(client, "state")
    await client.call_tool("create_hypotheses", PLAN)
    assert "## What to test next\n\n- Test a: Đ 触媒 → 90°C" in await read(client, "state")
    with pytest.raises(MCPError, match="hypotree://guide"):
        await read(client, "giude")


async def test_the_guide_and_the_prompts_name_only_tools_of_the_small_preset(client):
    tools = choose_tools("small,read_inbox", read_only=False)
    prompts = [await client.get_prompt(p.name) for p in (await client.list_prompts()).prompts]
    texts = [client.instructions, await read(client, "guide")]
    texts += [prompt.messages[0].content.text for prompt in prompts]
    verbs = "|".join({name.partition("_")[0] for name in tools})
    named = set(re.findall(rf"\b(?:{verbs})_\w+", " ".join(texts)))
    assert {"record_evidence"} <= named <= tools.keys()
