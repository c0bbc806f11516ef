"""The shared server: MCP and the dashboard over HTTP, from start to graceful stop."""

import ipaddress
import os
import re
import signal
import socket
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from types import FrameType

import uvicorn
from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from hypotree.asp import sandbox
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller, Replies
from hypotree.model.errors import Refusal
from hypotree.server.app import Context, build_server
from hypotree.server.cancelling import Calls, Cancellable
from hypotree.server.dashboard.app import dashboard_routes
from hypotree.server.guards import (
    LOOPBACK_NAMES,
    Denied,
    Gate,
    SameOriginOnly,
    TokenRequired,
    name_in,
)
from hypotree.server.remote import git_context_in
from hypotree.tools.base import Tool
from hypotree.tools.dispatch import LARGEST_REQUEST

# JSON may spell one character in six bytes, and the tools' own refusal is the clearer one.
_LARGEST_BODY = 4 * LARGEST_REQUEST

_SECONDS_TO_STOP = 30
# Longer than a proxy or a client keeps an idle connection, so that none writes to a closing one.
_KEEP_ALIVE_S = 125
_EVERYWHERE = ("0.0.0.0", "::", "")
_HOST_NAME = re.compile(r"[a-z0-9._-]+|\[[0-9a-f:.]+\]")


def build_app(
    workspace: Workspace,
    tools: Mapping[str, type[Tool]],
    gate: Gate,
    host_names: Collection[str],
    replies: Replies = Replies.FULL,
) -> Starlette:
    calls = Calls()
    transport = StreamableHTTPSessionManager(
        build_server(workspace, tools, _caller, _dashboard_url, calls, replies),
        stateless=True,
        json_response=True,
        max_request_body_size=_LARGEST_BODY,
    )
    mcp = TokenRequired(
        Cancellable(StreamableHTTPASGIApp(transport), calls), gate.admit, _rpc_denial
    )
    return Starlette(
        routes=[
            Route("/mcp", mcp),
            Route("/ready", gate.readiness),
            *dashboard_routes(workspace, gate.admit),
        ],
        middleware=[Middleware(SameOriginOnly, host_names)],
        lifespan=lambda _: transport.run(),
    )


def _caller(context: Context) -> Caller:
    assert context.request
    caller: Caller = context.request.state.caller
    return replace(caller, git=git_context_in(context.meta))


def _dashboard_url(context: Context) -> str:
    """Give the address without the real token, because replies end up in a model's transcript."""
    assert context.request
    return f"{context.request.base_url}#token=YOUR_TOKEN"


def _rpc_denial(denied: Denied) -> Response:
    """Send a denial as a JSON-RPC error, the only form whose message MCP clients show."""
    error = {"code": types.INVALID_REQUEST, "message": denied.problem}
    body = {"jsonrpc": "2.0", "id": None, "error": error}
    return JSONResponse(body, denied.status, denied.headers)


def host_names(address: str, allowed: Iterable[str]) -> set[str]:
    names = {name_in(_bracketed(name)) for name in allowed}
    if odd := sorted(name for name in names if not _HOST_NAME.fullmatch(name)):
        raise Refusal(f"--allow-host takes one name, such as lab.example.org, not {odd[0]!r}.")
    own = socket.gethostname() if address in _EVERYWHERE else address
    return {*LOOPBACK_NAMES, *names, name_in(_bracketed(own))}


def address_of(listener: socket.socket, address: str) -> str:
    name = socket.gethostname() if address in _EVERYWHERE else address
    return f"http://{_bracketed(name)}:{listener.getsockname()[1]}"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def serve(app: ASGIApp, listener: socket.socket, announce: Callable[[], None]) -> None:
    server = _Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            ws="none",
            timeout_keep_alive=_KEEP_ALIVE_S,
            timeout_graceful_shutdown=_SECONDS_TO_STOP,
        )
    )
    # Uvicorn raises the signal again once it has stopped, which would make that look like a crash.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    announce()
    with sandbox.staying_small():
        server.run([listener])


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Nothing interrupts a call that waits on a stalled database, and the store survives this.
        last_resort = threading.Timer(_SECONDS_TO_STOP + 5, os._exit, [1])
        last_resort.daemon = True
        last_resort.start()
        super().handle_exit(sig, frame)


def _bracketed(name: str) -> str:
    return f"[{name}]" if name.count(":") > 1 and not name.startswith("[") else name
