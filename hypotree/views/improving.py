"""Shows the verdict on a change, and how far a goal has come from its baseline."""

from collections.abc import Iterator

from hypotree.engine.improving import Campaign, campaigns
from hypotree.engine.progress import Progress
from hypotree.model.beliefs import Belief
from hypotree.model.nodes import DEAD, Node, Status
from hypotree.model.reasons import reason_in_words
from hypotree.model.text import clip, quoted
from hypotree.planning.budgets import Ledger
from hypotree.store.store import Store
from hypotree.views.bounds import Json, first_that_fit, without_empty
from hypotree.views.results import number

MEASURE_AGAIN = "measure_again"
_VERDICTS = {Status.VERIFIED: "keep", Status.EXHAUSTED: "discard"} | dict.fromkeys(DEAD, "reject")
_LONGEST_STATEMENT = 160
_MOST_SHOWN = 60


def verdict_of(change: Belief) -> str:
    """The name that a change's status goes by."""
    return _VERDICTS.get(change.status, MEASURE_AGAIN)


def changes_waiting_on(store: Store, node_id: str) -> list[str]:
    """The changes with no verdict that are compared with this node, or wait for it."""
    found = store.beliefs.findings("waits_for_other", "undecided")
    ids = [str(change) for _, (change, other) in found if other == node_id]
    return [b.node_id for b in store.beliefs.of(ids).values() if verdict_of(b) == MEASURE_AGAIN]


def improved_goal(store: Store, node_id: str | None) -> Node | None:
    """The goal whose baseline or change this is."""
    node = store.graph.find(node_id or "")
    return next((each.goal for each in campaigns(store) if node and each.has(node)), None)


def verdict_view(store: Store, change_id: str) -> Json | None:
    """The short reply to a measurement, or None if the node is no change."""
    change = store.graph.node(change_id)
    found = (each for each in campaigns(store) if each.has(change) and each.baseline != change_id)
    if not (campaign := next(found, None)):
        return None
    progress = Progress(store, campaign)
    belief = progress.beliefs[change_id]
    view = {"node_id": change_id, "verdict": verdict_of(belief), "best": best_view(progress)}
    if view["verdict"] == MEASURE_AGAIN:
        view["measure"], view["why"] = _what_is_missing(store, progress, belief)
    else:
        view["why"] = _why(store, progress, belief)
    left, ledger = progress.budget_left, Ledger(store)
    if campaign.goal.id in ledger.accounts:
        left = ledger.paying_for(campaign.goal.id).left
    patience = campaign.goal.patience
    is_over = patience and progress.fruitless_streak >= patience
    return view | without_empty({"budget_left": left, "out_of_patience": is_over})


def best_view(progress: Progress) -> Json | None:
    if not (best := progress.best_id):
        return None
    gain, start = progress.total_gain(best), progress.value(progress.campaign.baseline)
    view = {"node_id": best, "value": _rounded(progress.value(best)), "gain": _rounded(gain)}
    return view | ({"gain_percent": round(100 * gain / abs(start), 1)} if start else {})


def progress_view(store: Store, goal: Node) -> Json:
    """For `get_goal_status`: the chain of kept changes, and the latest of the others."""
    progress = Progress(store, Campaign(store, goal))
    baseline = progress.campaign.baseline
    kept, others = kept_and_others(progress)
    return without_empty(
        {
            "baseline": {"node_id": baseline, "value": _rounded(progress.value(baseline))},
            "best": best_view(progress),
            "kept": first_that_fit(change_views(store, progress, kept), 4000)[::-1],
            "not_kept": first_that_fit(change_views(store, progress, others[:_MOST_SHOWN]), 4000),
            "changes_tried": len(progress.changes),
            "budget_left": progress.budget_left,
        }
    )


def kept_and_others(progress: Progress) -> tuple[list[str], list[str]]:
    """The changes that lead to the best, and all the other changes. The latest come first."""
    kept = progress.chain_to(progress.best_id)[::-1] if progress.best_id else []
    return kept, [each.node_id for each in progress.changes[::-1] if each.node_id not in kept]


def change_views(store: Store, progress: Progress, ids: list[str]) -> Iterator[Json]:
    nodes = store.graph.nodes(ids)
    for node_id in ids:
        belief, results = progress.beliefs[node_id], progress.results(node_id)
        first = results[0].evidence if results else None
        saved, is_rejected = progress.code_commit(node_id), belief.status in DEAD
        commit = saved or (first and first.git_commit)
        yield without_empty(
            {
                "node_id": node_id,
                "statement": clip(nodes[node_id].statement, _LONGEST_STATEMENT),
                "verdict": verdict_of(belief),
                "value": _rounded(progress.value(node_id)),
                "gain": None if is_rejected else _rounded(progress.gain(node_id)),
                "why": is_rejected and _why(store, progress, belief),
                "commit": commit and commit[:12],
                "uncommitted": bool(not saved and first and first.git_changes),
            }
        )


def _why(store: Store, progress: Progress, belief: Belief) -> str:
    if broken := store.beliefs.findings("breaks", about=[belief.node_id]):
        _, _, name, value, limit = broken[0].args
        return f"{name} {value} is beyond the limit of {limit}"
    gain, other = progress.gain(belief.node_id), progress.reference(belief.node_id)
    if belief.reason not in ("kept", "discarded") or gain is None:
        return reason_in_words(belief.reason)
    lead = f"{number(abs(gain))} {'better' if gain > 0 else 'worse'} than {other}"
    lead += " in nearby runs" * progress.campaign.is_noisy
    if belief.reason == "kept" or gain <= 0:
        return lead if gain else f"level with {other}"
    return f"{lead}, which is too little" + (" or may be noise" * progress.campaign.is_noisy)


def _what_is_missing(store: Store, progress: Progress, change: Belief) -> tuple[str, str]:
    """The node to measure next, and why."""
    node_id, name = change.node_id, progress.campaign.metric.name
    found: dict[str, list[tuple[str | int, ...]]] = {}
    kinds = ("waits_for_other", "awaits_limit", "unchecked", "undecided")
    for predicate, arguments in store.beliefs.findings(*kinds, about=[node_id]):
        found.setdefault(predicate, []).append(arguments[1:])
    if limits := found.get("awaits_limit"):
        names = quoted([name for _, name, _ in limits])
        return str(limits[0][2]), f"the baseline needs {names} in metrics, to set the limit"
    own = [name] * (progress.value(node_id) is None) + [n for _, n in found.get("unchecked", ())]
    lacking = f"it needs {quoted(own)} in metrics" if own else ""
    for (other,) in found.get("waits_for_other", ()):
        has_value = progress.value(str(other)) is not None
        turn = "it may be noise or drift, so measure the best now"
        return str(other), turn if has_value else f"the baseline has no {name} yet"
    if lacking or not (turns := found.get("undecided")):
        return node_id, lacking or reason_in_words(change.reason) or "it has no verdict yet"
    return node_id, f"it may be noise, so measure it again after {turns[0][0]}"


def _rounded(value: float | None) -> float | None:
    """Without the digits that only binary arithmetic adds."""
    return value and float(f"{value:.10g}")
