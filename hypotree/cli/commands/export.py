import sys

from hypotree.cli.client import Client
from hypotree.cli.terminal import warn
from hypotree.model.errors import Refusal
from hypotree.transfer import exports


def run(client: Client) -> None:
    """Print the whole log as JSON Lines, for import to read back.

    For example:

      hypotree export > log.jsonl
    """
    if not client.workspace.exists:
        client.warn_about_workspace()
        warn("This workspace has no store yet, so the export holds no events.")
    with client.workspace.transaction(write=False) as store:
        try:
            sys.stdout.buffer.writelines(f"{line}\n".encode() for line in exports.lines_of(store))
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise Refusal(f"The export is incomplete: {error.strerror}.") from error
