"""`python -m eval selfplay`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from eval.commands.contest import (
    Only,
    PeerProgram,
    Results,
    fail_if_ours_got_stuck,
    hold_contest,
    ratio_to_peer,
    solved_share,
)
from eval.commands.options import FirstSeed, Jobs, Plot, Problems
from eval.plots import save_bar_chart
from eval.problems import Shape, make_problem
from eval.report import mean_and_margin, show_table

_HEADINGS = ("Engine", "Solved", "Experiments", "Alone", "Combined", "Most", "÷ peer")

Shapes = Annotated[
    list[Shape] | None,
    typer.Option("--shape", help="The kind of problem. Repeatable.", show_default="standard"),
]


def run(
    problems: Problems = 30,
    first_seed: FirstSeed = 0,
    shapes: Shapes = None,
    peer: PeerProgram = None,
    only: Only = None,
    jobs: Jobs = None,
    plot: Plot = None,
) -> None:
    """Count the experiments that a scripted caller needs. Exits with 1 if hypotree gets stuck."""
    seeds = range(first_seed, first_seed + problems)
    contests: dict[str, Results] = {}
    for shape in shapes or [Shape.STANDARD]:
        contests[shape] = hold_contest([make_problem(shape, s) for s in seeds], only, peer, jobs)
        show_table(f"Self-play: {shape} problems", _HEADINGS, _rows(contests[shape]))
    if plot:
        counts = {
            shape: {who.name: [g.experiments for g in games] for who, games in results.items()}
            for shape, results in contests.items()
        }
        save_bar_chart(plot, "Self-play with a scripted caller", "Experiments", counts)
    fail_if_ours_got_stuck(contests.items())


def _rows(results: Results) -> Iterator[tuple[object, ...]]:
    for contender, games in results.items():
        yield (
            contender.name,
            solved_share(games),
            mean_and_margin([game.experiments for game in games]),
            mean_and_margin([game.alone for game in games]),
            mean_and_margin([game.together for game in games]),
            max(game.experiments for game in games),
            ratio_to_peer(games, results, lambda game: game.experiments),
        )
