"""Imports and starts the dashboard only when its address is first asked for."""

import threading
from typing import TYPE_CHECKING

from hypotree.engine.workspace import Workspace
from hypotree.model.errors import Refusal

if TYPE_CHECKING:
    from hypotree.server.dashboard.hosting import Dashboard


class OnDemand:
    def __init__(self, workspace: Workspace, port: int | None = None) -> None:
        self._workspace = workspace
        self._port = port
        self._starting = threading.Lock()
        self._running: Dashboard | None = None

    def url(self) -> str:
        """Return the address, starting the dashboard if need be. After a refusal, ask again."""
        with self._starting:
            self._running = self._running or self._start()
            return self._running.url

    def close(self) -> None:
        if self._running:
            self._running.close()

    def _start(self) -> "Dashboard":
        try:
            from hypotree.server.dashboard.hosting import Dashboard

            return Dashboard(self._workspace, self._port)
        except Refusal:
            raise
        except Exception as error:
            raise Refusal(f"The dashboard could not start: {error}") from error
