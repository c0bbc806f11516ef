"""Prints how small a log compresses when sorted, as a share of its size when not."""

import random
import zlib


def compressed_size(lines: list[str]) -> int:
    return len(zlib.compress("\n".join(lines).encode(), 9))


rng = random.Random(0)
log = [
    f"{rng.choice(['GET', 'PUT'])} /items/{rng.randrange(200)} {rng.choice([200, 404, 500])}"
    for _ in range(5000)
]
print(f"ratio: {compressed_size(sorted(log)) / compressed_size(log):.3f}")
