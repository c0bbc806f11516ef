from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.terminal import show, show_json
from hypotree.model.text import count_of
from hypotree.transfer.backups import restore


def run(
    client: Client,
    path: Annotated[Path, Argument(metavar="FILE", help="What backup wrote.")],
    force: Annotated[
        bool, Option("--force", help="Replace a store that is not empty, and keep a dated copy.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Bring back a backup.

    The backup is checked first, and is never changed. Running agents see the
    restored store from their next call on.
    """
    restored = restore(client.workspace, path, force=force)
    if as_json:
        show_json({"events": restored.events, "kept": restored.kept and str(restored.kept)})
        return
    show(f"Restored {count_of(restored.events, 'event')} from ", (str(path), "bold"))
    if restored.kept:
        show(f"The store that was here is kept as {restored.kept}")
