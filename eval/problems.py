"""Seeded problems: several questions, one right answer each, and usually a decoy."""

import math
import random
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from statistics import fmean

SOLVING_DEPTH = 2
BUDGET = 100
COMBINATION_COST = 4.0

_TOP_SCORE = 0.93
_ANSWER_COSTS = (0.5, 1.0, 2.0, 8.0, 40.0)

Answers = dict[str, tuple[str, ...]]


class Shape(StrEnum):
    STANDARD = "standard"
    VARIED = "varied"
    FLAT = "flat"
    FLAT_ZERO = "flat-zero"
    FLAT_HIGH = "flat-high"
    THRESHOLD = "threshold"
    PRODUCT = "product"
    WEAKEST = "weakest"
    PARTIAL_CREDIT = "partial-credit"
    NOISY = "noisy"
    NO_DECOY = "no-decoy"
    THREE_DECOYS = "three-decoys"
    MANY_QUESTIONS = "many-questions"
    MANY_ANSWERS = "many-answers"


@dataclass(frozen=True)
class Block:
    """Questions that add `weight` to a score if at most `may_miss` are answered wrongly."""

    questions: tuple[str, ...]
    weight: float
    may_miss: int = 0


@dataclass(frozen=True)
class Blocks:
    """A response in which it does not matter which wrong answer a question has."""

    base: float
    blocks: tuple[Block, ...]

    def __call__(self, wrong: Mapping[str, str | None]) -> float:
        return self.base + sum(
            block.weight
            for block in self.blocks
            if len(wrong.keys() & block.questions) <= block.may_miss
        )


@dataclass(frozen=True)
class Qualities:
    """A response that combines the answers' qualities. A right answer's is 1, a missing one's 0."""

    combine: Callable[[list[float]], float]
    questions: tuple[str, ...]
    of_wrong: Mapping[str, float]

    def __call__(self, wrong: Mapping[str, str | None]) -> float:
        parts = [self.of_wrong.get(wrong[q] or "", 0) if q in wrong else 1 for q in self.questions]
        return _TOP_SCORE * self.combine(parts)


@dataclass(frozen=True)
class Problem:
    seed: int
    answers: Answers
    right: dict[str, str]
    response: Blocks | Qualities
    """A combination's score, from its wrong answer to each question that it gets wrong."""
    solving_score: float
    decoys: tuple[str, ...]
    """They pass alone, and in shallow combinations. In a deep one, they make the score 0."""
    noise: float = 0.0
    """The most that a combination's score is off by."""
    costs: Mapping[str, float] = field(default_factory=dict)
    """Of testing each answer alone. Empty where only the number of experiments counts."""

    def score_alone(self, answer: str) -> float:
        return float(answer in self.decoys or answer in self.right.values())

    def score_together(self, members: Collection[str], depth: int) -> float:
        if depth >= SOLVING_DEPTH and any(decoy in members for decoy in self.decoys):
            return 0.0
        wrong = {
            question: next((answer for answer in options if answer in members), None)
            for question, options in self.answers.items()
            if not any(answer in members and self.score_alone(answer) for answer in options)
        }
        error = random.Random(f"{self.seed} {sorted(members)}").uniform(-self.noise, self.noise)
        return round(self.response(wrong) + error, 6)

    def is_solved_by(self, members: Collection[str], depth: int) -> bool:
        return depth >= SOLVING_DEPTH and self.score_together(members, depth) >= self.solving_score


