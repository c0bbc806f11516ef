"""Checks a search's ranges and conditions, and finds what a caller's own configuration means."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any

from hypotree.evidence.best import only_ranks
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.nodes import Node, names_of_answer
from hypotree.model.ranges import Values
from hypotree.model.text import clip, quoted
from hypotree.store.store import Store


def check_alone(node: Node) -> None:
    if not (node.ranges or node.when):
        return
    if not node.is_goal or node.diagnose or node.explains or node.baseline:
        raise Refusal(
            f"ranges and when belong to a goal that searches, and {node.id!r} is not one. It needs "
            "is_goal, and no diagnose, explains or baseline."
        )
    for name, span in (node.ranges or {}).items():
        if name in node.questions:
            raise Refusal(f"{name!r} is both a question and a range of {node.id!r}. Keep one.")
        if span.fault:
            raise Refusal(f"The range {name!r} {span.fault}")
        if span.when and name in (node.when or ()):
            raise Refusal(
                f"The range {name!r} has a when of its own, and one on the goal. Keep one."
            )
    for name in node.conditions:
        if name not in node.settings:
            raise Refusal(
                f"when names {name!r}, which is no question or range of {node.id!r}."
                + did_you_mean(name, node.settings)
            )


def check_in_graph(store: Store, goal: Node) -> None:
    """Each condition names answers to one question of the search, and they form no cycle."""
    if not goal.conditions:
        return
    question_of = {
        name: question
        for question, answers in store.beliefs.answers(goal.questions).items()
        for answer in answers
        for name in names_of_answer(question, answer.node_id)
    }
    deciders = {}
    for name, answers in goal.conditions.items():
        if unknown := next((each for each in answers if each not in question_of), None):
            raise Refusal(
                f"{name!r} exists when {unknown!r}, which is no answer to a question of "
                f"{goal.id!r}.{did_you_mean(unknown, question_of)}"
            )
        deciders[name] = {question_of[each] for each in answers}
        if len(deciders[name]) > 1:
            raise Refusal(
                f"The when of {name!r} has answers to {quoted(sorted(deciders[name]))}. "
                "Name answers to one question."
            )
    try:
        TopologicalSorter(deciders).prepare()
    except CycleError as error:
        raise Refusal(
            f"The conditions in when make {error.args[1][0]!r} depend on an answer to itself. "
            "Leave out one of the conditions."
        ) from None


def warnings_for(goal: Node) -> Iterator[str]:
    if goal.ranges and only_ranks(goal) and not (goal.budget or goal.patience):
        yield f"{goal.id!r} has ranges, and no target, budget or patience to end its search."


def meaning_of(
    store: Store, config: Mapping[str, Any], goal_id: str | None
) -> tuple[list[str], Values]:
    """The answers' ids and the ranges' values. What is switched off is left out."""
    ids = [goal_id] if goal_id else store.graph.search_goals()
    goals = [goal for goal in map(store.graph.goal, ids) if goal.is_search]
    if not goals:
        raise Refusal("config is for a goal with questions or ranges. Give a node_id instead.")
    found, refusals = {}, []
    for goal in sorted(goals, key=lambda goal: len(config.keys() ^ set(goal.settings))):
        try:
            found[goal.id] = _meaning_for(store, goal, config)
        except Refusal as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    first, *others = found.values()
    if any((set(members), values) != (set(first[0]), first[1]) for members, values in others):
        raise Refusal(f"This config means different things to {quoted(found)}. Give a goal_id.")
    return first


def _meaning_for(store: Store, goal: Node, config: Mapping[str, Any]) -> tuple[list[str], Values]:
    listed = {
        question: list(store.graph.nodes([each.node_id for each in beliefs]).values())
        for question, beliefs in store.beliefs.answers(goal.questions).items()
    }
    known = {*goal.settings, *(k for q in listed.values() for a in q for k in a.param_config or ())}
    if unknown := next((name for name in config if name not in known), None):
        hint = did_you_mean(unknown, known) or f" It varies {quoted(goal.settings, 20)}."
        raise Refusal(f"{goal.id!r} has no setting {clip(unknown)!r}.{hint}")
    answers = {q: i for q, found in listed.items() if (i := _answer_in(config, q, found))}
    on, ranges = goal.switched_on(answers), goal.ranges or {}
    numbers = {name: _as_number(config.get(name)) for name in on if name in ranges}
    for name in on:
        if name in listed and name not in answers:
            choices = quoted([each.id for each in listed[name]], 10)
            raise Refusal(f"config must choose one answer to {name!r}, of {choices}.")
        if (span := ranges.get(name)) and not span.holds(numbers[name]):
            kind = "an integer" if span.integer else "a number"
            bounds = f"from {span.min:.15g} to {span.max:.15g}"
            raise Refusal(f"config must give {name!r} {kind} {bounds}.")
    values = {name: ranges[name].typed(number) for name, number in numbers.items()}
    return [answers[name] for name in on if name in listed], values


def _as_number(given: Any) -> Any:
    """A command line sends numbers as text, and so do some models."""
    with suppress(ValueError):
        return float(given) if isinstance(given, str) else given
    return given


def _answer_in(config: Mapping[str, Any], question: str, answers: Sequence[Node]) -> str | None:
    """An answer is chosen by its id, by its text as in `cache=on`, or by all its `param_config`."""
    text = str(config[question]) if question in config else None
    named = [a.id for a in answers if text is not None and a.id in names_of_answer(question, text)]
    found = named or [
        a.id for a in answers if a.param_config and a.param_config.items() <= config.items()
    ]
    return found[0] if len(found) == 1 else None
