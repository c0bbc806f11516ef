"""The dashboard as an ASGI app: the page's files, and its JSON routes.

Its links are all relative, so it can be mounted anywhere. Looking never writes, so it cannot take
news from an agent's next reply.
"""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from hypotree.engine import replay
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller
from hypotree.model.errors import Forbidden, HypotreeError, Refusal
from hypotree.project.identity import has_moved
from hypotree.server.dashboard.answers import answers
from hypotree.server.dashboard.assets import MEDIA_TYPES, PAGE, read_assets
from hypotree.server.dashboard.figures import odds_over_time
from hypotree.server.dashboard.scene import proof_of, record_of, revision, scene
from hypotree.server.guards import (
    LOOPBACK_NAMES,
    Admit,
    Denied,
    SameOriginOnly,
    TokenRequired,
    bearer_token,
)
from hypotree.store.store import Store
from hypotree.tools import dispatch
from hypotree.tools.base import Arguments
from hypotree.tools.fields import Id, Time
from hypotree.tools.overrides import Steer
from hypotree.tools.reasons import WhatIf
from hypotree.views.bounds import Json

_LARGEST_BODY = 1024 * 1024


class _Moment(Arguments):
    as_of: Time | None = None


class _NodeQuery(_Moment):
    node_id: Id


class _WhatIfWithAnswers(WhatIf):
    def _look_at(self, supposed: Store) -> Json:
        return {"answers": answers(supposed)}


@dataclass(frozen=True)
class Api:
    workspace: Workspace

    def routes(self) -> list[Route]:
        return [
            _route("GET", "/revision", self._revision),
            _route("GET", "/graph", self._graph),
            _route("GET", "/answers", self._answers),
            _route("GET", "/odds", self._odds),
            _route("GET", "/node", self._node),
            _route("POST", "/what-if", self._what_if),
            _route("POST", "/steer", self._steer),
        ]

    def _revision(self, _caller: Caller, _given: object) -> Json:
        identity = self.workspace.identity
        with self.workspace.transaction(write=False) as store:
            return {
                "revision": revision(store),
                "has_moved": bool(identity and has_moved(identity)),
            }

    def _answers(self, _caller: Caller, given: object) -> Json:
        with (
            self.workspace.transaction(write=False) as present,
            replay.as_of(present, _Moment.parse(given).as_of) as store,
        ):
            return answers(store)

    def _odds(self, _caller: Caller, _given: object) -> Json:
        with self.workspace.transaction(write=False) as store:
            return {"questions": odds_over_time(store)}

    def _graph(self, caller: Caller, _given: object) -> Json:
        with self.workspace.transaction(write=False) as store:
            shown = scene(self.workspace, store)
        return shown if caller.may_write else shown | {"read_only": True}

    def _node(self, _caller: Caller, given: object) -> Json:
        query = _NodeQuery.parse(given)
        with (
            self.workspace.transaction(write=False) as present,
            replay.as_of(present, query.as_of) as store,
        ):
            return record_of(store, query.node_id) | proof_of(store, query.node_id)

    def _what_if(self, caller: Caller, given: object) -> Json:
        reply = dispatch.run(self.workspace, caller, _WhatIfWithAnswers.parse(given))
        return {**reply.result, "warnings": reply.warnings}

    def _steer(self, caller: Caller, given: object) -> Json:
        reply = dispatch.run(self.workspace, caller, Steer.parse(given))
        return {**reply.result, "warnings": reply.warnings}


def _route(method: str, path: str, answer: Callable[[Caller, object], Json]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            given = await _body(request) if method == "POST" else dict(request.query_params)
            return JSONResponse(await run_in_threadpool(answer, request.state.caller, given))
        except ClientDisconnect:
            return Response(status_code=400)
        except Forbidden as error:
            return JSONResponse({"error": str(error)}, 403)
        except HypotreeError as error:
            return JSONResponse({"error": str(error)}, 400 if isinstance(error, Refusal) else 503)

    return Route(path, endpoint, methods=[method])


async def _body(request: Request) -> object:
    content = b""
    async for chunk in request.stream():
        content += chunk
        if len(content) > _LARGEST_BODY:
            raise Refusal(f"The request is larger than {_LARGEST_BODY:,} bytes.")
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        raise Refusal("The request's body is not JSON.") from None


def build_app(workspace: Workspace, caller: Caller, token: str) -> Starlette:
    """Build the dashboard that one person uses on loopback, guarded by one token."""

    async def admit(request: Request) -> Caller:
        if not secrets.compare_digest(bearer_token(request).encode(), token.encode()):
            raise Denied(
                401,
                "The token is missing or out of date. Open the whole address that hypotree gave.",
            )
        return caller

    return Starlette(
        routes=dashboard_routes(workspace, admit),
        middleware=[Middleware(SameOriginOnly, LOOPBACK_NAMES)],
    )


def dashboard_routes(workspace: Workspace, admit: Admit) -> list[BaseRoute]:
    """The page itself holds nothing of the workspace, so only `/api/` needs a token."""
    assets = read_assets()

    async def asset(request: Request) -> Response:
        name = request.path_params.get("name", PAGE)
        if name not in assets:
            return Response("Not Found", 404, media_type="text/plain")
        return Response(assets[name], media_type=MEDIA_TYPES[PurePath(name).suffix])

    return [
        Mount(
            "/api", routes=Api(workspace).routes(), middleware=[Middleware(TokenRequired, admit)]
        ),
        Route("/", asset),
        Route("/{name}", asset),
    ]
