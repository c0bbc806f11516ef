"""The reference page of the rules."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

from dev.reference.markdown import in_code, table
from hypotree.asp.inventory import inventory
from hypotree.asp.ruleset import builtin_rules
from hypotree.model.nodes import Status
from hypotree.model.predicates import PUBLIC, Kind, Layer, Predicate, Role
from hypotree.model.readings import Verdict

_KINDS = {
    Kind.NODE: "id",
    Kind.HYPOTHESIS: "id",
    Kind.QUESTION: "text",
    Kind.READING: "number",
    Kind.TEXT: "text",
    Kind.NUMBER: "number",
    Kind.DECIMAL: "number",
    Kind.TEXT_OR_NUMBER: "text or number",
    Kind.STATUS: "status",
    Kind.VERDICT: "verdict",
}


def rule_reference() -> Iterator[str]:
    yield "# Rule reference"
    yield (
        "What a rule can read and conclude, and every built-in rule. To write your first, see "
        "[Add your own rules](../guide/rules.md). [The rule language](rule-language.md) has "
        "the syntax."
    )
    yield (
        "The predicates in the first two tables are public, and will not change between releases. "
        "Nor will the `why` values in replies, though more may come. The built-in rules, their "
        "names and their other predicates may change, so keep those out of rules and queries."
    )
    yield from _conditions()
    yield from _conclusions()
    yield from _builtin_rules()


def _conditions() -> Iterator[str]:
    meanings = inventory(builtin_rules()).meanings
    yield "## What a rule can read"
    yield table(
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
        "- [Numbers](rule-language.md#numbers) are exact, and are written as they are: "
        "`1.02`, `1e-4`. "
        "`value` gives a measurement as it was recorded. `metric` gives it in thousandths, "
        "rounded, for rules that were written for release 1.0.\n"
        f"- A status is one of {_words(Status)}.\n"
        f"- A verdict is one of {_words([Verdict.PASSED, Verdict.FAILED, Verdict.SHORT])}.\n"
        f"- {_standing()} describe the "
        "[standing reading](concepts.md#from-results-to-a-reading). `reading` has every result "
        "that has not lapsed, been retracted or been discounted. In a rule for `discount`, it "
        "has every result that is not retracted, each with the verdict that it has alone."
    )


def _conclusions() -> Iterator[str]:
    yield "## What a rule can conclude"
    yield (
        "These are the hooks. `Why` is a reason of your choice, such as `over_budget`. Every rule "
        "may read all that comes from the log, with or without `not`, except as noted for "
        "`discount`. The last column says what else it may read, directly or through a helper."
    )
    hooks = [entry for entry in PUBLIC.values() if entry.role is Role.HOOK]
    yield table(
        ("Hook", "Effect", "May also read"),
        ((f"`{hook.usage}`", hook.effect, _readable_by(hook)) for hook in hooks),
    )


def _standing() -> str:
    return in_code(entry.name for entry in PUBLIC.values() if entry.layer is Layer.STANDING)


def _readable_by(hook: Predicate) -> str:
    if hook.layer < Layer.STANDING:
        return f"Nothing. Nor may it read {_standing()}, which depend on what counts"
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
        yield f"### [{file}](../../rules/{file})"
        opening = takewhile(lambda line: line.startswith("% "), rules.builtin[file].split("\n"))
        yield " ".join(line.removeprefix("% ") for line in opening)
        yield table(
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
    return in_code(value.lower() for value in values)
