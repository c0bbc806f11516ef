"""A proof as a tree of sentences, with only the steps that are worth a reader's time."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from hypotree.model.atoms import Atom
from hypotree.model.proofs import Citation, Proof, ProofStep
from hypotree.model.text import one_line

# What these conclude is the point of a rule, so they are never skipped as a mere renaming.
_HOOKS = frozenset(
    {"refute", "prune", "confirm", "doubt", "retire", "withhold", "prefer", "incompatible", "warn"}
)
# These only describe the graph, and the wording of a built-in rule conveys them.
_STRUCTURE = frozenset(
    {"node", "goal", "depends", "alternative", "refines", "answer", "composed", "observed"}
    | {"combination", "uses_answer", "feeds"}
)

_MAX_BYTES = 18_000  # The lines that close the tree come on top.
_MAX_INDENT = 12
_MAX_ALIKE = 8
_MAX_CITED = 3
MAX_SENTENCE = 240
_MAX_NAME = 60
_BYTES_PER_GUIDE = 5

Kind = Literal["rule", "fact", "absent", "repeat", "elided", "continued", "missing", "route"]


class Digest:
    """A proof without its renamings, and without the structure that its sentences convey."""

    def __init__(
        self, steps: Mapping[str, ProofStep], cite: Callable[[Atom], Sequence[Citation]]
    ) -> None:
        self.steps = steps
        self.citations = {key: cite(step.atom) for key, step in self.steps.items() if step.is_fact}
        self.premises: dict[str, list[str]] = {}
        stand_ins: dict[str, str] = {}
        for key in _premises_first(steps):
            step = self.steps[key]
            worth_showing = [
                stand_ins.get(premise, premise)
                for premise in step.premises
                if not self._is_conveyed(premise, by=key)
            ]
            self.premises[key] = list(dict.fromkeys(worth_showing))
            if worth_showing and self._is_renaming(step):
                stand_ins[key] = worth_showing[0]

    def beneath(self, keys: Sequence[str]) -> list[str]:
        """`keys` and all that they rest on, each once, in reading order."""
        found: dict[str, None] = {}
        pending = list(reversed(keys))
        while pending:
            key = pending.pop()
            if key not in found:
                found[key] = None
                pending += reversed(self.premises[key])
        return list(found)

    def _is_conveyed(self, key: str, by: str) -> bool:
        step, parent = self.steps[key], self.steps[by]
        if step.atom.predicate not in _STRUCTURE or step.from_project or self.citations.get(key):
            return False
        if not parent.from_project or step.atom.predicate == "node":
            return True
        # A project's wording may leave anything out, so it must at least name the same things.
        is_worded = parent.sentence != by
        named = {*parent.nodes, *parent.sentence.split()}
        return is_worded and named.issuperset(step.atom.args)

    def _is_renaming(self, step: ProofStep) -> bool:
        return (
            len(step.premises) == 1
            and not self.steps[step.premises[0]].is_fact
            and not step.from_project
            and step.atom.predicate not in _HOOKS
        )


def _premises_first(steps: Mapping[str, ProofStep]) -> Iterator[str]:
    entered = set()
    pending = [(key, False) for key in steps]
    while pending:
        key, premises_done = pending.pop()
        if premises_done:
            yield key
        elif key not in entered:
            entered.add(key)
            pending.append((key, True))
            pending += ((premise, False) for premise in steps[key].premises)


@dataclass(frozen=True)
class Line:
    depth: int
    kind: Kind
    sentence: str
    location: str | None = None
    rule: str | None = None
    evidence_ids: tuple[int, ...] = ()
    node_ids: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return f"{self.sentence}  [{self.location}]" if self.location else self.sentence


@dataclass(frozen=True)
class Outline:
    lines: tuple[Line, ...]
    evidence_ids: tuple[int, ...]
    """Of the whole proof, the parts that are not shown included."""

    @cached_property
    def guides(self) -> tuple[str, ...]:
        """The box-drawing prefix of each line."""
        guides = []
        continues: list[bool] = []  # For each depth, whether a sibling is still to come.
        for line in reversed(self.lines):
            continues = (continues + [False] * line.depth)[: line.depth]
            guide = ""
            if line.depth:
                guide = "".join("│  " if more else "   " for more in continues[:-1])
                guide += "├─ " if continues[-1] else "└─ "
                continues[-1] = True
            guides.append(guide)
        return tuple(reversed(guides))

    @property
    def text(self) -> str:
        rows = zip(self.guides, self.lines, strict=True)
        return "\n".join(guide + line.text for guide, line in rows)


def outline(proof: Proof, cite: Callable[[Atom], Sequence[Citation]], max_depth: int) -> Outline:
    """`cite` says what the log knows about a fact. Steps below `max_depth` are summed up."""
    digest = Digest(proof.steps, cite)
    writer = OutlineWriter(digest, max_depth, _MAX_BYTES)
    writer.add_proof(proof.root, indent=0)
    citations = [citation for cited in digest.citations.values() for citation in cited]
    return Outline(writer.finish(), _evidence_ids(citations))


@dataclass
class _Branch:
    """A printed step, whose premises are being printed at `indent`."""

    key: str
    level: int
    indent: int
    first_line: int
    waiting: deque[str]
    left_out: list[str]


class OutlineWriter:
    """Writes the lines of an outline, and each step of its proofs only once."""

    def __init__(self, digest: Digest, max_depth: int, max_bytes: int) -> None:
        self._digest = digest
        self._max_depth = max_depth
        self._max_bytes = max_bytes
        self._lines: list[Line] = []
        self._bytes = 0
        self._detailed: set[Citation] = set()
        self._printed_at: dict[str, int] = {}
        self._denied: set[str] = set()
        self._branches: list[_Branch] = []
        self._to_continue: deque[tuple[str, int]] = deque()

    def add(self, line: Line) -> None:
        self._lines.append(line)
        self._bytes += len(line.text.encode()) + _BYTES_PER_GUIDE * (line.depth + 1)

    def add_proof(self, key: str, indent: int) -> None:
        if key in self._printed_at:
            self.add(self._mention(key, indent, "repeat", "see above"))
        else:
            self._step(key, level=0, indent=indent)
            self._finish_branches()

    def finish(self) -> tuple[Line, ...]:
        while self._to_continue and not self.is_full:
            key, level = self._to_continue.popleft()
            self.add(self._mention(key, 0, "continued", "continued"))
            self._open(key, level, indent=0)
            self._finish_branches()
        self._elide([key for key, _ in self._to_continue], 0)
        return tuple(self._lines)

    @property
    def is_full(self) -> bool:
        return self._bytes > self._max_bytes

    def _finish_branches(self) -> None:
        while self._branches:
            branch = self._branches[-1]
            if not branch.waiting or self.is_full:
                self._close(self._branches.pop())
                continue
            key = branch.waiting.popleft()
            if key not in self._printed_at:
                self._step(key, branch.level + 1, branch.indent)
            # What is already somewhere under this step needs no second mention.
            elif self._printed_at[key] < branch.first_line:
                self.add(self._mention(key, branch.indent, "repeat", "see above"))

    def _step(self, key: str, level: int, indent: int) -> None:
        step = self._digest.steps[key]
        if step.is_fact:
            self._fact(key, indent)
            return
        sentence = one_line(step.sentence, MAX_SENTENCE)
        location = one_line(step.location or "", MAX_SENTENCE)
        self.add(Line(indent, "rule", sentence, location, step.rule, node_ids=step.nodes))

        premises = self._digest.premises[key]
        goes_deeper = any(
            not self._digest.steps[premise].is_fact and premise not in self._printed_at
            for premise in premises
        )
        if goes_deeper and level >= self._max_depth:
            self._elide(premises, indent + 1, is_too_deep=True)
            return
        self._printed_at[key] = len(self._lines) - 1
        if goes_deeper and indent >= _MAX_INDENT:
            self.add(Line(indent + 1, "elided", "… continued below"))
            self._to_continue.append((key, level))
        else:
            self._open(key, level, indent)

    def _open(self, key: str, level: int, indent: int) -> None:
        branch = _Branch(key, level, indent + 1, len(self._lines), deque(), [])
        alike: Counter[str] = Counter()
        for premise in self._digest.premises[key]:
            predicate = self._digest.steps[premise].atom.predicate
            alike[predicate] += 1
            (branch.waiting if alike[predicate] <= _MAX_ALIKE else branch.left_out).append(premise)
        self._branches.append(branch)

    def _close(self, branch: _Branch) -> None:
        self._elide([*branch.waiting, *branch.left_out], branch.indent)
        absent = [
            text for text in self._digest.steps[branch.key].absent if text not in self._denied
        ]
        if absent and not self.is_full:
            self._denied.update(absent[:_MAX_ALIKE])
            self.add(Line(branch.indent, "absent", _denial(absent)))

    def _fact(self, key: str, indent: int) -> None:
        self._printed_at[key] = len(self._lines)
        step, citations = self._digest.steps[key], self._digest.citations[key]
        sentence = one_line(step.sentence, MAX_SENTENCE)
        texts = [one_line(citation.text, MAX_SENTENCE) for citation in citations[:_MAX_CITED]]
        if len(citations) > _MAX_CITED:
            texts.append(f"and {len(citations) - _MAX_CITED:,} more")
        if texts:
            sentence += f" ({'; '.join(texts)})"
        evidence_ids = _evidence_ids(citations[:_MAX_CITED])
        self.add(Line(indent, "fact", sentence, evidence_ids=evidence_ids, node_ids=step.nodes))
        for citation in citations[:_MAX_CITED]:
            self._details(citation, indent + 1)

    def _details(self, citation: Citation, indent: int) -> None:
        if citation in self._detailed:
            return
        self._detailed.add(citation)
        for detail in citation.details:
            if not self.is_full:
                sentence = one_line(f"#{citation.evidence_id}: {detail}", MAX_SENTENCE)
                self.add(Line(indent, "fact", sentence, evidence_ids=_evidence_ids([citation])))

    def _elide(self, keys: Sequence[str], indent: int, is_too_deep: bool = False) -> None:
        """Counts what is left out. If it comes down to a few results, it still shows those."""
        hidden = [key for key in self._digest.beneath(keys) if key not in self._printed_at]
        if not hidden:
            return
        sentence = "… " + (
            _count(len(hidden), "more step") if is_too_deep else _count(len(keys), "more premise")
        )
        subjects = next(filter(None, (self._digest.steps[key].nodes for key in hidden)), ())[:1]
        hints = [f"ask about {one_line(subject, _MAX_NAME)}" for subject in subjects]
        if is_too_deep:
            hints.append("raise max_depth")
        if hints:
            sentence += f" ({', or '.join(hints)})"
        results = [key for key in hidden if self._digest.citations.get(key)]
        if len(results) > _MAX_CITED or self.is_full:
            results = []
        if results:
            sentence += ", down to:"
        self.add(Line(indent, "elided", sentence, node_ids=subjects))
        for key in results:
            if not self.is_full:
                self._fact(key, indent + 1)

    def _mention(self, key: str, indent: int, kind: Kind, remark: str) -> Line:
        step = self._digest.steps[key]
        sentence = f"{one_line(step.sentence, MAX_SENTENCE)} ({remark})"
        return Line(indent, kind, sentence, node_ids=step.nodes)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _denial(absent: Sequence[str]) -> str:
    sentences = [one_line(sentence, MAX_SENTENCE // 2) for sentence in absent[:_MAX_ALIKE]]
    if len(absent) > _MAX_ALIKE:
        sentences.append(f"and {len(absent) - _MAX_ALIKE:,} more")
    return f"not the case: {'; '.join(sentences)}"


def _evidence_ids(citations: Sequence[Citation]) -> tuple[int, ...]:
    ids = {citation.evidence_id for citation in citations}
    return tuple(sorted(number for number in ids if number is not None))
