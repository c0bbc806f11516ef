"""Progress bars, tables and confidence intervals."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean, stdev
from typing import TypeVar
from unittest.mock import patch

from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table

T = TypeVar("T")
R = TypeVar("R")

_LEAST_WIDTH = 110  # In a narrower console, headings would be cut.
_BLAS_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def run_all(
    label: str, work: Callable[[T], R], items: Sequence[T], jobs: int | None = None
) -> list[R]:
    """In order, on `jobs` processes: by default one a core. A single job runs in this process."""
    if jobs == 1:
        return list(with_progress(label, map(work, items), len(items)))
    # A forked worker would inherit a BLAS that has already read its thread limit.
    spawn = multiprocessing.get_context("spawn")
    one_thread_each = patch.dict(os.environ, dict.fromkeys(_BLAS_THREAD_LIMITS, "1"))
    with one_thread_each, ProcessPoolExecutor(jobs, spawn) as pool:
        return list(with_progress(label, pool.map(work, items), len(items)))


def with_progress(label: str, items: Iterable[T], total: int) -> Iterable[T]:
    bar = Console(stderr=True)
    return track(items, label, total, console=bar, transient=True, disable=not bar.is_terminal)


def margin(values: Sequence[float]) -> float:
    """The half-width of the mean's 95% confidence interval, by the normal approximation."""
    return float(1.96 * stdev(values) / len(values) ** 0.5) if len(values) > 1 else 0.0


def mean_and_margin(values: Sequence[float]) -> str:
    return f"{fmean(values):.1f} ± {margin(values):.1f}"


def show_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(markup=False)
    console.width = max(console.width, _LEAST_WIDTH)
    console.print(table)
