"""Saves the briefing as a Markdown file. It overwrites only a file that hypotree wrote."""

import secrets
from contextlib import suppress
from pathlib import Path

from hypotree.model.errors import Refusal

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
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(MARKER)) == MARKER.encode()
    return False


def save(path: Path, briefing: str) -> bool:
    """Write the briefing to `path`, and return whether the file changed."""
    content = f"{MARKER}\n{briefing}\n"
    try:
        if path.exists():
            if not is_ours(path):
                raise Refusal(f"hypotree did not write {path}. Move it, or choose another name.")
            if path.read_text(encoding="utf-8", errors="replace") == content:
                return False
        _replace(path.resolve(), content)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error
    return True


def _replace(path: Path, content: str) -> None:
    """Replace the file in one step, so that nobody reads it half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".hypotree-{secrets.token_hex(8)}.tmp")
    try:
        draft.write_bytes(content.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
