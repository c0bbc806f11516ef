"""The installed command, as a client starts it."""

import json
import os
import shutil
import subprocess
import sysconfig

import pytest
from mcp import Client, StdioServerParameters

COMMAND = shutil.which("hypotree", path=sysconfig.get_path("scripts"))
ANSWERS = {"codec": ["zip", "xz", "zstd"], "block": ["4k", "64k"]}


def experiment(members, depth):
    """zip looks right alone, and breaks under a deeper test."""
    broken = {"xz", "4k"} | ({"zip"} if depth or len(members) > 1 else set())
    return int(broken.isdisjoint(members))


@pytest.mark.anyio
async def test_the_official_client_completes_an_investigation(tmp_path, data_home):
    server = StdioServerParameters(command=COMMAND, cwd=tmp_path, env=dict(os.environ))
    async with Client(server) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return json.loads(result.content[0].text)

        plan = [
            {"node_id": answer, "statement": f"Use {answer}", "exclusion_group": question}
            for question, answers in ANSWERS.items()
            for answer in answers
        ]
        ship = {"node_id": "ship", "statement": "Ship it", "is_goal": True}
        await call("create_hypotheses", hypotheses=[*plan, ship])
        await call("record_evidence", node_id="zip", success=experiment(["zip"], 0))
        for _ in range(20):
            [step] = await call("get_next_targets")
            members = step.get("parent_ids") or [step["node_id"]]
            if members == [None]:
                break
            depth = step["min_depth"] or 0
            outcome = {"success": experiment(members, depth), "depth": depth}
            reply = await call(
                "record_evidence", parent_ids=members, claim_id=step["claim_id"], **outcome
            )
            if outcome["success"] and len(members) > 1:
                await call("add_edges", edges=[{"src": reply["node"]["id"], "dst": "ship"}])

        assert step["reason"] == "all_goals_met"
        verified = await call("list_nodes", view="verified", format="json")
        assert {node["id"] for node in verified["nodes"]} == {"zstd", "64k", "64k+zstd", "ship"}
        verdict = await call("explain", node_id="zip")
        assert (verdict["status"], "convicted" in verdict["text"]) == ("INVALIDATED", True)
    assert len(list(data_home.rglob("beliefs.db"))) == 1


@pytest.mark.slow
def test_stdout_is_json_rpc_in_utf8_whatever_the_locale(tmp_path):
    text = "Đ 触媒 → 90°C"
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    create = {"hypotheses": [{"node_id": text, "statement": text}]}
    messages = [
        {
            "id": 1,
            "method": "initialize",
            "params": hello | {"clientInfo": {"name": "test", "version": "1"}},
        },
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "create_hypotheses", "arguments": create},
        },
    ]
    locale = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([COMMAND], cwd=tmp_path, env=os.environ | locale, **pipes) as server:
        for message in messages:
            line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False)
            server.stdin.write(f"{line}\n".encode())
            server.stdin.flush()
            if "id" in message:
                reply = json.loads(server.stdout.readline())
                assert reply["id"] == message["id"]
        rest, _ = server.communicate(timeout=60)
    [entry] = json.loads(reply["result"]["content"][0]["text"])
    assert (entry["node"]["id"], entry["node"]["statement"]) == (text, text)
    assert (rest, server.returncode) == (b"", 0)
