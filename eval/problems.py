"""Seeded problems: several questions, one right answer each, and a decoy."""

import random
from collections.abc import Collection
from dataclasses import dataclass

SOLVING_SCORE = 0.75
SOLVING_DEPTH = 2
BUDGET = 100

_BASE_SCORE = 0.05


@dataclass(frozen=True)
class Block:
    """Questions that add `weight` to a combination's score only if all are answered rightly."""

    questions: tuple[str, ...]
    weight: float


@dataclass(frozen=True)
class Problem:
    seed: int
    answers: dict[str, tuple[str, ...]]
    right: dict[str, str]
    blocks: tuple[Block, ...]
    decoy_question: str
    decoy: str
    """Passes alone, and in shallow combinations. In a deep one, it makes the score 0."""

    def score_alone(self, answer: str) -> float:
        return float(answer == self.decoy or answer in self.right.values())

    def score_together(self, members: Collection[str], depth: int) -> float:
        good = {question for question, answer in self.right.items() if answer in members}
        if self.decoy in members:
            if depth >= SOLVING_DEPTH:
                return 0.0
            good.add(self.decoy_question)
        earned = (block.weight for block in self.blocks if good.issuperset(block.questions))
        return round(_BASE_SCORE + sum(earned), 6)


def standard_problem(seed: int) -> Problem:
    """Five questions of five answers: three independent, and a pair."""
    rng = random.Random(seed)
    answers = {f"q{q}": tuple(f"q{q}a{a}" for a in range(5)) for q in range(5)}
    right = {question: rng.choice(options) for question, options in answers.items()}
    first, second, *independent = rng.sample(list(answers), len(answers))
    blocks = (Block((first, second), 0.28), *(Block((question,), 0.20) for question in independent))
    decoy_question = rng.choice(independent)
    decoy = rng.choice([a for a in answers[decoy_question] if a != right[decoy_question]])
    return Problem(seed, answers, right, blocks, decoy_question, decoy)
