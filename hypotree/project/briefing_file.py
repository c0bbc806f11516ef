"""Saves the briefing as a Markdown file. It overwrites only a file that hypotree wrote."""

import os
from contextlib import suppress
from pathlib import Path

from hypotree.model.errors import Refusal
from hypotree.project.files import beginning_of, replace_file

MARKER = "<!-- Written by hypotree, which overwrites any edit. -->"
OVERHEAD = len(f"{MARKER}\n\n")


def locate(project: Path, name: str) -> Path:
    """Resolve the `briefing` setting. It comes with a clone, so it may not leave the project."""
    with suppress(OSError, RuntimeError, ValueError):
        path = (project / name).resolve()
        if path.suffix.lower() == ".md" and path.is_relative_to(project.resolve()):
            return path
    raise Refusal(f"`briefing: {name}` must name a .md file inside the project.")


def is_ours(path: Path) -> bool:
    return beginning_of(path, len(MARKER)) == MARKER.encode()


def save(path: Path, briefing: str) -> bool:
    """Write the briefing to `path`, and return whether the file changed."""
    content = f"{MARKER}\n{briefing}\n".encode()
    if os.access(path, os.F_OK) and not is_ours(path):
        raise Refusal(f"hypotree did not write {path}. Move it, or choose another name.")
    if beginning_of(path, len(content) + 1) == content:
        return False
    replace_file(path, content, make_folders=True)
    return True
