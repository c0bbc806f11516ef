"""Lays a proof out as an *outline*: a tree of lines, short enough to read.

`ConciseProof` drops the steps that tell a reader nothing, and `OutlineWriter` writes the rest
within limits of depth and size. Each `Line` keeps its parts as data, so that the `explain` tool,
the command line and the dashboard can each show it in their own way.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from hypotree.model.atoms import Atom, Signature
from hypotree.model.predicates import HOOKS
from hypotree.model.proofs import Citation, Proof, ProofStep
from hypotree.model.text import one_line
from hypotree.views.bounds import Json, without_empty

# These only describe the graph, and the wording of a built-in rule conveys them.
_STRUCTURE = frozenset(
    {"node", "goal", "depends", "alternative", "refines", "answer", "composed", "observed"}
    | {"combination", "uses_answer", "feeds", "asked_about", "in_question", "recorded"}
    | {"ran_with", "near", "taken_out", "put_in", "only_lacks", "repeats"}
)

_MAX_BYTES = 17_000  # The lines that close the tree, and remarks, come on top.
_MAX_INDENT = 12
_MAX_ALIKE = 8
_MAX_CITED = 3
MAX_SENTENCE = 240
_MAX_NAME = 60
_BYTES_PER_GUIDE = 5

LineKind = Literal[
    "rule", "fact", "absent", "repeat", "elided", "continued", "missing", "route", "remark"
]
Cite = Callable[[Atom], Sequence[Citation]]
"""Looks up what the log says about an input fact."""


@dataclass(frozen=True)
class Line:
    """One line of an outline. In full, it reads `sentence (aside)ending  [location]`."""

    depth: int
    kind: LineKind
    sentence: str
    location: str | None = None
    """Where its rule starts, such as `dead.lp:13`."""
    rule: str | None = None
    evidence_ids: tuple[int, ...] = ()
    node_ids: tuple[str, ...] = ()
    citations: tuple[str, ...] = ()
    """For a fact, what the log says about it, such as `result #3: success 0`."""
    hint: str | None = None
    """For a line that stands for steps left out, how to see them, such as `ask about n47`."""
    is_too_deep: bool = False
    """Whether a higher limit on depth would show those steps."""
    ending: str = ""
    """Leads into the lines below, if there is need."""

    def aside(self, depth_option: str = "max_depth") -> str:
        """The part in brackets. `depth_option` is the reader's name for the limit on depth."""
        hints = [self.hint, f"raise {depth_option}" if self.is_too_deep else None]
        words = "; ".join(self.citations) or ", or ".join(filter(None, hints))
        return f" ({words})" if words else ""

    @property
    def full_sentence(self) -> str:
        return self.sentence + self.aside() + self.ending

    @property
    def text(self) -> str:
        return f"{self.full_sentence}  [{self.location}]" if self.location else self.full_sentence

    def for_agents(self) -> Json:
        return without_empty(
            {
                "depth": self.depth,
                "kind": self.kind,
                "sentence": self.full_sentence,
                "location": self.location,
                "rule": self.rule,
                "evidence_ids": self.evidence_ids,
                "node_ids": self.node_ids,
            }
        )


@dataclass(frozen=True)
class Outline:
    lines: tuple[Line, ...]
    evidence_ids: tuple[int, ...]
    """The results that the whole proof rests on, even where its lines are left out."""

    def __add__(self, other: "Outline") -> "Outline":
        """One proof after the other."""
        ids = tuple(sorted({*self.evidence_ids, *other.evidence_ids}))
        return Outline((*self.lines, *other.lines), ids)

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


def outline(proof: Proof, cite: Cite, max_depth: int) -> Outline:
    """Lays out `proof`. The steps below `max_depth` are counted, and not shown."""
    concise = ConciseProof(proof.steps, cite)
    writer = OutlineWriter(concise, max_depth, _MAX_BYTES)
    writer.add_proof(proof.root, indent=0)
    citations = [citation for cited in concise.citations.values() for citation in cited]
    return Outline(writer.finish(), _evidence_ids(citations))


