"""Builds the `.mcpb` bundle, and the registry's entry for it. Run `make bundle`."""

import hashlib
import json
import subprocess
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).parents[2]
_CONTENTS = ("hypotree", "rules", "pyproject.toml", "README.md", "LICENSE")


def write_bundle(path: Path) -> None:
    """It holds the source and no dependencies: the host installs those, with uv."""
    listing = subprocess.check_output(["git", "ls-files", "-z", *_CONTENTS], cwd=ROOT, text=True)
    with ZipFile(path, "w", ZIP_DEFLATED) as bundle:
        bundle.write(Path(__file__).with_name("manifest.json"), "manifest.json")
        for name in filter(None, listing.split("\0")):
            bundle.write(ROOT / name, name)


def registry_entry(bundle: Path, name: str, url: str) -> dict[str, Any]:
    """`server.json` under the publisher's name, for a bundle that will be at `url`."""
    entry: dict[str, Any] = json.loads((ROOT / "server.json").read_bytes())
    package = {
        "registryType": "mcpb",
        "identifier": url,
        "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest(),
        "transport": {"type": "stdio"},
    }
    return entry | {"name": name, "packages": [package]}
