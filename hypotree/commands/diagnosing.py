"""Checks a goal's `diagnose`, and looks up the questions that it is about."""

from collections.abc import Sequence
from dataclasses import replace

from hypotree.commands import ownership
from hypotree.commands.transaction import Transaction
from hypotree.engine.diagnosing import paths_of
from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.nodes import Node


def check_alone(node: Node) -> None:
    if not (diagnose := node.diagnose):
        return
    if not node.is_goal:
        raise Refusal(f"Only a goal has diagnose. Set is_goal on {node.id!r}.")
    if node.questions or node.metric or node.target_metric or node.explains or node.patience:
        raise Refusal(
            f"{node.id!r} has diagnose, so it takes no questions, metric, target, explains or "
            "patience."
        )
    bad, good = diagnose.bad_rate, diagnose.good_rate
    if not diagnose.flaky and (bad, good) != (None, None):
        raise Refusal(f"Rates belong to a flaky failure. Set flaky in the diagnose of {node.id!r}.")
    if good is not None and good >= (bad or 1):
        raise Refusal(f"The good_rate of {node.id!r} must be below {bad or 1:g}, the bad one.")
    if diagnose.flaky and not 0.5 <= node.confidence <= 0.9999:
        raise Refusal(f"For a flaky failure, the confidence of {node.id!r} is from 0.5 to 0.9999.")


def with_questions(
    transaction: Transaction, nodes: Sequence[tuple[Node, bool]]
) -> list[tuple[Node, bool]]:
    """Complete the nodes that are marked as being written. Their answers may be among them."""

    def completed(goal: Node) -> Node:
        if not (diagnose := goal.diagnose):
            return goal
        ids = diagnose.good + diagnose.bad
        known = transaction.store.graph.nodes(ids) | {node.id: node for node, _ in nodes}
        answered = (known[i].exclusion_group for i in ids if i in known)
        questions = tuple(dict.fromkeys(filter(None, (*answered, *diagnose.ordered))))
        return replace(goal, diagnose=replace(diagnose, questions=questions))

    return [(completed(node) if is_written else node, is_written) for node, is_written in nodes]


def check_in_graph(transaction: Transaction, nodes: Sequence[Node]) -> None:
    """Call it once the nodes are written, as their answers may have come with them."""
    for node in nodes:
        if node.diagnose:
            with refusals_at(f"diagnose of {node.id!r}"):
                paths_of(transaction.store, node.diagnose)
            ownership.check_may_redefine(transaction, [node.id])
