"""Finds and reads the YAML files of test cases for rules.

A case has a name and these sections: `given` nodes, `edges`, `results` and facts to `assume`, and
then the checks `expect`, `offered`, `holds` and `lacks`. `ruletest/running.py` runs it.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self, TypeAlias, TypeVar

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from hypotree.model.errors import Refusal, did_you_mean, refusals_at
from hypotree.model.lab import Judgement
from hypotree.model.nodes import Status
from hypotree.project.files import read_yaml
from hypotree.ruletest.patterns import Pattern
from hypotree.tools.base import Arguments
from hypotree.tools.evidence import RecordEvidence
from hypotree.tools.fields import Count, Text
from hypotree.tools.graph import Hypothesis, NewEdge
from hypotree.tools.lab import ReviewEvidence
from hypotree.tools.overrides import UpdateStatus
from hypotree.tools.weighing import Observe

T = TypeVar("T")

_FREE_FORM_FIELDS = ("param_config", "metrics")
_SUCCESSES = {"pass": 1, "fail": 0}

_CASE_SUFFIX = re.compile(r"(\.test)?\.ya?ml$", re.IGNORECASE)
# Not editors' hidden lock and backup files.
_FOUND_UNASKED = re.compile(r"([^.#~].*)\.test\.ya?ml", re.IGNORECASE)


class Expected(NamedTuple):
    """The status that a node should have, and the reason if the case states one."""

    status: Status
    reason: str | None


class CaseStep(NamedTuple):
    """A result, override or review on a node or a combination such as `a+b`, or a clue."""

    subject: str
    request: RecordEvidence | Observe | UpdateStatus | ReviewEvidence
    author: str | None = None


@dataclass(frozen=True)
class RuleCase:
    file: Path
    name: str
    given: Sequence[Hypothesis]
    edges: Sequence[NewEdge]
    results: Sequence[CaseStep]
    assume: Sequence[Pattern]
    expect: Mapping[str, Expected]
    offered: Mapping[str, int | None] | None
    """None leaves the offers unchecked, and a depth of None leaves that depth unchecked."""
    holds: Sequence[Pattern]
    lacks: Sequence[Pattern]


def read_cases(path: Path) -> list[RuleCase]:
    """Read a file's cases. A refusal names the file, the case and the cause."""
    document = read_yaml(path, _FREE_FORM_FIELDS)
    if not isinstance(document, dict) or not document or "given" in document:
        raise Refusal(
            f"{path} holds no named cases. Start each with its name and a colon, and indent "
            "given, results and expect below that."
        )
    cases = []
    for name, sections in document.items():
        with within_case(path, name):
            cases.append(_WrittenCase.parse(sections).named(path, name))
    return cases


@contextmanager
def within_case(path: Path, name: str) -> Iterator[None]:
    with refusals_at(f"{path}, case {name!r}"):
        yield


def is_case_file(path: Path) -> bool:
    """Whether the path may hold cases. Any YAML file may, if it is asked for by name."""
    return bool(_CASE_SUFFIX.search(path.name)) and not path.is_dir()


def rule_file_beside(case_file: Path) -> Path | None:
    beside = case_file.with_name(_CASE_SUFFIX.sub(".lp", case_file.name))
    return beside if beside.is_file() else None


def case_files(paths: Iterable[Path]) -> list[Path]:
    """The case files that the paths stand for. Each is a case file, a rule file or a folder."""
    found = []
    for path in paths:
        if is_case_file(path):
            found.append(path)
        elif path.is_dir():
            found += _cases_in(path)
        else:
            found += _cases_in(path.parent, only=path.stem)
    return list(dict.fromkeys(found))


def _cases_in(folder: Path, only: str | None = None) -> list[Path]:
    matches = ((file, _FOUND_UNASKED.fullmatch(file.name)) for file in sorted(folder.glob("*")))
    return [file for file, match in matches if match and only in (None, match[1])]


