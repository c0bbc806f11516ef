"""`python -m eval`."""

from typing import Annotated

import typer

from eval.clients import in_memory
from eval.problems import standard_problem
from eval.report import mean_and_margin, run_all, show_table
from eval.selfplay import Game, play

app = typer.Typer(add_completion=False, no_args_is_help=True)


@app.callback()
def benchmarks() -> None:
    """Measure hypotree through its public tools."""


def _play(seed: int) -> Game:
    with in_memory(seed) as call:
        return play(call, standard_problem(seed))


@app.command()
def selfplay(
    problems: Annotated[int, typer.Option(min=1, help="How many problems.")] = 30,
    first_seed: Annotated[int, typer.Option(min=0, help="The seed of the first.")] = 0,
) -> None:
    """Count the experiments that a scripted caller needs. Exits with 1 if any is unsolved."""
    games = run_all("Playing", _play, range(first_seed, first_seed + problems))
    stuck = [game for game in games if not game.solved or game.ending != "all_goals_met"]
    row = (
        f"{len(games) - len(stuck)} of {len(games)}",
        mean_and_margin([game.experiments for game in games]),
        mean_and_margin([game.alone for game in games]),
        mean_and_margin([game.together for game in games]),
        max(game.experiments for game in games),
    )
    show_table("Self-play", ("Solved", "Experiments", "Alone", "Combined", "Most"), [row])
    for game in stuck:
        print(f"Seed {game.seed} ended with {game.ending}.")
    raise typer.Exit(1 if stuck else 0)


if __name__ == "__main__":
    app()
