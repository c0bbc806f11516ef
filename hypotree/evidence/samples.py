"""The arithmetic of noisy results: posteriors of a success rate, and margins around a mean."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import sqrt
from statistics import fmean, stdev, variance

from hypotree.evidence import beta


def posterior(successes: Sequence[float]) -> tuple[float, float]:
    """The Beta distribution of a success rate, from a uniform prior."""
    return 1 + sum(successes), 1 + len(successes) - sum(successes)


def chances(successes: Sequence[float], failing: float, bar: float) -> tuple[float, float, float]:
    """The chances that the rate is below `failing`, between that and `bar`, and above `bar`."""
    below_failing, below_bar = (beta.cdf(x, *posterior(successes)) for x in (failing, bar))
    return below_failing, below_bar - below_failing, 1 - below_bar


def unseen_failure_rate(passes: int, confidence: float) -> float:
    """The highest failure rate that so many passes in a row do not exclude."""
    return 1 - float((1 - confidence) ** (1 / passes))


def mean_bounds(values: Sequence[float], confidence: float) -> tuple[float, float]:
    """A lower and an upper bound on the true mean of two or more values, each this sure."""
    margin = student_quantile(confidence, len(values) - 1) * stdev(values) / sqrt(len(values))
    return fmean(values) - margin, fmean(values) + margin


def pooled_noise(groups: Iterable[Sequence[float]]) -> tuple[float, int]:
    """The standard deviation that groups of repeats share, and its degrees of freedom."""
    repeated = [each for each in groups if len(each) > 1]
    freedom = sum(len(each) - 1 for each in repeated)
    squares = sum(variance(each) * (len(each) - 1) for each in repeated)
    return sqrt(squares / freedom) if freedom else 0.0, freedom


def chance_above_zero(ratio: float, freedom: int) -> float:
    """The chance that a mean is above 0, when it was measured at `ratio` standard errors."""
    tail = beta.cdf(freedom / (freedom + ratio * ratio), freedom / 2, 0.5) / 2
    return 1 - tail if ratio > 0 else tail


@lru_cache(maxsize=256)
def student_quantile(mass: float, freedom: int) -> float:
    """Of Student's t distribution, whose two tails are a Beta distribution's lower one."""
    x = beta.quantile(2 * (1 - mass), freedom / 2, 0.5)
    return sqrt(freedom * (1 - x) / x)
