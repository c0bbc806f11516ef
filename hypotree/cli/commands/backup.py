from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.terminal import show, show_json
from hypotree.model.text import count_of
from hypotree.transfer.backups import back_up


def run(
    client: Client,
    path: Annotated[Path, Argument(metavar="FILE", help="Where to write the backup.")],
    force: Annotated[bool, Option("--force", help="Overwrite FILE if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Copy the store to one file, even while agents are using it.

    The copy is of one moment, and is checked before it gets its name.
    """
    events = back_up(client.workspace, path, force=force)
    if as_json:
        show_json({"backup": str(path), "events": events})
    else:
        show(f"Backed up {count_of(events, 'event')} to ", (str(path), "bold"))
