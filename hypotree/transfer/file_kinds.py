"""What a file to import is, by how it begins. Its name may say anything."""

import re
from enum import StrEnum
from pathlib import Path


class FileKind(StrEnum):
    TABLE = "a table"
    JSON = "JSON"
    SQLITE = "an SQLite database"
    WORKBOOK = "a workbook or an archive"


_BEGINNINGS = {
    FileKind.SQLITE: rb"SQLite format 3\0",
    FileKind.WORKBOOK: rb"PK\x03\x04|\xd0\xcf\x11\xe0|\x1f\x8b",
    # In UTF-16, which PowerShell writes, every other byte is zero.
    FileKind.JSON: rb'(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*(\[[\s\0]*)?\{[\s\0]*"',
}


def kind_of(path: Path) -> FileKind:
    """A pipe can be read only once, and reading a table explains why a file cannot be read."""
    try:
        if not path.is_file():
            return FileKind.TABLE
        with path.open("rb") as file:
            head = file.read(256)
    except OSError:
        return FileKind.TABLE
    return next((k for k, start in _BEGINNINGS.items() if re.match(start, head)), FileKind.TABLE)
