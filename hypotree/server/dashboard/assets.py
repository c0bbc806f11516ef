"""The files of the dashboard's page. Reading them needs none of the web libraries."""

from pathlib import Path

# Not left to `mimetypes`: on Windows it reads the registry, where a script may be plain text.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
PAGE = "index.html"


def read_assets() -> dict[str, str]:
    paths = sorted(Path(__file__).with_name("static").iterdir())
    return {path.name: path.read_text("utf-8") for path in paths if path.suffix in MEDIA_TYPES}
