"""Chat completions with tool calls, from any OpenAI-compatible endpoint."""

import re
import time
from collections.abc import Sequence
from typing import Any

import httpx2
from pydantic import BaseModel, Field, HttpUrl, ValidationError

from eval.gate.errors import ContextFull, GateError

Message = dict[str, Any]
ToolSchema = dict[str, Any]

_TIMEOUT = httpx2.Timeout(600, connect=10)
_PASSING_STATUSES = {408, 429}
_LONGEST_WAIT_S = 60
_QUOTED_CHARACTERS = 300
# Servers share no error code for this, but their wording is alike.
_CONTEXT_FULL = re.compile(r"context[ _](length|size|window)", re.IGNORECASE)


class Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] = ""
    """JSON text by the standard, but some servers send it decoded."""


class ToolCall(BaseModel):
    id: str
    type: str = "function"
    function: Function


class Turn(BaseModel):
    content: str | None = None
    tool_calls: list[ToolCall] | None = None

    def as_message(self) -> Message:
        calls = self.model_dump(include={"tool_calls"}) if self.tool_calls else {}
        return {"role": "assistant", "content": self.content or "", **calls}


class _Choice(BaseModel):
    message: Turn


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class Endpoint:
    def __init__(
        self, base_url: str, model: str, *, key: str, temperature: float | None, retries: int
    ) -> None:
        _check_url(base_url)
        # The HTTP library would quote a header that it cannot send.
        if not re.fullmatch(r"[!-~]*", key):
            raise GateError("The key has a space or a character that no HTTP header can carry.")
        self._key = key
        self._retries = retries
        self._options: dict[str, Any] = {"model": model}
        if temperature is not None:
            self._options["temperature"] = temperature
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._http = httpx2.Client(base_url=base_url, headers=headers, timeout=_TIMEOUT)

    def close(self) -> None:
        self._http.close()

    def complete(self, messages: Sequence[Message], tools: Sequence[ToolSchema]) -> Turn:
        response = self._post({**self._options, "messages": messages, "tools": tools})
        if not response.is_success:
            error = ContextFull if _CONTEXT_FULL.search(response.text) else GateError
            raise error(f"The endpoint refused the request: {self._describe(response)}")
        try:
            return _Completion.model_validate_json(response.content).choices[0].message
        except ValidationError:
            raise GateError(f"This is no chat completion: {self._describe(response)}") from None

    def _post(self, body: dict[str, Any]) -> httpx2.Response:
        """Tries again after a failure that may pass."""
        for attempt in range(self._retries + 1):
            wait_s = 2**attempt
            try:
                response = self._http.post("chat/completions", json=body)
            except httpx2.RequestError as error:
                failure = self._redact(f"{type(error).__name__}: {error}")
            else:
                if not (response.is_server_error or response.status_code in _PASSING_STATUSES):
                    return response
                failure = self._describe(response)
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    wait_s = int(asked)
            if attempt < self._retries:
                time.sleep(min(wait_s, _LONGEST_WAIT_S))
        raise GateError(f"The endpoint keeps failing ({failure}). Run this again to resume.")

    def _describe(self, response: httpx2.Response) -> str:
        return f"HTTP {response.status_code} {self._redact(response.text)[:_QUOTED_CHARACTERS]}"

    def _redact(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _check_url(base_url: str) -> None:
    try:
        url = HttpUrl(base_url)
    except ValidationError:
        raise GateError("The base URL must be a valid http:// or https:// address.") from None
    if url.username or url.password or url.query:
        raise GateError("The base URL is stored with the run, so leave out any login or query.")
