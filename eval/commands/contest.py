"""What `selfplay` and `cost` share: choosing engines, playing, and judging the outcome."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from eval.contenders import Contender, Engine, Ours, Peer, choose_contenders, play_all
from eval.problems import Problem
from eval.selfplay import Game
from eval.stdio import ServerDidNotStart

Results = Mapping[Contender, Sequence[Game]]

Only = Annotated[list[Engine] | None, typer.Option(help="Run only this engine. Repeatable.")]
PeerProgram = Annotated[
    Path | None,
    typer.Option(
        exists=True,
        dir_okay=False,
        help="The command of the unrelated PyPI package `hypotree`, in its own environment.",
    ),
]


def hold_contest(
    problems: Sequence[Problem], only: list[Engine] | None, peer: Path | None, jobs: int | None
) -> Results:
    if only and Engine.PEER in only and peer is None:
        raise typer.BadParameter("Give its command with --peer.", param_hint="--only peer")
    try:
        return play_all(choose_contenders(only, peer), problems, jobs)
    except ServerDidNotStart as error:
        raise typer.BadParameter(str(error), param_hint="--peer") from error


def solved_share(games: Sequence[Game]) -> str:
    return f"{sum(game.solved for game in games)} of {len(games)}"


def ratio_to_peer(games: Sequence[Game], results: Results, measure: Callable[[Game], float]) -> str:
    for contender, peer_games in results.items():
        if isinstance(contender, Peer):
            return f"{fmean(map(measure, games)) / fmean(map(measure, peer_games)):.2f}"
    return "–"


def fail_if_ours_got_stuck(contests: Iterable[tuple[str, Results]]) -> None:
    complaints = [
        f"{contender.name}, {title}, seed {game.seed}: "
        f"{'solved' if game.solved else 'unsolved'}, and ended with {game.ending}."
        for title, results in contests
        for contender, games in results.items()
        if isinstance(contender, Ours)
        for game in games
        if not game.solved or game.ending != "all_goals_met"
    ]
    if complaints:
        typer.echo("\n".join(complaints), err=True)
        raise typer.Exit(1)
