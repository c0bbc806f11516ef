"""Reads the files that people write, however their editor saved them. Replaces and hashes files."""

import codecs
import hashlib
import math
import os
import secrets
import shutil
import sys
from collections.abc import Collection
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

from hypotree.model.errors import Refusal

MAX_FILE_BYTES = 16 * 1024 * 1024
BYTE_ORDER_MARK = "\ufeff"

# In order of preference. UTF-32 and UTF-16 are candidates only after a byte order mark.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Read a text file, dropping its byte order mark and turning every line ending into LF."""
    text, _ = read_verbatim(path, max_bytes)
    return text.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n").replace("\r", "\n")


def read_verbatim(path: Path, max_bytes: int = MAX_FILE_BYTES) -> tuple[str, str]:
    """Read a text file unchanged. Also return the encoding that gives the same bytes back."""
    from charset_normalizer import from_bytes  # many runs read no file

    content = read_bytes(path, max_bytes)
    # Left to itself, the library trusts a "charset=" in the text and ranks by how natural a sample
    # looks. Both can take valid UTF-8 for cp1252, so we only ask it which encodings fit.
    readings = from_bytes(
        content,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
        threshold=math.inf,
        steps=1,
        chunk_size=16,
    )
    best = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    # A file that starts with a mark and does not follow it is damaged.
    if best is None or "\0" in str(best) or (content.startswith(_MARKS) and not best.bom):
        raise Refusal(f"{path} is not text in a known encoding. Save it as UTF-8.")
    text = BYTE_ORDER_MARK * best.bom + str(best)
    byte_orders = (best.encoding + order for order in ("", "_le", "_be"))
    return text, next(encoding for encoding in byte_orders if text.encode(encoding) == content)


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise Refusal(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error
    if len(content) > max_bytes:
        raise Refusal(f"{path} is larger than {max_bytes:,} bytes. Split it into smaller files.")
    return content


def read_yaml(path: Path, typed_keys: Collection[str] = ()) -> object:
    """Read YAML as dicts, lists and strings: `on`, `1e-3` and `3.10` stay as they were typed.

    An unquoted `null`, `~` or empty value is None. At any depth below a key in `typed_keys`,
    unquoted values are also read as YAML 1.2 numbers and booleans. Keys are always strings.
    """
    from hypotree.project.literal_yaml import parse_yaml  # most runs never need to import yaml

    return parse_yaml(read_text(path), str(path), typed_keys)


def beginning_of(path: Path, size: int) -> bytes | None:
    """Return a file's first bytes. None if it is unreadable, or a pipe or device."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return None


def replace_file(path: Path, content: bytes, *, make_folders: bool = False) -> None:
    """Write a file in one step, so that a failure keeps the old one and nobody reads half of it.

    A link is followed, and the permissions of the old file are kept.
    """
    target = Path(os.path.realpath(path))
    exists = os.path.lexists(target)
    if exists and not (os.access(target, os.W_OK) and target.is_file()):
        raise Refusal(f"Cannot write {path}: it is read-only, or is not a plain file.")
    draft = target.with_name(f".hypotree-{secrets.token_hex(8)}.tmp")
    try:
        if make_folders:
            target.parent.mkdir(parents=True, exist_ok=True)
        # The old file may be private, so the draft is never more open than it.
        draft.touch(0o600 if exists else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            _copy_access(target, draft)
        draft.replace(target)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_access(source: Path, target: Path) -> None:
    if sys.platform != "win32":
        status = source.stat()
        with suppress(PermissionError):
            os.chown(target, status.st_uid, status.st_gid)
    shutil.copymode(source, target)


def digest_of_stream(file: IO[bytes]) -> str:
    """Return the SHA-256 of an open file, from its beginning."""
    file.seek(0)
    return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()


def digest_of_file(path: Path) -> str | None:
    """Return a file's SHA-256. None if it is unreadable, or a pipe or device that may not end."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return digest_of_stream(file)
    except OSError:
        return None
