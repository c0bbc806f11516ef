"""The workspace on one page, in Markdown."""

from hypotree.model.nodes import Status
from hypotree.model.prose import in_words
from hypotree.navigator.conflicts import conflicts
from hypotree.store.beliefs import Selection
from hypotree.store.store import Store
from hypotree.views.goals import goal_status
from hypotree.views.markdown import plain
from hypotree.views.nodes import listed

_PER_SECTION = 15


def state(store: Store) -> str:
    status = goal_status(store, None)
    counts = ", ".join(f"{count} {name}" for name, count in status["status_breakdown"].items())
    goals = [
        f"{plain(goal['node_id'])}: {plain(goal['statement'])} "
        f"({in_words(goal['blocked_reason'] or 'met')})"
        for goal in status["goals"]
    ]
    clashes = [
        f"{plain(c.source)} failed; suspects: {plain(', '.join(c.suspects)) or 'none alone'}"
        for c in conflicts(store)
        if c.is_open
    ]
    leases = [f"{plain(held.node_id)}, by {plain(held.owner)}" for held in store.leases.active()]
    sections = [
        _section("Goals", goals, status["goals_total_count"]),
        _section("Open conflicts", clashes, len(clashes)),
        _nodes(store, "Verified", Selection([Status.VERIFIED], order="updated_at")),
        _nodes(store, "Refuted", Selection([Status.INVALIDATED], order="updated_at")),
        _nodes(store, "Under review", Selection([Status.NEEDS_REVISION])),
        _section("Being tested", leases, len(leases)),
        _nodes(store, "Ready to test", Selection(offered_only=True, ascending=True)),
    ]
    return "\n\n".join(["# State", counts or "Nothing is recorded yet.", *filter(None, sections)])


def _nodes(store: Store, title: str, selection: Selection) -> str:
    page, total = store.beliefs.select(selection, _PER_SECTION, 0)
    return _section(
        title, [f"{plain(n['id'])}: {plain(n['statement'])}" for n in listed(store, page)], total
    )


def _section(title: str, items: list[str], total: int) -> str:
    shown = items[:_PER_SECTION]
    rest = [f"and {total - len(shown)} more"] if total > len(shown) else []
    return "\n- ".join([f"## {title}\n", *shown, *rest]) if items else ""
