"""A synchronous client for any MCP server that speaks over stdio."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.types import TextContent

from eval.clients import ToolRefused, decode_reply

_REPLY_TIMEOUT_S = 300
_LOG_TAIL_CHARACTERS = 1000


class ServerDidNotStart(Exception):
    """The command did not run, or did not answer the MCP handshake."""


@dataclass(frozen=True)
class StdioServer:
    """A running server. It is a `Tools`: calling it decodes a reply's first text block."""

    _portal: BlockingPortal
    _client: Client

    def __call__(self, tool: str, /, **arguments: Any) -> Any:
        return decode_reply(tool, self.text_blocks(tool, **arguments)[0])

    def text_blocks(self, tool: str, /, **arguments: Any) -> list[str]:
        """The reply as a model would see it."""
        result = self._portal.call(self._client.call_tool, tool, arguments)
        texts = [block.text for block in result.content if isinstance(block, TextContent)]
        if result.is_error:
            raise ToolRefused(f"{tool}: {' '.join(texts)}")
        return texts

    def tool_names(self) -> list[str]:
        return [tool.name for tool in self._portal.call(self._client.list_tools).tools]


@contextmanager
def stdio_server(program: Path, *arguments: str) -> Iterator[StdioServer]:
    """Starts a server in a scratch folder, with a scratch data home, and removes both after."""
    # `closing` keeps the caller's exceptions from the SDK, which would wrap them in groups.
    with closing(ExitStack()) as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="hypotree-eval-")))
        log_path = scratch / "stderr.log"
        log = stack.enter_context(log_path.open("w", encoding="utf-8"))
        portal = stack.enter_context(start_blocking_portal())
        client = Client(
            stdio_client(_isolated(program, arguments, scratch), errlog=log),
            mode="legacy",  # Every server knows this handshake, so none pays for a failed probe.
            read_timeout_seconds=_REPLY_TIMEOUT_S,
            validate_tool_results=False,
        )
        try:
            stack.enter_context(portal.wrap_async_context_manager(client))
        except (OSError, MCPError, ExceptionGroup) as error:
            said = log_path.read_text("utf-8", errors="replace")[-_LOG_TAIL_CHARACTERS:].strip()
            reason = said or (error if isinstance(error, OSError) else "it gave no handshake")
            raise ServerDidNotStart(f"{program} is not serving MCP: {reason}") from error
        yield StdioServer(portal, client)


def _isolated(program: Path, arguments: tuple[str, ...], scratch: Path) -> StdioServerParameters:
    project = scratch / "project"
    project.mkdir()
    return StdioServerParameters(
        command=str(program.absolute()),
        args=list(arguments),
        cwd=project,
        env={"XDG_DATA_HOME": str(scratch / "data"), "HYPOTREE_WORKSPACE_ID": "benchmark"},
    )