def make_problem(shape: Shape, seed: int) -> Problem:
    """Unless its shape is about sizes, a problem is the standard one with one thing changed."""
    standard, rng = standard_problem(seed), random.Random(f"sizes {seed}")
    questions = tuple(standard.answers)

    def flat(base: float) -> Problem:
        return replace(standard, response=Blocks(base, (Block(questions, _TOP_SCORE - base),)))

    def by_quality(combine: Callable[[list[float]], float], least: float, most: float) -> Problem:
        qualities = {a: rng.uniform(least, most) for q in questions for a in standard.answers[q]}
        return replace(standard, response=Qualities(combine, questions, qualities))

    def with_decoys(count: int) -> Problem:
        chosen = rng.sample(questions, count)
        decoys = (_draw_decoy(rng, standard.answers, standard.right, [q]) for q in chosen)
        return replace(standard, decoys=tuple(decoys))

    steps = (Block(questions, 0.4, may_miss=2), Block(questions, 0.43))
    makers: dict[Shape, Callable[[], Problem]] = {
        Shape.STANDARD: lambda: standard,
        Shape.VARIED: lambda: random_problem(
            seed, [rng.randint(3, 7) for _ in range(rng.randint(3, 8))]
        ),
        Shape.FLAT: lambda: flat(0.05),
        Shape.FLAT_ZERO: lambda: flat(0.0),
        Shape.FLAT_HIGH: lambda: flat(rng.uniform(0.2, 0.6)),
        Shape.THRESHOLD: lambda: replace(standard, response=Blocks(0.1, steps)),
        Shape.PRODUCT: lambda: by_quality(math.prod, 0.5, 0.7),
        Shape.WEAKEST: lambda: by_quality(min, 0.1, 0.7),
        Shape.PARTIAL_CREDIT: lambda: replace(by_quality(fmean, 0.0, 0.6), solving_score=0.9),
        Shape.NOISY: lambda: replace(standard, noise=0.04, solving_score=0.8),
        Shape.NO_DECOY: lambda: with_decoys(0),
        Shape.THREE_DECOYS: lambda: with_decoys(3),
        Shape.MANY_QUESTIONS: lambda: random_problem(seed, [2] * 12),
        Shape.MANY_ANSWERS: lambda: random_problem(seed, [10] * 3),
    }
    return makers[shape]()


def standard_problem(seed: int) -> Problem:
    """Five questions of five answers: three independent, and a pair."""
    rng = random.Random(seed)
    answers, right = _draw_questions(rng, [5] * 5)
    first, second, *independent = rng.sample(list(answers), len(answers))
    blocks = (Block((first, second), 0.28), *(Block((question,), 0.20) for question in independent))
    decoy = _draw_decoy(rng, answers, right, among=independent)
    return Problem(seed, answers, right, Blocks(0.05, blocks), solving_score=0.75, decoys=(decoy,))


def priced_problem(seed: int) -> Problem:
    """The standard problem, with costs that say nothing about which answer is right."""
    problem = standard_problem(seed)
    rng = random.Random(f"costs {seed}")
    costs = {
        answer: cost
        for options in problem.answers.values()
        for answer, cost in zip(options, rng.sample(_ANSWER_COSTS, len(options)), strict=True)
    }
    return replace(problem, costs=costs)


def random_problem(seed: int, sizes: Sequence[int]) -> Problem:
    """Random weights on blocks of one to three questions, and a decoy half of the time.

    The solving score lies just above that of the best wrong combination.
    """
    rng = random.Random(seed)
    answers, right = _draw_questions(rng, sizes)
    base_score, top_score = rng.uniform(0.0, 0.2), rng.uniform(0.85, 1.0)
    blocks = _draw_blocks(rng, list(answers), total_weight=top_score - base_score)
    lightest = min(block.weight for block in blocks)
    solving_score = round(top_score - lightest + min(0.02, lightest / 2), 6)
    decoys = (_draw_decoy(rng, answers, right, among=list(answers)),) if rng.random() < 0.5 else ()
    return Problem(seed, answers, right, Blocks(base_score, blocks), solving_score, decoys)


def _draw_questions(rng: random.Random, sizes: Sequence[int]) -> tuple[Answers, dict[str, str]]:
    answers = {f"q{q}": tuple(f"q{q}a{a}" for a in range(size)) for q, size in enumerate(sizes)}
    return answers, {question: rng.choice(options) for question, options in answers.items()}


def _draw_blocks(
    rng: random.Random, questions: Sequence[str], total_weight: float
) -> tuple[Block, ...]:
    left = rng.sample(questions, len(questions))
    groups = []
    while left:
        size = rng.randint(1, 3)
        groups.append(tuple(left[:size]))
        del left[:size]
    shares = [rng.uniform(1, 4) for _ in groups]
    return tuple(
        Block(group, total_weight * share / sum(shares))
        for group, share in zip(groups, shares, strict=True)
    )


def _draw_decoy(
    rng: random.Random, answers: Answers, right: Mapping[str, str], among: Sequence[str]
) -> str:
    question = rng.choice(among)
    return rng.choice([answer for answer in answers[question] if answer != right[question]])
