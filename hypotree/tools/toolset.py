"""The Python API."""

import copy
import json
import os
from pathlib import Path
from typing import Any, Self

from hypotree.commands.leasing import process_caller
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Replies
from hypotree.model.errors import HypotreeError, Refusal
from hypotree.project.identity import identify
from hypotree.tools import dispatch, schema
from hypotree.tools.base import Tool
from hypotree.tools.dispatch import choose_tools
from hypotree.tools.reply import Reply, text_blocks
from hypotree.views.bounds import compact


class HypoTreeToolset:
    """The tools, in process.

    With no `db_path`, it opens the workspace of `project`, which is the working directory by
    default. With `":memory:"`, nothing is stored and no project is read. It may also be a
    `postgresql://` URL. `agent` is the caller's name, in place of `HYPOTREE_AGENT`.
    """

    def __init__(
        self,
        db_path: str | os.PathLike[str] | None = None,
        *,
        preset: str = "full",
        replies: str = "full",
        read_only: bool = False,
        seed: int | None = None,
        project: str | os.PathLike[str] | None = None,
        agent: str | None = None,
    ) -> None:
        self._tools = choose_tools(preset, read_only=read_only)
        if replies not in [*Replies]:
            raise Refusal(f"replies is 'full' or 'brief', and not {replies!r}.")
        self._replies = Replies(replies)
        folder = None if project is None else Path(project)
        identity = None if db_path == ":memory:" else identify(folder, db_path)
        self._workspace = Workspace(identity, read_only=read_only, seed=seed)
        self._caller = process_caller("python", agent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    @property
    def tool_names(self) -> tuple[str, ...]:
        return tuple(self._tools)

    @property
    def mutating_tool_names(self) -> frozenset[str]:
        return frozenset(name for name, tool in self._tools.items() if tool.writes)

    def tools(self) -> list[dict[str, Any]]:
        """OpenAI function schemas."""
        return [
            {
                "type": "function",
                "function": {
                    "name": name,
                    "description": schema.description(tool),
                    "parameters": copy.deepcopy(schema.input_schema(tool)),
                },
            }
            for name, tool in self._tools.items()
        ]

    def run(self, request: Tool) -> Reply:
        """The typed way in, for any class of `hypotree.requests`, whatever the preset.

        Raises `HypotreeError`.
        """
        return dispatch.run(self._workspace, self._caller, request)

    def call(self, name: str, args: object = None) -> str:
        """The reply as JSON text, to hand to a model. A refusal is `{"error": ...}`."""
        try:
            request = dispatch.parse_request(self._tools, name, args)
            reply = dispatch.run(self._workspace, self._caller, request, replies=self._replies)
            return text_blocks(reply)[0]
        except HypotreeError as error:
            return compact({"error": str(error)})

    def call_full(self, name: str, args: object = None) -> dict[str, Any]:
        """`{result, changes, warnings, more}` as plain data. A refusal is a result with `error`."""
        try:
            reply = self.run(dispatch.parse_request(self._tools, name, args))
        except HypotreeError as error:
            reply = Reply({"error": str(error)})
        full: dict[str, Any] = json.loads(compact(vars(reply)))
        return full
