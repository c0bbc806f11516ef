"""Gives each column its role: by the options, then by the workspace, and then by convention."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from hypotree.model.errors import did_you_mean
from hypotree.model.nodes import Direction
from hypotree.model.text import pasteable, quoted
from hypotree.model.units import unit_in_name
from hypotree.project.tables import Table
from hypotree.transfer.past_runs import conventions
from hypotree.transfer.past_runs.columns import Columns, Role
from hypotree.transfer.past_runs.headings import (
    PLAIN_RESULT_NAMES,
    STATUS_NAMES,
    Heading,
    loose,
    match_name,
    without_unit,
)
from hypotree.transfer.past_runs.known import Known, settings_of
from hypotree.transfer.past_runs.problems import Problems
from hypotree.transfer.plans import answer_text


@dataclass(frozen=True)
class Choices:
    """What the user said of the columns, by their headings."""

    result: str | None
    directions: Sequence[tuple[str, Direction]]
    ignore: Sequence[str]
    questions: Sequence[str]
    renames: Sequence[str]
    """Each is `HEADING=NAME`."""


def assign_roles(table: Table, known: Known, choices: Choices, problems: Problems) -> Columns:
    columns = Columns(table)
    questions = _take_chosen(columns, choices, problems)
    _take_settings(columns, known, problems)
    columns.take(questions, Role.QUESTION)
    columns.names |= {c: columns.own_name(c) for c in questions if c not in columns.names}
    planned = [column for column, name in columns.settings.items() if name in known.planned]
    columns.status = conventions.find_status(columns, [*questions, *planned])
    conventions.take_changes(columns, known)
    _take_measurements(columns, known, problems, is_result_chosen=bool(choices.result))
    if not (columns.result or choices.result or choices.directions):
        with problems.noting():
            conventions.take_result(columns, known)
    if columns.status in columns.having(Role.RESULT, Role.METRIC):
        columns.status = None
    has_plan = bool(planned or columns.having(Role.NODE, Role.DESCRIPTION))
    if has_plan:
        conventions.take_verdicts(columns)
    conventions.take_bookkeeping(columns)
    role_of = conventions.role_beside_plan if has_plan else conventions.role_without_plan
    for column in columns.left():
        columns.take([column], role_of(columns, column))
    _name_the_rest(columns, known)
    columns.guesses += (
        f"{column!r} holds no known status, so every row's result counts."
        for column in columns.having(Role.LABEL, Role.METRIC)
        if loose(column) in STATUS_NAMES
    )
    for problem in (
        *_doubtful_questions(columns, known, questions),
        *_missing_questions(columns, known),
    ):
        problems.add(problem)
    return columns


def _take_chosen(columns: Columns, choices: Choices, problems: Problems) -> list[str]:
    """Follow the options. Returns the columns that are to be questions."""

    def listed(*given: str) -> list[str]:
        return list(_columns_named(columns.table.columns, given, problems))

    for rename in choices.renames:
        heading, _, name = (part.strip() for part in rename.rpartition("="))
        if heading and name:
            columns.headings |= dict.fromkeys(listed(heading), Heading(name, None, name))
        else:
            problems.add(f"--column takes HEADING=NAME, and not {rename!r}.")
    columns.take(listed(*choices.ignore), Role.IGNORED)
    for name, direction in choices.directions:
        for column in listed(name):
            if columns.directions.setdefault(column, direction) is not direction:
                problems.add(f"{column!r} has both --min and --max. Keep one.")
    chosen = [*listed(*filter(None, [choices.result])), *columns.directions]
    columns.roles |= dict.fromkeys(chosen, Role.METRIC) | dict.fromkeys(chosen[:1], Role.RESULT)
    return [column for column in listed(*choices.questions) if column not in columns.roles]


def _columns_named(
    columns: Collection[str], given: Iterable[str], problems: Problems
) -> Iterator[str]:
    """The columns in an option's lists. A name may leave out its prefix or its unit."""
    names = {Heading.read(column).name: column for column in columns}
    stems = Counter(map(without_unit, names))
    bare = {without_unit(n): c for n, c in names.items() if stems[without_unit(n)] == 1} | names
    lists = ([each] if each in columns else each.split(",") for each in given)
    for name in (name.strip() for each in lists for name in each):
        if column := match_name(name, columns) or bare.get(match_name(name, bare) or ""):
            yield column
        else:
            hint = did_you_mean(name, columns) or f" The columns are {quoted(columns, 30)}."
            problems.add(f"There is no column {name!r}.{hint}")


def _matches(
    columns: Columns,
    among: Sequence[str],
    names: Collection[str],
    problems: Problems,
    *,
    is_setting: bool,
) -> dict[str, str]:
    """By column, the name that it means. Each name goes to the heading that is nearest."""
    # One that was renamed comes first, and a tracker's own `Name` or `state` last.
    pairs = sorted(
        ((columns.is_bookkeeping(column), columns.headings[column].text == column, far), at, name)
        for at, column in enumerate(among)
        for name in names
        if (far := columns.headings[column].distance_to(name, is_setting=is_setting)) is not None
    )
    found: dict[str, str] = {}
    for rank, at, name in pairs:
        if among[at] in found or name in found.values():
            continue
        rivals = [among[i] for r, i, n in pairs if (r, n) == (rank, name) and among[i] not in found]
        if rivals[1:]:
            problems.add(f"{quoted(rivals)} each name {name!r}. Leave one out with --ignore.")
        found[among[at]] = name
    return found


