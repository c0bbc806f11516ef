"""What every command is given: a way to call tools and views on the user's workspace.

This is the only module of the command line that handles a store.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Concatenate, ParamSpec, TypeVar

from typer import Abort, Exit

from hypotree.cli.options import Settings, local_time
from hypotree.cli.replies import show_news
from hypotree.cli.terminal import note, warn
from hypotree.commands.leasing import person_caller
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Replies
from hypotree.model.errors import Refusal
from hypotree.model.text import pasteable
from hypotree.project.identity import identify
from hypotree.project.project import Project
from hypotree.store.database import DamagedStore
from hypotree.store.locations import PostgresUrl
from hypotree.store.store import Store
from hypotree.tools import dispatch
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.tools.dispatch import choose_tools
from hypotree.tools.reply import Reply, net_changes
from hypotree.views.history import has_events_by

P = ParamSpec("P")
T = TypeVar("T")


class Client:
    """Calls tools as the user. The workspace that the settings name is opened on first use."""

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

    def call(self, tool: str | type[Tool], /, **arguments: object) -> Reply:
        if not isinstance(tool, str):
            return self.run(tool.parse(arguments))
        # A read-only workspace refuses writes by itself, which leaves dry runs possible.
        tools = choose_tools("full", read_only=False)
        return self.run(dispatch.parse_request(tools, tool, arguments))

    def ask(self, tool: str | type[Tool], /, **arguments: object) -> Reply:
        """Call a tool that only reads. Its warnings and changes are printed to stderr."""
        reply = self.call(tool, **arguments)
        show_news(reply)
        return reply

    def ask_pages(
        self, tool: str, key: str, /, *, limit: int, offset: int, **arguments: object
    ) -> tuple[list[Any], Reply]:
        """Gather up to `limit` of the items under `key`. Returns them, and the last reply.

        One reply holds only as much as a model should read, and a person may want more.
        """
        items: list[Any] = []
        while True:
            page = self.ask(tool, limit=limit - len(items), offset=offset + len(items), **arguments)
            items += page.result[key]
            if not page.more or not page.result[key] or len(items) == limit:
                return items, page

    def run(self, request: Tool, replies: Replies = Replies.FULL) -> Reply:
        workspace = self.workspace
        existed = workspace.exists
        reply = dispatch.run(workspace, self.caller, request, replies=replies)
        if workspace.exists and not existed:
            self.warn_about_workspace()
        return replace(reply, warnings=self._take_new(reply.warnings))

    def view(
        self, view: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Call a function of `hypotree.views`, to show something that no tool offers."""
        with self._read() as store:
            return view(store, *args, **kwargs)

    @contextmanager
    def _read(self) -> Iterator[Store]:
        """Open the store for reading, after taking in edited rules and a moved HEAD."""
        context = RequestContext(self.workspace, self.caller)
        with context.read() as store:
            warnings = self._take_new(context.warnings)
            show_news(Reply(None, net_changes(context.changes), warnings))
            yield store

    def catch_up(self) -> None:
        """Take in edited rules and a moved HEAD, and show what they change."""
        with self._read():
            pass

    def rewind(self, time: str | None) -> None:
        """Make later calls see the workspace as it was at `time`. None changes nothing."""
        if time is None:
            return
        if not self.view(has_events_by, time):
            raise Refusal(
                f"Nothing had been recorded by {local_time(time)}. "
                f"`{self.command('log')}` shows when things happened."
            )
        past = self.workspace.as_of(time)
        self.close()
        self._workspace = past
        note(f"As of {local_time(time)}:")

    def warn_about_workspace(self) -> None:
        """Say why a new or empty store may not be the one that the user meant."""
        identity = self.workspace.identity
        for warning in identity.warnings if identity else ():
            warn(warning)

    def command(self, *words: str) -> str:
        """Write a `hypotree` command for the user to paste, with the flags for this store."""
        project, db = self.settings.project, self.settings.db
        flags = ["--project", str(project)] if project else []
        flags += ["--db", str(PostgresUrl.parse(db) or db)] if db else []
        return pasteable(["hypotree", *flags, *words])

    @contextmanager
    def blaming_a_damaged_store(self) -> Iterator[None]:
        """Report a crash as damage to the store, if the doctor finds any.

        A damaged value that still decodes can fail anywhere, and looks like a bug of ours.
        """
        try:
            yield
        except (Exit, Abort):
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
            from hypotree.transfer.doctor import examine

            identity = self.workspace.identity
            if identity and not examine(self.workspace).is_sound:
                raise DamagedStore(identity.database) from error
            raise

    def close(self) -> None:
        if self._workspace:
            self._workspace.close()

    def _take_new(self, warnings: list[str]) -> list[str]:
        """A command may make several calls, and should show each warning once."""
        new = [warning for warning in dict.fromkeys(warnings) if warning not in self._warned_of]
        self._warned_of.update(new)
        return new
