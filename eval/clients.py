"""What a benchmark needs from an engine, and the ways to reach ours."""

import json
import sysconfig
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

from hypotree import HypoTreeToolset

OUR_PROGRAM = Path(sysconfig.get_path("scripts"), "hypotree")


class Tools(Protocol):
    def __call__(self, tool: str, /, **arguments: Any) -> Any: ...


class ToolRefused(Exception):
    """An engine refused a call that the benchmark relies on."""


def decode_reply(tool: str, text: str) -> Any:
    reply = json.loads(text)
    if isinstance(reply, dict) and "error" in reply:
        raise ToolRefused(f"{tool}: {reply['error']}")
    return reply


def in_memory(seed: int) -> AbstractContextManager[Tools]:
    return in_process(":memory:", seed)


@contextmanager
def in_process(
    store: Path | str, seed: int | None = None, project: Path | None = None
) -> Iterator[Tools]:
    with HypoTreeToolset(store, seed=seed, project=project) as toolset:

        def call(tool: str, /, **arguments: Any) -> Any:
            return decode_reply(tool, toolset.call(tool, arguments))

        yield call
