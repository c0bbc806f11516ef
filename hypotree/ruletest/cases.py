"""Atoms as a case writes them: as in a rule, except that an id needs no quotes."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from hypotree.asp import terms
from hypotree.asp.terms import ANONYMOUS, quote
from hypotree.model.atoms import Atom, Signature
from hypotree.model.errors import Refusal, did_you_mean, refusals_at
from hypotree.model.nodes import Status
from hypotree.project.files import read_yaml
from hypotree.tools.evidence import RecordEvidence
from hypotree.tools.graph import Hypothesis, NewEdge
from hypotree.tools.overrides import UpdateStatus

_NAME = r"_*[a-z][A-Za-z0-9_']*"
_ARGUMENT = r'"(?:[^"\\]|\\.)*"|[^\s",()]+'
_ATOM = re.compile(rf"({_NAME})\s*(?:\(\s*((?:{_ARGUMENT})(?:\s*,\s*(?:{_ARGUMENT}))*)\s*\))?")
_NUMBER_OR_CONSTANT = re.compile(rf"0|-?[1-9][0-9]{{0,9}}|(?!not$){_NAME}")

_CHECKS = ("expect", "offered", "holds", "lacks")
_SECTIONS = ("given", "edges", "results", "assume", *_CHECKS)
_FREE_FORM_FIELDS = ("param_config", "metrics")
_SUCCESSES = {"pass": 1, "fail": 0}
_DEPTH = re.compile(r"[0-9]{1,9}")

_CASE_SUFFIX = re.compile(r"(\.test)?\.ya?ml$", re.IGNORECASE)
# Not editors' hidden lock and backup files.
_FOUND_UNASKED = re.compile(r"([^.#~].*)\.test\.ya?ml", re.IGNORECASE)


@dataclass(frozen=True)
class Pattern:
    predicate: str
    arguments: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        if match := _ATOM.fullmatch(text.strip().removesuffix(".")):
            return cls(match[1], tuple(re.findall(_ARGUMENT, match[2] or "")))
        if text.count("(") > text.count(")"):
            raise Refusal(
                f"{text!r} has no closing bracket. Inside [ ], YAML splits an atom at its commas, "
                "so put each atom on a line of its own, after '- '."
            )
        raise Refusal(
            f"{text!r} is not an atom. Write a predicate with ids, words, numbers or _ as its "
            "arguments, as in suspect(mix, zinc)."
        )

    def __str__(self) -> str:
        return _written(self.predicate, self.arguments)

    @property
    def signature(self) -> Signature:
        return Signature(self.predicate, len(self.arguments))

    @property
    def words(self) -> list[str]:
        """The arguments that are neither numbers nor `_`."""
        values = (terms.value(a) for a in self.arguments if a != ANONYMOUS)
        return [value for value in values if isinstance(value, str)]

    def matches(self, atom: Atom) -> bool:
        return self.signature == (atom.predicate, len(atom.args)) and all(
            written == ANONYMOUS or str(terms.value(written)) == str(actual)
            for written, actual in zip(self.arguments, atom.args, strict=True)
        )

    def as_fact(self, node_ids: Collection[str]) -> str:
        if ANONYMOUS in self.arguments:
            raise Refusal(f"{self} cannot be taken as a fact. Put a value in place of _.")
        return _written(self.predicate, [_term(a, node_ids) for a in self.arguments]) + "."


def atom_text(atom: Atom) -> str:
    return _written(atom.predicate, [str(argument) for argument in atom.args])


def _written(predicate: str, arguments: Collection[str]) -> str:
    return f"{predicate}({', '.join(arguments)})" if arguments else predicate


def _term(written: str, node_ids: Collection[str]) -> str:
    if written.startswith('"'):
        return quote(str(terms.value(written)))
    is_text = written in node_ids or not _NUMBER_OR_CONSTANT.fullmatch(written)
    return quote(written) if is_text else written


class Expected(NamedTuple):
    status: Status
    reason: str | None


class CaseStep(NamedTuple):
    subject: str
    request: RecordEvidence | UpdateStatus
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
    """A refusal names the file, the case and the cause."""
    document = read_yaml(path, _FREE_FORM_FIELDS)
    if not isinstance(document, dict) or not document or "given" in document:
        raise Refusal(
            f"{path} holds no named cases. Start each with its name and a colon, and indent "
            "given, results and expect below that."
        )
    cases = []
    for name, sections in document.items():
        with within_case(path, name):
            cases.append(_case(path, name, sections))
    return cases


@contextmanager
def within_case(path: Path, name: str) -> Iterator[None]:
    with refusals_at(f"{path}, case {name!r}"):
        yield


def _case(path: Path, name: str, body: object) -> RuleCase:
    sections = _sections(body)
    given = _given(sections["given"])
    return RuleCase(
        file=path,
        name=name,
        given=list(given.values()),
        edges=_edges(sections.get("edges", [])),
        results=list(_steps(sections.get("results", []), given)),
        assume=_patterns(sections, "assume"),
        expect=_expect(sections.get("expect", {})),
        offered=_offered(sections["offered"]) if "offered" in sections else None,
        holds=_patterns(sections, "holds"),
        lacks=_patterns(sections, "lacks"),
    )


def _sections(body: object) -> dict[str, Any]:
    sections = _mapping(body, "A case is made of sections, such as given, results and expect.")
    for name, content in sections.items():
        if name not in _SECTIONS:
            hint = did_you_mean(name, _SECTIONS) or f" The sections are {', '.join(_SECTIONS)}."
            raise Refusal(f"{name!r} is not a section.{hint}")
        if content is None:
            advice = "Write [] if nothing is offered" if name == "offered" else "Fill it in"
            raise Refusal(f"{name} is empty. {advice}, or remove it.")
    if not sections.get("given"):
        raise Refusal("It has no nodes. List them under given.")
    if "offered" not in sections and not any(map(sections.get, _CHECKS)):
        raise Refusal(f"It checks nothing. Add one of {', '.join(_CHECKS)}.")
    return sections


def _given(content: object) -> dict[str, Hypothesis]:
    nodes = _mapping(content, "given maps ids to fields, as in {a: , b: {parent_ids: [a]}}.")
    given = {}
    for node_id, written in nodes.items():
        with refusals_at(f"given {node_id!r}"):
            fields = _mapping(written or {}, "Write its fields, as in {parent_ids: [a]}, or none.")
            _forbid(fields, "node_id")
            given[node_id] = Hypothesis.parse({"statement": node_id, **fields, "node_id": node_id})
    return given


def _edges(content: object) -> list[NewEdge]:
    with refusals_at("edges"):
        return list(map(NewEdge.parse, _listed(content)))


def _steps(content: object, given: Mapping[str, Hypothesis]) -> Iterator[CaseStep]:
    advice = "results maps ids to results, as in {a: 1, b: 0}, or is a list of such mappings."
    for group in _listed(content):
        for subject, results in _mapping(group, advice).items():
            with refusals_at(f"result on {subject!r}"):
                steps = [_step(subject, result, given) for result in _listed(results)]
            yield from steps


def _step(subject: str, result: object, given: Mapping[str, Hypothesis]) -> CaseStep:
    if isinstance(result, str) and result.upper() in Status.__members__:
        raise Refusal(f"Give a success from 0 to 1. To set a status, write {{override: {result}}}.")
    fields = dict(result) if isinstance(result, dict) else {"success": result}
    if isinstance(success := fields.get("success"), str):
        fields["success"] = _SUCCESSES.get(success.lower(), success)
    if not isinstance(author := fields.pop("author", None), str | None):
        raise Refusal("author is one name, as in {success: 1, author: ada}.")
    return CaseStep(subject, _request(subject, fields, given), author)


def _request(
    subject: str, fields: Mapping[str, object], given: Mapping[str, Hypothesis]
) -> RecordEvidence | UpdateStatus:
    if "override" in fields:
        if others := fields.keys() - {"override", "reason"}:
            raise Refusal(f"An override takes no {min(others)!r}. Make the result a separate one.")
        status, reason = _status(fields["override"]), fields.get("reason")
        return UpdateStatus.parse({"node_ids": [subject], "new_status": status, "reason": reason})
    _forbid(fields, "node_id", "parent_ids", "results")
    if subject in given or "+" not in subject:
        return RecordEvidence.parse({**fields, "node_id": subject})
    return RecordEvidence.parse({**fields, "parent_ids": [m.strip() for m in subject.split("+")]})


def _expect(content: object) -> dict[str, Expected]:
    expect = {}
    statuses = _mapping(content, "expect maps ids to statuses, as in {a: VERIFIED}.")
    for node_id, written in statuses.items():
        with refusals_at(f"expect {node_id!r}"):
            match written.split(maxsplit=2) if isinstance(written, str) else None:
                case [status]:
                    expect[node_id] = Expected(_status(status), None)
                case [status, "because", reason]:
                    expect[node_id] = Expected(_status(status), reason)
                case _:
                    raise Refusal("Write a status, as in PRUNED or PRUNED because premise_is_dead.")
    return expect


def _offered(content: object) -> dict[str, int | None]:
    advice = "offered lists ids, as in [a, b], or maps them to depths, as in {a: 2, b: 0}."
    if isinstance(content, dict):
        if not all(depth is None or _DEPTH.fullmatch(str(depth)) for depth in content.values()):
            raise Refusal(advice)
        return {node_id: None if d is None else int(d) for node_id, d in content.items()}
    return dict.fromkeys(_texts(content, advice))


def _patterns(sections: Mapping[str, object], name: str) -> list[Pattern]:
    texts = _texts(sections.get(name, []), f"{name} lists atoms, such as dead(a).")
    with refusals_at(name):
        return list(map(Pattern.parse, texts))


def _status(written: object) -> Status:
    if status := Status.__members__.get(str(written).upper()):
        return status
    hint = did_you_mean(str(written), Status.__members__) or f" Choose from {', '.join(Status)}."
    raise Refusal(f"{written!r} is not a status.{hint}")


def _forbid(fields: Mapping[str, object], *names: str) -> None:
    for name in names:
        if name in fields:
            raise Refusal(f"Leave out {name}: the key before the colon names the node.")


def _mapping(content: object, advice: str) -> dict[str, Any]:
    if not isinstance(content, dict):
        raise Refusal(advice)
    return content


def _texts(content: object, advice: str) -> list[str]:
    items = _listed(content)
    if not all(isinstance(item, str) for item in items):
        raise Refusal(advice)
    return items


def _listed(content: object) -> list[Any]:
    return content if isinstance(content, list) else [content]


def is_case_file(path: Path) -> bool:
    """A file that is asked for by name may be any YAML."""
    return bool(_CASE_SUFFIX.search(path.name)) and not path.is_dir()


def rule_file_beside(case_file: Path) -> Path | None:
    beside = case_file.with_name(_CASE_SUFFIX.sub(".lp", case_file.name))
    return beside if beside.is_file() else None


def case_files(paths: Iterable[Path]) -> list[Path]:
    """Each path is a case file, a rule file, or a folder of them."""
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
