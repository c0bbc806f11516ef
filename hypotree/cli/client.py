"""A person's way to the tools."""

import shlex
from contextlib import AbstractContextManager

from hypotree.cli.options import Settings
from hypotree.cli.terminal import warn
from hypotree.store.store import Store
from hypotree.tools import dispatch
from hypotree.tools.base import Tool
from hypotree.tools.catalog import choose_tools
from hypotree.tools.reply import Reply
from hypotree.workspace.call import Call
from hypotree.workspace.identity import identify
from hypotree.workspace.leasing import person_caller
from hypotree.workspace.workspace import Workspace


class Client:
    """With no `workspace`, it opens the one that the settings name, when it first needs it."""

    def __init__(self, settings: Settings, workspace: Workspace | None = None) -> None:
        self.settings = settings
        self.caller = person_caller()
        self._workspace = workspace

    def call(self, tool: str, /, **arguments: object) -> Reply:
        # A read-only workspace refuses writes by itself, which leaves dry runs possible.
        tools = choose_tools("full", read_only=False)
        return self.run(dispatch.parse_request(tools, tool, arguments))

    def run(self, request: Tool) -> Reply:
        workspace = self._opened()
        existed = workspace.exists
        reply = dispatch.run(workspace, self.caller, request)
        if workspace.exists and not existed:
            self.warn_about_workspace()
        return reply

    def read(self) -> AbstractContextManager[Store]:
        """For what no tool offers."""
        return Call(self._opened(), self.caller).read()

    def warn_about_workspace(self) -> None:
        """For a new or empty store, which may not be the one that was meant."""
        identity = self._opened().identity
        for warning in identity.warnings if identity else ():
            warn(warning)

    def command(self, *words: str) -> str:
        """A command line that works on this same store, as it is pasted into a shell."""
        db_path = self.settings.db_path
        flags = ["--db-path", str(db_path)] if db_path else []
        return " ".join(map(_quoted, ["hypotree", *flags, *words]))

    def close(self) -> None:
        if self._workspace:
            self._workspace.close()

    def _opened(self) -> Workspace:
        settings = self.settings
        self._workspace = self._workspace or Workspace(
            identify(db_path=settings.db_path), read_only=settings.read_only, seed=settings.seed
        )
        return self._workspace


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # Only these quotes can hold a line break or an escape code without printing one.
    spelt = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in "'\\" else f"\\{byte:03o}"
        for byte in word.encode(errors="surrogateescape")
    )
    return f"$'{''.join(spelt)}'"
