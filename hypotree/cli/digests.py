"""The SHA-256 of files, however large."""

import hashlib
from pathlib import Path
from typing import IO

_CHUNK_BYTES = 1024 * 1024


def digest_of_stream(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    file.seek(0)
    while chunk := file.read(_CHUNK_BYTES):
        digest.update(chunk)
    return digest.hexdigest()


def digest_of_file(path: Path) -> str | None:
    """None unless it is a regular file that can be read. A pipe or a device might never end."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return digest_of_stream(file)
    except OSError:
        return None
