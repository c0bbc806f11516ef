"""The options that several commands share, how times are typed, and the exit codes."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from hypotree.model.callers import Replies
from hypotree.model.times import parse_time

TIME_HELP = "An age such as 2h, or a local time such as 2026-03-01T14:30."

WORKSPACE_PANEL = "Workspace options"

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
GoalId = Annotated[
    str | None, Option("--goal", metavar="ID", help="Only the work that feeds this goal.")
]
ProofDepth = Annotated[
    int, Option("--max-depth", min=1, metavar="N", help="Show at most N levels of the proof.")
]
DashboardPort = Annotated[
    int | None,
    Option(
        "--dashboard-port",
        min=0,
        max=65535,
        metavar="N",
        help="The dashboard's port on loopback. By default, any free one.",
    ),
]
Db = Annotated[
    str | None,
    Option(
        "--db",
        "--db-path",
        metavar="STORE",
        help="Use this file or postgresql:// URL, not the project's store. Also HYPOTREE_DB.",
        rich_help_panel=WORKSPACE_PANEL,
    ),
]
ProjectFolder = Annotated[
    Path | None,
    Option(
        "--project",
        metavar="DIR",
        help="Use the workspace, rules and checkout of this folder, not of the working one.",
        rich_help_panel=WORKSPACE_PANEL,
    ),
]
Preset = Annotated[
    str | None,
    Option(
        "--tools",
        metavar="PRESET",
        help="The tools to offer: small, essential, full, lab or team. Add more presets or single "
        "tools with commas.",
    ),
]
ReplyForm = Annotated[
    Replies | None,
    Option("--replies", help="brief keeps only what an agent needs, in at most 40 KB."),
]
ReadOnly = Annotated[
    bool, Option("--read-only", help="Refuse every change.", rich_help_panel=WORKSPACE_PANEL)
]
Seed = Annotated[
    int | None,
    Option(
        "--seed",
        min=0,
        metavar="N",
        help="Make the choice of targets repeatable.",
        rich_help_panel=WORKSPACE_PANEL,
    ),
]


class ExitCode(IntEnum):
    REFUSED = 1
    USAGE = 2
    FINISHED = 3
    STUCK = 4
    PIPE_CLOSED = 141  # What a shell reports for a program that SIGPIPE ended.


EXIT_CODES_HELP = (
    "Exit codes: 0 success; 1 refused, the store failed, or rules failed a check or a test; "
    "2 wrong usage. From next and run: 3 the work is over; 4 nothing can be tested until you act."
)


def checked_time(given: str | None) -> str | None:
    """Convert a typed time or age, such as 2h, to the UTC form that the store uses."""
    if given is None:
        return None
    with suppress(ValueError, OverflowError, OSError):
        given = datetime.fromisoformat(given.strip()).astimezone().isoformat()
    try:
        return parse_time(given)
    except ValueError as error:
        raise BadParameter(f"{error}.") from None


def local_time(stored: str) -> str:
    moment = datetime.fromisoformat(stored)
    with suppress(ValueError, OverflowError, OSError):  # Years 1 and 9999 may overflow.
        moment = moment.astimezone()
    return f"{moment:%Y-%m-%d %H:%M:%S %Z}"


AsOf = Annotated[
    str | None,
    Option("--as-of", metavar="TIME", callback=checked_time, help=f"As it was then. {TIME_HELP}"),
]


@dataclass(frozen=True)
class Settings:
    """The global flags."""

    db: str | None = None
    read_only: bool = False
    seed: int | None = None
    preset: str | None = None
    dashboard_port: int | None = None
    project: Path | None = None
    replies: Replies | None = None
