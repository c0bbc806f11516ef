"""Who may talk to the dashboard. Any page in the user's browser can try to."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = ("127.0.0.1", "localhost")

_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class SameOriginOnly:
    """The Host check stops DNS rebinding. Any port will do, as a tunnel may change it."""

    app: ASGIApp
    host_names: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFETY_HEADERS)
            await send(message)

        problem = scope["type"] == "http" and self._problem(Headers(scope=scope))
        app = JSONResponse({"error": problem}, 403) if problem else self.app
        await app(scope, receive, send_safely)

    def _problem(self, headers: Headers) -> str | None:
        host = headers.get("host", "")
        name, _, port = host.rpartition(":")
        if (name if port.isdigit() else host) not in self.host_names:
            return "The dashboard does not answer to that Host."
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return "The dashboard does not answer pages of another Origin."
        return None


@dataclass
class TokenRequired:
    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("authorization", "")
        if secrets.compare_digest(given.encode(), f"Bearer {self.token}".encode()):
            await self.app(scope, receive, send)
            return
        problem = "The token is missing or out of date. Open the whole address that hypotree gave."
        refusal = JSONResponse({"error": problem}, 401, {"WWW-Authenticate": "Bearer"})
        await refusal(scope, receive, send)
