"""Tells what kind of file is being imported from its first bytes, whatever its name says."""

import re
from enum import StrEnum
from pathlib import Path

from hypotree.transfer.exports import starts_like_json


class FileKind(StrEnum):
    TABLE = "a table"
    JSON = "JSON"
    JSON_RUNS = "a JSON list of runs"
    SQLITE = "an SQLite database"
    ARCHIVE = "an archive"


_BEGINNINGS = {
    FileKind.SQLITE: rb"SQLite format 3\0",
    FileKind.ARCHIVE: rb"\x1f\x8b",
}
_RUNS = re.compile(rb'^[^"]*"(?:results"\s*:\s*\[|number")')


def kind_of(path: Path) -> FileKind:
    """Look at the start of the file at `path`.

    A workbook is a table. So is a pipe, since it can be read only once, and an unreadable file,
    since the table reader explains what is wrong with it.
    """
    try:
        if not path.is_file():
            return FileKind.TABLE
        with path.open("rb") as file:
            head = file.read(256)
    except OSError:
        return FileKind.TABLE
    if starts_like_json(head):
        return FileKind.JSON_RUNS if _RUNS.search(head.replace(b"\0", b"")) else FileKind.JSON
    return next((k for k, start in _BEGINNINGS.items() if re.match(start, head)), FileKind.TABLE)
