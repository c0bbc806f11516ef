"""The skill, which is the guide that the server offers, under a heading that hosts read."""

from importlib.resources import files

_HEADING = """\
---
name: hypotree
description: Runs an investigation with the hypotree MCP tools. Use it to find the cause of a bug, \
improve on a baseline, tune settings, test ideas, or take over such work, whenever that takes more \
than one experiment.
license: MIT
---
"""


def skill(notice: str) -> str:
    guide = files("hypotree.server").joinpath("guide.md").read_text(encoding="utf-8")
    return f"{_HEADING}\n{notice}\n\n{guide}"
