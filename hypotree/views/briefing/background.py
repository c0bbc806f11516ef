"""The sections on hypotheses, their results, recent changes and checkpoints."""

from collections import Counter
from collections.abc import Container, Sequence
from functools import cache
from itertools import chain

from hypotree.asp.ruleset import RuleSet
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.diagnosing import diagnoses
from hypotree.engine.inputs import load_inputs
from hypotree.engine.weighing import odds_of, question_named, weigh
from hypotree.evidence.odds import Question
from hypotree.model import times
from hypotree.model.beliefs import CONVICTED, Belief
from hypotree.model.handover import SavedCheckpoint
from hypotree.model.nodes import DEAD, Node, Status
from hypotree.model.readings import Reading, RecordSummary, Verdict
from hypotree.model.reasons import MEASURED, NOT_NEEDED, reason_in_words
from hypotree.model.text import count_of
from hypotree.planning.scope import Scope, candidates_of
from hypotree.store.store import Store
from hypotree.views.bounds import Json, compact
from hypotree.views.briefing.layout import (
    Section,
    claim,
    name,
    names,
    sentence,
    standing,
    with_details,
)
from hypotree.views.fragility import weaknesses
from hypotree.views.history import compare_beliefs
from hypotree.views.ranking import Ranking
from hypotree.views.results import evidence_line, is_only_measured, number
from hypotree.views.settings import setting_of
from hypotree.views.steps import percent
from hypotree.views.uncounted import TITLE, discounted_ids, uncounted_in
from hypotree.views.weighing import contradiction_views, in_words, reasons_for

_MOST_ANSWERS = 8

_RESULTS_A_SIDE = 2
_SIDES = {
    Verdict.PASSED: "for",
    Verdict.FAILED: "against",
    Verdict.SHORT: "short of the bar",
    Verdict.SEEN: "seen",
}

_MOST_LOOPS = 3


def questions(store: Store, scope: Scope, ranking: Ranking) -> Section:
    # A diagnosis asks which answers break something, and not which is right. Its goal has the odds.
    diagnosed = {question for _, diagnose in diagnoses(store) for question in diagnose.questions}
    found = [q for q in store.overview.questions(scope.ids) if q not in diagnosed]
    searches = store.graph.nodes(store.graph.search_goals()).values()
    searched = {question: goal for goal in searches for question in goal.questions}
    learnt = cache(lambda goal_id: _learnt(store, store.graph.node(goal_id)))
    items = (
        _searched_question(store, question, *tried)
        if question in searched and (tried := learnt(searched[question].id))
        else _question(store, question, searched, ranking)
        for question in found
    )
    ranges = [(g.id, title) for g in searches if g.id in scope for title in g.ranges or ()]
    spans = (_searched_range(title, learnt(goal_id)) for goal_id, title in ranges)
    return Section("Questions", "question", len(found) + len(ranges), chain(items, spans))


def _learnt(store: Store, goal: Node) -> tuple[Counter[str], Json] | None:
    """How many measured combinations hold each answer, and the effects. None if odds say more."""
    candidates = store.beliefs.of(candidates_of(store, goal.id)).values()
    tested = [each.node_id for each in candidates if each.readings and not each.question]
    if not tested:
        return None
    from hypotree.views.effects import effects_of  # numpy is slow to import

    effects = effects_of(store, goal)
    if not (goal.metrics or "questions" in effects):
        return None
    return Counter(i for ids in store.graph.parents(tested).values() for i in ids), effects


def _searched_question(store: Store, title: str, tries: Counter[str], effects: Json) -> str:
    """Its answers are tried only in combinations, so their own odds and status say little."""
    effect = _effect_of(title, effects)
    estimates = {compact(each["answer"]): each for each in effect.get("answers", ())}
    answers = store.beliefs.answers([title])[title]
    nodes = store.graph.nodes([answer.node_id for answer in answers])
    found = {i: estimates.get(compact(setting_of(node)), {}) for i, node in nodes.items()}
    answers.sort(key=lambda a: (-found[a.node_id].get("chance_best", 0), -tries[a.node_id]))
    lines = []
    for answer in answers[:_MOST_ANSWERS]:
        count = tries[answer.node_id]
        facts = [f"in {count_of(count, 'configuration')}" if count else "in no configuration yet"]
        if estimate := found[answer.node_id]:
            facts.append(_estimate(estimate, effects))
        if answer.status is not Status.UNTESTED:
            facts.append(standing(answer))
        stated = claim(answer.node_id, nodes[answer.node_id].statement)
        lines.append(f"{stated} ({'; '.join(facts)})")
    if rest := answers[_MOST_ANSWERS:]:
        lines.append(count_of(len(rest), "more answer"))
    return with_details(_with_weight(title, effects), lines)


