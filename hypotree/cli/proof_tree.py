"""Prints a proof, or the answer to "why not", as a tree in colour."""

from rich.text import Text

from hypotree.cli.badges import STATUS_STYLES
from hypotree.cli.terminal import show, text
from hypotree.tools.reasons import Explanation
from hypotree.views.proof import Line

# A line that wraps keeps its vertical guides, but does not branch again.
_WRAPPED_GUIDE = str.maketrans("├└─", "│  ")
_DIM_KINDS = {"absent", "repeat", "elided"}


def show_proof(explanation: Explanation) -> None:
    outline = explanation.outline
    for guide, line in zip(outline.guides, outline.lines, strict=True):
        wrapped = guide.translate(_WRAPPED_GUIDE) or "│ "
        show(_in_colour(line), lead=(guide, "dim"), hang=(wrapped, "dim"))


def _in_colour(line: Line) -> Text:
    is_plain = line.depth or line.kind == "remark"
    style = "dim" if line.kind in _DIM_KINDS else "" if is_plain else "bold"
    sentence = text((line.sentence, style))
    for status, colour in STATUS_STYLES.items():
        sentence.highlight_words([status], colour)
    aside = (line.aside("--max-depth"), "blue" if line.evidence_ids else style)
    location = (f"  [{line.location}]" if line.location else "", "dim cyan")
    return text(sentence, aside, (line.ending, style), location)
