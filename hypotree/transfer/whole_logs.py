"""Moves a whole log out of a workspace, or into an empty one."""

from pathlib import Path
from typing import BinaryIO

from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller
from hypotree.model.errors import Refusal
from hypotree.tools.context import RequestContext
from hypotree.transfer import exports
from hypotree.transfer.log_import import Imported, import_log
from hypotree.transfer.peer_import import Moved, move_in


def write_export(workspace: Workspace, stream: BinaryIO) -> None:
    """Write the log as it is stored. Edited rules and a moved HEAD are not taken in first."""
    with workspace.transaction(write=False) as store:
        try:
            stream.writelines(f"{line}\n".encode() for line in exports.lines_of(store))
            stream.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise Refusal(f"The export is incomplete: {error.strerror}.") from error


def import_export(
    workspace: Workspace, caller: Caller, content: bytes, name: str
) -> tuple[Imported, list[str]]:
    """Fill the workspace from an export. Returns what was imported, and any warnings."""
    context = RequestContext(workspace, caller)
    return import_log(context, exports.read(content, name)), context.warnings


def import_peer_store(workspace: Workspace, caller: Caller, path: Path) -> tuple[Moved, list[str]]:
    """Fill the workspace from the other hypotree package's store. Returns warnings too."""
    context = RequestContext(workspace, caller)
    return move_in(context, path), context.warnings
