"""How the workspace came to believe what it does, step by step."""

from collections.abc import Sequence

from hypotree.model import times
from hypotree.model.beliefs import OBSERVED_REASONS, OVERRIDE_REASON, Interval
from hypotree.model.nodes import SETTLED, Status
from hypotree.model.reasons import MEASURED, reason_in_words
from hypotree.model.text import clip, count_of
from hypotree.planning.conflicts import conflicts
from hypotree.planning.scope import scope_of
from hypotree.store.store import Store
from hypotree.views import markdown
from hypotree.views.bounds import BUDGET, Json, first_that_fit
from hypotree.views.ranking import Ranking
from hypotree.views.uncounted import TITLE, Uncounted, discounted_ids, uncounted_in

_UNCOUNTED_BYTES = 4000


def learning_path(
    store: Store,
    then: Store,
    *,
    limit: int,
    offset: int,
    goal_id: str | None,
    since: str | None,
    as_of: str | None,
) -> Json:
    """The newest steps that fit, oldest first. `then` holds the beliefs at `as_of`."""
    scope, until = scope_of(store, goal_id), as_of or times.END_OF_TIME
    moves = [m for m in store.history.moves() if m.from_time <= until and m.node_id in scope]
    standing = {move.node_id: move for move in moves}
    conclusions = [move for move in standing.values() if move.status in SETTLED]
    probes = [
        time
        for node_id, time in store.records.probes(until, discounted_ids(then))
        if node_id in scope
    ]

    window = [m for m in moves if m.from_time >= (since or "") and {m.status, m.previous} & SETTLED]
    window.sort(key=lambda move: (move.from_seq, move.reason not in OBSERVED_REASONS))
    newest = window[::-1][offset : offset + limit]
    nodes = store.graph.nodes({move.node_id for move in newest})
    ranking = Ranking(then)

    def place(move: Interval) -> str:
        """Only a measurement that still stands has a place among the others."""
        stands = move.reason == MEASURED and standing[move.node_id] is move
        return ranking.place(move.node_id) if stands else ""

    candidates = (_step(move, nodes[move.node_id].statement, place(move)) for move in newest)
    # Each step appears twice, as data and as Markdown.
    room = BUDGET - _UNCOUNTED_BYTES
    steps = [step for step, _ in first_that_fit(((s, _line(s)) for s in candidates), room)][::-1]
    uncounted = [
        each
        for each in uncounted_in(then, scope)
        if not (since and each.since and each.since < since)
    ]
    shown = first_that_fit(((each.view(), each.sentence) for each in uncounted), _UNCOUNTED_BYTES)
    goals = [goal.node_id for goal in store.beliefs.goals() if goal.node_id in scope]
    goal_statuses = {i.node_id: i.status for i in store.history.of(goals) if i.from_time <= until}
    under_review = [m.node_id for m in standing.values() if m.status is Status.NEEDS_REVISION]
    totals = {
        "probes_spent": len(probes),
        "conclusions": len(conclusions),
        "conclusions_without_a_probe": sum(m.reason not in OBSERVED_REASONS for m in conclusions),
    }
    earlier = max(0, len(window) - offset - len(steps))
    return {
        "markdown": _markdown(totals, steps, earlier) + _uncounted(uncounted, len(shown)),
        "steps": steps,
        **({"uncounted": [view for view, _ in shown]} if shown else {}),
        **totals,
        "open_questions": first_that_fit(under_review, 1500),
        "open_conflicts": sum(c.is_open and c.source in scope for c in conflicts(then)),
        "goals_met": sum(status is Status.VERIFIED for status in goal_statuses.values()),
        "goals_total": len(goal_statuses),
        "since": since,
        "settled_in_window": sum(move.status in SETTLED for move in window),
        "withdrawn_in_window": sum(map(_is_reversal, window)),
        "probes_in_window": sum(time >= (since or "") for time in probes),
    } | ({"earlier_steps": earlier} if earlier else {})


def _is_reversal(move: Interval) -> bool:
    """A retired answer that is then tested was never a conclusion about that answer."""
    if move.previous not in SETTLED or move.previous is move.status:
        return False
    return move.status not in SETTLED or Status.EXHAUSTED is not move.previous


def _step(move: Interval, statement: str, place: str) -> Json:
    observed = move.reason in OBSERVED_REASONS
    origin = "observed" if observed or move.reason == OVERRIDE_REASON else "inferred"
    how = reason_in_words(move.reason) or "its grounds are gone"
    how += f", and is {clip(place)}" if place else ""
    return {
        "node_id": move.node_id,
        "statement": clip(statement, 120),
        "status": move.status,
        "at": move.from_time,
        "origin": "reversed" if _is_reversal(move) else origin,
        "how": f"was {move.previous}; {how}" if _is_reversal(move) else how,
        "cost_a_probe": observed,
    }


def _markdown(totals: dict[str, int], steps: Sequence[Json], earlier: int) -> str:
    summary = (
        f"{count_of(totals['probes_spent'], 'experiment')} led to "
        f"{count_of(totals['conclusions'], 'conclusion')}, "
        f"{totals['conclusions_without_a_probe']} of them without an experiment of their own."
    )
    lines = [f"{number}. {_line(step)}" for number, step in enumerate(steps, earlier + 1)]
    return "\n".join(["# Learning path", "", summary, "", *lines])


def _uncounted(results: Sequence[Uncounted], shown: int) -> str:
    lines = [f"- {markdown.plain(each.sentence, 400)}" for each in results[:shown]]
    if rest := len(results) - shown:
        lines.append(f"- and {count_of(rest, 'earlier one')}")
    return "\n".join(["", "", f"## {TITLE}", "", *lines]) if results else ""


def _line(step: Json) -> str:
    said = "" if step["statement"] == step["node_id"] else f": {markdown.plain(step['statement'])}"
    return (
        f"{markdown.plain(step['node_id'])} is **{step['status']}** "
        f"({step['origin']}: {markdown.plain(step['how'])}){said}"
    )
