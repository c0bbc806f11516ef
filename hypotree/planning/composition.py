"""Finds confirmed answers that have not been tested together yet."""

from collections import defaultdict
from itertools import islice, product

from hypotree.model.nodes import Status
from hypotree.model.readings import Verdict
from hypotree.planning.scope import Scope
from hypotree.planning.trials import Trials
from hypotree.store.store import Store

# Bounds on the size of a reply, and on the time spent looking.
_MOST_MEMBERS = 200
_MOST_CANDIDATES = 10_000


def next_composition(
    store: Store, trials: Trials, scope: Scope
) -> tuple[tuple[str, ...], int] | None:
    """An untried choice of one confirmed answer a question, and the depth to test it at."""
    confirmed: dict[str, list[str]] = defaultdict(list)
    for belief in store.beliefs.hypotheses_with([Status.VERIFIED]):
        if belief.question and belief.node_id in scope:
            confirmed[belief.question].append(belief.node_id)
    choices = list(confirmed.values())
    passed = [m for m, b in trials.ending_in(Verdict.PASSED) if b.status is Status.VERIFIED]
    for start in range(0, len(choices) - 1, _MOST_MEMBERS):
        group = choices[start : start + _MOST_MEMBERS]
        if any(all(not members.isdisjoint(answers) for answers in group) for members in passed):
            continue
        involved = {answer for answers in group for answer in answers}
        failures = trials.ending_in(Verdict.FAILED)
        depth = max((b.depth for members, b in failures if members & involved), default=0)
        for members in islice(product(*group), _MOST_CANDIDATES):
            if trials.worth_trying(members, depth):
                return members, depth
    return None
