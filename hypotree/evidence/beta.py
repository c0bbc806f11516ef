"""The Beta distribution. SciPy has it too, but takes a second to import."""

from functools import lru_cache
from math import exp, lgamma, log

_TINY = 1e-300


def cdf(x: float, alpha: float, beta: float) -> float:
    """The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22)."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (alpha + 1) / (alpha + beta + 2):
        return 1 - _lower_tail(1 - x, beta, alpha)
    return _lower_tail(x, alpha, beta)


def _lower_tail(x: float, a: float, b: float) -> float:
    scale = exp(a * log(x) + b * log(1 - x) + lgamma(a + b) - lgamma(a) - lgamma(b)) / a
    fraction, upper, lower = 1.0, 1.0, 0.0
    for index in range(1, 2000):
        m = index // 2
        numerator = -(a + m) * (a + b + m) if index % 2 else m * (b - m)
        term = numerator * x / ((a + index - 1) * (a + index))
        lower = 1 / ((1 + term * lower) or _TINY)
        upper = (1 + term / upper) or _TINY
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-12:
            break
    return scale / fraction


@lru_cache(maxsize=4096)
def credible_interval(alpha: float, beta: float) -> tuple[float, float]:
    """The central 95%, to three decimals."""
    return round(quantile(0.025, alpha, beta, 16), 3), round(quantile(0.975, alpha, beta, 16), 3)


def quantile(mass: float, alpha: float, beta: float, bits: int = 40) -> float:
    low, high = 0.0, 1.0
    for _ in range(bits):
        middle = (low + high) / 2
        low, high = (middle, high) if cdf(middle, alpha, beta) < mass else (low, middle)
    return (low + high) / 2
