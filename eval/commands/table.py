"""`python -m eval table`."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Annotated, TypeAlias

import typer

from eval.baselines import random_search, tpe_search
from eval.commands.options import FirstSeed, Jobs, Plot
from eval.plots import save_bar_chart
from eval.report import margin, mean_and_margin, run_all, show_table
from eval.table_search import hypotree_search
from eval.tables import RECIPES, BadTable, Direction, Table, read_table, synthetic_table

Source: TypeAlias = Callable[[int], Table]
"""The table to search with a seed."""
Counts: TypeAlias = Mapping[str, Sequence[int]]
"""By searcher, the experiments that each seed took."""

_SEARCHERS = {"hypotree": hypotree_search, "TPE": tpe_search, "Random": random_search}


def run(
    file: Annotated[
        Path | None, typer.Argument(exists=True, dir_okay=False, help="A CSV file of results.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The column that was measured.")] = None,
    target: Annotated[float | None, typer.Option(help="The value to reach.")] = None,
    direction: Annotated[Direction, typer.Option(help="Which way is better.")] = "max",
    ignore: Annotated[
        list[str] | None, typer.Option(help="A column that is no question. Repeatable.")
    ] = None,
    synthetic: Annotated[
        bool, typer.Option("--synthetic", help="Search generated tables, new for each seed.")
    ] = False,
    seeds: Annotated[int, typer.Option(min=1, help="How many searches of each table.")] = 100,
    first_seed: FirstSeed = 0,
    budget: Annotated[int, typer.Option(min=1, help="Experiments before giving up.")] = 200,
    jobs: Jobs = None,
    plot: Plot = None,
) -> None:
    """Count the experiments to reach a target in a table, beside Optuna's TPE and random search."""
    if not find_spec("optuna"):
        raise typer.BadParameter("TPE needs Optuna: pip install -e '.[eval]'")
    if not file and not synthetic:
        raise typer.BadParameter("Name a CSV file, or pass --synthetic.")
    sources: dict[str, Source] = {}
    if file:
        table = _read(file, column, target, direction, ignore or ())
        sources[table.name] = partial(_same_table, table)
    if synthetic:
        sources |= {name: partial(synthetic_table, name) for name in RECIPES}

    chosen = range(first_seed, first_seed + seeds)
    counts = {name: _compare(name, each, chosen, budget, jobs) for name, each in sources.items()}
    _report(counts, budget)
    if plot:
        save_bar_chart(plot, "Experiments to reach the target", "Experiments", counts)


def _read(
    file: Path,
    column: str | None,
    target: float | None,
    direction: Direction,
    ignored: Collection[str],
) -> Table:
    if column is None or target is None:
        raise typer.BadParameter("A file needs --column and --target.")
    try:
        return read_table(file, column, target, direction, ignored)
    except BadTable as problem:
        raise typer.BadParameter(str(problem)) from None


def _same_table(table: Table, _seed: int) -> Table:
    return table


def _compare(name: str, source: Source, seeds: range, budget: int, jobs: int | None) -> Counts:
    by_seed = run_all(name, partial(_search_with_each, source, budget), seeds, jobs)
    return {searcher: [counts[searcher] for counts in by_seed] for searcher in _SEARCHERS}


def _search_with_each(source: Source, budget: int, seed: int) -> dict[str, int]:
    table = source(seed)
    return {name: search(table, seed, budget) for name, search in _SEARCHERS.items()}


def _report(tables: Mapping[str, Counts], budget: int) -> None:
    rows = [
        (name, *map(mean_and_margin, counts.values()), _ratio_to_tpe([counts]))
        for name, counts in tables.items()
    ]
    show_table("Experiments to reach the target", ("Table", *_SEARCHERS, "÷ TPE"), rows)
    print(f"Geometric mean of hypotree ÷ TPE: {_ratio_to_tpe(tables.values())}")
    spent = (
        f"{searcher} {sum(counts[searcher].count(budget) for counts in tables.values())}"
        for searcher in _SEARCHERS
    )
    print(f"Searches counted at the budget of {budget}: {', '.join(spent)}")


def _ratio_to_tpe(tables: Collection[Counts]) -> str:
    """The geometric mean over tables, with its 95% interval by the delta method, paired by seed."""
    ratio = geometric_mean(fmean(counts["hypotree"]) / fmean(counts["TPE"]) for counts in tables)
    spread = math.hypot(*map(_margin_of_log_ratio, tables)) / len(tables)
    return f"{ratio:.2f} ({ratio / math.exp(spread):.2f}–{ratio * math.exp(spread):.2f})"


def _margin_of_log_ratio(counts: Counts) -> float:
    ours, theirs = counts["hypotree"], counts["TPE"]
    return margin([a / fmean(ours) - b / fmean(theirs) for a, b in zip(ours, theirs, strict=True)])
