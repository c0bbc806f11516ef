"""Text from users, made safe to show."""

_ELLIPSIS = "…"


def one_line(text: str, limit: int | None = None) -> str:
    """`text` for one terminal line of at most `limit` characters.

    Line breaks, escape codes and other invisible characters are spelt out, as in `\\n`, so
    that they do nothing, and two ids that differ only in them still look different.
    """
    if limit is not None:
        text = text[: limit + 1]
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    if limit is not None and len(text) > limit:
        return text[: limit - 1] + _ELLIPSIS if limit > 0 else ""
    return text
