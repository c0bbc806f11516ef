"""Writes the reference pages from the code that they describe. Run it with `make docs`.

To add a page, write a function that yields its blocks of Markdown, and list it in `PAGES`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from pathlib import Path

from hypotree.logic.inventory import inventory
from hypotree.logic.ruleset import builtin_rules
from hypotree.logic.vocabulary import PUBLIC, Kind, Predicate, Role
from hypotree.model.nodes import Status
from hypotree.model.readings import Verdict

DOCS = Path(__file__).parent
_NOTICE = "<!-- Written by docs/generate.py. Edit its sources, and run `make docs`. -->"

_KINDS = {
    Kind.NODE: "id",
    Kind.HYPOTHESIS: "id",
    Kind.QUESTION: "text",
    Kind.READING: "number",
    Kind.TEXT: "text",
    Kind.NUMBER: "number",
    Kind.TEXT_OR_NUMBER: "text or number",
    Kind.STATUS: "status",
    Kind.VERDICT: "verdict",
}
_EFFECTS = {
    "refute": "It is INVALIDATED. What rests on it is pruned, and it is out as an answer",
    "prune": "It is PRUNED, with the same consequences",
    "confirm": "It is VERIFIED, unless it is dead or doubted",
    "doubt": "It is NEEDS_REVISION, unless it is dead. It is offered again, and its children wait",
    "retire": "It is EXHAUSTED, unless it is dead, doubted or confirmed",
    "withhold": "It is not offered for a test",
    "prefer": "It is offered first",
    "incompatible": "The two are kept out of one combination",
    "warn": "The rule's wording is shown as a warning",
}


def rule_reference() -> Iterator[str]:
    yield "# Rule reference"
    yield (
        "What a rule can read and conclude, and every built-in rule. To write your first, see "
        "[Writing rules](rules.md)."
    )
    yield (
        "The predicates in the first two tables are public, and will not change between releases. "
        "Everything else may: the built-in rules, their names (and so the `why` values in "
        "replies), and the internal predicates that they use."
    )
    yield from _conditions()
    yield from _conclusions()
    yield from _builtin_rules()


def _conditions() -> Iterator[str]:
    meanings = inventory(builtin_rules()).meanings
    yield "## What a rule can read"
    yield _table(
        ("Predicate", "Holds when", "Arguments", "From"),
        (
            (
                f"`{entry.usage}`",
                _with_variables(meanings[entry.signature].wording),
                ", ".join(_KINDS[kind] for kind in entry.kinds),
                "the log" if entry.role is Role.INPUT else "the rules",
            )
            for entry in PUBLIC.values()
            if entry.role is not Role.HOOK
        ),
    )
    yield (
        '- Ids and text go in double quotes: `tag(Node, "gpu")`.\n'
        "- Numbers are whole, and have 32 bits. A metric is multiplied by 1,000, and a parameter "
        "that is not a whole number is text.\n"
        f"- A status is one of {_words(Status)}.\n"
        f"- A verdict is one of {_words([Verdict.PASSED, Verdict.FAILED, Verdict.SHORT])}.\n"
        "- `passed`, `failed`, `short`, `stale` and `metric` describe the "
        "[standing reading](concepts.md#from-results-to-a-reading). `reading` has every result "
        "that has not lapsed or been retracted."
    )


def _conclusions() -> Iterator[str]:
    yield "## What a rule can conclude"
    yield (
        "These are the hooks. `Why` is a reason of your choice, such as `over_budget`. Every rule "
        "may read all that comes from the log, with or without `not`. The last column says what "
        "else it may read, directly or through a helper."
    )
    hooks = [entry for entry in PUBLIC.values() if entry.role is Role.HOOK]
    yield _table(
        ("Hook", "Effect on the node", "May also read"),
        ((f"`{hook.usage}`", _EFFECTS[hook.name], _readable_by(hook)) for hook in hooks),
    )


def _readable_by(hook: Predicate) -> str:
    return "; ".join(
        f"`{entry.name}`" + (", but not under `not`" if entry.layer == hook.layer else "")
        for entry in PUBLIC.values()
        if entry.role is Role.DERIVED and entry.layer <= hook.layer
    )


def _builtin_rules() -> Iterator[str]:
    rules = builtin_rules()
    yield "## The built-in rules"
    yield "`hypotree rules eject NAME` copies one of these files into your project, to edit."
    for file, entries in groupby(inventory(rules).rules, key=lambda entry: entry.file):
        yield f"### [{file}](../rules/{file})"
        opening = takewhile(lambda line: line.startswith("% "), rules.builtin[file].split("\n"))
        yield " ".join(line.removeprefix("% ") for line in opening)
        yield _table(
            ("Rule", "Concludes", "Wording"),
            (
                (
                    f"`{entry.name}`",
                    ", ".join(f"`{head.predicate}`" for head in sorted(entry.heads)),
                    _with_variables(entry.wording or ""),
                )
                for entry in entries
            ),
        )


def _with_variables(wording: str) -> str:
    return re.sub(r"\{(\w+)\}", r"*\1*", wording)


def _words(values: Iterable[str]) -> str:
    return ", ".join(f"`{value.lower()}`" for value in values)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


PAGES: dict[str, Callable[[], Iterable[str]]] = {"rule-reference.md": rule_reference}


def render(page: str) -> str:
    return "\n\n".join(filter(None, [_NOTICE, *PAGES[page]()])) + "\n"


if __name__ == "__main__":
    for name in PAGES:
        (DOCS / name).write_text(render(name), encoding="utf-8", newline="\n")
