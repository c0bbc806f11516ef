"""A write that is cancelled while it waits for the lock does not start."""

import json
import os
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters
from server.shared.servers import COMMAND, Team, rpc_body

from hypotree.engine.workspace import Workspace

LEASE = rpc_body("tools/call", name="get_next_targets", arguments={})
CANCEL = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
CLIENT = {"name": "test", "version": "1"}
HELLO = [
    rpc_body("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=CLIENT)
    | {"id": "hello"},
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
]


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path, tmp_path / "team.db")
    team.run("add", "a")
    return team


@pytest.fixture
def waiting(monkeypatch):
    """Set when a thread of the server asks for the write lock."""
    asked, real = threading.Event(), Workspace.transaction

    def transaction(self, *, write):
        if write and threading.current_thread() is not threading.main_thread():
            asked.set()
        return real(self, write=write)

    monkeypatch.setattr(Workspace, "transaction", transaction)
    return asked


def leased(team):
    with team.store() as store:
        return [lease.node_id for lease in store.leases.active()]


@pytest.mark.parametrize(("canceller", "leases"), [("ada", []), ("bob", ["a"])])
def test_a_token_cancels_only_its_own_request(team, waiting, canceller, leases):
    with team.serving(), ThreadPoolExecutor() as threads:
        agents = {name: team.agent(name) for name in ("ada", "bob")}
        with team.store(write=True):
            reply = threads.submit(agents["ada"].attempt, "get_next_targets")
            assert waiting.wait(30)
            assert agents[canceller].request("POST", "/mcp", json=CANCEL).status_code == 202
        assert ("was cancelled" in str(reply.result())) == (not leases)
    assert leased(team) == leases


@pytest.mark.parametrize("padding", [0, 300_000])
def test_hanging_up_cancels(team, waiting, padding):
    with team.serving():
        ada, body = team.agent("ada"), json.dumps(LEASE) + " " * padding
        with team.store(write=True), socket.create_connection(("127.0.0.1", team.port)) as client:
            client.sendall(
                f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {ada.token}\r\n"
                "Content-Type: application/json\r\nAccept: application/json\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            assert waiting.wait(30)
            client.shutdown(socket.SHUT_WR)
            assert client.recv(1) == b""
            ada.rpc("ping")
        assert ada.holders() == {}


@contextmanager
def stdio_server(team):
    command = [COMMAND, "--db", team.db, "--no-dashboard"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=team.folder, text=True, **pipes) as server:

        def send_and_ping(*messages):
            ping = rpc_body("ping") | {"id": "ping"}
            server.stdin.writelines(f"{json.dumps(each)}\n" for each in (*messages, ping))
            server.stdin.flush()
            while json.loads(server.stdout.readline())["id"] != "ping":
                pass

        send_and_ping(*HELLO)
        yield send_and_ping
        server.communicate(timeout=60)


@pytest.mark.slow
@pytest.mark.parametrize(("then", "leases"), [([CANCEL], []), ([], ["a"])])
def test_over_stdio_a_notification_cancels_and_the_end_of_input_does_not(team, then, leases):
    with stdio_server(team) as send, team.store(write=True):
        send(LEASE)
        send(*then)
    assert leased(team) == leases


@pytest.mark.slow
@pytest.mark.anyio
@pytest.mark.parametrize("through_bridge", [False, True])
async def test_the_official_client_cancels(team, waiting, through_bridge):
    with team.serving():
        words = ["--connect", team.url] if through_bridge else ["--db", str(team.db)]
        environ = dict(os.environ, HYPOTREE_TOKEN=team.agent("ada").token)
        server = StdioServerParameters(command=COMMAND, args=words, cwd=team.folder, env=environ)
        async with Client(server) as client:
            with team.store(write=True):
                async with anyio.create_task_group() as calls:
                    calls.start_soon(client.call_tool, "get_next_targets")
                    await client.list_prompts()
                    assert not through_bridge or await anyio.to_thread.run_sync(waiting.wait, 30)
                    calls.cancel_scope.cancel()
                await client.list_resources()
            await client.call_tool("get_active_claims")
    assert leased(team) == []
