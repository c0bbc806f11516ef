"""Writes and reads exports of the log, which are JSON Lines: a header, then one event a line.

This format is permanent. To change it, raise `_FORMAT_VERSION` and keep reading the old one.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from hypotree.model import codec
from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.events import PAYLOAD_TYPES, PAYLOAD_VERSION, Event, Payload
from hypotree.model.text import count_of
from hypotree.store.database import DamagedStore
from hypotree.store.store import Store
from hypotree.transfer.admission import ImportedEvent

_FORMAT = "hypotree-log"
_FORMAT_VERSION = 1
_UPGRADE = "It may come from a newer hypotree: upgrade to read it."


@dataclass(frozen=True)
class _Line:
    seq: int
    batch: int
    recorded_at: str
    author: str
    type: str
    version: int
    payload: dict[str, Any]


def lines_of(store: Store) -> Iterator[str]:
    """Yield the export's lines. They are ASCII, so a shell that recodes pipes cannot harm them."""
    length, _ = store.log.end()
    yield _json({"format": _FORMAT, "version": _FORMAT_VERSION, "events": length})
    for expected, event in enumerate(store.log.events(), 1):
        if event.seq != expected:
            raise DamagedStore(store.db.name, f"it is damaged, as event {expected} is missing")
        signature = (event.seq, event.batch, event.recorded_at, event.author)
        payload = json.loads(codec.encode(event.payload))
        yield _json(vars(_Line(*signature, event.type, PAYLOAD_VERSION, payload)))


def starts_like_json(head: bytes) -> bool:
    """Tell whether a file's first bytes open a JSON object, or a list of objects."""
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', _decode(head, errors="replace")))


def read(content: bytes, name: str) -> list[ImportedEvent]:
    """Parse an export into events. A refusal gives `name` and the faulty line."""
    numbered = enumerate(_text(content, name).split("\n"), 1)
    lines = [(f"{name}, line {number}", line) for number, line in numbered if line.strip()]
    if not lines:
        raise Refusal(f"{name} is empty. Give what `hypotree export` wrote.")
    (place, header), *rest = lines
    with refusals_at(place), _plain_errors():
        promised = _promised_events(header)
    entries: list[ImportedEvent] = []
    for place, line in rest:
        with refusals_at(place), _plain_errors():
            if len(entries) == promised:
                raise Refusal(f"The header promises only {count_of(promised, 'event')}.")
            entries.append(ImportedEvent(place, _event(line)))
    if len(entries) < promised:
        raise Refusal(
            f"{place}: The export ends here, after {len(entries)} of {promised} events. "
            "It was cut short, or lines were removed."
        )
    return entries


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _decode(content: bytes, errors: str = "strict") -> str:
    """Decode by JSON's own rule, which allows only Unicode: a stray byte is damage, not cp1252."""
    return content.decode(json.detect_encoding(content), errors)


def _text(content: bytes, name: str) -> str:
    try:
        return _decode(content)
    except UnicodeDecodeError as error:
        number = _decode(error.object[: error.start], errors="replace").count("\n") + 1
        raise Refusal(f"{name}, line {number}: This is not {error.encoding} text.") from None


def _promised_events(line: str) -> int:
    match json.loads(line):
        case {"format": kind, "version": int(version)} if (
            kind == _FORMAT and version > _FORMAT_VERSION
        ):
            raise Refusal(f"This export has format version {version}. {_UPGRADE}")
        case {"format": kind, "version": 1, "events": int(events)} if (
            kind == _FORMAT and events >= 0
        ):
            return events
    raise Refusal("This is not the header that `hypotree export` writes first.")


def _event(text: str) -> Event:
    given = json.loads(text)
    line = codec.decode(_Line, text)
    if line.type not in PAYLOAD_TYPES or not 1 <= line.version <= PAYLOAD_VERSION:
        raise Refusal(f"There is no event {line.type[:40]!r} of version {line.version}. {_UPGRADE}")
    payload: Payload = codec.decode(PAYLOAD_TYPES[line.type], json.dumps(given["payload"]))
    return Event(line.seq, line.batch, line.recorded_at, line.author, payload)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        if name := codec.unknown_field(error):
            raise Refusal(f"There is no field {name!r}, and it would be lost. {_UPGRADE}") from None
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))[:80] or "This line"
        raise Refusal(f"{field} is wrong: {first['msg']}.") from None
    except (ValueError, RecursionError):
        raise Refusal("This is not a whole line of JSON. The file may be cut short.") from None
