"""Pack a sensor log with the given LZMA settings, and print its size."""

import argparse
import lzma
import math
import random
import struct
import sys


def sensor_log() -> bytes:
    """Eight bytes a reading: the time, the temperature and the pressure."""
    noise = random.Random(0)
    readings = (
        (60 * i, 2000 + 500 * math.sin(i / 200) + 4 * noise.random(), 9900 + i / 9 + noise.random())
        for i in range(4000)
    )
    return b"".join(struct.pack("<IHH", *map(int, reading)) for reading in readings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("delta", "lc", "lp", "pb"):
        parser.add_argument(f"--{name}", type=int, required=True)
    settings = parser.parse_args()
    if settings.lc + settings.lp > 4:
        sys.exit("LZMA allows lc and lp only four bits between them")

    delta = [{"id": lzma.FILTER_DELTA, "dist": settings.delta}] if settings.delta else []
    coder = {
        "id": lzma.FILTER_LZMA2,
        "dict_size": 1 << 16,
        "lc": settings.lc,
        "lp": settings.lp,
        "pb": settings.pb,
    }
    log = sensor_log()
    print(f"bytes: {len(lzma.compress(log, filters=[*delta, coder]))} of {len(log)}")


if __name__ == "__main__":
    main()
