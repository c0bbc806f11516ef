"""Keeps files that were ejected from release 1.0 from misreading facts that came later.

For example, `passed` then meant that a node met the target of every goal above it. A rule of that
time gets the conditions that say so today. It gets no other correction.
"""

import re
from collections.abc import Mapping

from hypotree.asp.lexer import statements

_MEETS_TARGET = "not missed({0}, Goal), not unmeasured({0}, Goal), not ranked({0}, Goal)"
_CONDITIONS = {
    "conflicts.lp": {"combines_answers": "not trial(Node)", "conflict": "not trial(Failure)"},
    "dead.lp": {"alternatives_are_dead": "not tunes(Node)"},
    "goals.lp": {
        "delivers_measured": _MEETS_TARGET.format("Node"),
        "met": "not weighed(Goal), not tunes(Goal)",
        "met_by_alternative": "not weighed(Goal)",
        "alternatives_are_out": "not tunes(Goal)",
    },
    "retired.lp": {"answered": "not together(Question)"},
    "search.lp": {
        "reaches": _MEETS_TARGET.format("Candidate"),
        "starves": "not conditional(Goal, Question)",
    },
}


def with_later_conditions(project: Mapping[str, str]) -> dict[str, str]:
    """The project's files. Every line keeps its number."""
    return {
        file: _with_conditions(text, _CONDITIONS[file]) if file in _CONDITIONS else text
        for file, text in project.items()
    }


def _with_conditions(text: str, by_rule: Mapping[str, str]) -> str:
    if any(name in text for added in by_rule.values() for name in re.findall(r"\w+\(", added)):
        return text  # It is of a later release.
    pieces, done = list[str](), 0
    for tokens in statements(text):
        names = re.findall(r"%!\s*(\w+)\s*:", text[done : tokens[0].start])
        rule = text[tokens[0].start : tokens[-1].end]
        added = by_rule.get(names[-1], "") if names else ""
        if added and {token.text for token in tokens} >= {*re.findall(r"[A-Z]\w*", added)}:
            rule = rule.replace(":-", f":- {added},", 1)
        pieces += text[done : tokens[0].start], rule
        done = tokens[-1].end
    return "".join(pieces) + text[done:]
