"""What a benchmark needs from an engine, and the way to reach ours in process."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from hypotree import HypoTreeToolset


class Tools(Protocol):
    def __call__(self, tool: str, /, **arguments: Any) -> Any: ...


class ToolRefused(Exception):
    """An engine refused a call that the benchmark relies on."""


def decode_reply(tool: str, text: str) -> Any:
    reply = json.loads(text)
    if isinstance(reply, dict) and "error" in reply:
        raise ToolRefused(f"{tool}: {reply['error']}")
    return reply


@contextmanager
def in_memory(seed: int) -> Iterator[Tools]:
    with in_process(":memory:", seed) as call:
        yield call


@contextmanager
def in_process(store: Path | str, seed: int) -> Iterator[Tools]:
    with HypoTreeToolset(store, seed=seed) as toolset:

        def call(tool: str, /, **arguments: Any) -> Any:
            return decode_reply(tool, toolset.call(tool, arguments))

        yield call
