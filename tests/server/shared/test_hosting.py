"""The server as a process on a network."""

import json
import signal
import socket
import sys
import threading
import time

import httpx2
import pytest
from server.shared.servers import Agent, rpc_body

from hypotree.engine.workspace import Workspace
from hypotree.model.errors import Refusal, StoreError
from hypotree.server.shared import host_names


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:1234", None, 200),
        ("[::1]:1234", "http://[::1]:1234", 200),
        ("lab.example.org", "https://lab.example.org", 200),
        ("LAB.example.org:8443", None, 200),
        ("other.example.org", None, 403),
        ("other.example.org", "http://other.example.org", 403),
        ("lab.example.org.example.com", None, 403),
        ("lab.example.org", "https://other.example.org", 403),
        ("localhost:1234", "http://localhost:4321", 403),
        ("localhost", "null", 403),
    ],
)
def test_host_and_origin_are_checked_on_every_route(ada, host, origin, status):
    headers = {"Host": host} | ({"Origin": origin} if origin else {})
    responses = [ada.request("GET", path, headers) for path in ("/", "/ready", "/api/revision")]
    responses.append(ada.request("POST", "/mcp", headers, json=rpc_body("ping")))
    assert [response.status_code for response in responses] == [status] * 4


@pytest.mark.parametrize("name", ["*", "*.example.org", "https://a.org", "a.org,b.org", ""])
def test_allow_host_takes_only_a_name(name):
    with pytest.raises(Refusal, match="takes one name"):
        host_names("127.0.0.1", [name])


def test_it_is_ready_only_while_it_can_use_its_store(ada, monkeypatch):
    def unreachable(*_, **__):
        raise StoreError("Cannot reach the store private-name.")

    with monkeypatch.context() as patch:
        patch.setattr(Workspace, "transaction", unreachable)
        ready, ping = ada.request("GET", "/ready"), ada.rpc("ping")
    assert (ready.status_code, ready.json(), ping.status_code) == (503, {"ready": False}, 503)
    assert "private-name" not in ping.text
    assert ada.request("GET", "/ready").json() == {"ready": True}


def test_it_is_not_ready_while_its_store_stalls(ada, monkeypatch):
    moving, transaction = threading.Event(), Workspace.transaction

    def stalled(*arguments, **options):
        moving.wait()
        return transaction(*arguments, **options)

    monkeypatch.setattr(Workspace, "transaction", stalled)
    monkeypatch.setattr("hypotree.server.guards._SECONDS_TO_BE_READY", 0.01)
    status = ada.request("GET", "/ready").status_code
    moving.set()
    assert status == 503


def begin_post(agent, path, length):
    """The server has the request in hand once it asks for the body."""
    connection = socket.create_connection(("127.0.0.1", httpx2.URL(agent.url).port), timeout=60)
    connection.sendall(
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {agent.token}\r\n"
        "Content-Type: application/json\r\nAccept: application/json\r\n"
        f"Expect: 100-continue\r\nContent-Length: {length}\r\n\r\n".encode()
    )
    assert b" 100 " in connection.recv(100)
    return connection


def wait_until_it_stops_listening(agent):
    for _ in range(3000):
        try:
            agent.request("GET", "/ready")
        except httpx2.TransportError:
            return
        time.sleep(0.01)
    pytest.fail("It still listens.")


@pytest.mark.skipif(sys.platform == "win32", reason="SIGTERM cannot be caught there")
@pytest.mark.slow
def test_the_command_serves_quietly_and_finishes_its_request_on_sigterm(own_team):
    with own_team.process("--allow-host", "lab.example.org") as server:
        assert own_team.url.startswith("http://127.0.0.1:")
        ada = own_team.agent("ada")
        tools = {tool["name"] for tool in ada.rpc("tools/list").json()["result"]["tools"]}
        assert ("send_message" in tools, "steer" in tools) == (True, False)
        for host, status in (("lab.example.org", 200), ("other.example.org", 403)):
            assert ada.request("GET", "/ready", {"Host": host}).status_code == status
        assert Agent(ada.url, "", f"{ada.token}0").rpc("ping").status_code == 401
        assert ada.request("POST", "/mcp", json=[ada.token]).status_code == 400
        for path in ("/mcp", "/api/steer"):
            begin_post(ada, path, 10).close()

        call = rpc_body("tools/call", name="checkpoint", arguments={"notes": "In hand"})
        body = json.dumps(call).encode()
        with begin_post(ada, "/mcp", len(body)) as connection:
            server.send_signal(signal.SIGTERM)
            wait_until_it_stops_listening(ada)
            connection.sendall(body)
            assert b"checkpoint_id" in connection.makefile("rb").read()
        printed, logged = server.communicate(timeout=60)
    assert (server.returncode, printed) == (0, "")
    assert own_team.events()[-1]["type"] == "checkpoint_saved"
    assert logged.splitlines()[-1].startswith("The dashboard is at"), logged
    assert ada.token not in logged
