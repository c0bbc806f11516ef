"""`python -m eval selfplay`."""

from eval.clients import in_memory
from eval.commands.options import FirstSeed, Jobs, Problems
from eval.problems import standard_problem
from eval.report import mean_and_margin, run_all, show_table
from eval.selfplay import Game, play


def run(problems: Problems = 30, first_seed: FirstSeed = 0, jobs: Jobs = None) -> None:
    """Count the experiments that a scripted caller needs."""
    games = run_all("Playing", _play, range(first_seed, first_seed + problems), jobs)
    row = (
        f"{sum(game.solved for game in games)} of {len(games)}",
        mean_and_margin([game.experiments for game in games]),
    )
    show_table("Self-play", ("Solved", "Experiments"), [row])


def _play(seed: int) -> Game:
    with in_memory(seed) as call:
        return play(call, standard_problem(seed))
