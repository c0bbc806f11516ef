"""Notices that a client has given up on a tool call, so that a write that still waits never starts.

The MCP library cannot tell us. Over HTTP it keeps no sessions, and ignores a client that hangs up.
Over stdio it also cancels at the end of input, and a call that was piped in must still be done.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import anyio
from mcp import types
from mcp.server import ServerRequestContext
from pydantic import ValidationError
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hypotree.model.errors import Refusal

_LARGEST_NOTIFICATION = 16 * 1024


@dataclass(eq=False)
class Call:
    """One tool call. Over stdio there is one client, and no `sender`."""

    sender: str | None = None
    is_cancelled: bool = False

    def check_wanted(self) -> None:
        if self.is_cancelled:
            raise Refusal("The request was cancelled, and nothing was changed.")


@dataclass
class Calls:
    """The tool calls that a server has in hand."""

    _request_ids: dict[Call, types.RequestId | None] = field(default_factory=dict)

    @contextmanager
    def in_hand(self, context: ServerRequestContext[Any]) -> Iterator[Call]:
        call: Call = context.request.state.call if context.request else Call()
        self._request_ids[call] = context.request_id
        try:
            yield call
        finally:
            del self._request_ids[call]

    def cancel(self, sender: str | None, request_id: types.RequestId | None) -> None:
        for call, its_id in self._request_ids.items():
            if (call.sender, str(its_id)) == (sender, str(request_id)):
                call.is_cancelled = True

    async def on_cancelled(
        self, _context: ServerRequestContext[Any], params: types.CancelledNotificationParams
    ) -> None:
        """Handle `notifications/cancelled` from the stdio client."""
        self.cancel(None, params.request_id)


@dataclass
class Cancellable:
    """Middleware, behind the token check, that sees hang-ups and `notifications/cancelled`."""

    app: ASGIApp
    calls: Calls

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state, body = Request(scope).state, bytearray()
        state.call = call = Call(state.caller.author)

        async def watch_for_hang_up() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            call.is_cancelled = True

        async def receive_and_look() -> Message:
            message = await receive()
            if message["type"] == "http.request":
                body.extend(message.get("body", b"")[: _LARGEST_NOTIFICATION - len(body)])
                if not message.get("more_body"):
                    self._apply_if_cancellation(call.sender, body)
                    watching.start_soon(watch_for_hang_up)
            return message

        async with anyio.create_task_group() as watching:
            await self.app(scope, receive_and_look, send)
            watching.cancel_scope.cancel()

    def _apply_if_cancellation(self, sender: str | None, body: bytearray) -> None:
        with suppress(ValidationError):
            notice = types.CancelledNotification.model_validate_json(body)
            self.calls.cancel(sender, notice.params.request_id)
