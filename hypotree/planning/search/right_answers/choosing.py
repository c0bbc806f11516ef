"""Chooses the answer or combination that teaches most about the right answers for its cost."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.right_answers.worlds import Worlds, sample_worlds
from hypotree.planning.search.space import Flags, Floats, Ints, Row, Scores, Space

_FINISHING_BONUS = 0.8
"""In bits. The search must end on a combination, so one that passes saves an experiment."""
_FLAT_DISCOUNT = 0.7
"""A score also teaches how scores respond, which saves no experiment if they do not rise."""
_SCORE_BINS = 96
_BLUR = 0.03
"""As a fraction of the target. Scores that are closer than this teach the same."""
_CANDIDATES = 50
# Past these, the beam cannot hold the posterior, and answers are first narrowed down alone.
_MOST_OPEN_BITS = 24
_MOST_OPEN_QUESTIONS = 6
_MOST_QUESTIONS = 60
_LEAST_TRUST = 0.1
_FAITH_KEPT = 0.85
"""After each combination that fails to beat the best, though the model says that scores rise."""
_FORGIVEN = 1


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
    open_questions = (answers[unanswered] > 1).sum()
    is_too_open = open_bits > _MOST_OPEN_BITS or open_questions > _MOST_OPEN_QUESTIONS
    if len(answers) > _MOST_QUESTIONS or (is_too_open and by_prior.worth.any()):
        return by_prior.best(count) or _likeliest(space, prior)
    if open_bits > 2 * _MOST_OPEN_BITS:
        return []
    worlds = sample_worlds(rng, prior, passed, results)
    if worlds.trust < _LEAST_TRUST and not (passed.any() or testable.any()):
        return []

    is_right = worlds.right[:, :, None] == np.arange(prior.shape[1])
    chances = is_right.mean(axis=0)
    faith = _faith(worlds, results)
    passes = np.where(is_right, 1, np.where(worlds.breaks == 1, 0.7, 0.7 * impostor))
    hedged = (passes.mean(axis=0) * (1 + faith) + prior * (1 - faith)) / 2
    taught = _binary_entropy(hedged) - _binary_entropy(passes).mean(axis=0) / 2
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


def _faith(worlds: Worlds, results: Scores) -> float:
    """From 1 down. A wrong model, or a beam that lost the truth, shows as scores that stall."""
    if np.isnan(results.scores).all():
        return 1.0
    since_best = len(results.scores) - 1 - int(np.nanargmax(results.scores))
    return float(_FAITH_KEPT ** (max(since_best - _FORGIVEN, 0) * (1 - worlds.flatness)))


def _likeliest(space: Space, prior: Floats) -> list[Choice]:
    rows = space.open_among(prior.argmax(axis=1)[None])
    return [Together(tuple(row), None) for row in rows.tolist()]


def _combinations(
    rng: Generator, space: Space, results: Scores, worlds: Worlds, chances: Floats, count: int
) -> tuple[Ints, Floats, Floats]:
    """Promising open combinations, with the worth of each and its chance of passing."""
    size, questions = _CANDIDATES + count - 1, len(chances)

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
    if not len(rows):
        return rows, np.zeros(0), np.zeros(0)
    worth, wins = _worth(worlds, rows, results)
    tried = set(map(tuple, rows.tolist()))
    closer = space.open_among(near(rows[(worth / space.cost(rows)).argmax()], 1.5))
    closer = closer[[row not in tried for row in map(tuple, closer.tolist())]]
    if len(closer):
        more_worth, more_wins = _worth(worlds, closer, results)
        rows = np.concatenate([rows, closer])
        worth, wins = np.append(worth, more_worth), np.append(wins, more_wins)
    return rows, worth / space.cost(rows), wins


def _worth(worlds: Worlds, rows: Ints, results: Scores) -> tuple[Floats, Floats]:
    """What each row's score would teach, plus the bonus; and the row's chance of passing."""
    passes, runs, mean, variance = worlds.forecast(rows)
    scored = runs * ~passes
    in_bins = _SCORE_BINS / (results.target or 1)
    mean, variance, blur = mean * in_bins, variance * in_bins**2, _BLUR * _SCORE_BINS

    # Outcomes: a pass, an outright failure, or a score in a bin. Each world draws one score.
    bins = np.arange(_SCORE_BINS * 5 // 4)
    drawn = (mean + worlds.luck[:, None] * np.sqrt(variance)).clip(0, bins[-1]).astype(np.intp)
    cells = drawn + np.arange(len(rows)) * len(bins)
    shares = np.bincount(cells.ravel(), scored.ravel(), len(rows) * len(bins)) / len(drawn)
    kernel = np.exp(-0.5 * ((bins[:, None] - np.arange(-4, len(bins) + 4)) / blur) ** 2)
    blurred = shares.reshape(len(rows), -1) @ (kernel / kernel.sum(axis=1, keepdims=True))
    wins = passes.mean(axis=0)
    overall = _entropy(np.column_stack([blurred, wins, 1 - runs.mean(axis=0)]))

    of_gaussian = 0.5 * np.log2(2 * np.pi * np.e * (variance + blur**2))
    within_world = (scored * of_gaussian + _binary_entropy(runs)).mean(axis=0)
    taught = _faith(worlds, results) * (overall - within_world)
    return (1 - _FLAT_DISCOUNT * worlds.flatness) * taught + _FINISHING_BONUS * wins, wins


def _entropy(chances: Floats) -> Floats:
    bits: Floats = -(chances * np.log2(chances + 1e-12)).sum(axis=-1)
    return bits


def _binary_entropy(chance: Floats) -> Floats:
    return _entropy(np.stack([chance, 1 - chance], axis=-1))
