"""Gathers what bears on the odds of a question, and finds the explanation that leads for a goal."""

from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from hypotree.engine.counted import counted_records
from hypotree.evidence import odds
from hypotree.evidence.odds import Case, Observation, Odds, Question
from hypotree.model.beliefs import Belief
from hypotree.model.checks import SEEN
from hypotree.model.evidence import LiveRecord, LoggedEvidence
from hypotree.model.nodes import EdgeType, Node
from hypotree.store.store import Store

if TYPE_CHECKING:
    from hypotree.evidence.weighing import Weighing

_last_weighed: "deque[Weighing]" = deque(maxlen=2)


@dataclass(frozen=True)
class Lead:
    """A goal's likeliest explanation among those listed, and the results that were weighed."""

    node_ids: tuple[str, ...] = ()
    chance: float = 0.0
    result_ids: tuple[int, ...] = ()
    is_contradictory: bool = False
    failures_alone: int | None = None
    """For a flaky failure, how often the good configuration failed with just this cause added."""
    shown: tuple[tuple[str, ...], ...] = ()
    """For a steady failure, the causes that the rules found."""


def lead_of(store: Store, goal: Node) -> Lead:
    if not (question := question_named(store, str(goal.explains))):
        return Lead()
    weighing = weigh(store, question.ids)
    listed = [each for each in weighing.likeliest(question) if each.node_ids]
    answers = set(question.ids)
    observed = (o for o in weighing.case.observations if not answers.isdisjoint(o.check.bears_on))
    result_ids = [number for observation in observed for number in observation.result_ids]
    for record in counted_records(store, answers).values():
        result_ids += (logged.evidence.id for logged in LiveRecord.of(record).results)
    node_ids, chance = listed[0] if listed else ((), 0.0)
    return Lead(node_ids, chance, tuple(sorted(result_ids)), bool(weighing.contradictions))


def weigh(store: Store, ids: Collection[str]) -> "Weighing":
    """Weigh these hypotheses, with all that is tied to them."""
    from hypotree.evidence.weighing import Weighing  # numpy is slow to import.

    case = _case(store, ids)
    # One call asks about the same case several times: for a goal, for a step and for its reply.
    if not (found := next((each for each in [*_last_weighed] if each.case == case), None)):
        _last_weighed.append(found := Weighing(case))
    return found


def odds_of(
    store: Store, beliefs: Collection[Belief], answers: Mapping[str, Sequence[Belief]]
) -> dict[str, Odds]:
    """By each hypothesis, the odds of its question, or its own if it answers none.

    `answers` has all the answers to their questions.
    """
    questions = _questions_with(store, answers) + _without_question(beliefs)
    entangled = set(store.checks.entangled([i for question in questions for i in question.ids]))
    found: dict[str, Odds] = {}
    for question in questions:
        if question.ids[0] in found:
            continue
        if entangled.isdisjoint(question.ids) and (plain := _without_observations(question)):
            found |= dict.fromkeys(question.ids, plain)
            continue
        weighing = weigh(store, question.ids)
        for each in weighing.case.questions:
            found |= dict.fromkeys(each.ids, weighing.odds(each))
    return found


def question_named(store: Store, name: str) -> Question | None:
    return next(iter(_questions_with(store, store.beliefs.answers([name]))), None)


def standing_outcomes(check: Node, record: LiveRecord) -> dict[str, list[LoggedEvidence]]:
    """The results that stand on a check, oldest first, by their outcome."""
    found: dict[str, list[LoggedEvidence]] = {}
    for logged in record.results if check.repeatable else record.results[-1:]:
        if (outcome := logged.evidence.outcome) in ((SEEN,) if check.clue else check.outcomes):
            found.setdefault(str(outcome), []).append(logged)
    return found


def declared(store: Store, ids: Sequence[str]) -> list[Node]:
    """These nodes, in this order. They are remembered, as a check with many forecasts is slow."""
    known = _known_nodes(store, store.log.last_restructuring())
    known |= store.graph.nodes([node_id for node_id in ids if node_id not in known])
    return [known[node_id] for node_id in ids]


@lru_cache(maxsize=2)
def _known_nodes(_store: Store, _shape: object) -> dict[str, Node]:
    return {}


def _without_observations(question: Question) -> Odds | None:
    truths = [odds.truth_of(answer) for answer in question.answers]
    if question.is_exclusive:
        return odds.among(question, truths)
    if question.name:
        return None
    chance = odds.alone(question.answers[0], truths[0])
    return Odds({question.ids[0]: chance}, 1 - chance)


def _case(store: Store, ids: Collection[str]) -> Case:
    hypotheses: dict[str, Belief] = {}
    observations: dict[str, list[Observation]] = {}
    conflicts: dict[str, list[str]] = {}
    fresh = set(ids)
    while fresh:
        beliefs = store.beliefs.of(store.checks.with_rivals(fresh))
        found = {i: b for i, b in beliefs.items() if not (b.is_goal or b.is_check)}
        hypotheses |= found
        checks = [i for i in store.checks.naming(found) if i not in observations]
        observations |= _observations(store, checks)
        failures = [i for i in store.checks.failed_combinations_of(found) if i not in conflicts]
        conflicts |= store.graph.parents(failures, EdgeType.DEPENDENCY) if failures else {}
        named = {i for check in checks for seen in observations[check] for i in seen.check.bears_on}
        fresh = named.union(*(conflicts[i] for i in failures)) - hypotheses.keys()
    ruled_out_by: dict[str, list[int]] = {}
    for _, (node_id, number) in store.beliefs.findings("ruled_out_by", about=hypotheses):
        ruled_out_by.setdefault(str(node_id), []).append(int(number))
    # In the order of creation, so that the odds do not depend on which question was asked about.
    ordered = hypotheses if hypotheses.keys() == found.keys() else store.beliefs.of(hypotheses)
    return Case(
        _questions(store, ordered.values()),
        sorted((o for seen in observations.values() for o in seen), key=lambda o: o.result_ids),
        [members for members in conflicts.values() if hypotheses.keys() >= {*members}],
        ruled_out_by,
    )


def _observations(store: Store, check_ids: Sequence[str]) -> dict[str, list[Observation]]:
    found: dict[str, list[Observation]] = {check_id: [] for check_id in check_ids}
    records = counted_records(store, check_ids) if check_ids else {}
    for check in declared(store, list(records)):
        for outcome, results in standing_outcomes(check, LiveRecord.of(records[check.id])).items():
            result_ids = tuple(logged.evidence.id for logged in results)
            found[check.id].append(Observation(check, outcome, result_ids))
    return found


def _questions(store: Store, beliefs: Collection[Belief]) -> list[Question]:
    answers = store.beliefs.answers([belief.question for belief in beliefs if belief.question])
    return _questions_with(store, answers) + _without_question(beliefs)


def _without_question(beliefs: Collection[Belief]) -> list[Question]:
    return [Question(None, [each], is_exclusive=False) for each in beliefs if not each.question]


def _questions_with(store: Store, answers: Mapping[str, Sequence[Belief]]) -> list[Question]:
    """Any one answer can say that its question is open, or not exclusive."""
    ids = [answer.node_id for found in answers.values() for answer in found]
    nodes = dict(zip(ids, declared(store, ids), strict=True)) if ids else {}
    return [
        Question(
            name,
            found,
            is_open=len(found) < 2 or not all(nodes[a.node_id].exclusion_closed for a in found),
            is_exclusive=all(nodes[a.node_id].exclusive for a in found),
        )
        for name, found in answers.items()
        if found
    ]
