"""Keeps the rules stratified, which is what gives them exactly one model."""

from collections.abc import Iterator
from functools import partial

from hypotree.asp.checking.links import Link, Links, Path, in_words, is_negative
from hypotree.asp.checking.project import CheckedRules, Complaint, name_of
from hypotree.model.predicates import PUBLIC, Layer
from hypotree.model.rule_problems import RuleProblem

_READ_INSTEAD = {
    Layer.DEAD: "Read results instead, such as passed(N, _) or failed(N, _), with or without "
    "`not`. dead(N) may be read too, but never under `not`, and counted only as 'at least'.",
    Layer.CONFIRMED: "Read dead(N) or results such as passed(N, _) instead, with or without "
    "`not`. confirmed(N) may be read too, but never under `not`, and counted only as "
    "'at least'.",
    Layer.REVIEW: "Read dead(N) or confirmed(N) instead, with or without `not`.",
    Layer.STATUS: "Read dead(N), confirmed(N), doubt(N, _) or retire(N, _) instead.",
}
# The predicates of these layers all feed each other, so none can wait for another to be complete.
_RECURSIVE_LAYERS = {Layer.DEAD, Layer.CONFIRMED}
_BREAK_THE_CYCLE = (
    "Within a cycle, use only plain conditions and counts of 'at least'. "
    "Test for absence on something that is settled earlier, such as a result or a tag."
)


def layer_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    links = Links(project.all_rules)
    # A link that is blamed is taken out, so that the sound rules around it are not blamed too.
    for find in (_late_read, partial(_cycle, project)):
        for link in sorted(links, key=lambda link: not project.owns(link.rule)):
            while link in links and (found := find(links, link)):
                path, complaint = found
                blamed = next((step for step in path if project.owns(step.rule)), link)
                links.remove(blamed)
                yield project.problem(blamed.rule, complaint, near=blamed.read.predicate)


def _late_read(links: Links, first: Link) -> tuple[Path, Complaint] | None:
    if first.head not in PUBLIC:
        return None
    layer = PUBLIC[first.head].layer
    for path in links.paths(first, stop_at=PUBLIC.__contains__):
        if read := PUBLIC.get(path[-1].read):
            head = name_of(first.head)
            if read.layer > layer:
                message = f"`{head}` cannot rest on `{read.name}`, which is decided after it"
            elif read.layer == layer and layer in _RECURSIVE_LAYERS and is_negative(path):
                message = f"`{head}` cannot rest on the absence of `{read.name}`, which it affects"
            else:
                continue
            cycle = links.negative_cycle(first)
            how = "This is recursion through negation" if cycle else "It reads"
            message = f"{message}. {how}: {in_words(cycle or path)}."
            return path, Complaint(message, _READ_INSTEAD.get(layer, _BREAK_THE_CYCLE))
    return None


def _cycle(project: CheckedRules, links: Links, first: Link) -> tuple[Path, Complaint] | None:
    if not first.negation or not (cycle := links.negative_cycle(first)):
        return None
    # Told from the project's own rule onwards, as that is the one to mend.
    start = next((at for at, link in enumerate(cycle) if project.owns(link.rule)), 0)
    cycle = cycle[start:] + cycle[:start]
    message = (
        f"`{name_of(cycle[0].head)}` could undo its own reason, so there may be no single answer. "
        f"This is recursion through negation: {in_words(cycle)}."
    )
    return cycle, Complaint(message, _BREAK_THE_CYCLE)
