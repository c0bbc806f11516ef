"""Reads a plan file of questions, hypotheses and goals."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeAlias

from pydantic import ConfigDict, Field, PlainValidator, TypeAdapter, model_validator

from hypotree.model.errors import Refusal, did_you_mean, refusals_at
from hypotree.model.nodes import Node
from hypotree.model.text import clip, quoted
from hypotree.project.files import read_yaml
from hypotree.tools.base import Arguments
from hypotree.tools.fields import Id, Many
from hypotree.tools.graph import GoalRange, Hypothesis
from hypotree.transfer import sweeps
from hypotree.views.bounds import Json

_WIRING = frozenset({"parent_ids", "questions", "explains", "diagnose"})
# Any number of revisions may work, or none, so one result says nothing about the others.
HISTORY_FIELDS: Json = {"exclusive": False, "exclusion_closed": False}


@dataclass(frozen=True)
class PlanEntry:
    """One node of a plan. `place` is where the file has it, such as `questions.cache.on`."""

    node_id: str
    place: str
    hypothesis: Hypothesis

    def changed(self, **fields: object) -> "PlanEntry":
        given = self.hypothesis.model_dump(exclude_unset=True)
        return replace(self, hypothesis=Hypothesis.parse(given | fields))


@dataclass(frozen=True)
class Plan:
    path: Path
    entries: tuple[PlanEntry, ...]
    ordered: tuple[str, ...] = ()
    """The questions whose answers are revisions, oldest first."""

    @property
    def questions(self) -> list[str]:
        return _questions(self.entries)


def read_plan(path: Path) -> Plan:
    sections = read_yaml(path, typed_keys=["param_config"])
    entries: dict[str, PlanEntry] = {}
    with refusals_at(clip(str(path))):
        order = list(sections) if isinstance(sections, dict) else []
        written = _WrittenPlan.parse(sections)
        nodes = list(written.nodes(order))
        answers = _answer_ids(nodes)
        with refusals_at("ordered"):
            ordered = tuple(_known(question, answers, "question") for question in written.ordered)
        for place, fields in nodes:
            with refusals_at(clip(place)):
                entry = _entry(place, _with_good_and_bad(fields, answers, ordered))
                if (first := entries.setdefault(entry.node_id, entry)) is not entry:
                    raise Refusal(f"{entry.node_id!r} is already at {first.place}. Keep one.")
        if not entries and not written.ranges:
            raise Refusal("The plan is empty. Give it `questions:`, `hypotheses:` or a `goal:`.")
        questions = _questions(entries.values())
        whole = [_with_search(entry, questions, written) for entry in _with_forecasts(entries)]
        taken = {
            n for e in whole for n in (*(e.hypothesis.ranges or ()), *(e.hypothesis.when or ()))
        }
        if idle := [name for name in (*written.ranges, *written.conditions) if name not in taken]:
            raise Refusal(
                f"questions.{idle[0]}: A range or a `when` belongs to a search, and no goal "
                "searches this one. Add a `goal:` that does."
            )
        return Plan(path, tuple(whole), ordered)


def _answer_ids(nodes: Iterable[tuple[str, Json]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for _, fields in nodes:
        if isinstance(question := fields.get("exclusion_group"), str):
            found.setdefault(question, []).append(str(fields["node_id"]))
    return found


def _known(name: str, among: Collection[str], noun: str) -> str:
    if name not in among:
        hint = did_you_mean(name, among) or f" It has {quoted(list(among)) or 'none'}."
        raise Refusal(f"The plan has no {noun} {clip(name)!r}.{hint}")
    return name


def _with_good_and_bad(fields: Json, answers: dict[str, list[str]], ordered: Sequence[str]) -> Json:
    """Complete a goal's `diagnose`. By default the first answers are good, and the last bad."""
    given = fields.get("diagnose", False)
    if not isinstance(given := {} if given in (None, "true") else given, dict):
        return fields
    completed = {"ordered": list(ordered)} | given
    for end, default in (("good", 0), ("bad", -1)):
        ids = given.get(end) or []
        if isinstance(ids, dict):
            ids = [
                _known(
                    f"{question}={text}", answers[_known(question, answers, "question")], "answer"
                )
                for question, text in ids.items()
            ]
        ids = ids if isinstance(ids, list) else [ids]
        rest = [each[default] for each in answers.values() if not any(i in each for i in ids)]
        completed[end] = ids + rest
    return fields | {"diagnose": completed}


