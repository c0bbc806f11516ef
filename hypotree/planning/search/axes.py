"""Moves between a range's values and places from 0 to 1, in which the model measures distance."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hypotree.model.ranges import Range

# Values are rounded to about this share of their range, so that people can read and type them.
_RESOLUTION = 1e-4


@dataclass(frozen=True)
class Axis:
    span: Range

    @cached_property
    def size(self) -> float:
        """How many values it has."""
        if not self._step:
            return math.inf
        low, high, step = (Decimal(repr(n)) for n in (self.span.min, self.span.max, self._step))
        return float(math.floor((high - low) / step) + 1)

    def places(self, values: NDArray[np.floating]) -> NDArray[np.floating]:
        low, high = self._ends
        return ((np.log(values) if self.span.log else values) - low) / (high - low)

    def values(self, places: NDArray[np.floating]) -> NDArray[np.floating]:
        """The nearest values that may be tried. A place beyond an end gives that end."""
        span, (low, high) = self.span, self._ends
        values = low + places.clip(0, 1) * (high - low)
        values = np.exp(values) if span.log else values
        if self._step:
            return self._after(((values - span.min) / self._step).round().clip(0, self.size - 1))
        grain = _RESOLUTION * (high - low) * (values if span.log else 1)
        rounded = self._rounded(values, -np.floor(np.log10(np.maximum(grain, 1e-300))))
        rounded[places <= 0], rounded[places >= 1] = span.min, span.max
        return rounded

    def some(self, count: int) -> list[float]:
        """`count` different values, or all that it has."""
        if self._step:
            return list(self._after(np.arange(min(count, self.size), dtype=float)).tolist())
        return list(np.linspace(self.span.min, self.span.max, count).tolist())

    @cached_property
    def _step(self) -> float:
        return self.span.step or float(self.span.integer)

    @cached_property
    def _ends(self) -> tuple[float, float]:
        low, high = self.span.min, self.span.max
        return (math.log(low), math.log(high)) if self.span.log else (low, high)

    @cached_property
    def _decimals(self) -> int:
        return max(-int(Decimal(repr(n)).as_tuple().exponent) for n in (self.span.min, self._step))

    def _after(self, steps: NDArray[np.floating]) -> NDArray[np.floating]:
        """Rounded to the decimals that were written, as 3 × 0.1 is not quite 0.3."""
        return self._rounded(self.span.min + steps * self._step, min(self._decimals, 300))

    def _rounded(
        self, values: NDArray[np.floating], decimals: NDArray[np.floating] | int
    ) -> NDArray[np.floating]:
        # Only a whole power of ten is exact in a float.
        up, down = 10.0 ** np.maximum(decimals, 0), 10.0 ** np.maximum(-decimals, 0)
        rounded: NDArray[np.floating] = np.rint(values * up / down) * down / up + 0.0
        return rounded.clip(self.span.min, self.span.max)
