"""The urgent sections: what is aimed at, what is in the way, who is busy, and what comes next."""

from collections.abc import Collection

from hypotree.engine.improving import Campaign
from hypotree.engine.progress import Progress
from hypotree.model.callers import Lease
from hypotree.model.text import count_of, in_words
from hypotree.planning.conflicts import Cause, Conflict, conflicts
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.planning.diagnosis.results import Results
from hypotree.planning.planner import next_step
from hypotree.planning.scope import Scope
from hypotree.planning.steps import Done, DoneKind, DoneReason, Target
from hypotree.store.store import Store
from hypotree.views.bounds import Json
from hypotree.views.briefing.layout import Section, claim, name, names, sentence, with_details
from hypotree.views.conflicts import contradictions
from hypotree.views.improving import change_views, kept_and_others
from hypotree.views.results import number
from hypotree.views.steps import describe_confidence, describe_target, ending_for_agents
from hypotree.views.weighing import describe_leader

_TARGETS = 3
_MOST_OF_A_KIND = 8


def goals(status: Json) -> Section:
    unmet_first = sorted(status["goals"], key=lambda goal: goal["met"])
    total = status["goals_total_count"]
    return Section("Goals", "goal", total, map(_goal, unmet_first), urgent=True)


def delegation(status: Json) -> Section:
    shares = status.get("delegation", [])
    total = len(shares) + status.get("more_delegation", 0)
    return Section("Who has what", "delegated goal", total, map(_share, shares), urgent=True)


def _share(share: Json) -> str:
    """The lines are one flat list, so that any of them can be left out. Arrows show the level."""
    parts = [f"{share['spent']} spent" + (f" of {share['budget']}" if "budget" in share else "")]
    parts += (f"{share[key]} {in_words(key)}" for key in ("leased", "handed_out") if share.get(key))
    parts += [f"{share['budget_left']} left"] if "budget_left" in share else []
    agent = f": {name(share['agent'])}" if "agent" in share else ""
    goal = f"{'→ ' * share['level']}{name(share['goal_id'])}"
    return f"{goal}{agent} ({in_words(share['state'])}; {', '.join(parts)})"


def open_conflicts(store: Store, scope: Scope) -> Section:
    lines = [_conflict(c) for c in conflicts(store) if c.is_open and c.source in scope]
    lines += (
        f"{name(each['node_id'])} both passed and failed. {each['resolve_by']}"
        for each in contradictions(store)
        if each["node_id"] in scope
    )
    return Section("Open conflicts", "conflict", len(lines), iter(lines), urgent=True)


def causes(store: Store, scope: Scope) -> Section:
    """The known causes of failures. No status shows them, as each member may be VERIFIED."""
    found = Narrowing(Results(store)).causes if store.beliefs.marked("conflict") else []
    lines = [_cause(cause) for cause in found if any(member in scope for member in cause.members)]
    title = "Causes found, assuming that results repeat and that no untried setting fixes them"
    return Section(title, "cause", len(lines), iter(lines), urgent=True)


def _cause(cause: Cause) -> str:
    """Say what was observed. The run that failed may have had other members too."""
    members = names(sorted(cause.members))
    if cause.members == {cause.shown_by}:
        return f"{members} failed when tested alone"
    without = "any one of them" if len(cause.members) > 1 else "it"
    return f"A combination failed with {members}, and worked without {without}"


def leases(store: Store, scope: Scope, *, lasting: bool) -> Section:
    def line(lease: Lease) -> str:
        held = f"{name(lease.node_id)}, leased to {name(lease.owner)}"
        if lasting:
            return held
        return f"{held} for {store.leases.seconds_left(lease):.0f} s more (claim {lease.claim_id})"

    live = [lease for lease in store.leases.active() if lease.node_id in scope]
    return Section("Being tested", "lease", len(live), map(line, live), urgent=True)


def next_steps(store: Store, goal_id: str | None, reader: Collection[str]) -> Section:
    from numpy.random import default_rng

    # A generator of its own: asking again gives the same advice, and disturbs no seeded run.
    step = next_step(store, goal_id, default_rng(0), _TARGETS, names=reader)
    if isinstance(step, Done):
        lines = [f"{_ending_label(step)}: {sentence(ending_for_agents(step))}"]
    else:
        lines = [_target(store, target) for target in step]
    return Section("What to test next", "next step", len(lines), iter(lines), urgent=True)


def _ending_label(done: Done) -> str:
    """Every search that stops by itself has the reason `budget_spent`, even with budget left."""
    if done.reason is DoneReason.BUDGET_SPENT and done.kind is not DoneKind.BUDGET_SPENT:
        return "Search over"
    return in_words(done.reason).capitalize()


def _state(goal: Json) -> str:
    if goal["met"]:
        return "met"
    if goal["blocked_reason"] != "searching":
        return f"not met: {in_words(goal['blocked_reason'])}"
    # A search goal has that reason even once its search is over.
    has_no_target = "metric" in goal and goal["metric"]["target"] is None
    return "no target: it looks for the best" if has_no_target else "not met"