def _searched_range(title: str, learnt: tuple[Counter[str], Json] | None) -> str:
    effects = learnt[1] if learnt else {}
    points = _effect_of(title, effects).get("answers", ())
    likeliest = sorted(
        (each for each in points if "breaks" not in each), key=lambda each: -each["chance_best"]
    )[:1]
    lines = (
        f"Likeliest best near {number(p['answer'])} ({_estimate(p, effects)})" for p in likeliest
    )
    return with_details(_with_weight(title, effects), lines)


def _effect_of(title: str, effects: Json) -> Json:
    return next((each for each in effects.get("questions", ()) if each["name"] == title), {})


def _estimate(answer: Json, effects: Json) -> str:
    low, high = map(number, answer["interval"])
    out = "; each run broke a constraint" if "breaks" in answer else ""
    return f"{name(effects['metric'])} about {number(answer['mean'])}, from {low} to {high}{out}"


def _with_weight(title: str, effects: Json) -> str:
    if not (effect := _effect_of(title, effects)).get("clear"):
        return f"{name(title)} (searched: no clear effect yet)"
    low, high = map(percent, effect["interval"])
    return (
        f"{name(title)} (searched: {low} to {high} of the variation in {name(effects['metric'])})"
    )


def independent(store: Store, scope: Scope, ranking: Ranking) -> Section:
    def line(belief: Belief) -> str:
        chance = odds_of(store, [belief], {})[belief.node_id].chances[belief.node_id]
        return _hypothesis(store, belief, chance, ranking)

    found = store.overview.independent(scope.ids)
    items = map(line, map(store.beliefs.get, found))
    return Section("Independent hypotheses (any number may hold)", "claim", len(found), items)


def _question(store: Store, title: str, searched: Container[str], ranking: Ranking) -> str:
    question = question_named(store, title)
    assert question
    answers = question.answers
    chances, unlisted, is_exact = odds_of(store, (), {title: answers})[question.ids[0]]
    ranked = sorted(answers, key=lambda a: (a.status is not Status.VERIFIED, -chances[a.node_id]))
    # Values with no target say which answer is better, and nothing about which is right.
    has_odds = all(answer.reason != MEASURED for answer in answers)
    lines = [
        _hypothesis(store, answer, chances[answer.node_id] if has_odds else None, ranking)
        for answer in ranked[:_MOST_ANSWERS]
    ]
    if rest := ranked[_MOST_ANSWERS:]:
        together = sum(chances[answer.node_id] for answer in rest) * question.is_exclusive
        figure = f"{percent(together)} " if together and has_odds else ""
        lines.append(figure + count_of(len(rest), "more answer"))
    if not has_odds:
        return with_details(f"{name(title)} (answers compared by their values)", lines)
    if unlisted and (question.is_open or _has_no_answer_left(store, answers)):
        lines.append(f"{percent(unlisted)} none of these")
    if store.checks.naming(question.ids):
        lines += (
            sentence(c["resolve_by"])
            for c in contradiction_views(store, weigh(store, question.ids))
        )
    caveat = "; these odds leave out the search's scores" if title in searched else ""
    caveat += "" if is_exact else "; approximate"
    return with_details(f"{name(title)} ({_kind(question)}{caveat})", lines)


def _kind(question: Question) -> str:
    how_many = "exclusive answers" if question.is_exclusive else "several may hold"
    if question.is_open:
        return f"{how_many}, open: the right one may be missing"
    return f"{how_many}, closed: assuming that one passes"


def _has_no_answer_left(store: Store, answers: Sequence[Belief]) -> bool:
    are_dead = all(answer.status in DEAD for answer in answers)
    return are_dead or bool(store.beliefs.marked("unanswerable", [answers[0].node_id]))


def _hypothesis(store: Store, belief: Belief, chance: float | None, ranking: Ranking) -> str:
    """Its figure is left out where 0% would claim more than any result has shown."""
    stated = claim(belief.node_id, store.graph.node(belief.node_id).statement)
    line = f"{stated} ({standing(belief)}{_place(belief, ranking)})"
    if belief.reason == NOT_NEEDED:
        return f"Not needed: {stated} ({belief.status}, rival confirmed)"
    is_unrefuted = belief.status is Status.PRUNED or belief.reason in (MEASURED, CONVICTED)
    if chance is None or (chance == 0 and is_unrefuted):
        return line
    return f"{percent(chance)} {line}{_strongest(store, belief)}"


def _strongest(store: Store, belief: Belief) -> str:
    """The observation that tells most for a hypothesis, and the one most against it."""
    if not store.checks.naming(store.checks.with_rivals([belief.node_id])):
        return ""
    sides = zip(
        ("for", "against"), reasons_for(weigh(store, [belief.node_id]), belief.node_id), strict=True
    )
    return "".join(f"; {side}: {name(in_words(found[0]))}" for side, found in sides if found)


