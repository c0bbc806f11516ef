"""Nodes as replies show them."""

from collections.abc import Collection, Container, Mapping
from dataclasses import asdict

from hypotree.commands.leasing import leased_ids
from hypotree.model.beliefs import Belief, shown_status
from hypotree.model.nodes import Diagnose, Node, Status
from hypotree.model.ranges import Values
from hypotree.model.readings import Verdict
from hypotree.model.text import clip
from hypotree.store.store import Store
from hypotree.views.bounds import Json, first_that_fit, without_empty


def summaries(store: Store, ids: Collection[str]) -> dict[str, Json]:
    """Without nulls and timestamps, for replies that list many nodes."""
    beliefs, parents, leased = store.beliefs.of(ids), store.graph.parents(ids), leased_ids(store)
    views = {}
    for node in store.graph.nodes(ids).values():
        fields = _fields(node, beliefs[node.id], parents[node.id], leased)
        views[node.id] = {key: value for key, value in fields.items() if value is not None}
    return views


def detail(store: Store, node_id: str) -> Json:
    """Everything about one node."""
    lease = next(iter(store.leases.active_on(node_id)), None)
    node, parents = store.graph.node(node_id), store.graph.parents([node_id])[node_id]
    created_at, amended_at = store.graph.timestamps([node_id])[node_id]
    first_result, last_result = store.records.time_span(node_id)
    intervals = store.history.of([node_id])
    entered = {interval.status: interval.from_time for interval in intervals}
    return _fields(node, store.beliefs.get(node_id), parents, [node_id] if lease else []) | {
        "active_claim_id": lease and lease.claim_id,
        "claimed_at": lease and lease.claimed_at,
        "created_at": created_at,
        "first_dispatched_at": store.leases.first_granted(node_id),
        "first_evidence_at": first_result,
        "verified_at": entered.get(Status.VERIFIED),
        "invalidated_at": entered.get(Status.INVALIDATED),
        "pruned_at": entered.get(Status.PRUNED),
        "updated_at": max(amended_at, last_result or "", intervals[-1].from_time),
    }


def listed(store: Store, beliefs: Collection[Belief]) -> list[Json]:
    """One short entry a node."""
    ids = [belief.node_id for belief in beliefs]
    nodes, times, leased = store.graph.nodes(ids), store.graph.timestamps(ids), leased_ids(store)
    verified_at = {i.node_id: i.from_time for i in store.history.of(ids) if i.status == "VERIFIED"}
    return [
        without_empty(
            {
                "id": belief.node_id,
                "status": shown_status(belief, leased),
                "why": belief.reason,
                "statement": clip(nodes[belief.node_id].statement, 200),
                "exclusion_group": belief.question,
                "is_goal": belief.is_goal,
                "is_check": belief.is_check,
                "posterior_mean": round(belief.posterior_mean, 3),
                "evidence_count": belief.readings,
                "stale": belief.stale,
                "created": times[belief.node_id][0][:16],
                "verified": belief.status is Status.VERIFIED and verified_at[belief.node_id][:16],
            }
        )
        for belief in beliefs
    ]


def combination_view(store: Store, assignment: Mapping[str, str], values: Values) -> Json:
    """`config` is the answers' `param_config`, merged, and the values of any ranges.

    A trial has no `parent_ids`, as a result recorded on those would lose its values.
    """
    if not (assignment or values):
        return {}
    members = store.graph.nodes(assignment.values())
    config = {k: v for i in assignment.values() for k, v in (members[i].param_config or {}).items()}
    parent_ids = [] if values else [*assignment.values()]
    return without_empty(
        {"parent_ids": parent_ids, "assignment": assignment, "config": config | values}
    )


def ranges_view(goal: Node) -> Json:
    return {
        name: {k: v for k, v in asdict(span).items() if v or k in ("min", "max")}
        for name, span in (goal.ranges or {}).items()
    }


def is_check(store: Store, node_id: str) -> bool:
    return any(belief.is_check for belief in store.beliefs.of([node_id]).values())


def metric_view(goal: Node) -> Json | None:
    if not (metric := goal.metric):
        return None
    view = {"name": metric.name, "direction": metric.direction, "target": metric.target}
    details = {"baseline": metric.baseline, "min_gain": metric.min_gain or None}
    return view | without_empty(details | {"unit": metric.unit})


def confirmed_depth(belief: Belief) -> int | None:
    return belief.depth if belief.verdict is Verdict.PASSED else None


def _diagnose_view(diagnose: Diagnose) -> Json:
    given = without_empty(asdict(diagnose) | {"questions": None})
    return {k: first_that_fit(v, 1500) if isinstance(v, tuple) else v for k, v in given.items()}


def _fields(node: Node, belief: Belief, parent_ids: list[str], leased: Container[str]) -> Json:
    fields: Json = {
        "id": node.id,
        "title": node.title,
        "statement": node.statement,
        "status": shown_status(belief, leased),
        "parent_ids": parent_ids,
        "evidence_regime": node.evidence_regime,
        "is_parametric": node.is_parametric,
        "param_config": node.param_config,
        "is_goal": node.is_goal,
        "target_metric": node.target_metric,
        "exclusion_group": node.exclusion_group,
        "exclusion_closed": node.exclusion_closed,
        "estimated_cost": node.estimated_cost,
        "confirmed_depth": confirmed_depth(belief),
        "alpha": round(belief.alpha, 6),
        "beta": round(belief.beta, 6),
        "evidence_count": belief.readings,
        "infra_retry_count": belief.errors_in_a_row,
    }
    when_set = {
        "tags": node.tags,
        "prior": node.prior,
        "questions": node.questions,
        "ranges": ranges_view(node),
        "when": node.when,
        "min_depth": node.min_depth,
        "metric": metric_view(node),
        "constraints": [without_empty(asdict(each)) for each in node.constraints],
        "objectives": [{"name": m.name, "direction": m.direction} for m in node.objectives],
        "budget": node.budget,
        "patience": node.patience,
        "explains": node.explains,
        "diagnose": node.diagnose and _diagnose_view(node.diagnose),
        "confidence": node.weighed_questions and node.confidence,
        "outcomes": node.predicts is not None and node.outcomes,
        "repeatable": node.repeatable,
        "own_claim": node.own_claim,
        "stale": belief.stale,
        "ceiling_settled": belief.at_ceiling,
    }
    fields.update((key, value) for key, value in when_set.items() if value)
    if not node.testable:
        fields["testable"] = False
    if not node.exclusive:
        fields["exclusive"] = False
    return fields
