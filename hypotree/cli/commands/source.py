from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json, show_effects
from hypotree.cli.terminal import show
from hypotree.model.errors import Refusal
from hypotree.project.files import digest_of_file
from hypotree.tools.lab import AttachSource


def run(
    client: Client,
    evidence_id: Annotated[int, Argument(metavar="RESULT", help="Its number, as log shows.")],
    location: Annotated[str, Argument(metavar="FILE|URL", help="Where it comes from.")],
    sha256: Annotated[
        str | None, Option(metavar="HEX", help="The hash of a URL's content.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Attach a source to a result. A file is hashed; a URL is never fetched."""
    actual = digest_of_file(Path(location))
    if not (digest := actual or sha256):
        raise Refusal(f"{location} is not a file that can be read. For a URL, give --sha256.")
    if sha256 and sha256.lower() != digest.lower():
        raise Refusal(f"{location} has another SHA-256: {digest}.")
    reply = client.run(
        AttachSource.parse({"evidence_id": evidence_id, "location": location, "sha256": digest})
    )
    if as_json:
        show_as_json(reply)
        return
    show(f"Attached {location} to result #{evidence_id}")
    show_effects(reply)