def _names_and_bodies(body: object) -> Iterator[tuple[str, object]]:
    """The entries of a mapping, or of a list of names and one-name mappings."""
    if isinstance(body, dict):
        yield from body.items()
        return
    if not isinstance(body, list):
        raise ValueError("Write a list, as in `[a, b]`, or indented `name: ...` lines.")
    for number, item in enumerate(body, 1):
        match item:
            case str():
                yield item, None
            case {"node_id": str(node_id)}:
                yield node_id, item
            case dict() if len(item) == 1 and "statement" not in item:
                yield from item.items()
            case None:
                raise ValueError(f"Item {number} is empty. If it is `null` or `~`, quote it.")
            case _:
                raise ValueError(
                    f"Item {number} has no name. Give it a node_id, or indent its "
                    "fields further than its name."
                )


def _each_named(kind: Any) -> Callable[[object], list[tuple[str, Any]]]:
    """A validator of named entries. Each is checked under its name, for a refusal to show."""
    adapter = TypeAdapter(dict[str, kind], config=ConfigDict(defer_build=True))
    return lambda body: [
        (name, adapter.validate_python({name: written})[name])
        for name, written in _names_and_bodies(body)
    ]


def _statement_or_fields(written: object) -> Json:
    if isinstance(written, str):
        return {"statement": written.strip()}
    if not isinstance(written, dict | None):
        raise ValueError("Write a statement, or fields such as `statement:`, not a list.")
    return written or {}


# They become a `Hypothesis` only once the fields that the plan implies are added.
_Fields: TypeAlias = Annotated[Json, PlainValidator(_statement_or_fields)]
_named_fields = _each_named(_Fields)


class _Answer(NamedTuple):
    text: str
    value: object
    shared: Json
    """The fields that all the answers to its question have."""
    own: Json


def _answers(body: object) -> list[_Answer] | GoalRange:
    """The answers to a question, or its range."""
    shared: Json = {}
    if fields := sweeps.range_in(body):
        return GoalRange.model_validate(fields)
    if isinstance(body := sweeps.with_answers(body), dict):
        if "answers" in body:
            shared = dict(body)
            body = shared.pop("answers")
        elif field := next((key for key in body if key in Hypothesis.model_fields), None):
            raise ValueError(f"{field!r} is a field, so list the answers under `answers:`.")
    if not body:
        raise ValueError("It has no answers. List them, as in `[a, b]`.")
    items = body if isinstance(body, list) else []
    lists = {_as_typed(item): _as_value(item) for item in items if isinstance(item, list)}
    names = [_as_typed(item) if isinstance(item, list) else item for item in items]
    return [
        _Answer(text, lists.get(text, _number_or_text(text)), shared, own)
        for text, own in _named_fields(names or body)
    ]


def _as_typed(item: object) -> str:
    """A list as an answer is named without spaces, as in `[64,64]`."""
    if isinstance(item, dict):
        raise ValueError("A list that is an answer holds values, and no `name: ...` entries.")
    if isinstance(item, list):
        return f"[{','.join(map(_as_typed, item))}]"
    return "null" if item is None else str(item)


def _as_value(item: object) -> object:
    if isinstance(item, list):
        return list(map(_as_value, item))
    return _number_or_text(item) if isinstance(item, str) else item


_Answers: TypeAlias = Annotated[list[_Answer] | GoalRange, PlainValidator(_answers)]
_Questions: TypeAlias = Annotated[
    Sequence[tuple[str, _Answers]], PlainValidator(_each_named(_Answers))
]
_Nodes: TypeAlias = Annotated[Sequence[tuple[str, Json]], PlainValidator(_named_fields)]


class _WrittenPlan(Arguments):
    """The sections of a plan, as its file has them."""

    key_noun = "section"

    questions: _Questions = ()
    hypotheses: _Nodes = ()
    checks: _Nodes = ()
    goal: _Fields | None = None
    goals: _Nodes = ()
    ordered: Many[Id] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _has_sections(cls, document: object) -> object:
        if not isinstance(document, dict | None):
            raise ValueError(
                "A plan is made of the sections `questions:`, `hypotheses:` and `goal:`."
            )
        return document or {}

    @property
    def ranges(self) -> dict[str, GoalRange]:
        return {name: body for name, body in self.questions if isinstance(body, GoalRange)}

    @property
    def conditions(self) -> Json:
        """The `when` of each question that has one."""
        shared = ((name, body[0].shared) for name, body in self.questions if isinstance(body, list))
        return {name: fields["when"] for name, fields in shared if fields.get("when")}

    def nodes(self, order: Iterable[str]) -> Iterator[tuple[str, Json]]:
        """The place and the fields of each node, section by section in that order."""
        for section in order:
            if section == "questions":
                yield from self._answer_nodes()
            elif section == "hypotheses":
                for node_id, fields in self.hypotheses:
                    yield f"hypotheses.{node_id}", {"node_id": node_id} | fields
            elif section == "checks":
                for node_id, fields in self.checks:
                    yield f"checks.{node_id}", {"node_id": node_id, "predicts": {}} | fields
            elif section == "goals":
                for node_id, fields in self.goals:
                    yield f"goals.{node_id}", {"node_id": node_id, "is_goal": True} | fields
            elif section == "goal" and self.goal is not None:
                yield "goal", {"node_id": "goal", "is_goal": True} | self.goal

    def _answer_nodes(self) -> Iterator[tuple[str, Json]]:
        for question, answers in self.questions:
            for answer, setting, given, own in answers if isinstance(answers, list) else ():
                shared = {name: value for name, value in given.items() if name != "when"}
                implied = answer_fields(question, answer) | {"param_config": {question: setting}}
                fields = (
                    implied | (HISTORY_FIELDS if question in self.ordered else {}) | shared | own
                )
                configs = [source.get("param_config") or {} for source in (shared, implied, own)]
                if all(isinstance(config, dict) for config in configs):
                    fields["param_config"] = configs[0] | configs[1] | configs[2]
                yield f"questions.{question}.{answer}", fields


