"""The numbers behind each kind of answer's tables and charts."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, takewhile
from math import inf

from hypotree.engine import replay
from hypotree.engine.diagnosing import WORKED
from hypotree.engine.improving import Campaign
from hypotree.engine.progress import Progress
from hypotree.engine.weighing import question_named, weigh
from hypotree.evidence.best import may_be_best, metric_name
from hypotree.evidence.span import Members
from hypotree.model.nodes import Direction, Metric, Node
from hypotree.model.readings import Verdict
from hypotree.planning.diagnosing import GoalDiagnosis
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.store.store import Store
from hypotree.views.bounds import Json, without_empty
from hypotree.views.improving import change_views
from hypotree.views.result_table import ResultTable, result_table
from hypotree.views.settings import setting_of
from hypotree.views.steps import describe_confidence
from hypotree.views.weighing import four_digits, in_words, weigh_view

_MOST_COMPARED = 8
_MOST_MOVES = 30


def weighed_questions(store: Store) -> list[str]:
    """The questions that a clue or a check bears on."""
    return list(dict.fromkeys(store.beliefs.questions_of(store.checks.named()).values()))


def explanation(store: Store, name: str) -> Json | None:
    """`weigh`'s reply, and how far each observation favours each of the likeliest answers."""
    if not (question := question_named(store, name)):
        return None
    view, weighing = weigh_view(store, question, 0), weigh(store, question.ids)
    compared = [each["node_id"] for each in view["hypotheses"][:_MOST_COMPARED]]
    ratios = {
        node_id: {seen.result_ids: ratio for seen, ratio in weighing.bearing_on(node_id)}
        for node_id in compared
    }
    observations = [
        {
            "node_id": seen.check.id,
            "evidence_ids": seen.result_ids,
            "statement": in_words(seen),
            "ratios": [ratios[node_id].get(seen.result_ids, 1) for node_id in compared],
        }
        for seen in weighing.case.observations
        if not set(question.ids).isdisjoint(seen.check.bears_on)
    ]
    return view | {"compared": compared, "observations": observations}


def odds_over_time(store: Store) -> list[Json]:
    """For each weighed question, its odds before its latest results, and after each of them."""
    times = {
        name: _times_of_news(store, name) for name in weighed_questions(store)[:_MOST_COMPARED]
    }
    moves: dict[str, list[Json]] = {name: [] for name in times}
    for time, past in replay.moments(store, sorted(set().union(*times.values()))):
        for name in (name for name in times if time in times[name]):
            if question := question_named(past, name):
                chances = weigh(past, question.ids).odds(question).chances
                odds = [(node_id, four_digits(chance)) for node_id, chance in chances.items()]
                moves[name].append({"time": time, "odds": odds})
    return [{"question": name, "moves": each} for name, each in moves.items()]


def _times_of_news(store: Store, name: str) -> set[str]:
    answers = [each.node_id for each in store.beliefs.answers([name])[name]]
    ids = [*answers, *store.checks.naming(answers)]
    news = {entry.recorded_at for record in store.records.live(ids).values() for entry in record}
    for logged, retracted_at in store.records.retracted(ids):
        news |= {logged.recorded_at, retracted_at}
    latest = sorted(news)[-_MOST_MOVES:]
    before = (a for a, b in pairwise(store.log.times()) if [b] == latest[:1])
    return {*before, *latest}


def diagnosis(store: Store, goal: Node, status: Json) -> Json:
    found = GoalDiagnosis(store, goal)
    tallies = found.tallies
    runs = {i: members for i, members in found.node_ids.items() if members in tallies}
    shown = _runs(store, runs, status["causes"])
    for run in shown["runs"]:
        tally = tallies[runs[run["node_id"]]]
        run.update({"runs": tally.runs, "failures": tally.failures})
    histories = [
        {"question": question, "odds": [(i, four_digits(chance)) for i, chance in odds.items()]}
        for question, odds in found.odds_along_histories().items()
    ]
    return shown | {"causes": status["causes"], "histories": histories}


