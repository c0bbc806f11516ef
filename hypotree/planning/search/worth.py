"""Rates untried combinations: what each is expected to gain, if it keeps within the constraints.

Each objective and each bound has its own model. With one objective, the gain is the expected
improvement. With several, it is the expected growth of the volume that the front dominates.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator

from hypotree.planning.search import gaussian_process
from hypotree.planning.search.gaussian_process import GaussianProcess
from hypotree.planning.search.space import Flags, Floats, Rows, Scores, Space

# Until there are this many results, their scores are ignored and proposals just spread out.
OPENING = 5
# The prior counts for half after this many results.
_PRIOR_WORTH = 3
_TINY = 1e-9

# The volume is summed over this many columns. It begins and ends this far beyond the front.
_COLUMNS = 32
_BELOW_FRONT = 0.5
_ABOVE_FRONT = 1.0
# Results gather at a front, or at the best of a range. That leaves a model too sure of the rest.
_DOUBT = 1.5

_LEADS = np.linspace(-30, 30, 1201)
_CHANCES = np.array([math.erfc(-lead / math.sqrt(2)) / 2 for lead in _LEADS])
_DENSITIES = np.exp(-(_LEADS**2) / 2) / math.sqrt(math.tau)
_LOG_CHANCES = np.log(_CHANCES)
_LOG_EXCESSES = np.log(_DENSITIES + _LEADS * _CHANCES)


def log_chance_above(bar: Floats | float, means: Floats, deviations: Floats) -> Floats:
    chances: Floats = np.interp((means - bar) / deviations, _LEADS, _LOG_CHANCES)
    return chances


def log_expected_excess(bar: Floats | float, means: Floats, deviations: Floats) -> Floats:
    """The log of the expected amount by which a value exceeds the bar, or 0 if it does not."""
    excess: Floats = np.interp((means - bar) / deviations, _LEADS, _LOG_EXCESSES)
    return excess + np.log(deviations)


@dataclass(frozen=True)
class Worth:
    objectives: tuple[GaussianProcess, ...]
    """They all have the same rows."""
    bounds: tuple[GaussianProcess, ...]
    """Each predicts a value that is above its bar where the bound is kept."""
    bars: tuple[float, ...]
    counts: Flags
    """Which of the objectives' rows keep within every bound."""
    prior_weight: float
    columns: Floats
    """Columns × the further objectives: where the volume is measured, from 0 to 1."""

    @classmethod
    def fit(cls, space: Space, results: Scores, rng: Generator) -> Self:
        is_within = np.ones(len(results.rows), dtype=bool)
        for scores, least in results.bounded:
            is_within &= scores >= least
        kept = gaussian_process.to_choose_by(space, results, rng, is_within)
        rows, exact = results.rows[kept.indexes], np.zeros(len(kept.indexes))
        is_opening = len(results.rows) < OPENING
        others = (gaussian_process.of_objective(s[kept.indexes]) for s in results.others)
        objectives = [
            GaussianProcess.fit(space, rows, values * (not is_opening), noise, rng)
            for values, noise in [(kept.values, kept.noise), *((each, exact) for each in others)]
        ]
        bounds, bars = [], []
        for scores, least in () if is_opening else results.bounded:
            if (is_known := ~np.isnan(scores[kept.indexes])).any():
                values, bar = gaussian_process.of_bound(
                    space, scores[kept.indexes][is_known], least
                )
                bounds.append(
                    GaussianProcess.fit(space, rows[is_known], values, exact[is_known], rng)
                )
                bars.append(bar)
        strata = np.tile(np.arange(_COLUMNS) + 0.5, (len(results.others), 1)) / _COLUMNS
        return cls(
            tuple(objectives),
            tuple(bounds),
            tuple(bars),
            is_within[kept.indexes] | is_opening,
            _PRIOR_WORTH / (_PRIOR_WORTH + len(results.rows)),
            rng.permuted(strata, axis=1).T,
        )

    @cached_property
    def leaders(self) -> Rows:
        """The rows to search around, best first."""
        model = self.objectives[0]
        return model.rows[
            np.argsort(~self._on_front if self.objectives[1:] else ~self.counts, kind="stable")
        ]

    def expecting(self, rows: Rows) -> Self:
        """As if `rows` had turned out as predicted."""
        if not len(rows):
            return self
        return replace(
            self,
            objectives=tuple(model.expecting(rows) for model in self.objectives),
            bounds=tuple(model.expecting(rows) for model in self.bounds),
            counts=np.append(self.counts, self._log_chance_within(rows) > math.log(0.5)),
        )

    def __call__(self, rows: Rows) -> Floats:
        """The log of the expected gain for its cost, tilted by the prior."""
        space = self.objectives[0].space
        prior = np.log(space.prior + _TINY)[space.questions, space.answers(rows)].sum(axis=1)
        worth: Floats = self._log_gain(rows) + self._log_chance_within(rows)
        worth += self.prior_weight * prior
        worth -= np.log(np.maximum(space.cost(rows), _TINY))
        return worth

    def _log_chance_within(self, rows: Rows) -> Floats:
        total = np.zeros(len(rows))
        for model, bar in zip(self.bounds, self.bars, strict=True):
            total += _log_mean(log_chance_above(bar, *model.predict(rows)))
        return total

    def _log_gain(self, rows: Rows) -> Floats:
        first, *others = self.objectives
        if not self.counts.any():
            # Until something is within the bounds, getting there is all that matters.
            if self.bounds:
                return np.zeros(len(rows))
            return _log_sum(log_expected_excess(0.0, *first.predict(rows)))
        if not others:
            record = first.denoised[:, self.counts].max(axis=1, keepdims=True)
            means, deviations = first.predict(rows)
            doubt = _DOUBT if first.space.axes else 1.0
            return _log_sum(log_expected_excess(record, means, doubt * deviations))
        front = self._levels[self._on_front]
        floor, top = front.min(axis=0) - _BELOW_FRONT, front.max(axis=0) + _ABOVE_FRONT
        feet = floor[1:] + self.columns * (top - floor)[1:]
        covers = (front[:, None, 1:] >= feet).all(axis=2)
        heights = np.where(covers, front[:, :1], floor[0]).max(axis=0)
        gains = _log_mean(log_expected_excess(heights, *_by_column(first, rows)))
        for model, foot in zip(others, feet.T, strict=True):
            gains += _log_mean(log_chance_above(foot, *_by_column(model, rows)))
        return _log_mean(gains.T)

    @cached_property
    def _levels(self) -> Floats:
        return np.column_stack([model.denoised.mean(axis=0) for model in self.objectives])

    @cached_property
    def _on_front(self) -> Flags:
        levels, rivals = self._levels[:, None], self._levels[self.counts]
        beats = (rivals >= levels).all(axis=2) & (rivals > levels).any(axis=2)
        on_front: Flags = self.counts & (np.count_nonzero(beats, axis=1) == 0)
        return on_front


def _by_column(model: GaussianProcess, rows: Rows) -> tuple[Floats, Floats]:
    means, deviations = model.predict(rows)
    return means[:, :, None], _DOUBT * deviations[:, :, None]


def _log_sum(logs: Floats) -> Floats:
    """Over the first axis."""
    total: Floats = np.logaddexp.reduce(logs)
    return total


def _log_mean(logs: Floats) -> Floats:
    return _log_sum(logs) - math.log(len(logs))
