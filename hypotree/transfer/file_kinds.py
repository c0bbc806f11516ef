"""Tells what kind of file is being imported from its first bytes, whatever its name says."""

import re
from enum import StrEnum
from pathlib import Path

from hypotree.transfer.exports import starts_like_json


class FileKind(StrEnum):
    TABLE = "a table"
    JSON = "JSON"
    SQLITE = "an SQLite database"
    WORKBOOK = "a workbook or an archive"


_BEGINNINGS = {
    FileKind.SQLITE: rb"SQLite format 3\0",
    FileKind.WORKBOOK: rb"PK\x03\x04|\xd0\xcf\x11\xe0|\x1f\x8b",
}


def kind_of(path: Path) -> FileKind:
    """Look at the start of the file at `path`.

    A pipe counts as a table, since it can be read only once. So does an unreadable file, since
    the table reader explains what is wrong with it.
    """
    try:
        if not path.is_file():
            return FileKind.TABLE
        with path.open("rb") as file:
            head = file.read(256)
    except OSError:
        return FileKind.TABLE
    if starts_like_json(head):
        return FileKind.JSON
    return next((k for k, start in _BEGINNINGS.items() if re.match(start, head)), FileKind.TABLE)