def causes_found(store: Store, narrowing: Narrowing, found: Json) -> Json:
    """For failed combinations that no goal is diagnosing. `found` is from `get_conflicts`."""
    runs = {each.node_id: members for members, each in narrowing.results.trials.all if each.verdict}
    return found | _runs(store, runs, found["causes"])


def _runs(store: Store, runs: Mapping[str, Members], causes: Sequence[Json]) -> Json:
    """The runs against the settings that differ among them, in the order of their creation."""
    answers = store.graph.nodes(frozenset[str]().union(*runs.values()))
    by_question: dict[str, set[str]] = {}
    for answer in answers.values():
        by_question.setdefault(answer.exclusion_group or answer.id, set()).add(answer.id)
    shared = frozenset(answers).intersection(*runs.values()) if len(runs) > 1 else frozenset()
    varied = {question: ids for question, ids in by_question.items() if not ids <= shared}
    beliefs = store.beliefs.of(runs)
    worked = [runs[i] for i, belief in beliefs.items() if belief.verdict in WORKED]
    leading = [frozenset(c["member_ids"]) for c in causes if c["support"] in ("minimal", "deduced")]
    return {
        "questions": list(varied),
        "settings": [(i, setting_of(answer)) for i, answer in answers.items()],
        "runs": [
            {
                "node_id": node_id,
                "verdict": belief.verdict,
                "answers": [min(ids & runs[node_id], default=None) for ids in varied.values()],
                "shows_need": belief.verdict is Verdict.FAILED
                and _is_one_step_from(worked, runs[node_id], leading),
            }
            for node_id, belief in beliefs.items()
        ],
    }


def _is_one_step_from(worked: Iterable[Members], run: Members, causes: Sequence[Members]) -> bool:
    """Whether a run that differs only in one member of a cause was seen to work."""
    held = frozenset[str]().union(*(cause for cause in causes if cause <= run))
    return any(len(lacking := run - other) == 1 and lacking <= held for other in worked)


def baseline(store: Store, goal: Node) -> Json:
    campaign = Campaign(store, goal)
    progress = Progress(store, campaign)
    tried = [each.node_id for each in progress.changes if each.readings]
    ids = [campaign.baseline, *tried]
    return {
        "changes": list(change_views(store, progress, tried)),
        "chain": progress.chain_to(progress.best_id) if progress.best_id else [],
        "rounds": [campaign.rounds_of(progress.results(node_id)) for node_id in ids],
        "noise": campaign.noise,
        "is_waiting": bool(progress.waiting()) or progress.value(campaign.baseline) is None,
    }


def search(store: Store, goal: Node, status: Json) -> Json:
    from hypotree.views.effects import effects_of  # numpy is slow to import

    table = result_table(store, goal.id, status)
    confidence = status.get("best", {}).get("confidence")
    return without_empty(
        {
            "settings": table.setting_columns,
            "metrics": table.metric_columns,
            "rows": table.rows,
            "records": _records(store, goal, table) if "best" in status else None,
            "sureness": None if confidence is None else describe_confidence(confidence),
            "effects": effects_of(store, goal) if goal.is_search and table.rows else None,
        }
    )


def _records(store: Store, goal: Node, table: ResultTable) -> list[str]:
    """The rows that were better than all before them, up to the best that `status` names."""
    metric = goal.metric or Metric("success", Direction.MAX)
    column = table.metric_columns.get(metric_name(goal))
    beliefs = store.beliefs.of([row["node_id"] for row in table.rows])
    rows = [row for row in table.rows if column and row[column] is not None]
    scores = {row["node_id"]: metric.as_score(row[str(column)]) for row in rows}
    if not (best := next((row["node_id"] for row in rows if row["best"]), None)):
        return []
    records: list[str] = []
    for row in takewhile(lambda row: not row["best"], rows):
        node_id, floor = row["node_id"], scores[records[-1]] if records else -inf
        counts = may_be_best(beliefs[node_id]) and not row.get("breaks")
        records += [node_id] if counts and floor < scores[node_id] < scores[best] else []
    return [*records, best]