def _listed(content: object) -> object:
    return content if isinstance(content, list) else [content]


def _mapping(content: object, advice: str) -> dict[str, Any]:
    if not isinstance(content, dict):
        raise ValueError(advice)
    return content


def _forbid(fields: Mapping[str, object], *names: str) -> None:
    for name in names:
        if name in fields:
            raise ValueError(f"Leave out {name}: the key before the colon names the node")


def _with_ids(given: object) -> dict[str, tuple[str, object]]:
    nodes = _mapping(given, "It maps ids to fields, as in {a: , b: {parent_ids: [a]}}")
    return {node_id: (node_id, written) for node_id, written in nodes.items()}


def _node_fields(entry: tuple[str, object]) -> dict[str, Any]:
    node_id, written = entry
    fields = _mapping(written or {}, "Write its fields, as in {parent_ids: [a]}, or none")
    _forbid(fields, "node_id")
    return {"statement": node_id, **fields, "node_id": node_id}


def _status(written: object) -> Status:
    if status := Status.__members__.get(str(written).upper()):
        return status
    hint = did_you_mean(str(written), Status.__members__) or f" Choose from {', '.join(Status)}."
    raise ValueError(f"{written!r} is not a status.{hint}")


def _expected(written: object) -> Expected:
    match written.split(maxsplit=2) if isinstance(written, str) else None:
        case [status]:
            return Expected(_status(status), None)
        case [status, "because", reason]:
            return Expected(_status(status), reason)
    raise ValueError("Write a status, as in PRUNED or PRUNED because premise_is_dead")


def _with_depths(offered: object) -> object:
    if isinstance(offered, dict):
        return offered
    ids = offered if isinstance(offered, list) else [offered]
    if not all(isinstance(node_id, str) for node_id in ids):
        raise ValueError("It lists ids, as in [a, b], or maps them to depths, as in {a: 2, b: 0}")
    return dict.fromkeys(ids)


def _pattern(written: object) -> Pattern:
    if not isinstance(written, str):
        raise ValueError("Write an atom, such as dead(a)")
    return Pattern.parse(written)


def _a_mapping(advice: str) -> BeforeValidator:
    return BeforeValidator(lambda content: _mapping(content, advice))


class _WrittenResult(RecordEvidence):
    author: str | None = None

    def step(self, subject: str, node_ids: Collection[str]) -> CaseStep:
        fields = self.model_dump(exclude_unset=True, exclude={"author"})
        if self.config:
            pass  # It says what was tried, so the subject is only a label.
        elif subject in node_ids or "+" not in subject:
            fields["node_id"] = subject
        else:
            fields["parent_ids"] = [member.strip() for member in subject.split("+")]
        with refusals_at(f"result on {subject!r}"):
            return CaseStep(subject, RecordEvidence.parse(fields), self.author)


class _WrittenClue(Observe):
    """Its key is its statement."""

    def step(self, subject: str, node_ids: Collection[str]) -> CaseStep:
        return CaseStep(subject, self.model_copy(update={"statement": subject}))


class _WrittenOverride(Arguments):
    override: Annotated[Status, BeforeValidator(_status)]
    reason: Text = ""
    author: str | None = None

    def step(self, subject: str, node_ids: Collection[str]) -> CaseStep:
        fields = {"node_ids": [subject], "new_status": self.override, "reason": self.reason}
        with refusals_at(f"result on {subject!r}"):
            return CaseStep(subject, UpdateStatus.parse(fields), self.author)


class _WrittenReview(Arguments):
    review: Judgement
    author: str = "reviewer"

    def step(self, subject: str, earlier: Iterable[CaseStep]) -> CaseStep:
        """The review is of the subject's latest result. Results are numbered from 1."""
        results = (step for step in earlier if isinstance(step.request, RecordEvidence | Observe))
        ids = [number for number, step in enumerate(results, 1) if step.subject == subject]
        if not ids:
            raise Refusal(f"The review on {subject!r} has no result before it.")
        fields = {"evidence_id": ids[-1], "judgement": self.review}
        return CaseStep(subject, ReviewEvidence.parse(fields), self.author)