def _place(belief: Belief, ranking: Ranking) -> str:
    place = ranking.place(belief.node_id) if belief.reason == MEASURED else ""
    return f", {sentence(place)}" if place else ""


def uncounted(store: Store, scope: Scope) -> Section:
    """Those with a reason come first, as they may keep a successor from the same mistake."""
    found = sorted(uncounted_in(store, scope), key=lambda each: not each.reason)
    items = (sentence(each.sentence) for each in found)
    return Section(TITLE, "uncounted result", len(found), items, urgent=True)


def weak_beliefs(store: Store, goal_id: str | None) -> Section:
    found = weaknesses(store, goal_id)
    items = (f"{name(w.belief.node_id)} ({standing(w.belief)}): {w.weakest_link}" for w in found)
    return Section("Assumed or thin", "thin belief", len(found), items)


def evidence(store: Store, scope: Scope, ranking: Ranking) -> Section:
    tested, rules = store.overview.tested(scope.ids), rules_in_force(store)
    items = (_record(store, node_id, rules, ranking) for node_id in tested)
    return Section("Evidence", "tested node", len(tested), items)


def _record(store: Store, node_id: str, rules: RuleSet, ranking: Ranking) -> str:
    """The newest results of each side, so that a run of passes cannot bury a failure."""
    [inputs] = load_inputs(store, [node_id], rules)
    results = [(_side(r, inputs.standing), r.newest) for r in inputs.standing.live]
    results += (("not run", error) for error in inputs.standing.errors_in_a_row)
    tally: Counter[str] = Counter()
    lines = []
    for side, logged in reversed(results):
        tally[side] += 1
        if tally[side] <= _RESULTS_A_SIDE:
            depth = f", at depth {logged.evidence.depth}" if logged.evidence.depth else ""
            lines.append(f"{side.capitalize()}{depth}: {sentence(evidence_line(logged))}")
    counts = ", ".join(f"{count} {side}" for side, count in sorted(tally.items()))
    belief = store.beliefs.get(node_id)
    kind = "clue" if inputs.node.clue else "check" if belief.is_check else belief.status
    heading = f"{name(node_id)} ({kind}{_place(belief, ranking)})"
    return with_details(f"{heading}: {counts}", lines)


def _side(result: Reading, summary: RecordSummary) -> str:
    """A value is called short only where the rules found that it misses something."""
    reading, evidence = summary.reading, result.newest.evidence
    if result.verdict is not Verdict.SHORT:
        return _SIDES.get(result.verdict, "undecided")
    if reading and reading.verdict is Verdict.SHORT and reading.basis[0].seq <= result.newest.seq:
        is_short = not is_only_measured(summary)
    else:
        is_short = evidence.value is None and bool(evidence.successes)
    return _SIDES[Verdict.SHORT] if is_short else "measured"


def changes(store: Store, scope: Scope, since: str) -> Section:
    """It compares two moments, so a change that was undone is left out. The newest come first."""
    probes = store.records.probes(times.END_OF_TIME, without=discounted_ids(store))
    results = sum(time > since and node_id in scope for node_id, time in probes)
    lines = [f"{count_of(results, 'result')} recorded"] if results else []
    moves, added, removed = compare_beliefs(store, since, None)
    for verb, ids in ("Added", added), ("Removed", removed):
        if in_scope := [node_id for node_id in ids if node_id in scope]:
            lines.append(f"{verb}: {names(in_scope)}")
    for move in reversed(moves):
        if move.before is not move.after and move.node_id in scope:
            why = name(reason_in_words(move.reason)) or "its grounds are gone"
            lines.append(f"{name(move.node_id)}: {move.before} → {move.after} ({why})")
    lines = lines or ["Nothing"]
    return Section(f"Changed since {since[:19]}Z", "change", len(lines), iter(lines))


def checkpoints(store: Store) -> Section:
    heads = store.checkpoints.heads()
    in_scope = Counter(heads.values())
    lines = (
        _checkpoint(store.checkpoints.get(head), in_scope[scope]) for head, scope in heads.items()
    )
    return Section("Checkpoints", "checkpoint", len(heads), lines, urgent=True)


def _checkpoint(saved: SavedCheckpoint, heads: int) -> str:
    checkpoint = saved.checkpoint
    details = [f"Open: {name(loop)}" for loop in checkpoint.open_loops[:_MOST_LOOPS]]
    if rest := len(checkpoint.open_loops[_MOST_LOOPS:]):
        details.append(f"And {count_of(rest, 'more open loop')}")
    branched = f", one of {heads} heads to reconcile" if heads > 1 else ""
    signature = f"{saved.id}, by {name(saved.author)} at {saved.recorded_at[:19]}Z{branched}"
    return with_details(
        f"{name(checkpoint.scope)} ({signature}): {sentence(checkpoint.notes)}", details
    )
