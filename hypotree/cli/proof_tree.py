"""A proof, in colour."""

import re
from itertools import chain, repeat

from hypotree.cli.badges import STATUS_STYLES
from hypotree.cli.terminal import show, text
from hypotree.views.bounds import Json

_GUIDE = re.compile(r"(?:(?:│  |   )*[├└]─ )?")
_UNDER_A_GUIDE = str.maketrans("├└─", "│  ")
_KIND_STYLES = {"absent": "dim", "repeat": "dim", "elided": "dim"}


def show_proof(explanation: Json) -> None:
    """The text has every line. The list of steps, which says what they are, may end sooner."""
    steps: chain[Json] = chain(explanation["proof"], repeat({}))
    for line, step in zip(explanation["text"].split("\n"), steps, strict=False):
        sentence = _GUIDE.sub("", line, count=1)
        guide = line.removesuffix(sentence)
        if step.get("kind") == "elided":
            sentence = sentence.replace("raise max_depth", "raise --max-depth")
        words = text((sentence, _KIND_STYLES.get(step.get("kind", ""), "" if guide else "bold")))
        for status, style in STATUS_STYLES.items():
            words.highlight_words([status], style)
        words.highlight_regex(r"(?<=  )\[[^\[]+\.lp:\d+\]$", "dim cyan")
        if step.get("evidence_ids"):
            words.highlight_regex(r"\(result #.*", "blue")
        show(words, lead=(guide, "dim"), hang=(guide.translate(_UNDER_A_GUIDE) or "│ ", "dim"))
