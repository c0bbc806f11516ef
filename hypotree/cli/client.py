"""A person's way to the tools."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from hypotree.cli.options import Settings, local_time
from hypotree.cli.replies import show_news
from hypotree.cli.terminal import note, warn
from hypotree.commands.leasing import person_caller
from hypotree.engine.workspace import Workspace
from hypotree.model.errors import Refusal
from hypotree.project.identity import identify
from hypotree.project.project import Project
from hypotree.store.locations import PostgresUrl
from hypotree.store.store import Store
from hypotree.tools import dispatch
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.tools.dispatch import choose_tools
from hypotree.tools.reply import Reply, net_changes


class Client:
    """With no `workspace`, it opens the one that the settings name, when it first needs it."""

    def __init__(self, settings: Settings, workspace: Workspace | None = None) -> None:
        self.settings = settings
        self.caller = person_caller()
        self._workspace = workspace
        self._warned_of: set[str] = set()

    @property
    def workspace(self) -> Workspace:
        settings = self.settings
        self._workspace = self._workspace or Workspace(
            identify(settings.project, settings.db),
            read_only=settings.read_only,
            seed=settings.seed,
        )
        return self._workspace

    @property
    def project(self) -> Project:
        assert self.workspace.project
        return self.workspace.project

    def call(self, tool: str, /, **arguments: object) -> Reply:
        # A read-only workspace refuses writes by itself, which leaves dry runs possible.
        tools = choose_tools("full", read_only=False)
        return self.run(dispatch.parse_request(tools, tool, arguments))

    def ask(self, tool: str, /, **arguments: object) -> Reply:
        """For a command that only looks. What it stirs up is shown beside its output."""
        reply = self.call(tool, **arguments)
        self._tell(reply)
        return reply

    def run(self, request: Tool) -> Reply:
        workspace = self.workspace
        existed = workspace.exists
        reply = dispatch.run(workspace, self.caller, request)
        if workspace.exists and not existed:
            self.warn_about_workspace()
        return replace(reply, warnings=self._untold(reply.warnings))

    @contextmanager
    def read(self) -> Iterator[Store]:
        """For what no tool offers."""
        context = RequestContext(self.workspace, self.caller)
        with context.read() as store:
            self._tell(Reply(None, net_changes(context.changes), self._untold(context.warnings)))
            yield store

    def catch_up(self) -> None:
        """Take in edited rules and a moved HEAD, and show what they change."""
        with self.read():
            pass

    def rewind(self, time: str | None) -> None:
        """From here on, read the workspace as it was then. With no time, nothing changes."""
        if time is None:
            return
        with self.read() as store:
            if not store.log.last_batch_by(time):
                raise Refusal(
                    f"Nothing had been recorded by {local_time(time)}. "
                    f"`{self.command('log')}` shows when things happened."
                )
        past = self.workspace.as_of(time)
        self.close()
        self._workspace = past
        note(f"As of {local_time(time)}:")

    def warn_about_workspace(self) -> None:
        """For a new or empty store, which may not be the one that was meant."""
        identity = self.workspace.identity
        for warning in identity.warnings if identity else ():
            warn(warning)

    def command(self, *words: str) -> str:
        """A command line that works on this same store, as it is pasted into a shell."""
        project, db = self.settings.project, self.settings.db
        flags = ["--project", str(project)] if project else []
        flags += ["--db", str(PostgresUrl.parse(db) or db)] if db else []
        return pasteable(["hypotree", *flags, *words])

    def close(self) -> None:
        if self._workspace:
            self._workspace.close()

    def _tell(self, reply: Reply) -> None:
        show_news(reply)
        self._warned_of.update(reply.warnings)

    def _untold(self, warnings: list[str]) -> list[str]:
        return [warning for warning in dict.fromkeys(warnings) if warning not in self._warned_of]


def pasteable(words: Iterable[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # Only these quotes can hold a line break or an escape code without printing one.
    spelt = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in "'\\" else f"\\{byte:03o}"
        for byte in word.encode(errors="surrogateescape")
    )
    return f"$'{''.join(spelt)}'"
