"""The tools, prompts and resources as an MCP server."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from hypotree.commands.leasing import process_caller
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller, Replies
from hypotree.model.errors import HypotreeError
from hypotree.model.version import VERSION
from hypotree.server.cancelling import Calls
from hypotree.server.prompts import INSTRUCTIONS, PROMPTS
from hypotree.server.resources import (
    DASHBOARD_URI,
    RESOURCES,
    Resource,
    dashboard_resource,
    with_dashboard_url,
)
from hypotree.tools import dispatch, schema
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.tools.progress import GetWorkspaceInfo
from hypotree.tools.reply import text_blocks

Context: TypeAlias = ServerRequestContext[Any]


def build_server(
    workspace: Workspace,
    tools: Mapping[str, type[Tool]],
    caller_of: Callable[[Context], Caller] | None = None,
    dashboard_url: Callable[[Context], str] | None = None,
    calls: Calls | None = None,
    replies: Replies = Replies.FULL,
) -> Server[Any]:
    """Build the MCP server. `dashboard_url` may start the dashboard, and refuses when it cannot."""
    handlers = _Handlers(
        workspace, tools, caller_of or _local_caller, dashboard_url, calls or Calls(), replies
    )
    server: Server[Any] = Server(
        "hypotree",
        version=VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=no_resource_templates,
        on_read_resource=handlers.read_resource,
    )
    server.add_notification_handler(
        "notifications/cancelled", types.CancelledNotificationParams, handlers.calls.on_cancelled
    )
    return server


async def no_resource_templates(
    _context: Context, _params: object
) -> types.ListResourceTemplatesResult:
    """Some hosts show it as an error if a server does not know this request."""
    return types.ListResourceTemplatesResult(resource_templates=[])


def refused(error: HypotreeError) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)


@dataclass(frozen=True)
class _Handlers:
    workspace: Workspace
    tools: Mapping[str, type[Tool]]
    caller_of: Callable[[Context], Caller]
    dashboard_url: Callable[[Context], str] | None
    calls: Calls
    replies: Replies

    async def list_tools(self, context: Context, _params: object) -> types.ListToolsResult:
        try:
            may_write = self.caller_of(context).may_write
        except HypotreeError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from error
        usable = (tool for tool in self.tools.values() if may_write or not tool.writes)
        return types.ListToolsResult(tools=list(map(_listing, usable)))

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        def answer(check_wanted: Callable[[], None]) -> list[str]:
            request = dispatch.parse_request(self.tools, params.name, params.arguments)
            caller = self.caller_of(context)
            reply = dispatch.run(self.workspace, caller, request, check_wanted, self.replies)
            if self.dashboard_url and isinstance(request, GetWorkspaceInfo):
                reply = with_dashboard_url(reply, partial(self.dashboard_url, context))
            return text_blocks(reply)

        try:
            # In a thread, so that pings are answered while a call waits for the write lock.
            with self.calls.in_hand(context) as call:
                blocks = await anyio.to_thread.run_sync(answer, call.check_wanted)
        except HypotreeError as error:
            return refused(error)
        return types.CallToolResult(content=[types.TextContent(text=block) for block in blocks])

    async def list_prompts(self, _context: Context, _params: object) -> types.ListPromptsResult:
        prompts = [
            types.Prompt(
                name=name,
                description=prompt.description,
                arguments=[types.PromptArgument(name=prompt.argument)] if prompt.argument else [],
            )
            for name, prompt in PROMPTS.items()
        ]
        return types.ListPromptsResult(prompts=prompts)

    async def get_prompt(
        self, _context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if not (prompt := PROMPTS.get(params.name)):
            raise MCPError(types.INVALID_PARAMS, f"No such prompt. There are {', '.join(PROMPTS)}.")
        content = types.TextContent(text=prompt.fill(params.arguments or {}))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    async def list_resources(self, context: Context, _params: object) -> types.ListResourcesResult:
        resources = [
            types.Resource(
                uri=uri,
                name=uri.rpartition("/")[2],
                description=resource.description,
                mime_type=resource.mime_type,
            )
            for uri, resource in self._resources(context).items()
        ]
        return types.ListResourcesResult(resources=resources)

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        uri = str(params.uri)
        resources = self._resources(context)
        if not (resource := resources.get(uri)):
            raise MCPError(
                types.INVALID_PARAMS, f"No such resource. There are {', '.join(resources)}."
            )
        try:
            request = RequestContext(self.workspace, self.caller_of(context))
            text = await anyio.to_thread.run_sync(resource.read, request)
        except HypotreeError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error
        contents = types.TextResourceContents(uri=uri, text=text, mime_type=resource.mime_type)
        return types.ReadResourceResult(contents=[contents])

    def _resources(self, context: Context) -> dict[str, Resource]:
        find_url = partial(self.dashboard_url, context) if self.dashboard_url else None
        return RESOURCES | {DASHBOARD_URI: dashboard_resource(find_url)}


def _listing(tool: type[Tool]) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=schema.description(tool),
        input_schema=schema.input_schema(tool),
        annotations=types.ToolAnnotations(
            read_only_hint=not tool.writes,
            idempotent_hint=tool.idempotent or not tool.writes,
            # Every write only appends to the log or moves a lease. Left out, both would mean true.
            destructive_hint=False if tool.writes else None,
            open_world_hint=False,
        ),
    )


def _local_caller(context: Context) -> Caller:
    client = context.session.client_params
    return process_caller(client.client_info.name[:64] if client else "mcp")