def _goal(goal: Json) -> str:
    details = _search(goal) if "questions" in goal or "ranges" in goal else []
    details += _improvement(goal) if "baseline" in goal else ()
    if "budget_left" in goal and not details:
        details.append(f"{goal['budget_left']} left in the budget")
    details += (f"Within: {sentence(limit)}" for limit in goal.get("constraints", ()))
    front = goal.get("front", ())
    details += map(_on_front, front[:_MOST_OF_A_KIND])
    if more := len(front[_MOST_OF_A_KIND:]) + goal.get("more_on_front", 0):
        details.append(f"{more} more on the front")
    if found := goal.get("explanation"):
        leader = describe_leader(found, names(found["node_ids"]), goal["confidence"])
        details.append(f"Explains {name(goal['explains'])}. {leader}")
    if "causes" in goal and (note := goal.get("note")):
        details.append(sentence(note))
    if pending := goal["pending_parent_ids"]:
        ready = (
            f"{goal['parents_verified']} of {count_of(goal['parents_total'], 'parent')} verified"
        )
        details.append(f"{ready}; pending: {names(pending[:3])}{', …' if pending[3:] else ''}")
    return with_details(f"{claim(goal['node_id'], goal['statement'])} ({_state(goal)})", details)


def _on_front(entry: Json) -> str:
    values = ", ".join(f"{name(key)} {number(value)}" for key, value in entry["metrics"].items())
    return f"On the front: {name(entry['node_id'])} ({values})"


def _improvement(goal: Json) -> list[str]:
    baseline, metric = goal["baseline"], name(goal["metric"]["name"])
    start = "not measured" if baseline["value"] is None else f"{metric} {number(baseline['value'])}"
    left = f"; {goal['budget_left']} left in the budget" if "budget_left" in goal else ""
    tried = count_of(goal["changes_tried"], "change")
    details = [f"Baseline: {name(baseline['node_id'])} ({start}); {tried} tried{left}"]
    if best := goal.get("best"):
        gain = f"a gain of {number(best['gain'])} on the baseline"
        value = f"{metric} {number(best['value'])}"
        details.append(f"Best so far: {name(best['node_id'])} ({value}, {gain})")
    return details


def changes(store: Store, status: Json) -> list[Section]:
    """What was kept, and what was tried in vain, so that nobody tries it again."""
    improved = store.graph.nodes([g["node_id"] for g in status["goals"] if "baseline" in g])
    kept, others = [], []
    for goal in improved.values():
        progress = Progress(store, Campaign(store, goal))
        kept_ids, other_ids = kept_and_others(progress)
        kept.append((progress, kept_ids))
        others.append((progress, other_ids))
    return [
        _changes_section(store, "Kept changes that lead to the best, the latest first", kept),
        _changes_section(store, "Other changes that were tried", others),
    ]


def _changes_section(
    store: Store, title: str, by_goal: list[tuple[Progress, list[str]]]
) -> Section:
    views = (view for progress, ids in by_goal for view in change_views(store, progress, ids))
    total = sum(len(ids) for _, ids in by_goal)
    return Section(title, "change", total, map(_change, views), urgent=True)


def _change(view: Json) -> str:
    facts = [in_words(view["verdict"]), sentence(view.get("why", ""))]
    facts += (f"{key} {number(view[key])}" for key in ("value", "gain") if key in view)
    if commit := view.get("commit"):
        facts.append(f"{'uncommitted, on' if view.get('uncommitted') else 'commit'} {commit[:7]}")
    return f"{claim(view['node_id'], view['statement'])} ({', '.join(filter(None, facts))})"


def _search(goal: Json) -> list[str]:
    budget = f" of {goal['budget']}" if "budget" in goal else ""
    settings = [*goal.get("questions", ()), *goal.get("ranges", ())]
    details = [f"Searches {names(settings)}; experiments: {goal['experiments']}{budget}"]
    if best := goal.get("best"):
        metric = goal.get("metric") or {"name": "score", "target": goal["target_metric"]}
        facts = [f"{name(metric['name'])} {number(best['value'])}"]
        if metric["target"] is not None:
            facts.append(f"target {number(metric['target'])}")
        if best["confidence"] is not None:
            facts.append(describe_confidence(best["confidence"]))
        details.append(f"Best so far: {name(best['node_id'])} ({', '.join(facts)})")
    return details


def _conflict(conflict: Conflict) -> str:
    failed = f"{name(conflict.source)} failed{_at(conflict.depth)}"
    if conflict.suspects:
        return f"{failed}; suspects: {names(conflict.suspects)}"
    return f"{failed}, although each of {names(conflict.members)} worked elsewhere"


def _target(store: Store, target: Target) -> str:
    if target.node_id:
        subject = claim(target.node_id, store.graph.node(target.node_id).statement)
    else:
        values = (f"{setting}={value}" for setting, value in target.values.items())
        settings = [*target.assignment.values(), *values]
        subject = names(settings) + " together" * (len(settings) > 1)
    return f"Test{_at(target.min_depth)} {subject} ({sentence(describe_target(target))})"


def _at(depth: int) -> str:
    return f" at depth {depth}" if depth else ""
