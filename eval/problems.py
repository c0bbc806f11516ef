"""Seeded problems: several questions, one right answer each, and usually a decoy."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

SOLVING_DEPTH = 2
BUDGET = 100
COMBINATION_COST = 4.0

_ANSWER_COSTS = (0.5, 1.0, 2.0, 8.0, 40.0)

Answers = dict[str, tuple[str, ...]]


class Shape(StrEnum):
    STANDARD = "standard"
    VARIED = "varied"
    FLAT = "flat"
    FLAT_ZERO = "flat-zero"


@dataclass(frozen=True)
class Block:
    """Questions that add `weight` to a combination's score only if all are answered rightly."""

    questions: tuple[str, ...]
    weight: float


@dataclass(frozen=True)
class Problem:
    seed: int
    answers: Answers
    right: dict[str, str]
    blocks: tuple[Block, ...]
    base_score: float
    solving_score: float
    decoy: str | None
    """Passes alone, and in shallow combinations. In a deep one, it makes the score 0."""
    costs: Mapping[str, float] = field(default_factory=dict)
    """Of testing each answer alone. Empty where only the number of experiments counts."""

    def score_alone(self, answer: str) -> float:
        return float(answer == self.decoy or answer in self.right.values())

    def score_together(self, members: Collection[str], depth: int) -> float:
        if self.decoy in members and depth >= SOLVING_DEPTH:
            return 0.0
        passing = {member for member in members if self.score_alone(member)}
        good = {question for question, options in self.answers.items() if passing & set(options)}
        earned = (block.weight for block in self.blocks if good.issuperset(block.questions))
        return round(self.base_score + sum(earned), 6)

    def is_solved_by(self, members: Collection[str], depth: int) -> bool:
        return depth >= SOLVING_DEPTH and self.score_together(members, depth) >= self.solving_score


def make_problem(shape: Shape, seed: int) -> Problem:
    match shape:
        case Shape.STANDARD:
            return standard_problem(seed)
        case Shape.VARIED:
            rng = random.Random(f"sizes {seed}")
            return random_problem(seed, [rng.randint(3, 7) for _ in range(rng.randint(3, 8))])
        case Shape.FLAT:
            return _flat_problem(seed, base_score=0.05)
        case Shape.FLAT_ZERO:
            return _flat_problem(seed, base_score=0.0)


def standard_problem(seed: int) -> Problem:
    """Five questions of five answers: three independent, and a pair."""
    rng = random.Random(seed)
    answers, right = _draw_questions(rng, [5] * 5)
    first, second, *independent = rng.sample(list(answers), len(answers))
    blocks = (Block((first, second), 0.28), *(Block((question,), 0.20) for question in independent))
    decoy = _draw_decoy(rng, answers, right, among=independent)
    return Problem(seed, answers, right, blocks, base_score=0.05, solving_score=0.75, decoy=decoy)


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
    decoy = _draw_decoy(rng, answers, right, among=list(answers)) if rng.random() < 0.5 else None
    return Problem(seed, answers, right, blocks, base_score, solving_score, decoy)


def _flat_problem(seed: int, base_score: float) -> Problem:
    """The standard problem with no gradient: a nearly right combination earns nothing."""
    problem = standard_problem(seed)
    everything = Block(tuple(problem.answers), 0.93 - base_score)
    return replace(problem, blocks=(everything,), base_score=base_score)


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
