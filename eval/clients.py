"""Ways to reach an engine's tools."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from hypotree import HypoTreeToolset


class Tools(Protocol):
    def __call__(self, tool: str, /, **arguments: Any) -> Any: ...


class ToolRefused(Exception):
    """An engine refused a call that the benchmark relies on."""


@contextmanager
def in_memory(seed: int) -> Iterator[Tools]:
    with HypoTreeToolset(":memory:", seed=seed) as toolset:

        def call(tool: str, /, **arguments: Any) -> Any:
            reply = json.loads(toolset.call(tool, arguments))
            if isinstance(reply, dict) and "error" in reply:
                raise ToolRefused(f"{tool}: {reply['error']}")
            return reply

        yield call
