"""`python -m eval bisect` and `python -m eval flaky`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean, quantiles
from typing import Annotated

import typer

from eval import bayesect
from eval.clients import in_memory
from eval.commands.options import FirstSeed, Jobs
from eval.flaky import Game, Setting, play, play_through_tools
from eval.report import mean_and_margin, run_all, show_table

_HISTORIES = [
    Setting(bad, good, revisions=128)
    for bad, good in ((1, 0), (0.9, 0.1), (0.8, 0.2), (0.5, 0), (0.3, 0.05), (0.1, 0))
]
_OTHER_HISTORIES = [
    Setting(0.007, revisions=128),
    Setting(0.5, revisions=128, size=0),
    Setting(0.1, revisions=128, size=0),
]
_FLAGS = [
    Setting(rate, flags=16, size=size) for size, rate in ((1, 0.3), (2, 0.3), (2, 0.7), (2, 1))
]
_OTHER_FLAGS = [
    *(replace(setting, is_good_rate_given=True) for setting in _FLAGS),
    Setting(0.3, 0.05, flags=16),
    Setting(0.007, flags=16),
    Setting(0.7, flags=16, size=4),
    Setting(0.3, flags=16, size=0),
    Setting(0.1, flags=16, size=0),
]
_HEADINGS = ("World", "Runs", "Right", "Steps", "Needed / expected")

Seeds = Annotated[int, typer.Option(min=1, help="How many games of each kind.")]
Checked = Annotated[
    int, typer.Option(min=0, help="How many of each kind to play again through the tools.")
]
Peer = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="git-bayesect, from an environment of its own."),
]
PeerSeeds = Annotated[int, typer.Option(min=2, help="How many games of each kind the peer plays.")]


def bisect(
    *,
    seeds: Seeds = 200,
    first_seed: FirstSeed = 0,
    checked: Checked = 1,
    peer: Peer = None,
    peer_seeds: PeerSeeds = 20,
    jobs: Jobs = None,
) -> None:
    """Count the runs that find the first bad revision of a flaky history."""
    seed_range = range(first_seed, first_seed + seeds)
    games = _play_all([*_HISTORIES, *_OTHER_HISTORIES], seed_range, jobs)
    if peer:
        rows, ratios = [], []
        for setting in _HISTORIES:
            work = partial(_play_peer, peer.absolute(), setting)
            runs, right = zip(
                *run_all(_name(setting), work, seed_range[:peer_seeds], jobs), strict=True
            )
            ratios.append(fmean(game.runs for game in games[setting]) / fmean(runs))
            rows.append(
                (_name(setting), mean_and_margin(runs), f"{fmean(right):.0%}", f"{ratios[-1]:.2f}")
            )
        rows.append(("Geometric mean", "", "", f"{geometric_mean(ratios):.3f}"))
        show_table("git_bayesect", ("World", "Runs", "Right", "Ours / its"), rows)
    _check_tools([game for setting in _HISTORIES for game in games[setting][:checked]])


def flaky(
    *, seeds: Seeds = 100, first_seed: FirstSeed = 0, checked: Checked = 1, jobs: Jobs = None
) -> None:
    """Count the runs that find which flags cause a flaky failure."""
    games = _play_all([*_FLAGS, *_OTHER_FLAGS], range(first_seed, first_seed + seeds), jobs)
    _check_tools([game for setting in _FLAGS for game in games[setting][:checked]])


def _play_all(
    settings: Sequence[Setting], seeds: range, jobs: int | None
) -> dict[Setting, list[Game]]:
    games = {each: run_all(_name(each), partial(play, each), seeds, jobs) for each in settings}
    rows = [
        (
            _name(setting),
            mean_and_margin([game.runs for game in played]),
            f"{fmean(game.named == game.cause for game in played):.1%}",
            f"{fmean(len(game.forecasts) for game in played):.0f}",
            _forecast_error(played),
        )
        for setting, played in games.items()
    ]
    show_table("Until 95% sure", _HEADINGS, rows)
    return games


def _forecast_error(games: Sequence[Game]) -> str:
    """The quartiles of the runs that were still needed, divided by those that were forecast."""
    ratios = [(game.runs - made) / said for game in games for made, said in game.forecasts]
    return " ".join(f"{quartile:.1f}" for quartile in quantiles(ratios))


def _play_peer(program: Path, setting: Setting, seed: int) -> tuple[int, bool]:
    game, rates = Game(setting, seed), (setting.bad_rate, setting.good_rate)
    runs, named = bayesect.play(program, setting.revisions, game.cause[0], rates, game.rng)
    return runs, (named,) == game.cause


def _check_tools(games: Sequence[Game]) -> None:
    """Exit with 1 unless the tools ask for the very same runs, and name the same cause."""
    same = 0
    for game in games:
        with in_memory(game.seed) as call:
            again = play_through_tools(call, game.setting, game.seed)
        same += (again.tallies, again.named) == (game.tallies, game.named)
    typer.echo(f"Through the tools, {same} of {len(games)} games went the same way.")
    if same < len(games):
        raise typer.Exit(1)


def _name(setting: Setting) -> str:
    among = f"{setting.size} of {setting.flags} flags, " if setting.flags else ""
    if not setting.size:
        return f"No cause, {setting.bad_rate:g}"
    given = " given" * setting.is_good_rate_given
    return f"{among}{setting.bad_rate:g} / {setting.good_rate:g}{given}"