def _entry(place: str, fields: Json) -> PlanEntry:
    if "if_exists" in fields:
        raise Refusal("Leave out if_exists. Loading a plan always keeps the evidence.")
    node_id = fields["node_id"] or ""
    hypothesis = Hypothesis.parse(
        fields | {"node_id": node_id, "statement": fields.get("statement") or node_id}
    )
    return PlanEntry(hypothesis.node_id or "", place, hypothesis)


def _questions(entries: Iterable[PlanEntry]) -> list[str]:
    return list(dict.fromkeys(filter(None, (e.hypothesis.exclusion_group for e in entries))))


def _with_forecasts(entries: Mapping[str, PlanEntry]) -> Iterator[PlanEntry]:
    """Gather each check's forecasts in its own entry. In them, `dns` may stand for `cause=dns`."""
    answers = [
        (answer_id.partition("=")[2], answer_id) for answer_id in entries if "=" in answer_id
    ]
    meanings = Counter(text for text, _ in answers)
    ids = {text: i for text, i in answers if meanings[text] == 1 and text not in entries}
    expecting = [entry for entry in entries.values() if entry.hypothesis.expects]
    for entry in entries.values():
        if (predicts := entry.hypothesis.predicts) is None:
            yield entry
            continue
        forecasts = {ids.get(name, name): forecast for name, forecast in predicts.items()}
        forecasts |= {
            each.node_id: each.hypothesis.expects[entry.node_id]
            for each in expecting
            if entry.node_id in each.hypothesis.expects
        }
        yield entry.changed(predicts=forecasts)


def _with_search(entry: PlanEntry, questions: list[str], written: _WrittenPlan) -> PlanEntry:
    """Give all the questions and ranges to a goal that asks for `all`, or has no wiring.

    `ranges` and `when` are set even if empty, so that loading drops what the plan no longer has.
    """
    goal, every = entry.hypothesis, [*questions, *written.ranges]
    says_all = goal.questions == ["all"] and "all" not in every
    if says_all and not every:
        raise Refusal(f"{entry.place}: It searches all questions, but the plan has none.")
    is_unwired = goal.is_goal and goal.model_fields_set.isdisjoint(_WIRING)
    names = every if says_all or is_unwired else goal.questions
    if not (names or goal.ranges):
        return entry
    with refusals_at(clip(entry.place)):
        return entry.changed(
            questions=[name for name in names if name not in written.ranges or name in questions],
            ranges={n: r for n, r in written.ranges.items() if n in names} | (goal.ranges or {}),
            when={n: w for n, w in written.conditions.items() if n in names} | (goal.when or {}),
        )


def answer_fields(question: str, answer: str) -> Json:
    """The fields of an answer's node. Its id is `cache=on`, as `on` may suit several questions."""
    return {
        "node_id": f"{question}={answer}",
        "exclusion_group": question,
        "param_config": {question: _number_or_text(answer)},
    }


def answer_text(node: Node) -> str:
    """The answer as it was typed: `3.10` for `python=3.10`."""
    question = str(node.exclusion_group)
    if node.id.startswith(f"{question}="):
        return node.id.removeprefix(f"{question}=")
    return str((node.param_config or {}).get(question, node.id))


def _number_or_text(text: str) -> int | float | str:
    """`8` and `0.5` are numbers. `3.10` and `010` would not come back as they were typed."""
    for convert in (int, float):
        with suppress(ValueError, OverflowError):
            number: int | float = convert(text)
            if str(number) == text and math.isfinite(number):
                return number
    return text
