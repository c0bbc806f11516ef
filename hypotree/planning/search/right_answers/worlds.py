"""Possible worlds, sampled from the posterior: right answers, and how scores respond to them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.right_answers.beam import UNDECIDED, Beam
from hypotree.planning.search.right_answers.responses import Responses, prior_responses
from hypotree.planning.search.space import Flags, Floats, Ints, Scores, draw

WORLDS = 256
SIBLINGS = 4
"""Responses for each choice of right answers, so that learning the response is not overvalued."""

_IMPOSTOR_BREAKS = 0.8
"""The chance that a wrong answer which passed alone breaks a combination."""
_UNEXPLAINED_FAILURE = 1e-3
# The beam's width is this, over the work that one state takes.
_EFFORT = 1_500_000
_WIDTHS = (100, 4000)
_MOST_SCORES = 30
_DRAWS_FOR_FAILURES = 25


@dataclass(frozen=True)
class Worlds:
    """Sampled worlds, one an entry. `SIBLINGS` worlds in a row share their right answers."""

    right: Ints
    breaks: Floats
    """The chance that each answer makes a combination fail outright."""
    masks: Ints
    mean: Floats
    covariance: Floats
    noise: Floats
    trust: float
    """The share of the posterior that explains every score exactly."""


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
            beam.weight, WORLDS * (_DRAWS_FOR_FAILURES if len(self.failures) else 1)
        )
        shape = (len(states), *beam.unused.shape)
        guesses = draw(self.rng, np.broadcast_to(beam.unused + 1e-300, shape))
        right = np.where(beam.right[states] == UNDECIDED, guesses, beam.right[states])
        kept = self._systematic(self._blame(right, states)[1], WORLDS)
        right, states = right[kept], states[kept]

        options = self._siblings(states, SIBLINGS * 5)
        breaks, fit = self._blame(np.repeat(right, options.shape[1], axis=0), options.ravel())
        totals = np.cumsum(fit.reshape(options.shape), axis=1)
        cuts = (np.arange(SIBLINGS) + self.rng.random((WORLDS, 1))) / SIBLINGS * totals[:, -1:]
        columns = (totals[:, None, :] < cuts[:, :, None]).sum(axis=2)
        chosen = (columns + np.arange(WORLDS)[:, None] * options.shape[1]).ravel()
        states = options.ravel()[chosen]
        response = beam.response[states]
        return Worlds(
            np.repeat(right, SIBLINGS, axis=0),
            breaks[chosen],
            responses.masks[response],
            beam.mean[states],
            beam.covariance[states],
            responses.noise[response],
            float(np.mean(responses.is_exact[response] & (beam.outliers[states] == 0))),
        )

    def _blame(self, right: Ints, states: Ints) -> tuple[Floats, Floats]:
        """Pick a wrong answer that caused each failure. Also gives the failures' likelihood."""
        worlds, questions = np.arange(len(right)), np.arange(right.shape[1])
        misses_fail = self.responses.misses_fail[self.beam.response[states]]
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

    def _siblings(self, states: Ints, count: int) -> Ints:
        """For each state, itself and others with the same right answers, drawn by weight."""
        family = self.beam.right @ self.rng.random(self.beam.right.shape[1])
        order = np.argsort(family, kind="stable")
        totals = np.concatenate([[0], np.cumsum(self.beam.weight[order])])
        first, end = (
            np.searchsorted(family[order], family[states], side) for side in ("left", "right")
        )
        steps = (np.arange(count) + self.rng.random((len(states), 1))) / count
        cuts = totals[first, None] + (totals[end] - totals[first])[:, None] * steps
        found: Ints = order[
            (np.searchsorted(totals, cuts) - 1).clip(first[:, None], end[:, None] - 1)
        ]
        found[:, 0] = states
        return found

    def _systematic(self, weight: Floats, count: int) -> Ints:
        totals = np.cumsum(weight)
        cuts = (self.rng.random() + np.arange(count)) / count * totals[-1]
        found: Ints = np.searchsorted(totals, cuts).clip(max=len(weight) - 1)
        return found
