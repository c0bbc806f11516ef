"""A Gaussian process over combinations: what each would score, and how sure that is."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.kernel import Kernel, fit_kernel, gaps_to
from hypotree.planning.search.space import Floats, Ints, Space

# Keeps covariances positive definite in spite of rounding.
_JITTER = 1e-8


@dataclass(frozen=True)
class GaussianProcess:
    """What it returns has the kernel's fits on its first axis."""

    space: Space
    kernel: Kernel
    rows: Ints
    values: Floats
    """Fits × rows."""
    noise: Floats

    @classmethod
    def fit(cls, space: Space, rows: Ints, values: Floats, noise: Floats, rng: Generator) -> Self:
        rows = rows.reshape(-1, len(space.questions))
        kernel = fit_kernel(space, rows, values, noise + _JITTER, rng)
        return cls(space, kernel, rows, np.tile(values, (len(kernel.logs), 1)), noise)

    @cached_property
    def denoised(self) -> Floats:
        return self.values - self.noise * self._weights

    def predict(self, rows: Ints) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of each row's value."""
        cross = self._covariance(rows, self._distances)
        variances = self.kernel.variance - np.einsum("fij,fij->fi", cross @ self._precision, cross)
        return self._means(cross), np.sqrt(np.maximum(variances, _JITTER))

    def simulate(self, rows: Ints, count: int, rng: Generator) -> Floats:
        """Fits × rows × count: joint draws of the rows' values."""
        cross = self._covariance(rows, self._distances)
        covariance = self._covariance(rows, self._distances_to(rows))
        covariance -= cross @ self._precision @ cross.mT
        root = np.linalg.cholesky(covariance + 100 * _JITTER * np.eye(len(rows)))
        return self._means(cross)[:, :, None] + root @ rng.normal(size=(len(rows), count))

    def expecting(self, rows: Ints) -> Self:
        """As if these had scored just as predicted, which leaves less to learn near them."""
        if not len(rows):
            return self
        return replace(
            self,
            rows=np.vstack([self.rows, rows]),
            values=np.hstack([self.values, self.predict(rows)[0]]),
            noise=np.append(self.noise, np.zeros(len(rows))),
        )

    @cached_property
    def _distances(self) -> Floats:
        return self._distances_to(self.rows)

    @cached_property
    def _precision(self) -> Floats:
        covariance = self._covariance(self.rows, self._distances)
        return np.linalg.inv(covariance + np.diag(self.noise + _JITTER))

    @cached_property
    def _weights(self) -> Floats:
        return (self._precision @ self.values[:, :, None])[:, :, 0]

    def _means(self, cross: Floats) -> Floats:
        return (cross @ self._weights[:, :, None])[:, :, 0]

    def _distances_to(self, rows: Ints) -> Floats:
        """Fits × every question's answers × rows: what holding an answer adds to a distance."""
        distances = self.kernel.relevance[:, :, None, None] * gaps_to(self.space, rows)
        return distances.reshape(len(distances), self.space.usable.size, len(rows))

    def _covariance(self, rows: Ints, distances: Floats) -> Floats:
        holds = rows[:, :, None] == np.arange(self.space.usable.shape[1])
        one_hot = holds.reshape(len(rows), self.space.usable.size).astype(float)
        return self.kernel.covariance(one_hot @ distances)
