"""Reads the files that people write, however their editor saved them, and hashes files."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import IO

from hypotree.model.errors import Refusal

MAX_FILE_BYTES = 16 * 1024 * 1024

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKED_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
BYTE_ORDER_MARK = "\ufeff"

_CHUNK_BYTES = 1024 * 1024


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """The file's text, with no byte order mark and with every line ending as LF."""
    text, _ = read_verbatim(path, max_bytes)
    return text.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n").replace("\r", "\n")


def read_verbatim(path: Path, max_bytes: int = MAX_FILE_BYTES) -> tuple[str, str]:
    """The file's text, and the encoding that turns it back into the same bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise Refusal(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error
    if len(content) > max_bytes:
        raise Refusal(f"{path} is larger than {max_bytes:,} bytes. Split it into smaller files.")
    marked = [e for e in _MARKED_ENCODINGS if content.startswith(BYTE_ORDER_MARK.encode(e))]
    for encoding in marked[:1] or ["utf-8", "cp1252"]:
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := content.decode(encoding)):
                return text, encoding
    raise Refusal(f"{path} is not text in a known encoding. Save it as UTF-8.")


def read_yaml(path: Path, typed_keys: Collection[str] = ()) -> object:
    """The file as dicts, lists and strings: `on`, `1e-3` and `3.10` stay as they were typed.

    An unquoted `null`, `~` or empty value is None. At any depth below a key in `typed_keys`,
    unquoted values are also read as YAML 1.2 numbers and booleans. Keys are always strings.
    """
    from hypotree.project.literal_yaml import parse_yaml  # most runs never need to import yaml

    return parse_yaml(read_text(path), str(path), typed_keys)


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
