"""Export some rows, and fail if they read back differently. Each setting works on its own."""

import csv
import gzip
import io
import os
import sys

ROWS = [["Zoë", "Oslo, Norway"], ["Ada", 'the "City"'], ["Đức", "Huế"]]


def setting(name: str) -> str:
    return os.environ[f"HYPOTREE_ANSWER_{name.upper()}"]


def delimiter() -> str:
    return {"comma": ",", "tab": "\t"}[setting("delimiter")]


def encode(rows: list[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=delimiter(),
        quoting={"minimal": csv.QUOTE_MINIMAL, "all": csv.QUOTE_ALL}[setting("quoting")],
        lineterminator={"lf": "\n", "crlf": "\r\n"}[setting("newline")],
    ).writerows(rows)
    data = text.getvalue().encode(setting("encoding"))
    return gzip.compress(data) if setting("compression") == "gzip" else data


def decode(data: bytes) -> list[list[str]]:
    if setting("compression") == "gzip":
        data = gzip.decompress(data)
    text = io.StringIO(data.decode(setting("encoding")), newline="")
    return list(csv.reader(text, delimiter=delimiter()))


def main() -> None:
    rows = sorted(ROWS) if setting("order") == "sorted" else ROWS
    if setting("header") == "yes":
        rows = [["name", "city"], *rows]
    batches = [[row] for row in rows] if setting("writes") == "by-row" else [rows]
    read_back = decode(b"".join(map(encode, batches)))
    for wrote, read in zip(rows, read_back, strict=True):
        if wrote != read:
            sys.exit(f"wrote {wrote[0]!a}, but read {read[0]!a}")


if __name__ == "__main__":
    main()
