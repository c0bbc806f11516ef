"""Turns a predicate's wording into its opposite, where plain English makes that safe."""

import re
from collections.abc import Collection

from hypotree.logic.wording import placeholders

# In "is confirmed and alive", a "not" would seem to deny only the first half.
_COMPOUND = re.compile(r"[,;:]|\b(?:and|but|not|no|only|all|some)\b")
_SUBJECT = r"^(\{[\w']+\})"
_REWRITES = [
    (re.compile(rf"{_SUBJECT} (is|was|can) "), r"\1 \2 not "),
    (re.compile(rf"{_SUBJECT} has an? "), r"\1 has no "),
    (re.compile(rf"{_SUBJECT} (?:has )?([a-z]+[^e ]ed)\b(?!.* or )"), r"\1 has not \2"),
    (re.compile(rf"{_SUBJECT} has (?=[a-z]+ \{{)"), r"\1 does not have "),
    (re.compile(rf"{_SUBJECT} fell "), r"\1 has not fallen "),
    (re.compile(rf"{_SUBJECT} ([a-z]+[^aeiosu ])s\b(?!.* or )"), r"\1 does not \2"),
    (re.compile(r"^there is an? "), "there is no "),
    (re.compile(r"^every "), "not every "),
]


def negated(wording: str, unknown: Collection[str]) -> str | None:
    """Denies `wording` for any value of its `unknown` variables. None if it cannot be sure."""
    if _COMPOUND.search(wording):
        return None
    subject, _, rest = wording.partition(" ")
    if subject in {f"{{{name}}}" for name in unknown}:
        # Only the node's own part of the graph was looked at, so say no more than that.
        is_general = set(placeholders(wording)) <= set(unknown)
        nothing = "nothing connected to it" if is_general else "nothing"
        return _with_anything(f"{nothing} {rest}", unknown)
    rewritten = (pattern.sub(opposite, wording) for pattern, opposite in _REWRITES)
    opposite = next((text for text in rewritten if text != wording), None)
    return opposite and _with_anything(opposite, unknown)


def _with_anything(wording: str, unknown: Collection[str]) -> str:
    for name in unknown:
        placeholder, noun = re.escape(f"{{{name}}}"), re.escape(name.lower())
        wording = re.sub(rf"\b(?:the )?{noun} {placeholder}", f"any {name.lower()}", wording)
        wording = re.sub(rf" at {placeholder} \w+$", "", wording)  # An amount, and its unit.
        wording = re.sub(placeholder, "anything", wording)
    return wording
