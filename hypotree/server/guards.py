"""Decides who may talk to our servers: same origin, valid token, and not too often.

Any page in the user's browser can try to. A token is looked up anew for each request, so a
revocation holds at once.
"""

import logging
import math
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TypeAlias, TypeVar

import anyio
import anyio.to_thread
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hypotree.commands.tokens import bearer_of
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller
from hypotree.model.errors import Refusal, StoreError
from hypotree.store.store import Store
from hypotree.store.tokens import digest_of

# Says who sent a request, or raises `Denied`.
Admit: TypeAlias = Callable[[Request], Awaitable[Caller]]

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")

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

T = TypeVar("T")

# Longer than the store waits for a database that is restarting.
_SECONDS_TO_ADMIT = 20
_SECONDS_TO_BE_READY = 5
_SECONDS_BETWEEN_READINGS = 0.1
# All who have no valid token share one allowance, under a name that no token can have.
_STRANGERS = ""
_log = logging.getLogger(__name__)
# The cause names the store, which is no business of a caller who has not been let in.
_NO_STORE = "The server cannot use its store, and nothing was changed. Try again shortly."


class Denied(Exception):
    def __init__(self, status: int, problem: str, headers: dict[str, str] | None = None) -> None:
        self.status = status
        self.problem = problem
        self.headers = {"WWW-Authenticate": "Bearer"} if status == 401 else headers


def plain_denial(denied: Denied) -> Response:
    return JSONResponse({"error": denied.problem}, denied.status, denied.headers)


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def name_in(host: str) -> str:
    name, _, port = host.rpartition(":")
    return (name if port.isdigit() else host).lower()


@dataclass
class SameOriginOnly:
    """Middleware that refuses a foreign Host or Origin, and adds the safety headers.

    The Host check stops DNS rebinding. Any port will do, as a tunnel may change it.
    """

    app: ASGIApp
    host_names: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFETY_HEADERS)
            await send(message)

        problem = scope["type"] == "http" and self._problem(Headers(scope=scope))
        app = plain_denial(Denied(403, problem)) if problem else self.app
        await app(scope, receive, send_safely)

    def _problem(self, headers: Headers) -> str | None:
        host = headers.get("host", "")
        if name_in(host) not in self.host_names:
            return "hypotree does not answer to that Host. `serve` takes more with --allow-host."
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return "hypotree does not answer pages of another Origin."
        return None


@dataclass
class TokenRequired:
    """Middleware that checks the token, and puts its holder in `request.state.caller`."""

    app: ASGIApp
    admit: Admit
    denial: Callable[[Denied], Response] = plain_denial

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, app = Request(scope), self.app
        try:
            request.state.caller = await self.admit(request)
        except Denied as denied:
            app = self.denial(denied)
        await app(scope, receive, send)


@dataclass
class RateLimit:
    """Limits each caller's requests. A whole minute's allowance may be spent at once."""

    per_minute: int
    _buckets: dict[str, tuple[float, float]] = field(default_factory=dict)

    def seconds_to_wait(self, name: str, now: float) -> float:
        """Return how long the caller must wait. If that is 0, the request is counted."""
        per_second = self.per_minute / 60
        left, counted_at = self._buckets.get(name, (self.per_minute, now))
        left = min(self.per_minute, left + (now - counted_at) * per_second)
        if left < 1:
            return (1 - left) / per_second
        self._buckets[name] = (left - 1, now)
        return 0


class Gate:
    """Checks tokens and rate limits for the shared server, and reports whether it is ready.

    It has a connection and a thread of its own, and so never queues behind a write.
    It keeps nothing about a stranger, and however many there are, the store is asked only so often.
    """

    def __init__(self, served: Workspace, requests_per_minute: int) -> None:
        self._workspace = Workspace(served.identity, read_only=True)
        self._rate_limit = RateLimit(requests_per_minute)
        self._thread = anyio.CapacityLimiter(1)
        self._accepted: set[str] = set()  # Digests. They spare a wait, and let no one in.
        self._reading = anyio.Lock()
        self._tried_at = self._read_at = -math.inf

    async def admit(self, request: Request) -> Caller:
        try:
            caller = await self._identify(bearer_token(request))
        except StoreError:
            raise Denied(503, _NO_STORE, {"Retry-After": "1"}) from None
        if wait := math.ceil(self._rate_limit.seconds_to_wait(caller.author, time.monotonic())):
            raise Denied(
                429,
                f"{caller.author} is over the limit of {self._rate_limit.per_minute} requests a "
                f"minute, and nothing was changed. Wait {wait} s, and send more in each call.",
                {"Retry-After": str(wait)},
            )
        return caller

    async def readiness(self, _request: Request) -> Response:
        try:
            with _within(_SECONDS_TO_BE_READY):
                await self._read_accepted()
        except StoreError:
            return JSONResponse({"ready": False}, 503)
        return JSONResponse({"ready": True})

    def close(self) -> None:
        self._workspace.close()

    async def _identify(self, secret: str) -> Caller:
        digest = digest_of(secret)
        with _within(_SECONDS_TO_ADMIT):
            if digest not in self._accepted:
                await self._limit_strangers(secret)
            if not secret:
                raise Denied(401, "This server needs a token, as `Authorization: Bearer TOKEN`.")
            try:
                caller = await self._ask(partial(bearer_of, secret=secret))
            except Refusal as refusal:
                self._accepted.discard(digest)
                raise Denied(401, str(refusal)) from None
        self._accepted.add(digest)
        return caller

    async def _limit_strangers(self, secret: str) -> None:
        """Once their allowance is spent, let through only a token that proves to be valid."""
        if not (wait := math.ceil(self._rate_limit.seconds_to_wait(_STRANGERS, time.monotonic()))):
            return
        if secret:
            await self._read_accepted()
        if digest_of(secret) not in self._accepted:
            raise Denied(
                429,
                "This request has no valid token, and there have been too many such requests.",
                {"Retry-After": str(wait)},
            )

    async def _read_accepted(self) -> None:
        """Read the valid tokens anew. All who wait meanwhile share one reading."""
        asked_at = time.monotonic()
        async with self._reading:
            if self._read_at <= asked_at:
                due = self._tried_at + _SECONDS_BETWEEN_READINGS
                await anyio.sleep(max(0, due - time.monotonic()))
                self._tried_at = time.monotonic()
                self._accepted = await self._ask(lambda store: store.tokens.accepted_digests())
                self._read_at = self._tried_at

    async def _ask(self, question: Callable[[Store], T]) -> T:
        def answer() -> T:
            with self._workspace.transaction(write=False) as store:
                return question(store)

        return await anyio.to_thread.run_sync(answer, limiter=self._thread, abandon_on_cancel=True)


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """Limit the wait for the store, and log why it failed."""
    try:
        with anyio.move_on_after(seconds) as waiting:
            yield
        if waiting.cancelled_caught:
            raise StoreError(f"The store did not answer within {seconds:g} s.")
    except StoreError as error:
        _log.error("%s", error)
        raise