class ConciseProof:
    """The steps of a proof, with only the premises that are worth showing."""

    def __init__(self, steps: Mapping[str, ProofStep], cite: Cite) -> None:
        self.steps = steps
        self.citations = {key: cite(step.atom) for key, step in self.steps.items() if step.is_fact}
        self.premises: dict[str, list[str]] = {}
        replacements: dict[str, str] = {}
        for key in _premises_first(steps):
            step = self.steps[key]
            worth_showing = [
                replacements.get(premise, premise)
                for premise in step.premises
                if not self._goes_without_saying(premise, by=key)
            ]
            self.premises[key] = list(dict.fromkeys(worth_showing))
            if worth_showing and self._is_renaming(step):
                replacements[key] = worth_showing[0]

    def with_premises(self, keys: Sequence[str]) -> list[str]:
        """`keys` and all that they rest on, each once, in reading order."""
        found: dict[str, None] = {}
        pending = list(reversed(keys))
        while pending:
            key = pending.pop()
            if key not in found:
                found[key] = None
                pending += reversed(self.premises[key])
        return list(found)

    def _goes_without_saying(self, key: str, by: str) -> bool:
        """Whether a premise only describes the graph, as the sentence of step `by` does too."""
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
        """Whether a step only restates its premise. A hook is a rule's point, so never does."""
        return (
            len(step.premises) == 1
            and not self.steps[step.premises[0]].is_fact
            and not step.from_project
            and Signature(step.atom.predicate, len(step.atom.args)) not in HOOKS
        )


def _premises_first(steps: Mapping[str, ProofStep]) -> Iterator[str]:
    """The keys of `steps`, each after those of its premises."""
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


@dataclass
class _OpenStep:
    """A step that has been written, and whose premises are now being written at `indent`."""

    key: str
    level: int
    indent: int
    first_line: int
    waiting: deque[str]
    left_out: list[str]


