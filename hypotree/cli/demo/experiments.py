"""The experiments. Each really packs, compresses and reads back generated readings."""

import random
import struct
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

READINGS_A_DAY = 24 * 60
DAYS = 14
LARGEST_SHARE = 0.15

_FORMATS = {"float16": "e", "float32": "f", "int16": "h"}


@dataclass(frozen=True)
class Finding:
    success: float
    depth: int
    notes: str


def freezer_log() -> list[float]:
    """Degrees, once a minute. The door is left open for an hour on the ninth day."""
    chance = random.Random(1)
    drift = accumulate(int(chance.random() * 5) - 2 for _ in range(DAYS * READINGS_A_DAY))
    door_open = range(8 * READINGS_A_DAY, 8 * READINGS_A_DAY + 60)
    return [(step - 1800 + 900 * (i in door_open)) / 100 for i, step in enumerate(drift)]


def run_experiment(node_ids: Sequence[str], log: list[float]) -> Finding:
    """One idea is tried on the first day's readings, and a combination on all of them."""
    first_day = log[:READINGS_A_DAY]
    if node_ids[0] in _CLAIMS:
        return _CLAIMS[node_ids[0]](first_day)
    settings = dict(node_id.split("=") for node_id in node_ids)
    if len(settings) == 1:
        return _round_trip(first_day, settings, depth=1, largest_share=1)
    return _round_trip(log, settings, depth=2, largest_share=LARGEST_SHARE)


def size_as_text(readings: list[float]) -> int:
    return sum(len(f"{reading:.2f}\n") for reading in readings)


def _repeats(readings: list[float]) -> Finding:
    share = sum(a == b for a, b in pairwise(readings)) / len(readings)
    return Finding(float(share > 0.5), 1, f"{share:.0%} of readings repeat")


def _run_lengths(readings: list[float]) -> Finding:
    share = 3 * len(list(groupby(readings))) / size_as_text(readings)
    return Finding(float(share < LARGEST_SHARE), 1, f"{share:.0%} of the size")


_CLAIMS: dict[str, Callable[[list[float]], Finding]] = {
    "repeats": _repeats,
    "run-lengths": _run_lengths,
}


def _round_trip(
    readings: list[float], settings: dict[str, str], depth: int, largest_share: float
) -> Finding:
    number = settings.get("number", "int16")
    apply, undo = _FILTERS[settings.get("filter", "none")]
    archive = zlib.compress(apply(_pack(readings, number)), int(settings.get("zlib", 0)))
    restored = _unpack(undo(zlib.decompress(archive)), number)
    for index, (reading, read_back) in enumerate(zip(readings, restored, strict=True)):
        if reading != read_back:
            day = index // READINGS_A_DAY + 1
            return Finding(0, depth, f"on day {day}, {reading} comes back as {read_back:.9g}")
    share = len(archive) / size_as_text(readings)
    return Finding(1 if share < largest_share else 0.5, depth, f"exact, {share:.0%} of the size")


def _pack(readings: list[float], number: str) -> bytes:
    values = [round(reading * 100) for reading in readings] if number == "int16" else readings
    return struct.pack(f"<{len(values)}{_FORMATS[number]}", *values)


def _unpack(data: bytes, number: str) -> list[float]:
    scale = 100 if number == "int16" else 1
    return [value / scale for (value,) in struct.iter_unpack(f"<{_FORMATS[number]}", data)]


def _to_deltas(data: bytes) -> bytes:
    """The first value, then each step in one byte. A large step overflows: that is the trap."""
    words = [word for (word,) in struct.iter_unpack("<H", data)]
    return data[:2] + bytes((after - before) % 256 for before, after in pairwise(words))


def _from_deltas(data: bytes) -> bytes:
    words = accumulate(struct.unpack(f"<H{len(data) - 2}b", data))
    return b"".join(struct.pack("<H", word % 65536) for word in words)


def _shuffle(data: bytes) -> bytes:
    """The low bytes, then the high ones, which hardly change."""
    return data[::2] + data[1::2]


def _unshuffle(data: bytes) -> bytes:
    half = len(data) // 2
    return bytes(byte for pair in zip(data[:half], data[half:], strict=True) for byte in pair)


_FILTERS: dict[str, tuple[Callable[[bytes], bytes], Callable[[bytes], bytes]]] = {
    "none": (bytes, bytes),
    "delta": (_to_deltas, _from_deltas),
    "shuffle": (_shuffle, _unshuffle),
}