_WrittenStep: TypeAlias = _WrittenResult | _WrittenClue | _WrittenOverride | _WrittenReview


def _written_step(written: object) -> _WrittenStep:
    if isinstance(written, str) and written.upper() in Status.__members__:
        raise ValueError(
            f"Give a success from 0 to 1. To set a status, write {{override: {written}}}"
        )
    fields = dict(written) if isinstance(written, dict) else {"success": written}
    if "override" in fields:
        return _WrittenOverride.model_validate(fields)
    if "review" in fields:
        return _WrittenReview.model_validate(fields)
    if fields.keys() & {"supports", "against", "rules_out"}:
        return _WrittenClue.model_validate(fields | {"statement": "a clue"})
    _forbid(fields, "node_id", "parent_ids", "results")
    if isinstance(success := fields.get("success"), str):
        fields["success"] = _SUCCESSES.get(success.lower(), success)
    return _WrittenResult.model_validate(fields)


_OneOrMore: TypeAlias = Annotated[list[T], BeforeValidator(_listed)]
_Nodes: TypeAlias = Annotated[
    dict[str, Annotated[Hypothesis, BeforeValidator(_node_fields)]], BeforeValidator(_with_ids)
]
_Step: TypeAlias = Annotated[_WrittenStep, PlainValidator(_written_step)]
_Results: TypeAlias = Annotated[
    dict[str, _OneOrMore[_Step]], _a_mapping("It maps ids to results, as in {a: 1, b: 0}")
]
_Statuses: TypeAlias = Annotated[
    dict[str, Annotated[Expected, PlainValidator(_expected)]],
    _a_mapping("It maps ids to statuses, as in {a: VERIFIED}"),
]
_Offers: TypeAlias = Annotated[dict[str, Count | None], BeforeValidator(_with_depths)]
_Patterns: TypeAlias = _OneOrMore[Annotated[Pattern, PlainValidator(_pattern)]]


class _WrittenCase(Arguments):
    """The sections of a case, as its file has them."""

    key_noun = "section"

    given: _Nodes = Field(default_factory=dict)
    edges: _OneOrMore[NewEdge] = Field(default_factory=list)
    results: _OneOrMore[_Results] = Field(default_factory=list)
    assume: _Patterns = Field(default_factory=list)
    expect: _Statuses = Field(default_factory=dict)
    offered: _Offers | None = None
    holds: _Patterns = Field(default_factory=list)
    lacks: _Patterns = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _has_no_empty_section(cls, body: object) -> object:
        sections = _mapping(body, "A case is made of sections, such as given, results and expect")
        for name, content in sections.items():
            if content is None and name in cls.__pydantic_fields__:
                advice = "Write [] if nothing is offered" if name == "offered" else "Fill it in"
                raise ValueError(f"{name} is empty. {advice}, or remove it")
        return sections

    @model_validator(mode="after")
    def _has_nodes_and_checks(self) -> Self:
        if not self.given:
            raise ValueError("It has no nodes. List them under given")
        if self.offered is None and not (self.expect or self.holds or self.lacks):
            raise ValueError("It checks nothing. Add one of expect, offered, holds, lacks")
        return self

    def named(self, file: Path, name: str) -> RuleCase:
        steps: list[CaseStep] = []
        for subject, results in (entry for group in self.results for entry in group.items()):
            for written in results:
                if isinstance(written, _WrittenReview):
                    steps.append(written.step(subject, steps))
                else:
                    steps.append(written.step(subject, self.given))
        sections: dict[str, Any] = dict(self)
        for check in ("holds", "lacks"):
            sections[check] = [replace(p, given=frozenset(self.given)) for p in sections[check]]
        sections.update(given=list(self.given.values()), results=steps)
        return RuleCase(file, name, **sections)