class OutlineWriter:
    """Writes the lines of an outline. A step that is needed twice is written out only once."""

    def __init__(self, proof: ConciseProof, max_depth: int, max_bytes: int) -> None:
        self._proof = proof
        self._max_depth = max_depth
        self._max_bytes = max_bytes
        self._lines: list[Line] = []
        self._bytes = 0
        self._detailed: set[Citation] = set()
        self._printed_at: dict[str, int] = {}
        self._denied: set[str] = set()
        self._open_steps: list[_OpenStep] = []
        self._to_continue: deque[tuple[str, int]] = deque()

    def add(self, line: Line) -> None:
        self._lines.append(line)
        self._bytes += len(line.text.encode()) + _BYTES_PER_GUIDE * (line.depth + 1)

    def add_proof(self, key: str, indent: int) -> None:
        if key in self._printed_at:
            self.add(self._mention(key, indent, "repeat", "see above"))
        else:
            self._step(key, level=0, indent=indent)
            self._finish_open_steps()

    def finish(self) -> tuple[Line, ...]:
        """Continues at the margin the steps that were indented too far, and returns all lines."""
        while self._to_continue and not self.is_full:
            key, level = self._to_continue.popleft()
            self.add(self._mention(key, 0, "continued", "continued"))
            self._open(key, level, indent=0)
            self._finish_open_steps()
        self._elide([key for key, _ in self._to_continue], 0)
        return tuple(self._lines)

    @property
    def is_full(self) -> bool:
        return self._bytes > self._max_bytes

    def _finish_open_steps(self) -> None:
        while self._open_steps:
            parent = self._open_steps[-1]
            if not parent.waiting or self.is_full:
                self._close(self._open_steps.pop())
                continue
            key = parent.waiting.popleft()
            if key not in self._printed_at:
                self._step(key, parent.level + 1, parent.indent)
            # What is already somewhere under this step needs no second mention.
            elif self._printed_at[key] < parent.first_line:
                self.add(self._mention(key, parent.indent, "repeat", "see above"))

    def _step(self, key: str, level: int, indent: int) -> None:
        step = self._proof.steps[key]
        if step.is_fact:
            self._fact(key, indent)
            return
        sentence = one_line(step.sentence, MAX_SENTENCE)
        location = one_line(step.location or "", MAX_SENTENCE)
        self.add(Line(indent, "rule", sentence, location, step.rule, node_ids=step.nodes))

        premises = self._proof.premises[key]
        goes_deeper = any(
            not self._proof.steps[premise].is_fact and premise not in self._printed_at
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
        parent = _OpenStep(key, level, indent + 1, len(self._lines), deque(), [])
        alike: Counter[str] = Counter()
        for premise in self._proof.premises[key]:
            predicate = self._proof.steps[premise].atom.predicate
            alike[predicate] += 1
            (parent.waiting if alike[predicate] <= _MAX_ALIKE else parent.left_out).append(premise)
        self._open_steps.append(parent)

    def _close(self, parent: _OpenStep) -> None:
        self._elide([*parent.waiting, *parent.left_out], parent.indent)
        for comparison in self._proof.steps[parent.key].comparisons[:_MAX_ALIKE]:
            self.add(Line(parent.indent, "fact", one_line(comparison, MAX_SENTENCE)))
        absent = [text for text in self._proof.steps[parent.key].absent if text not in self._denied]
        if absent and not self.is_full:
            self._denied.update(absent[:_MAX_ALIKE])
            self.add(Line(parent.indent, "absent", _denial(absent)))

    def _fact(self, key: str, indent: int) -> None:
        self._printed_at[key] = len(self._lines)
        step, citations = self._proof.steps[key], self._proof.citations[key]
        sentence = one_line(step.sentence, MAX_SENTENCE)
        self.add_cited(Line(indent, "fact", sentence, node_ids=step.nodes), citations)

    def add_cited(self, line: Line, citations: Sequence[Citation]) -> None:
        """Writes a line with the results behind it, and under it how they were judged."""
        texts = [one_line(citation.text, MAX_SENTENCE) for citation in citations[:_MAX_CITED]]
        if len(citations) > _MAX_CITED:
            texts.append(f"and {len(citations) - _MAX_CITED:,} more")
        ids = _evidence_ids(citations[:_MAX_CITED])
        self.add(replace(line, citations=tuple(texts), evidence_ids=ids))
        for citation in citations[:_MAX_CITED]:
            self._details(citation, line.depth + 1)

    def _details(self, citation: Citation, indent: int) -> None:
        if citation in self._detailed:
            return
        self._detailed.add(citation)
        for step in () if self.is_full else citation.grounds():
            sentence = one_line(step.sentence, MAX_SENTENCE)
            self.add(Line(indent, "rule", sentence, step.location, step.rule))
        for detail in citation.details:
            if not self.is_full:
                sentence = one_line(f"#{citation.evidence_id}: {detail}", MAX_SENTENCE)
                self.add(Line(indent, "fact", sentence, evidence_ids=_evidence_ids([citation])))

    def _elide(self, keys: Sequence[str], indent: int, is_too_deep: bool = False) -> None:
        """Writes a line that counts what is left out, then the results behind it if few."""
        hidden = [key for key in self._proof.with_premises(keys) if key not in self._printed_at]
        if not hidden:
            return
        sentence = "… " + (
            _count(len(hidden), "more step") if is_too_deep else _count(len(keys), "more premise")
        )
        subjects = next(filter(None, (self._proof.steps[key].nodes for key in hidden)), ())[:1]
        hint = f"ask about {one_line(subjects[0], _MAX_NAME)}" if subjects else None
        line = Line(
            indent, "elided", sentence, node_ids=subjects, hint=hint, is_too_deep=is_too_deep
        )
        results = [key for key in hidden if self._proof.citations.get(key)]
        if len(results) > _MAX_CITED or self.is_full:
            results = []
        self.add(replace(line, ending=", down to:") if results else line)
        for key in results:
            if not self.is_full:
                self._fact(key, indent + 1)

    def _mention(self, key: str, indent: int, kind: LineKind, remark: str) -> Line:
        step = self._proof.steps[key]
        sentence = f"{one_line(step.sentence, MAX_SENTENCE)} ({remark})"
        return Line(indent, kind, sentence, node_ids=step.nodes)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _denial(absent: Sequence[str]) -> str:
    sentences = [one_line(sentence, MAX_SENTENCE // 2) for sentence in absent[:_MAX_ALIKE]]
    if len(absent) > _MAX_ALIKE:
        sentences.append(f"and {len(absent) - _MAX_ALIKE:,} more")
    lead = "none of these is the case" if sentences[1:] else "not the case"
    return f"{lead}: {'; '.join(sentences)}"


def _evidence_ids(citations: Sequence[Citation]) -> tuple[int, ...]:
    ids = {citation.evidence_id for citation in citations}
    return tuple(sorted(number for number in ids if number is not None))
