"""Commands for clues and forecasts, and the checks on what they may name."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count

from hypotree.commands import recording
from hypotree.commands.recording import Recorded, ReportedResult
from hypotree.commands.transaction import Transaction
from hypotree.engine.weighing import question_named
from hypotree.model.callers import GitContext
from hypotree.model.checks import SEEN, YES_OR_NO, Clue, Forecast, chances_of, is_yes_or_no
from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.events import NodeAmended, NodeDeclared
from hypotree.model.evidence import Evidence
from hypotree.model.nodes import DEFAULT_CONFIDENCE, Node
from hypotree.model.text import quoted
from hypotree.store.store import Store


def observe(
    transaction: Transaction, statement: str, clue: Clue, evidence: Evidence, git: GitContext
) -> Recorded:
    """Log a clue as a node of its own, with one result. Retracting that takes the clue back."""
    store = transaction.store
    earlier = store.records.nodes_sent_as(evidence.request_id) if evidence.request_id else []
    sent = [node for node in store.graph.nodes(earlier).values() if node.clue]
    node = next((n for n in sent if (n.statement, n.clue) == (statement, clue)), None)
    if sent and not node and not transaction.caller.is_remote:
        raise Refusal(
            f"request_id {evidence.request_id!r} was used for {sent[0].id!r}, which differs from "
            "this observation. Give each its own request_id."
        )
    if not node:
        ids = (f"clue-{number}" for number in count(store.records.last_id() + 1))
        node = Node(next(i for i in ids if not store.graph.find(i)), statement, clue=clue)
        check_alone(node)
        _check_named(store, clue.named)
        transaction.append(NodeDeclared(node))
    seen = replace(evidence, node_id=node.id, outcome=SEEN, message=statement)
    return recording.record(transaction, ReportedResult(seen, is_clue=True), git)


def add_forecasts(transaction: Transaction, expected: Mapping[str, Mapping[str, Forecast]]) -> None:
    """Write what new hypotheses expect into the checks, where all forecasts are kept."""
    graph, checks = transaction.store.graph, dict[str, Node]()
    for node_id, forecasts in expected.items():
        with refusals_at(f"expects of {node_id!r}"):
            _check_named(transaction.store, [node_id])
            for check_id, forecast in forecasts.items():
                check = checks.get(check_id) or graph.node(check_id)
                if check.predicts is None:
                    raise Refusal(f"{check_id!r} is not a check. Name a node that has predicts.")
                chances_of(forecast, check.outcomes)  # Refuses one that does not fit.
                checks[check_id] = replace(check, predicts=check.predicts | {node_id: forecast})
    transaction.append(*(NodeAmended(c, "a new hypothesis's forecast") for c in checks.values()))


def check_alone(node: Node) -> None:
    """What can be said of a check, a clue or a goal that explains, without the graph."""
    if node.explains and not node.is_goal:
        raise Refusal(f"Only a goal explains a question. Set is_goal on {node.id!r}.")
    if node.explains and (node.questions or node.metric or node.target_metric):
        raise Refusal(f"{node.id!r} has explains, so it takes no questions, metric or target.")
    if node.confidence != DEFAULT_CONFIDENCE and not (node.explains or node.diagnose):
        raise Refusal(
            f"confidence belongs to a goal with explains or diagnose. Give {node.id!r} one of them."
        )
    if not (node.exclusive or node.exclusion_group):
        raise Refusal(f"exclusive is about a question. Give {node.id!r} an exclusion_group.")
    if node.is_check and (node.is_goal or node.exclusion_group or node.composed):
        raise Refusal(f"{node.id!r} is a check, so it can be no goal, answer or combination.")
    if node.clue:
        _check_clue(node.clue)
    if node.predicts is None:
        if node.otherwise is not None or node.repeatable or node.outcomes != YES_OR_NO:
            raise Refusal(
                f"otherwise, outcomes and repeatable belong to a check. Give {node.id!r} predicts."
            )
    elif node.clue:
        raise Refusal(f"{node.id!r} is a clue, which has no forecasts. Create a check.")
    else:
        _check_forecasts(node, node.predicts)


def check_in_graph(store: Store, nodes: Sequence[Node], before: Mapping[str, Node]) -> None:
    """Check nodes that were just written. `before` has those that were amended, as they were."""
    for node in nodes:
        old = before.get(node.id)
        with refusals_at(f"predicts of {node.id!r}"):
            _check_named(store, [i for i in node.bears_on if not (old and i in old.bears_on)])
    others = [node.id for node in nodes if node.is_goal or node.is_check]
    if others and (naming := store.checks.naming(others)):
        raise Refusal(f"{quoted(naming)} names {quoted(others)}, which must stay a hypothesis.")
    checks = [node.id for node in nodes if node.is_check]
    for edge in store.graph.edges_out_of(checks) if checks else ():
        check_is_no_premise(store.graph.node(edge.src))
    changed = [node.id for node in nodes if node.id in before or not node.exclusive]
    checks += store.checks.naming(store.checks.with_rivals(changed)) if changed else []
    for check in store.graph.nodes(checks).values():
        if not (check.clue or is_yes_or_no(check.outcomes)):
            _check_names_rivals(store, check)


def check_is_no_premise(parent: Node) -> None:
    if parent.is_check:
        raise Refusal(
            f"{parent.id!r} is a check, which is never verified, so nothing can rest on it. "
            "Give the goal explains, or wire the hypotheses themselves."
        )


def _check_clue(clue: Clue) -> None:
    if not clue.named:
        raise Refusal("Give at least one of supports, against and rules_out.")
    if twice := [i for i in clue.supports if i in clue.against or i in clue.rules_out]:
        raise Refusal(f"A clue cannot both support {quoted(twice)} and count against it.")


def _check_forecasts(check: Node, predicts: Mapping[str, Forecast]) -> None:
    if len({outcome.casefold() for outcome in check.outcomes}) < max(len(check.outcomes), 2):
        raise Refusal(f"outcomes of {check.id!r}: give two or more that differ.")
    with refusals_at(f"otherwise of {check.id!r}"):
        chances_of(check.otherwise, check.outcomes)
    for node_id, forecast in predicts.items():
        with refusals_at(f"predicts of {check.id!r}, for {node_id!r}"):
            chances_of(forecast, check.outcomes)


def _check_named(store: Store, ids: Collection[str]) -> None:
    beliefs = store.beliefs.of(ids)
    for node_id in ids:
        if node_id not in beliefs:
            store.graph.node(node_id)  # Refuses the unknown id.
        if beliefs[node_id].is_goal or beliefs[node_id].is_check:
            raise Refusal(f"{node_id!r} is a goal or a check. Name a hypothesis.")


def _check_names_rivals(store: Store, check: Node) -> None:
    """With several true at once, nothing would say which of their outcomes to expect."""
    names = {belief.question for belief in store.beliefs.of(check.bears_on).values()}
    found = [name and question_named(store, name) for name in names]
    if found[1:] or not all(question and question.is_exclusive for question in found):
        raise Refusal(
            f"{check.id!r} has outcomes other than yes and no, so it may name only answers to one "
            "exclusive question. Make a yes-or-no check of each outcome that matters."
        )
