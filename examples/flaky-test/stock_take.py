"""A test that fails now and then: it counts two shelves, and compares the report with last week's.

Each option switches off one thing that a colleague suspects.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import uniform

SHELVES = [("bolts", 40), ("nuts", 2)]
LAST_WEEK = "42 items: bolts, nuts"


def main(options: list[str]) -> int:
    counts = {"total": 0}

    def count(shelf: tuple[str, int]) -> str:
        time.sleep(uniform(0, 0.008))  # The walk to the shelf.
        so_far = counts["total"]
        time.sleep(0.002)
        counts["total"] = so_far + shelf[1]
        return shelf[0]

    with ThreadPoolExecutor(1 if "--one-thread" in options else 2) as pool:
        kinds = set(pool.map(count, SHELVES))
    names = sorted(kinds) if "--sorted" in options else kinds
    stamp = 0 if "--frozen-clock" in options else time.time()
    report = f"{stamp}\n{counts['total']} items: {', '.join(names)}"
    if "--in-memory" not in options:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "report").write_text(report, encoding="utf-8")
            report = Path(folder, "report").read_text(encoding="utf-8")
    return 0 if report.splitlines()[1] == LAST_WEEK else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
