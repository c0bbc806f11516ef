"""A shared server as its client sees it, and the git context that travels with each request.

The server is stateless, so each request is one POST.
"""

import ipaddress
import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import httpx2
from pydantic import Field

from hypotree.model.callers import UNKNOWN_CHANGES, GitContext
from hypotree.model.errors import HypotreeError, Refusal
from hypotree.project.files import read_text
from hypotree.store.tokens import looks_like_a_secret
from hypotree.tools.base import Arguments
from hypotree.tools.fields import Id

_KEY = "hypotree/git"
_LONGEST_BRANCH = 256
_Digest = Annotated[str, Field(pattern="^[0-9a-f]{12,64}$")]

TOKEN_VARIABLE = "HYPOTREE_TOKEN"
_HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}
# A call may wait two minutes for the write lock, and then has its work to do.
_TIMEOUT = httpx2.Timeout(600, connect=10)
_MAYBE_DONE = (
    "The request may or may not have been carried out. A result that is sent again with the same "
    "claim_id or request_id counts once."
)


class _Sent(Arguments):
    commit: _Digest | None = None
    branch: Id | None = None
    changes: _Digest | None = None


def as_meta(git: GitContext) -> dict[str, object]:
    """Pack git context for a request. A long branch name is cut, so the result is not refused."""
    branch = (git.branch or "").strip()[:_LONGEST_BRANCH]
    # Servers take only digits. Those of unknown changes are random, so they still equal no others.
    changes = git.changes and git.changes.removeprefix(UNKNOWN_CHANGES)
    return {_KEY: asdict(git) | {"branch": branch or None, "changes": changes}}


def git_context_in(meta: Mapping[str, object] | None) -> GitContext:
    if not meta or meta.get(_KEY) is None:
        return GitContext()
    try:
        return GitContext(**_Sent.parse(meta[_KEY]).model_dump())
    except Refusal as refusal:
        raise Refusal(f"_meta[{_KEY!r}] is wrong. {refusal}") from None


class RemoteError(HypotreeError):
    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class Remote:
    def __init__(self, url: str, token_file: Path | None) -> None:
        self.url = _checked_url(url)
        if looks_like_a_secret(str(token_file)):
            raise Refusal(f"--token-file takes a file. A token itself goes in {TOKEN_VARIABLE}.")
        self._token_file = token_file
        self._token()
        # A proxy in the environment would be handed the token, and cannot reach our loopback.
        direct = {"all://": httpx2.AsyncHTTPTransport()} if _is_loopback(self.url.host) else None
        self._http = httpx2.AsyncClient(headers=_HEADERS, timeout=_TIMEOUT, mounts=direct)

    @property
    def is_in_the_clear(self) -> bool:
        return self.url.scheme == "http" and not _is_loopback(self.url.host)

    async def request(self, method: str, params: Mapping[str, object]) -> dict[str, Any]:
        try:
            response = await self._http.post(
                self.url,
                json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
                headers={"Authorization": f"Bearer {self._token()}"},
            )
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise RemoteError(
                f"Cannot reach {self.url}: {str(error) or 'it timed out'}. Nothing was changed. "
                "Is `hypotree serve` running?"
            ) from error
        except httpx2.RequestError as error:
            raise RemoteError(f"The connection to {self.url} dropped. {_MAYBE_DONE}") from error
        return self._result_of(response)

    async def aclose(self) -> None:
        await self._http.aclose()

    def _result_of(self, response: httpx2.Response) -> dict[str, Any]:
        try:
            body = response.json()
        except ValueError:
            body = None
        match body:
            case {"jsonrpc": _, "result": dict(result)}:
                return result
            case {"error": {"message": str(message), "code": int(code)}}:
                raise RemoteError(message, code)
            case {"error": str(message)}:
                raise RemoteError(message)
        advice = _MAYBE_DONE if response.is_server_error else "Is that the address of MCP?"
        raise RemoteError(
            f"{self.url} answered {response.status_code} {response.reason_phrase}. {advice}"
        )

    def _token(self) -> str:
        """Read the token anew for each request, so that rotating it needs no restart."""
        if file := self._token_file:
            source, token = str(file), read_text(file.expanduser()).strip()
        elif not (token := os.environ.get(source := TOKEN_VARIABLE, "").strip()):
            raise Refusal(f"--connect needs a token. Give --token-file, or set {TOKEN_VARIABLE}.")
        if not (token.isascii() and token.isidentifier()):
            raise Refusal(f"{source} must hold only what `hypotree token issue` printed.")
        return token


def _checked_url(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    is_address = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) <= 65535
    # Errors quote the address, so it may have no part that could hold a secret.
    if not is_address or url.userinfo or url.query or url.fragment:
        raise Refusal(
            "--connect takes the address that `hypotree serve` printed, such as "
            "https://lab.example.org/mcp, with no token or password in it."
        )
    return url.copy_with(path=url.path.rstrip("/") or "/mcp")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
