"""An MCP server that hands each request on to a shared one, with this machine's git context."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any, TypeVar

import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server
from pydantic import BaseModel

from hypotree.model.callers import GitContext
from hypotree.model.errors import HypotreeError
from hypotree.model.version import VERSION
from hypotree.server.app import Context, no_resource_templates, refused
from hypotree.server.prompts import INSTRUCTIONS
from hypotree.server.remote import Remote, as_meta
from hypotree.tools.evidence import RecordEvidence
from hypotree.tools.graph import CreateHypotheses
from hypotree.tools.reasons import WhatIf
from hypotree.tools.weighing import Observe

Result = TypeVar("Result", bound=BaseModel)

# Asking git takes time, so it is done only for these. A new check may come with its outcome.
_TOOLS_WITH_RESULTS = {tool.name for tool in (RecordEvidence, Observe, CreateHypotheses, WhatIf)}


def build_bridge(remote: Remote, git_context: Callable[[], GitContext]) -> Server[Any]:
    """Build the bridge. It starts even if the shared server is down, and survives its restarts."""

    def relay(result: type[Result]) -> Callable[[Context, Any], Awaitable[Result]]:
        async def handle(context: Context, params: BaseModel | None) -> Result:
            try:
                return result.model_validate(await remote.request(context.method, _plain(params)))
            except HypotreeError as error:
                code = getattr(error, "code", None) or types.INTERNAL_ERROR
                raise MCPError(code, str(error)) from error

        return handle

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        sent = {"name": params.name, "arguments": params.arguments}
        if params.name in _TOOLS_WITH_RESULTS:
            sent["_meta"] = as_meta(await anyio.to_thread.run_sync(git_context))
        try:
            return types.CallToolResult.model_validate(await remote.request(context.method, sent))
        except HypotreeError as error:
            return refused(error)

    return Server(
        "hypotree",
        version=VERSION,
        instructions=INSTRUCTIONS,
        lifespan=lambda _: aclosing(remote),
        on_list_tools=relay(types.ListToolsResult),
        on_call_tool=call_tool,
        on_list_prompts=relay(types.ListPromptsResult),
        on_get_prompt=relay(types.GetPromptResult),
        on_list_resources=relay(types.ListResourcesResult),
        on_list_resource_templates=no_resource_templates,
        on_read_resource=relay(types.ReadResourceResult),
    )


def _plain(params: BaseModel | None) -> dict[str, Any]:
    """Return the parameters to send on. `_meta` is left out: it describes this connection only."""
    if params is None:
        return {}
    return params.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"meta"})
