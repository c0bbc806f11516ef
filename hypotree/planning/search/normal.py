"""Tails of the standard normal distribution. They are tabulated, as numpy has no `erfc`."""

import math

import numpy as np

from hypotree.planning.search.space import Floats

_LEADS = np.linspace(-30, 30, 1201)
_CHANCES = np.array([math.erfc(-lead / math.sqrt(2)) / 2 for lead in _LEADS])
_DENSITIES = np.exp(-(_LEADS**2) / 2) / math.sqrt(math.tau)
_LOG_CHANCES = np.log(_CHANCES)
_LOG_EXCESSES = np.log(_DENSITIES + _LEADS * _CHANCES)


def log_chance_above(bar: Floats | float, means: Floats, deviations: Floats) -> Floats:
    chances: Floats = np.interp((means - bar) / deviations, _LEADS, _LOG_CHANCES)
    return chances


def log_expected_excess(bar: Floats | float, means: Floats, deviations: Floats) -> Floats:
    """Of the amount by which a value exceeds the bar, counting 0 where it does not."""
    excess: Floats = np.interp((means - bar) / deviations, _LEADS, _LOG_EXCESSES)
    return excess + np.log(deviations)
