"""A world whose truth is known, and the laboratory that runs experiments in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import product
from random import Random
from typing import Literal

from eval.diagnosis import Configuration


class Job(StrEnum):
    """What the caller asks of hypotree."""

    PLAIN = "plain goal"
    SEARCH = "search goal"
    DIAGNOSIS = "diagnosis"


@dataclass(frozen=True)
class Metric:
    """A quantity that a goal is about, with its true value in each configuration."""

    name: str
    direction: Literal["min", "max"]
    values: Mapping[Configuration, float]
    target: float | None = None

    def score(self, value: float) -> float:
        """The value, negated if need be so that higher is better."""
        return value if self.direction == "max" else -value

    def is_reached_in(self, tested: Configuration) -> bool:
        if self.target is None or tested not in self.values:
            return False
        return self.score(self.values[tested]) >= self.score(self.target)


@dataclass(frozen=True)
class World:
    """Questions, the truth about their answers, and how the caller poses them.

    An answer is written `question=answer`. `works` takes any set of answers, even a single one.
    Each of `metrics` has a goal of its own. With none, the one goal is a configuration that works.
    A diagnosis compares the first answers, which work, with the last, which fail.
    """

    job: Job
    questions: Mapping[str, Sequence[str]]
    works: Callable[[Configuration], bool] = lambda _: True
    metrics: Sequence[Metric] = ()
    scored: bool = False
    """Through the tools, the one metric is reported as `success`, and its target is the bar."""
    testable: bool = False
    closed: bool = True
    target_metric: float | None = 0.9
    budget: int | None = None
    flipped_experiment: int | None = None
    """Which experiment reports the opposite of the truth. A diagnosis's ends do not count."""
    hiding_rate: float = 0.0
    """How often a failure is reported as a pass."""
    is_called_flaky: bool = False
    """The caller declares that the failure hides, so that excuses nothing."""
    noise: float = 0.0
    """The standard deviation of a measurement. The goal declares that there is some."""

    @property
    def declares_chance(self) -> bool:
        return self.is_called_flaky or bool(self.noise)

    @property
    def goals(self) -> dict[str, Metric | None]:
        """Each goal's metric, by the goal's id."""
        return {f"goal-{metric.name}": metric for metric in self.metrics} or {"goal": None}

    @property
    def good(self) -> Configuration:
        return frozenset(answers[0] for answers in self.questions.values())

    @property
    def bad(self) -> Configuration:
        return frozenset(answers[-1] for answers in self.questions.values())

    def meets(self, goal_id: str, tested: Configuration) -> bool:
        metric = self.goals[goal_id]
        is_whole = len(tested) == len(self.questions)
        return is_whole and self.works(tested) and (not metric or metric.is_reached_in(tested))

    def is_solvable(self, goal_id: str) -> bool:
        return any(self.meets(goal_id, each) for each in configurations(self.questions))


@dataclass(frozen=True)
class Result:
    """What an experiment reported, which may not be the truth."""

    tested: Configuration
    works: bool
    values: Mapping[str, float]


@dataclass
class Laboratory:
    """Runs experiments in a world, with its noise and lies, and keeps what it reported."""

    world: World
    rng: Random
    results: list[Result] = field(default_factory=list)

    def test(self, tested: Configuration) -> Result:
        world = self.world
        # Nobody starts a diagnosis without having seen one end fail and the other work.
        ordinal = len(self.results) - 2 * (world.job is Job.DIAGNOSIS)
        works = world.works(tested) != (ordinal == world.flipped_experiment)
        may_hide = ordinal >= 0 or world.is_called_flaky
        hidden = may_hide and self.rng.random() < world.hiding_rate
        values = {
            metric.name: round(self.rng.gauss(metric.values[tested], world.noise), 3)
            for metric in world.metrics
            if works and tested in metric.values
        }
        self.results.append(Result(tested, works or hidden, values))
        return self.results[-1]


def as_reported(world: World, results: Sequence[Result]) -> World:
    """The world in which the latest report on each tested set of answers is the truth."""
    reported = {result.tested: result.works for result in results}

    def works(tested: Configuration) -> bool:
        if tested in reported:
            return reported[tested]
        if any(worked and tested < whole for whole, worked in reported.items()):
            return True
        return world.works(tested) and all(reported.get(frozenset([a]), True) for a in tested)

    return replace(world, works=works)


def configurations(questions: Mapping[str, Sequence[str]]) -> Iterator[Configuration]:
    """Every way to give one answer to each question."""
    return map(frozenset, product(*questions.values()))


def question_of(answer: str) -> str:
    return answer.partition("=")[0]


def changed(base: Configuration, answers: Configuration) -> Configuration:
    """A configuration with these answers in place of its own to the same questions."""
    replaced = set(map(question_of, answers))
    return answers | {answer for answer in base if question_of(answer) not in replaced}
