import json
from typing import Annotated

import typer

from dev.bundle import ROOT, registry_entry, write_bundle


def build(
    publish: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="NAME URL", help="Also write server.json, for a bundle at this URL."),
    ] = None,
) -> None:
    """Write dist/hypotree.mcpb."""
    bundle = ROOT / "dist" / "hypotree.mcpb"
    bundle.parent.mkdir(exist_ok=True)
    write_bundle(bundle)
    if publish:
        entry = json.dumps(registry_entry(bundle, *publish), indent=2)
        bundle.with_name("server.json").write_text(f"{entry}\n", encoding="utf-8")


typer.run(build)
