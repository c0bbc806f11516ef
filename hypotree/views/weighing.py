"""Shows the odds of a question: what they rest on, how far to trust them, and what to check."""

from collections.abc import Collection, Iterator, Sequence
from math import isclose
from typing import TYPE_CHECKING

from hypotree.engine.counted import counted_records
from hypotree.engine.weighing import declared, question_named, weigh
from hypotree.evidence.odds import Explanation, Observation, Question
from hypotree.model.beliefs import Belief
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.evidence import LiveRecord
from hypotree.model.nodes import DEFAULT_CONFIDENCE
from hypotree.model.text import clip, quoted
from hypotree.planning.checking import worth_checking
from hypotree.store.store import Store
from hypotree.views.bounds import Json, first_that_fit, without_empty
from hypotree.views.steps import percent

if TYPE_CHECKING:
    from hypotree.evidence.weighing import Contradiction, Weighing

_MOST_LISTED = 5
_MOST_IDS = 50
# Only so many of the likeliest hypotheses are shown with their observations.
_MOST_WITH_REASONS = 12
_UNLIKELY = 0.2
_LONGEST_STATEMENT = 160

APPROXIMATE = "There are too many explanations to weigh them all, so these odds are approximate."


def question_to_weigh(store: Store, name: str | None) -> Question:
    """With no name, the question that goals explain, or else the only one."""
    known = store.overview.questions(None)
    if name is None:
        likely = list(store.checks.weighed_goals()) or known
        if len(likely) != 1:
            choice = f"Give question: one of {quoted(likely)}." if likely else ""
            raise Refusal(
                choice or "There is no question to weigh: no node has an exclusion_group yet."
            )
        [name] = likely
    if question := question_named(store, name):
        return question
    hint = did_you_mean(name, known) or (known and f" The questions are {quoted(known)}.")
    raise Refusal(f"No node has the exclusion_group {name!r}.{hint or ''}")


def weigh_view(store: Store, question: Question, offset: int) -> Json:
    weighing = weigh(store, question.ids)
    odds, best = weighing.odds(question), weighing.likeliest(question)[0]
    ranked = sorted(question.answers, key=lambda answer: -round(odds.chances[answer.node_id], 12))
    hypotheses = (
        _hypothesis(weighing, answer, with_reasons=place < _MOST_WITH_REASONS)
        for place, answer in enumerate(ranked[offset:])
    )
    hinges = weighing.hinges(question, best)
    checks = [c for c in declared(store, store.checks.naming(question.ids)) if not c.clue]
    undecided = [each.node_id for each in ranked if 0 < odds.chances[each.node_id] < 1]
    return {
        "question": question.name,
        "hypotheses": first_that_fit(hypotheses, 24_000),
        "unlisted": four_digits(odds.unlisted),
        "best": leader_view(weighing, question),
        "next_checks": _next_checks(store, question),
        "unexplained": _unexplained(weighing, question, best),
        "alike": first_that_fit(
            (ids[:_MOST_IDS] for ids in weighing.alike(undecided, checks)), 2000
        ),
        "hinges_on": None if hinges is None else [_hinge(*each) for each in hinges[:_MOST_LISTED]],
        "exclusive": question.is_exclusive,
        "exact": odds.is_exact,
    } | without_empty(
        {
            "contradictions": contradiction_views(store, weighing),
            "note": " ".join(_notes(weighing, question, knows_hinges=hinges is not None)),
        }
    )


def odds_after(store: Store, check_ids: Collection[str]) -> tuple[list[Json], list[str]]:
    """In brief, the odds that these clues or checks bear on, and what to warn of."""
    named = [i for check in store.graph.nodes(check_ids).values() for i in check.bears_on]
    views, warnings = [], list[str]()
    for weighing in _weighings(store, named):
        warnings += (each["resolve_by"] for each in contradiction_views(store, weighing))
        for question in weighing.case.questions:
            if not set(question.ids).isdisjoint(named):
                views.append(_in_brief(weighing, question))
                warnings += _notes(weighing, question, knows_hinges=True)
    return first_that_fit(views, 4000), warnings


def impossible(store: Store) -> Iterator[Json]:
    """The contradictions among all the hypotheses that a clue or a check names."""
    for weighing in _weighings(store, store.checks.named()):
        yield from contradiction_views(store, weighing)


def _weighings(store: Store, ids: Collection[str]) -> Iterator["Weighing"]:
    """One for each group of these hypotheses that is tied together."""
    weighed: set[str] = set()
    for node_id in store.beliefs.of(ids):
        if node_id not in weighed:
            yield (weighing := weigh(store, [node_id]))
            weighed.update(i for question in weighing.case.questions for i in question.ids)


def reasons_for(weighing: "Weighing", node_id: str) -> tuple[list[Observation], list[Observation]]:
    """The observations for a hypothesis and those against it, each the strongest first."""
    bearing = sorted(weighing.bearing_on(node_id), key=lambda each: each[1])
    return [o for o, ratio in bearing[::-1] if ratio > 1], [o for o, r in bearing if r < 1]


def in_words(observation: Observation) -> str:
    check, times = observation.check, len(observation.result_ids)
    statement = clip(check.statement, _LONGEST_STATEMENT)
    if check.clue:
        return statement
    return f"{statement}: {observation.outcome}" + (f", {times} times" if times > 1 else "")


def leader_view(weighing: "Weighing", question: Question) -> Json:
    best, *others = weighing.likeliest(question)
    is_tied = bool(others) and isclose(others[0].chance, best.chance)
    view = {
        "node_ids": first_that_fit(best.node_ids, 2000),
        "probability": four_digits(best.chance),
    }
    return view | without_empty({"tied": is_tied})


