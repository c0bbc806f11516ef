import json
import sys
from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.replies import show_as_json
from hypotree.model.errors import Refusal
from hypotree.tools import dispatch
from hypotree.tools.dispatch import PRESETS, choose_tools


def run(
    client: Client,
    tool: Annotated[str, Argument(metavar="TOOL", help="Such as get_conflicts.")],
    arguments: Annotated[
        str, Argument(metavar="JSON", help="Its arguments, or - to read them from standard input.")
    ] = "{}",
    as_json: Annotated[bool, Option("--json", hidden=True)] = True,
) -> None:
    """Call any MCP tool, and print its reply as JSON.

    When the reply is a list, its changes and warnings go to standard error.
    """
    tools = choose_tools(
        client.settings.preset or ",".join(PRESETS), read_only=client.settings.read_only
    )
    given = _decoded(sys.stdin.buffer.read() if arguments == "-" else arguments)
    show_as_json(client.run(dispatch.parse_request(tools, tool, given)))


def _decoded(arguments: str | bytes) -> object:
    try:
        return json.loads(arguments)
    except (ValueError, RecursionError) as error:
        raise Refusal(
            f"The arguments are not valid JSON: {error}. Write them like '{{\"limit\": 5}}'."
        ) from None
