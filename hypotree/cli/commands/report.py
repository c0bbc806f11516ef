from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.terminal import show
from hypotree.model.errors import Refusal
from hypotree.server.dashboard.report import MOST_PROOFS, report


def run(
    client: Client,
    file: Annotated[Path, Argument(metavar="FILE.html", help="Where to write it.")],
    proofs: Annotated[int, Option(min=0, metavar="N", help="Prove at most N nodes.")] = MOST_PROOFS,
) -> None:
    """Write a copy of the dashboard as one file, which needs no server."""
    if file.suffix.lower() not in (".html", ".htm"):
        raise Refusal(f"{file} must end in .html, so that a browser opens it.")
    with client.read() as store:
        page = report(client.workspace, store, proofs)
    try:
        file.write_text(page, encoding="utf-8")
    except OSError as error:
        raise Refusal(f"{file} cannot be written: {error.strerror}.") from error
    show(f"Wrote {file}.")