def describe_leader(leader: Json, names: str, confidence: float) -> str:
    """Word a goal's `leader_view`, beside the confidence that the goal asks for."""
    title = "One of several equally likely" if leader.get("tied") else "Likeliest"
    chance = percent(leader["probability"], confidence)
    return f"{title}: {names or 'none of those listed'}, at {chance} (it asks for {confidence:g})"


def contradiction_views(store: Store, weighing: "Weighing") -> list[Json]:
    return [_contradiction(store, each) for each in weighing.contradictions[:_MOST_LISTED]]


def four_digits(chance: float) -> float:
    """Rounding never turns a chance into a certainty."""
    return min(max(round(chance, 4), 0.0001), 0.9999) if 0 < chance < 1 else float(chance)


def _in_brief(weighing: "Weighing", question: Question) -> Json:
    odds = weighing.odds(question)
    ranked = sorted(odds.chances.items(), key=lambda each: -round(each[1], 12))
    shown = [{"node_id": i, "probability": four_digits(p)} for i, p in ranked[:_MOST_WITH_REASONS]]
    view: Json = {"question": question.name, "hypotheses": shown}
    return view | (
        {"unlisted": four_digits(odds.unlisted)} if question.name and odds.unlisted else {}
    )


def _hypothesis(weighing: "Weighing", answer: Belief, *, with_reasons: bool) -> Json:
    chance = four_digits(weighing.chance_of(answer.node_id))
    view = {"node_id": answer.node_id, "probability": chance}
    if not with_reasons:
        return view
    sides = zip(("for", "against"), reasons_for(weighing, answer.node_id), strict=True)
    shown = {side: first_that_fit(map(_observation, found), 600) for side, found in sides}
    return view | {"status": answer.status} | shown


def _observation(observation: Observation) -> Json:
    """Of a check that gave one outcome several times, it names the newest result."""
    return {"evidence_id": observation.result_ids[-1], "statement": in_words(observation)}


def _hinge(observation: Observation, leader_without_it: Sequence[str]) -> Json:
    return _observation(observation) | {"else": leader_without_it[:_MOST_IDS]}


def _next_checks(store: Store, question: Question) -> list[Json]:
    goals = declared(store, store.checks.weighed_goals().get(str(question.name), []))
    confidence = max((goal.confidence for goal in goals), default=DEFAULT_CONFIDENCE)
    targets = worth_checking(store, question, confidence)[:_MOST_LISTED]
    nodes = declared(store, [str(target.node_id) for target in targets])
    return [
        {
            "node_id": node.id,
            "statement": clip(node.statement, _LONGEST_STATEMENT),
            "bits": round(target.bits or 0, 4),
        }
        | without_empty({"cost": target.cost, "outcomes": node.is_check and node.outcomes[:20]})
        for node, target in zip(nodes, targets, strict=True)
    ]


def _unexplained(weighing: "Weighing", question: Question, best: Explanation) -> list[Json]:
    """Outcomes that the best explanation makes unlikely, and clues that point elsewhere."""
    found = []
    observations = weighing.case.observations
    for seen, chance in zip(observations, weighing.chances_given(question, best), strict=True):
        check = seen.check
        if set(question.ids).isdisjoint(check.bears_on):
            continue
        if check.clue:
            # It has its full factor where a supported answer is true, and no opposed one is.
            is_unlikely = chance < check.clue.strength.factor ** bool(check.clue.supports) * 0.75
        else:
            runs = sum(len(o.result_ids) for o in observations if o.check.id == check.id)
            is_rare = chance * len(check.outcomes) / 2 <= _UNLIKELY + 1e-9
            is_unlikely = is_rare and chance * runs <= _UNLIKELY * len(seen.result_ids) + 1e-9
        if is_unlikely:
            found.append((chance, _observation(seen)))
    return [view for _, view in sorted(found, key=lambda each: each[0])[:_MOST_LISTED]]


def _notes(weighing: "Weighing", question: Question, *, knows_hinges: bool) -> Iterator[str]:
    odds = weighing.odds(question)
    if question.name and odds.needs_a_hypothesis:
        yield (
            f"The likeliest case is that no listed answer to {question.name!r} is true "
            f"({percent(odds.unlisted)}). If that stays so, a new hypothesis is needed."
        )
    if not odds.is_exact:
        yield APPROXIMATE
    if not knows_hinges:
        yield "It is not known whether the lead hinges on a single observation."


def _contradiction(store: Store, found: "Contradiction") -> Json:
    observed = [number for each in found.observations for number in each.result_ids]
    records = counted_records(store, found.node_ids).values()
    own = [logged.evidence.id for record in records for logged in LiveRecord.of(record).results]
    seen = [in_words(each) for each in found.observations]
    grounds = [f"the observation {quoted(seen)}"] if seen else []
    grounds += [f"what is known of {quoted(found.node_ids)}"] if found.node_ids else []
    results = sorted(observed + own)
    numbers = f" (result {quoted(results)})" if results else ""
    return {
        "evidence_ids": results[:_MOST_IDS],
        "node_ids": [*found.node_ids, *(each.check.id for each in found.observations)][:_MOST_IDS],
        "resolve_by": (
            f"Contradiction: no explanation allows {' together with '.join(grounds)}{numbers}. "
            "Retract a result that is wrong, correct a forecast, add a hypothesis, or set "
            "exclusive to false if several can be true."
        ),
    }
