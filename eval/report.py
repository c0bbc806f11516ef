"""Progress bars, tables and confidence intervals."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean, stdev
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table

T = TypeVar("T")
R = TypeVar("R")


def run_all(label: str, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """On every core, with a progress bar."""
    bar = Console(stderr=True)
    with ProcessPoolExecutor() as pool:
        results = pool.map(work, items)
        return list(track(results, label, len(items), console=bar, transient=True))


def mean_and_margin(values: Sequence[float]) -> str:
    """The mean, and the half-width of its 95% confidence interval."""
    margin = 1.96 * stdev(values) / len(values) ** 0.5 if len(values) > 1 else 0
    return f"{fmean(values):.1f} ± {margin:.1f}"


def show_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(str, row))
    Console(markup=False).print(table)
