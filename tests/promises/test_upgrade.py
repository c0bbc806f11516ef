"""Work of release 1.0.0 keeps its past, and what corrected rules move is reported once.

That release wrote export_v1.jsonl. It holds searches, a conflict, noisy nodes, a retraction,
an override, a project rule and an ejected file.
"""

import re
import shlex
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client

from hypotree.engine.workspace import Workspace
from hypotree.model.version import VERSION
from hypotree.project.identity import identify
from hypotree.server.app import build_server
from hypotree.tools.dispatch import choose_tools

pytestmark = pytest.mark.slow

EXPORT = Path(__file__).with_name("export_v1.jsonl")
CITATION = re.compile(r"\w+\.lp:\d+|(?<=\(result )#\d+")
NOTICE = f"rules of release {VERSION} replaced those of 1.0.0"
# Its only rival fell short, which no longer rules that one out.
MOVED = (
    "'zinc' from VERIFIED (last answer standing, if the list is complete) to UNTESTED (nothing "
    "settles it any more)"
)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def old(cli, shared_store):
    """The option for a store that still has the rules of 1.0.0."""
    option = ("--db", str(shared_store))
    cli(*option, "import", str(EXPORT))
    return option


@pytest.mark.on_both_databases
@pytest.mark.usefixtures("old")
def test_the_past_is_proved_from_the_same_rules_and_results(open_lab):
    lab = open_lab()
    _, *proofs = EXPORT.with_name("proofs_v1.txt").read_text(encoding="utf-8").splitlines()
    for time, node_id, *cited in map(str.split, proofs):
        proof = lab.call("explain", node_id=node_id, as_of=time)
        assert [proof["status"], *CITATION.findall(proof["text"])] == cited, (time, node_id)


@pytest.mark.parametrize(
    ("command", "exits"),
    [("status", 0), ("list --json", 0), ("log", 0), ("record hot pass", 0), ("why unknown", 1)],
)
def test_the_first_command_says_what_moved(cli, old, caplog, command, exits):
    first = cli.run(*old, *command.split(), exits=exits).output + caplog.text
    assert (first.count(NOTICE), first.count(MOVED)) == (1, 1)
    caplog.clear()
    assert NOTICE not in cli.run(*old, "status").output + caplog.text


def test_the_command_in_the_notice_lists_the_same_beliefs(cli, old):
    notice = cli.run(*old, "list").stderr
    cli(*old, "record", "zinc", "pass")
    [command] = re.findall(r"`hypotree (diff .*)`", notice)
    listed = re.findall(r"(\w+) +(\w+) → (\w+)", cli(*old, *shlex.split(command)))
    assert ("zinc", "VERIFIED", "UNTESTED") in listed
    assert "a rival that only fell short eliminates nothing" in notice
    assert "repeat its diagnosis" in notice
    assert sorted(listed) == sorted(re.findall(r"'(\w+)' from (\w+)(?: \(.*?\))? to (\w+)", notice))


def test_a_write_is_not_blamed_on_the_release(cli, old):
    warnings = cli.json(*old, "record", "zinc", "fail")["warnings"]
    [notice] = [each for each in warnings if NOTICE in each]
    assert MOVED in notice
    assert "INVALIDATED" not in notice


def test_an_ejected_file_that_misses_corrections_is_named_once(cli, old):
    told = ["changed 'dead.lp', but" in cli.run(*old, "list").stderr for _ in range(2)]
    assert told == [True, False]


def test_a_read_only_look_moves_nothing(cli, old):
    looked = cli.run(*old, "--read-only", "why", "zinc").output
    assert "zinc is VERIFIED" in looked
    assert NOTICE not in looked
    assert NOTICE in cli.run(*old, "status").output


@pytest.mark.anyio
@pytest.mark.usefixtures("old")
@pytest.mark.parametrize("opening", ["nothing", "a refusal", "a resource"])
async def test_the_first_reply_over_mcp_says_what_moved(shared_store, tmp_path, opening):
    with closing(Workspace(identify(tmp_path, shared_store))) as workspace:
        async with Client(build_server(workspace, choose_tools("full", read_only=False))) as client:
            if opening == "a refusal":
                assert (await client.call_tool("explain", {"node_id": "unknown"})).is_error
            if opening == "a resource":
                await client.read_resource("hypotree://state")
            replies = [await client.call_tool("get_goal_status", {}) for _ in range(2)]
    first, second = (reply.content[0].text for reply in replies)
    assert NOTICE in first
    assert MOVED in first
    assert NOTICE not in second
