"""`python -m eval diagnose`."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from eval.clients import in_memory
from eval.commands.options import FirstSeed, Jobs, Plot
from eval.diagnosis import (
    Configuration,
    Diagnosis,
    causes_in,
    diagnose,
    flag_world,
    read_runs,
    table_world,
)
from eval.plots import save_bar_chart
from eval.report import mean_and_margin, run_all, show_table

# How many flags there are, and how many of them make up the cause.
_FLAG_PROBLEMS = ((16, 1), (12, 2), (64, 2), (30, 3))

Seeds = Annotated[int, typer.Option(min=1, help="How many problems of each kind.")]
Flags = Annotated[int | None, typer.Option(min=2, help="Play only two faulty flags of this many.")]
Table = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="Diagnose this CSV file, a run a row."),
]
Outcome = Annotated[str, typer.Option(help="The column that holds the result.")]
FailsAbove = Annotated[float | None, typer.Option(help="A result above this fails.")]
FailsOn = Annotated[str | None, typer.Option(help="A result equal to this text fails.")]
OneHot = Annotated[
    list[str] | None, typer.Option(help="Columns with this prefix are one question. Repeatable.")
]
Ignore = Annotated[list[str] | None, typer.Option(help="A column to leave out. Repeatable.")]
PastRuns = Annotated[
    bool, typer.Option("--past-runs", help="Load every row, and run no experiment.")
]


def run(
    *,
    seeds: Seeds = 20,
    first_seed: FirstSeed = 0,
    flags: Flags = None,
    table: Table = None,
    outcome: Outcome = "result",
    fails_above: FailsAbove = None,
    fails_on: FailsOn = None,
    one_hot: OneHot = None,
    ignore: Ignore = None,
    past_runs: PastRuns = False,
    jobs: Jobs = None,
    plot: Plot = None,
) -> None:
    """Count the experiments that find why flags fail. Exits with 1 if a cause is missed."""
    seed_range = range(first_seed, first_seed + seeds)
    if table is None:
        _show_flags([(flags, 2)] if flags else _FLAG_PROBLEMS, seed_range, jobs, plot)
        return
    fails = _failure_test(fails_above, fails_on)
    try:
        runs = read_runs(table, outcome, fails, one_hot=one_hot or (), ignore=ignore or ())
    except KeyError:
        raise typer.BadParameter(f"{table} has no column {outcome!r}.") from None
    except ValueError as error:
        raise typer.BadParameter(f"{table}: {error}") from None
    if len(set(runs.values())) < 2:
        raise typer.BadParameter(f"{table} needs a row that works and a row that fails.")
    if past_runs:
        _show_past_runs(table.name, runs)
    else:
        _show_oracle(table.name, runs, seed_range, jobs)


def _failure_test(above: float | None, text: str | None) -> Callable[[str], bool]:
    if (above is None) == (text is None):
        raise typer.BadParameter("Give one of --fails-above and --fails-on.")
    return lambda result: result == text if above is None else float(result) > above


def _show_flags(
    problems: Sequence[tuple[int, int]], seeds: range, jobs: int | None, plot: Path | None
) -> None:
    rows, counts, missed = [], {}, 0
    for flags, faulty in problems:
        name = f"{faulty} of {flags}"
        games = run_all(name, partial(_play_flags, flags, faulty), seeds, jobs)
        exact = sum(is_exact for _, is_exact in games)
        missed += len(games) - exact
        counts[name] = {
            "Until shown": [found.shown_after for found, _ in games],
            "Until the end": [found.experiments for found, _ in games],
        }
        rows.append((name, f"{exact}/{len(games)}", *map(mean_and_margin, counts[name].values())))
    title = "Experiments to find faulty flags"
    show_table(title, ("Flags", "Exact", "Until shown", "Until the end"), rows)
    if plot:
        save_bar_chart(plot, title, "Experiments", counts)
    if missed:
        raise typer.Exit(1)


def _show_oracle(
    name: str, runs: Mapping[Configuration, bool], seeds: range, jobs: int | None
) -> None:
    games = run_all(name, partial(_play_table, runs), seeds, jobs)
    rows = [
        (
            " + ".join(sorted(cause)) or "none",
            count,
            mean_and_margin([game.shown_after for game in games if game.cause == cause]),
            mean_and_margin([game.experiments for game in games if game.cause == cause]),
        )
        for cause, count in Counter(game.cause for game in games).most_common()
    ]
    show_table(f"Causes in {name}", ("Cause", "Seeds", "Until shown", "Until the end"), rows)
    show_table("Endings", ("Ending", "Seeds"), Counter(g.ending for g in games).most_common())


def _show_past_runs(name: str, runs: Mapping[Configuration, bool]) -> None:
    with in_memory(0) as call:
        causes = causes_in(call, runs)
    rows = [(" + ".join(c["member_ids"]), c["explains"], c["support"]) for c in causes]
    show_table(f"Causes in {name}, from past runs", ("Cause", "Failures", "Support"), rows)


def _play_flags(flags: int, faulty: int, seed: int) -> tuple[Diagnosis, bool]:
    world, cause = flag_world(flags, faulty, seed)
    with in_memory(seed) as call:
        found = diagnose(call, world)
    return found, found.cause == cause


def _play_table(runs: Mapping[Configuration, bool], seed: int) -> Diagnosis:
    with in_memory(seed) as call:
        return diagnose(call, table_world(runs, seed))