def _take_settings(columns: Columns, known: Known, problems: Problems) -> None:
    found = _matches(columns, columns.left(), known.settings, problems, is_setting=True)
    for column, name in found.items():
        columns.take([column], Role.RANGE if known.is_range(name) else Role.QUESTION)
        columns.names[column] = name
        ours, theirs = columns.unit(column), unit_in_name(name)
        if ours and theirs and ours != theirs and not known.is_range(name):
            problems.add(
                f"{column!r} is in {ours}, and the answers to {name!r} are in {theirs}. "
                "Convert the column."
            )
    for column in columns.called(["node"]):
        if known.store.graph.nodes(columns.texts(column)):
            columns.take([column], Role.NODE)
    for column in columns.called(["command"] * columns.is_timing):  # Named with --command-name.
        for question in sorted(known.planned - {*found.values()}):
            if {*columns.texts(column)} <= {*map(answer_text, known.answers(question))}:
                columns.roles[column], columns.names[column] = Role.QUESTION, question


def _take_measurements(
    columns: Columns, known: Known, problems: Problems, *, is_result_chosen: bool
) -> None:
    """Take the columns that are named for a goal's metric, objective or constraint."""
    free = [*columns.having(Role.RESULT, Role.METRIC), *columns.left()]
    found = _matches(columns, free, known.judged, problems, is_setting=False)
    numbered = [c for c in free if re.fullmatch(r"values_\d+", c) and c not in found]
    for goal in known.goals:
        objectives = [each.name for each in goal.objectives]
        if len(objectives) == len(numbered) > 0 and set(objectives).isdisjoint(found.values()):
            for column, name in zip(numbered, objectives, strict=True):
                found[column], columns.headings[column] = name, Heading(name, None, name)
            columns.guesses.append(
                f"{quoted(numbered)} are read as the objectives {quoted(objectives)}, in that "
                "order. If they are not, retract these results, and name the columns with --column."
            )
    for column in filter(found.__contains__, free):
        if found[column] in known.metrics and not columns.result:
            columns.take([column], Role.RESULT)
        elif (
            is_result_chosen
            and found[column] not in known.side_metrics
            and column in columns.left()
        ):
            columns.take([column], Role.IGNORED)  # It can be imported as a result of its own.
            continue
        columns.take([column], Role.METRIC)
        columns.names[column] = found[column]


def _name_the_rest(columns: Columns, known: Known) -> None:
    result = columns.result
    if result and result not in columns.names:
        name = columns.own_name(result)
        is_plain = loose(name) in PLAIN_RESULT_NAMES
        has_own_goal = result in columns.directions and not (is_plain or columns.is_timing)
        if len(known.metrics) == 1 and not has_own_goal:
            columns.names[result] = next(iter(known.metrics))
        elif result in columns.directions or not is_plain:
            columns.names[result] = name
    for column in columns.having(Role.QUESTION, Role.RANGE, Role.METRIC, Role.LABEL):
        name = columns.own_name(column)
        is_taken = name in columns.names.values() or name in known.judged
        columns.names.setdefault(column, column if is_taken else name)


def _doubtful_questions(
    columns: Columns, known: Known, asked_for: Collection[str]
) -> Iterator[str]:
    if not columns.result:
        return
    if not (columns.settings or columns.having(Role.NODE, Role.DESCRIPTION)):
        yield f"No column is left to be a question, beside the result {columns.result!r}."
    for column, name in columns.named(Role.QUESTION).items():
        is_guessed = not (name in known.settings or column in asked_for or columns.is_export)
        if (
            is_guessed
            and len(columns.settings) > 1
            and conventions.never_repeats(columns.texts(column))
        ):
            yield (
                f"{column!r} is different in every row, like a label or a measurement. Leave it "
                "out with --ignore, or make it a question with --question."
            )


def _missing_questions(columns: Columns, known: Known) -> Iterator[str]:
    """A question with no column may be there under another heading."""
    given = set(columns.settings.values())
    lacking = [
        [name for name in settings_of(goal) if name not in given and name not in goal.conditions]
        for goal in known.goals
        if given & set(settings_of(goal))
    ]
    spare = extra_columns(columns, known)
    if lacking and all(lacking) and spare and not columns.having(Role.NODE):
        missing = min(lacking, key=len)
        [nearest] = get_close_matches(missing[0], spare, n=1, cutoff=0.4) or (
            ["HEADING"] if spare[1:] else spare
        )
        option = pasteable(["--column", f"{nearest}={missing[0]}"])
        yield (
            f"No column is named for {quoted(missing)} of the plan. If it is one of "
            f"{quoted(spare, 12)}, say so, as in {option}. If not, leave those out with --ignore."
        )


def extra_columns(columns: Columns, known: Known) -> list[str]:
    """The metrics and labels that the user may have meant as questions."""
    return [
        column
        for column in columns.having(Role.LABEL, Role.METRIC)
        if columns.names[column] not in known.judged
        and not columns.is_change_log
        and not (columns.is_export and conventions.is_measured(columns, column))
    ]
