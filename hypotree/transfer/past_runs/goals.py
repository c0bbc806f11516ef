"""Makes the goal that --min or --max asks for, and checks the rows against the other goals."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from hypotree.commands import editing
from hypotree.commands.transaction import Transaction
from hypotree.engine.inputs import searches_for
from hypotree.model.errors import Refusal
from hypotree.model.nodes import Direction, Metric, Node
from hypotree.model.ranges import Range
from hypotree.model.text import count_of, quoted
from hypotree.store.store import Store
from hypotree.transfer.past_runs.columns import Columns, Role
from hypotree.transfer.past_runs.known import IMPORTED, Known
from hypotree.transfer.past_runs.rows import Row

# A range that spans this factor is searched on a log scale.
_WIDE = 100


def asked_metrics(columns: Columns, known: Known, units: Mapping[str, str | None]) -> list[Metric]:
    """The metrics that --min and --max name, unless goals have them all."""
    asked = [
        Metric(name, direction, unit=units.get(column))
        for column, direction in columns.directions.items()
        if (name := columns.names.get(column))
    ]
    judged = {each.name: (goal, each) for goal in known.goals for each in goal.metrics}
    for metric in asked:
        if metric.name in judged and judged[metric.name][1].direction is not metric.direction:
            raise Refusal(
                f"The goal {judged[metric.name][0].id!r} has the other direction for "
                f"{metric.name!r}. Leave out --{metric.direction}, or archive that goal."
            )
    return [] if all(metric.name in judged for metric in asked) else asked


def new_goal(store: Store, metrics: Sequence[Metric]) -> Node:
    wishes = (
        f"{'lowest' if m.direction is Direction.MIN else 'highest'} {m.name}" for m in metrics
    )
    node_id = "-".join(["best", *(metric.name for metric in metrics)])
    while store.graph.find(node_id):
        node_id += "'"
    goal = Node(node_id, f"The {' and '.join(wishes)}", is_goal=True, tags=(IMPORTED,))
    return (
        replace(goal, objectives=tuple(metrics))
        if metrics[1:]
        else replace(goal, metric=metrics[0])
    )


def add_search(
    transaction: Transaction, metrics: Sequence[Metric], columns: Columns, rows: Sequence[Row]
) -> Node:
    """Add a goal that searches the settings of these rows."""
    measured = [row for row in rows if row.outcome and "value" in row.outcome]
    settings = [_settings(transaction.store, row) for row in measured]
    when, searched = {}, []
    for name in columns.settings.values():
        if all(name in each for each in settings):
            searched.append(name)
        elif condition := _condition(name, settings):
            searched.append(name)
            when[name] = condition
        else:
            transaction.warnings.append(
                f"The goal does not search {name!r}, as some runs lack it. To search it, write a "
                "plan that says `when` it applies."
            )
    spans = {name: _extent(name, measured) for name in columns.named(Role.RANGE).values()}
    ranges = {name: span for name, span in spans.items() if span and name in searched}
    questions = tuple(name for name in searched if name not in spans)
    if not (measured and (questions or ranges)):
        raise Refusal("No runs with values share their settings, so there is nothing to search.")
    when = {name: answers for name, answers in when.items() if name in (*questions, *ranges)}
    goal = new_goal(transaction.store, metrics)
    goal = replace(goal, questions=questions, ranges=ranges or None, when=when or None)
    editing.declare(transaction, [editing.Declaration(goal)])
    return goal


def widen_ranges(transaction: Transaction, goals: Sequence[Node], rows: Sequence[Row]) -> None:
    for goal in goals:
        if IMPORTED in goal.tags and goal.ranges:
            ranges = {n: _extent(n, rows, span) or span for n, span in goal.ranges.items()}
            editing.amend(transaction, goal.id, {"ranges": ranges}, "more runs were imported")


def _extent(name: str, rows: Sequence[Row], before: Range | None = None) -> Range | None:
    numbers = [row.values[name] for row in rows if name in row.values]
    is_whole = not any(number % 1 for number in numbers)
    if before:
        low, high = min([before.min, *numbers]), max([before.max, *numbers])
        integer, log = before.integer and is_whole, before.log and low > 0
        return replace(before, min=float(low), max=float(high), integer=integer, log=log)
    if len(set(numbers)) < 2:
        return None
    low, high = float(min(numbers)), float(max(numbers))
    return Range(low, high, log=0 < low * _WIDE <= high, integer=is_whole)


def _settings(store: Store, row: Row) -> dict[str, object]:
    answers = store.graph.nodes(row.members).values()
    return {str(answer.exclusion_group): answer.id for answer in answers} | dict(row.values)


def _condition(name: str, settings: Sequence[Mapping[str, object]]) -> tuple[str, ...]:
    """The answers to one question under which, and only under which, the runs have a setting."""
    having = [each for each in settings if name in each]
    always = (q for q, a in settings[0].items() if isinstance(a, str))
    for question in (q for q in always if all(q in each for each in settings)):
        answers = dict.fromkeys(str(each[question]) for each in having)
        if not any(each[question] in answers for each in settings if name not in each):
            return tuple(answers)
    return ()


def settle_unit(
    transaction: Transaction, known: Known, column: str, metric: str, units: Sequence[str]
) -> None:
    """Log the unit of a goal's metric that has none. It is the first of the column's `units`."""
    if known.unit_of(metric) or units[0] == "%":
        return
    for goal in known.goals:
        if metric not in (each.name for each in goal.metrics):
            continue
        has_bare_numbers = any(m.target is not None or m.gain_needed(0) for m in goal.metrics)
        has_bare_numbers |= any(each.name == metric for each in goal.constraints)
        has_bare_numbers |= bool(known.results_for(metric))
        if has_bare_numbers and len(set(units)) > 1:
            raise Refusal(
                f"{column!r} has numbers in {quoted(dict.fromkeys(units))}, and the goal's target "
                f"or earlier values have no unit. Give the metric {metric!r} a `unit` in the plan."
            )
        if has_bare_numbers:
            transaction.warnings.append(
                f"{column!r} is in {units[0]}, and the goal's target and earlier values are taken "
                f"to be so too. To be sure, give the metric {metric!r} a `unit` in the plan."
            )
            continue
        named = tuple(replace(m, unit=units[0]) if m.name == metric else m for m in goal.metrics)
        fields = {"metric": named[0]} if goal.metric else {"objectives": named}
        editing.amend(transaction, goal.id, fields, f"{column!r} is in {units[0]}")


def left_out(
    store: Store, goals: Sequence[Node], given: Collection[str], rows: Sequence[Row]
) -> Iterator[str]:
    """Say which runs a search does not count, and why."""
    run = [row for row in rows if row.outcome and "evidence_kind" not in row.outcome]
    settings = [(row, _settings(store, row)) for row in run if not row.node_id]
    for goal in (goal for goal in goals if goal.is_search and settings):
        missing = [n for n in goal.settings if n not in given and n not in goal.conditions]
        if missing:
            if len(missing) < len(goal.settings) or len(goals) == 1:
                names = quoted(missing)
                yield f"These runs do not count for {goal.id!r}, as no column answers {names}."
            continue
        reasons: dict[str, list[int]] = {}
        for row, each in settings:
            if reason := _why_not_counted(goal, row, each):
                reasons.setdefault(reason, []).append(row.line)
        for reason, lines in reasons.items():
            runs = count_of(len(lines), "run")
            yield f"{runs} left out of the search, with {reason}: line {quoted(lines)}."


def _why_not_counted(goal: Node, row: Row, settings: Mapping[str, object]) -> str | None:
    answers = {name: each for name, each in settings.items() if isinstance(each, str)}
    for name in goal.switched_on(answers):
        if name not in settings:
            return f"no {name!r} (if it needs a certain answer, give it a `when`)"
        if (span := (goal.ranges or {}).get(name)) and not span.holds(settings[name]):
            return f"{name!r} beyond its range"
    trial = Node("", "", trial=True, param_config=dict(row.values))
    is_combination = len(answers) > 1 or row.values
    if is_combination and not searches_for(trial, {i: q for q, i in answers.items()}, [goal]):
        return f"settings that {goal.id!r} does not have"
    return None
