"""The archiver under test, and the instrument that tests it. Each has a real bug."""

import random
import struct
import zlib
from collections.abc import Callable
from itertools import accumulate, pairwise

Log = list[float]
Comparer = Callable[[Log, Log], bool]

READINGS_A_DAY = 24 * 60
DAYS = 14


def freezer_log() -> Log:
    """Degrees, once a minute. The door is left open for an hour on the ninth day."""
    chance = random.Random(1)
    drift = accumulate(int(chance.random() * 5) - 2 for _ in range(DAYS * READINGS_A_DAY))
    door_open = range(8 * READINGS_A_DAY, 8 * READINGS_A_DAY + 60)
    return [(step - 1800 + 900 * (i in door_open)) / 100 for i, step in enumerate(drift)]


def _through_rounding(log: Log) -> Log:
    return [round(reading * 100) / 100 for reading in log]


def _through_deltas(log: Log) -> Log:
    """The archiver's bug: a step of more than 1.27 degrees does not fit in its byte."""
    hundredths = [round(reading * 100) for reading in log]
    stored = bytes((after - before) % 256 for before, after in pairwise(hundredths))
    steps = struct.unpack(f"{len(stored)}b", stored)
    return [total / 100 for total in accumulate(steps, initial=hundredths[0])]


def _through_zlib(log: Log) -> Log:
    layout = f"{len(log)}d"
    stored = zlib.compress(struct.pack(layout, *log))
    return list(struct.unpack(layout, zlib.decompress(stored)))


# Each step of the archiver writes a log and reads it back.
STEPS: dict[str, Callable[[Log], Log]] = {
    "cause=rounding": _through_rounding,
    "cause=deltas": _through_deltas,
    "cause=zlib": _through_zlib,
}


def first_damage(log: Log) -> int:
    """The place of the first reading that the whole archiver gets wrong."""
    restored = log
    for step in STEPS.values():
        restored = step(restored)
    return next(place for place, reading in enumerate(log) if reading != restored[place])


def hasty_comparer(one: Log, other: Log) -> bool:
    """The instrument's bug: it looks at the first day only."""
    return one[:READINGS_A_DAY] == other[:READINGS_A_DAY]


def notices_damage(same: Comparer, log: Log) -> bool:
    """Test a comparer on a log whose last reading was changed on purpose."""
    return not same(log, [*log[:-1], log[-1] + 1])
