"""The dashboard on a loopback port, in a thread of its own."""

import secrets
import socket
import threading
from contextlib import suppress

import uvicorn

from hypotree.commands.leasing import person_caller
from hypotree.engine.workspace import Workspace
from hypotree.model.errors import HypotreeError, Refusal
from hypotree.server.dashboard.answers import answers
from hypotree.server.dashboard.app import build_app

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_STOP = 2


class Dashboard:
    """A running dashboard. It listens as soon as it is made, on a free port unless given one."""

    def __init__(self, workspace: Workspace, port: int | None = None) -> None:
        self._workspace = workspace
        token = secrets.token_urlsafe(24)
        config = uvicorn.Config(
            build_app(workspace, person_caller(), token),
            log_config=None,  # Uvicorn's own writes to stdout, which may belong to MCP.
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=_SECONDS_TO_STOP,
        )
        listener = listen(_LOOPBACK, port or 0, "--dashboard-port")
        # A browser never sends the fragment, so the token stays out of logs.
        self.url = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/#token={token}"
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(
            target=self._server.run, args=([listener],), name="dashboard", daemon=True
        )
        self._thread.start()

    def warm_up(self) -> None:
        """Load and fit what the first view needs, while someone is opening the address."""
        # The page will show the error.
        with suppress(HypotreeError), self._workspace.transaction(write=False) as store:
            answers(store)

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(1)  # On Windows, Ctrl-C cannot interrupt an endless wait.

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join(_SECONDS_TO_STOP)


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        # `create_server` wraps the system's error in one that repeats the address.
        original = error.__context__ if isinstance(error.__context__, OSError) else error
        cause = getattr(original, "strerror", None) or str(original)
        raise Refusal(
            f"Cannot listen on port {port} of {host}: {cause}. "
            f"Give another {flag}, or 0 for any free one."
        ) from error
    # asyncio sets this only on sockets that name their protocol. Without it, a reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
