"""Python values as clingo terms, and back."""

import re

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})
_NEEDS_ESCAPE = re.compile(r'[\\"\n]')


def quote(text: str) -> str:
    """`text` as a clingo string. These three are the only escapes that its lexer has."""
    return f'"{text.translate(_ESCAPES) if _NEEDS_ESCAPE.search(text) else text}"'
