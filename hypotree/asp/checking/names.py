"""Checks the names of the predicates that rules read and conclude.

clingo does not object to a misspelt predicate. It takes it to be false, and the rule never fires.
"""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from hypotree.asp.checking.project import CheckedRules, Complaint, name_of
from hypotree.asp.helper_names import as_written
from hypotree.asp.lexer import concluded, declared, mentioned
from hypotree.model.atoms import Signature
from hypotree.model.predicates import BY_NAME, DERIVED, DISCOUNT, HOOKS, INPUTS, NEW, PUBLIC
from hypotree.model.rule_problems import RuleProblem
from hypotree.model.text import count_of

# How alike a name must be to a hook's, to be taken for a slip of the pen.
_ALIKE = 0.7
_VERY_ALIKE = 0.8
_HOOK_NAMES = ", ".join(sorted(name for name, _ in HOOKS))


def name_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    known = PUBLIC.keys() | project.helpers | project.internal | _declared(project)
    unused = _unused_helpers(project)
    for rule in project.own_rules:
        for head in sorted(rule.heads):
            complaint = _forbidden_head(project, rule.file, head)
            if not complaint and head in unused:
                complaint = _misspelt_hook(head)
            if complaint:
                yield project.problem(rule, complaint)
        for predicate in rule.predicates_read:
            if predicate not in known:
                complaint = _unknown_predicate(predicate, known, project)
                yield project.problem(rule, complaint, near=predicate.predicate)
    yield from _stage_errors(project)
    yield from _internals_in_discounts(project)


def _stage_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    """Verdicts are solved apart, where the other predicates would silently be false."""
    files, early = project.rules.files, project.rules.verdicts
    of_verdicts = mentioned(*early.ejectable.values()) | {BY_NAME["tag"].signature}
    of_verdicts |= {p for name in early.project for p in concluded(files[name])} - HOOKS
    of_others = mentioned(
        *(t for n, t in project.rules.ejectable.items() if n not in early.builtin)
    )
    of_others |= {p for name in files.keys() - early.builtin.keys() for p in concluded(files[name])}
    for rule in project.own_rules:
        if rule.file in early.project:
            strangers = {*rule.heads, *rule.predicates_read} & (of_others - of_verdicts)
            message = f"is out of reach in {rule.file}, which sees only one node's own results."
            fix = "Use tag and the predicates of that file, or move the rule to another file."
        else:
            strangers = set(rule.predicates_read) & (of_verdicts - of_others)
            message = f"is known only to {', '.join(early.ejectable)}."
            fix = "Read a verdict instead, such as passed(Node, Depth) or reading(Node, Id, V, D)."
        for predicate in sorted(strangers):
            complaint = Complaint(f"`{name_of(predicate)}` {message}", fix)
            yield project.problem(rule, complaint, near=predicate.predicate)


def _internals_in_discounts(project: CheckedRules) -> Iterator[RuleProblem]:
    """The rules for `discount` are solved before the built-in rules conclude anything."""
    early = CheckedRules(project.rules.discounts)
    known = mentioned(early.rules.builtin.get("assuming.lp", ""))
    of_discounts = known - mentioned(*project.rules.without_early_stages.ejectable.values())
    sources = {rule.source for rule in early.own_rules}
    for rule in project.own_rules:
        is_early = rule.source in sources
        for predicate in sorted(
            set(rule.predicates_read) & (project.internal - known if is_early else of_discounts)
        ):
            when = "before" if is_early else "after"
            message = f"`{name_of(predicate)}` is built in, and is not known {when} `discount` is."
            yield project.problem(rule, Complaint(message, "Read a public predicate instead."))


def name_notes(project: CheckedRules) -> Iterator[RuleProblem]:
    unused = _unused_helpers(project)
    for rule in project.own_rules:
        for helper in sorted(rule.heads & unused):
            unused.remove(helper)
            message = f"No rule reads your helper `{name_of(helper)}`, so it changes nothing."
            fix = f"Read it in a rule that concludes one of: {_HOOK_NAMES}."
            yield project.problem(rule, Complaint(message, fix))
        for helper in sorted(rule.heads):
            name = as_written(helper.predicate)
            if name != helper.predicate and (name, helper.arity) in NEW:
                message = f"Your helper `{name}` hides the built-in one from all of your rules."
                fix = "To read the built-in one, rename the helper."
                yield project.problem(rule, Complaint(message, fix))
        if rule.file in project.rules.builtin:
            continue  # An ejected file is expected to use its own internals.
        for predicate in filter(project.internal.__contains__, rule.predicates_read):
            message = f"`{name_of(predicate)}` is internal to the built-in rules, and not stable."
            fix = "A release may change it. To be safe, define a helper of your own."
            yield project.problem(rule, Complaint(message, fix), near=predicate.predicate)


