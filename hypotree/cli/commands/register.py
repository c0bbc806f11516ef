from pathlib import Path
from typing import Annotated

from typer import Argument

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json, show_changes
from hypotree.cli.terminal import show
from hypotree.model.errors import refusals_at
from hypotree.project.files import read_yaml
from hypotree.tools.lab import RegisterProtocol


def run(
    client: Client,
    path: Annotated[Path, Argument(metavar="PROTOCOL.yaml", help="How a node will be judged.")],
    as_json: AsJson = False,
) -> None:
    """Fix an experiment's criteria before you run it.

    The file has node_id, data, baseline, metric, passes_at and fails_at, and
    may list confounders and limits.
    """
    content = read_yaml(path)
    with refusals_at(str(path)):
        request = RegisterProtocol.parse(content)
    reply = client.run(request)
    if as_json:
        show_as_json(reply)
        return
    show(f"Registered protocol {reply.result['protocol_id']} for ", (request.node_id, "bold"))
    show((reply.result["criteria"], "dim"), lead="  ")
    show_changes(reply)
