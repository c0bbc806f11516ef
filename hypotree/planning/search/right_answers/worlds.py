"""Possible worlds, sampled from the posterior: right answers, and how scores respond to them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.right_answers.beam import UNDECIDED, Beam
from hypotree.planning.search.right_answers.responses import Responses, prior_responses
from hypotree.planning.search.space import Flags, Floats, Ints, Scores, draw

_WORLDS = 768
_IMPOSTOR_BREAKS = 0.8
"""The chance that a wrong answer which passed alone breaks a combination."""
_UNEXPLAINED_FAILURE = 1e-3
# The beam's width is this, over the work that one state takes.
_EFFORT = 1_500_000
_WIDTHS = (100, 4000)
_MOST_SCORES = 30
_DRAWS_FOR_FAILURES = 8


class Forecast(NamedTuple):
    """Worlds × combinations."""

    passes: Flags
    runs: Floats
    """The chance that it does not fail outright."""
    mean: Floats
    variance: Floats


@dataclass(frozen=True)
class Worlds:
    """Sampled worlds, one an entry."""

    right: Ints
    breaks: Floats
    """The chance that each answer makes a combination fail outright."""
    responses: Responses
    response: Ints
    mean: Floats
    covariance: Floats
    luck: Floats
    """A standard normal draw, shared by all combinations so that they compare fairly."""

    @property
    def trust(self) -> float:
        """The share of the posterior that explains every score exactly."""
        return float(self.responses.is_exact[self.response].mean())

    @property
    def flatness(self) -> float:
        """The share of the posterior in which scores give no hint short of a pass."""
        return float(self.responses.is_flat[self.response].mean())

    def forecast(self, rows: Ints) -> Forecast:
        bits = np.zeros((len(self.right), len(rows)), dtype=self.responses.masks.dtype)
        runs = np.ones(bits.shape, dtype=np.float32)
        for q, answers in enumerate(rows.T):
            bits |= (self.right[:, q, None] == answers).astype(bits.dtype) << q
            runs *= (1 - self.breaks[:, q])[:, answers]
        seen = self.responses.earned(self.response, bits)
        variance = np.einsum("nic,nic->nc", self.covariance @ seen, seen).clip(0)
        return Forecast(
            bits == 2 ** rows.shape[1] - 1,
            runs,
            (self.mean[:, None] @ seen)[:, 0],
            variance + self.responses.noise[self.response, None],
        )


def sample_worlds(rng: Generator, prior: Floats, passed: Flags, results: Scores) -> Worlds:
    questions, failed = np.arange(len(prior)), np.isnan(results.scores)
    best_first = np.argsort(-results.scores[~failed])[:_MOST_SCORES]
    rows, scores = results.rows[~failed][best_first], results.scores[~failed][best_first]
    width = int(np.clip(_EFFORT / (len(prior) + 1) ** 2 / max(len(rows), 10), *_WIDTHS))
    responses = prior_responses(rng, len(prior), results.target or 1, width * 3 // 4)
    breaks = np.where(passed, _IMPOSTOR_BREAKS, min(0.04, 0.2 / len(prior)))

    beam, waiting = Beam.start(responses, prior), list(range(len(rows)))
    while waiting:
        # Taking the most familiar next keeps the branching small.
        index = waiting.pop(int((beam.unused[questions, rows[waiting]] > 0).sum(axis=1).argmin()))
        row = rows[index]
        beam = beam.after(rng, responses, row, scores[index], breaks[questions, row], width)

    breaks[questions, results.rows[~failed]] = 0
    return _Sampler(rng, beam, responses, breaks, results.rows[failed][-_MOST_SCORES:]).worlds()


@dataclass(frozen=True)
class _Sampler:
    """Draws worlds from the beam. It weighs outright failures last, once all answers are set."""

    rng: Generator
    beam: Beam
    responses: Responses
    breaks: Floats
    failures: Ints

    def worlds(self) -> Worlds:
        beam, responses = self.beam, self.responses
        states = self._systematic(
            beam.weight, _WORLDS * (_DRAWS_FOR_FAILURES if len(self.failures) else 1)
        )
        shape = (len(states), *beam.unused.shape)
        guesses = draw(self.rng, np.broadcast_to(beam.unused + 1e-300, shape))
        right = np.where(beam.right[states] == UNDECIDED, guesses, beam.right[states])
        breaks, fit = self._blame(right, states)
        kept = self._systematic(fit, _WORLDS)
        states = states[kept]
        return Worlds(
            right[kept],
            breaks[kept],
            responses,
            beam.response[states],
            beam.mean[states],
            beam.covariance[states],
            self.rng.standard_normal(_WORLDS, dtype=np.float32),
        )

    def _blame(self, right: Ints, states: Ints) -> tuple[Floats, Floats]:
        """Pick a wrong answer that caused each failure. Also gives the failures' likelihood."""
        worlds, questions = np.arange(len(right)), np.arange(right.shape[1])
        misses_fail = self.responses.noise[self.beam.response[states]] == 0
        breaks = np.where(
            misses_fail[:, None, None], np.float32(0.999), self.breaks.astype(np.float32)
        )
        breaks[worlds[:, None], questions, right] = 0
        fit = np.ones(len(right))
        for row in self.failures:
            risks = breaks[:, questions, row]
            chance = 1 - (1 - risks).prod(axis=1)
            fit *= chance + _UNEXPLAINED_FAILURE
            culprit = draw(self.rng, risks + 1e-12)
            needs_one = (risks.max(axis=1) < 0.99) & (chance > 0)
            breaks[worlds[needs_one], culprit[needs_one], row[culprit[needs_one]]] = 1
        return breaks, fit

    def _systematic(self, weight: Floats, count: int) -> Ints:
        totals = np.cumsum(weight)
        cuts = (self.rng.random() + np.arange(count)) / count * totals[-1]
        found: Ints = np.searchsorted(totals, cuts).clip(max=len(weight) - 1)
        return found