def _declared(project: CheckedRules) -> set[Signature]:
    """The predicates declared with `#defined`, which lets a rule read a table that is empty."""
    return set().union(*(declared(project.rules.files[file]) for file in project.rules.project))


def _unused_helpers(project: CheckedRules) -> set[Signature]:
    read = {
        predicate
        for rule in project.own_rules
        for predicate in rule.predicates_read
        if predicate not in rule.heads
    }
    return set(project.helpers - read)


def _forbidden_head(project: CheckedRules, file: str, head: Signature) -> Complaint | None:
    name = name_of(head)
    if head in HOOKS or head in concluded(project.rules.builtin.get(file, "")):
        return None
    if head in INPUTS or head in DERIVED:
        origin = "comes from the log" if head in INPUTS else "is worked out by the built-in rules"
        fix = "Give your conclusion a name of its own, and read that in other rules."
        if hooks := PUBLIC[head].hooks_instead:
            fix = f"Conclude {' or '.join(BY_NAME[hook].usage for hook in hooks)} instead."
        return Complaint(f"`{name}` {origin}, so a rule can read it but not conclude it.", fix)
    if head in project.internal:
        return Complaint(
            f"`{name}` is built in, and is not one that {file} concludes.",
            "Give yours another name, or eject the file that concludes it and edit that.",
        )
    # A helper that was renamed may be older than the public predicate of its name.
    is_renamed = head.predicate != name
    return _wrong_arity(head, (each for each in PUBLIC if not (is_renamed and each in NEW)))


def _misspelt_hook(helper: Signature) -> Complaint | None:
    # Release 1.0 accepted `count` and `account`, which are only somewhat like `discount`.
    same_arity = [hook for hook in HOOKS - {DISCOUNT} if hook.arity == helper.arity]
    if hook := _nearest(helper, HOOKS, _VERY_ALIKE) or _nearest(helper, same_arity, _ALIKE):
        message = f"Concluding `{name_of(helper)}` has no effect, as nothing reads it."
        return Complaint(message, f"Did you mean {_usage(hook)}?")
    return None


def _unknown_predicate(
    predicate: Signature, known: set[Signature], project: CheckedRules
) -> Complaint:
    if complaint := _wrong_arity(predicate, [*PUBLIC, *sorted(project.helpers), *sorted(known)]):
        return complaint
    nearest = _nearest(predicate, PUBLIC.keys() | project.helpers)
    return Complaint(
        f"`{name_of(predicate)}` is unknown: it is not built in, and no rule concludes it.",
        f"Did you mean {_usage(nearest)}?"
        if nearest
        else f"Add a rule or a fact that defines it, or a table {name_of(predicate)}.csv.",
    )


def _wrong_arity(predicate: Signature, candidates: Iterable[Signature]) -> Complaint | None:
    name = name_of(predicate)
    for meant in candidates:
        if name_of(meant) == name and meant.arity != predicate.arity:
            return Complaint(
                f"`{name}` takes {count_of(meant.arity, 'argument')}, not {predicate.arity}.",
                f"Write {_usage(meant)}. In a condition, _ stands for any value.",
            )
    return None


def _nearest(
    predicate: Signature, candidates: Iterable[Signature], cutoff: float = 0.6
) -> Signature | None:
    by_name = {name_of(candidate): candidate for candidate in sorted(candidates)}
    matches = get_close_matches(name_of(predicate).lower(), by_name, n=1, cutoff=cutoff)
    return by_name[matches[0]] if matches else None


def _usage(predicate: Signature) -> str:
    if predicate in PUBLIC:
        return PUBLIC[predicate].usage
    arguments = f"({', '.join('_' * predicate.arity)})" if predicate.arity else ""
    return name_of(predicate) + arguments
