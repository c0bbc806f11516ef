"""Commands that change the graph, and the checks on its shape.

A refusal rolls back the whole transaction.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from itertools import compress, count
from typing import Any, Literal

from hypotree.commands import changing, diagnosing, observing, ownership, tuning
from hypotree.commands.leasing import release_nodes
from hypotree.commands.retracting import check_may_retract
from hypotree.commands.transaction import Transaction
from hypotree.model.checks import Forecast
from hypotree.model.errors import Refusal
from hypotree.model.events import EdgeAdded, EdgeRemoved, NodeAmended, NodeArchived, NodeDeclared
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.nodes import Edge, EdgeType, Node, Regime
from hypotree.model.text import quoted
from hypotree.store.store import Store


@dataclass(frozen=True)
class Declaration:
    """A node to create, with its parents. An empty id becomes the next free `h1`, `h2`, ..."""

    node: Node
    parent_ids: Sequence[str] = ()
    edge_type: EdgeType = EdgeType.DEPENDENCY
    if_exists: Literal["error", "skip", "overwrite"] = "error"
    expects: Mapping[str, Forecast] = field(default_factory=dict)


def declare(
    transaction: Transaction, declarations: Sequence[Declaration]
) -> list[tuple[Node, bool]]:
    """Create nodes and their edges. Returns each node, and whether this call wrote it."""
    graph = transaction.store.graph
    named = {declaration.node.id for declaration in declarations}
    existing = graph.nodes(named)
    free_ids = _free_ids(transaction.store, named)
    outcomes, wiring, replaced = [], {}, []
    for declaration in declarations:
        node = (
            declaration.node
            if declaration.node.id
            else replace(declaration.node, id=next(free_ids))
        )
        if node.id in existing:
            if declaration.if_exists == "skip":
                outcomes.append((existing[node.id], False))
                continue
            if declaration.if_exists == "error":
                raise Refusal(
                    f"{node.id!r} already exists. Choose another node_id, or set if_exists to "
                    "'skip' or 'overwrite'."
                )
            replaced.append(node.id)
        check_node(node)
        existing[node.id] = node
        wiring[node.id] = [Edge(p, node.id, declaration.edge_type) for p in declaration.parent_ids]
        outcomes.append((node, True))

    _check_may_discard_results(transaction, replaced)
    _check_not_delegated(transaction.store, replaced)
    ownership.check_may_redefine(transaction, replaced)
    outcomes = diagnosing.with_questions(transaction, outcomes)
    transaction.append(*(NodeDeclared(node) for node, is_written in outcomes if is_written))
    transaction.append(
        *(EdgeRemoved(e, "its child was overwritten") for e in graph.edges_into(replaced))
    )
    release_nodes(transaction, replaced)
    _warn_of_changed_members(transaction, _dependents(transaction.store, replaced))
    check_children(transaction.store, [existing[node_id] for node_id in replaced])
    link(transaction, [edge for edges in wiring.values() for edge in edges])
    written = [
        (node, d) for (node, is_new), d in zip(outcomes, declarations, strict=True) if is_new
    ]
    observing.add_forecasts(transaction, {node.id: d.expects for node, d in written if d.expects})
    expecting = graph.nodes({check_id for _, d in written for check_id in d.expects})
    nodes = {node.id: node for node, _ in written} | expecting
    for node, _ in written:
        changing.check_in_graph(transaction.store, node)
        tuning.check_in_graph(transaction.store, node)
    observing.check_in_graph(transaction.store, list(nodes.values()), before=expecting)
    diagnosing.check_in_graph(transaction, [node for node, _ in written])
    if replaced and (naming := transaction.store.checks.naming(replaced)):
        transaction.warnings.append(
            f"What {quoted(naming)} says about an overwritten node now counts for the new one. If "
            "that is wrong, retract the clue or amend the forecast."
        )
    _warn_of_odd_searches(transaction, (node for node, _ in outcomes))
    return outcomes


def link(transaction: Transaction, edges: Sequence[Edge]) -> list[bool]:
    """Add edges, and return for each whether it is new."""
    graph = transaction.store.graph
    ends = graph.nodes({end for edge in edges for end in (edge.src, edge.dst)})
    known, created = graph.existing(edges), []
    for edge in edges:
        parent = ends.get(edge.src) or graph.node(edge.src)
        if edge.dst not in ends:
            graph.node(edge.dst)
        check_parent(parent, edge)
        created.append(edge not in known)
        known.add(edge)
    new = list(compress(edges, created))
    ownership.check_may_rewire(transaction, new, removing=False)
    transaction.append(*map(EdgeAdded, new))
    check_acyclic(transaction.store, {edge.dst for edge in new})
    _warn_of_changed_members(
        transaction, {edge.dst for edge in new if edge.type is EdgeType.DEPENDENCY}
    )
    return created


def unlink(
    transaction: Transaction, src: str, dst: str, only: EdgeType | None, reason: str
) -> None:
    graph = transaction.store.graph
    candidates = [Edge(graph.node(src).id, graph.node(dst).id, each) for each in EdgeType]
    found = [edge for edge in candidates if only in (None, edge.type) and graph.has_edge(edge)]
    if not found:
        raise Refusal(f"There is no such edge from {src!r} to {dst!r}. src is the parent.")
    ownership.check_may_rewire(transaction, found, removing=True)
    for edge in found:
        transaction.append(EdgeRemoved(edge, reason))
        if edge.type is EdgeType.DEPENDENCY:
            _warn_of_changed_members(transaction, [dst])


def amend(transaction: Transaction, node_id: str, fields: Mapping[str, Any], reason: str) -> None:
    store = transaction.store
    before = store.graph.node(node_id)
    [(node, _)] = diagnosing.with_questions(
        transaction, [(replace(before, **fields), "diagnose" in fields)]
    )
    check_node(node)
    check_children(store, [node])
    ownership.check_may_amend(transaction, before, node)
    if node.is_goal and _measured(store, [node_id]):
        raise Refusal(f"{node_id!r} has evidence, so it cannot become a goal. Create a new goal.")
    if node.is_check != before.is_check and _measured(store, [node_id]):
        raise Refusal(f"{node_id!r} has results, so it must stay what it is. Create a new node.")
    _check_outcomes_stay(store, node, before)
    if before.is_goal and not node.is_goal:
        _check_not_delegated(store, [node_id])
    if node.is_goal or node.is_check:
        changing.check_baselines_stay(store, [node_id])
    if node.is_goal:
        release_nodes(transaction, [node_id])
    if node != before or node.weighed_questions != before.weighed_questions:
        transaction.append(NodeAmended(node, reason))
        if "diagnose" in fields:
            diagnosing.check_in_graph(transaction, [node])
        changing.check_in_graph(store, node)
        tuning.check_in_graph(store, node)
        observing.check_in_graph(store, [node], before={node_id: before})
        _warn_of_odd_searches(transaction, [node])


def _check_outcomes_stay(store: Store, node: Node, before: Node) -> None:
    dropped = set(before.outcomes).difference(node.outcomes)
    for entry in store.records.live([node.id]).get(node.id, ()) if dropped else ():
        if isinstance(entry, LoggedEvidence) and entry.evidence.outcome in dropped:
            raise Refusal(
                f"Result {entry.evidence.id} on {node.id!r} is {entry.evidence.outcome!r}. Keep "
                "that among its outcomes, or retract the result."
            )


def archive(transaction: Transaction, node_ids: Sequence[str], reason: str) -> None:
    store = transaction.store
    leaving = dict.fromkeys(store.graph.node(node_id).id for node_id in node_ids)
    # Without a member, a combination's result would be read as one about the other members.
    if tried := _measured_combinations(store, _dependents(store, leaving) - set(leaving)):
        raise Refusal(
            f"The results on {quoted(tried)} were measured with a node that you are archiving. "
            "Archive those combinations too, or set the node to INVALIDATED instead."
        )
    changing.check_baselines_stay(store, leaving)
    _check_not_delegated(store, leaving)
    _check_may_discard_results(transaction, leaving)
    ownership.check_may_redefine(transaction, leaving)
    release_nodes(transaction, list(leaving))
    for node_id in leaving:
        transaction.append(NodeArchived(node_id, reason))


def _check_not_delegated(store: Store, ids: Collection[str]) -> None:
    for held in store.delegations.tree().sub_goals.values() if ids else ():
        if held.is_open and (held.goal_id in ids or held.parent_goal_id in ids):
            raise Refusal(
                f"{held.agent} has {held.goal_id!r}, as a part of {held.parent_goal_id!r}. "
                "Take it back first, with delegate and take_back."
            )


def _check_may_discard_results(transaction: Transaction, ids: Collection[str]) -> None:
    for record in transaction.store.records.live(ids).values() if ids else ():
        for entry in record:
            if isinstance(entry, LoggedEvidence):
                check_may_retract(transaction, entry)


def _free_ids(store: Store, reserved: Collection[str]) -> Iterator[str]:
    for number in count(store.graph.count() + 1):
        candidate = f"h{number}"
        if candidate not in reserved and not store.graph.find(candidate):
            yield candidate


def _dependents(store: Store, ids: Collection[str]) -> set[str]:
    return {e.dst for e in store.graph.edges_out_of(ids) if e.type is EdgeType.DEPENDENCY}


def _warn_of_changed_members(transaction: Transaction, ids: Collection[str]) -> None:
    """Warn if a tested combination has other members now, which may be a correction or a slip."""
    if tried := _measured_combinations(transaction.store, ids):
        transaction.warnings.append(
            f"The members of {quoted(tried)} have changed, and the results there now count for "
            "the new members. If they were measured with the old ones, retract them."
        )


def _measured_combinations(store: Store, ids: Collection[str]) -> list[str]:
    return _measured(store, store.beliefs.marked("combination", ids))


def _measured(store: Store, ids: Collection[str]) -> list[str]:
    records = store.records.live(ids)
    return [
        i for i in ids if any(isinstance(entry, LoggedEvidence) for entry in records.get(i, ()))
    ]


def _warn_of_odd_searches(transaction: Transaction, nodes: Iterable[Node]) -> None:
    goals = [node for node in nodes if node.is_goal]
    searches = [goal for goal in goals if goal.is_search]
    transaction.warnings += (warning for goal in goals for warning in tuning.warnings_for(goal))
    asked = [question for goal in goals for question in goal.questions + goal.weighed_questions]
    if unknown := [
        q for q, answers in transaction.store.beliefs.answers(asked).items() if not answers
    ]:
        transaction.warnings.append(f"No node has the exclusion_group {quoted(unknown)} yet.")
    transaction.warnings += (
        f"{goal.id!r} has no metric, so being stochastic changes nothing: one pass meets it. "
        "Repeat each test yourself before you record it."
        for goal in searches
        if goal.evidence_regime is Regime.STOCHASTIC and not goal.metrics
    )


def check_node(node: Node) -> None:
    observing.check_alone(node)
    diagnosing.check_alone(node)
    tuning.check_alone(node)
    changing.check_alone(node)
    if not node.is_goal and (node.questions or node.metric):
        raise Refusal(f"Only a goal has questions or a metric. Set is_goal on {node.id!r}.")
    if not node.is_goal and node.patience:
        raise Refusal(f"Only a goal has patience. Set is_goal on {node.id!r}.")
    if not node.is_goal and node.budget:
        raise Refusal(f"Only a goal has a budget. Set is_goal on {node.id!r}.")
    if not node.is_search and node.min_depth:
        raise Refusal(f"min_depth belongs to a search. Give {node.id!r} questions.")
    if node.metric and node.target_metric:
        raise Refusal(f"{node.id!r} has both metric and target_metric. Keep one of them.")
    if node.is_goal and node.exclusion_group:
        raise Refusal(f"The goal {node.id!r} cannot be an answer. Leave out its exclusion_group.")


def check_parent(parent: Node, edge: Edge) -> None:
    observing.check_is_no_premise(parent)
    if parent.is_goal and edge.type is EdgeType.DEPENDENCY:
        raise Refusal(
            f"{edge.dst!r} cannot depend on the goal {parent.id!r}. A goal comes last: "
            f"make {edge.dst!r} a parent of it instead."
        )


def check_children(store: Store, nodes: Sequence[Node]) -> None:
    goals = {node.id: node for node in nodes if node.is_goal}
    for edge in store.graph.edges_out_of(goals):
        check_parent(goals[edge.src], edge)


def find_cycle(store: Store, starts: Collection[str]) -> list[str]:
    """A cycle that can be reached from `starts`, ending on its first node again; else nothing."""
    parents = defaultdict(list)
    for edge in store.graph.edges_below(starts):
        parents[edge.dst].append(edge.src)
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def check_acyclic(store: Store, starts: Collection[str]) -> None:
    if cycle := list(map(repr, find_cycle(store, starts))):
        path = cycle if len(cycle) <= 12 else [*cycle[:6], f"{len(cycle) - 12} more", *cycle[-6:]]
        raise Refusal(
            f"Cycle: {' -> '.join(path)}. Edges run from a premise to what assumes it; "
            "leave one of these out."
        )
