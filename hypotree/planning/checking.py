"""The strategies that hand out the check which is expected to tell most for its cost."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from hypotree.engine.weighing import declared, question_named, weigh
from hypotree.evidence.odds import LEAST_BITS, Option, Question, as_beta
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import DEAD, DEFAULT_CONFIDENCE, Node
from hypotree.planning import obstacles
from hypotree.planning.sampling import usual_cost
from hypotree.planning.steps import Done, DoneKind, Purpose, Step, Target
from hypotree.planning.strategy import Snapshot
from hypotree.store.store import Store

if TYPE_CHECKING:
    from numpy.random import Generator

    from hypotree.evidence.weighing import Weighing


class Explaining:
    """For a goal with `explains`: checks, and direct tests where no check would help."""

    def takes(self, goal: Node) -> bool:
        return bool(goal.explains)

    def propose(self, snapshot: Snapshot, rng: "Generator", count: int) -> Step:
        store, goal = snapshot.store, snapshot.goal
        if not (question := question_named(store, str(goal.explains))):
            return Done(DoneKind.QUESTION_EMPTY, (str(goal.explains),))
        if ending := _dead_end(snapshot, question):
            return ending
        taken = {*snapshot.leased, *(str(target.node_id) for target in snapshot.planned)}
        if targets := worth_checking(store, question, goal.confidence, besides=taken):
            return targets[:count]
        if awaited := taken & {*question.ids, *store.checks.naming(question.ids)}:
            return Done(DoneKind.RESULTS_AWAITED, tuple(sorted(awaited)))
        return _why_nothing_helps(snapshot, question)

    def sum_up(self, snapshot: Snapshot, done: Done) -> Done:
        return done


class Checking:
    """Where no goal has `explains`, checks come first, until an explanation is likely enough."""

    def propose(self, snapshot: Snapshot, rng: "Generator", count: int) -> Step:
        store = snapshot.store
        offered = (i for i in store.checks.offered() if i in snapshot.scope)
        left = [i for i in offered if i not in snapshot.leased]
        while left:
            [first] = declared(store, left[:1])
            named = store.checks.with_rivals(first.bears_on)
            group = {first.id, *store.checks.naming(named)}.intersection(left)
            checks = declared(store, [i for i in left if i in group])
            left = [i for i in left if i not in group]
            if not named:
                continue
            weighing = weigh(store, {i for check in checks for i in check.bears_on})
            is_known = weighing.likeliest(None)[0].chance >= DEFAULT_CONFIDENCE
            if not is_known and (targets := _ranked(store, weighing, None, checks, [])):
                return targets[:count]
        return []


def worth_checking(
    store: Store, question: Question, confidence: float, besides: Collection[str] = ()
) -> list[Target]:
    """The checks and direct tests that would tell something, the most for its cost first.

    The very first may be another, if that is expected to reach `confidence` more cheaply.
    """
    offered = set(store.checks.offered()).difference(besides)
    weighing = weigh(store, question.ids)
    tied = [node_id for each in weighing.case.questions for node_id in each.ids]
    checks = declared(store, [i for i in store.checks.naming(tied) if i in offered])
    if untied := set().union(*(check.predicts or () for check in checks)).difference(tied):
        weighing = weigh(store, untied.union(tied))
    # As elsewhere, only one of several rivals is out for a test at a time.
    is_busy = question.is_exclusive and any(node_id in besides for node_id in question.ids)
    free = (a for a in question.answers if not is_busy and a.node_id not in besides)
    answers = [answer for answer in free if answer.offered_depth is not None]
    targets = _ranked(store, weighing, question, checks, answers)
    if targets[1:] and not targets[0].preferred:
        first = _cheapest_start(store, weighing, question, checks, answers, confidence)
        targets.sort(key=lambda target: target.node_id != first)
    return targets


def _cheapest_start(
    store: Store,
    weighing: "Weighing",
    question: Question,
    checks: Sequence[Node],
    answers: Sequence[Belief],
    confidence: float,
) -> str | None:
    ids = [check.id for check in checks] + [answer.node_id for answer in answers]
    beliefs = store.beliefs.of(ids)
    usual = usual_cost(beliefs.values())
    options = [Option(len(c.outcomes), beliefs[c.id].cost or usual, c.repeatable) for c in checks]
    options += (Option(2, each.cost or usual, last_resort=not each.cost) for each in answers)
    at = weighing.cheapest_start(question, checks, ids[len(checks) :], options, confidence)
    return None if at is None else ids[at]


def _ranked(
    store: Store,
    weighing: "Weighing",
    question: Question | None,
    checks: Sequence[Node],
    answers: Sequence[Belief],
) -> list[Target]:
    beliefs = store.beliefs.of([check.id for check in checks])
    told = zip(checks, weighing.information(question, checks), strict=True)
    found = [(beliefs[check.id], bits) for check, bits in told if bits >= LEAST_BITS]
    # A direct test with no stated cost may be expensive, or not possible at all.
    tested = [answer for answer in answers if answer.cost or answer.preferred or not found]
    tests = [(a, bits) for a in tested if (bits := weighing.information_of_test(a.node_id)) > 0]
    usual = usual_cost([*beliefs.values(), *answers])

    def rank(option: tuple[Belief, float]) -> tuple[bool, float, float]:
        belief, bits = option
        chance = 0 if belief.is_check else weighing.chance_of(belief.node_id)
        return belief.preferred, round(bits / (belief.cost or usual), 12), chance

    if question and question.is_exclusive:
        tests = sorted(tests, key=rank, reverse=True)[:1]
    return [_target(weighing, *option) for option in sorted(found + tests, key=rank, reverse=True)]


def _target(weighing: "Weighing", belief: Belief, bits: float) -> Target:
    chance = None if belief.is_check else weighing.chance_of(belief.node_id)
    return Target(
        belief.node_id,
        Purpose.INFORMATIVE_CHECK if belief.is_check else Purpose.LIKELY,
        *as_beta(0.5 if chance is None else chance),
        min_depth=belief.offered_depth or 0,
        chance=chance,
        cost=belief.cost,
        preferred=belief.preferred,
        bits=bits,
    )


def _dead_end(snapshot: Snapshot, question: Question) -> Done | None:
    """The ending, if no further check could meet the goal."""
    name, weighing = str(question.name), weigh(snapshot.store, question.ids)
    if all(answer.status in DEAD for answer in question.answers):
        kind = DoneKind.ANSWERS_WANTED if question.is_open else DoneKind.QUESTION_DEAD
        return Done(kind, (name,))
    if weighing.contradictions:
        return Done(DoneKind.RESULTS_CONTRADICT, (name,))
    best = weighing.likeliest(question)[0]
    if best.chance >= snapshot.goal.confidence and not best.node_ids:
        return Done(DoneKind.NOTHING_LISTED_FITS, (name,))
    return obstacles.unreachable_goal(snapshot)


def _why_nothing_helps(snapshot: Snapshot, question: Question) -> Done:
    weighing = weigh(snapshot.store, question.ids)
    if weighing.odds(question).needs_a_hypothesis:
        return Done(DoneKind.NOTHING_LISTED_FITS, (str(question.name),))
    best = next(each for each in weighing.likeliest(question) if each.node_ids)
    if best.chance >= snapshot.goal.confidence:
        return Done(DoneKind.TESTED_BUT_UNMET, (snapshot.goal.id,))
    return Done(DoneKind.NO_CHECK_HELPS, (str(question.name),), leads=(best,))
