"""Hypotheses, goals and the edges between them.

These classes are part of the stored format, which leaves out a field that has its default.
Fields may be added; a name or a default must never change.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from hypotree.model.checks import YES_OR_NO, Clue, Forecast
from hypotree.model.errors import Refusal
from hypotree.model.limits import (
    LARGEST_VALUE,
    Depth,
    Fraction,
    Id,
    Positive,
    PositiveCount,
    Success,
    Value,
)
from hypotree.model.ranges import Range
from hypotree.model.units import unit_in_name

DEFAULT_CONFIDENCE = 0.95


class Status(StrEnum):
    """What is believed of a node, in order of precedence."""

    INVALIDATED = "INVALIDATED"
    PRUNED = "PRUNED"
    NEEDS_REVISION = "NEEDS_REVISION"
    VERIFIED = "VERIFIED"
    EXHAUSTED = "EXHAUSTED"
    BLOCKED = "BLOCKED"
    IN_PROGRESS = "IN_PROGRESS"
    UNTESTED = "UNTESTED"


DEAD = frozenset({Status.INVALIDATED, Status.PRUNED})
SETTLED = DEAD | {Status.VERIFIED, Status.EXHAUSTED}
UNSETTLED = frozenset(Status) - SETTLED


class EdgeType(StrEnum):
    DEPENDENCY = "DEPENDENCY"
    ALTERNATIVE = "ALTERNATIVE"
    REFINEMENT = "REFINEMENT"


class Regime(StrEnum):
    DETERMINISTIC = "deterministic"
    STOCHASTIC = "stochastic"


class Steering(StrEnum):
    """Whether a node is handed out first, held back or left alone. It changes no belief."""

    PINNED = "pinned"
    PAUSED = "paused"
    NORMAL = "normal"


class Direction(StrEnum):
    MIN = "min"
    MAX = "max"


@dataclass(frozen=True, slots=True)
class Metric:
    """The raw quantity that a goal is about. With no target, no value is good enough."""

    name: str
    direction: Direction
    target: Value | None = None
    baseline: Id | None = None
    min_gain: Value | str = 0.0
    """An amount, or a share of the best so far such as "2%"."""
    unit: Id | None = None
    """What its values, target and gain are in, such as "ms"."""

    @property
    def known_unit(self) -> str | None:
        """The `unit`, or else the one in the name."""
        return self.unit or unit_in_name(self.name)

    def gain_needed(self, best: float) -> float:
        """By how much a change must beat this value."""
        text = str(self.min_gain).strip()
        with suppress(ValueError):
            if 0 <= (amount := float(text.removesuffix("%"))) <= LARGEST_VALUE:
                return amount * abs(best) / 100 if text.endswith("%") else amount
        raise Refusal(f"{text!r} is no gain. Give an amount such as 1.5, or a share such as '2%'.")

    def as_score(self, value: float) -> float:
        """The value, negated if need be so that higher is better. It also turns a score back."""
        return value if self.direction is Direction.MAX else 0.0 - value

    def is_reached_by(self, value: float) -> bool:
        return self.target is not None and self.as_score(value) >= self.as_score(self.target)


@dataclass(frozen=True, slots=True)
class Constraint:
    """Limits on a quantity. A ratio is to what the baseline measured."""

    name: Id
    min: Value | None = None
    max: Value | None = None
    min_ratio: Positive | None = None
    max_ratio: Positive | None = None
    unit: Id | None = None

    @property
    def is_relative(self) -> bool:
        return bool(self.min_ratio or self.max_ratio)


@dataclass(frozen=True, slots=True)
class BaselineChange:
    """Marks a node as a change for a goal with a baseline. `against` was the best at the time."""

    goal_id: Id
    against: Id


@dataclass(frozen=True, slots=True)
class Diagnose:
    """A working and a failing configuration, as the ids of their answers.

    An `ordered` question that they leave out runs from its first answer to its last.
    """

    good: tuple[Id, ...] = ()
    bad: tuple[Id, ...] = ()
    ordered: tuple[Id, ...] = ()
    flaky: bool = False
    bad_rate: Fraction | None = None
    good_rate: Success | None = None
    questions: tuple[Id, ...] = field(default=(), compare=False)
    """Those that the configurations answer. They are looked up when the goal is written."""


@dataclass(frozen=True, slots=True)
class Node:
    id: Id
    statement: str
    title: str | None = None
    exclusion_group: Id | None = None
    exclusion_closed: bool = True
    is_goal: bool = False
    target_metric: Fraction | None = None
    evidence_regime: Regime = Regime.DETERMINISTIC
    is_parametric: bool = False
    param_config: dict[str, Any] | None = None
    estimated_cost: Positive | None = None
    tags: tuple[Id, ...] = ()
    prior: Fraction | None = None
    testable: bool = True
    own_claim: bool = False
    composed: bool = False
    questions: tuple[Id, ...] = ()
    min_depth: Depth = 0
    metric: Metric | None = None
    budget: PositiveCount | None = None
    patience: PositiveCount | None = None
    exclusive: bool = True
    predicts: dict[Id, Forecast] | None = None
    otherwise: Forecast | None = None
    outcomes: tuple[Id, ...] = YES_OR_NO
    repeatable: bool = False
    clue: Clue | None = None
    explains: Id | None = None
    confidence: Fraction = DEFAULT_CONFIDENCE
    diagnose: Diagnose | None = None
    constraints: tuple[Constraint, ...] = ()
    objectives: tuple[Metric, ...] = ()
    change: BaselineChange | None = None
    ranges: dict[Id, Range] | None = None
    when: dict[Id, tuple[Id, ...]] | None = None
    """For a search's question or range: the answers of which it needs one in order to apply."""
    trial: bool = False
    """Whether it is one point of a search with ranges. `param_config` then holds their values."""

    @property
    def is_search(self) -> bool:
        return bool(self.questions or self.ranges)

    @property
    def settings(self) -> tuple[str, ...]:
        """All that a search varies: its questions, and then its ranges."""
        return (*self.questions, *(self.ranges or ()))

    @property
    def conditions(self) -> dict[str, tuple[str, ...]]:
        return {n: r.when for n, r in (self.ranges or {}).items() if r.when} | (self.when or {})

    def switched_on(self, answers: Mapping[str, str]) -> tuple[str, ...]:
        """The settings that apply, given the id of the answer to each question."""
        on, conditions = self.settings, self.conditions
        for _ in conditions:  # One may switch off the question of another.
            held = {n for q, i in answers.items() if q in on for n in names_of_answer(q, i)}
            on = tuple(n for n in on if n not in conditions or held.intersection(conditions[n]))
        return on

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """A goal's objectives, or its one metric."""
        return (self.metric,) if self.metric else self.objectives

    @property
    def baseline(self) -> str | None:
        return self.metric.baseline if self.metric else None

    @property
    def is_check(self) -> bool:
        """Whether its results are observations about other nodes. A clue counts as a check."""
        return self.predicts is not None or self.clue is not None

    @property
    def bears_on(self) -> tuple[str, ...]:
        """The hypotheses that a check or clue names."""
        return tuple(dict.fromkeys(self.clue.named) if self.clue else self.predicts or ())

    @property
    def weighed_questions(self) -> tuple[str, ...]:
        """The questions whose odds decide whether this goal is met."""
        if self.diagnose:
            return self.diagnose.questions
        return (self.explains,) if self.explains else ()

    @property
    def flaky_questions(self) -> tuple[str, ...]:
        """The questions of a flaky diagnosis, in which one run settles nothing."""
        return self.diagnose.questions if self.diagnose and self.diagnose.flaky else ()

    @property
    def is_noisy_search(self) -> bool:
        return bool(self.is_search and self.metrics) and self.evidence_regime is Regime.STOCHASTIC

    def is_noisy_in(self, searches: "Iterable[Node]") -> bool:
        """Whether this node's results are noisy, by its own regime or that of a search.

        Only a search with a metric counts: a noisy success would need a dozen samples of each
        combination.
        """
        return self.evidence_regime is Regime.STOCHASTIC or any(g.is_noisy_search for g in searches)


def names_of_answer(question: str, answer_id: str) -> set[str]:
    """A condition may say `opt=sgd` for the answer `sgd` to `opt`."""
    return {answer_id, f"{question}={answer_id}"}


@dataclass(frozen=True, slots=True)
class Edge:
    """A link from a premise (`src`) to what assumes it (`dst`)."""

    src: Id
    dst: Id
    type: EdgeType = EdgeType.DEPENDENCY
