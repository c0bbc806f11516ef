"""Asks the rules for each node's verdict, from the numbers in its own results.

A verdict depends on nothing but its node. So it is solved once, when the node changes, and the
slices around it read it as a fact.
"""

from collections import defaultdict
from collections.abc import Sequence

from hypotree.asp import sandbox
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.solver import applicable, solve
from hypotree.engine import verdicts_1_0
from hypotree.engine.verdict_facts import (
    NAME,
    Measured,
    anonymous_facts,
    successes_of,
    verdict_facts,
)
from hypotree.evidence import samples
from hypotree.model.atoms import Atom
from hypotree.model.evidence import LiveRecord
from hypotree.model.readings import Reading, RecordSummary, Verdict

_MOST_REMEMBERED = 4096
# Most nodes have the same few records, such as one pass. The key holds all that the solve reads.
_remembered: dict[tuple[str, str], list[Atom]] = {}


def summarise(nodes: Sequence[Measured], rules: RuleSet) -> list[RecordSummary]:
    """What the record of each node adds up to."""
    if any(each.node.is_check for each in nodes):
        others = iter(summarise([each for each in nodes if not each.node.is_check], rules))
        return [_of_check(each.record) if each.node.is_check else next(others) for each in nodes]
    if not rules.verdicts.builtin:
        return [verdicts_1_0.summarise_record(each, rules.thresholds) for each in nodes]
    judged = [each for each in nodes if each.record.results]
    if rules.verdicts.project:
        # Edited rules may look at anything, so each node is solved alone, under its own name.
        facts = [verdict_facts(each, rules.thresholds) for each in judged]
        found = sandbox.limited(_solve_each, rules.verdicts, facts)
    else:
        found = _solve_anonymously(judged, rules)
    atoms, by_id = iter(found), bool(rules.verdicts.project)
    return [_summary(n, next(atoms) if n.record.results else (), by_id=by_id) for n in nodes]


def _of_check(record: LiveRecord) -> RecordSummary:
    """An outcome neither passes nor fails. `rules/checks.lp` says what follows from it."""
    live = (Reading(Verdict.SEEN, logged.evidence.depth, (logged,)) for logged in record.results)
    return RecordSummary(None, record.override, tuple(live), record.errors)


def _solve_anonymously(nodes: Sequence[Measured], rules: RuleSet) -> list[list[Atom]]:
    """Results go by their position and nodes by none, so that equal records are solved once."""
    keys = [(rules.digest, anonymous_facts(each, rules.thresholds)) for each in nodes]
    known = {key: atoms for key in keys if (atoms := _remembered.get(key)) is not None}
    if new := [key for key in dict.fromkeys(keys) if key not in known]:
        facts = "".join(text.replace(NAME, str(number)) for number, (_, text) in enumerate(new))
        [atoms] = sandbox.limited(_solve_each, rules.verdicts, [facts])
        by_number = defaultdict(list)
        for atom in atoms:
            by_number[atom.args[0]].append(atom)
        known.update((key, by_number[number]) for number, key in enumerate(new))
        if len(_remembered) + len(new) > _MOST_REMEMBERED:
            _remembered.clear()
        _remembered.update((key, known[key]) for key in new[:_MOST_REMEMBERED])
    return [known[key] for key in keys]


def _solve_each(rules: RuleSet, texts: Sequence[str]) -> list[list[Atom]]:
    return [solve(applicable(rules.program + rules.verdict_outputs, text), text) for text in texts]


def _summary(measured: Measured, atoms: Sequence[Atom], *, by_id: bool) -> RecordSummary:
    record = measured.record
    if not record.results:
        return RecordSummary(override=record.override, errors_in_a_row=record.errors)
    results = {r.evidence.id if by_id else at: r for at, r in enumerate(record.results)}
    found: dict[str, list[tuple[str | int, ...]]] = defaultdict(list)
    for predicate, (_, *arguments) in atoms:
        found[predicate].append(tuple(arguments))
    verdicts = {sample: Verdict(str(verdict)) for sample, verdict in found.pop("reads", ())}
    grounds = {sample for (sample,) in found.pop("rests_on", ())}
    is_pooled = (measured.is_change and not grounds) or measured.node.is_noisy_in(measured.searches)
    basis = tuple(logged for key, logged in results.items() if is_pooled or key in grounds)
    at_ceiling = bool(found.pop("settled_by_limit", ()))

    # Only edited rules can give a result no verdict, or a node several.
    standing = min(found.pop("standing", ()), default=None, key=repr)
    reading = None
    if standing:
        depth = standing[1] if isinstance(standing[1], int) else 0
        reading = Reading(
            Verdict(str(standing[0])), depth, basis or record.results[-1:], at_ceiling
        )
    unread = Verdict.SAMPLING if measured.is_flaky else Verdict.SHORT
    live = tuple(
        Reading(verdicts.get(key, unread), logged.evidence.depth, (logged,))
        for key, logged in results.items()
    )
    successes = successes_of(measured, [logged.evidence for logged in record.results])
    findings = tuple(Atom(name, row) for name in sorted(found) for row in sorted(found[name]))
    alpha, beta = samples.posterior(successes)
    return RecordSummary(
        reading, record.override, live, record.errors, alpha, beta, findings=findings
    )
