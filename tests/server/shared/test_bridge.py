"""`hypotree --connect`, for clients that speak only stdio."""

import json
import os
from contextlib import aclosing

import pytest
from mcp import Client, MCPError, StdioServerParameters
from project.git_repos import git, make_repo
from server.shared.servers import COMMAND, Team
from typer.testing import CliRunner

from hypotree.cli.app import app
from hypotree.model.callers import GitContext
from hypotree.model.errors import Refusal
from hypotree.server.bridge import build_bridge
from hypotree.server.remote import Remote, RemoteError

pytestmark = pytest.mark.anyio


@pytest.fixture
def token_file(tmp_path):
    return tmp_path / "token"


@pytest.mark.slow
async def test_a_stdio_client_works_across_an_outage_and_a_rotation(tmp_path, token_file):
    team = Team(make_repo(tmp_path / "server"), tmp_path / "team.db")
    laptop = make_repo(tmp_path / "laptop")
    git(laptop, "switch", "--quiet", "--create", "fix/größe")
    git(laptop, "commit", "--quiet", "--allow-empty", "--message", "Mine")
    (laptop / "train.py").write_text("rate = 2\n")
    with team.serving():
        ada = team.agent("ada")
        node = ada.create()
    token_file.write_text(ada.token)
    arguments = ["--connect", f"{team.url}/mcp", "--token-file", str(token_file)]
    bridge = StdioServerParameters(command=COMMAND, args=arguments, cwd=laptop, env={**os.environ})

    async with Client(bridge) as client:

        async def record():
            reply = await client.call_tool("record_evidence", {"node_id": node, "success": 1})
            return reply.content[0].text

        assert "Nothing was changed. Is `hypotree serve` running?" in await record()
        with pytest.raises(MCPError, match="Cannot reach"):
            await client.list_tools()
        with team.serving(port=team.port):
            assert "send_message" in [tool.name for tool in (await client.list_tools()).tools]
            assert (await client.list_prompts()).prompts
            assert (await client.list_resources()).resources
            prompt = await client.get_prompt("hypotree-init", {"task": "Find the leak"})
            assert "Find the leak" in prompt.messages[0].content.text
            assert node in (await client.read_resource("hypotree://state")).contents[0].text
            with pytest.raises(MCPError, match="No such resource"):
                await client.read_resource("hypotree://nothing")

            rotated = team.run("token", "rotate", ada.name)
            assert "It may have been rotated" in await record()
            token_file.write_text(rotated)
            assert json.loads(await record())["evidence_id"] == 1

    event = team.events()[-1]
    evidence = event["payload"]["evidence"]
    assert (event["author"], evidence["git_branch"]) == (ada.name, "fix/größe")
    assert evidence["git_commit"] == git(laptop, "rev-parse", "HEAD")
    assert evidence["git_changes"]


@pytest.mark.parametrize("branch", ["long/" * 100 + "name", "\u00a0"])
async def test_no_name_of_a_branch_costs_a_result(ada, monkeypatch, branch):
    monkeypatch.setenv("HYPOTREE_TOKEN", ada.token)
    bridge = build_bridge(Remote(ada.url, None), lambda: GitContext("a" * 40, branch))
    async with Client(bridge) as client:
        reply = await client.call_tool("record_evidence", {"node_id": ada.create(), "success": 1})
    assert not reply.is_error, reply.content


async def test_a_clue_and_an_observed_check_carry_the_commit(ada, monkeypatch):
    monkeypatch.setenv("HYPOTREE_TOKEN", ada.token)
    node = ada.create()
    check = {"node_id": f"{node}-check", "statement": "Look", "predicts": {node: "usually"}}
    async with Client(build_bridge(Remote(ada.url, None), lambda: GitContext("a" * 40))) as client:

        async def call(tool, **arguments):
            return json.loads((await client.call_tool(tool, arguments)).content[0].text)

        clue = await call("observe", statement="It stalls", supports=[node])
        await call("create_hypotheses", hypotheses=[check | {"observed": "yes"}])
        for node_id in (f"clue-{clue['evidence_id']}", check["node_id"]):
            [result] = await call("get_evidence_history", node_id=node_id)
            assert result["git_commit"] == "a" * 40


async def test_changes_that_git_failed_to_list_are_never_one_context(ada, monkeypatch):
    monkeypatch.setenv("HYPOTREE_TOKEN", ada.token)
    contexts = (GitContext("a" * 40, "main", "unknown-" + digit * 16) for digit in "01")
    node = ada.create()
    async with Client(build_bridge(Remote(ada.url, None), lambda: next(contexts))) as client:
        for success in (0, 1):
            reply = await client.call_tool("record_evidence", {"node_id": node, "success": success})
    assert json.loads(reply.content[0].text)["node"]["status"] == "VERIFIED"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", " \r\n\r\n"])
async def test_a_token_file_is_read_as_people_save_it(ada, token_file, encoding, ending):
    token_file.write_bytes(f"{ada.token}{ending}".encode(encoding))
    async with aclosing(Remote(f"{ada.url}/mcp/", token_file)) as remote:
        assert await remote.request("ping", {}) == {}


@pytest.mark.parametrize("content", ["", "Bearer hypotree_abc", "hypotree_abc\nIssued a token"])
def test_a_file_with_more_or_less_than_a_token_is_refused_unquoted(token_file, content):
    token_file.write_text(content)
    with pytest.raises(Refusal, match="must hold only") as refusal:
        Remote("http://127.0.0.1", token_file)
    assert "hypotree_abc" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "127.0.0.1:8765",
        "ftp://127.0.0.1",
        "http://",
        "http://[::1",
        "http://127.0.0.1:port",
        "http://127.0.0.1:87650",
        "http://ada:hypotree_abc@127.0.0.1",
        "http://127.0.0.1/#token=hypotree_abc",
        "http://127.0.0.1/mcp?token=hypotree_abc",
    ],
)
def test_a_bad_url_is_refused_unquoted(url, monkeypatch):
    monkeypatch.setenv("HYPOTREE_TOKEN", "hypotree_abc")
    with pytest.raises(Refusal, match="--connect takes the address") as refusal:
        Remote(url, None)
    assert "hypotree_abc" not in str(refusal.value)


def test_it_says_when_it_has_no_token(team, token_file):
    for options, problem in ([], "needs a token"), (["--token-file", token_file], "not exist"):
        result = CliRunner().invoke(app, ["--connect", team.url, *map(str, options)])
        assert result.exit_code == 1
        assert problem in " ".join(result.stderr.split())


async def test_it_says_when_the_address_is_not_that_of_mcp(ada, monkeypatch):
    monkeypatch.setenv("HYPOTREE_TOKEN", ada.token)
    async with aclosing(Remote(f"{ada.url}/sse", None)) as remote:
        with pytest.raises(RemoteError, match="Is that the address of MCP"):
            await remote.request("ping", {})
