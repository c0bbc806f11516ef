"""The ways to start it: beside the MCP server, and alone."""

import json
import shutil
import socket
import subprocess
import sys
import sysconfig
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from mcp import Client

from hypotree.engine.workspace import Workspace
from hypotree.server.app import build_server
from hypotree.server.dashboard.on_demand import OnDemand
from hypotree.tools.dispatch import choose_tools

pytestmark = pytest.mark.slow

COMMAND = shutil.which("hypotree", path=sysconfig.get_path("scripts"))


def is_serving(url):
    address = urlsplit(url)
    with closing(HTTPConnection(address.hostname, address.port)) as connection:
        connection.request("GET", "/")
        return connection.getresponse().status == 200


async def info(client):
    return json.loads((await client.call_tool("get_workspace_info", {})).content[0].text)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.mark.anyio
async def test_a_busy_port_is_a_warning_and_is_tried_again(capfd):
    busy = socket.create_server(("127.0.0.1", 0))
    with (
        busy,
        closing(Workspace()) as workspace,
        closing(OnDemand(workspace, busy.getsockname()[1])) as dashboard,
    ):
        server = build_server(
            workspace,
            choose_tools("full", read_only=False),
            dashboard_url=lambda _: dashboard.url(),
        )
        async with Client(server) as client:
            refused = await info(client)
            assert refused["dashboard_url"] is None
            assert "--dashboard-port" in refused["warnings"][0]
            busy.close()
            url = (await info(client))["dashboard_url"]
            assert (await client.read_resource("hypotree://dashboard")).contents[0].text == url
            assert is_serving(url)
    assert capfd.readouterr().out == ""


@pytest.mark.anyio
async def test_switched_off_it_has_no_address():
    with closing(Workspace()) as workspace:
        async with Client(build_server(workspace, choose_tools("full", read_only=False))) as client:
            assert (await info(client))["dashboard_url"] is None
            assert "off" in (await client.read_resource("hypotree://dashboard")).contents[0].text


def test_the_server_does_not_import_it_to_start():
    page = "hypotree.server.dashboard.app"
    check = f"import sys, hypotree.server.stdio; sys.exit({page!r} in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("word", ["dashboard", "--no-mcp"])
def test_alone_it_prints_its_address_and_serves_until_stopped(word, tmp_path):
    pipes = {"stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, word], cwd=tmp_path, **pipes) as process:
        try:
            assert is_serving(process.stdout.readline().strip())
        finally:
            process.terminate()


def test_beside_the_server_it_leaves_stdout_alone_and_ends_with_it(tmp_path):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "resources/read", "params": {"uri": "hypotree://dashboard"}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([COMMAND], cwd=tmp_path, **pipes) as server:
        for message in messages:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
            if "id" in message:
                reply = json.loads(server.stdout.readline())
        assert is_serving(reply["result"]["contents"][0]["text"])
        rest, _ = server.communicate(timeout=60)
    assert (rest, server.returncode) == ("", 0)
