"""Chooses the answer or combination that teaches most about the right answers for its cost."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.right_answers.responses import features
from hypotree.planning.search.right_answers.worlds import SIBLINGS, Worlds, sample_worlds
from hypotree.planning.search.space import Flags, Floats, Ints, Row, Scores, Space

_FINISHING_BONUS = 0.8
"""In bits. The search must end on a combination, so one that passes saves an experiment."""
_COMBINATION_WEIGHT = 1.3
"""A score also teaches how scores respond, which pays off later."""
_SCORE_BINS = 24
_CANDIDATES = 50
# Past these, the beam cannot hold the posterior, and answers are first narrowed down alone.
_MOST_OPEN_BITS = 24
_MOST_QUESTIONS = 60
_LEAST_TRUST = 0.1
# Past this size the beam can lose the truth, and be sure of something else. It shows as
# combinations that stop improving.
_MOST_EXACT_BITS = 12
_LONGEST_STALL = 3


@dataclass(frozen=True)
class Alone:
    question: int
    answer: int
    chance: float


@dataclass(frozen=True)
class Together:
    row: Row
    chance: float | None


Choice: TypeAlias = Alone | Together


def choose(
    space: Space,
    results: Scores,
    passed: Flags,
    testable: Flags,
    cost_alone: Floats,
    *,
    count: int,
    rng: Generator,
) -> list[Choice]:
    """Up to `count` experiments, each an answer alone or a combination.

    The list is empty if this model does not fit the results and no answer is left to test alone.
    """
    answers = space.usable.sum(axis=1, keepdims=True)
    # The chance that a wrong answer passes alone: about one such in the whole search.
    impostor = min(0.2, 1 / len(answers)) / np.maximum(
        (space.prior > 0).sum(axis=1, keepdims=True) - 1, 1
    )
    prior = space.usable * space.prior / np.where(passed, impostor, 1)
    prior /= prior.sum(axis=1, keepdims=True)
    unanswered = ~(passed & space.usable).any(axis=1, keepdims=True)
    testable = testable & (answers > 1)
    by_prior = _Options(prior, prior * (testable & unanswered) / cost_alone)

    open_bits = np.log2(answers[unanswered]).sum()
    if len(answers) > _MOST_QUESTIONS or (open_bits > _MOST_OPEN_BITS and by_prior.worth.any()):
        return by_prior.best(count) or _likeliest(space, prior)
    if open_bits > 2 * _MOST_OPEN_BITS:
        return []
    worlds = sample_worlds(rng, prior, passed, results)
    if worlds.trust < _LEAST_TRUST and (
        by_prior.worth.any() or not (passed.any() or testable.any())
    ):
        return by_prior.best(count)

    is_right = worlds.right[:, :, None] == np.arange(prior.shape[1])
    chances = is_right.mean(axis=0)
    if _has_stalled(space, results):
        hedged = (chances + prior) / 2
        worth = _binary_entropy(hedged) * (testable & unanswered) / cost_alone
        if worth.any():
            return _Options(hedged, worth).best(count)
    passes = np.where(is_right, 1, np.where(worlds.breaks == 1, 0.7, 0.7 * impostor))
    taught = _binary_entropy(passes.mean(axis=0)) - _binary_entropy(passes).mean(axis=0) / 2
    options = _Options(chances, taught * testable / cost_alone)
    options.add(*_combinations(rng, space, results, worlds, chances, count))
    for row in results.running:
        options.avoid(row)
    return options.best(count)


class _Options:
    """Experiments with their worth, from which a diverse batch is taken."""

    def __init__(self, chances: Floats, worth: Floats) -> None:
        self._chances, self.worth = chances, worth
        self.add(np.zeros((0, len(chances)), dtype=np.intp), np.zeros(0), np.zeros(0))

    def add(self, rows: Ints, worth: Floats, wins: Floats) -> None:
        self._rows, self._row_worth, self._wins = rows, worth.clip(1e-9), wins

    def avoid(self, row: Ints) -> None:
        """Lower the worth of combinations that share undecided answers with `row`."""
        doubt = _binary_entropy(self._chances[np.arange(len(row)), row]) + 0.01
        self._row_worth = self._row_worth * (1 - (self._rows == row) @ doubt / doubt.sum()).clip(0)

    def best(self, count: int) -> list[Choice]:
        choices: list[Choice] = []
        while len(choices) < count:
            together = self._row_worth.max(initial=0)
            if self.worth.max() > together:
                q, a = map(int, np.unravel_index(self.worth.argmax(), self.worth.shape))
                choices.append(Alone(q, a, float(self._chances[q, a])))
                self.worth[q] = 0
            elif together > 1e-14:
                index = self._row_worth.argmax()
                choices.append(
                    Together(tuple(self._rows[index].tolist()), float(self._wins[index]))
                )
                self.avoid(self._rows[index])
                self._row_worth[index] = 0
            else:
                break
        return choices


def _has_stalled(space: Space, results: Scores) -> bool:
    if np.isnan(results.scores).all():
        return False
    bits = np.log2((space.prior > 0).sum(axis=1)).sum()
    since_best = len(results.scores) - 1 - np.nanargmax(results.scores)
    return bool(bits > _MOST_EXACT_BITS and since_best >= _LONGEST_STALL)


def _likeliest(space: Space, prior: Floats) -> list[Choice]:
    rows = space.open_among(prior.argmax(axis=1)[None])
    return [Together(tuple(row), None) for row in rows.tolist()]


def _combinations(
    rng: Generator, space: Space, results: Scores, worlds: Worlds, chances: Floats, count: int
) -> tuple[Ints, Floats, Floats]:
    """Promising open combinations, with the worth of each and its chance of passing."""
    size, questions, target = _CANDIDATES + count - 1, len(chances), results.target or 1

    def near(row: Ints, changes: float) -> Ints:
        others = space.sample(rng, size, np.sqrt(chances + 0.02))
        return np.where(rng.random(others.shape) < min(0.5, changes / questions), others, row)

    pool = [
        worlds.right[rng.integers(len(worlds.right), size=size)],
        chances.argmax(axis=1)[None],
        space.sample(rng, size // 2, chances + 0.02),
    ]
    if not np.isnan(results.scores).all():
        pool.append(near(results.rows[np.nanargmax(results.scores)], 2.5))
    rows = space.open_among(np.concatenate(pool))
    if not len(rows):
        rows = space.some_open(size)
    worth, wins = _worth(worlds, rows, target)
    if len(rows):
        tried = set(map(tuple, rows.tolist()))
        closer = space.open_among(near(rows[(worth / space.cost(rows)).argmax()], 1.5))
        closer = closer[[row not in tried for row in map(tuple, closer.tolist())]]
        more_worth, more_wins = _worth(worlds, closer, target)
        rows = np.concatenate([rows, closer])
        worth, wins = np.append(worth, more_worth), np.append(wins, more_wins)
    return rows, worth / space.cost(rows), wins


def _worth(worlds: Worlds, rows: Ints, target: float) -> tuple[Floats, Floats]:
    """The information that each row's score holds about the right answers, plus the bonus."""
    questions = np.arange(worlds.right.shape[1])
    is_right = worlds.right[:, None, :] == rows
    seen = features(worlds.masks[:, None, :], is_right @ (1 << questions))
    expected = np.where(is_right.all(axis=2), 2, (seen @ worlds.mean[:, :, None])[..., 0])
    spread = ((seen @ worlds.covariance) * seen).sum(axis=2).clip(0) + worlds.noise[:, None]
    fails = 1 - (1 - worlds.breaks[:, questions, rows]).prod(axis=2)[..., None]

    # Outcomes: an outright failure, a bin of scores below the target, or a pass.
    edges = np.linspace(0, target, _SCORE_BINS + 1, dtype=np.float32)[1:]
    offsets = edges - expected.astype(np.float32)[..., None]
    # A logistic curve stands in for the normal distribution, which numpy lacks.
    below = 0.5 + 0.5 * np.tanh(offsets * (0.85 / np.sqrt(spread)).astype(np.float32)[..., None])
    bins = np.diff(below, prepend=np.float32(0), append=np.float32(1)).clip(0)
    outcomes = np.concatenate([fails, bins * (1 - fails)], axis=2)
    given_answers = outcomes.reshape(len(outcomes) // SIBLINGS, SIBLINGS, *outcomes.shape[1:]).mean(
        axis=1
    )
    overall = given_answers.mean(axis=0)
    taught = _entropy(overall) - _entropy(given_answers).mean(axis=0)
    return _COMBINATION_WEIGHT * taught + _FINISHING_BONUS * overall[:, -1], overall[:, -1]


def _entropy(chances: Floats) -> Floats:
    bits: Floats = -(chances * np.log2(chances + 1e-12)).sum(axis=-1)
    return bits


def _binary_entropy(chance: Floats) -> Floats:
    return _entropy(np.stack([chance, 1 - chance], axis=-1))
